"""What PaSE knows of a cited work."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from pase_crawler.model.similarity import squash

DESCRIPTIVE_FIELDS = ("title", "authors", "year", "venue", "doi", "arxiv_id", "pages")
MAX_TITLE_LENGTH = 1000
TITLE_TOO_LONG = f"the title is longer than {MAX_TITLE_LENGTH} characters"

_PARTICLES = frozenset(
    {"al", "el", "van", "von", "der", "den", "de", "del", "della", "di", "da", "dos", "du", "la", "le", "ten", "ter"}
)
_SHORT_SURNAME = re.compile(
    "li|xu|wu|yu|hu|lu|su|gu|fu|du|qi|xi|zhu|liu|lin|kim|lee|luo|guo|gao|sun|han|tan|pan|cao|cai|xie|yao|cho"
)
_SUFFIX = re.compile(r",?\s+(?:jr|sr|ii|iii|iv)\.?(?=,|$)|,?\s+et\.? al\.?$", re.IGNORECASE)
_INITIALS = re.compile(r"(?:[A-Z]\.?-?){1,3}")


@dataclass(frozen=True, slots=True)
class Name:
    given: str
    family: str

    @classmethod
    def parse(cls, text: str) -> "Name":
        """Read "Given Family", "Family, Given" or "Family GI"."""
        text = " ".join(_SUFFIX.sub("", _without_brackets(text)).split())
        if "," in text:
            family, _, given = text.partition(",")
            return cls(given.strip(" ,"), family.strip())
        parts = [part for part in text.split() if squash(part)]
        if len(parts) > 1 and _INITIALS.fullmatch(parts[-1]) and not _is_surname_in_capitals(parts):
            return cls(parts[-1], " ".join(parts[:-1]))
        cut = max(len(parts) - 1, 0)
        # A particle that comes first may be a given name, as in "Di Sample".
        while cut > 0 and parts[cut - 1].lower() in _PARTICLES and (cut > 1 or parts[0] in ("van", "von", "de")):
            cut -= 1
        return cls(" ".join(parts[:cut]), " ".join(parts[cut:]))

    def as_dict(self) -> dict[str, str]:
        return {"given": self.given, "family": self.family}

    def __str__(self) -> str:
        return f"{self.given} {self.family}".strip()


def _is_surname_in_capitals(parts: list[str]) -> bool:
    """Whether the last part is a short surname, as in "Jun XU" or "JUN YU", and not initials, as in "Smith JA"."""
    return bool(_SHORT_SURNAME.fullmatch(parts[-1].lower())) or (parts[0].isupper() and len(parts[-1]) > 1)


def _without_brackets(name: str) -> str:
    """Drop a nickname or a second spelling, and keep the spelling in Latin letters."""
    inside = re.search(r"[(（]([^()（）]*)[)）]", name)
    if not inside:
        return name
    outside = name.replace(inside[0], " ")
    return outside if re.search("[a-z]", squash(outside)) or not squash(inside[1]) else inside[1]


@dataclass(frozen=True, slots=True)
class Citation:
    """A work to find. It has at least one of a title, a DOI, an arXiv id and an address."""

    id: str = ""
    title: str = ""
    authors: tuple[Name, ...] = ()
    year: int | None = None
    venue: str | None = None
    doi: str | None = None
    arxiv_id: str | None = None
    pages: str | None = None
    urls: tuple[str, ...] = ()

    @classmethod
    def from_fields(cls, fields: Mapping[str, Any]) -> "Citation":
        """From what `description` or `dataclasses.asdict` gives. Other keys are passed over."""
        plain = {name: fields[name] for name in ("id", *DESCRIPTIVE_FIELDS) if fields.get(name)}
        names = tuple(Name(name["given"], name["family"]) for name in fields.get("authors") or ())
        plain["authors"] = names
        return cls(**plain, urls=tuple(fields.get("urls") or ()))

    def description(self) -> dict[str, Any]:
        """The fields that describe the work, as JSON has them."""
        names = [name.as_dict() for name in self.authors]
        return {name: getattr(self, name) or None for name in DESCRIPTIVE_FIELDS} | {"authors": names}

    def completed_by(self, other: "Citation") -> "Citation":
        """With its gaps filled from another record of the work."""
        return replace(self, **{name: getattr(other, name) for name in DESCRIPTIVE_FIELDS if not getattr(self, name)})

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
