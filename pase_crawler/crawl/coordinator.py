"""What a crawl shares with other crawls. Without Redis, that is only the closed hosts, kept for later runs."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager, nullcontext, suppress
from dataclasses import asdict

from pase_crawler.collection.retry import DAY
from pase_crawler.collection.store import Collection
from pase_crawler.crawl.replies import Reply
from pase_crawler.errors import InputError
from pase_crawler.model.causes import Cause
from pase_crawler.search.interfaces import Problem

Download = Callable[[], Awaitable[Reply | Problem]]


class Coordinator:
    def __init__(self, collection: Collection | None = None) -> None:
        self._collection = collection
        stops = (collection and collection.note("stops")) or {}
        self._closed = {
            slot: (Problem(Cause(stop["reason"]["cause"]), stop["reason"]["detail"]), stop["until"])
            for slot, stop in stops.items()
        }

    def turn(self, slot: str, delay: float, concurrency: int) -> AbstractAsyncContextManager[None]:
        """Wait for a host's or source's turn, and hold a place there."""
        return nullcontext()

    async def pause(self, slot: str, seconds: float) -> None:
        """Make the other workers leave the slot alone for this many seconds."""

    async def close(self, slot: str, problem: Problem, seconds: float) -> None:
        """Stop asking a host, in later runs too, for at most a day. Sources are left out: their key may change."""
        if self._collection and not slot.startswith("source:"):
            self._closed[slot] = problem, (now := time.time()) + seconds
            stops = {
                name: {"until": min(until, now + DAY), "reason": asdict(why)}
                for name, (why, until) in self._closed.items()
                if until > now
            }
            with suppress(InputError):
                await asyncio.to_thread(self._collection.put_note, "stops", stops)

    async def why_closed(self, slot: str) -> Problem | None:
        problem, until = self._closed.get(slot, (None, 0))
        return problem if until > time.time() else None

    async def download_once(self, url: str, download: Download) -> Reply | Problem:
        """The reply that another worker got, or else a new one."""
        return await download()

    async def claim(self, location: str, sha256: str) -> bool:
        """Reserve a file name for the bytes with this hash. Returns False if other bytes have it."""
        return True
