"""Keep dead and hanging servers from costing the other citations anything."""

import contextlib
import sys
from dataclasses import dataclass, field
from time import monotonic
from typing import Self
from weakref import WeakSet

from cachetools import LRUCache
from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.utils.asyncio import create_looping_call

from pase_crawler.crawl.problems import Problem, ProblemError, problem_of
from pase_crawler.crawl.queue import wake_engine
from pase_crawler.model.urls import origin_of

REST_SECONDS = 300
MAX_STALLED = 512
_LONGEST_REST = 3600
_STALL_SECONDS = 0.5
_REMEMBERED_SERVERS = 20_000
_OPEN_FILES = 10_240


@dataclass
class _Server:
    has_answered: bool = False
    silent_on: set[str] = field(default_factory=set)
    rests: int = 0
    resting_until: float = 0
    problem: Problem | None = None


class HealthMiddleware:
    """A server rests once it is silent on its first address, or on two in a row. A slow body is no silence."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._servers: LRUCache[str, _Server] = LRUCache(_REMEMBERED_SERVERS)
        self._answered = WeakSet[Request]()
        self._unanswered = WeakSet[Request]()
        self._watch = create_looping_call(self._make_room)
        crawler.signals.connect(self._note_answer, signals.headers_received)
        crawler.signals.connect(self._start, signals.engine_started)
        crawler.signals.connect(self._stop, signals.engine_stopped)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def process_request(self, request: Request) -> None:
        server = self._servers.get(origin_of(request.url))
        if server and server.problem and monotonic() < server.resting_until and "pase_slot" not in request.meta:
            raise ProblemError(server.problem)

    def process_exception(self, request: Request, exception: Exception) -> None:
        if isinstance(exception, IgnoreRequest) or request in self._answered or "pase_slot" in request.meta:
            return
        server = self._servers.setdefault(origin_of(request.url), _Server())
        server.silent_on.add(request.url)
        if (not server.has_answered or len(server.silent_on) > 1) and monotonic() >= server.resting_until:
            problem = problem_of(exception)
            server.problem = Problem(
                problem.cause, f"{problem.detail} on an earlier request, so the host is being rested"
            )
            server.resting_until = monotonic() + min(REST_SECONDS * 2**server.rests, _LONGEST_REST)
            server.rests += 1

    def _note_answer(self, request: Request) -> None:
        self._answered.add(request)
        self._servers[origin_of(request.url)] = _Server(has_answered=True)

    def _make_room(self) -> None:
        """A request that gets no answer uses no bandwidth, so it does not count towards `CONCURRENT_REQUESTS`."""
        downloader, usual = self._crawler.engine.downloader, self._crawler.settings.getint("CONCURRENT_REQUESTS")
        unanswered = WeakSet(request for request in downloader.active if request not in self._answered)
        stalled, self._unanswered = len(unanswered & self._unanswered), unanswered
        downloader.total_concurrency = usual and usual + min(stalled, MAX_STALLED, 8 * usual)
        if stalled:
            wake_engine(self._crawler)

    def _start(self) -> None:
        _allow_many_connections()
        self._watch.start(_STALL_SECONDS)

    def _stop(self) -> None:
        if self._watch.running:
            self._watch.stop()


def _allow_many_connections() -> None:
    """Idle connections are kept for minutes, and the usual limit is as low as 256."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = _OPEN_FILES if hard == resource.RLIM_INFINITY else min(_OPEN_FILES, hard)
        with contextlib.suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))
