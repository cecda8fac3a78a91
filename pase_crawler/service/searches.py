"""The searches for citations that callers ask for. Each is a list of the collection, and a `pase find`."""

import json
import logging
import re
import time
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import closing
from dataclasses import asdict, astuple, dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from pase_crawler.collection.folder import Folder, write_atomically
from pase_crawler.collection.inputs import Input
from pase_crawler.collection.lists import CitationList, write_inputs
from pase_crawler.collection.opening import open_collection
from pase_crawler.collection.store import Collection
from pase_crawler.errors import InputError
from pase_crawler.file_names import safe_name
from pase_crawler.library.ingest import Ingested, Ingester
from pase_crawler.library.offers import offers_of
from pase_crawler.locating import FINISHED
from pase_crawler.model.causes import Cause
from pase_crawler.model.result import Result, Status, code_of
from pase_crawler.model.urls import web_url
from pase_crawler.reporting.access import Access
from pase_crawler.service.jobs import Jobs
from pase_crawler.service.names import tidied
from pase_crawler.service.queue import BROKE_OFF, Queue, Queued, State, TooLargeError, new_handle, now, unavailable
from pase_crawler.user_config import user_settings

if TYPE_CHECKING:
    from scrapy.settings import Settings

logger = logging.getLogger(__name__)
MAX_CITATIONS = 10_000
MAX_SEEDS = 100
MAX_FILES = 100
SEARCH_FORMAT = 1
_PASSWORD_IN_ADDRESS = re.compile(r"^(https?://)[^/?#]*@")


@dataclass(frozen=True)
class Search:
    id: str
    name: str
    total: int
    seeds: list[str]
    created: str
    state: State = State.QUEUED
    problem: str | None = None


def check_size(citations: int, seeds: int) -> None:
    if citations > MAX_CITATIONS or seeds > MAX_SEEDS:
        limits = f"{MAX_CITATIONS:,} citations and {MAX_SEEDS} seeds"
        raise TooLargeError(f"A search takes up to {limits}; `pase find` takes any number.")


class Searches(Queued[Search]):
    """`flags` are for `pase find`. `jobs` is the other long work, which takes turns with the searches."""

    def __init__(self, library: Path, flags: Sequence[str] = ()) -> None:
        super().__init__(Queue(Folder(library)))
        self._flags, self.jobs = flags, Jobs(self._queue, flags)
        given = (flag.removeprefix("--set=") for flag in flags if flag.startswith("--set="))
        self._overrides = dict(text.split("=", 1) for text in given)

    @cached_property
    def collection(self) -> Collection:
        """Opened when it is needed, so that a damaged one does not keep the library from being served."""
        return open_collection(self.library)

    @cached_property
    def settings(self) -> "Settings":
        """The settings that the crawls get."""
        from scrapy.settings import Settings

        settings = Settings()
        settings.setmodule("pase_crawler.settings", "project")
        settings.setdict(self._overrides | {"PASE_DIR": str(self.library.path)}, "cmdline")
        return settings

    def access(self) -> Access:
        """Read anew each time, as the user may change it. Callers see it, so it has no password."""
        with unavailable():
            access = Access.from_settings(user_settings() | self._overrides)
        return Access(*(_PASSWORD_IN_ADDRESS.sub(r"\1", address) for address in astuple(access)))

    def resume(self) -> None:
        super().resume()
        self.jobs.resume()

    def close(self) -> None:
        self._queue.close()
        if "collection" in vars(self):
            self.collection.close()

    def start(self, sources: Sequence[Input], seeds: Sequence[str] = (), name: str = "") -> Search:
        """Several files are one list. Without a `name`, it goes by theirs."""
        listed = CitationList(new_handle(), (), is_search=True).with_added([*map(_submitted, sources)])
        total = _size(listed, len(seeds))
        if bad := [seed for seed in seeds if not web_url(seed)]:
            raise InputError(f"The seed {bad[0][:200]!r} is not an http or https address.")
        addresses = [web_url(seed) or "" for seed in seeds]
        search = Search(listed.origin, tidied(name) or tidied(listed.name), total, addresses, now())
        with self._queue.lock:
            self._queue.check_room()
            self._put_list(listed, search)
            if self._overrides.get("PASE_TRUST_INPUT") == "0":
                with unavailable():
                    self._distrust_mark(search.id).touch()
            self._enqueue(search.id)
        return search

    def add(self, key: str, sources: Sequence[Input]) -> None:
        """Add later exports to a list. Only what is new in them is searched for."""
        with self._queue.lock:
            if not ((search := self.get(key)) and (earlier := self.list_of(key))):
                return
            if search.state is State.RUNNING:
                raise InputError("The search is running; stop it, or wait for it to end.")
            if (listed := earlier.with_added([*map(_submitted, sources)])) == earlier:
                raise InputError("Choose an export that the list does not have yet.")
            name = tidied(listed.name) if search.name == tidied(earlier.name) else search.name
            search = replace(search, name=name, total=_size(listed, len(search.seeds)))
            if search.state.is_over:
                self._queue.check_room()
                self._carry(search, self.results(search))
            self._put_list(listed, search)
            super().again(key)

    def again(self, key: str) -> None:
        """Search once more for all that has no verified copy."""
        with self._queue.lock:
            if (search := self.get(key)) and search.state.is_over:
                self._queue.check_room()
                self._carry(search, [result for result in self.results(search) if result["status"] == Status.FOUND])
                super().again(key)

    def rename(self, key: str, name: str) -> None:
        if not tidied(name):
            raise InputError("The name is empty.")
        with self._queue.lock, unavailable():
            if search := self.get(key):
                self._put_state(replace(search, name=tidied(name)), search.state, search.problem)

    def folder_of(self, key: str) -> Folder:
        return self.library.of_search(key)

    def list_of(self, key: str | None) -> CitationList | None:
        """A search's, or else the folder's own."""
        with unavailable():
            return self.collection.find_list(key)

    def results(self, search: Search) -> list[Result]:
        """The results in the order in which they came. An interrupted citation has none until it is resumed."""
        with unavailable():
            own, results = self.collection.results(search.id), {one["id"]: one for one in self._carried(search)}
        for result in own:
            if code_of(result) != Cause.INTERRUPTED or (search.state.is_over and result["id"] not in results):
                results[result["id"]] = result
        return list(results.values())

    def ingest(self, results: Iterable[Result]) -> None:
        """Add their verified copies to the library."""
        if offers := [offer for result in results for offer in offers_of(result, self.library)]:
            with unavailable(), closing(Ingester(self.library.path, workers=2)) as ingester:
                _report([ingester.extractor.pool.run(partial(ingester.ingest, offer)) for offer in offers])

    def _distrust_mark(self, key: str) -> Path:
        """Marks a public server's search, which must stay untrusted if a private server resumes it."""
        return self.folder_of(key).path / ".distrusted"

    def _carry(self, search: Search, results: list[Result]) -> None:
        """Keep these results on show until the next crawl, which starts with none, has given them again."""
        with unavailable():
            self.collection.put_note(f"carried {search.id}", results)

    def _carried(self, search: Search) -> list[Result]:
        return self.collection.note(f"carried {search.id}") or []

    def _put_list(self, listed: CitationList, search: Search) -> None:
        with unavailable():
            self.collection.put_list(listed, _stored(search))
            write_inputs(self.folder_of(search.id), listed.sources)
            self._put_state(search, search.state, search.problem)

    def _stored(self, key: str | None) -> Iterator[Search]:
        for fields in self.collection.searches(key):
            if fields.pop("format") <= SEARCH_FORMAT:
                yield replace(Search(**fields), state=State(fields["state"]))

    def _put_state(self, piece: Search, state: State, problem: str | None = None) -> None:
        """The search is also written to its folder, from which it is restored if the journal is lost."""
        self.collection.put_search(stored := _stored(replace(piece, state=state, problem=problem)))
        write_atomically(self.folder_of(piece.id).path / "search.json", json.dumps(stored).encode())

    def _work(self, piece: Search) -> str | None:
        folder = self.folder_of(piece.id)
        # A crawl outlives a server that was killed.
        self._queue.wait_for(folder).close()
        flags = [*self._flags, f"--dir={self.library.path}", "--search", *(f"--seed={seed}" for seed in piece.seeds)]
        flags += ["--set=PASE_TRUST_INPUT=0"] * self._distrust_mark(piece.id).exists()
        if piece.state is State.RUNNING:
            self._carry(piece, self.results(piece))
        elif all(result["status"] == Status.FOUND for result in self._carried(piece)):
            # No miss was carried over, so this is a first run or "Try again", and not a restart or a later export.
            flags.append("--retry=not_found")
        with closing(Ingester(self.library.path, workers=1)) as ingester:
            finds, log = _Finds(self.collection, piece.id, ingester), folder.path / "crawl.log"
            code = self._call(piece.id, ["find", *flags, "--", piece.id], log, meanwhile=finds.take_latest)
            finds.take(since=0)
            while not all(task.done() for task in finds.tasks.values()):
                self._queue.pause()
        _report(finds.tasks.values())
        if code in FINISHED:
            self._carry(piece, [])
            return None
        if not self.is_stopping(piece.id):
            logger.error("The crawl of search %s broke off; see %s.", piece.id, log)
        return BROKE_OFF


class _Finds:
    """Ingests a crawl's finds as they come."""

    def __init__(self, collection: Collection, key: str, ingester: Ingester) -> None:
        self._collection, self._key, self._ingester, self._looked = collection, key, ingester, 0.0
        self.tasks: dict[object, Future[Ingested]] = {}

    def take_latest(self) -> None:
        # A result is dated a moment before it can be read.
        since, self._looked = self._looked - 1, time.time()
        self.take(since)

    def take(self, since: float) -> None:
        for result in self._collection.results(self._key, since):
            for offer in offers_of(result, self._collection.folder):
                # One file may answer several citations, and the library learns from each.
                if (key := (offer.sha256, result["id"])) not in self.tasks:
                    self.tasks[key] = self._ingester.extractor.pool.run(partial(self._ingester.ingest, offer))


def _report(tasks: Iterable[Future[Ingested]]) -> None:
    for ingested in (task.result() for task in tasks):
        if ingested.detail:
            logger.warning("%s: %s; %s.", ingested.file, ingested.action, ingested.detail)


def _submitted(source: Input) -> Input:
    """The input with a file name that any system accepts, and without a path on this machine."""
    stem, extension = (safe_name(part) for part in (Path(source.name).stem, Path(source.name).suffix))
    return Input(f"{stem[:50] or 'citations'}.{extension[:8] or 'txt'}", source.data, encoding=source.encoding)


def _size(listed: CitationList, seeds: int) -> int:
    if not 0 < len(listed.sources) <= MAX_FILES:
        raise (TooLargeError if listed.sources else InputError)(f"A list takes 1 to {MAX_FILES} files.")
    total = 0
    for source in listed.sources:
        check_size(total := total + len(source.parse().records), seeds)
    return total


def _stored(search: Search) -> dict[str, object]:
    return {"format": SEARCH_FORMAT} | asdict(search)
