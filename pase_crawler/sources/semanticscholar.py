"""Semantic Scholar's graph API."""

from collections.abc import Iterator
from typing import Any
from urllib.parse import quote, urlencode

from scrapy.http import TextResponse

from pase_crawler.model.questions import Clues, Query, Stage, Work
from pase_crawler.sources.base import Source
from pase_crawler.sources.fields import arxiv_location, file_or_page, json_reply, plain, read_each, record

_PAPER = "https://api.semanticscholar.org/graph/v1/paper"
_FIELDS = "title,authors,year,venue,externalIds,openAccessPdf"


class SemanticScholar(Source):
    name = "semanticscholar"
    needs = key_setting = "PASE_SEMANTICSCHOLAR_KEY"
    runs_if_named = True
    how_to_get = "ask for a free key at semanticscholar.org/product/api"

    def headers(self) -> dict[str, str]:
        return super().headers() | ({"x-api-key": self.key} if self.key else {})

    def queries(self, clues: Clues) -> Iterator[Query]:
        doi, title = clues.citation.doi, plain(clues.citation.title)
        if doi:
            yield Query(Stage.IDENTIFIER, f"{_PAPER}/DOI:{quote(doi)}?fields={_FIELDS}", doi)
        if title and not clues.has_sure_doi:
            yield Query(Stage.TITLE, f"{_PAPER}/search/match?{urlencode({'query': title, 'fields': _FIELDS})}", title)

    def is_empty(self, response: TextResponse, query: Query) -> bool:
        return super().is_empty(response, query) or (response.status == 404 and "match not found" in response.text)

    def parse(self, response: TextResponse, query: Query) -> list[Work]:
        reply = json_reply(response, "title", "data", "total")
        return read_each([reply] if query.stage is Stage.IDENTIFIER else reply.get("data", ()), _work)


def _work(item: dict[str, Any]) -> Work:
    ids, copy = item.get("externalIds") or {}, item.get("openAccessPdf") or {}
    authors = (author.get("name") for author in item.get("authors") or ())
    citation = record(
        item["title"],
        authors,
        year=item.get("year"),
        doi=ids.get("DOI"),
        arxiv_id=ids.get("ArXiv"),
        venue=item.get("venue"),
    )
    # The "PDF" is often a landing page.
    leads = file_or_page(copy.get("url"), copy.get("license"))
    pmcid = f"PMC{ids['PubMedCentral']}" if ids.get("PubMedCentral") else None
    return Work(citation, (*leads, *arxiv_location(citation.arxiv_id)), pmcid)
