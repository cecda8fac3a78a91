"""Fill the queue: with a file's citations, with the sites that are due, and with the misses worth another try."""

import time

from pase_crawler.citations.reader import parse_bibliography
from pase_crawler.citations.repeats import CitedWork, group_repeats
from pase_crawler.collection.identity import citation_key, fingerprint
from pase_crawler.collection.inputs import Input
from pase_crawler.collection.retry import DAY, Attempt, RetryPolicy
from pase_crawler.crawl.tasks import CitationTask, SiteTask
from pase_crawler.fleet.queue import JobQueue
from pase_crawler.harvest.history import History
from pase_crawler.model.causes import Cause
from pase_crawler.model.citation import BadRecord, Citation
from pase_crawler.model.result import code_of

HINDERED_WAIT = DAY / 4
"""A schedule runs by itself, and so gives whatever was in the way time to pass."""


def enqueue(
    queue: JobQueue, source: Input, seeds: tuple[str, ...], policy: RetryPolicy
) -> tuple[list[Citation | BadRecord], int]:
    """The file's records, and how many jobs were added. A work that is in the queue is not added again."""
    records = parse_bibliography(source.data, source.name).records
    answered, tasks = listed_attempts(queue.attempts()), []
    for citation in (work.citation for work in group_repeats(records) if isinstance(work, CitedWork)):
        key, attempt = answered.get(fingerprint(citation), (citation_key(citation), None))
        if policy.is_due(attempt):
            tasks.append(CitationTask(citation, (citation,), seeds, source.is_users_own, key, is_listed=True))
    queue.keep_input(source)
    return records, queue.add(tasks)


def listed_attempts(answered: list[tuple[CitationTask, Attempt]]) -> dict[object, tuple[str, Attempt]]:
    """The key and the attempt of each job that came from a file, by its citation's fingerprint."""
    listed = ((task.citation, task.key, attempt) for task, attempt in answered if task.is_listed)
    return {
        fingerprint(citation): (key, attempt) for citation, key, attempt in listed if isinstance(citation, Citation)
    }


def due_misses(queue: JobQueue, policy: RetryPolicy) -> list[CitationTask]:
    return [
        task
        for task, attempt in queue.attempts()
        if policy.is_due(attempt) and code_of(attempt.result) != Cause.SET_ASIDE
        if not attempt.was_hindered or time.time() - attempt.recorded >= HINDERED_WAIT
    ]


def outlooks(queue: JobQueue, sites: list[SiteTask]) -> list[tuple[SiteTask, History]]:
    """Unknown sites first, and then by yield."""
    found = [(task, History.parse((queue.history(task) or {}) | {"addresses": {}})) for task in sites]
    return sorted(found, key=lambda pair: (bool(pair[1].visits), -pair[1].papers_a_request))
