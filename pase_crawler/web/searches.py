"""The searches for citations that callers ask for. Each is a list of the collection, and a `pase find`."""

import json
import logging
import re
import secrets
import subprocess
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime
from enum import StrEnum
from functools import cached_property, partial
from pathlib import Path

from fastapi import HTTPException

from pase_crawler.citations.reader import parse_bibliography
from pase_crawler.collection.folder import Folder, FolderInUseError, write_atomically
from pase_crawler.collection.inputs import Input
from pase_crawler.collection.opening import open_collection
from pase_crawler.collection.store import CitationList, Collection
from pase_crawler.errors import InputError
from pase_crawler.file_names import safe_name
from pase_crawler.library.ingest import Ingested, Ingester
from pase_crawler.library.offers import offers_of
from pase_crawler.locating import FINISHED, find_command
from pase_crawler.model.result import Result
from pase_crawler.model.urls import web_url

logger = logging.getLogger(__name__)
MAX_CITATIONS = 2000
MAX_WAITING = 10
MAX_SEEDS = 100
SEARCH_FORMAT = 1
_POLL_SECONDS = 0.3
_BROKE_OFF = "The search broke off; the server's log says why."


class State(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"


@dataclass(frozen=True)
class Search:
    id: str
    name: str
    total: int
    seeds: list[str]
    created: str
    state: State = State.QUEUED
    problem: str | None = None

    @property
    def is_over(self) -> bool:
        return self.state in (State.DONE, State.FAILED)


def _now() -> str:
    """Fine enough to keep the searches' order."""
    return datetime.now(UTC).isoformat(timespec="microseconds")


def check_size(citations: int, seeds: int) -> None:
    if citations > MAX_CITATIONS or seeds > MAX_SEEDS:
        limits = f"{MAX_CITATIONS:,} citations and {MAX_SEEDS} seeds"
        raise HTTPException(413, f"A search takes up to {limits}; `pase find` takes any number.")


class Searches:
    """One runs at a time, so that each host's pace holds. Those that a stop cut short go on at the next start."""

    def __init__(self, library: Path, flags: Sequence[str] = ()) -> None:
        self._library, self._flags = Folder(library), flags
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="pase-search")
        self._waiting: list[Future[None]] = []
        self._lock, self._closing = threading.Lock(), threading.Event()

    @cached_property
    def _collection(self) -> Collection:
        """Opened when it is needed, so that a damaged one does not keep the library from being served."""
        return open_collection(self._library)

    def resume(self) -> None:
        with suppress(HTTPException):
            self._waiting += [self._thread.submit(self._run, one) for one in reversed(self.all()) if not one.is_over]

    def close(self) -> None:
        self._closing.set()
        self._thread.shutdown(cancel_futures=True)
        if "_collection" in vars(self):
            self._collection.close()

    def start(self, source: Input, seeds: Sequence[str] = ()) -> Search:
        stem, extension = (safe_name(part) for part in (Path(source.name).stem, Path(source.name).suffix))
        name = f"{stem[:50] or 'citations'}.{extension[:8] or 'txt'}"
        check_size(total := len(parse_bibliography(source.data, name).records), len(seeds))
        if bad := [seed for seed in seeds if not web_url(seed)]:
            raise InputError(f"The seed {bad[0][:200]!r} is not an http or https address.")
        search = Search(secrets.token_hex(8), name, total, [web_url(seed) or "" for seed in seeds], _now())
        with self._lock:
            self._waiting = [each for each in self._waiting if not each.done()]
            if len(self._waiting) >= MAX_WAITING:
                raise HTTPException(429, f"{MAX_WAITING} searches are waiting; try again later.", {"Retry-After": "60"})
            with _unavailable():
                self._collection.put_list(CitationList(search.id, Input(name, source.data), True), _stored(search))
            write_atomically(self._library.of_search(search.id).path / "input" / name, source.data)
            self._save(search)
            self._waiting.append(self._thread.submit(self._run, search))
        return search

    def get(self, key: str) -> Search | None:
        return next(iter(self.all(key)), None) if re.fullmatch("[0-9a-f]{16}", key) else None

    def all(self, key: str | None = None) -> list[Search]:
        """The newest first."""
        with _unavailable():
            stored = [fields for fields in self._collection.searches(key) if fields.pop("format") <= SEARCH_FORMAT]
        searches = (replace(Search(**fields), state=State(fields["state"])) for fields in stored)
        return sorted(searches, key=lambda search: search.created, reverse=True)

    def results(self, search: Search) -> list[Result]:
        """In the order in which they came."""
        with _unavailable():
            return self._collection.results(search.id)

    def _save(self, search: Search) -> None:
        """`search.json` and `input` are views, from which a search is taken if the journal is lost."""
        self._collection.put_search(stored := _stored(search))
        write_atomically(self._library.of_search(search.id).path / "search.json", json.dumps(stored).encode())

    def _run(self, search: Search) -> None:
        try:
            self._save(replace(search, state=State.RUNNING))
            with closing(Ingester(self._library.path, workers=1)) as ingester:
                problem = self._crawl(search, ingester)
        except CancelledError:
            return
        except Exception as error:
            logger.error("The search %s failed: %s", search.id, error, exc_info=not isinstance(error, InputError))
            problem = _BROKE_OFF
        self._save(replace(search, state=State.FAILED if problem else State.DONE, problem=problem))

    def _crawl(self, search: Search, ingester: Ingester) -> str | None:
        """Returns what went wrong."""
        folder = self._library.of_search(search.id)
        while _is_in_use(folder):
            self._pause()
        flags = [*self._flags, f"--dir={self._library.path}", "--search"]
        flags += [f"--seed={seed}" for seed in search.seeds]
        # Asking again is a caller's only way to retry a miss. A search that goes on after a stop repeats nothing.
        flags += ["--retry=not_found"] if search.state is State.QUEUED else []
        command, environment = find_command(flags, search.id)
        silent, log = subprocess.DEVNULL, folder.path / "crawl.log"
        with (
            log.open("wb") as messages,
            subprocess.Popen(
                command, env=environment, stdin=silent, stdout=silent, stderr=messages, start_new_session=True
            ) as crawl,
        ):
            try:
                self._ingest_as_found(search, crawl, ingester)
            finally:
                crawl.terminate()
        if crawl.returncode in FINISHED:
            return None
        logger.error("The crawl of search %s broke off; see %s.", search.id, log)
        return _BROKE_OFF

    def _ingest_as_found(self, search: Search, crawl: "subprocess.Popen[bytes]", ingester: Ingester) -> None:
        folder, tasks = self._library, dict[object, Future[Ingested]]()
        while True:
            has_ended = crawl.poll() is not None
            for offer in (offer for result in self.results(search) for offer in offers_of(result, folder)):
                if offer.sha256 not in tasks:
                    tasks[offer.sha256] = ingester.extractor.pool.run(partial(ingester.ingest, offer))
            if has_ended and all(task.done() for task in tasks.values()):
                break
            self._pause()
        for ingested in (task.result() for task in tasks.values()):
            if ingested.detail:
                logger.warning("%s: %s; %s.", ingested.file, ingested.action, ingested.detail)

    def _pause(self) -> None:
        if self._closing.wait(_POLL_SECONDS):
            raise CancelledError


def _stored(search: Search) -> dict[str, object]:
    return {"format": SEARCH_FORMAT} | asdict(search)


@contextmanager
def _unavailable() -> Iterator[None]:
    """The cause names a path, which is not for callers."""
    try:
        yield
    except InputError as error:
        logger.error("%s", error)
        raise HTTPException(503, "The searches cannot be read or written; the server's log says why.") from None


def _is_in_use(folder: Folder) -> bool:
    """A crawl outlives a server that was killed."""
    try:
        folder.lock().close()
    except FolderInUseError:
        return True
    return False
