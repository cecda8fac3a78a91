"""One run's jobs in Redis: queued, leased to workers, and finished.

Each step is one Lua script, so a crash of either side leaves a job in exactly one place. Leases run on Redis's clock.
"""

import base64
import json
import time
import uuid
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from pase_crawler.fleet.tasks import CitationTask, SiteTask
from pase_crawler.harvest.history import History
from pase_crawler.reporting.inputs import Input

STORED_FORMAT = 1
SUSPECT_AFTER = 2
"""Workers that may die holding a job before it is run apart from the other suspects."""
SET_ASIDE_AFTER = 4
NOW = "local clock = redis.call('TIME'); local now = clock[1] + clock[2] / 1e6\n"
_KEYS = ("start_urls", "suspects", "leases", "held", "deaths", "pending")
_START = f"local queue, suspects, leases, held, deaths, pending = unpack(KEYS)\n{NOW}"
_ADD = """
local added = 0
for at = 1, #ARGV, 2 do
  if redis.call('SADD', pending, ARGV[at]) == 1 then added = added + 1; redis.call('RPUSH', queue, ARGV[at + 1]) end
end
return added"""
_LEASE = """
local mark, wanted, takes_suspect = ARGV[1], tonumber(ARGV[2]), ARGV[3] == '1'
local seconds, suspect_after = ARGV[4], tonumber(ARGV[5])
for at = 6, #ARGV do redis.call('ZADD', leases, 'XX', now + seconds, ARGV[at]) end
for _, token in ipairs(redis.call('ZRANGEBYSCORE', leases, 0, now, 'LIMIT', 0, 1000)) do
  local job = redis.call('HGET', held, token)
  local died = redis.call('HINCRBY', deaths, redis.sha1hex(job), 1)
  redis.call('LPUSH', died >= suspect_after and suspects or queue, job)
  redis.call('ZREM', leases, token); redis.call('HDEL', held, token)
end
local share = math.ceil(redis.call('LLEN', queue) / math.max(redis.call('HLEN', KEYS[7]), 1))
wanted = math.min(wanted, share + redis.call('LLEN', suspects))
local leased = {}
while #leased < wanted do
  local job = #leased == 0 and takes_suspect and redis.call('RPOP', suspects) or redis.call('LPOP', queue)
  if not job then break end
  local token = mark .. #leased
  redis.call('ZADD', leases, now + seconds, token); redis.call('HSET', held, token, job)
  table.insert(leased, {token, job, tonumber(redis.call('HGET', deaths, redis.sha1hex(job)) or 0)})
end
return leased"""
_RENEW = "for at = 2, #ARGV do redis.call('ZADD', leases, 'XX', now + ARGV[1], ARGV[at]) end"
_END_LEASE = """
local job = redis.call('HGET', held, ARGV[1])
if not job then return 0 end
redis.call('ZREM', leases, ARGV[1]); redis.call('HDEL', held, ARGV[1])
"""
_RELEASE = _END_LEASE + "redis.call('LPUSH', queue, job)"
_FINISH = f"""{_END_LEASE}
redis.call('HDEL', deaths, redis.sha1hex(job)); redis.call('SREM', pending, ARGV[2])
redis.call('HSET', KEYS[7], ARGV[2], ARGV[3])
if ARGV[4] ~= '' then redis.call('HSET', KEYS[8], ARGV[2], ARGV[4]) end
local recorded = {{1}}
for at = 5, #ARGV, 2 do
  if redis.call('SADD', KEYS[10], ARGV[2] .. ' ' .. ARGV[at]) == 1 then
    redis.call('RPUSH', KEYS[9], ARGV[at + 1]); table.insert(recorded, ARGV[at])
  end
end
return recorded"""


@dataclass(frozen=True)
class Lease:
    token: str
    payload: bytes
    deaths: int
    """How many workers have died, or lost touch, while they held the job."""


class JobQueue:
    def __init__(self, client: Any, prefix: str) -> None:
        self.client, self._prefix = client, prefix

    def key(self, name: str) -> str:
        return f"{self._prefix}:{name}"

    def _run(self, script: str, *arguments: object, more_keys: tuple[str, ...] = ()) -> Any:
        return self.client.register_script(_START + script)([*map(self.key, _KEYS + more_keys)], arguments)

    def add(self, tasks: Iterable[CitationTask | SiteTask]) -> int:
        """Those that are queued or running already are passed over."""
        pairs, added = ((task.key, task.as_json()) for task in tasks), 0
        while batch := [part for pair in islice(pairs, 500) for part in pair]:
            added += self._run(_ADD, *batch)
        return added

    def lease(self, wanted: int, seconds: float, *, takes_suspect: bool, held: Iterable[Lease] = ()) -> list[Lease]:
        """No more than a fair share of the queue.

        This also takes back the jobs of workers that have died, once those that are `held` are renewed.
        """
        rows = self._run(
            _LEASE,
            f"{uuid.uuid4().hex}-",
            wanted,
            int(takes_suspect),
            seconds,
            SUSPECT_AFTER,
            *(lease.token for lease in held),
            more_keys=("workers",),
        )
        return [Lease(token.decode(), payload, deaths) for token, payload, deaths in rows]

    def renew(self, tokens: list[str], seconds: float) -> None:
        self._run(_RENEW, seconds, *tokens)

    def release(self, lease: Lease) -> None:
        self._run(_RELEASE, lease.token)

    def finish_citation(self, lease: Lease, task: CitationTask, result: dict[str, Any]) -> bool:
        """Like `finish_site`, it records nothing if the lease has passed to another worker."""
        job = lease.payload.decode(errors="replace")
        entry = json.dumps({"format": STORED_FORMAT, "recorded": time.time(), "job": job, "result": result})
        return bool(
            self._run(_FINISH, lease.token, task.key, entry, result["status"], more_keys=("results", "statuses"))
        )

    def finish_site(self, lease: Lease, task: SiteTask, history: str, documents: list[dict[str, Any]]) -> set[str]:
        """Returns the hashes of the documents that no other walk of the site has reported."""
        pairs = (part for document in documents for part in (document["sha256"], json.dumps(document)))
        keys = ("sites", "statuses", "harvested", "reported")
        recorded = self._run(_FINISH, lease.token, task.key, history, "", *pairs, more_keys=keys) or []
        return {digest.decode() for digest in recorded[1:]}

    def history(self, task: SiteTask) -> bytes | None:
        found: bytes | None = self.client.hget(self.key("sites"), task.key)
        return found

    def troubled_sites(self) -> Iterator[tuple[str, str]]:
        """Those whose last harvest had a problem, and what it was."""
        for key, history in self.client.hscan_iter(self.key("sites")):
            if problem := History.parse(history).visits[-1].problem:
                yield key.decode().removeprefix("site "), problem

    def entries(self) -> Iterator[tuple[str, dict[str, Any]]]:
        return (
            (key.decode(), json.loads(entry)) for key, entry in self.client.hscan_iter(self.key("results"), count=500)
        )

    def statuses(self) -> dict[str, str]:
        return {
            key.decode(): status.decode() for key, status in self.client.hscan_iter(self.key("statuses"), count=5000)
        }

    def harvested(self, start: int) -> list[dict[str, Any]]:
        return [json.loads(line) for line in self.client.lrange(self.key("harvested"), start, -1)]

    def harvest_counts(self) -> tuple[int, int]:
        """The sites that have been harvested, and their papers."""
        return self.client.hlen(self.key("sites")), self.client.llen(self.key("harvested"))

    def counts(self) -> tuple[int, int]:
        """The jobs that are queued, and those that are running."""
        asking = (
            self.client.pipeline().llen(self.key("start_urls")).llen(self.key("suspects")).zcard(self.key("leases"))
        )
        queued, suspects, running = asking.execute()
        return queued + suspects, running

    def keep_input(self, source: Input) -> None:
        """A later file of the same name takes its place."""
        entry = {"format": STORED_FORMAT, "data": base64.b64encode(source.data).decode()}
        self.client.hset(self.key("inputs"), source.name.encode(errors="replace"), json.dumps(entry))

    def inputs(self) -> list[Input]:
        kept = sorted(self.client.hgetall(self.key("inputs")).items())
        return [Input(name.decode(), base64.b64decode(json.loads(entry)["data"])) for name, entry in kept]

    def announce(self, worker: str, state: dict[str, object] | None, seconds: float = 0) -> None:
        """A worker is listed for so many seconds, or with no state, no longer."""
        if state is None:
            self.client.hdel(self.key("workers"), worker)
        else:
            self.client.hset(
                self.key("workers"), worker, json.dumps(state | {"until": self.client.time()[0] + seconds})
            )

    def workers(self) -> dict[str, dict[str, Any]]:
        now, found = self.client.time()[0], self.client.hgetall(self.key("workers"))
        states = {name.decode(): json.loads(state) for name, state in sorted(found.items())}
        for name in [name for name, state in states.items() if state.pop("until") < now]:
            self.announce(name, None)
            del states[name]
        return states
