"""Read the values that a person types for a work's fields."""

from collections.abc import Callable, Mapping
from datetime import date
from typing import Any

from pase_crawler.errors import InputError
from pase_crawler.extraction.kind import Kind
from pase_crawler.library.model import VENUE_TYPES, Record
from pase_crawler.library.text import storable
from pase_crawler.model.citation import MAX_TITLE_LENGTH, with_plain_hyphens
from pase_crawler.model.identifiers import parse_arxiv_id, parse_doi
from pase_crawler.model.names import Name

_LONGEST = {"abstract": 20_000, "authors": 20_000}
_FIRST_YEAR = 1000


def _authors(text: str) -> list[dict[str, str]]:
    names = (Name.parse(part) for part in text.split(";") if part.strip())
    return [name.as_dict() for name in names if name.family]


def _year(text: str) -> int | None:
    return (
        int(text) if len(text) == 4 and text.isdecimal() and _FIRST_YEAR <= int(text) <= date.today().year + 2 else None
    )


def _one_of(*choices: str) -> tuple[Callable[[str], Any], str]:
    return lambda text: text.lower() if text.lower() in choices else None, f"one of {', '.join(choices)}"


_TEXT = (str, "text")
FIELDS: dict[str, tuple[Callable[[str], Any], str]] = {
    "title": _TEXT,
    "authors": (_authors, "names with semicolons between them"),
    "year": (_year, "a year, such as 2019"),
    "venue": _TEXT,
    "venue_type": _one_of(*VENUE_TYPES),
    "volume": _TEXT,
    "issue": _TEXT,
    "pages": (with_plain_hyphens, "text"),
    "doi": (parse_doi, "a DOI, such as 10.1234/abc"),
    "arxiv_id": (parse_arxiv_id, "an arXiv id, such as 2101.00001"),
    "abstract": _TEXT,
    "kind": _one_of(*Kind),
    "licence": _TEXT,
}
"""For each field, its parser, and what an error message says it must be."""
_REQUIRED = ("title", "kind")


def as_typed(record: Record) -> dict[str, str]:
    """The fields that can be edited, as `read_fields` takes them."""
    names = "; ".join(f"{name.family}, {name.given}".strip(" ") for name in record.authors)
    values = vars(record) | {"authors": names} | ({"licence": record.versions[0].licence} if record.versions else {})
    lacking = () if record.kind else ("kind", "abstract")
    return {name: str(values[name] or "") for name in FIELDS if name in values and name not in lacking}


def read_fields(typed: Mapping[str, str]) -> dict[str, Any]:
    """An empty value clears its field."""
    values = {}
    for name, written in typed.items():
        if name not in FIELDS:
            raise InputError(f"There is no field {name[:40]!r}; the fields are {', '.join(FIELDS)}.")
        if len(written) > (longest := _LONGEST.get(name, MAX_TITLE_LENGTH)):
            raise InputError(f"The {name} is longer than {longest:,} characters.")
        text = " ".join(storable(written.replace("\n", ";") if name == "authors" else written).split())
        read, wanted = FIELDS[name]
        values[name] = (text and read(text)) or None
        if text and not values[name]:
            raise InputError(f"The {name} must be {wanted}, not {text[:80]!r}.")
        if not text and name in _REQUIRED:
            raise InputError(f"The {name} cannot be empty.")
    return values
