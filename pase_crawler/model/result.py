"""A citation's result. To users it is a plain dict, whose fields docs/results.md explains."""

from enum import StrEnum
from typing import Any, TypedDict

from pase_crawler.model.causes import Cause
from pase_crawler.model.citation import Citation

RESULT_FORMAT = 1
# The starts of a trail that are not a source's name.
CITATION, SEEDS, SHARED_PAGE, ATTACHED = "citation", "seeds", "shared_page", "attached"
LINKED_FILE, LIBRARY = "linked_file", "library"


class Status(StrEnum):
    FOUND = "found"
    UNVERIFIED = "unverified"
    NOT_FOUND = "not_found"
    INCOMPLETE = "incomplete"
    INVALID = "invalid"


class Reason(TypedDict):
    code: str
    message: str
    url: str | None
    line: int | None


class Trail(TypedDict):
    source: str
    query: str | None
    rank: int
    steps: list[dict[str, str]]


class Copy(TypedDict):
    url: str | None
    file: str | None
    sha256: str | None
    date: str | None
    version: str | None
    licence: str | None
    trail: Trail
    evidence: dict[str, object]


class Companion(TypedDict):
    """Slides, a poster or a supplement. In a line of an earlier release it has only `kind` and `url`."""

    kind: str
    url: str
    page: str | None
    """The page that links it."""
    path: str | None
    """Where it is kept, written as a result's `file` is."""
    sha256: str | None
    status: str
    reason: Reason | None
    evidence: dict[str, object]


class Result(TypedDict):
    id: str
    title: str | None
    status: str
    url: str | None
    file: str | None
    copies: list[Copy]
    reason: Reason | None
    rejected: list[dict[str, str]]
    asked: list[str]
    pages_read: int
    same_as: str | None
    cited: dict[str, Any] | None
    record: dict[str, Any] | None
    companions: list[Companion]
    retracted: bool
    from_file: str | None
    format: int


def reason(code: Cause, message: str, url: str | None = None, line: int | None = None) -> Reason:
    return Reason(code=code.value, message=message, url=url, line=line)


def unfetched(kind: str, url: str, page: str | None = None) -> Companion:
    why = reason(Cause.NOT_CHECKED, "It was not fetched; `pase find --companions` or PASE_COMPANIONS=1 does that.", url)
    status = Status.UNVERIFIED.value
    return Companion(kind=kind, url=url, page=page, path=None, sha256=None, status=status, reason=why, evidence={})


def companions_of(result: Result) -> list[Companion]:
    """The result's companions with all of today's fields, whichever release made the result."""
    return [unfetched(one["kind"], one["url"]) | one for one in result.get("companions") or ()]


def saved_files(result: Result) -> list[tuple[str, str | None]]:
    """The place and the hash of each copy and companion that was saved."""
    copies = [(copy["file"], copy["sha256"]) for copy in result["copies"]]
    companions = [(one["path"], one["sha256"]) for one in companions_of(result)]
    return [(file, sha256) for file, sha256 in (*copies, *companions) if file]


def code_of(result: Result) -> str:
    """Empty for a find."""
    return result["reason"]["code"] if result["reason"] else ""


def is_attached(result: Result) -> bool:
    return any(copy["trail"]["source"] == ATTACHED for copy in result["copies"])


def for_record(result: Result, record: Citation, same_as: str | None) -> Result:
    """A work's result, as that of one of the records that cite it."""
    title = record.title or result["title"]
    own: Result = {**result, "id": record.id, "title": title, "same_as": same_as, "cited": record.description()}
    # A result of an earlier release lacks the field.
    return own | {"retracted": record.is_retracted or result.get("retracted", False)}
