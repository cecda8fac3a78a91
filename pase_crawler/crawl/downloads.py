"""Send each download in its turn, time it for its citation, and drop them all when the crawl is told to stop."""

import asyncio
from time import monotonic

from scrapy import Request
from scrapy.core.downloader.handlers.http11 import HTTP11DownloadHandler
from scrapy.crawler import Crawler
from scrapy.http import Response

from pase_crawler.crawl.gate import gate_of
from pase_crawler.crawl.middlewares.backoff import check_open
from pase_crawler.crawl.middlewares.politeness import Pace, slot_of
from pase_crawler.crawl.problems import Problem, ProblemError
from pase_crawler.model.causes import Cause

_STOPPING = object()
_STOPPED = Problem(Cause.INTERRUPTED, "the crawl was stopped")


def is_closing(crawler: Crawler) -> bool:
    """Scrapy has no signal for the start of its closing, and would first sit out every time-out and delay."""
    return bool(crawler.engine._slot and crawler.engine._slot.closing)


def drop_downloads(crawler: Crawler) -> None:
    for slot in crawler.engine.downloader.slots.values():
        while slot.queue:
            slot.queue.popleft()[1].errback(ProblemError(_STOPPED))
    crawler.signals.send_catch_log(_STOPPING)


class DownloadHandler(HTTP11DownloadHandler):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._pace = Pace(crawler)
        self._under_way: set[asyncio.Future[Response]] = set()
        crawler.signals.connect(self._drop_all, _STOPPING)

    async def download_request(self, request: Request) -> Response:
        download = asyncio.ensure_future(self._in_turn(request))
        self._under_way.add(download)
        try:
            return await download
        except asyncio.CancelledError:
            raise ProblemError(_STOPPED) from None
        finally:
            self._under_way.discard(download)

    async def _in_turn(self, request: Request) -> Response:
        slot = slot_of(request)
        async with gate_of(self.crawler).turn(slot, self._pace.delay(slot), self._pace.concurrency(slot)):
            # The host may have closed its door while this request waited.
            await check_open(self.crawler, request)
            started = monotonic()
            try:
                return await super().download_request(request)
            finally:
                if clock := request.meta.get("pase_clock"):
                    clock.seconds += monotonic() - started

    def _drop_all(self) -> None:
        for download in self._under_way:
            download.cancel()
