"""Tell from a page that the paper is behind a paywall or a login."""

import re

from pase_crawler.matching.landing import offers
from pase_crawler.matching.walls import hints_at_paywall, names_login
from pase_crawler.model.leads import LIKELY
from pase_crawler.search.frontier import Visit
from pase_crawler.search.interfaces import PageItem

FOR_SUBSCRIBERS = "it is for subscribers"
_PASSWORD = re.compile(r"(?i)\bpassword\b")


def speaks_of_sale(item: PageItem, visit: Visit) -> bool:
    """Whether this is the paper's own page, and offers it for sale."""
    page = item.page
    # The user's link may be to a home page, whose offers are of other things.
    may_be_home = visit.at_home and bool(item.citation.title) and not page.is_paywalled
    stands_for_paper = visit.lead.score >= LIKELY and not item.blocks and not may_be_home
    return (item.is_landing_page or stands_for_paper) and (page.is_paywalled or hints_at_paywall(page.text.raw))


def wall_for_file(item: PageItem, visit: Visit) -> tuple[str, str] | None:
    """The link to open and what is there, if a wall is why a link to the PDF gave this page."""
    page, text = item.page, item.page.text.raw
    if item.is_landing_page and offers(page, visit.lead.url):
        return page.url, "its PDF link leads back to it"
    if page.is_paywalled or hints_at_paywall(text) or (_PASSWORD.search(text) and names_login(text)):
        return visit.lead.url, "it asks for a login or a payment"
    return None
