"""arXiv's Atom API."""

from collections.abc import Iterator
from urllib.parse import urlencode

from scrapy.http import TextResponse

from pase_crawler.model.questions import Clues, Query, SourceError, Stage, Work
from pase_crawler.sources.base import Source
from pase_crawler.sources.fields import arxiv_location, plain, record, xml_root

_API = "https://export.arxiv.org/api/query"


class Arxiv(Source):
    name = "arxiv"
    rate = 1 / 3
    empty_statuses = ()

    def headers(self) -> dict[str, str]:
        return {"Accept": "application/atom+xml, */*"}

    def queries(self, clues: Clues) -> Iterator[Query]:
        arxiv_id, title = clues.citation.arxiv_id, plain(clues.citation.title)
        if arxiv_id and not title:
            yield Query(Stage.IDENTIFIER, f"{_API}?{urlencode({'id_list': arxiv_id})}", arxiv_id)
        elif title and not arxiv_id:
            parameters = {"search_query": f'ti:"{title}"', "start": 0, "max_results": 5}
            yield Query(Stage.TITLE, f"{_API}?{urlencode(parameters)}", title)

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
