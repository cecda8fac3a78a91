"""How each host is treated: its pace, the back-off when it refuses, and the rest that it gets when it is silent."""

import asyncio
import contextlib
import sys
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from time import monotonic
from typing import Any, Self, cast

from cachetools import LRUCache
from scrapy import Request, signals
from scrapy.core.downloader.handlers.http11 import HTTP11DownloadHandler
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response
from scrapy.robotstxt import RobotParser

from pase_crawler.concurrency import in_background
from pase_crawler.configuration import number
from pase_crawler.crawl.coordinator import Coordinator
from pase_crawler.crawl.internals import (
    ArrivingBody,
    Downloader,
    close_spare_connections,
    downloader_of,
    slot_of,
    use_tls_policy,
)
from pase_crawler.crawl.replies import STOPPED, ProblemError, problem_of
from pase_crawler.crawl.tls import TrustPolicy
from pase_crawler.model.causes import Cause
from pase_crawler.model.urls import host_name, origin_of
from pase_crawler.reporting.forecast import Queue
from pase_crawler.search.interfaces import Problem
from pase_crawler.search.options import Options

RETRIES = 2
MAX_REFUSALS = 6
REST_SECONDS = 300
_LONGEST_REST = 3600
_SLOWEST_DELAY = 30
_RECOVERY = 0.8
_REMEMBERED_SERVERS = 20_000
_OPEN_FILES = 10_240


@dataclass(frozen=True)
class Backoff:
    """What counts as being told to slow down, and for how long that is obeyed. A request may bring its own."""

    is_refusal: Callable[[Response], bool] = lambda response: response.status in (429, 503)
    pause: float | None = None
    """The pause if the reply has no `Retry-After`. None stands for 2, 4, 8… seconds."""
    longest_pause: float = 300


@dataclass
class _Overload:
    usual_delay: float
    refusals: int = 0


@dataclass
class _Server:
    has_answered: bool = False
    silent_on: set[str] = field(default_factory=set)
    rests: int = 0
    resting_until: float = 0
    problem: Problem | None = None


class HostPolicy:
    def __init__(self, crawler: Crawler, options: Options, coordinator: Coordinator) -> None:
        self._crawler, self._trusts_input, self.coordinator = crawler, options.trusts_input, coordinator
        self.may_be_private = set(options.private_hosts)
        self.private = set(options.private_hosts)
        """The hosts that were allowed as private, or have answered from such an address."""
        self.asked, self.waiting = Counter[str](), Counter[str]()
        """How many requests each slot has had, and has yet to answer."""
        self._longest_delay = number(crawler.settings, "PASE_MAX_CRAWL_DELAY")
        self._too_slow: dict[str, Problem] = {}
        self._overloads: dict[str, _Overload] = {}
        self._servers: LRUCache[str, _Server] = LRUCache(_REMEMBERED_SERVERS)
        self.network_wait = number(crawler.settings, "PASE_NETWORK_WAIT")
        crawler.signals.connect(self._note_answer, signals.headers_received)
        crawler.signals.connect(self._apply_crawl_delay, signals.robots_parsed)
        _allow_many_open_files()

    @property
    def pace(self) -> Downloader:
        return downloader_of(self._crawler)

    def trust(self, urls: Iterable[str]) -> None:
        """Hosts that the user named may be private."""
        self.may_be_private.update(map(host_name, urls) if self._trusts_input else ())

    def is_private(self, url: str) -> bool:
        return host_name(url) in self.private

    def wait_for(self, slot: str) -> float:
        """About how many seconds a new request would wait for its turn."""
        return self.pace.seconds_until_turn(slot) + self.waiting[slot] * self.pace.delay(slot)

    def queues(self) -> dict[str, Queue]:
        """The queue at each host. Those of the sources are in `SourceClient`."""
        delays = ((slot, self.pace.delay(slot)) for slot in self.waiting if not slot.startswith("source:"))
        return {
            slot: Queue(self.waiting[slot], delay, self.pace.seconds_until_turn(slot), self.asked[slot], delay)
            for slot, delay in delays
        }

    async def check(self, request: Request) -> None:
        """Raise if the host is to be left alone. A source is given up by its `SourceClient`."""
        if "pase_slot" in request.meta:
            return
        slot, server = slot_of(request), self._servers.get(origin_of(request.url))
        rest = server.problem if server and monotonic() < server.resting_until else None
        if problem := self._too_slow.get(slot) or rest or await self.coordinator.why_closed(slot):
            raise ProblemError(problem)

    async def back_off(self, request: Request, response: Response) -> bool:
        """Slow down if the response asks for that. Returns whether the request may be tried again."""
        slot, rule = slot_of(request), request.meta.get("pase_backoff") or Backoff()
        if b"cf-mitigated" in response.headers or not rule.is_refusal(response):
            self._recover(slot)
            return False
        overload = self._overloads.setdefault(slot, _Overload(self.pace.delay(slot)))
        overload.refusals += 1
        pause = next(one for one in (retry_after(response), rule.pause, 2.0**overload.refusals) if one is not None)
        self.pace.set_pace(slot, max(min(2 * self.pace.delay(slot), _SLOWEST_DELAY), overload.usual_delay, 0.5))
        if pause <= rule.longest_pause and overload.refusals < MAX_REFUSALS:
            self.pace.pause(slot, pause)
            await self.coordinator.pause(slot, pause)
            return True
        if "pase_slot" not in request.meta:
            seconds, cause = max(pause, REST_SECONDS), Cause.BLOCKED if response.status == 429 else Cause.SERVER_ERROR
            detail = f"its host answered HTTP {response.status}, and is left alone for {seconds / 60:.0f} min"
            await self.coordinator.close(slot, Problem(cause, detail), seconds)
        return False

    def note_failure(self, request: Request, error: Exception) -> None:
        """Rest a server that does not answer its first request, or two in a row. A slow body counts as an answer."""
        if (
            isinstance(error, IgnoreRequest)
            or "pase_probe" in request.meta
            or "pase_unanswered_since" not in request.meta
        ):
            return
        server = self._servers.setdefault(origin_of(request.url), _Server())
        server.silent_on.add(request.url)
        if (not server.has_answered or len(server.silent_on) > 1) and monotonic() >= server.resting_until:
            first = problem_of(error)
            server.problem = Problem(first.cause, f"{first.detail} on an earlier request, so the host is being rested")
            server.resting_until = monotonic() + min(REST_SECONDS * 2**server.rests, _LONGEST_REST)
            server.rests += 1

    def _note_answer(self, request: Request) -> None:
        request.meta.pop("pase_unanswered_since", None)
        self._servers[origin_of(request.url)] = _Server(has_answered=True)

    def _recover(self, slot: str) -> None:
        if overload := self._overloads.get(slot):
            overload.refusals, delay = 0, _RECOVERY * self.pace.delay(slot)
            is_over = delay < max(overload.usual_delay, 0.1)
            self.pace.set_pace(slot, self._overloads.pop(slot).usual_delay if is_over else delay)

    def _apply_crawl_delay(self, robotparser: RobotParser, request: Request) -> None:
        """Obey the Crawl-delay of robots.txt, which Scrapy ignores."""
        slot, settings = slot_of(request), self._crawler.settings
        usual = self._overloads.pop(slot, _Overload(self.pace.delay(slot))).usual_delay
        asked = robotparser.crawl_delay(settings["ROBOTSTXT_USER_AGENT"] or settings["USER_AGENT"]) or 0
        if asked > max(self._longest_delay, usual):
            detail = f"it asks programs for {asked:g} s between requests, too long a wait (see PASE_MAX_CRAWL_DELAY)"
            self._too_slow[slot] = Problem(Cause.CRAWL_DELAY, detail)
        elif max(asked, usual) != self.pace.delay(slot):
            self.pace.set_pace(slot, max(asked, usual))


def retry_after(response: Response) -> float | None:
    value = (response.headers.get("Retry-After") or b"").decode("latin-1").strip()
    try:
        seconds = (
            float(value) if value.isdecimal() else (parsedate_to_datetime(value) - datetime.now(UTC)).total_seconds()
        )
    except (TypeError, ValueError, OverflowError):
        return None
    return min(max(seconds, 0), 1e7)


def _allow_many_open_files() -> None:
    """Idle connections are kept for minutes, and the usual limit is as low as 256."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = _OPEN_FILES if hard == resource.RLIM_INFINITY else min(_OPEN_FILES, hard)
        with contextlib.suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))


class Middleware:
    def __init__(self, crawler: Crawler) -> None:
        self.crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    @property
    def hosts(self) -> HostPolicy:
        return cast(HostPolicy, cast(Any, self.crawler.spider).hosts)


class HealthMiddleware(Middleware):
    async def process_request(self, request: Request) -> None:
        await self.hosts.check(request)

    def process_exception(self, request: Request, exception: Exception) -> None:
        self.hosts.note_failure(request, exception)


class BackoffMiddleware(Middleware):
    async def process_response(self, request: Request, response: Response) -> Request | Response:
        if await self.hosts.back_off(request, response) and (retries := request.meta.get("pase_retries", 0)) < RETRIES:
            return request.replace(meta=request.meta | {"pase_retries": retries + 1})
        return response


class DownloadHandler(HTTP11DownloadHandler):
    """Sends each request in its turn among all workers, and times it for its citation."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._one_large_body = asyncio.Lock()
        if crawler.settings.getbool("DOWNLOAD_VERIFY_CERTIFICATES"):
            use_tls_policy(self, TrustPolicy)

    async def download_request(self, request: Request) -> Response:
        hosts, slot, task = cast(Any, self.crawler.spider).hosts, slot_of(request), asyncio.current_task()
        assert task
        hosts.pace.transfers[task] = request
        try:
            async with hosts.coordinator.turn(slot, hosts.pace.delay(slot), hosts.pace.concurrency(slot)):
                # The host may have told the crawl to stay away while this request waited.
                await hosts.check(request)
                return await self._download(request)
        except asyncio.CancelledError:
            raise ProblemError(STOPPED) from None
        finally:
            del hosts.pace.transfers[task]

    async def _download(self, request: Request) -> Response:
        request.meta["pase_body"] = body = ArrivingBody()
        request.meta["pase_sent"] = started = monotonic()
        try:
            response = await super().download_request(request)
        finally:
            del request.meta["pase_body"]
            close_spare_connections(self)
            if clock := request.meta.get("pase_clock"):
                clock.seconds += monotonic() - started
        if not body.is_on_disk:
            return response
        # The middlewares need the bytes. The same thread puts them back on disk, so few are in memory at once.
        async with self._one_large_body:
            return response.replace(body=await in_background(body.read))
