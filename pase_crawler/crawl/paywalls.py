"""Tell from what one citation's search meets that its paper is behind a paywall or a login."""

import re

from pase_crawler.crawl.findings import Findings
from pase_crawler.crawl.frontier import Visit
from pase_crawler.crawl.items import Sighting
from pase_crawler.matching.landing import offers
from pase_crawler.matching.walls import hints_at_paywall, names_login
from pase_crawler.model.causes import Cause
from pase_crawler.model.leads import LIKELY, Lead

_FOR_SUBSCRIBERS = "it is for subscribers"
_PASSWORD = re.compile(r"(?i)\bpassword\b")


class Paywalls:
    def __init__(self, findings: Findings) -> None:
        self._findings = findings
        self._for_sale: dict[Lead, str] = {}
        """The address of each page that speaks of a sale, by the lead to it, while its PDF is being tried."""

    def note_page(self, sighting: Sighting, visit: Visit, leads: list[Lead]) -> None:
        """`leads` are the page's ways to the paper."""
        page = sighting.page
        # The user's link may be to a home page, whose offers are of other things.
        may_be_home = visit.at_home and bool(sighting.citation.title) and not page.is_paywalled
        stands_for_paper = visit.lead.score >= LIKELY and not sighting.blocks and not may_be_home
        if not (sighting.is_landing_page or stands_for_paper):
            return
        if page.is_paywalled or hints_at_paywall(page.text.raw):
            if any(lead.is_document or lead.score >= LIKELY for lead in leads):
                self._for_sale[visit.lead] = page.url
            else:
                self._findings.reject(page.url, Cause.PAYWALL, _FOR_SUBSCRIBERS, visit)

    def explains_page(self, sighting: Sighting, visit: Visit) -> bool:
        """Whether a wall is why a link to the PDF gave this page. If so, it is reported."""
        page, text = sighting.page, sighting.page.text.raw
        if sighting.is_landing_page and offers(page, visit.lead.url):
            self._findings.reject(page.url, Cause.PAYWALL, "its PDF link leads back to it", visit)
        elif page.is_paywalled or hints_at_paywall(text) or (_PASSWORD.search(text) and names_login(text)):
            self._findings.reject(visit.lead.url, Cause.PAYWALL, "it asks for a login or a payment", visit)
        else:
            return self.explains_failure(visit)
        return True

    def explains_failure(self, visit: Visit) -> bool:
        """Whether the link that failed is from a page that speaks of a sale. If so, that page is reported."""
        url = self._for_sale.get(visit.came_by[-1]) if visit.came_by and visit.is_candidate else None
        if url:
            self._findings.reject(url, Cause.PAYWALL, _FOR_SUBSCRIBERS, visit)
        return bool(url)
