"""Fill the queue: with a file's citations, with the sites that are due, and with the misses worth another try."""

import time
from collections.abc import Iterator
from dataclasses import dataclass

from pase_crawler.citations.reader import parse_bibliography
from pase_crawler.citations.repeats import CitedWork, group_repeats
from pase_crawler.fleet.queue import JobQueue
from pase_crawler.fleet.tasks import CitationTask, SiteTask, parse_task
from pase_crawler.harvest.history import DAY, History
from pase_crawler.model.causes import Cause
from pase_crawler.model.citation import BadRecord
from pase_crawler.reporting.inputs import Input
from pase_crawler.reporting.journal import citation_key

INCOMPLETE_WAIT = DAY / 4
_SEARCHED_AGAIN = {"incomplete": ("incomplete",), "not_found": ("incomplete", "not_found", "unverified")}


@dataclass
class Enqueued:
    records: int
    added: int
    invalid: list[BadRecord]


def enqueue(queue: JobQueue, source: Input, seeds: tuple[str, ...], retry: str) -> Enqueued:
    """A work that has its result, or is in the queue, is not added again."""
    records = parse_bibliography(source.data, source.name).records
    statuses, again = queue.statuses(), _SEARCHED_AGAIN.get(retry)
    works = (work.citation for work in group_repeats(records) if isinstance(work, CitedWork))
    tasks = (CitationTask(citation_key(citation), citation, seeds, source.is_users_own, True) for citation in works)
    queue.keep_input(source)
    added = queue.add(task for task in tasks if again is None or statuses.get(task.key, "incomplete") in again)
    return Enqueued(len(records), added, [record for record in records if isinstance(record, BadRecord)])


def due_misses(queue: JobQueue, retry_after_days: float) -> Iterator[CitationTask | SiteTask]:
    waits = {"incomplete": INCOMPLETE_WAIT} | dict.fromkeys(("not_found", "unverified"), retry_after_days * DAY)
    for _, entry in queue.entries():
        result = entry["result"]
        is_due = result["status"] in waits and time.time() - entry["recorded"] >= waits[result["status"]]
        if is_due and result["reason"]["code"] != Cause.SET_ASIDE:
            yield parse_task(entry["job"].encode())


def outlooks(queue: JobQueue, sites: list[SiteTask]) -> list[tuple[SiteTask, History]]:
    """Unknown sites first, and then by yield."""
    found = [(task, History.parse(queue.history(task))) for task in sites]
    for _, history in found:
        history.addresses.clear()
    return sorted(found, key=lambda pair: (bool(pair[1].visits), -pair[1].papers_a_request))
