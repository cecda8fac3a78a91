"""Run the searches of one crawl side by side, and see that each citation ends in exactly one outcome."""

import asyncio
import logging
from collections import deque
from functools import partial
from itertools import count

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem

from pase_crawler.causes import Cause
from pase_crawler.citations.model import BadRecord, Citation
from pase_crawler.citations.repeats import Work
from pase_crawler.crawl.background import in_background
from pase_crawler.crawl.bottleneck import Bottleneck, Queues
from pase_crawler.crawl.downloads import drop_downloads, is_closing
from pase_crawler.crawl.fetcher import Fetcher
from pase_crawler.crawl.job import Job
from pase_crawler.crawl.memory import Remembered
from pase_crawler.crawl.outcome import Outcome, Reason, Status
from pase_crawler.crawl.renderer import Renderer
from pase_crawler.crawl.scoring import LinkScorer
from pase_crawler.crawl.search import Search, Tools
from pase_crawler.crawl.services import Service
from pase_crawler.crawl.transport import Transport
from pase_crawler.matching.index import TitleIndex
from pase_crawler.matching.page import Page
from pase_crawler.similarity import words

logger = logging.getLogger(__name__)
_TIP_SCORE = 95
_TICK_SECONDS = 0.25
_INTERRUPTED = Reason(Cause.INTERRUPTED, "The crawl was stopped before this search ended.")


class Run:
    """The searches start when this is made."""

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
        self._crawler, self._waiting = crawler, deque(job.works)
        self._open: dict[Search, asyncio.Task[None]] = {}
        self._titles = TitleIndex[Search]()
        self._is_stopping = False
        self._memory = job.memory
        self.remembered: set[str] = set()
        """The ids whose results come from the journal."""
        self._watch = asyncio.create_task(self._keep_watch())
        lanes = min(job.options.open_citations, len(job.works))
        self._all_lanes = asyncio.gather(*(self._work() for _ in range(lanes)))

    async def wait(self) -> None:
        await asyncio.shield(self._all_lanes)

    async def stop(self) -> None:
        """End every citation that has no result yet, with what it has found."""
        self._watch.cancel()
        self._interrupt()
        await self.wait()

    def _interrupt(self) -> None:
        if not self._is_stopping:
            self._is_stopping = True
            for task in self._open.values():
                task.cancel()

    async def _keep_watch(self) -> None:
        bottleneck = Bottleneck()
        for tick in count(1):
            await asyncio.sleep(_TICK_SECONDS)
            if is_closing(self._crawler):
                self._interrupt()
                drop_downloads(self._crawler)
            elif tick % 8 == 0:
                bottleneck.check(self._queues())

    def _queues(self) -> Queues:
        hosts = {
            slot: queue for slot, queue in self._tools.transport.queues().items() if not slot.startswith("source:")
        }
        return hosts | {service.name: service.queue() for service in self._tools.services}

    async def _work(self) -> None:
        while self._waiting:
            work = self._waiting.popleft()
            if isinstance(work, BadRecord):
                await self._deliver(work.id, Outcome.invalid(work))
                continue
            await self._answer(work)

    async def _answer(self, work: Work) -> None:
        """Search only if some record has no result that still stands."""
        outcome: Outcome | None = None
        first = work.records[0]
        memories = [await self._memory.recall(one, None if one is first else first.id) for one in work.records]
        for record, known in zip(work.records, memories, strict=True):
            if not known or known.is_due:
                outcome = outcome or await self._search(work.citation)
                # A search that was blocked says less than the earlier one did.
                if not known or outcome.status is not Status.INCOMPLETE:
                    await self._deliver(record.id, outcome.for_record(record))
                    continue
            self.remembered.add(record.id)
            await self._deliver(record.id, known)

    async def _search(self, citation: Citation) -> Outcome:
        if self._is_stopping:
            return Outcome(citation, Status.INCOMPLETE, _INTERRUPTED)
        search = Search(citation, self._tools)
        self._titles.add(search, citation.title)
        self._open[search] = asyncio.create_task(search.run())
        try:
            await self._open[search]
        except asyncio.CancelledError:
            search.findings.cut_short = _INTERRUPTED
        except Exception as error:
            logger.exception("The search for citation %s failed", citation.id)
            message = f"PaSE failed on this citation ({type(error).__name__}); the log has details."
            search.findings.cut_short = Reason(Cause.INTERNAL_ERROR, message)
        self._titles.remove(search)
        del self._open[search]
        return search.outcome()

    async def _deliver(self, key: str, outcome: Outcome | Remembered) -> None:
        """Not yielded from `start()`: Scrapy never finishes closing if such an item is still in a pipeline."""
        send = partial(self._crawler.signals.send_catch_log_async, response=None, spider=self._crawler.spider)
        try:
            result = await self._tools.pipelines(outcome)
        except DropItem as drop:
            await send(signals.item_dropped, item=outcome, exception=drop)
        except Exception as error:
            logger.error("The result of citation %s could not be written: %s", key, error)
        else:
            await send(signals.item_scraped, item=result)

    async def _share_page(self, page: Page) -> None:
        """Tell every open citation whose title is on a fresh page."""
        searches = self._titles.candidates(await in_background(lambda: set(words(page.text.raw))))
        for search in await in_background(_named_on, page, searches):
            search.tip(page)


def _named_on(page: Page, searches: list[Search]) -> list[Search]:
    return [search for search in searches if page.text.find(search.inquiry.citation.title, _TIP_SCORE)]
