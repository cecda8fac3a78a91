"""OpenAlex: every open location of a work."""

from collections.abc import Iterator
from typing import Any
from urllib.parse import quote, urlencode

from scrapy.http import TextResponse

from pase_crawler.model.identifiers import find_pmcid
from pase_crawler.model.leads import FALLBACK, Lead
from pase_crawler.model.questions import Clues, Query, Stage, Work
from pase_crawler.sources.base import Source
from pase_crawler.sources.fields import open_location, orcids_in, phrase, plain, read_each, record, title_phrases

WORKS = "https://api.openalex.org/works"
_FIELDS = (
    "doi,title,type,publication_year,authorships,biblio,ids,locations,primary_location,primary_topic,topics,"
    "is_retracted"
)
# An "article" is a journal's or a meeting's, as the type of its source says.
_GENRES = {
    "book-chapter": "chapter", "book": "book", "dissertation": "thesis", "report": "report", "preprint": "preprint",
    "conference-paper": "conference", "conference": "conference", "journal": "journal",
}  # fmt: skip


class OpenAlex(Source):
    name = "openalex"
    key_setting = "PASE_OPENALEX_KEY"
    how_to_get = "a free key from openalex.org allows ten times as many title searches, and its stored PDFs"
    concurrency = 4
    stored_files = "https://content.openalex.org/"

    def documented_rate(self) -> float:
        return 30 if self.key else 10

    def headers(self) -> dict[str, str]:
        return super().headers() | ({"Authorization": f"Bearer {self.key}"} if self.key else {})

    def queries(self, clues: Clues) -> Iterator[Query]:
        doi, pmid, title = clues.citation.doi, clues.citation.pmid, clues.citation.title
        if key := (doi and f"doi:{quote(doi)}") or (pmid and f"pmid:{pmid}"):
            yield Query(Stage.IDENTIFIER, f"{WORKS}/{key}?select={self._fields}", doi or pmid or "")
        if phrase(title) and not clues.has_sure_doi:
            yield self._search(title)

    def parse(self, response: TextResponse, query: Query) -> list[Work | Query]:
        reply = response.json()
        items = [reply] if query.stage is Stage.IDENTIFIER else reply["results"]
        works: list[Work | Query] = [*read_each(items, self.read_work)]
        # Every word must match, and a title that came from Crossref lacks its subtitle.
        return works or [self._search(short) for short in title_phrases(query.text)[1:]]

    def read_work(self, item: dict[str, Any]) -> Work:
        return _work(item)

    @property
    def _fields(self) -> str:
        return f"{_FIELDS},content_urls" if self.key else _FIELDS

    def _search(self, title: str) -> Query:
        """How the index divides a word with an apostrophe or a point is not documented, so it is left out."""
        sure = " ".join(filter(str.isalnum, phrase(title).split())) or plain(title)
        parameters = {"filter": f"title.search:{sure}", "per_page": 10, "select": self._fields}
        return Query(Stage.RATIONED, f"{WORKS}?{urlencode(parameters)}", title)


def _work(item: dict[str, Any]) -> Work:
    people = item.get("authorships") or ()
    authors = [entry.get("raw_author_name") or entry["author"].get("display_name") for entry in people]
    first, last, volume, issue = map((item.get("biblio") or {}).get, ("first_page", "last_page", "volume", "issue"))
    leads = [
        lead
        for place in item.get("locations") or ()
        if place.get("is_oa")
        for lead in open_location(
            place.get("pdf_url"), place.get("landing_page_url"), place.get("version"), place.get("license")
        )
    ]
    source = (item.get("primary_location") or {}).get("source") or {}
    citation = record(
        item["title"],
        authors,
        year=item.get("publication_year"),
        doi=item.get("doi"),
        pages=first and last and f"{first}-{last}",
        venue=source.get("display_name"),
        volume=volume,
        issue=issue,
        is_retracted=bool(item.get("is_retracted")),
    )
    if leads and (stored := (item.get("content_urls") or {}).get("pdf")):
        # It costs as much as ten searches, so it comes last.
        leads.append(Lead(stored, FALLBACK, is_document=True, why="OpenAlex's stored copy"))
    topics = filter(None, [item.get("primary_topic"), *(item.get("topics") or ())])
    return Work(
        citation,
        tuple(leads),
        find_pmcid((item.get("ids") or {}).get("pmcid") or ""),
        orcids_in((entry.get("author") or {}).get("orcid") or entry.get("raw_orcid") for entry in people),
        frozenset(filter(None, ((topic.get("field") or {}).get("display_name") for topic in topics))),
        is_closed=(item.get("primary_location") or {}).get("is_oa") is False,
        genre=_GENRES.get(item.get("type", "")) or _GENRES.get(source.get("type", ""), ""),
    )
