"""Crossref: from a citation to its DOI, and from a DOI to its metadata. It does not know what is open."""

from collections.abc import Iterator
from typing import Any
from urllib.parse import quote, urlencode

from scrapy.http import TextResponse

from pase_crawler.model.identifiers import doi_url
from pase_crawler.model.leads import OPEN_PAGE, Lead
from pase_crawler.model.names import Name
from pase_crawler.model.questions import Clues, Query, Stage, Work
from pase_crawler.sources.base import Source
from pase_crawler.sources.fields import plain, read_each, record

_WORKS = "https://api.crossref.org/works"
# These share a title with the paper that they belong to.
_NOT_WORKS = ("component", "peer-review", "dataset")


class Crossref(Source):
    name = "crossref"

    def documented_rate(self) -> float:
        return 3 if self.email else 1

    def queries(self, clues: Clues) -> Iterator[Query]:
        citation, polite = clues.citation, {"mailto": self.email} if self.email else {}
        if not citation.doi and citation.title:
            words = plain(" ".join([citation.title, *(name.family for name in citation.authors[:3])]))
            yield Query(Stage.TITLE, f"{_WORKS}?{urlencode({'query.bibliographic': words, 'rows': 5} | polite)}", words)
        elif citation.doi and not citation.arxiv_id and not (citation.title and citation.authors and citation.year):
            url = f"{_WORKS}/{quote(citation.doi)}?{urlencode(polite)}".rstrip("?")
            yield Query(Stage.IDENTIFIER, url, citation.doi)

    def check(self, response: TextResponse) -> None:
        super().check(response)
        limit, seconds = (
            (response.headers.get(f"x-rate-limit-{name}") or b"").rstrip(b"s") for name in ("limit", "interval")
        )
        if limit.isdigit() and seconds.isdigit() and int(limit) and int(seconds):
            self.rate = min(self.rate, int(limit) / int(seconds))

    def parse(self, response: TextResponse, query: Query) -> Iterator[Work]:
        message = response.json()["message"]
        items = [message] if query.stage is Stage.IDENTIFIER else message["items"]
        return filter(None, read_each(items, _work))


def _work(item: dict[str, Any]) -> Work | None:
    if item.get("type") in _NOT_WORKS:
        return None
    title = ": ".join(filter(None, [*(item.get("title") or ())[:1], *(item.get("subtitle") or ())[:1]]))
    authors = [Name(author.get("given") or "", author.get("family") or "") for author in item.get("author") or ()]
    date = ((item.get("issued") or {}).get("date-parts") or [[]])[0]
    venue = next(iter(item.get("container-title") or ()), None)
    preprints = [
        link["id"] for link in (item.get("relation") or {}).get("has-preprint", ()) if link.get("id-type") == "doi"
    ]
    return Work(
        record(title, authors, year=date[0] if date else None, doi=item["DOI"], pages=item.get("page"), venue=venue),
        tuple(Lead(doi_url(doi), OPEN_PAGE - 5, why="the record's preprint", version="submitted") for doi in preprints),
    )
