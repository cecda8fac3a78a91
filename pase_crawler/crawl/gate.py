"""What a crawl agrees with other workers. Alone, it has nothing to agree."""

from contextlib import AbstractAsyncContextManager, nullcontext
from typing import Any

from scrapy.crawler import Crawler

STOP_SECONDS = 3600


class Gate:
    def turn(self, slot: str, delay: float, concurrency: int) -> AbstractAsyncContextManager[None]:
        """Wait for a host's or source's turn, and hold a place there."""
        return nullcontext()

    async def pause(self, slot: str, seconds: float) -> None:
        """Keep everyone from the slot for so long."""

    async def share_stop(self, slot: str, reason: dict[str, Any], seconds: float = STOP_SECONDS) -> None:
        """Tell the others to give the slot up for so long."""

    async def stop_of(self, slot: str) -> dict[str, Any] | None:
        return None

    async def claim(self, location: str, sha256: str) -> bool:
        """Whether a file's name is these bytes' to take."""
        return True


def gate_of(crawler: Crawler) -> Gate:
    gate: Gate = crawler.spider.job.gate  # type: ignore[union-attr]
    return gate
