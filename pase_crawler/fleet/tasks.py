"""The jobs in the queue, as JSON and as values."""

import hashlib
import json
from dataclasses import asdict, dataclass

from pase_crawler.citations.reader import parse_bibliography
from pase_crawler.errors import InputError
from pase_crawler.model.citation import BadRecord, Citation
from pase_crawler.model.urls import web_url
from pase_crawler.reporting.journal import citation_key

JOB_FORMAT = 1


@dataclass(frozen=True)
class CitationTask:
    key: str
    """What its result is stored under."""
    record: Citation | BadRecord
    seeds: tuple[str, ...] = ()
    is_users_own: bool = True
    is_listed: bool = False
    """Whether it came from a file, which then says what is reported."""

    def as_json(self) -> str:
        fields = {
            "key": self.key,
            "citation": asdict(self.record),
            "seeds": self.seeds,
            "is_users_own": self.is_users_own,
            "is_listed": self.is_listed,
        }
        return json.dumps({"pase": JOB_FORMAT} | fields)


@dataclass(frozen=True)
class SiteTask:
    site: str
    blocklist: tuple[str, ...] = ()

    @property
    def key(self) -> str:
        return f"site {self.site}"

    def as_json(self) -> str:
        return json.dumps({"pase": JOB_FORMAT, "site": self.site, "blocklist": self.blocklist})


def parse_task(payload: bytes) -> CitationTask | SiteTask:
    """Whatever was pushed gives a task, so that it gets a result."""
    digest = hashlib.sha256(payload).hexdigest()
    try:
        return _own_task(payload) or _pushed_citation(payload, digest)
    except (InputError, KeyError, TypeError, ValueError, AttributeError) as error:
        problem = (
            str(error).rstrip(".") if isinstance(error, InputError) else "the job is not in a form that PaSE knows"
        )
        return CitationTask(digest, BadRecord(digest[:10], payload[:200].decode(errors="replace"), 1, problem))


def _own_task(payload: bytes) -> CitationTask | SiteTask | None:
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
    record = Citation.from_fields(data["citation"])
    return CitationTask(
        str(data["key"]), record, tuple(data["seeds"]), bool(data["is_users_own"]), bool(data["is_listed"])
    )


def _pushed_citation(payload: bytes, digest: str) -> CitationTask:
    record, *more = parse_bibliography(payload, "in the queue").records
    if more:
        raise InputError("a job holds one citation; use `pase enqueue` for a file")
    key = f"{citation_key(record)} {record.id}" if isinstance(record, Citation) else digest
    return CitationTask(key, record)
