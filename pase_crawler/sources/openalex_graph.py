"""OpenAlex's citation graph: what a work cites, and what cites it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import urlencode

from scrapy.http import TextResponse

from pase_crawler.model.identifiers import parse_pmid
from pase_crawler.model.questions import Query, Stage, Work
from pase_crawler.sources.fields import read_each
from pase_crawler.sources.openalex import WORKS, OpenAlex

PAGE = 100
"""How many works one request gives. It costs a tenth of a search."""
_DESCRIPTION = "id,doi,ids,title,type,publication_year,authorships,biblio,primary_location,is_retracted,cited_by_count"
# A list of works is no search, and is still given when searches are shed.
_LIST = Stage.TITLE


@dataclass(frozen=True, slots=True)
class Node(Work):
    key: str = ""
    """OpenAlex's id, such as W123."""
    references: tuple[str, ...] = ()
    times_cited: int = 0
    cursor: str | None = None
    """Where the page after the one that it is on starts."""


class OpenAlexGraph(OpenAlex):
    """Its look-ups give nodes with their references."""

    def by_keys(self, keys: Sequence[str]) -> Query:
        return _list("references", {"filter": f"openalex:{'|'.join(keys)}", "per_page": PAGE})

    def citing(self, key: str, rows: int, cursor: str = "*") -> Query:
        """The most cited first."""
        order = {"sort": "cited_by_count:desc", "per_page": min(rows, PAGE), "cursor": cursor}
        return _list("citing works", {"filter": f"cites:{key}", **order})

    def parse(self, response: TextResponse, query: Query) -> list[Work | Query]:
        if query.stage is not _LIST:
            return super().parse(response, query)
        reply = response.json()
        cursor = (reply.get("meta") or {}).get("next_cursor")
        return [replace(node, cursor=cursor) for node in read_each(reply["results"], self.read_work)]

    def read_work(self, item: dict[str, Any]) -> Node:
        places = (item.get("abstract_inverted_index") or {}).items()
        abstract = " ".join(word for _, word in sorted((at, word) for word, ats in places for at in ats))
        pmid = parse_pmid((item.get("ids") or {}).get("pmid") or "")
        work = super().read_work(item)
        return Node(
            replace(work.citation, abstract=abstract or None, pmid=pmid),
            genre=work.genre,
            key=_key(item["id"]),
            references=tuple(map(_key, item.get("referenced_works") or ())),
            times_cited=int(item.get("cited_by_count") or 0),
        )

    @property
    def _fields(self) -> str:
        return f"{_DESCRIPTION},referenced_works"


def _list(text: str, parameters: dict[str, object]) -> Query:
    select = {"select": f"{_DESCRIPTION},abstract_inverted_index"}
    return Query(_LIST, f"{WORKS}?{urlencode(parameters | select)}", text)


def _key(address: str) -> str:
    key = address.rpartition("/")[2]
    if not key.isalnum():
        raise ValueError("not an id")
    return key
