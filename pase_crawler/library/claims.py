"""What a file, a citation or a trusted record claims of a work, and which claim settles each field."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from pase_crawler.library.text import storable
from pase_crawler.model.citation import DESCRIPTIVE_FIELDS, Citation
from pase_crawler.model.names import Name
from pase_crawler.model.similarity import same_surname, same_title, same_work_title, squash

METADATA_FILE, CITATION, SOURCE, HARVEST, EXTRACTED, REFERENCES = (
    "metadata_file",
    "citation",
    "source",
    "harvest",
    "extracted",
    "references",
)
_MOST_TRUSTED_FIRST = (METADATA_FILE, CITATION, SOURCE, HARVEST, EXTRACTED, REFERENCES)
Claims = dict[str, dict[str, Any]]
"""For each origin, the fields that it gives. A source's origin is "source:" and its name.

A file may have been found for several references, so the second is "references:2", and so on.
"""


def found_for(claims: Claims) -> list[Citation]:
    """The references against which the file was verified."""
    return [Citation.from_fields(fields) for origin, fields in claims.items() if origin.startswith(REFERENCES)]


@dataclass(frozen=True)
class Provenance:
    """What is known of a file apart from its bytes."""

    claims: Claims = field(default_factory=dict)
    finds: list[dict[str, Any]] = field(default_factory=list)
    """How it was found, once for each address."""

    def joined_with(self, later: "Provenance") -> "Provenance":
        """What was said first stands, so that the same input changes nothing the next time."""
        claims = dict(self.claims)
        for origin, fields in later.claims.items():
            record = Citation.from_fields(storable(fields))
            if not origin.startswith(REFERENCES):
                claims[origin] = Citation.from_fields(claims.get(origin, {})).completed_by(record).description()
            elif record not in (known := found_for(claims)):
                claims[f"{REFERENCES}:{len(known) + 1}" if known else REFERENCES] = record.description()
        finds: dict[str | None, dict[str, Any]] = {}
        for find in (*self.finds, *later.finds):
            # A retraction is news whenever it comes.
            mark = {"retracted": True} if find.get("retracted") else {}
            finds[find["url"]] = finds.get(find["url"], find) | mark
        return Provenance(storable(claims), storable(list(finds.values())))


@dataclass(frozen=True)
class Settled:
    citation: Citation
    origins: dict[str, str]


def trust_order(origin: str) -> int:
    return _MOST_TRUSTED_FIRST.index(origin.partition(":")[0])


def settle(claims: Iterable[tuple[str, Mapping[str, Any]]]) -> Settled:
    """The most trusted value stands, unless another origin has the same value more fully."""
    records = [(origin, Citation.from_fields(fields)) for origin, fields in claims]
    records.sort(key=lambda pair: trust_order(pair[0]))
    values: dict[str, Any] = {}
    origins: dict[str, str] = {}
    for name in DESCRIPTIVE_FIELDS:
        for origin, record in records:
            value = getattr(record, name)
            if value and (name not in values or _is_fuller(name, value, values[name], origins[name])):
                values[name], origins[name] = value, REFERENCES if origin.startswith(REFERENCES) else origin
    return Settled(Citation(**values), origins)


def _is_fuller(name: str, value: Any, held: Any, held_origin: str) -> bool:
    if name == "authors":
        return _are_fuller_names(value, held, may_be_cut=held_origin == CITATION)
    return name == "title" and _is_fuller_title(value, held, may_be_cut=held_origin == CITATION)


def _is_fuller_title(title: str, held: str, *, may_be_cut: bool) -> bool:
    """People cite without capitals, and without the subtitle."""
    if not _has_both_cases(title):
        return False
    if same_title(title, held):
        return not _has_both_cases(held)
    return may_be_cut and len(title) > len(held) and same_work_title(title, held)


def _has_both_cases(text: str) -> bool:
    return text not in (text.lower(), text.upper())


def _are_fuller_names(names: tuple[Name, ...], held: tuple[Name, ...], *, may_be_cut: bool) -> bool:
    """People cite with initials, and name only some of the authors."""
    if len(names) > len(held):
        return may_be_cut and all(any(_may_stand_for(cited, name) for name in names) for cited in held)
    return len(names) == len(held) and all(map(_may_stand_for, held, names)) and _detail(names) > _detail(held)


def _may_stand_for(short: Name, long: Name) -> bool:
    first, other = squash(short.given), squash(long.given)
    is_initials = len(first) < 4 and first[:1] == other[:1]
    return same_surname(short.family, long.family) and (is_initials or other.startswith(first))


def _detail(names: tuple[Name, ...]) -> tuple[int, bool]:
    return sum(len(squash(str(name))) for name in names), all(_has_both_cases(name.family) for name in names)
