"""A worker: lease citations and sites, answer them with the same code as a local run, and acknowledge them."""

import asyncio
import logging
import os
import socket
from collections.abc import Mapping
from contextlib import suppress
from time import monotonic
from typing import Any

import redis
from scrapy.crawler import Crawler
from scrapy.settings import BaseSettings

from pase_crawler.configuration import number, text
from pase_crawler.crawl.bottleneck import Queues
from pase_crawler.crawl.job import SEARCH_ARGUMENTS, Job
from pase_crawler.crawl.outcome import Outcome, Reason, Status
from pase_crawler.crawl.run import Run, StoppedError
from pase_crawler.crawl.searcher import INTERRUPTED, Searcher
from pase_crawler.fleet.connection import Patience, connect, run_prefix
from pase_crawler.fleet.gate import FleetGate
from pase_crawler.fleet.queue import SET_ASIDE_AFTER, SUSPECT_AFTER, JobQueue, Lease
from pase_crawler.fleet.tasks import CitationTask, SiteTask, parse_task
from pase_crawler.harvest.history import History
from pase_crawler.harvest.scope import Blocklist
from pase_crawler.harvest.walk import SiteWalk
from pase_crawler.model.causes import Cause
from pase_crawler.model.citation import BadRecord
from pase_crawler.terminal import counted, say

logger = logging.getLogger(__name__)
_POLL_SECONDS = 0.2
_FRESH_SECONDS = 3600
_SET_ASIDE = f"{SET_ASIDE_AFTER} workers died or lost touch while they held this job, so it was set aside."


class WorkerJob(Job):
    arguments = (*SEARCH_ARGUMENTS, "blocklist", "drain")

    def __init__(self, arguments: Mapping[str, object], settings: BaseSettings) -> None:
        super().__init__(arguments, settings)
        self.jobs_at_once = int(number(settings, "PASE_WORKER_JOBS", least=1))
        self.lease_seconds = number(settings, "PASE_LEASE_SECONDS", least=1)
        self.blocklist = Blocklist.read(self.given.get("blocklist") or text(settings, "PASE_BLOCKLIST"))
        self.queue = JobQueue(connect(settings), run_prefix(settings))
        self.store.remove_partial_files(older_than=_FRESH_SECONDS)

    def went_well(self, stats: Mapping[str, Any]) -> bool:
        """Being told to stop is how a worker's life ends."""
        return stats.get("finish_reason") in ("finished", "shutdown")

    def start(self, crawler: Crawler) -> Run:
        return WorkerRun(self, crawler)


class WorkerRun(Run):
    def __init__(self, job: WorkerJob, crawler: Crawler) -> None:
        self._patience = Patience(lambda: self.is_stopping)
        job.gate = job.store.gate = self._gate = FleetGate(job.queue.client, self._patience, job.lease_seconds)
        super().__init__(crawler)
        self._job, self._queue, self._searcher = job, job.queue, Searcher(job, self)
        self._name = f"{socket.gethostname()}:{os.getpid()}"
        self._held: dict[asyncio.Task[None], Lease] = {}
        self._done = 0

    def queues(self) -> Queues:
        return super().queues() | self._searcher.queues()

    async def work(self) -> None:
        say(f"Worker {self._name} is taking jobs from {self._queue.key('start_urls')}.")
        heartbeat = asyncio.create_task(self._beat())
        with suppress(redis.RedisError):
            await self._take_jobs()
        await asyncio.gather(*self._held)
        heartbeat.cancel()
        with suppress(redis.RedisError):
            await self._patience.call(self._queue.announce, self._name, None)
        say(f"Worker {self._name} finished {counted(self._done, 'job')}.")

    async def _take_jobs(self) -> None:
        fresh_since = monotonic()
        while not self.is_stopping:
            leases = await self._patience.call(self._lease)
            is_stale = monotonic() - fresh_since > _FRESH_SECONDS
            if is_stale or not (leases or self._held):
                self._searcher.forget()
                fresh_since = monotonic()
            self._held |= {asyncio.create_task(self._do(lease)): lease for lease in leases}
            if self._held:
                done, _ = await asyncio.wait(self._held, timeout=_POLL_SECONDS, return_when=asyncio.FIRST_COMPLETED)
                self._held = {task: lease for task, lease in self._held.items() if task not in done}
            elif self._job.options.drain and not any(await self._patience.call(self._queue.counts)):
                return
            else:
                await asyncio.sleep(_POLL_SECONDS)

    def _lease(self) -> list[Lease]:
        """A worker holds one suspect at a time, so that a job that kills workers does not take others with it."""
        takes_suspect = all(lease.deaths < SUSPECT_AFTER for lease in self._held.values())
        return self._queue.lease(
            self._job.jobs_at_once - len(self._held),
            self._job.lease_seconds,
            takes_suspect=takes_suspect,
            held=self._held.values(),
        )

    async def _beat(self) -> None:
        seconds = self._job.lease_seconds
        with suppress(redis.RedisError):
            while True:
                await self._patience.call(self._queue.renew, [lease.token for lease in self._held.values()], seconds)
                await self._gate.renew()
                await self._patience.call(
                    self._queue.announce, self._name, {"running": len(self._held), "finished": self._done}, seconds + 1
                )
                await asyncio.sleep(min(seconds / 4, 2))

    async def _do(self, lease: Lease) -> None:
        """A job that ends in any other way keeps its lease until that lapses, and then goes to another worker."""
        try:
            try:
                task = await asyncio.to_thread(parse_task, lease.payload)
                await (self._harvest(lease, task) if isinstance(task, SiteTask) else self._search(lease, task))
                self._done += 1
            except StoppedError:
                await self._patience.call(self._queue.release, lease)
        except redis.RedisError:
            pass
        except Exception:
            logger.exception("A job failed")

    async def _search(self, lease: Lease, task: CitationTask) -> None:
        record = task.record
        if isinstance(record, BadRecord):
            outcome = Outcome.invalid(record)
        elif lease.deaths >= SET_ASIDE_AFTER:
            outcome = Outcome(record, Status.INCOMPLETE, Reason(Cause.SET_ASIDE, _SET_ASIDE))
        else:
            self._job.name_hosts((*task.seeds, *(record.urls if task.is_users_own else ())))
            outcome = await self._searcher.search(record, task.seeds)
        if outcome.reason is INTERRUPTED:
            raise StoppedError
        result = await self.process(record.id, outcome) or outcome.as_result()
        if await self._patience.call(self._queue.finish_citation, lease, task, self._job.folder.with_locations(result)):
            await self.feed(result)

    async def _harvest(self, lease: Lease, task: SiteTask) -> None:
        history = await asyncio.to_thread(History.parse, await self._patience.call(self._queue.history, task))
        blocklist = Blocklist(self._job.blocklist.entries + task.blocklist)
        walk = SiteWalk(task.site, history, blocklist, self._job, self._searcher.tools)
        if lease.deaths >= SET_ASIDE_AFTER:
            walk.end(_SET_ASIDE)
        else:
            self._job.name_hosts([task.site])
            try:
                await self.unless_stopped(walk.run())
            except (StoppedError, redis.RedisError):
                raise
            except Exception as error:
                logger.error("The harvest of %s failed: %s", task.site, error, exc_info=not isinstance(error, OSError))
                walk.end(f"the harvest failed: {error}")
        if problem := history.visits[-1].problem:
            logger.warning("%s was not wholly read (%s).", task.site, problem)
        documents = [self._job.folder.with_locations(document) for document in walk.documents]
        new = await self._patience.call(
            self._queue.finish_site, lease, task, await asyncio.to_thread(history.as_json), documents
        )
        for document in documents:
            if document["sha256"] in new:
                await self.deliver(task.site, document)
