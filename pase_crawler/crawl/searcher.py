"""Run searches side by side, with caches and sources in common, and see that each ends in one outcome."""

import logging
from dataclasses import replace

from scrapy import signals

from pase_crawler.crawl.background import in_background
from pase_crawler.crawl.bottleneck import Queues
from pase_crawler.crawl.documents import warm_up
from pase_crawler.crawl.fetcher import Fetcher
from pase_crawler.crawl.job import Job
from pase_crawler.crawl.outcome import Outcome, Reason
from pase_crawler.crawl.renderer import Renderer
from pase_crawler.crawl.run import Run, StoppedError
from pase_crawler.crawl.scoring import LinkScorer
from pase_crawler.crawl.search import Search, Tools
from pase_crawler.crawl.services import Service
from pase_crawler.matching.index import TitleIndex
from pase_crawler.matching.page import Page
from pase_crawler.model.causes import Cause
from pase_crawler.model.citation import Citation
from pase_crawler.model.similarity import words

logger = logging.getLogger(__name__)
_TIP_SCORE = 95
INTERRUPTED = Reason(Cause.INTERRUPTED, "The crawl was stopped before this search ended.")


class Searcher:
    def __init__(self, job: Job, run: Run) -> None:
        crawler, transport = run.crawler, run.transport
        self.tools = Tools(
            options=job.options,
            transport=transport,
            fetcher=Fetcher(transport, crawler.settings.getint("REDIRECT_MAX_TIMES"), self._share_page),
            renderer=Renderer(crawler, transport, self._share_page),
            scorer=LinkScorer(job.options),
            services=[Service(source, transport) for source in job.sources],
            pipelines=crawler.engine.scraper.itemproc.process_item_async,
        )
        crawler.signals.connect(self.tools.renderer.close, signals.spider_closed)
        self._run, self._titles = run, TitleIndex[Search]()
        if job.options.verify:
            warm_up(job.workers)

    def queues(self) -> Queues:
        return {service.name: service.queue() for service in self.tools.services}

    def forget(self) -> None:
        """Pages change and failures pass, so a crawl that runs for weeks starts afresh now and then."""
        self.tools.fetcher.forget()
        self.tools.renderer.forget()
        for service in self.tools.services:
            service.forget()

    async def search(self, citation: Citation, seeds: tuple[str, ...] = ()) -> Outcome:
        options = self.tools.options
        search = Search(citation, replace(self.tools, options=replace(options, seeds=options.seeds + seeds)))
        self._titles.add(search, citation.title)
        try:
            await self._run.unless_stopped(search.run())
        except StoppedError:
            search.findings.cut_short = INTERRUPTED
        except Exception as error:
            logger.exception("The search for citation %s failed", citation.id)
            message = f"PaSE failed on this citation ({type(error).__name__}); the log has details."
            search.findings.cut_short = Reason(Cause.INTERNAL_ERROR, message)
        self._titles.remove(search)
        return search.outcome()

    async def _share_page(self, page: Page) -> None:
        """Tell every open citation whose title is on a fresh page."""
        searches = self._titles.candidates(await in_background(lambda: set(words(page.text.raw))))
        for search in await in_background(_named_on, page, searches):
            search.tip(page)


def _named_on(page: Page, searches: list[Search]) -> list[Search]:
    return [search for search in searches if page.text.find(search.inquiry.citation.title, _TIP_SCORE)]
