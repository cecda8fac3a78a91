"""What earlier runs found: which results still stand, and which citations are due another search."""

import asyncio
import hashlib
import json
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from pase_crawler.crawl.frontier import ATTACHED
from pase_crawler.crawl.gate import STOP_SECONDS, Gate
from pase_crawler.crawl.options import Options, Retry
from pase_crawler.crawl.outcome import Status
from pase_crawler.crawl.stores import Store
from pase_crawler.model.causes import PASSING
from pase_crawler.model.citation import Citation
from pase_crawler.reporting.folder import Result
from pase_crawler.reporting.journal import Effort, Entry, Journal

_DAY = 24 * 3600


@dataclass(frozen=True)
class Remembered:
    """A result from the journal whose files are whole. It goes through the pipelines in place of an `Outcome`."""

    result: Result
    is_due: bool


def is_attached(result: Result) -> bool:
    return any(copy["trail"]["source"] == ATTACHED for copy in result["copies"])


class Memory:
    def __init__(self, journal: Journal, store: Store, options: Options, source_names: list[str]) -> None:
        self._journal, self._store, self._options = journal, store, options
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="pase-journal")
        limits = (options.strategy, options.matcher, options.page_budget, options.max_depth, options.private_hosts)
        reach = hashlib.sha256(json.dumps([sorted(options.seeds), sorted(source_names), limits]).encode()).hexdigest()
        self._effort = Effort(options.verify, options.download, options.copies, reach[:16])

    async def recall(self, record: Citation, same_as: str | None) -> Remembered | None:
        entry = await asyncio.wrap_future(self._thread.submit(self._journal.get, record))
        if entry is None or entry.result["status"] == Status.INCOMPLETE:
            return None
        copies = entry.result["copies"]
        whole = [
            copy
            for copy in copies
            if not copy["file"] or await self._store.holds(copy["file"], copy["sha256"], entry.stamps.get(copy["file"]))
        ]
        if whole[:1] != copies[:1]:
            return None
        lacks_copy = len(whole) < len(copies) and not is_attached(entry.result)
        result = entry.result | {"id": record.id, "same_as": same_as, "copies": whole}
        return Remembered(result, lacks_copy or self._is_due(entry))

    async def keep(self, record: Citation, result: Result) -> None:
        def put() -> None:
            stamps = {copy["file"]: self._store.stamp(copy["file"]) for copy in result["copies"] if copy["file"]}
            self._journal.put(record, Entry(time.time(), result, self._effort, stamps))

        await asyncio.wrap_future(self._thread.submit(put))

    def close(self) -> None:
        self._thread.shutdown()
        self._journal.close()

    def _is_due(self, entry: Entry) -> bool:
        result, then, now, retry = entry.result, entry.effort, self._effort, self._options.retry
        if is_attached(result):
            return False
        asks_more = now.verify > then.verify or (
            bool(result["copies"]) and (now.download > then.download or now.copies > then.copies)
        )
        was_hindered = result["status"] == Status.UNVERIFIED and any(
            one["cause"] in PASSING for one in result["rejected"]
        )
        if asks_more or was_hindered or retry is Retry.ALL:
            return True
        is_old = time.time() - entry.recorded >= self._options.retry_after_days * _DAY
        return result["status"] != Status.FOUND and (retry is Retry.NOT_FOUND or is_old or now.reach != then.reach)


class JournalGate(Gate):
    """A host that asked to be left alone is left alone by the next run too. A source may have a new key by then."""

    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._asked_until: dict[str, float] = {}
        """This run waits as long as a host asks. Later ones wait for at most a day."""
        stops = json.loads(journal.note("stops") or "{}")
        self._stops: dict[str, dict[str, Any]] = {
            slot: stop for slot, stop in stops.items() if stop["until"] > time.time()
        }

    async def share_stop(self, slot: str, reason: dict[str, Any], seconds: float = STOP_SECONDS) -> None:
        if not slot.startswith("source:"):
            self._asked_until[slot] = time.time() + seconds
            self._stops[slot] = {"until": time.time() + min(seconds, _DAY), "reason": reason}
            with suppress(sqlite3.Error):
                await asyncio.to_thread(self._journal.put_note, "stops", json.dumps(self._stops))

    async def stop_of(self, slot: str) -> dict[str, Any] | None:
        stop = self._stops.get(slot)
        return dict(stop["reason"]) if stop and self._asked_until.get(slot, stop["until"]) > time.time() else None
