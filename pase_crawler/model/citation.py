"""What PaSE knows of a cited work."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from pase_crawler.model.names import Name

DESCRIPTIVE_FIELDS = ("title", "authors", "year", "venue", "doi", "arxiv_id", "pages", "volume", "issue")
_FURTHER_FIELDS = ("abstract", "pmid", "pmcid", "is_retracted")
MAX_TITLE_LENGTH = 1000
TITLE_TOO_LONG = f"the title is longer than {MAX_TITLE_LENGTH} characters"


@dataclass(frozen=True, slots=True)
class Citation:
    """A work to find. It has at least one of a title, a DOI, an arXiv id, a PMID, a PMCID and an address."""

    id: str = ""
    title: str = ""
    authors: tuple[Name, ...] = ()
    year: int | None = None
    venue: str | None = None
    doi: str | None = None
    arxiv_id: str | None = None
    pages: str | None = None
    urls: tuple[str, ...] = ()
    volume: str | None = None
    issue: str | None = None
    abstract: str | None = None
    pmid: str | None = None
    """Digits."""
    pmcid: str | None = None
    """With its "PMC"."""
    is_retracted: bool = False

    @classmethod
    def from_fields(cls, fields: Mapping[str, Any]) -> "Citation":
        """Make one from the fields that `description` or `dataclasses.asdict` gives. Other keys are ignored."""
        plain = {name: fields[name] for name in ("id", *DESCRIPTIVE_FIELDS, *_FURTHER_FIELDS) if fields.get(name)}
        names = tuple(Name(name["given"], name["family"]) for name in fields.get("authors") or ())
        plain["authors"] = names
        return cls(**plain, urls=tuple(fields.get("urls") or ()))

    def description(self) -> dict[str, Any]:
        """The fields that describe the work, as JSON has them. The library stores these, and compares them."""
        names = [name.as_dict() for name in self.authors]
        return {name: getattr(self, name) or None for name in DESCRIPTIVE_FIELDS} | {"authors": names}

    def completed_by(self, other: "Citation") -> "Citation":
        """A copy whose gaps are filled from another record of the same work."""
        gaps = (name for name in (*DESCRIPTIVE_FIELDS, *_FURTHER_FIELDS) if not getattr(self, name))
        return replace(self, **{name: getattr(other, name) for name in gaps})

    @property
    def page_count(self) -> int | None:
        """The length of the page range, where it is one: "1021-9" has nine pages."""
        match = re.fullmatch(r"(?:pp?\.?\s*)?[a-z]?(\d{1,6})\s*[-‐‑–—−]+\s*[a-z]?(\d{1,6})\.?", self.pages or "", re.I)
        if not match:
            return None
        first, last = match.groups()
        left_out = first[: max(len(first) - len(last), 0)]
        count = int(left_out + last) - int(first) + 1
        return count if count > 0 else None


def year_in(date: str) -> int | None:
    """For a field that is known to hold a date, where any four digits are the year."""
    found = re.search(r"\d{4}", date)
    return int(found[0]) if found else None


def with_plain_hyphens(pages: str) -> str:
    return re.sub(r" ?[-‐‑‒–—−]+ ?", "-", pages)


@dataclass(frozen=True, slots=True)
class BadRecord:
    """A record that could not be read."""

    id: str
    title: str
    line: int
    problem: str


@dataclass(frozen=True, slots=True)
class Links:
    """What a search gave for one record, to write back. `file` is an absolute path or a store's URI."""

    status: str
    url: str | None
    file: str | None
