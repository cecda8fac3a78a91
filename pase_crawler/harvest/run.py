"""A harvest of the user's sites on this machine, with their history in the journal."""

import asyncio
import logging
from collections import deque
from collections.abc import Mapping

from scrapy.crawler import Crawler
from scrapy.settings import BaseSettings

from pase_crawler.configuration import text
from pase_crawler.crawl.job import Job
from pase_crawler.crawl.memory import JournalGate
from pase_crawler.crawl.run import Run, StoppedError
from pase_crawler.crawl.searcher import Searcher
from pase_crawler.errors import InputError
from pase_crawler.harvest.history import History
from pase_crawler.harvest.scope import Blocklist
from pase_crawler.harvest.walk import SiteWalk
from pase_crawler.reporting.folder import result_line
from pase_crawler.reporting.journal import Journal
from pase_crawler.terminal import counted, say

logger = logging.getLogger(__name__)
_SITES_AT_ONCE = 64


class HarvestJob(Job):
    arguments = ("seeds", "blocklist", "ingest")

    def __init__(self, arguments: Mapping[str, object], settings: BaseSettings) -> None:
        super().__init__(arguments, settings)
        if not self.options.seeds:
            raise InputError("Name the sites with -a seeds=FILE, or set REDIS_URL to be a worker.")
        self.sources = []
        self.blocklist = Blocklist.read(self.given.get("blocklist") or text(settings, "PASE_BLOCKLIST"))
        store, self.journal = self.store, Journal(self.folder.journal_path)
        self.gate = JournalGate(self.journal)
        store.remove_partial_files()
        self.folder.set_aside(self.folder.harvest_path)

    def start(self, crawler: Crawler) -> Run:
        return HarvestRun(self, crawler)


class HarvestRun(Run):
    def __init__(self, job: HarvestJob, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._job, self._searcher, self._waiting = job, Searcher(job, self), deque(job.options.seeds)
        self._one_writer = asyncio.Lock()
        self._new = self._finished = self._troubled = 0

    async def work(self) -> None:
        job = self._job
        say(f"Harvesting {counted(len(self._waiting), 'site')}.")
        await asyncio.gather(*(self._lane() for _ in range(_SITES_AT_ONCE)))
        job.journal.close()
        self.crawler.stats.set_value("pase/unfinished", len(job.options.seeds) - self._finished)
        sites = f"{self._finished:,} of {counted(len(job.options.seeds), 'site')}"
        troubled = f" Not wholly read: {self._troubled:,}." if self._troubled else ""
        say(f"Harvested {sites}: {counted(self._new, 'new paper')}.{troubled}", f"Results: {job.folder.harvest_path}")

    async def _lane(self) -> None:
        while self._waiting and not self.is_stopping:
            site = self._waiting.popleft()
            try:
                await self._harvest(site)
            except StoppedError:
                return
            except Exception as error:
                logger.error("The harvest of %s failed: %s", site, error, exc_info=not isinstance(error, OSError))

    async def _harvest(self, site: str) -> None:
        """What a stopped walk has found is reported too, and is not new the next time."""
        job = self._job
        async with self._one_writer:
            history = History.parse(await asyncio.to_thread(job.journal.note, f"site {site}"))
        walk = SiteWalk(site, history, job.blocklist, job, self._searcher.tools)
        try:
            await self.unless_stopped(walk.run())
        finally:
            async with self._one_writer:
                await asyncio.to_thread(self._record, site, history, walk.documents)
            for document in walk.documents:
                await self.deliver(site, document)
            self._new += len(walk.documents)
        self._finished += 1
        if problem := history.visits[-1].problem:
            self._troubled += 1
            logger.warning("%s was not wholly read (%s).", site, problem)

    def _record(self, site: str, history: History, documents: list[dict[str, object]]) -> None:
        """The report comes first: a crash between the two repeats a paper, and never hides one."""
        with self._job.folder.harvest_path.open("ab") as file:
            file.writelines(map(result_line, documents))
        self._job.journal.put_note(f"site {site}", history.as_json())
