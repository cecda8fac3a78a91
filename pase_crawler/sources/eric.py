"""ERIC, the library of research in education."""

from collections.abc import Iterator
from typing import Any
from urllib.parse import urlencode

from scrapy.http import TextResponse

from pase_crawler.model.questions import Clues, Query, Work
from pase_crawler.sources.batching import BooleanSearch
from pase_crawler.sources.fields import open_location, read_each, record

_FIELDS = "id,title,author,publicationdateyear,e_fulltextauth"


class Eric(BooleanSearch):
    name = "eric"

    def address(self, expression: str, rows: int) -> str:
        # It gives no fewer than 20 rows.
        parameters = {"search": expression, "format": "json", "rows": max(rows, 20), "fields": _FIELDS}
        return f"https://api.ies.ed.gov/eric/?{urlencode(parameters)}"

    def queries(self, clues: Clues) -> Iterator[Query]:
        if clues.may_be_in("Social Sciences", "Psychology", "Arts and Humanities"):
            yield from self.by_title("title", clues.citation.title)

    def parse(self, response: TextResponse, query: Query) -> list[Work]:
        return read_each(response.json()["response"]["docs"], _work)


def _work(item: dict[str, Any]) -> Work:
    pdf = f"https://files.eric.ed.gov/fulltext/{item['id']}.pdf" if item.get("e_fulltextauth") else None
    citation = record(item["title"], item.get("author") or (), year=item.get("publicationdateyear"))
    return Work(citation, tuple(open_location(pdf, None)))
