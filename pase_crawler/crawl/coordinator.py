"""What a crawl agrees with other crawls. Alone, these are only the earlier and later runs in its folder."""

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
        """Keep the others from the slot for so long."""

    async def close(self, slot: str, problem: Problem, seconds: float) -> None:
        """Later runs stay away from a host too, for at most a day. A source may have a new key by then."""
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
        """Whether a file's name is these bytes' to take."""
        return True
