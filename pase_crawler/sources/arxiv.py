"""arXiv's Atom API. It is slow and often refuses, so titles are searched here only where DataCite is not."""

from collections.abc import Iterator
from urllib.parse import urlencode

from scrapy.http import TextResponse

from pase_crawler.model.questions import Clues, Query, SourceError, Stage, Work
from pase_crawler.sources.batching import BooleanSearch
from pase_crawler.sources.fields import arxiv_location, record, xml_root

_API = "https://export.arxiv.org/api/query"


class Arxiv(BooleanSearch):
    name = "arxiv"
    rate = 1 / 3
    empty_statuses = ()

    def headers(self) -> dict[str, str]:
        return {"Accept": "application/atom+xml, */*"}

    def address(self, expression: str, rows: int) -> str:
        return f"{_API}?{urlencode({'search_query': expression, 'start': 0, 'max_results': rows})}"

    def queries(self, clues: Clues) -> Iterator[Query]:
        arxiv_id, title = clues.citation.arxiv_id, clues.citation.title
        if arxiv_id and not title:
            yield Query(Stage.IDENTIFIER, f"{_API}?{urlencode({'id_list': arxiv_id})}", arxiv_id)
        elif not arxiv_id and "datacite" not in clues.working_sources:
            yield from self.by_title("ti", title)

    def parse(self, response: TextResponse, query: Query) -> Iterator[Work]:
        for entry in xml_root(response, "feed").iterfind("{*}entry"):
            citation = record(
                entry.findtext("{*}title"),
                (name.text for name in entry.iterfind("{*}author/{*}name")),
                year=entry.findtext("{*}published"),
                arxiv_id=entry.findtext("{*}id"),
            )
            if "/api/errors" in entry.findtext("{*}id", "") or (citation.title == "Error" and not citation.arxiv_id):
                raise SourceError("it answered with an error")
            if citation.arxiv_id:
                yield Work(citation, tuple(arxiv_location(citation.arxiv_id)))
