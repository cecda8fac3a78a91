"""What the readers of all structured formats share: from the fields as they were written to a record."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from typing import NamedTuple

from pase_crawler.citations.formats.common.addresses import find_addresses, is_link
from pase_crawler.citations.formats.common.markup import from_html
from pase_crawler.citations.formats.common.sources import split_source
from pase_crawler.citations.formats.common.text_file import tidy
from pase_crawler.citations.formats.common.titles import without_database_notes, without_retraction_note
from pase_crawler.decoding import COLOUR_CODE
from pase_crawler.model.citation import MAX_TITLE_LENGTH, TITLE_TOO_LONG, BadRecord, Citation, Links, with_plain_hyphens
from pase_crawler.model.identifiers import parse_pmid
from pase_crawler.model.names import Name
from pase_crawler.model.similarity import squash
from pase_crawler.references.links import find_arxiv_id

_PLACEHOLDER = re.compile(
    r"(?i)\[?(?:n/?a|#n/a|nan|null|none|unknown|untitled|anonymous|-+|\?+|#(?:ref|value|name)[!?]"
    r"|not? (?:title |author name |abstract )?available|no (?:title|authors?|abstract)(?: listed)?)\.?\]?\.?"
)
_CONTROL = re.compile(rf"{COLOUR_CODE.pattern}|[\x00-\x08\x0e-\x1b\x7f\ufeff\u200b]")
_RETRACTED_TYPE = re.compile(r"(?i)(?:^|[;,.\n]) *retracted(?: publication| article)? *(?:$|[;,.\n])")
# A spreadsheet turns "3-12" into a date.
_MADE_A_DATE = re.compile(r"\d+[-/]\d+[-/]\d|\d+-[A-Z][a-z]{2}$")
_YEAR = re.compile(r"(?<!\d)((?:1[4-9]|20)\d\d)(?:[01]\d[0-3]\d)?(?!\d)")
_SHORT_DATE = re.compile(r"(?:\d\d?[/.]\d\d?[/.]|(?:\d\d?[ -])?[A-Za-z]{3,9}(?: \d\d?,)?[ -])(\d\d)(?: \d\d?:.*)?")


class BadFileError(Exception):
    """Why a whole file cannot be read, and the fix: the rest of a sentence that starts with the file's name."""


class Details(NamedTuple):
    """What a search does not need, but the user wants back when a file is converted to RIS."""

    kind: str = ""
    publisher: str = ""
    keywords: Sequence[str] = ()
    editors: Sequence[Name] = ()
    links: Sequence[str] = ()
    """Its addresses and paths, as they are written."""
    database: str = ""
    notes: Sequence[str] = ()


class Entry(NamedTuple):
    record: Citation | BadRecord
    details: Details = Details()


@dataclass(frozen=True)
class ParsedFile:
    """`link` writes the file again, given the links of each entry in order. Without it the file comes back as RIS."""

    format: str
    entries: list[Entry]
    extension: str = "ris"
    link: Callable[[Sequence[Links | None]], bytes] | None = None
    correct: Callable[[Sequence[Citation | None]], bytes] | None = None
    """Like `link`, given for each entry a citation that has only the fields to change."""


@dataclass(slots=True)
class RawFields:
    """A record's fields as the file spells them. One that makes no sense is left out, and the rest still count."""

    line: int
    key: str = ""
    title: str = ""
    authors: Sequence[Name] = ()
    dates: Sequence[str] = ()
    venue: str = ""
    pages: str = ""
    last_page: str = ""
    doi: str = ""
    links: Sequence[str] = ()
    volume: str = ""
    issue: str = ""
    abstract: str = ""
    pmid: str = ""
    types: Sequence[str] = ()
    """Publication types, of which one may say that the work was retracted."""
    source: str = ""
    """The journal with its year, volume and pages in one text. It fills the fields that are empty."""
    files: Sequence[str] = ()
    """Fields that hold only paths. Those among `links` count too."""
    details: Details = field(default_factory=Details)

    def entry(self) -> Entry:
        fields = self
        # A record without a date may have its whole source in the journal's field.
        if not (self.source or any(self.dates)) and split_source(plain(self.venue)).pages:
            fields = replace(self, venue="", source=self.venue)
        details = self.details._replace(links=links) if (links := (*self.links, *self.files)) else self.details
        return Entry((fields._with_source() if fields.source else fields)._record(), details)

    def _with_source(self) -> "RawFields":
        source = split_source(plain(self.source))
        gaps = {
            name: getattr(source, name) for name in ("venue", "volume", "issue", "pages") if not getattr(self, name)
        }
        return replace(self, dates=[*self.dates, source.year], **gaps)

    def _record(self) -> Citation | BadRecord:
        title, is_retracted = without_retraction_note(plain(self.title))
        key, title, venue = one_line(self.key), _title(title), plain(self.venue)
        links = [title, *self.links] if is_link(title) else self.links
        doi, arxiv_id, urls, pmid, pmcid = find_addresses(self.doi, links)
        pmid = _pmid(self.pmid) or pmid
        arxiv_id = arxiv_id or find_arxiv_id(f"{venue} {self.volume}")
        if is_link(title) or len(title) > MAX_TITLE_LENGTH or not squash(title):
            if not (doi or arxiv_id or urls or pmid):
                return BadRecord(key, title[:MAX_TITLE_LENGTH], self.line, self._problem(title))
            title = ""
        year = next(filter(None, map(_year, self.dates)), None)
        return Citation(
            id=key,
            title=title,
            authors=tuple(self.authors or self.details.editors),
            year=year,
            venue=venue or None,
            doi=doi,
            arxiv_id=arxiv_id,
            pages=self._pages(),
            urls=urls,
            volume=_number(self.volume),
            issue=_number(self.issue),
            abstract=plain(self.abstract) or None,
            pmid=pmid,
            pmcid=pmcid,
            is_retracted=is_retracted or any(map(_RETRACTED_TYPE.search, (*self.types, self.details.kind))),
        )

    def _problem(self, title: str) -> str:
        if len(title) > MAX_TITLE_LENGTH:
            return TITLE_TOO_LONG
        if doi := plain(self.doi):
            return f"the record has no title, and {doi[:80]!r} is not a DOI"
        return "the record has no title, DOI or public address"

    def _pages(self) -> str | None:
        first, last = _page_text(self.pages), _page_text(self.last_page)
        pages = f"{first}-{last}" if first and last and "-" not in first else first
        return pages if pages and not _MADE_A_DATE.match(pages) else None


def one_line(text: str) -> str:
    return " ".join((text if text.isprintable() and text.isascii() else _CONTROL.sub("", tidy(text))).split())


def plain(text: str) -> str:
    """One line without markup, and empty for what only stands for a missing value."""
    if not text:
        return ""
    text = one_line(from_html(text) if "&" in text or "<" in text else text)
    return "" if _PLACEHOLDER.fullmatch(text) else text


def _number(text: str) -> str | None:
    """A volume, an issue or an id. A spreadsheet writes 12 as 12.0."""
    number = plain(text[:100]).removesuffix(".0") if text else ""
    return number if number and not _MADE_A_DATE.match(number) else None


def _pmid(text: str) -> str | None:
    """A spreadsheet may have set thousands separators."""
    number = unicodedata.normalize("NFKC", _number(text) or "")
    return parse_pmid(number) or parse_pmid("PMID " + re.sub(r"(?<=\d)[,.' ](?=\d{3}\b)", "", number))


def _page_text(text: str) -> str:
    pages = with_plain_hyphens(one_line(text)[:100]).strip("-")
    # A spreadsheet writes page 12 as 12.0.
    return re.sub(r"^(\d+)\.0$", r"\1", pages) if re.search(r"\d", pages) else ""


def _title(text: str) -> str:
    title = without_database_notes(plain(text))
    if title.endswith(".") and not title.endswith(".."):
        title = title[:-1].rstrip()
    # MEDLINE and Embase put a translated title in brackets.
    translated = re.fullmatch(r"\[([^\[\]]+)\](?:\. \[[\w ,]+\])?", title)
    return _title(translated[1]) if translated else title


def _year(text: str) -> int | None:
    text = unicodedata.normalize("NFKC", text).strip()
    # A spreadsheet may have set a thousands separator.
    if found := _YEAR.search(re.sub(r"^([12])[,.'’\s](\d{3})(?!\d)", r"\1\2", text)):
        return int(found[1])
    if short := _SHORT_DATE.fullmatch(text):
        year = 2000 + int(short[1])
        return year if year <= date.today().year + 1 else year - 100
    # A spreadsheet counts a date in days.
    if days := re.fullmatch(r"([34]\d{4})(?:[.,]\d+)?", text):
        return (date(1899, 12, 30) + timedelta(int(days[1]))).year
    return None
