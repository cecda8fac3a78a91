"""Tasks from this machine, whose results go into the folder's collection: a list of citations, or the user's sites."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import ExitStack, closing
from typing import Any

from scrapy.crawler import Crawler

from pase_crawler.citations.repeats import group_repeats
from pase_crawler.collection.folder import Folder, append_line
from pase_crawler.collection.inputs import ONE_CITATION, STANDARD_INPUT, load_input
from pase_crawler.collection.opening import open_collection
from pase_crawler.collection.retry import Attempt
from pase_crawler.collection.store import CitationList
from pase_crawler.configuration import number
from pase_crawler.crawl.coordinator import Coordinator
from pase_crawler.crawl.stores import Store
from pase_crawler.crawl.tasks import CitationTask, Document, SiteTask, TaskSource
from pase_crawler.errors import InputError
from pase_crawler.model.citation import BadRecord, Citation
from pase_crawler.model.identifiers import arxiv_url, doi_url
from pase_crawler.model.result import Result
from pase_crawler.reporting.summary import Summary
from pase_crawler.reporting.views import Views
from pase_crawler.search.options import Options
from pase_crawler.terminal import counted, say


class _LocalTasks(TaskSource):
    def _open(self, store: Store, output: Folder) -> None:
        """`output` is where the run's views go. No other run can use it until this one is closed."""
        with ExitStack() as opened:
            opened.enter_context(closing(output.lock()))
            self._collection = opened.enter_context(closing(open_collection(store.folder)))
            self._collection.check()
            self.coordinator, self._opened = Coordinator(self._collection), opened.pop_all()
        store.remove_partial_files(output)


class ListTasks(_LocalTasks):
    def __init__(
        self, listed: CitationList, crawler: Crawler, options: Options, store: Store, sources: list[str]
    ) -> None:
        self._crawler, self._options, self._store = crawler, options, store
        self.at_once = int(number(crawler.settings, "PASE_OPEN_CITATIONS", least=1))
        self._list = listed
        self.bibliography = listed.source.parse()
        self._works = group_repeats(self.bibliography.records)
        self.total = len(self._works)
        self.results: dict[str, Result] = {}
        self._open(store, listed.folder_in(store.folder))
        last = None if listed.is_search else self._collection.find_list()
        if last and (name := last.source.name) not in (listed.source.name, ONE_CITATION, STANDARD_INPUT):
            say(f"This run replaces the reports on {name}. To get them back, run that file again; nothing is lost.")
        self._views = Views(self._collection, listed)
        self._views.start(self.bibliography, trusts_input=options.trusts_input)
        self._summary = Summary(len(self.bibliography.records), sources)

    async def tasks(self) -> AsyncIterator[CitationTask]:
        """Those that are left at a stop are still given, so that each gets its result."""
        is_users_own = self._list.source.is_users_own
        for work in self._works:
            if isinstance(work, BadRecord):
                yield CitationTask(work)
            else:
                yield CitationTask(work.citation, tuple(work.records), is_users_own=is_users_own)

    def expect(self, seconds: float) -> None:
        self._summary.show_time_left(seconds)

    def first_addresses(self) -> list[str]:
        """Where the citations lead with no source's help."""
        cited = [one for one in self.bibliography.records[:200] if isinstance(one, Citation)]
        own = ((*one.urls, one.doi and doi_url(one.doi), one.arxiv_id and arxiv_url(one.arxiv_id)) for one in cited)
        return [url for urls in own for url in urls if url]

    async def recall(self, task: CitationTask, record: Citation) -> Attempt | None:
        return await self._collection.in_thread(self._collection.standing, self._list, record.id)

    async def record(self, task: CitationTask, result: Result, latest: Attempt | None, standing: Attempt) -> bool:
        def write() -> None:
            self._collection.answer(self._list, result, latest, standing)
            self._views.append(result)

        await self._collection.in_thread(write)
        self._summary.count(result, is_new=standing is latest)
        return True

    async def close(self, reason: str) -> None:
        with self._opened:
            try:
                self.results = await asyncio.to_thread(self._views.results)
            finally:
                in_order = [self.results[one.id] for one in self.bibliography.records if one.id in self.results]
                self._summary.close(in_order, reason, self._crawler.stats.get_value("downloader/request_count", 0))
            if self._options.download:
                say(f"Papers:  {self._store.folder.location_of(self._store.place)}")
            say(f"Results: {self._views.folder.results_path}")
            if self._options.report:
                await asyncio.to_thread(self._views.publish, self.bibliography, self.results)
                say(*self._views.lines, *self._views.problems)
        is_whole = len(in_order) == len(self.bibliography.records)
        self.went_well = reason == "finished" and is_whole and not self._views.problems


def read_list(place: str, encoding: str | None, folder: Folder) -> CitationList:
    if not place:
        raise InputError("Name the file of citations with -a citations=FILE, or set REDIS_URL to be a worker.")
    source = load_input(place, encoding)
    if source.origin in (
        str((folder.path / name).resolve()) for name in ("results.jsonl", "report.html", "report.csv")
    ):
        raise InputError(f"A run replaces {place}; copy it elsewhere, or choose another PASE_DIR.")
    return CitationList(source.origin or source.name, source)


class SiteTasks(_LocalTasks):
    at_once = 64

    def __init__(self, sites: tuple[str, ...], store: Store) -> None:
        if not sites:
            raise InputError("Name the sites with -a seeds=FILE, or set REDIS_URL to be a worker.")
        self._sites, self._folder = sites, store.folder
        self._new = self._finished = self._troubled = 0
        self._open(store, store.folder)
        self._folder.start_anew(self._folder.harvest_path)

    async def tasks(self) -> AsyncIterator[SiteTask]:
        say(f"Harvesting {counted(len(self._sites), 'site')}.")
        for site in self._sites:
            if not self.is_stopping:
                yield SiteTask(site)

    async def history(self, task: SiteTask) -> Any:
        return await self._collection.in_thread(self._collection.note, task.key)

    async def record_site(
        self, task: SiteTask, history: Any, documents: list[Document], failure: Exception | None
    ) -> list[Document]:
        """What a stopped walk has found is reported too, and is not new the next time."""

        def write() -> None:
            # The report comes first: a crash between the two repeats a paper, and never hides one.
            for document in documents:
                append_line(self._folder.harvest_path, document)
            with self._collection.transaction():
                self._collection.put_harvested(documents)
                self._collection.put_note(task.key, history)

        await self._collection.in_thread(write)
        self._new += len(documents)
        self._finished += not failure
        self._troubled += not failure and bool(history["visits"][-1]["problem"])
        return documents

    async def close(self, reason: str) -> None:
        self._opened.close()
        sites = f"{self._finished:,} of {counted(len(self._sites), 'site')}"
        troubled = f" Not wholly read: {self._troubled:,}." if self._troubled else ""
        say(f"Harvested {sites}: {counted(self._new, 'new paper')}.{troubled}", f"Results: {self._folder.harvest_path}")
        self.went_well = reason == "finished" and self._finished == len(self._sites)
