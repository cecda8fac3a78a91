"""What a spider is given to do, and the contract of the places that tasks come from."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from pase_crawler.collection.folder import Folder
from pase_crawler.collection.retry import Attempt
from pase_crawler.crawl.coordinator import Coordinator
from pase_crawler.matching.verdict import Verdict
from pase_crawler.model.causes import Cause
from pase_crawler.model.citation import BadRecord, Citation
from pase_crawler.model.result import Result, companions_of, is_attached, unfetched
from pase_crawler.model.similarity import same_work_title
from pase_crawler.pdf.workers import WorkerPool
from pase_crawler.search.companions import Companions
from pase_crawler.search.documents import File, open_file, verdict_on
from pase_crawler.search.findings import Outcome, ending_by_hand
from pase_crawler.search.frontier import Visit

Document = dict[str, Any]
"""A line of a harvest."""


class StoppedError(Exception):
    """The crawl was stopped before the work ended."""


@dataclass(frozen=True, eq=False)
class CitationTask:
    citation: Citation | BadRecord
    records: tuple[Citation, ...] = ()
    """The records that cite the work. Each gets a result, and one search serves them all."""
    seeds: tuple[str, ...] = ()
    is_users_own: bool = True
    key: str = ""
    """What a job's result is stored under in Redis."""
    is_listed: bool = False
    """Whether a job came from a file, which then says what is reported."""
    set_aside: str | None = None
    """Why it is not to be tried again."""
    file_of: Mapping[str, str] = field(default_factory=dict)
    """The name of each record's file, in a list of several."""


@dataclass(frozen=True, eq=False)
class SiteTask:
    site: str
    blocklist: tuple[str, ...] = ()
    set_aside: str | None = None

    @property
    def key(self) -> str:
        return f"site {self.site}"


@dataclass(frozen=True)
class Answer:
    """What a spider yields for one record. The pipelines save its files, and make a result of it."""

    task: CitationTask
    record: Citation | BadRecord
    earlier: Attempt | None
    outcome: Outcome | None
    """None if no search was due."""
    companions: Companions | None = None
    """None unless some were fetched or are kept. The records of one work share them."""


class TaskSource:
    """Gives a spider its tasks, and keeps what comes of them. Its methods raise `InputError` if that fails."""

    coordinator: Coordinator
    at_once: int
    total = 0
    """How many tasks there are, if that is known."""
    is_stopping = went_well = False

    def tasks(self) -> AsyncIterator[CitationTask | SiteTask]:
        raise NotImplementedError

    async def close(self, reason: str) -> None:
        """Finish the run, and set `went_well`."""

    def abandon(self, task: CitationTask | SiteTask) -> None:
        """Give up a task that will get no result."""

    def expect(self, seconds: float) -> None:
        """Take note of an estimate of the time that is left."""

    def first_addresses(self) -> list[str]:
        """Some addresses that the crawl will request. Their hosts are probed to see whether there is a network."""
        return []

    async def recall(self, task: CitationTask, record: Citation) -> Attempt | None:
        """The earlier attempt that gave the record's current result, if there is one."""
        raise NotImplementedError

    async def at_hand(self, task: CitationTask, citation: Citation) -> list[tuple[File, Visit]]:
        """The files that the user has already, and that may be the work."""
        return []

    async def record(self, task: CitationTask, result: Result, latest: Attempt | None, standing: Attempt) -> bool:
        """Store the result. Returns False if it is left to another worker."""
        raise NotImplementedError

    async def history(self, task: SiteTask) -> Any:
        raise NotImplementedError

    async def record_site(
        self, task: SiteTask, history: Any, documents: list[Document], failure: Exception | None
    ) -> list[Document]:
        """Store the harvest. Returns the documents that no other worker has reported."""
        raise NotImplementedError


async def checked_against_files(
    attempt: Attempt | None,
    record: Citation,
    folder: Folder,
    workers: WorkerPool,
    is_in_store: Callable[[str], Awaitable[bool]] | None = None,
) -> Attempt | None:
    """The attempt without the files that have gone. If its record was corrected, its copy is verified again."""
    if attempt is None:
        return None
    result, stamps = attempt.result, attempt.stamps

    async def is_whole(file: str | None, sha256: str | None) -> bool:
        if file and "://" in file:
            return not is_in_store or await is_in_store(file)
        return not file or await asyncio.to_thread(folder.holds, file, sha256, stamps.get(file))

    whole = [copy for copy in result["copies"] if await is_whole(copy["file"], copy["sha256"])]
    if whole[:1] != result["copies"][:1]:
        return None
    lacks_copy = whole != result["copies"] and not is_attached(result)
    companions = [
        one if await is_whole(one["path"], one["sha256"]) else unfetched(one["kind"], one["url"], one["page"])
        for one in companions_of(result)
    ]
    attempt = replace(attempt, result=result | {"copies": whole, "companions": companions}, is_outdated=lacks_copy)
    return await _verified_anew(attempt, record, folder, workers) if attempt.is_inherited else attempt


async def _verified_anew(attempt: Attempt, record: Citation, folder: Folder, workers: WorkerPool) -> Attempt | None:
    """The correction may name another paper. What the user attached is kept, unless the title is now another."""
    result, verdict = attempt.result, Verdict(Cause.NOT_CHECKED, "its record has changed since")
    place = result["file"]
    if place and "://" not in place and (file := await asyncio.to_thread(File.read, Path(folder.location_of(place)))):
        verdict = await verdict_on(record, await open_file(file, workers))
    is_retitled = bool(record.title) and not same_work_title(record.title, result["title"] or "")
    is_other_paper = is_retitled and verdict.cause in (Cause.OTHER_TITLE, Cause.SIBLING, Cause.MENTION)
    if not result["copies"] or is_other_paper or (verdict.cause and not is_attached(result)):
        return None
    status, reason = ending_by_hand(verdict)
    copies = [result["copies"][0] | {"evidence": verdict.evidence}]
    result = result | {"status": status.value, "reason": reason, "copies": copies, "record": None}
    return replace(attempt, result=result, is_outdated=bool(verdict.cause) or not is_attached(result))
