"""The pace of each host and source, and the names of files, held in common by all workers of all runs."""

import asyncio
import json
import uuid
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from pase_crawler.crawl.gate import STOP_SECONDS, Gate
from pase_crawler.fleet.connection import Patience
from pase_crawler.fleet.queue import NOW

_POLL_SECONDS = 0.05
_LONGEST_SLEEP = 2
_ENTER = f"""{NOW}
local turn, active, token = KEYS[1], KEYS[2], ARGV[1]
local delay, most, seconds = tonumber(ARGV[2]), tonumber(ARGV[3]), tonumber(ARGV[4])
local wait = (tonumber(redis.call('GET', turn)) or 0) - now
if wait > 0 then return tostring(wait) end
redis.call('ZREMRANGEBYSCORE', active, 0, now)
if redis.call('ZCARD', active) >= most then return '{_POLL_SECONDS}' end
redis.call('ZADD', active, now + seconds, token); redis.call('EXPIRE', active, math.ceil(seconds) + 60)
if delay > 0 then redis.call('SET', turn, string.format('%.4f', now + delay), 'EX', math.ceil(delay) + 1) end
return '0'"""
_PAUSE = f"""{NOW}
local later = now + ARGV[1]
if later > (tonumber(redis.call('GET', KEYS[1])) or 0) then
  redis.call('SET', KEYS[1], string.format('%.4f', later), 'EX', math.ceil(ARGV[1]) + 1)
end"""
_HOLD = f"""{NOW}
for at, active in ipairs(KEYS) do
  redis.call('ZADD', active, 'XX', now + ARGV[1], ARGV[at + 1]); redis.call('EXPIRE', active, math.ceil(ARGV[1]) + 60)
end"""


class FleetGate(Gate):
    def __init__(self, client: Any, patience: Patience, lease_seconds: float) -> None:
        self._client, self._patience, self._seconds = client, patience, lease_seconds
        self._enter, self._pause, self._hold = map(client.register_script, (_ENTER, _PAUSE, _HOLD))
        self._held: dict[str, str] = {}

    @asynccontextmanager
    async def turn(self, slot: str, delay: float, concurrency: int) -> AsyncIterator[None]:
        """A dead worker's place at a host lapses with its leases."""
        token, keys = uuid.uuid4().hex, [f"pase:pace:{slot}:turn", f"pase:pace:{slot}:active"]
        while wait := float(await self._patience.call(self._enter, keys, [token, delay, concurrency, self._seconds])):
            await asyncio.sleep(min(wait, _LONGEST_SLEEP))
        self._held[token] = keys[1]
        try:
            yield
        finally:
            del self._held[token]
            await asyncio.shield(self._patience.call(self._client.zrem, keys[1], token))

    async def pause(self, slot: str, seconds: float) -> None:
        await self._patience.call(self._pause, [f"pase:pace:{slot}:turn"], [seconds])

    async def renew(self) -> None:
        if held := dict(self._held):
            await self._patience.call(self._hold, list(held.values()), [self._seconds, *held])

    async def share_stop(self, slot: str, reason: dict[str, Any], seconds: float = STOP_SECONDS) -> None:
        await self._patience.call(self._client.set, f"pase:pace:{slot}:stop", json.dumps(reason), int(seconds))

    async def stop_of(self, slot: str) -> dict[str, Any] | None:
        reason: dict[str, Any] | None = json.loads(
            await self._patience.call(self._client.get, f"pase:pace:{slot}:stop") or "null"
        )
        return reason

    async def claim(self, location: str, sha256: str) -> bool:
        """S3 would let two workers write over each other."""
        key = f"pase:saving:{location}"
        await self._patience.call(lambda: self._client.set(key, sha256, ex=STOP_SECONDS, nx=True))
        return await self._patience.call(self._client.get, key) in (None, sha256.encode())
