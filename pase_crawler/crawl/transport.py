"""Send a request through Scrapy's scheduler and await its reply."""

import asyncio
from collections import Counter
from dataclasses import dataclass
from typing import Any

from scrapy import Request, exceptions
from scrapy.crawler import Crawler
from scrapy.http import Response
from twisted.python.failure import Failure

from pase_crawler.causes import Cause
from pase_crawler.crawl.politeness import CrawlDelayError, Pace, slot_of
from pase_crawler.urls import host_of


class OfflineError(exceptions.IgnoreRequest):
    pass


@dataclass(frozen=True, slots=True)
class Problem:
    """Why an address gave nothing."""

    cause: Cause
    detail: str


class Transport:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self.pace = Pace(crawler)
        self._pending = Counter[str]()

    async def send(self, request: Request) -> Response | Problem:
        """Any status is a reply, and redirects are the caller's to follow. A cancelled call leaves the queue."""
        reply: asyncio.Future[Response | Problem] = asyncio.get_running_loop().create_future()

        def settle(outcome: Any) -> None:
            if not reply.done():
                reply.set_result(_problem(outcome) if isinstance(outcome, Failure) else outcome)

        meta = request.meta | {"pase_reply": reply, "handle_httpstatus_all": True, "dont_redirect": True}
        slot = slot_of(request)
        self._pending[slot] += 1
        try:
            self._crawler.engine.crawl(request.replace(callback=settle, errback=settle, meta=meta, dont_filter=True))
            return await reply
        finally:
            self._pending[slot] -= 1
            if not self._pending[slot]:
                del self._pending[slot]

    def wait_for(self, url: str) -> float:
        """About how many seconds a new request for `url` would wait for its turn."""
        host = host_of(url)
        return self.pace.seconds_until_turn(host) + self._pending[host] * self.pace.delay(host)


def _problem(failure: Failure) -> Problem:
    error = failure.value
    text = f"{error} {error.__cause__!r}".lower() if error else ""
    if isinstance(error, OfflineError):
        return Problem(Cause.OFFLINE, "there is no network")
    if isinstance(error, CrawlDelayError):
        return Problem(Cause.CRAWL_DELAY, str(error))
    if isinstance(error, exceptions.IgnoreRequest) and "robots" in text:
        return Problem(Cause.ROBOTS, "the site's robots.txt bars crawlers from it")
    if isinstance(error, exceptions.DownloadCancelledError) or "maxsize" in text:
        return Problem(Cause.TOO_LARGE, "it is larger than DOWNLOAD_MAXSIZE")
    if isinstance(error, exceptions.DownloadTimeoutError):
        return Problem(Cause.TIMEOUT, "the server did not answer in time")
    if "certificate" in text or "verificationerror" in text:
        return Problem(Cause.BAD_CERTIFICATE, "the server's TLS certificate is not valid")
    if isinstance(error, exceptions.CannotResolveHostError):
        return Problem(Cause.UNREACHABLE, "the host's name is not known")
    if isinstance(error, exceptions.DownloadConnectionRefusedError):
        return Problem(Cause.UNREACHABLE, "the connection was refused")
    if isinstance(error, exceptions.ResponseDataLossError):
        return Problem(Cause.SERVER_ERROR, "the reply broke off")
    return Problem(Cause.UNREACHABLE, f"the request failed ({type(error).__name__})")
