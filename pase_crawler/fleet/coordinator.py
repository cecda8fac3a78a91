"""What workers hold in common: each host's pace, the replies that they have fetched, and the names of files."""

import asyncio
import json
import uuid
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import asdict
from typing import Any

import redis

from pase_crawler.crawl.coordinator import Coordinator, Download
from pase_crawler.crawl.replies import Reply, is_transient
from pase_crawler.fleet.queue import NOW, JobQueue
from pase_crawler.model.causes import Cause
from pase_crawler.model.urls import url_key
from pase_crawler.search.documents import Body
from pase_crawler.search.interfaces import Problem

FRESH_SECONDS = 3600
REPLY_FORMAT = 1
_LARGEST_SHARE = 1 / 16
"""The part of the cache that one reply may take."""
_POLL_SECONDS = 0.05
_LONGEST_SLEEP = 2
_ENTER = f"""{NOW}
local turn, active, token = KEYS[1], KEYS[2], ARGV[1]
local delay, most, seconds = tonumber(ARGV[2]), tonumber(ARGV[3]), tonumber(ARGV[4])
local wait = (tonumber(redis.call('GET', turn)) or 0) - now
if wait > 0 then return tostring(wait) end
redis.call('ZREMRANGEBYSCORE', active, 0, now)
if redis.call('ZCARD', active) >= most then return '-1' end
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
# The field with the empty name counts the bytes.
_SHARE = f"""
local replies, order = unpack(KEYS)
if redis.call('HSETNX', replies, ARGV[1], ARGV[2]) == 0 then return end
redis.call('RPUSH', order, ARGV[1])
local size = redis.call('HINCRBY', replies, '', #ARGV[1] + #ARGV[2])
while size > tonumber(ARGV[3]) and redis.call('LLEN', order) > 0 do
  local oldest = redis.call('LPOP', order)
  size = redis.call('HINCRBY', replies, '', -#oldest - redis.call('HSTRLEN', replies, oldest))
  redis.call('HDEL', replies, oldest)
end
if redis.call('TTL', replies) < 0 then
  redis.call('EXPIRE', replies, {FRESH_SECONDS}); redis.call('EXPIRE', order, {FRESH_SECONDS})
end"""


class RedisCoordinator(Coordinator):
    """Paces hold for all the runs on a database. Replies are shared within one run."""

    def __init__(
        self, queue: JobQueue, call: Callable[..., Awaitable[Any]], lease_seconds: float, cache_bytes: int
    ) -> None:
        self._client, self._call, self._seconds, self._cache_bytes = queue.client, call, lease_seconds, cache_bytes
        self._cache_keys = [queue.key("replies"), queue.key("reply_order")]
        self._enter, self._pause, self._hold = map(queue.client.register_script, (_ENTER, _PAUSE, _HOLD))
        self._held: dict[str, str] = {}

    @asynccontextmanager
    async def turn(self, slot: str, delay: float, concurrency: int, poll: float = _POLL_SECONDS) -> AsyncIterator[None]:
        """A dead worker's place lapses with its leases."""
        token, keys = uuid.uuid4().hex, [f"pase:pace:{slot}:turn", f"pase:pace:{slot}:active"]
        while wait := float(await self._call(self._enter, keys, [token, delay, concurrency, self._seconds])):
            await asyncio.sleep(min(wait, _LONGEST_SLEEP) if wait > 0 else poll)
        self._held[token] = keys[1]
        try:
            yield
        finally:
            del self._held[token]
            await asyncio.shield(self._call(self._client.zrem, keys[1], token))

    async def pause(self, slot: str, seconds: float) -> None:
        await self._call(self._pause, [f"pase:pace:{slot}:turn"], [seconds])

    async def renew(self) -> None:
        if held := dict(self._held):
            await self._call(self._hold, list(held.values()), [self._seconds, *held])

    async def close(self, slot: str, problem: Problem, seconds: float) -> None:
        await self._call(self._client.set, f"pase:pace:{slot}:stop", json.dumps(asdict(problem)), int(seconds))

    async def why_closed(self, slot: str) -> Problem | None:
        stop = json.loads(await self._call(self._client.get, f"pase:pace:{slot}:stop") or "null")
        return Problem(Cause(stop["cause"]), stop["detail"]) if stop else None

    async def download_once(self, url: str, download: Download) -> Reply | Problem:
        """One worker at a time asks for an address, so the others find its reply when their turn comes."""
        if not self._cache_bytes:
            return await download()
        async with self.turn(f"{self._cache_keys[0]}:{url_key(url)}", 0, 1, poll=0.5):
            if isinstance(shared := await self._call(self._shared, url), Reply):
                return shared
            if isinstance(reply := await download(), Reply) and reply.suits_other_workers and not is_transient(reply):
                await self._call(self._share, reply)
            return reply

    async def claim(self, location: str, sha256: str) -> bool:
        """Without this, two workers could write to the same name in S3."""
        key = f"pase:saving:{location}"
        await self._call(lambda: self._client.set(key, sha256, ex=FRESH_SECONDS, nx=True))
        return await self._call(self._client.get, key) in (None, sha256.encode())

    def _shared(self, url: str) -> Reply | None:
        for stored in filter(None, self._client.hmget(self._cache_keys[0], url, url_key(url))):
            head, _, body = stored.partition(b"\n")
            if (fields := json.loads(head)).pop("format") == REPLY_FORMAT:
                return Reply(**fields, body=Body(body))
        return None

    def _share(self, reply: Reply) -> None:
        """If Redis is out of memory, the reply is simply not shared."""
        if reply.body.size <= _LARGEST_SHARE * self._cache_bytes:
            head = {name: getattr(reply, name) for name in ("url", "status", "headers", "location", "is_partial")}
            stored = json.dumps(head | {"format": REPLY_FORMAT}).encode() + b"\n" + reply.body.read()
            with suppress(redis.ResponseError):
                self._client.register_script(_SHARE)(self._cache_keys, [reply.cache_key, stored, self._cache_bytes])
