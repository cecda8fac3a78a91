"""Any `pase` command as a piece of long work, such as a check. Each has a folder for what it reads and writes."""

import json
import logging
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from pase_crawler.collection.folder import Folder, write_atomically
from pase_crawler.errors import BAD_INPUT
from pase_crawler.locating import FINISHED
from pase_crawler.service.queue import BROKE_OFF, Queue, Queued, State, new_handle, now, unavailable

logger = logging.getLogger(__name__)
JOB_FORMAT = 1


@dataclass(frozen=True)
class Job:
    id: str
    command: str
    name: str
    arguments: list[str]
    created: str
    total: int = 0
    """How many lines it will print, if that is known."""
    state: State = State.QUEUED
    problem: str | None = None


class Jobs(Queued[Job]):
    def __init__(self, queue: Queue, flags: Sequence[str]) -> None:
        super().__init__(queue)
        self._flags = [flag for flag in flags if flag.startswith(("--sources=", "--email=", "--set="))]

    def start(
        self, command: str, name: str, arguments: Sequence[str], files: Mapping[str, bytes], total: int = 0
    ) -> Job:
        """Queue `pase COMMAND --dir ARGUMENTS`, with the `--sources`, `--email` and `--set` that searches get.

        It runs in the job's folder, which has `files` under their names, so these must be safe. After a restart
        it runs anew. It has gone well if it exits with 0 or 3. The file named "-" is its standard input. Give a
        caller's citations that way, since a LaTeX draft that is read from a path brings the files that it names.
        """
        job = Job(new_handle(), command, name, list(arguments), now(), total)
        with self._queue.lock:
            self._queue.check_room()
            with unavailable():
                for file, data in files.items():
                    write_atomically(self.folder_of(job.id).path / file, data)
                self._put_state(job, job.state)
            self._enqueue(job.id)
        return job

    def folder_of(self, key: str) -> Folder:
        return Folder(self.library.path / "jobs" / key)

    def printed(self, job: Job) -> list[str]:
        """The whole lines of its standard output so far."""
        with suppress(FileNotFoundError):
            return self._output(job).read_bytes().decode(errors="replace").split("\n")[:-1]
        return []

    def _output(self, job: Job) -> Path:
        return self.folder_of(job.id).path / ".output"

    def _stored(self, key: str | None) -> Iterator[Job]:
        for path in self.library.path.glob(f"jobs/{key or '*'}/.job.json"):
            with suppress(ValueError, KeyError, TypeError):
                fields = json.loads(path.read_bytes())
                if fields.pop("format") <= JOB_FORMAT:
                    yield replace(Job(**fields), state=State(fields["state"]))

    def _put_state(self, piece: Job, state: State, problem: str | None = None) -> None:
        fields = {"format": JOB_FORMAT} | asdict(replace(piece, state=state, problem=problem))
        write_atomically(self.folder_of(piece.id).path / ".job.json", json.dumps(fields).encode())

    def _work(self, piece: Job) -> str | None:
        folder = self.folder_of(piece.id).path
        arguments = [piece.command, *self._flags, f"--dir={self.library.path}", *piece.arguments]
        # A process that outlived a killed server may still be writing to the old file.
        self._output(piece).unlink(missing_ok=True)
        (folder / "-").touch()
        with (folder / "-").open("rb") as given, self._output(piece).open("wb") as output:
            code = self._call(piece.id, arguments, log := folder / ".log", given=given, output=output, cwd=folder)
        if code in FINISHED:
            return None
        said = log.read_text(encoding="utf-8", errors="replace").strip().rpartition("\n")[2].removeprefix("Error: ")
        if code == BAD_INPUT and said and str(self.library.path) not in said:
            return said
        if not self.is_stopping(piece.id):
            logger.error("`pase %s` broke off; see %s.", piece.command, log)
        return BROKE_OFF
