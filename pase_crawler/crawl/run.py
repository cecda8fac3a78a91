"""What every kind of crawl does while it runs: send requests, deliver items, and stop promptly."""

import asyncio
import logging
from abc import ABC, abstractmethod
from collections.abc import Coroutine
from itertools import count
from typing import Any, TypeVar

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem

from pase_crawler.crawl.bottleneck import Bottleneck, Queues
from pase_crawler.crawl.downloads import drop_downloads, is_closing
from pase_crawler.crawl.transport import Transport

logger = logging.getLogger(__name__)
_TICK_SECONDS = 0.25
_T = TypeVar("_T")


class StoppedError(Exception):
    """The crawl was stopped before the work ended."""


class Run(ABC):
    def __init__(self, crawler: Crawler) -> None:
        self.crawler, self.transport = crawler, Transport(crawler)
        self.is_stopping = self.was_cut_short = False
        self._tasks: set[asyncio.Task[Any]] = set()
        self._watch = asyncio.create_task(self._keep_watch())
        self._main = asyncio.create_task(self.work())

    @abstractmethod
    async def work(self) -> None:
        """It starts at the event loop's next turn, and ends soon after `is_stopping` is set."""

    def queues(self) -> Queues:
        return {slot: queue for slot, queue in self.transport.queues().items() if not slot.startswith("source:")}

    async def wait(self) -> None:
        await asyncio.shield(self._main)

    async def stop(self) -> None:
        self._watch.cancel()
        self._interrupt()
        await self.wait()

    async def unless_stopped(self, work: Coroutine[Any, Any, _T]) -> _T:
        if self.is_stopping:
            work.close()
            raise StoppedError
        self._tasks.add(task := asyncio.create_task(work))
        try:
            return await task
        except asyncio.CancelledError:
            raise StoppedError from None
        finally:
            self._tasks.discard(task)

    async def deliver(self, key: str, item: object) -> None:
        """It is not yielded from `start()`: Scrapy never finishes closing if such an item is still in a pipeline."""
        if (result := await self.process(key, item)) is not None:
            await self.feed(result)

    async def process(self, key: str, item: object) -> Any:
        """What the pipelines make of it, or None."""
        try:
            return await self.crawler.engine.scraper.itemproc.process_item_async(item)
        except DropItem as drop:
            await self._signal(signals.item_dropped, item=item, exception=drop)
        except Exception as error:
            logger.error("The result for %s could not be written: %s", key, error)
        return None

    async def feed(self, result: object) -> None:
        await self._signal(signals.item_scraped, item=result)

    async def _signal(self, signal: object, **values: object) -> None:
        await self.crawler.signals.send_catch_log_async(signal, response=None, spider=self.crawler.spider, **values)

    def _interrupt(self) -> None:
        self.is_stopping = True
        self.was_cut_short |= not self._main.done()
        while self._tasks:
            self._tasks.pop().cancel()

    async def _keep_watch(self) -> None:
        bottleneck = Bottleneck()
        for tick in count(1):
            await asyncio.sleep(_TICK_SECONDS)
            if is_closing(self.crawler):
                self._interrupt()
                drop_downloads(self.crawler)
            elif tick % 8 == 0:
                bottleneck.check(self.queues())
