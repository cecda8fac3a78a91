"""HAL, France's open archive."""

from collections.abc import Iterator
from itertools import chain
from typing import Any
from urllib.parse import urlencode

from scrapy.http import TextResponse

from pase_crawler.model.questions import Clues, Query, Stage, Work
from pase_crawler.sources.batching import BooleanSearch
from pase_crawler.sources.fields import open_location, quoted, read_each, record

_SEARCH = "https://api.archives-ouvertes.fr/search/"
_FIELDS = "halId_s,title_s,authFullName_s,doiId_s,publicationDateY_i,uri_s,fileMain_s,licence_s"


class Hal(BooleanSearch):
    name = "hal"
    # A DOI is searched for like a title, so an unknown one gives an empty list.
    empty_statuses = ()

    def address(self, expression: str, rows: int) -> str:
        return f"{_SEARCH}?{urlencode({'q': expression, 'wt': 'json', 'rows': rows, 'fl': _FIELDS})}"

    def queries(self, clues: Clues) -> Iterator[Query]:
        if doi := clues.citation.doi:
            yield self.search(Stage.IDENTIFIER, f"doiId_s:{quoted(doi)}", doi)
        # Authors often deposit before there is a DOI.
        yield from self.by_title("title_t", clues.citation.title)

    def parse(self, response: TextResponse, query: Query) -> Iterator[Work]:
        return chain.from_iterable(read_each(response.json()["response"]["docs"], _works))


def _works(item: dict[str, Any]) -> list[Work]:
    """A record may have its title in several languages."""
    pdf, authors = item.get("fileMain_s"), item.get("authFullName_s", ())
    leads = tuple(open_location(pdf, pdf and item.get("uri_s"), licence=item.get("licence_s")))
    year, doi = item.get("publicationDateY_i"), item.get("doiId_s")
    return [Work(record(title, authors, year=year, doi=doi), leads) for title in item["title_s"]]
