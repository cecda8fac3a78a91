"""Every use of a private part of Scrapy or scrapy-playwright. These hold both to one minor release."""

import asyncio
import sys
from collections import Counter
from collections.abc import Callable
from itertools import islice
from time import monotonic
from typing import Any, cast

from scrapy import Request, Spider
from scrapy.core import downloader
from scrapy.core.downloader.handlers import http11
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.pipelines.files import FilesPipeline
from scrapy.settings import BaseSettings
from twisted.internet.defer import Deferred, succeed
from twisted.internet.ssl import CertificateOptions

from pase_crawler.model.urls import host_of
from pase_crawler.search.documents import Body

START_URL = "data:,start"
"""The downloader answers this address itself."""
MAX_STALLED = 512
# On Windows the reactor uses select(), which fails beyond 512 sockets. Each scheme has its own idle connections.
MAX_ACTIVE, MAX_IDLE = (280, 80) if sys.platform == "win32" else (sys.maxsize, 2000)
_STALL_SECONDS = 0.75


def slot_of(request: Request) -> str:
    """An API has a slot of its own, with the service's rate. Everything else shares its host's."""
    return str(request.meta.get("pase_slot") or host_of(request.url))


class Downloader(downloader.Downloader):
    """Scrapy's slots enforce each host's delay and concurrency. This lets them be read and changed."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self.transfers: dict[asyncio.Task[Any], Request] = {}

    def fetch(self, request: Request, spider: Spider | None = None) -> Deferred[Response | Request]:
        if request.url == START_URL:
            return succeed(Response(START_URL))
        request.meta["pase_unanswered_since"] = monotonic()
        return super().fetch(request)

    def get_slot_key(self, request: Request) -> str:
        return slot_of(request)

    def needs_backout(self) -> bool:
        """A request that gets no answer uses no bandwidth, so it does not count towards `CONCURRENT_REQUESTS`."""
        if len(self.active) >= MAX_ACTIVE:
            return True
        if not super().needs_backout():
            return False
        now, usual = monotonic(), self.total_concurrency
        stalled = sum(now - one.meta.get("pase_unanswered_since", now) > _STALL_SECONDS for one in self.active)
        return len(self.active) >= usual + min(stalled, MAX_STALLED, 8 * usual)

    def delay(self, slot: str) -> float:
        state = self.slots.get(slot)
        return state.delay if state else float(self.per_slot_settings.get(slot, {}).get("delay", self._delay))

    def concurrency(self, slot: str) -> int:
        return int(self.per_slot_settings.get(slot, {}).get("concurrency", self.domain_concurrency))

    def seconds_until_turn(self, slot: str) -> float:
        state = self.slots.get(slot)
        return max(state.lastseen + state.delay - monotonic(), 0) if state else 0

    def active_by_slot(self) -> Counter[str]:
        return Counter(map(slot_of, self.active))

    def sending(self, slot: str) -> int:
        return len(self.slots[slot].transferring) if slot in self.slots else 0

    def set_pace(self, slot: str, delay: float, concurrency: int | None = None) -> None:
        limits = self.per_slot_settings.setdefault(slot, {})
        limits.update(delay=delay, concurrency=concurrency or self.concurrency(slot))
        if slot in self.slots:
            self.slots[slot].delay = delay

    def pause(self, slot: str, seconds: float) -> None:
        """A slot times the next request from the last one, so that is moved into the future."""
        if state := self.slots.get(slot):
            state.lastseen = max(state.lastseen, monotonic() + seconds - state.delay)

    def drop_all(self, error: Exception) -> None:
        for state in self.slots.values():
            while state.queue:
                state.queue.popleft()[1].errback(error)
        for transfer in self.transfers:
            transfer.cancel()


def downloader_of(crawler: Crawler) -> Downloader:
    return cast(Downloader, crawler.engine.downloader)


def use_tls_policy(handler: Any, policy: Callable[[CertificateOptions], object]) -> None:
    """Replace the handler's TLS policy, for which Scrapy's setting is deprecated.

    The options that `policy` gets carry Scrapy's settings for versions and ciphers.
    """
    handler._contextFactory = policy(CertificateOptions(**handler._contextFactory._get_cert_options_kwargs()))


def close_spare_connections(handler: Any) -> None:
    """Close the oldest idle connections. Twisted limits them for each host, but not in total."""
    timeouts = handler._pool._timeouts
    for timeout in islice(timeouts.values(), max(len(timeouts) - MAX_IDLE, 0)):
        if timeout.active():
            timeout.reset(0)


def wake_engine(crawler: Crawler) -> None:
    """Without this, an engine that was given nothing sleeps until its five-second heartbeat."""
    if slot := crawler.engine._slot:
        slot.nextcall.schedule()


def is_closing(crawler: Crawler) -> bool:
    """Scrapy has no signal for the start of its closing, and would first sit out every time-out and delay."""
    return bool(crawler.engine._slot and crawler.engine._slot.closing)


async def run_pipelines(crawler: Crawler, item: object) -> None:
    """Pass an item through the pipelines and wait for it, without telling the feeds or sending signals."""
    await crawler.engine.scraper.itemproc.process_item_async(item)


def remote_store(settings: BaseSettings, scheme: str, uri: str) -> Any:
    """`FilesPipeline.from_crawler` would do, but `pase attach` has no crawler."""
    FilesPipeline._update_stores(settings)
    return FilesPipeline.STORE_SCHEMES[scheme](uri)


async def launch_browser(handler: Any) -> None:
    """scrapy-playwright's handler starts with the engine, which is long under way when a page first needs it."""
    await handler._maybe_launch_in_thread()
    await handler._maybe_future_from_coro(handler._maybe_launch_browser())


class ArrivingBody(Body):
    """It stands in for the buffer of Scrapy's reader, and keeps a large body back from the response."""

    def getvalue(self) -> bytes:
        return b"" if self.is_on_disk else self.read()

    def truncate(self, _: int) -> None:
        """Scrapy calls this when it gives up a download. There is nothing to do."""


class _Reader(http11._ResponseReader):
    def connectionMade(self) -> None:  # noqa: N802
        super().connectionMade()
        self._bodybuf = self._request.meta.get("pase_body", self._bodybuf)


# Scrapy keeps every download in memory until it ends, which with 64 large papers at once is too much.
http11._ResponseReader = _Reader  # type: ignore[misc]
