"""Crossref: from a citation to its DOI, and from a DOI to its metadata. It does not know what is open."""

from collections.abc import Iterator, Sequence
from typing import Any
from urllib.parse import quote, urlencode

from scrapy.http import TextResponse

from pase_crawler.model.identifiers import doi_url
from pase_crawler.model.leads import RECORD_PAGE, Lead
from pase_crawler.model.names import Name
from pase_crawler.model.questions import Clues, Query, Stage, Work
from pase_crawler.sources.base import Source
from pase_crawler.sources.fields import orcids_in, plain, read_each, record

_WORKS = "https://api.crossref.org/works"
# These share a title with the paper that they belong to.
_NOT_WORKS = ("component", "peer-review", "dataset")
_LONGEST_IN_PRESS = 10
_GENRES = {
    "journal-article": "journal", "proceedings-article": "conference", "book-chapter": "chapter", "book": "book",
    "monograph": "book", "edited-book": "book", "dissertation": "thesis", "report": "report",
    "posted-content": "preprint",
}  # fmt: skip


class Crossref(Source):
    name = "crossref"
    batch_size = 20

    def documented_rate(self) -> float:
        return 3 if self.email else 1

    def queries(self, clues: Clues) -> Iterator[Query]:
        citation = clues.citation
        if not citation.doi and citation.title:
            words = plain(" ".join([citation.title, *(name.family for name in citation.authors[:3])]))
            yield Query(Stage.TITLE, self._list({"query.bibliographic": words, "rows": 5}), words)
        elif citation.doi and clues.is_doi_cited and not citation.arxiv_id:
            url = f"{_WORKS}/{quote(citation.doi)}?{urlencode(self._polite)}".rstrip("?")
            # A comma would end the filter.
            yield Query(
                Stage.IDENTIFIER, url, citation.doi, clause="" if "," in citation.doi else f"doi:{citation.doi}"
            )

    def combine(self, queries: Sequence[Query]) -> Query:
        wanted = {"filter": ",".join(query.clause for query in queries), "rows": len(queries)}
        return Query(Stage.IDENTIFIER, self._list(wanted), "")

    @property
    def _polite(self) -> dict[str, str]:
        return {"mailto": self.email} if self.email else {}

    def _list(self, parameters: dict[str, Any]) -> str:
        return f"{_WORKS}?{urlencode(parameters | self._polite)}"

    def check(self, response: TextResponse) -> None:
        super().check(response)
        limit, seconds = (
            (response.headers.get(f"x-rate-limit-{name}") or b"").rstrip(b"s") for name in ("limit", "interval")
        )
        if limit.isdigit() and seconds.isdigit() and int(limit) and int(seconds):
            self.rate = min(self.rate, int(limit) / int(seconds))

    def parse(self, response: TextResponse, query: Query) -> Iterator[Work]:
        message = response.json()["message"]
        items = [message] if "DOI" in message else message["items"]
        return filter(None, read_each(items, _work))


def _work(item: dict[str, Any]) -> Work | None:
    if item.get("type") in _NOT_WORKS:
        return None
    title = ": ".join(filter(None, [*(item.get("title") or ())[:1], *(item.get("subtitle") or ())[:1]]))
    authors = [Name(author.get("given") or "", author.get("family") or "") for author in item.get("author") or ()]
    venue, *other_venues = item.get("container-title") or [None]
    other_venues += [*(item.get("short-container-title") or ()), (item.get("event") or {}).get("name")]
    preprints = [
        link["id"] for link in (item.get("relation") or {}).get("has-preprint", ()) if link.get("id-type") == "doi"
    ]
    facts = {"year": _year(item, "issued"), "doi": item["DOI"], "pages": item.get("page"), "venue": venue}
    facts |= {"volume": item.get("volume"), "issue": item.get("issue")}
    is_retracted = any(notice.get("type") == "retraction" for notice in item.get("updated-by") or ())
    return Work(
        record(title, authors, **facts, is_retracted=is_retracted),
        tuple(Lead(doi_url(doi), RECORD_PAGE, why="the record's preprint", version="submitted") for doi in preprints),
        orcids=orcids_in(author.get("ORCID") for author in item.get("author") or ()),
        years=_years(item),
        other_venues=tuple(filter(None, other_venues)),
        genre=_GENRES.get(item.get("type", ""), ""),
    )


def _year(item: dict[str, Any], event: str) -> Any:
    return next(iter(((item.get(event) or {}).get("date-parts") or [[]])[0]), None)


def _years(item: dict[str, Any]) -> frozenset[int]:
    """Only for a journal's article, since a meeting may be a year older than its proceedings."""
    # Many publishers give no date online, but register the DOI on that day.
    online, printed = _year(item, "published-online") or _year(item, "created"), _year(item, "published-print")
    if item.get("type") != "journal-article" or not (isinstance(online, int) and isinstance(printed, int)):
        return frozenset()
    # An old article was put online long after, and nobody cites it by that year.
    last = max(printed, online) if online <= printed + 1 else printed
    return frozenset(range(max(min(online, printed), last - _LONGEST_IN_PRESS), last + 1))
