"""How one citation ended, and the result that users read."""

from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any

from pase_crawler.crawl.frontier import Visit
from pase_crawler.crawl.resources import File
from pase_crawler.matching.companions import listed
from pase_crawler.model.causes import Cause
from pase_crawler.model.citation import BadRecord, Citation

RESULT_FORMAT = 1


class Status(StrEnum):
    FOUND = "found"
    UNVERIFIED = "unverified"
    NOT_FOUND = "not_found"
    INCOMPLETE = "incomplete"
    INVALID = "invalid"


@dataclass(frozen=True, slots=True)
class Reason:
    code: Cause
    message: str
    url: str | None = None
    """The best link for the user to open."""
    line: int | None = None


@dataclass(frozen=True, slots=True)
class Rejection:
    url: str
    cause: Cause
    detail: str
    score: float


@dataclass
class Copy:
    url: str
    visit: Visit
    file: File | None = None
    evidence: dict[str, object] = field(default_factory=dict)
    saved_as: str | None = None

    @property
    def first_page(self) -> str:
        """The text of a verified copy's first page."""
        return self.file.opening.result().pages[0].text if self.file and self.file.opening else ""


@dataclass
class Outcome:
    citation: Citation
    status: Status
    reason: Reason | None = None
    copies: list[Copy] = field(default_factory=list)
    rejected: list[Rejection] = field(default_factory=list)
    asked: list[str] = field(default_factory=list)
    pages_read: int = 0
    companions: dict[str, Cause] = field(default_factory=dict)
    indexed: tuple[str, Citation] | None = None
    """A source's name and its record of the work, where the copy bears that out."""
    record: Citation | None = None
    """As the input has it, which is how the journal knows it."""
    same_as: str | None = None
    """The id of the earlier record whose search this is."""

    def for_record(self, record: Citation) -> "Outcome":
        """The copies are shared, and so saved once."""
        first = self.citation.id
        own = replace(self.citation, id=record.id, title=record.title or self.citation.title)
        return replace(self, citation=own, record=record, same_as=None if record.id == first else first)

    @classmethod
    def invalid(cls, record: BadRecord) -> "Outcome":
        reason = Reason(
            Cause.BAD_RECORD, f"The record cannot be read at line {record.line}: {record.problem}.", line=record.line
        )
        return cls(Citation(record.id, record.title), Status.INVALID, reason)

    def as_result(self) -> dict[str, Any]:
        best, reason = next(iter(self.copies), None), self.reason
        return {
            "id": self.citation.id,
            "title": self.citation.title or None,
            "status": self.status.value,
            "url": (best and best.url) or None,
            "file": best and best.saved_as,
            "copies": [_copy_fields(copy) for copy in self.copies],
            "reason": reason
            and {"code": reason.code.value, "message": reason.message, "url": reason.url, "line": reason.line},
            "rejected": [{"url": one.url, "cause": one.cause.value, "detail": one.detail} for one in self.rejected],
            "asked": self.asked,
            "pages_read": self.pages_read,
            "same_as": self.same_as,
            "cited": self.record and self.record.description(),
            "record": self.indexed and {"source": self.indexed[0], **self.indexed[1].description()},
            "companions": listed(self.companions, besides=[copy.url for copy in self.copies]),
            "format": RESULT_FORMAT,
        }


def _copy_fields(copy: Copy) -> dict[str, Any]:
    visit, file = copy.visit, copy.file
    steps = [{"url": lead.url, "via": lead.why} for lead in (*visit.came_by, visit.lead) if lead.url]
    return {
        "url": copy.url or None,
        "file": copy.saved_as,
        "sha256": file and file.sha256,
        "date": file and file.fetched.isoformat(timespec="seconds"),
        "version": visit.lead.version,
        "licence": visit.lead.licence,
        "trail": {
            "source": visit.origin.source,
            "query": visit.origin.query,
            "rank": visit.origin.rank,
            "steps": steps,
        },
        "evidence": copy.evidence,
    }
