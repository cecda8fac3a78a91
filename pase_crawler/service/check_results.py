"""A check's results, and the corrected copy. docs/checking.md explains the outcomes and the fields."""

from collections import Counter
from collections.abc import Iterable
from enum import StrEnum
from typing import Any, TypedDict

from pase_crawler.citations.reader import Bibliography
from pase_crawler.model.citation import Citation

CHECK_FORMAT = 1


class Outcome(StrEnum):
    CONFIRMED = "confirmed"
    DIFFERS = "differs"
    WRONG_DOI = "wrong_doi"
    RETRACTED = "retracted"
    NOT_INDEXED = "not_indexed"
    UNCHECKED = "unchecked"


LABELS: dict[str, str] = {
    Outcome.CONFIRMED: "confirmed",
    Outcome.DIFFERS: "differs",
    Outcome.WRONG_DOI: "DOI of another work",
    Outcome.RETRACTED: "retracted",
    Outcome.NOT_INDEXED: "in no index",
    Outcome.UNCHECKED: "could not be checked",
}


class Difference(TypedDict):
    field: str
    cited: str
    index: str | None
    source: str


class Checked(TypedDict):
    id: str
    status: str
    message: str
    differences: list[Difference]
    variants: list[Difference]
    corrections: dict[str, Any]
    cited: dict[str, Any]
    record: dict[str, Any] | None
    asked: list[str]
    failed: dict[str, str]
    format: int


def corrected_copy(bibliography: Bibliography, results: Iterable[Checked]) -> tuple[bytes, str]:
    """The file with the corrections applied, and its extension."""
    changes = {each["id"]: Citation.from_fields(each["corrections"]) for each in results if each["corrections"]}
    return bibliography.with_corrections(changes)


def counts(results: Iterable[Checked]) -> dict[str, int]:
    found = Counter(result["status"] for result in results)
    return {outcome.value: found[outcome] for outcome in Outcome}
