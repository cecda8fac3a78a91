"""The scheduler's priority queue."""

import heapq
from itertools import count
from time import monotonic
from typing import Any

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.utils.asyncio import CallLaterResult, call_later

from pase_crawler.crawl.internals import downloader_of, slot_of, wake_engine

SECONDS_PER_POINT = 0.3
"""How far back in time a point of priority puts a request. Priority runs from 0 to 100."""


class FocusedPriorityQueue:
    """Releases the best request among the hosts that are ready for one.

    A request's priority is its link's score (see `search.links`). A request stays here until its host is
    free, because the downloader's own queues ignore priority and let a slow host use up every download slot. Priority
    is a head start in time and not a rank, so a weak lead waits for a bounded time and no citation starves.
    """

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._heaps: dict[str, list[tuple[float, int, Request]]] = {}
        self._order = count()
        self._length = 0
        self._alarm: CallLaterResult | None = None

    @classmethod
    def from_crawler(cls, crawler: Crawler, *_: Any, **__: Any) -> "FocusedPriorityQueue":
        return cls(crawler)

    def push(self, request: Request) -> None:
        entry = (monotonic() - request.priority * SECONDS_PER_POINT, next(self._order), request)
        heapq.heappush(self._heaps.setdefault(slot_of(request), []), entry)
        self._length += 1

    def pop(self) -> Request | None:
        while (slot := self._ready_slot()) is not None:
            request = heapq.heappop(self._heaps[slot])[2]
            self._length -= 1
            if not self._heaps[slot]:
                del self._heaps[slot]
            reply = request.meta.get("pase_reply")
            if reply is None or not reply.cancelled():
                return request
        return None

    def close(self) -> list[int]:
        self._set_alarm(None)
        return []

    def __len__(self) -> int:
        return self._length

    def _ready_slot(self) -> str | None:
        downloader = downloader_of(self._crawler)
        active = downloader.active_by_slot()
        ready, waits = [], []
        for slot in self._heaps:
            if active[slot] >= downloader.concurrency(slot):
                continue
            wait, delay = downloader.seconds_until_turn(slot), downloader.delay(slot)
            # A request that is released but not yet sent will take the next turn.
            if wait or (delay and active[slot] > downloader.sending(slot)):
                waits.append(wait or min(delay, 0.25))
            else:
                ready.append(slot)
        self._set_alarm(None if ready else min(waits, default=None))
        return min(ready, key=lambda slot: self._heaps[slot][0], default=None)

    def _set_alarm(self, seconds: float | None) -> None:
        if self._alarm:
            self._alarm.cancel()
        self._alarm = None if seconds is None else call_later(seconds + 0.001, wake_engine, self._crawler)
