"""Unpaywall: the open locations of a DOI."""

from collections.abc import Iterator
from itertools import chain
from typing import Any
from urllib.parse import quote, urlencode

from scrapy.http import TextResponse

from pase_crawler.model.leads import Lead
from pase_crawler.model.questions import Clues, Query, SourceUnusableError, Stage, Work
from pase_crawler.sources.base import Source
from pase_crawler.sources.fields import open_location, read_each, record


class Unpaywall(Source):
    name = "unpaywall"
    needs = key_setting = "PASE_EMAIL"
    how_to_get = "your own e-mail address; it also puts Crossref queries in the faster pool"
    # Keeps a whole day's run within the 100,000 calls that a day allows.
    rate = 100_000 / 86_400
    slow_down_statuses = (422, 429)

    def queries(self, clues: Clues) -> Iterator[Query]:
        if doi := clues.citation.doi:
            url = f"https://api.unpaywall.org/v2/{quote(doi)}?{urlencode({'email': self.email})}"
            yield Query(Stage.IDENTIFIER, url, doi)

    def check(self, response: TextResponse) -> None:
        super().check(response)
        # Its reply for speed mentions the address too.
        if response.status == 422 and "email" in response.text.lower() and "too many" not in response.text.lower():
            raise SourceUnusableError("it rejects the e-mail address; set PASE_EMAIL to your own")

    def parse(self, response: TextResponse, query: Query) -> Iterator[Work]:
        item = response.json()
        authors = (author.get("raw_author_name") or author.get("family") for author in item.get("z_authors") or ())
        leads = chain.from_iterable(read_each(item["oa_locations"], _leads))
        facts = {"year": item.get("year"), "doi": item.get("doi"), "venue": item.get("journal_name")}
        yield Work(
            record(item.get("title"), authors, **facts),
            tuple(leads),
            is_closed=item.get("oa_status") in ("closed", "green"),
        )


def _leads(place: dict[str, Any]) -> Iterator[Lead]:
    return open_location(*map(place.get, ("url_for_pdf", "url_for_landing_page", "version", "license")))
