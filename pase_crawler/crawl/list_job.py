"""The search for the citations of one file."""

import asyncio
from collections import deque
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.settings import BaseSettings

from pase_crawler.citations.reader import parse_bibliography
from pase_crawler.citations.repeats import CitedWork, group_repeats
from pase_crawler.crawl.bottleneck import Queues
from pase_crawler.crawl.job import SEARCH_ARGUMENTS, Job
from pase_crawler.crawl.memory import JournalGate, Memory
from pase_crawler.crawl.outcome import Outcome, Status
from pase_crawler.crawl.run import Run
from pase_crawler.crawl.searcher import Searcher
from pase_crawler.crawl.summary import Summary
from pase_crawler.errors import InputError
from pase_crawler.model.citation import BadRecord, Citation
from pase_crawler.model.identifiers import arxiv_url, doi_url
from pase_crawler.reporting.folder import Result
from pase_crawler.reporting.inputs import ONE_CITATION, STANDARD_INPUT, Input, load_input
from pase_crawler.reporting.journal import Journal
from pase_crawler.terminal import say


class ListJob(Job):
    arguments = ("citations", *SEARCH_ARGUMENTS, "retry")

    def __init__(self, arguments: Mapping[str, object], settings: BaseSettings, source: Input | None = None) -> None:
        """`source` stands in for the argument `citations`."""
        super().__init__(arguments, settings)
        place = self.given.get("citations", "")
        if not source and not place:
            raise InputError("Name the file of citations with -a citations=FILE, or set REDIS_URL to be a worker.")
        self.source = source or load_input(place)
        self.bibliography = parse_bibliography(
            self.source.data, self.source.name if "://" in place else place or self.source.name
        )
        self.records = self.bibliography.records
        self.works = group_repeats(self.records)
        if self.source.is_users_own:
            self.name_hosts(url for record in self.records if isinstance(record, Citation) for url in record.urls)
        self.folder.check_not_overwritten(Path(place).expanduser())
        store, journal = self.store, Journal(self.folder.journal_path)
        try:
            store.remove_partial_files()
            replaced = self.folder.begin_run(self.source)
        except OSError as error:
            journal.close()
            raise InputError(f"PASE_DIR {self.folder.path} cannot be written to: {error.strerror}.") from None
        if replaced and replaced not in (Path(self.source.name).name, ONE_CITATION, STANDARD_INPUT):
            say(f"This run replaces the reports on {replaced}. To get them back, run that file again; nothing is lost.")
        self.memory = Memory(journal, store, self.options, [each.name for each in self.sources])
        self.gate = JournalGate(journal)

    def start(self, crawler: Crawler) -> Run:
        return ListRun(self, crawler)

    def went_well(self, stats: Mapping[str, Any]) -> bool:
        return super().went_well(stats) and stats.get("pase/results_written", 0) == len(self.records)

    def first_addresses(self) -> list[str]:
        cited = [url for record in self.records[:200] if isinstance(record, Citation) for url in _addresses(record)]
        return super().first_addresses() + cited


class ListRun(Run):
    def __init__(self, job: ListJob, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._job, self._searcher, self._waiting = job, Searcher(job, self), deque(job.works)
        self._summary = Summary(crawler, job.records, [source.name for source in job.sources])
        crawler.signals.connect(self._close, signals.spider_closed)

    def queues(self) -> Queues:
        return super().queues() | self._searcher.queues()

    async def work(self) -> None:
        await asyncio.gather(*(self._lane() for _ in range(min(self._job.options.open_citations, len(self._waiting)))))

    async def _close(self, reason: str) -> None:
        job = self._job
        self._summary.close(reason)
        if job.options.download:
            say(f"Papers:  {job.folder.location_of(job.store.place)}")
        say(f"Results: {job.folder.results_path}")
        if job.options.report:
            from pase_crawler.reporting.publish import publish

            published = await asyncio.to_thread(publish, job.folder, job.source, job.bibliography)
            self.crawler.stats.set_value("pase/unfinished", len(published.problems))
            say(*published.lines())
        job.memory.close()

    async def _lane(self) -> None:
        while self._waiting:
            work = self._waiting.popleft()
            await (self.deliver(work.id, Outcome.invalid(work)) if isinstance(work, BadRecord) else self._answer(work))

    async def _answer(self, work: CitedWork) -> None:
        """Search only if some record has no result that still stands."""
        outcome: Outcome | None = None
        first = work.records[0]
        memories = [await self._job.memory.recall(one, None if one is first else first.id) for one in work.records]
        for record, known in zip(work.records, memories, strict=True):
            if not known or known.is_due:
                outcome = outcome or await self._searcher.search(work.citation)
                if not known or not self._says_less(outcome, known.result):
                    await self.deliver(record.id, outcome.for_record(record))
                    continue
            self._summary.remembered.add(record.id)
            await self.deliver(record.id, known)

    def _says_less(self, outcome: Outcome, earlier: Result) -> bool:
        """A blocked search, or a link that has died since, takes nothing away."""
        loses_file = bool(earlier["file"]) and not self._job.options.download
        loses_copy = earlier["status"] == Status.FOUND and (outcome.status is not Status.FOUND or loses_file)
        return loses_copy or outcome.status is Status.INCOMPLETE


def _addresses(citation: Citation) -> Iterator[str]:
    """Where a citation leads with no source's help."""
    yield from citation.urls
    if citation.doi:
        yield doi_url(citation.doi)
    if citation.arxiv_id:
        yield arxiv_url(citation.arxiv_id)
