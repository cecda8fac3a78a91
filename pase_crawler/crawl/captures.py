"""Read a page that the Wayback Machine serves as it was captured, with its links untouched."""

import re

from pase_crawler.matching.html import parse_page
from pase_crawler.matching.page import Page
from pase_crawler.model.urls import host_of, web_url

_CAPTURE = re.compile(r"(https?://web\.archive\.org/web/\d+id_/)(https?://.+)")


def parse_capture(url: str, html: str) -> Page | None:
    """None if the address is not a capture's. Links are resolved against the address that was captured."""
    capture = _CAPTURE.fullmatch(url)
    if not capture or not (original := web_url(capture[2])):
        return None
    page = parse_page(original, html)
    page.url, page.scripted = url, None
    for link in page.links:
        # A document is asked of its own site first, so that the archive is never a way round a paywall.
        if host_of(link.url) == host_of(original) and not link.is_document:
            link.url = capture[1] + link.url
    return page
