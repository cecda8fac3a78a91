"""The tools for long work. Their docstrings and annotations are what the assistant is told."""

import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal

from anyio.from_thread import check_cancelled
from pydantic import Field

from pase_crawler.assistant import results
from pase_crawler.assistant.inputs import Citations, File, input_of
from pase_crawler.assistant.library_tools import LibraryTools
from pase_crawler.assistant.replies import Offset, Reply, brief, part_of
from pase_crawler.errors import InputError
from pase_crawler.service.check_jobs import notes_of, start_check, start_snowball
from pase_crawler.service.jobs import Job
from pase_crawler.service.searches import Search, Searches
from pase_crawler.service.served_list import ServedList

Handle = Annotated[str, Field(max_length=100, description="What find_papers, check_references or snowball gave")]
# Assistants commonly give a call up after a minute.
Wait = Annotated[float, Field(ge=0, le=50, description="How long to wait for the work to end before replying")]
# `RowStatus`, and a check's `Outcome`, spelled out in the schema.
_OfList = Literal["found", "unverified", "not_found", "incomplete", "invalid", "waiting", "duplicate"]
AnyStatus = Literal["any", _OfList, "confirmed", "differs", "wrong_doi", "retracted", "not_indexed", "unchecked"]
_WAIT, _POLL_SECONDS = 20, 0.3
_TOOLS = {"check": "check_references", "snowball": "snowball"}


class WorkTools:
    def __init__(self, searches: Searches, library: LibraryTools, allowed: Sequence[Path]) -> None:
        self._searches, self._jobs, self._library, self._allowed = searches, searches.jobs, library, allowed

    def find_papers(
        self,
        citations: Citations = "",
        file: File = "",
        seeds: Annotated[list[str], Field(description="Pages to start from, such as an author's home page")] = [],  # noqa: B006
        wait_seconds: Wait = _WAIT,
    ) -> Reply:
        """Find a legal open copy of each cited paper, prove that it is that paper, and add it to the library.

        It takes known works, not a topic. If the `state` is queued or running, call wait_for with the `handle`.
        A result that is `found` has a `work` to read. An `unverified` file may be another paper. A miss has an
        `explanation`, and may have links for the user to open.
        """
        source = input_of(citations, file, self._allowed)
        return self.wait_for(self._searches.start([source], seeds).id, wait_seconds)

    def check_references(self, citations: Citations = "", file: File = "", wait_seconds: Wait = _WAIT) -> Reply:
        """Check each reference against scholarly indexes. No paper is downloaded.

        If the `state` is queued or running, call wait_for with the `handle`. A result's `status` is confirmed,
        differs, wrong_doi, retracted, not_indexed or unchecked. not_indexed does not show that a work is invented.
        """
        return self.wait_for(start_check(self._jobs, input_of(citations, file, self._allowed)).id, wait_seconds)

    def snowball(
        self,
        citations: Citations = "",
        file: File = "",
        direction: Literal["both", "backward", "forward"] = "both",
        wait_seconds: Wait = _WAIT,
    ) -> Reply:
        """Ask OpenAlex for the works that these cite (backward) and that cite them (forward), in the library or not.

        If the `state` is queued or running, call wait_for with the `handle`. The works that most of the given ones
        lead to come first. `notes` say what was left out.
        """
        job = start_snowball(self._jobs, input_of(citations, file, self._allowed), direction)
        return self.wait_for(job.id, wait_seconds)

    def wait_for(self, handle: Handle, wait_seconds: Wait = _WAIT) -> Reply:
        """Wait for long work to end, and give its state and counts.

        Once it is over, the reply has the first part of its results. get_results gives the next.
        """
        deadline = time.monotonic() + wait_seconds
        while not _piece(work := self._named(handle)).state.is_over and time.monotonic() < deadline:
            check_cancelled()
            time.sleep(_POLL_SECONDS)
        rows = self._results(work)
        return self._progress(work, rows) | (part_of("results", rows, 0) if _piece(work).state.is_over else {})

    def get_results(self, handle: Handle, status: AnyStatus = "any", offset: Offset = 0) -> Reply:
        """The results of long work so far, in the order of its input; or only those with one `status`."""
        rows = self._results(work := self._named(handle))
        wanted = [row for row in rows if status in ("any", row.get("status"))]
        return self._progress(work, rows) | part_of("results", wanted, offset)

    def stop(self, handle: Handle) -> Reply:
        """Stop long work. Its results so far and its papers are kept."""
        if isinstance(work := self._named(handle), Job):
            self._jobs.stop(work.id)
        else:
            work.stop()
        return self.wait_for(handle)

    def list_handles(self, offset: Offset = 0) -> Reply:
        """The long work in this library, newest first, with that which the user began in a terminal or a browser."""
        own = ServedList.of_folder(self._searches)
        pieces: list[Search | Job] = [*self._searches.all(), *self._jobs.all(), *([own.search] if own else [])]
        pieces.sort(key=lambda piece: piece.created, reverse=True)
        return part_of("handles", list(map(_summary, pieces)), offset)

    def _named(self, handle: str) -> ServedList | Job:
        if work := self._jobs.get(handle) or ServedList.named(self._searches, handle, with_folders=True):
            return work
        raise InputError(f"There is no handle {handle!r}. list_handles gives those that there are.")

    def _results(self, work: ServedList | Job) -> list[Reply]:
        if isinstance(work, Job):
            return results.of_job(self._jobs, work)
        with self._library.reading() as database:
            return results.of_list(work, database)

    def _progress(self, work: ServedList | Job, rows: list[Reply]) -> Reply:
        counts = Counter(row["status"] for row in rows if "status" in row)
        said = notes_of(self._jobs, work) if isinstance(work, Job) else []
        return brief(_summary(_piece(work)) | {"counts": counts, "notes": said})


def _piece(work: ServedList | Job) -> Search | Job:
    return work if isinstance(work, Job) else work.search


def _summary(piece: Search | Job) -> Reply:
    tool = _TOOLS.get(piece.command, piece.command) if isinstance(piece, Job) else "find_papers"
    own = {"handle": piece.id, "tool": tool, "name": piece.name, "created": piece.created}
    return own | {"citations": piece.total or None, "state": piece.state, "problem": piece.problem}
