"""What the spiders share: they check their input, take tasks, work on many at once, and stop promptly."""

import asyncio
import logging
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import count
from typing import TYPE_CHECKING, Any, Self

from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.settings import BaseSettings
from scrapy.utils.defer import deferred_from_coro

from pase_crawler.configuration import text
from pase_crawler.crawl.arguments import effort_of, read_options, read_retry_policy
from pase_crawler.crawl.extensions import tidy_log
from pase_crawler.crawl.hosts import HostPolicy
from pase_crawler.crawl.internals import START_URL, is_closing, wake_engine
from pase_crawler.crawl.renderer import RenderingFetcher
from pase_crawler.crawl.replies import STOPPED, ProblemError
from pase_crawler.crawl.services import SourceClient
from pase_crawler.crawl.stores import Store
from pase_crawler.crawl.tasks import CitationTask, SiteTask, StoppedError, TaskSource
from pase_crawler.errors import InputError
from pase_crawler.harvest.history import History
from pase_crawler.harvest.scope import Blocklist
from pase_crawler.harvest.walk import SiteWalk
from pase_crawler.model.urls import host_name
from pase_crawler.pdf.workers import WorkerPool
from pase_crawler.reporting.forecast import Forecast
from pase_crawler.search.search import OpenSearches
from pase_crawler.sources.registry import chosen_sources, sample_addresses
from pase_crawler.terminal import say

if TYPE_CHECKING:
    from pase_crawler.library.ingest import Ingester

logger = logging.getLogger(__name__)
SEARCH_ARGUMENTS = ("seeds", "strategy", "matcher", "verify", "download", "copies", "ingest")
WORKER_ARGUMENTS = (*SEARCH_ARGUMENTS, "blocklist", "drain")
_TICK_SECONDS = 0.25
_LONG_WAIT_SECONDS = 20
_MOST_WAITING = 20_000
_OPTIONAL_EXTENSIONS = {
    "REMOTE_CONTROL_ENABLED": "scrapy.extensions.remote_control.RemoteControl",
    "TELNETCONSOLE_ENABLED": "scrapy.extensions.telnet.TelnetConsole",
}


class TaskSpider(Spider):
    """With `REDIS_URL` set and no input of its own, it is a worker, and takes both citations and sites."""

    arguments: tuple[str, ...]
    """The spider's arguments. The first is the one that names its input."""

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        """Scrapy imports a component before it asks whether that is switched on, and these two are slow to import."""
        super().update_settings(settings)
        unused = {path: None for switch, path in _OPTIONAL_EXTENSIONS.items() if not settings.getbool(switch)}
        # A key of EXTENSIONS would be imported even with None.
        settings.set("EXTENSIONS_BASE", settings.getdict("EXTENSIONS_BASE") | unused, "spider")

    def __init__(self, crawler: Crawler, arguments: Mapping[str, Any]) -> None:
        """Raises `InputError` for a wrong argument, setting or file."""
        super().__init__()
        settings = crawler.settings
        is_worker = arguments.get("_is_worker") or (text(settings, "REDIS_URL") and self.arguments[0] not in arguments)
        known = WORKER_ARGUMENTS if is_worker else self.arguments
        # Scrapyd adds arguments of its own, which start with an underscore.
        given = {name: str(value).strip() for name, value in arguments.items() if not name.startswith("_")}
        if unknown := [name for name in given if name not in known]:
            raise InputError(f"There is no argument {unknown[0]!r}; the arguments are {', '.join(known)}.")
        self.options, self.retry_policy = read_options(given, settings), read_retry_policy(given, settings)
        self.sources = chosen_sources(settings) if "strategy" in known else []
        self.effort = effort_of(self.options, [source.name for source in self.sources], settings)
        blocklist = (given.get("blocklist") or text(settings, "PASE_BLOCKLIST")) if "blocklist" in known else ""
        self._blocklist, self.store = Blocklist.read(blocklist), Store(settings)
        self.ingester = self._open_ingester(crawler) if self.options.ingest else None
        if is_worker:
            from pase_crawler.fleet.worker import WorkerTasks

            self.tasks: TaskSource = WorkerTasks(given, crawler, self.store, self._forget)
        else:
            self.tasks = self.own_tasks(crawler, {**arguments, **given})
        self.store.coordinator = self.tasks.coordinator
        self.workers = WorkerPool(self.options.pdf_workers, self.options.pdf_timeout)
        self.hosts, self.open_searches = HostPolicy(crawler, self.options, self.tasks.coordinator), OpenSearches()
        self.hosts.trust(self.options.seeds)
        self.hosts.may_be_private.update(map(host_name, self.service_addresses()))
        self.fetcher = RenderingFetcher(crawler, self.hosts, self.open_searches.share)
        self.services = [SourceClient(source, self.fetcher) for source in self.sources]
        self.was_cut_short = self.has_gaps = self._has_given_up = False
        self._watch: asyncio.Task[None] | None = None
        self._started = self._finished = self._in_long_queues = 0
        self._has_room = asyncio.Event()
        self._stoppable: set[asyncio.Task[Any]] = set()

    @classmethod
    def from_crawler(cls, crawler: Crawler, *_: Any, **arguments: Any) -> Self:
        """The crawl command makes the spider before the reactor starts, to report bad input in one sentence."""
        return arguments.get("_spider") or super().from_crawler(crawler, crawler, arguments)

    def own_tasks(self, crawler: Crawler, arguments: Mapping[str, Any]) -> TaskSource:
        raise NotImplementedError

    async def find(self, task: CitationTask) -> Sequence[object]:
        raise NotImplementedError

    async def start(self) -> AsyncIterator[Request]:
        """The work runs in a callback, because at Ctrl-C Scrapy drops `start()` but lets a callback yield results."""
        tidy_log(self.settings["LOG_LEVEL"], self.sources)
        if self.options.verify:
            # Start a PDF worker now, while the crawl waits for its first replies.
            self.workers.submit("pase_crawler.pdf.pictures:warm_up")
        yield Request(START_URL, self.parse, dont_filter=True)

    async def parse(self, response: Response, **_: Any) -> AsyncIterator[object]:
        done: asyncio.Queue[Sequence[object] | None] = asyncio.Queue(1)
        self._watch, work = asyncio.create_task(self._keep_watch()), asyncio.create_task(self._do_all(done))
        while (items := await done.get()) is not None:
            for item in items:
                yield item
        self.was_cut_short = self.tasks.is_stopping
        await work

    async def harvest(self, task: SiteTask) -> Sequence[object]:
        """Walk the site, and give the papers that it has not given before."""
        history, failure = await asyncio.to_thread(History.parse, await self.tasks.history(task)), None
        blocklist = Blocklist(self._blocklist.entries + task.blocklist)
        walk = SiteWalk(task.site, history, blocklist, self.options, self.fetcher, self.workers, self.store)
        self.hosts.trust([task.site])
        try:
            with self.stoppable():
                walk.end(task.set_aside or await walk.run())
        except Exception as error:
            failure = error
            if not isinstance(error, StoppedError):
                logger.error("The harvest of %s failed: %s", task.site, error, exc_info=not isinstance(error, OSError))
                walk.end(f"the harvest failed: {error}")
        if not failure and (problem := history.visits[-1].problem):
            logger.warning("%s was not wholly read: %s.", task.site, problem)
        return await self.tasks.record_site(task, await asyncio.to_thread(history.as_dict), walk.documents, failure)

    async def closed(self, reason: str) -> None:
        if self._watch:
            self._watch.cancel()
        for service in self.services:
            service.close()
        await self.fetcher.close()
        self.workers.close()
        try:
            await self.tasks.close(reason)
        except InputError as error:
            say(str(error))

    @contextmanager
    def stoppable(self) -> Iterator[None]:
        """Raises `StoppedError` as soon as the crawl is told to stop."""
        if self.tasks.is_stopping or not (task := asyncio.current_task()):
            raise StoppedError
        self._stoppable.add(task)
        try:
            yield
        except asyncio.CancelledError:
            task.uncancel()
            raise StoppedError from None
        finally:
            self._stoppable.discard(task)

    def give_up(self, why: str) -> None:
        """Stop the crawl, as what it finds cannot be kept."""
        if not self._has_given_up:
            self._has_given_up = True
            logger.error("Stopping. %s", why)
            deferred_from_coro(self.crawler.engine.close_spider_async(reason="cannot_write"))

    def service_addresses(self) -> list[str]:
        return sample_addresses(self.sources)

    async def _do_all(self, done: asyncio.Queue[Sequence[object] | None]) -> None:

        async def do(task: CitationTask | SiteTask) -> None:
            try:
                await done.put(await (self.harvest(task) if isinstance(task, SiteTask) else self.find(task)))
            except InputError as error:
                self.give_up(str(error))
            except Exception:
                logger.exception("A task failed")
                self.tasks.abandon(task)
            self._finished += 1
            self._has_room.set()

        try:
            async with asyncio.TaskGroup() as group:
                async for task in self.tasks.tasks():
                    while self._started - self._finished >= self.tasks.at_once + self._in_long_queues:
                        self._has_room.clear()
                        await self._has_room.wait()
                    self._started += 1
                    group.create_task(do(task))
        finally:
            await done.put(None)

    async def _keep_watch(self) -> None:
        forecast = Forecast(self.tasks.total)
        for tick in count(1):
            await asyncio.sleep(_TICK_SECONDS)
            if is_closing(self.crawler):
                self.tasks.is_stopping = True
                while self._stoppable:
                    self._stoppable.pop().cancel()
                self.hosts.pace.drop_all(ProblemError(STOPPED))
                continue
            # Stalled requests do not count towards the limit, so the engine may now have room for more.
            wake_engine(self.crawler)
            if tick % 8 == 0:
                queues = self.hosts.queues() | {service.name: service.queue() for service in self.services}
                self.tasks.expect(forecast.seconds_left(queues, self._started, self._finished))
                # Searches that wait for a slow host or source give their places to those that have not begun.
                waiting = sum(queue.later_than(_LONG_WAIT_SECONDS) for queue in queues.values())
                self._in_long_queues = min(waiting, _MOST_WAITING)
                self._has_room.set()

    def _forget(self) -> None:
        """Pages change and failures pass, so a worker that runs for weeks starts afresh now and then."""
        self.fetcher.forget()
        for service in self.services:
            service.forget()

    def _open_ingester(self, crawler: Crawler) -> "Ingester":
        from pase_crawler.library.ingest import Ingester
        from pase_crawler.library.place import Place

        if not (self.options.verify and self.options.download):
            raise InputError("ingest=1 needs files that are verified and saved.")
        return Ingester(Place.of(self.store.folder.path, crawler.settings), workers=self.options.pdf_workers)
