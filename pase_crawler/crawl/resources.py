"""What an address turned out to be: a page, a file, a redirect or a problem."""

import asyncio
import hashlib
import re
from dataclasses import dataclass
from datetime import UTC, datetime

from scrapy.http import Response

from pase_crawler.crawl.captures import parse_capture
from pase_crawler.crawl.problems import Problem
from pase_crawler.matching.html import decode_html, parse_page
from pase_crawler.matching.landing import landing_links
from pase_crawler.matching.page import Page
from pase_crawler.matching.site_rules import is_for_people_only, is_shadow_library
from pase_crawler.matching.walls import bot_wall, has_password_field, hints_at_paywall, names_login
from pase_crawler.model.causes import Cause
from pase_crawler.model.urls import host_of, names_document, path_of, web_url
from pase_crawler.pdf.formats import detect_format
from pase_crawler.pdf.model import Document, Format

MAX_PAGE_BYTES = 5 * 1024 * 1024
FORBIDDEN = Problem(Cause.BLOCKED, "the server refused the crawler (HTTP 403)")
_LOGIN = Problem(Cause.PAYWALL, "it asks for a login")


@dataclass(frozen=True, slots=True)
class Redirect:
    url: str


@dataclass(eq=False)
class File:
    url: str
    body: bytes
    format: Format
    sha256: str
    fetched: datetime
    opening: asyncio.Future[Document] | None = None
    """Its first pages, read once for every citation that asks."""
    picture: bytes | None = None


def barred(url: str) -> Problem | None:
    """Why an address is never requested."""
    if is_shadow_library(host_of(url)):
        return Problem(Cause.SHADOW_LIBRARY, "it is a shadow library, which PaSE does not use")
    if is_for_people_only(url):
        return Problem(Cause.FOR_PEOPLE_ONLY, "the site admits people and not programs")
    return None


def header(response: Response, name: str) -> str:
    return ", ".join(value.decode("utf-8", "replace") for value in response.headers.getlist(name))


def redirect_target(response: Response) -> str | None:
    location = response.headers.get("Location")
    is_redirect = response.status in (301, 302, 303, 307, 308)
    return web_url(location.decode("utf-8", "replace"), response.url) if is_redirect and location else None


def interpret(response: Response) -> Page | File | Redirect | Problem:
    status, body = response.status, response.body
    if target := redirect_target(response):
        return Redirect(target)
    if 200 <= status < 300 and (file_format := detect_format(body)):
        # Without a stated length, a reply that was cut off looks whole.
        if "partial" in response.flags and file_format is Format.PDF and b"%%EOF" not in body[-2048:]:
            return Problem(Cause.SERVER_ERROR, "the reply broke off")
        return File(response.url, body, file_format, hashlib.sha256(body).hexdigest(), datetime.now(UTC))
    content_type = header(response, "Content-Type")
    is_text = b"\0" not in body[:1024] or body.startswith((b"\xff\xfe", b"\xfe\xff"))
    html = decode_html(body[:MAX_PAGE_BYTES], content_type) if is_text else ""
    if wall := bot_wall(html, header(response, "cf-mitigated")):
        return Problem(Cause.BLOCKED, f"a bot check ({wall}) stands in front of it")
    if header(response, "x-amzn-waf-action"):
        return Problem(Cause.BLOCKED, "a bot check (AWS WAF) stands in front of it")
    if not 200 <= status < 300:
        return _status_problem(status, html)
    if not body and names_document(response.url):
        return Problem(Cause.SERVER_ERROR, "the server sent an empty file")
    if "html" not in content_type and "<" not in html[:1024]:
        return Problem(Cause.NOT_A_DOCUMENT, "it is neither a page nor a PDF or PostScript file")
    page = parse_capture(response.url, html) or parse_page(response.url, html, header(response, "Link"))
    return _LOGIN if has_password_field(html) and _is_only_a_login(page) else page


def _is_only_a_login(page: Page) -> bool:
    """Many an open page has a login form in its margin."""
    return (names_login(f"{page.title} {path_of(page.url)}") or not page.links) and not landing_links(page)


def _status_problem(status: int, html: str) -> Problem:
    if status in (401, 402):
        return Problem(Cause.PAYWALL, f"it needs a login or a payment (HTTP {status})")
    if status == 403:
        is_for_subscribers = has_password_field(html) or hints_at_paywall(re.sub("<[^<>]*>", "", html))
        return Problem(Cause.PAYWALL, "it is for subscribers (HTTP 403)") if is_for_subscribers else FORBIDDEN
    if status in (406, 418, 429, 451):
        return Problem(Cause.BLOCKED, f"the server refused the crawler (HTTP {status})")
    if status >= 500 or status == 408:
        return Problem(Cause.SERVER_ERROR, f"the server failed (HTTP {status})")
    return Problem(Cause.DEAD_LINK, f"the link is dead (HTTP {status})")
