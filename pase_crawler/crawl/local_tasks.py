"""Tasks from this machine, whose results go into the folder's collection: a list of citations, or the user's sites."""

import asyncio
import math
import os
from collections.abc import AsyncIterator, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

from scrapy.crawler import Crawler

from pase_crawler.citations.formats.common.files import existing_files
from pase_crawler.citations.reader import Bibliography
from pase_crawler.citations.repeats import CitedWork, group_records, group_repeats
from pase_crawler.collection.folder import Folder, append_line
from pase_crawler.collection.inputs import ONE_CITATION, STANDARD_INPUT, load_input
from pase_crawler.collection.lists import CitationList
from pase_crawler.collection.opening import open_collection
from pase_crawler.collection.retry import Attempt
from pase_crawler.configuration import number
from pase_crawler.crawl.at_hand import AtHand
from pase_crawler.crawl.coordinator import Coordinator
from pase_crawler.crawl.stores import Store
from pase_crawler.crawl.tasks import CitationTask, Document, SiteTask, TaskSource
from pase_crawler.errors import InputError
from pase_crawler.library.place import Place
from pase_crawler.model.citation import BadRecord, Citation
from pase_crawler.model.identifiers import arxiv_url, doi_url
from pase_crawler.model.result import Result
from pase_crawler.reporting.access import Access
from pase_crawler.reporting.flow import as_table, flow_of, new_works
from pase_crawler.reporting.summary import Summary
from pase_crawler.reporting.views import VIEW_NAMES, Views
from pase_crawler.search.documents import File
from pase_crawler.search.frontier import Visit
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
        self._list, self.bibliography = listed, listed.parse()
        self._works, doubts = _works_of(self.bibliography)
        self.total = len(self._works)
        self.results: dict[str, Result] = {}
        self._open(store, listed.folder_in(store.folder))
        last = None if listed.is_search else self._collection.find_list()
        if last and not {*last.file_names} <= {*listed.file_names, ONE_CITATION, STANDARD_INPUT}:
            say(f"This run replaces the reports on {last.name}. To get them back, run that again; nothing is lost.")
        self._views = Views(self._collection, listed, Access.from_settings(crawler.settings))
        self._views.start(self.bibliography, trusts_input=options.trusts_input)
        library = Place.of(store.folder.path, crawler.settings)
        self._at_hand = AtHand(library, number(crawler.settings, "DOWNLOAD_MAXSIZE") or math.inf)
        # A path in a file that somebody submitted is not theirs to open.
        self._paths = self.bibliography.linked_paths() if options.trusts_input and not listed.is_search else {}
        self._firsts = [work.citation.id if isinstance(work, CitedWork) else work.id for work in self._works]
        if doubts:
            say(f"{counted(doubts, 'pair')} of records may be duplicates and stay apart; `pase dedupe` lists them.")
        self._summary = Summary(self.total if listed.is_combined else len(self.bibliography.records), sources)

    async def tasks(self) -> AsyncIterator[CitationTask]:
        """The remaining tasks are still given after a stop, so that each gets a result."""
        file_of, is_users_own = self.bibliography.file_of, all(one.is_users_own for one in self._list.sources)
        for work in self._works:
            if isinstance(work, BadRecord):
                yield CitationTask(work, file_of=file_of)
            else:
                yield CitationTask(work.citation, tuple(work.records), is_users_own=is_users_own, file_of=file_of)

    async def at_hand(self, task: CitationTask, citation: Citation) -> list[tuple[File, Visit]]:
        linking = [record.id for record in task.records if record.id in self._paths]

        def read() -> list[tuple[File, Visit]]:
            origins = ((key, Path(self._list.source_of(task.file_of.get(key)).origin)) for key in linking)
            paths = [
                path for key, own in origins if own.is_absolute() for path in existing_files(self._paths[key], own)
            ]
            return self._at_hand.files(citation, paths)

        is_wanted = self._options.verify and self._options.download and (linking or self._at_hand.has_library)
        return await asyncio.to_thread(read) if is_wanted else []

    def expect(self, seconds: float) -> None:
        self._summary.show_time_left(seconds)

    def first_addresses(self) -> list[str]:
        """The citations' own links, DOIs and arXiv ids, as addresses."""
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
        if not (self._list.is_combined and result["same_as"]):
            self._summary.count(result, is_new=standing is latest)
        return True

    async def close(self, reason: str) -> None:
        with self._opened:
            try:
                self.results = await asyncio.to_thread(self._views.finish)
            finally:
                self._sum_up(reason)
            if self._options.download:
                say(f"Papers:  {self._store.folder.location_of(self._store.place)}")
            say(f"Results: {self._views.folder.results_path}")
            if self._options.report:
                await asyncio.to_thread(self._views.publish, self.bibliography, self.results)
                say(*self._views.lines, *self._views.problems)
        is_whole = len(self.results) == len(self.bibliography.records)
        self.went_well = reason == "finished" and is_whole and not self._views.problems

    def _sum_up(self, reason: str) -> None:
        listed, file_of = self._list, self.bibliography.file_of
        keys = self._firsts if listed.is_combined else [record.id for record in self.bibliography.records]
        in_order = [self.results[key] for key in keys if key in self.results]
        self._summary.close(in_order, reason, self._crawler.stats.get_value("downloader/request_count", 0))
        if listed.is_combined:
            say("For PRISMA:", *as_table(flow_of(self._works, listed.file_names, file_of, self.results).lines()))
        if added := listed.added_last:
            say(f"Only in {', '.join(added)}: {counted(len(new_works(self._works, file_of, added)), 'work')}.")


def _works_of(bibliography: Bibliography) -> tuple[list[CitedWork | BadRecord], int]:
    """The works, and how many pairs of records may be duplicates.

    Databases word one work differently, so the records of several files are matched by the trained model.
    """
    if not bibliography.file_of:
        return group_repeats(bibliography.records), 0
    from pase_crawler.library.duplicates import cluster_with_doubts

    numbers, doubts = cluster_with_doubts(bibliography.records)
    return group_records(bibliography.records, numbers), len(doubts)


def file_names(argument: str) -> list[str]:
    """The file names in `-a citations=a.ris,b.nbib`."""
    if not argument:
        raise InputError("Name the file of citations with -a citations=FILE, or set REDIS_URL to be a worker.")
    is_one = "://" in argument or os.path.lexists(os.path.expanduser(argument))  # noqa: PTH111
    return [argument] if is_one else [name.strip() for name in argument.split(",") if name.strip()] or [argument]


def read_list(places: Sequence[str], encoding: str | None, folder: Folder, *, adds: bool = False) -> CitationList:
    """The files join the folder's list if `adds` is set, or if some of them are in that list already."""
    sources, earlier = [load_input(place, encoding) for place in places], None
    replaced = {str((folder.path / name).resolve()) for name in VIEW_NAMES}
    if own := next((source for source in sources if source.origin in replaced), None):
        raise InputError(f"A run replaces {own.place}; copy it elsewhere, or choose another PASE_DIR.")
    if (adds or sources[1:]) and folder.results_path.exists():
        with closing(open_collection(folder)) as collection:
            earlier = collection.find_list()
    if adds and not earlier:
        raise InputError(
            f"There is no list in {folder.path} to add to; leave out --add, or name its folder with --dir."
        )
    return earlier.with_added(sources) if adds and earlier else CitationList.of(sources, earlier)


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
