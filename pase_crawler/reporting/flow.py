"""The numbers of a PRISMA flow diagram, as far as a search for copies knows them."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from pase_crawler.citations.repeats import CitedWork, group_records
from pase_crawler.model.causes import Cause
from pase_crawler.model.citation import BadRecord, Citation
from pase_crawler.model.result import Result, Status, code_of

WAITING = "waiting"
# A diagram's readers do not know the codes. The others are plain enough.
_IN_WORDS = {
    WAITING: "not searched for yet",
    Status.UNVERIFIED: "a likely copy, not verified",
    Cause.NO_LEADS: "no open copy known",
    Cause.NO_COPY: "no copy at the places tried",
    Cause.PAGE_BUDGET: "too many pages to try",
    Cause.PAYWALL: "behind a paywall",
    Cause.REJECTED: "the copy was rejected",
    Cause.BLOCKED: "the site refused",
    Cause.ROBOTS: "robots.txt forbids it",
    Cause.CRAWL_DELAY: "the site asks for too long a wait",
    Cause.FOR_PEOPLE_ONLY: "the site bars programs",
    Cause.NEEDS_BROWSER: "the page needs a browser",
    Cause.SOURCE_FAILED: "an index did not answer",
}


@dataclass(frozen=True)
class FileCount:
    name: str
    records: int
    new_works: int
    """Those that no earlier file of the list has."""


@dataclass(frozen=True)
class Flow:
    identified: list[FileCount]
    unreadable: int
    duplicates: int
    sought: int
    retrieved: int
    not_retrieved: dict[str, int]
    """By the reason's code. An unverified file does not count as retrieved."""

    def identification(self) -> Iterator[tuple[str, int]]:
        """Each number with its label. A label that starts with spaces is a part of the one above."""
        yield "Records identified", sum(file.records for file in self.identified)
        yield from ((f"  {file.name}", file.records) for file in self.identified)
        yield from [("Unreadable records", self.unreadable)] if self.unreadable else ()
        yield "Duplicates removed", self.duplicates

    def lines(self) -> Iterator[tuple[str, int]]:
        yield from self.identification()
        yield "Reports sought", self.sought
        yield "Reports retrieved", self.retrieved
        yield "Reports not retrieved", sum(self.not_retrieved.values())
        for code, count in self.not_retrieved.items():
            yield f"  {_IN_WORDS.get(code, code.replace('_', ' '))}", count


def flow_of(
    works: Sequence[CitedWork | BadRecord], names: list[str], file_of: Mapping[str, str], results: Mapping[str, Result]
) -> Flow:
    """`names` are those of the list's files. `file_of` is empty for a list of one."""

    def file(record: Citation | BadRecord) -> str:
        return file_of.get(record.id, names[0])

    cited = [work for work in works if isinstance(work, CitedWork)]
    bad = [work for work in works if isinstance(work, BadRecord)]
    records = Counter(map(file, bad)) + Counter(file(record) for work in cited for record in work.records)
    firsts = Counter(file(work.records[0]) for work in cited)
    endings = Counter(_ending(result_of(work, results)) for work in cited)
    retrieved = endings.pop("", 0)
    identified = [FileCount(name, records[name], firsts[name]) for name in names]
    duplicates = records.total() - len(bad) - len(cited)
    return Flow(identified, len(bad), duplicates, len(cited), retrieved, dict(endings.most_common()))


def works_of(records: Sequence[Citation | BadRecord], results: Mapping[str, Result]) -> list[CitedWork | BadRecord]:
    """The records, grouped as the run grouped them. One that has no result yet counts as a work of its own."""
    return group_records(records, [(one.id in results and results[one.id]["same_as"]) or one.id for one in records])


def result_of(work: CitedWork, results: Mapping[str, Result]) -> Result | None:
    """The work's best result. One of its records may keep a copy from an earlier run, which the others lack."""
    own = [results[record.id] for record in work.records if record.id in results]
    return min(own, key=lambda result: result["status"] != Status.FOUND, default=None)


def new_works(
    works: Sequence[CitedWork | BadRecord], file_of: Mapping[str, str], added: Collection[str]
) -> list[CitedWork]:
    """The works that only the added files have."""
    return [work for work in works if isinstance(work, CitedWork) and file_of.get(work.records[0].id) in added]


def _ending(result: Result | None) -> str:
    if result is None:
        return WAITING
    return Status.UNVERIFIED.value if result["status"] == Status.UNVERIFIED else code_of(result)


def as_table(lines: Iterable[tuple[str, int]]) -> list[str]:
    """The lines, aligned for a terminal."""
    rows = list(lines)
    width = max(len(label) for label, _ in rows)
    return [f"  {label:<{width}}{count:>8,}" for label, count in rows]
