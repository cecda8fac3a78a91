"""Run the searches of one crawl side by side, and see that each citation ends in exactly one outcome."""

import asyncio
import logging
from collections import deque
from collections.abc import AsyncIterator

from scrapy import signals
from scrapy.crawler import Crawler

from pase_crawler.causes import Cause
from pase_crawler.citations.model import BadRecord
from pase_crawler.crawl.background import in_background
from pase_crawler.crawl.fetcher import Fetcher
from pase_crawler.crawl.job import Job
from pase_crawler.crawl.outcome import Outcome, Reason, Status
from pase_crawler.crawl.renderer import Renderer
from pase_crawler.crawl.scoring import LinkScorer
from pase_crawler.crawl.search import Search, Tools
from pase_crawler.crawl.services import Service
from pase_crawler.crawl.transport import Transport
from pase_crawler.matching.blocks import MIN_TITLE_SCORE
from pase_crawler.matching.index import TitleIndex
from pase_crawler.matching.page import Page
from pase_crawler.similarity import words

logger = logging.getLogger(__name__)
_INTERRUPTED = Reason(Cause.INTERRUPTED, "The crawl was stopped before this search ended.")


class Run:
    def __init__(self, job: Job, crawler: Crawler) -> None:
        transport = Transport(crawler)
        self._tools = Tools(
            options=job.options,
            transport=transport,
            fetcher=Fetcher(transport, crawler.settings.getint("REDIRECT_MAX_TIMES"), self._share_page),
            renderer=Renderer(crawler, transport, self._share_page),
            scorer=LinkScorer(job.options),
            services=[Service(source, transport) for source in job.sources],
            pipelines=crawler.engine.scraper.itemproc.process_item_async,
        )
        crawler.signals.connect(self._tools.renderer.close, signals.spider_closed)
        self._waiting = deque(job.records)
        self._open: dict[Search, asyncio.Task[None]] = {}
        self._ended: asyncio.Queue[Search] = asyncio.Queue()
        self._titles = TitleIndex[Search]()

    async def outcomes(self) -> AsyncIterator[Outcome]:
        while self._waiting or self._open:
            if self._waiting and len(self._open) < self._tools.options.open_citations:
                record = self._waiting.popleft()
                if isinstance(record, BadRecord):
                    yield Outcome.invalid(record)
                else:
                    self._start(Search(record, self._tools))
            else:
                search = await self._ended.get()
                del self._open[search]
                yield search.outcome()

    def abandon(self) -> list[Outcome]:
        """End every citation that has no outcome yet, with what it has found."""
        outcomes = []
        for search, task in self._open.items():
            if task.cancel():
                search.findings.cut_short = _INTERRUPTED
            outcomes.append(search.outcome())
        for record in self._waiting:
            outcomes.append(
                Outcome.invalid(record)
                if isinstance(record, BadRecord)
                else Outcome(record, Status.INCOMPLETE, _INTERRUPTED)
            )
        self._open.clear()
        self._waiting.clear()
        return outcomes

    def _start(self, search: Search) -> None:
        self._titles.add(search, search.inquiry.citation.title)
        self._open[search] = asyncio.create_task(self._search(search))

    async def _search(self, search: Search) -> None:
        try:
            await search.run()
        except Exception as error:
            logger.exception("The search for citation %s failed", search.inquiry.citation.id)
            search.findings.cut_short = Reason(
                Cause.INTERNAL_ERROR, f"PaSE failed on this citation ({type(error).__name__}); the log has details."
            )
        self._titles.remove(search)
        self._ended.put_nowait(search)

    async def _share_page(self, page: Page) -> None:
        """Tell every open citation whose title is on a fresh page."""
        searches = self._titles.candidates(await in_background(lambda: set(words(page.text.raw))))
        for search in await in_background(_named_on, page, searches):
            search.tip(page)


def _named_on(page: Page, searches: list[Search]) -> list[Search]:
    return [search for search in searches if page.text.find(search.inquiry.citation.title, MIN_TITLE_SCORE)]
