"""Send a request through Scrapy's scheduler and await its reply."""

import asyncio
from collections import Counter
from typing import Any

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from twisted.python.failure import Failure

from pase_crawler.crawl.bottleneck import Queues
from pase_crawler.crawl.clock import CLOCK
from pase_crawler.crawl.gate import gate_of
from pase_crawler.crawl.middlewares.politeness import Pace, slot_of
from pase_crawler.crawl.problems import Problem, problem_of
from pase_crawler.model.urls import host_of


class Transport:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self.pace, self.gate = Pace(crawler), gate_of(crawler)
        self._pending = Counter[str]()

    async def send(self, request: Request) -> Response | Problem:
        """Any status is a reply, and redirects are the caller's to follow. A cancelled call leaves the queue."""
        reply: asyncio.Future[Response | Problem] = asyncio.get_running_loop().create_future()

        def settle(outcome: Any) -> None:
            if not reply.done():
                reply.set_result(problem_of(outcome.value) if isinstance(outcome, Failure) else outcome)

        request.callback, request.errback, request.dont_filter = settle, settle, True
        request.meta.update(pase_reply=reply, pase_clock=CLOCK.get(), handle_httpstatus_all=True, dont_redirect=True)
        slot = slot_of(request)
        self._pending[slot] += 1
        try:
            self._crawler.engine.crawl(request)
            return await reply
        finally:
            self._pending[slot] -= 1
            if not self._pending[slot]:
                del self._pending[slot]

    def wait_for(self, url: str) -> float:
        """About how many seconds a new request for `url` would wait for its turn."""
        host = host_of(url)
        return self.pace.seconds_until_turn(host) + self._pending[host] * self.pace.delay(host)

    def queues(self) -> Queues:
        pace = self.pace
        return {slot: (count, pace.delay(slot), pace.seconds_until_turn(slot)) for slot, count in self._pending.items()}
