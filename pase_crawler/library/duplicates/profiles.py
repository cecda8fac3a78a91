"""A record in the form in which it is compared."""

import re
from dataclasses import dataclass
from functools import lru_cache

from pase_crawler.library.duplicates.marks import Marks, find_marks, plain_numbers
from pase_crawler.model.citation import Citation
from pase_crawler.model.identifiers import identifier_keys, is_archive_doi, parse_arxiv_id, without_version
from pase_crawler.model.names import Name
from pase_crawler.model.similarity import COMMON_WORDS, main_title, squash, words
from pase_crawler.model.venues import Venue, read_venue

_MAX_AUTHORS = 12
_MAX_TITLE_LENGTH = 500
_INITIALS = re.compile("(?!ng)[b-df-hj-np-tv-xz]{2,3}")
_YEAR = re.compile(r"(?<![\d-])(?:19[5-9]|20[0-3])\d(?![\d-])")
_NO_NAMES = frozenset({"et", "al", "etal", "and", "others", "jr", "sr", "eds", "anonymous"})


@dataclass(frozen=True, slots=True, eq=False)
class Profile:
    record: Citation
    title: str
    """Squashed, as are `main_title`, `byline` and `text`."""
    main_title: str
    words: tuple[str, ...]
    """The title's content words."""
    marks: Marks
    surnames: tuple[str, ...]
    byline: str
    text: str
    """All fields together, as a parser often puts words into the wrong one."""
    venue: Venue | None
    year: int | None
    first_page: str | None
    is_preprint: bool
    doi: str | None
    """A publisher's DOI. An archive's is only among the `identifiers`, as a work can have both."""
    arxiv_id: str | None
    identifiers: frozenset[str]


@lru_cache(maxsize=10_000)
def profile(record: Citation) -> Profile:
    title = record.title[:_MAX_TITLE_LENGTH]
    plain = words(title)
    names = [parts for name in record.authors[:_MAX_AUTHORS] if (parts := _name_parts(name))]
    byline = "".join(squash(str(name)) for name in record.authors[: 4 * _MAX_AUTHORS])
    venue = read_venue(record.venue or "")
    doi = (record.doi or "").lower()
    publisher_doi = doi if doi and not is_archive_doi(doi) else None
    arxiv_id = without_version(record.arxiv_id or parse_arxiv_id(doi) or "")
    is_preprint = venue.kind == "preprint" if venue else bool(arxiv_id or doi) and not publisher_doi
    address = "" if plain or doi or arxiv_id else "".join(record.urls[:1])
    others = {"pmid": record.pmid, "url": address}
    page = re.search(r"\d+", record.pages or "")
    return Profile(
        record=record,
        title="".join(plain),
        main_title=squash(main_title(title) or title),
        words=tuple(plain_numbers([word for word in plain if word not in COMMON_WORDS] or plain)),
        marks=find_marks(title),
        surnames=tuple(parts[-1] for parts in names),
        byline=byline,
        text=f"{byline}{''.join(plain)}{squash(record.venue or '')}{record.year or ''}{squash(record.pages or '')}",
        venue=None if is_preprint else venue,
        year=record.year or _year_in(record.venue or ""),
        first_page=page[0] if page and not is_preprint else None,
        is_preprint=is_preprint,
        doi=publisher_doi,
        arxiv_id=arxiv_id or None,
        identifiers=frozenset(identifier_keys(doi, arxiv_id))
        | {f"{kind}:{key}" for kind, key in others.items() if key},
    )


def _year_in(venue: str) -> int | None:
    found = _YEAR.search(venue)
    return int(found[0]) if found else None


def _name_parts(name: Name) -> list[str]:
    """A name's words without initials. That leaves the surname last even in a lower-case "smith j"."""
    parts = [word for word in words(str(name)) if word not in _NO_NAMES and not word.isdigit()]
    # An ideograph has no case, and is never an initial.
    parts = [word for word in parts if len(word) > 1 or not word.islower()]
    return [word for word in parts if not _INITIALS.fullmatch(word)] or parts
