"""The DOI system's own registry. It has no titles, but only it can say that a DOI does not exist."""

from collections.abc import Iterator
from urllib.parse import quote

from scrapy.http import TextResponse

from pase_crawler.model.citation import Citation
from pase_crawler.model.questions import Clues, Query, Stage, Work
from pase_crawler.sources.base import Source

_NOT_FOUND = 100


class DoiRegistry(Source):
    name = "doi"
    rate = 5
    # A 404 counts only if it is the registry's own.
    parsed_statuses, empty_statuses = (200, 404), ()

    def queries(self, clues: Clues) -> Iterator[Query]:
        if doi := clues.citation.doi:
            yield Query(Stage.IDENTIFIER, f"https://doi.org/api/handles/{quote(doi)}?type=URL", doi)

    def parse(self, response: TextResponse, query: Query) -> list[Work]:
        return [] if response.json()["responseCode"] == _NOT_FOUND else [Work(Citation(doi=query.text))]
