"""The searches for citations that callers ask for. Each is a list of the collection, and a `pase find`."""

import json
import logging
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from contextlib import closing
from dataclasses import asdict, dataclass, replace
from functools import cached_property, partial
from pathlib import Path

from pase_crawler.citations.reader import parse_bibliography
from pase_crawler.collection.folder import Folder, write_atomically
from pase_crawler.collection.inputs import Input
from pase_crawler.collection.lists import CitationList
from pase_crawler.collection.opening import open_collection
from pase_crawler.collection.store import Collection
from pase_crawler.errors import InputError
from pase_crawler.file_names import safe_name
from pase_crawler.library.ingest import Ingested, Ingester
from pase_crawler.library.offers import offers_of
from pase_crawler.locating import FINISHED
from pase_crawler.model.result import Result
from pase_crawler.model.urls import web_url
from pase_crawler.service.jobs import Jobs
from pase_crawler.service.queue import BROKE_OFF, Queue, Queued, State, TooLargeError, new_handle, now, unavailable

logger = logging.getLogger(__name__)
MAX_CITATIONS = 2000
MAX_SEEDS = 100
SEARCH_FORMAT = 1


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

    @cached_property
    def _collection(self) -> Collection:
        """Opened when it is needed, so that a damaged one does not keep the library from being served."""
        return open_collection(self.library)

    def resume(self) -> None:
        super().resume()
        self.jobs.resume()

    def close(self) -> None:
        self._queue.close()
        if "_collection" in vars(self):
            self._collection.close()

    def start(self, source: Input, seeds: Sequence[str] = ()) -> Search:
        stem, extension = (safe_name(part) for part in (Path(source.name).stem, Path(source.name).suffix))
        name = f"{stem[:50] or 'citations'}.{extension[:8] or 'txt'}"
        check_size(total := len(parse_bibliography(source.data, name).records), len(seeds))
        if bad := [seed for seed in seeds if not web_url(seed)]:
            raise InputError(f"The seed {bad[0][:200]!r} is not an http or https address.")
        search = Search(new_handle(), name, total, [web_url(seed) or "" for seed in seeds], now())
        with self._queue.lock:
            self._queue.check_room()
            with unavailable():
                self._collection.put_list(CitationList(search.id, (Input(name, source.data),), True), _stored(search))
                write_atomically(self.folder_of(search.id).path / "input" / name, source.data)
                self._put_state(search, search.state)
            self._enqueue(search.id)
        return search

    def folder_of(self, key: str) -> Folder:
        return self.library.of_search(key)

    def results(self, search: Search) -> list[Result]:
        """In the order in which they came."""
        with unavailable():
            return self._collection.results(search.id)

    def _stored(self, key: str | None) -> Iterator[Search]:
        for fields in self._collection.searches(key):
            if fields.pop("format") <= SEARCH_FORMAT:
                yield replace(Search(**fields), state=State(fields["state"]))

    def _put_state(self, piece: Search, state: State, problem: str | None = None) -> None:
        """`search.json` and `input` are views, from which a search is taken if the journal is lost."""
        self._collection.put_search(stored := _stored(replace(piece, state=state, problem=problem)))
        write_atomically(self.folder_of(piece.id).path / "search.json", json.dumps(stored).encode())

    def _work(self, piece: Search) -> str | None:
        folder, tasks = self.folder_of(piece.id), dict[object, Future[Ingested]]()
        # A crawl outlives a server that was killed.
        self._queue.wait_for(folder).close()
        flags = [*self._flags, f"--dir={self.library.path}", "--search", *(f"--seed={seed}" for seed in piece.seeds)]
        # Asking again is a caller's only way to retry a miss. A search that goes on after a restart repeats nothing.
        flags += ["--retry=not_found"] if piece.state is State.QUEUED else []
        with closing(Ingester(self.library.path, workers=1)) as ingester:

            def ingest_finds() -> None:
                for offer in (offer for result in self.results(piece) for offer in offers_of(result, self.library)):
                    if offer.sha256 not in tasks:
                        tasks[offer.sha256] = ingester.extractor.pool.run(partial(ingester.ingest, offer))

            log = folder.path / "crawl.log"
            code = self._call(piece.id, ["find", *flags, "--", piece.id], log, meanwhile=ingest_finds)
            ingest_finds()
            while not all(task.done() for task in tasks.values()):
                self._queue.pause()
        for ingested in (task.result() for task in tasks.values()):
            if ingested.detail:
                logger.warning("%s: %s; %s.", ingested.file, ingested.action, ingested.detail)
        if code in FINISHED:
            return None
        if not self.is_stopping(piece.id):
            logger.error("The crawl of search %s broke off; see %s.", piece.id, log)
        return BROKE_OFF


def _stored(search: Search) -> dict[str, object]:
    return {"format": SEARCH_FORMAT} | asdict(search)
