"""The searches for citations that callers ask for. Each is a `pase find` in a folder of its own."""

import json
import logging
import os
import re
import secrets
import subprocess
import threading
from collections.abc import Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import closing
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime
from enum import StrEnum
from functools import partial
from pathlib import Path

from fastapi import HTTPException

from pase_crawler.citations.reader import parse_bibliography
from pase_crawler.errors import InputError
from pase_crawler.file_names import safe_name
from pase_crawler.library.ingest import Ingested, Ingester
from pase_crawler.library.offers import offers_of
from pase_crawler.locating import FINISHED, find_command
from pase_crawler.model.urls import web_url
from pase_crawler.reporting.folder import Folder, Result, write_atomically
from pase_crawler.reporting.inputs import Input
from pase_crawler.reporting.journal import FolderInUseError, Journal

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
        self._library, self._root, self._flags = Folder(library), Folder(library).searches_path, flags
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="pase-search")
        self._waiting: list[Future[None]] = []
        self._lock, self._closing = threading.Lock(), threading.Event()

    def resume(self) -> None:
        for search in reversed(self.all()):
            if not search.is_over:
                self._waiting.append(self._thread.submit(self._run, search))

    def close(self) -> None:
        self._closing.set()
        self._thread.shutdown(cancel_futures=True)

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
            write_atomically(self._input_path(search), source.data)
            self._waiting.append(self._thread.submit(self._run, self._save(search)))
        return search

    def get(self, key: str) -> Search | None:
        path = self._root / key / "search.json"
        if not re.fullmatch("[0-9a-f]{16}", key) or not path.exists():
            return None
        try:
            fields = json.loads(path.read_bytes())
            if fields.pop("format") > SEARCH_FORMAT:
                return None
            return Search(**fields | {"state": State(fields["state"])})
        except (ValueError, KeyError, TypeError):
            logger.warning("%s is damaged, and is passed over.", path)
            return None

    def all(self) -> list[Search]:
        """The newest first."""
        searches = filter(None, (self.get(path.name) for path in self._root.glob("*")))
        return sorted(searches, key=lambda search: search.created, reverse=True)

    def folder_of(self, search: Search) -> Folder:
        return Folder(self._root / search.id)

    def results(self, search: Search) -> list[Result]:
        """In the order in which they came."""
        try:
            return list(self.folder_of(search).results().values())
        except FileNotFoundError:
            return []

    def _input_path(self, search: Search) -> Path:
        return self._root / search.id / "input" / search.name

    def _save(self, search: Search) -> Search:
        text = json.dumps({"format": SEARCH_FORMAT} | asdict(search))
        write_atomically(self._root / search.id / "search.json", text.encode())
        return search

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
        folder = self.folder_of(search)
        while _is_in_use(folder):
            self._pause()
        flags = [*self._flags, f"--dir={folder.path}", f"--set=FILES_STORE={self._library.path / 'papers'}"]
        flags += [f"--seed={seed}" for seed in search.seeds]
        command, environment = find_command(flags, os.fspath(self._input_path(search)))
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
        folder, tasks = self.folder_of(search), dict[object, Future[Ingested]]()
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


def _is_in_use(folder: Folder) -> bool:
    """A crawl outlives a server that was killed."""
    try:
        Journal(folder.journal_path).close()
    except FolderInUseError:
        return True
    return False
