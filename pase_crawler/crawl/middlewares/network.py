"""Notice quickly that there is no network, so that a crawl does not sit through a time-out for every request."""

import asyncio
import contextlib
import ipaddress
import logging
from functools import cached_property
from time import monotonic
from typing import Any
from urllib.parse import urljoin

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DownloadTimeoutError, IgnoreRequest
from scrapy.http.request import NO_CALLBACK

from pase_crawler.crawl.hosts import Middleware
from pase_crawler.crawl.replies import ProblemError, barred
from pase_crawler.model.causes import Cause
from pase_crawler.model.urls import host_of
from pase_crawler.search.findings import OFFLINE_ADVICE
from pase_crawler.search.interfaces import Problem

logger = logging.getLogger(__name__)
PROBE_SECONDS = 7
_MAX_PROBES = 12
_RECHECK_SECONDS = 120


class NetworkMiddleware(Middleware):
    """Until a remote server has answered, the first failure makes it try all the crawl's services at once.

    If none answers, every remote request fails for two minutes without being sent. Loopback servers are unaffected.
    """

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._timeout = crawler.settings.getfloat("DOWNLOAD_TIMEOUT")
        self._has_answer, self._checked_at = False, 0.0
        self._check: asyncio.Task[bool] | None = None
        crawler.signals.connect(self._note_answer, signals.headers_received)

    async def process_request(self, request: Request) -> None:
        if request.meta.pop("pase_hurried", False):
            request.meta["download_timeout"] = self._timeout
        if self._has_answer or not self._is_watched(request):
            return
        if self._check and self._check.done() and monotonic() > self._checked_at + _RECHECK_SECONDS:
            self._check = None
        if self._check:
            await self._require_network()
        elif self._timeout > PROBE_SECONDS:
            request.meta.update(download_timeout=PROBE_SECONDS, pase_hurried=True)

    async def process_exception(self, request: Request, exception: Exception) -> Request | None:
        if isinstance(exception, IgnoreRequest) or not self._is_watched(request):
            return None
        if not self._has_answer:
            self._check = self._check or asyncio.create_task(self._is_online())
            await self._require_network()
        was_cut_short = request.meta.get("pase_hurried") and isinstance(exception, DownloadTimeoutError)
        return request.copy() if was_cut_short else None

    def _note_answer(self, request: Request) -> None:
        self._has_answer = self._has_answer or _is_remote(request.url)

    def _is_watched(self, request: Request) -> bool:
        return _is_remote(request.url) and "pase_probe" not in request.meta and bool(self._probes)

    @cached_property
    def _probes(self) -> list[str]:
        spider: Any = self.crawler.spider
        services = [url for url in spider.service_addresses() if _is_remote(url)]
        remote = (
            url
            for url in [*services, *spider.options.seeds, *spider.tasks.first_addresses()]
            if _is_remote(url) and not barred(url)
        )
        probes = list({host_of(url): urljoin(url, "/robots.txt") for url in remote}.values())[:_MAX_PROBES]
        # A service is seldom down, but the silence of one ordinary site proves nothing about the network.
        return probes if services or len(probes) > 1 else []

    async def _require_network(self) -> None:
        assert self._check
        if not await asyncio.shield(self._check):
            raise ProblemError(Problem(Cause.OFFLINE, "there is no network"))

    async def _is_online(self) -> bool:
        self._checked_at = monotonic()
        probes = [asyncio.create_task(self._probe(url)) for url in self._probes]
        for probe in asyncio.as_completed(probes):
            await probe
            if self._has_answer:
                return True
        silent = f"none of {len(probes)} servers answered" if probes[1:] else f"{host_of(self._probes[0])} is silent"
        logger.warning("There seems to be no network: %s. %s", silent, OFFLINE_ADVICE)
        return False

    async def _probe(self, url: str) -> None:
        meta = {"pase_probe": True, "pase_slot": f"probe:{host_of(url)}", "download_timeout": PROBE_SECONDS}
        meta |= dict.fromkeys(("dont_obey_robotstxt", "dont_retry"), True)
        with contextlib.suppress(Exception):
            await self.crawler.engine.download_async(Request(url, NO_CALLBACK, meta=meta))


def _is_remote(url: str) -> bool:
    host = host_of(url)
    try:
        return not ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host != "localhost" and not host.endswith(".localhost")
