"""Checks and snowballs as long work, for the server and for assistants. No path that a caller names is opened."""

import csv
import io
import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, cast

from pase_crawler.collection.inputs import Input
from pase_crawler.errors import InputError
from pase_crawler.file_names import safe_name
from pase_crawler.service.candidates import as_ris
from pase_crawler.service.check_results import LABELS, Checked, corrected_copy
from pase_crawler.service.jobs import Job, Jobs
from pase_crawler.service.names import tidied
from pase_crawler.service.queue import TooLargeError, unavailable
from pase_crawler.service.searches import MAX_CITATIONS, Search, Searches
from pase_crawler.service.served_list import ServedList
from pase_crawler.spreadsheets import as_text

Direction = Literal["both", "backward", "forward"]
# The citations go to standard input, so that a LaTeX draft cannot include the server's files.
_INPUT, _NOTES = "-", "notes.txt"


def start_check(jobs: Jobs, source: Input) -> Job:
    return jobs.start("check", tidied(source.name), [_INPUT], {_INPUT: source.data}, _size(source))


def start_check_of_list(jobs: Jobs, served: ServedList) -> Job:
    """Several exports are checked as one RIS file."""
    first, *others = served.listed.sources
    is_plain = not others and not first.encoding
    return start_check(jobs, Input(served.name, first.data if is_plain else served.rows.bibliography.with_links({})[0]))


def start_snowball(jobs: Jobs, seeds: Input | ServedList, direction: Direction = "both") -> Job:
    """A list's PDFs are read too."""
    arguments = ["--format=jsonl", f"--direction={direction}", f"--notes={_NOTES}"]
    if isinstance(seeds, Input):
        _size(seeds)
        return jobs.start("snowball", tidied(seeds.name), [*arguments, _INPUT], {_INPUT: seeds.data})
    return jobs.start("snowball", seeds.name, arguments + [f"--search={seeds.key}"] * seeds.listed.is_search, {})


def notes_of(jobs: Jobs, job: Job) -> list[str]:
    """The notes that say what a snowball search left out."""
    path = jobs.folder_of(job.id).path / _NOTES
    return path.read_text(encoding="utf-8").splitlines() if job.state.is_over and path.exists() else []


@dataclass
class ServedCheck:
    jobs: Jobs
    job: Job

    @cached_property
    def results(self) -> list[Checked]:
        return cast(list[Checked], list(_printed(self.jobs, self.job)))

    def matching(self, status: str | None) -> list[tuple[int, Checked]]:
        """Each with its place in the file."""
        return [(number, each) for number, each in enumerate(self.results, 1) if status in (None, each["status"])]

    def corrected(self) -> tuple[bytes, str]:
        """The corrected copy, and a name for it."""
        with unavailable():
            source = Input(self.job.name, (self.jobs.folder_of(self.job.id).path / _INPUT).read_bytes())
        data, extension = corrected_copy(source.parse(), self.results)
        return data, _file_name(self.job, f"corrected.{extension}")

    def table(self) -> tuple[bytes, str]:
        rows: list[tuple[Any, ...]] = [("id", "outcome", "title", "year", "doi", "message", "index_doi")]
        for each in self.results:
            cited = map(each["cited"].get, ("title", "year", "doi"))
            rows.append(
                (each["id"], LABELS[each["status"]], *cited, each["message"], (each["record"] or {}).get("doi"))
            )
        text = io.StringIO()
        csv.writer(text).writerows([as_text(str(cell or "")) for cell in row] for row in rows)
        return text.getvalue().encode("utf-8-sig"), _file_name(self.job, "checked.csv")


@dataclass
class ServedSnowball:
    searches: Searches
    job: Job

    @cached_property
    def candidates(self) -> list[dict[str, Any]]:
        """Empty until the job is over, since the works are ranked at its end."""
        return list(_printed(self.searches.jobs, self.job)) if self.job.state.is_over else []

    @property
    def notes(self) -> list[str]:
        return notes_of(self.searches.jobs, self.job)

    def matching(self, min_seeds: int) -> list[dict[str, Any]]:
        return [each for each in self.candidates if each["seeds"] >= min_seeds]

    def ris(self, min_seeds: int) -> tuple[bytes, str]:
        if not (works := self.matching(min_seeds)):
            raise InputError("There are no such works." if self.job.state.is_over else "The snowball has not ended.")
        return as_ris(works), _file_name(self.job, "snowball.ris")

    def find(self, min_seeds: int) -> Search:
        return self.searches.start([Input("snowball.ris", self.ris(min_seeds)[0])], name=f"Snowball of {self.job.name}")


def _printed(jobs: Jobs, job: Job) -> Iterator[dict[str, Any]]:
    with unavailable():
        lines = jobs.printed(job)
    # Half a surrogate pair could not be sent.
    return (json.loads(json.dumps(json.loads(line), ensure_ascii=False).encode(errors="replace")) for line in lines)


def _size(source: Input) -> int:
    if (total := len(source.parse().records)) > MAX_CITATIONS:
        raise TooLargeError(f"This takes up to {MAX_CITATIONS:,} references; the `pase` command takes any number.")
    return total


def _file_name(job: Job, ending: str) -> str:
    return f"{safe_name(Path(job.name).stem)[:50] or 'references'}-{ending}"
