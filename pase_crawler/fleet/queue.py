"""One run's jobs in Redis: queued, leased to workers, and finished.

Each step is one Lua script, so a crash of either side leaves a job in exactly one place. Leases run on Redis's clock.
"""

import base64
import hashlib
import json
import uuid
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from itertools import islice
from typing import Any

from pase_crawler.citations.reader import parse_bibliography
from pase_crawler.collection.identity import citation_key
from pase_crawler.collection.inputs import Input
from pase_crawler.collection.retry import Attempt, Effort
from pase_crawler.crawl.tasks import CitationTask, Document, SiteTask
from pase_crawler.errors import InputError
from pase_crawler.model.citation import BadRecord, Citation
from pase_crawler.model.urls import web_url

JOB_FORMAT = STORED_FORMAT = 1
SUSPECT_AFTER = 2
"""Workers that may die holding a job before it is run apart from the other suspects."""
SET_ASIDE_AFTER = 4
NOW = "local clock = redis.call('TIME'); local now = clock[1] + clock[2] / 1e6\n"
_KEYS = ("start_urls", "suspects", "leases", "held", "deaths", "pending", "replies", "reply_order")
_START = f"local queue, suspects, leases, held, deaths, pending, replies, reply_order = unpack(KEYS)\n{NOW}"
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
local share = math.ceil(redis.call('LLEN', queue) / math.max(redis.call('HLEN', KEYS[9]), 1))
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
redis.call('HSET', KEYS[9], ARGV[2], ARGV[3])
if ARGV[4] ~= '' then redis.call('HSET', KEYS[10], ARGV[2], ARGV[4]) end
-- With the last job the shared replies go, so that a later try sees the web as it is then.
if redis.call('EXISTS', queue, suspects, leases) == 0 then redis.call('UNLINK', replies, reply_order) end
local recorded = {{1}}
for at = 5, #ARGV, 2 do
  if redis.call('SADD', KEYS[12], ARGV[2] .. ' ' .. ARGV[at]) == 1 then
    redis.call('RPUSH', KEYS[11], ARGV[at + 1]); table.insert(recorded, ARGV[at])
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
        """Queue the tasks that are not queued or running already, and return their number."""
        pairs, added = ((task.key, as_job(task)) for task in tasks), 0
        while batch := [part for pair in islice(pairs, 500) for part in pair]:
            added += self._run(_ADD, *batch)
        return added

    def lease(self, wanted: int, seconds: float, *, takes_suspect: bool, held: Iterable[Lease] = ()) -> list[Lease]:
        """Take jobs, but no more than a fair share of the queue.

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

    def finish_citation(self, lease: Lease, task: CitationTask, attempt: Attempt) -> bool:
        """Like `finish_site`, it records nothing if the lease has passed to another worker."""
        job, result = lease.payload.decode(errors="replace"), attempt.result
        entry = {"format": STORED_FORMAT, "recorded": attempt.recorded, "job": job, "result": result}
        stored = json.dumps(entry | {"effort": asdict(attempt.effort)})
        return bool(
            self._run(_FINISH, lease.token, task.key, stored, result["status"], more_keys=("results", "statuses"))
        )

    def finish_site(self, lease: Lease, task: SiteTask, history: Any, documents: list[Document]) -> list[Document]:
        """Returns the documents that no other walk of the site has reported."""
        pairs = (part for document in documents for part in (document["sha256"], json.dumps(document)))
        keys = ("sites", "statuses", "harvested", "reported")
        recorded = set(self._run(_FINISH, lease.token, task.key, json.dumps(history), "", *pairs, more_keys=keys) or ())
        return [document for document in documents if document["sha256"].encode() in recorded]

    def history(self, task: SiteTask) -> Any:
        return json.loads(self.client.hget(self.key("sites"), task.key) or "null")

    def troubled_sites(self) -> Iterator[tuple[str, str]]:
        """Each site whose last harvest had a problem, with that problem."""
        for key, history in self.client.hscan_iter(self.key("sites")):
            if problem := json.loads(history)["visits"][-1]["problem"]:
                yield key.decode().removeprefix("site "), problem

    def attempt(self, task: CitationTask) -> Attempt | None:
        return _attempt(json.loads(entry)) if (entry := self.client.hget(self.key("results"), task.key)) else None

    def attempts(self) -> list[tuple[CitationTask, Attempt]]:
        entries = map(json.loads, dict(self.client.hscan_iter(self.key("results"), count=500)).values())
        answered = ((parse_job(entry["job"].encode()), _attempt(entry)) for entry in entries)
        return [(task, attempt) for task, attempt in answered if isinstance(task, CitationTask)]

    def mark(self) -> bytes | None:
        """A random id of the run, which changes if Redis loses its data. None if there is no such run."""
        if self.client.exists(*map(self.key, (*_KEYS, "results", "inputs", "sites"))):
            self.client.set(self.key("mark"), uuid.uuid4().hex, nx=True)
            return bytes(self.client.get(self.key("mark")) or b"")
        return None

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
        entry = {"format": STORED_FORMAT, "data": base64.b64encode(source.data).decode(), "encoding": source.encoding}
        self.client.hset(self.key("inputs"), source.name.encode(errors="replace"), json.dumps(entry))

    def inputs(self) -> list[Input]:
        kept = ((name, json.loads(entry)) for name, entry in sorted(self.client.hgetall(self.key("inputs")).items()))
        return [Input(name.decode(), base64.b64decode(one["data"]), encoding=one.get("encoding")) for name, one in kept]

    def announce(self, worker: str, state: dict[str, object] | None, seconds: float = 0) -> None:
        """List a worker for this many seconds, or remove it if `state` is None."""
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


def _attempt(entry: dict[str, Any]) -> Attempt:
    return Attempt(entry["result"], Effort.stored(entry.get("effort"), entry["result"]), entry["recorded"])


def as_job(task: CitationTask | SiteTask) -> str:
    if isinstance(task, SiteTask):
        return json.dumps({"pase": JOB_FORMAT, "site": task.site, "blocklist": task.blocklist})
    fields = {name: getattr(task, name) for name in ("key", "seeds", "is_users_own", "is_listed")}
    return json.dumps({"pase": JOB_FORMAT, "citation": asdict(task.citation)} | fields)


def parse_job(payload: bytes) -> CitationTask | SiteTask:
    """Whatever was pushed gives a task, so that it gets a result."""
    digest = hashlib.sha256(payload).hexdigest()
    try:
        return _own_job(payload) or _pushed_citation(payload, digest)
    except InputError as error:
        problem = str(error).rstrip(".")
    except (KeyError, TypeError, ValueError, AttributeError):
        problem = "the job is not in a form that PaSE knows"
    return CitationTask(BadRecord(digest[:10], payload[:200].decode(errors="replace"), 1, problem), key=digest)


def _own_job(payload: bytes) -> CitationTask | SiteTask | None:
    try:
        data = json.loads(payload)
    except (ValueError, RecursionError):
        return None
    if not isinstance(data, dict) or not ("pase" in data or "site" in data):
        return None
    if data.get("pase", JOB_FORMAT) > JOB_FORMAT:
        raise InputError("the job was queued by a newer PaSE")
    if "site" in data:
        if not (site := web_url(data["site"])):
            raise InputError("the site is not an http or https address")
        return SiteTask(site, tuple(map(str, data.get("blocklist", ()))))
    record, seeds = Citation.from_fields(data["citation"]), tuple(data["seeds"])
    return CitationTask(record, (record,), seeds, bool(data["is_users_own"]), str(data["key"]), bool(data["is_listed"]))


def _pushed_citation(payload: bytes, digest: str) -> CitationTask:
    record, *more = parse_bibliography(payload, "in the queue").records
    if more:
        raise InputError("a job holds one citation; use `pase enqueue` for a file")
    if isinstance(record, BadRecord):
        return CitationTask(record, key=digest)
    return CitationTask(record, (record,), key=f"{citation_key(record)} {record.id}")
