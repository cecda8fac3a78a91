"""A worker's tasks: jobs that it leases from Redis, and acknowledges there."""

import asyncio
import os
import socket
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from time import monotonic
from typing import Any

import redis
from scrapy import signals
from scrapy.crawler import Crawler

from pase_crawler.collection.retry import Attempt
from pase_crawler.configuration import number
from pase_crawler.crawl.arguments import is_on
from pase_crawler.crawl.stores import Store
from pase_crawler.crawl.tasks import Answer, CitationTask, Document, SiteTask, StoppedError, TaskSource
from pase_crawler.fleet.connection import RedisCaller, connect, run_prefix
from pase_crawler.fleet.coordinator import FRESH_SECONDS, RedisCoordinator
from pase_crawler.fleet.queue import SET_ASIDE_AFTER, SUSPECT_AFTER, JobQueue, Lease, parse_job
from pase_crawler.model.causes import Cause
from pase_crawler.model.citation import Citation
from pase_crawler.model.result import Result
from pase_crawler.terminal import counted, say

_POLL_SECONDS = 0.2
_SET_ASIDE = f"{SET_ASIDE_AFTER} workers died or lost touch while they held this job, so it was set aside."


class WorkerTasks(TaskSource):
    coordinator: RedisCoordinator

    def __init__(self, given: Mapping[str, str], crawler: Crawler, store: Store, forget: Callable[[], None]) -> None:
        settings, self._folder, self._forget = crawler.settings, store.folder, forget
        self._drains = is_on("drain", given.get("drain", "0"))
        self.at_once = int(number(settings, "PASE_WORKER_JOBS", least=1))
        self._seconds = number(settings, "PASE_LEASE_SECONDS", least=1)
        cache_bytes = int(number(settings, "PASE_SHARED_CACHE_MB") * 1024**2)
        self._queue = JobQueue(connect(settings), run_prefix(settings))
        self._call = RedisCaller(lambda: self.is_stopping).call
        self.coordinator = RedisCoordinator(self._queue, self._call, self._seconds, cache_bytes)
        self._name, self._done = f"{socket.gethostname()}:{os.getpid()}", 0
        self._held: dict[CitationTask | SiteTask, Lease] = {}
        self._has_room = asyncio.Event()
        self._heartbeat: asyncio.Task[None] | None = None
        store.remove_partial_files(store.folder, older_than=FRESH_SECONDS)
        for signal in (signals.item_dropped, signals.item_error):
            crawler.signals.connect(self._note_lost_item, signal)

    async def tasks(self) -> AsyncIterator[CitationTask | SiteTask]:
        say(f"Worker {self._name} is taking jobs from {self._queue.key('start_urls')}.")
        self._heartbeat, fresh_since = asyncio.create_task(self._beat()), monotonic()
        with suppress(redis.RedisError):
            while not self.is_stopping:
                self._has_room.clear()
                leased = await self._call(self._lease, list(self._held.values()))
                if not (leased or self._held) or monotonic() - fresh_since > FRESH_SECONDS:
                    self._forget()
                    fresh_since = monotonic()
                self._held |= leased
                for task in leased:
                    yield task
                if self._drains and not self._held and not any(await self._call(self._queue.counts)):
                    return
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._has_room.wait(), _POLL_SECONDS)

    async def recall(self, task: CitationTask, record: Citation) -> Attempt | None:
        return await self._unless_away(self._queue.attempt, task)  # type: ignore[no-any-return]

    async def record(self, task: CitationTask, result: Result, latest: Attempt | None, standing: Attempt) -> bool:
        reasons = (one["reason"] for one in (latest.result, *result["companions"])) if latest else ()
        if any(reason and reason["code"] == Cause.INTERRUPTED for reason in reasons):
            return bool(await self._end(task, self._queue.release))
        stored = replace(standing, result=self._folder.with_locations(result))
        self._done += 1
        return bool(await self._end(task, self._queue.finish_citation, task, stored))

    async def history(self, task: SiteTask) -> Any:
        return await self._unless_away(self._queue.history, task)

    async def record_site(
        self, task: SiteTask, history: Any, documents: list[Document], failure: Exception | None
    ) -> list[Document]:
        if isinstance(failure, StoppedError):
            return await self._end(task, self._queue.release) or []
        self._done += 1
        located = list(map(self._folder.with_locations, documents))
        return await self._end(task, self._queue.finish_site, task, history, located) or []

    def abandon(self, task: CitationTask | SiteTask) -> None:
        """Its lease lapses, and it goes to another worker."""
        self._held.pop(task, None)
        self._has_room.set()

    async def close(self, reason: str) -> None:
        self.is_stopping = True
        if self._heartbeat:
            self._heartbeat.cancel()
        await self._unless_away(self._queue.announce, self._name, None)
        say(f"Worker {self._name} finished {counted(self._done, 'job')}.")
        # A worker runs until it is told to stop, so that is a normal end.
        self.went_well = reason in ("finished", "shutdown")

    def _lease(self, held: list[Lease]) -> dict[CitationTask | SiteTask, Lease]:
        """A worker holds one suspect at a time, so that a job that kills workers does not take others with it."""
        takes_suspect = all(lease.deaths < SUSPECT_AFTER for lease in held)
        leases = self._queue.lease(self.at_once - len(held), self._seconds, takes_suspect=takes_suspect, held=held)
        return {
            replace(parse_job(lease.payload), set_aside=_SET_ASIDE if lease.deaths >= SET_ASIDE_AFTER else None): lease
            for lease in leases
        }

    async def _end(self, task: CitationTask | SiteTask, step: Callable[..., object], *arguments: object) -> Any:
        ended = await self._unless_away(step, self._held[task], *arguments)
        self.abandon(task)
        return ended

    async def _unless_away(self, function: Callable[..., object], *arguments: object) -> Any:
        """Call Redis. Returns None if the worker is stopped while Redis is down."""
        with suppress(redis.RedisError):
            return await self._call(function, *arguments)

    async def _beat(self) -> None:
        with suppress(redis.RedisError):
            while True:
                await self._call(self._queue.renew, [lease.token for lease in self._held.values()], self._seconds)
                await self.coordinator.renew()
                state = {"running": len(self._held), "finished": self._done}
                await self._call(self._queue.announce, self._name, state, self._seconds + 1)
                await asyncio.sleep(min(self._seconds / 4, 2))

    def _note_lost_item(self, item: object) -> None:
        if isinstance(item, Answer):
            self.abandon(item.task)
