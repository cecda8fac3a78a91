"""OpenAlex: every open location of a work."""

from collections.abc import Iterator
from typing import Any
from urllib.parse import quote, urlencode

from scrapy.http import TextResponse

from pase_crawler.model.identifiers import find_pmcid
from pase_crawler.model.questions import Clues, Query, Stage, Work
from pase_crawler.sources.base import Source
from pase_crawler.sources.fields import open_location, plain, read_each, record

_WORKS = "https://api.openalex.org/works"
_FIELDS = "doi,title,publication_year,authorships,biblio,ids,locations,primary_location"


class OpenAlex(Source):
    name = "openalex"
    key_setting = "PASE_OPENALEX_KEY"
    how_to_get = "a free key from openalex.org allows ten times as many title searches"
    concurrency = 4

    def documented_rate(self) -> float:
        return 30 if self.key else 10

    def headers(self) -> dict[str, str]:
        return super().headers() | ({"Authorization": f"Bearer {self.key}"} if self.key else {})

    def queries(self, clues: Clues) -> Iterator[Query]:
        doi, title = clues.citation.doi, plain(clues.citation.title)
        if doi:
            yield Query(Stage.IDENTIFIER, f"{_WORKS}/doi:{quote(doi)}?select={_FIELDS}", doi)
        if title and not clues.has_sure_doi:
            parameters = {"filter": f"title.search:{title}", "per_page": 5, "select": _FIELDS}
            yield Query(Stage.RATIONED, f"{_WORKS}?{urlencode(parameters)}", title)

    def parse(self, response: TextResponse, query: Query) -> list[Work]:
        reply = response.json()
        return read_each([reply] if query.stage is Stage.IDENTIFIER else reply["results"], _work)


def _work(item: dict[str, Any]) -> Work:
    authors = [
        entry.get("raw_author_name") or entry["author"].get("display_name") for entry in item.get("authorships") or ()
    ]
    first, last = ((item.get("biblio") or {}).get(end) for end in ("first_page", "last_page"))
    leads = [
        lead
        for place in item.get("locations") or ()
        if place.get("is_oa")
        for lead in open_location(
            place.get("pdf_url"), place.get("landing_page_url"), place.get("version"), place.get("license")
        )
    ]
    citation = record(
        item["title"],
        authors,
        year=item.get("publication_year"),
        doi=item.get("doi"),
        pages=first and last and f"{first}-{last}",
        venue=((item.get("primary_location") or {}).get("source") or {}).get("display_name"),
    )
    return Work(citation, tuple(leads), find_pmcid((item.get("ids") or {}).get("pmcid") or ""))
