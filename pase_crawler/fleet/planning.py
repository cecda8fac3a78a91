"""Fill the queue: with a file's citations, with the sites that are due, and with the misses worth another try."""

import time
from collections import defaultdict

from pase_crawler.citations.repeats import CitedWork, group_repeats
from pase_crawler.collection.identity import citation_key, fingerprint, part_of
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
    records = source.parse().records
    jobs, tasks = ListedJobs(queue.attempts()), []
    for citation in (work.citation for work in group_repeats(records) if isinstance(work, CitedWork)):
        key, attempt = jobs.match(citation)
        if policy.is_due(attempt):
            tasks.append(CitationTask(citation, (citation,), seeds, source.is_users_own, key, is_listed=True))
    queue.keep_input(source)
    return records, queue.add(tasks)


class ListedJobs:
    """The answered jobs that came from a file, by their citation's fingerprint and then by its volume and issue."""

    def __init__(self, answered: list[tuple[CitationTask, Attempt]]) -> None:
        self._jobs = defaultdict[object, dict[str, tuple[str, Attempt | None]]](dict)
        for task, attempt in answered:
            if task.is_listed and isinstance(task.citation, Citation):
                self._jobs[fingerprint(task.citation)][part_of(task.citation)] = (task.key, attempt)

    def match(self, citation: Citation) -> tuple[str, Attempt | None]:
        """The key of the citation's job, and its attempt. A job without a volume or issue goes to the first to ask."""
        parts, part = self._jobs[fingerprint(citation)], part_of(citation)
        if parts and not part:
            return parts.get("") or next(iter(parts.values()))
        if part not in parts:
            parts[part] = parts.pop("") if "" in parts else (citation_key(citation) + (part if parts else ""), None)
        return parts[part]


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
