"""Query the sources as a crawl does, with its rate limits, batches, back-off and proxies, but fetch no pages."""

import asyncio
from collections.abc import AsyncIterator, Callable, Coroutine
from typing import Any

from scrapy import Request, Spider
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.http import Response
from scrapy.settings import Settings

from pase_crawler.crawl.arguments import read_options
from pase_crawler.crawl.coordinator import Coordinator
from pase_crawler.crawl.extensions import tidy_log
from pase_crawler.crawl.fetcher import Fetcher
from pase_crawler.crawl.hosts import HostPolicy
from pase_crawler.crawl.internals import START_URL, is_closing, wake_engine
from pase_crawler.crawl.replies import STOPPED, ProblemError
from pase_crawler.crawl.services import SourceClient
from pase_crawler.crawl.tasks import TaskSource
from pase_crawler.search.options import Options
from pase_crawler.sources import Source
from pase_crawler.sources.registry import sample_addresses

_TICK_SECONDS = 0.25
_Work = Callable[[list[SourceClient]], Coroutine[Any, Any, None]]


def ask_sources(settings: Settings, sources: list[Source], work: _Work) -> bool:
    """Run `work` with a client for each source, and say whether it came to its end. Ctrl-C cancels it.

    Raises `InputError` for a wrong setting. It runs the reactor, so it works once in a process.
    """
    settings = settings.copy()
    settings.set("ITEM_PIPELINES", {}, "cmdline")
    options, process = read_options({}, settings), AsyncCrawlerProcess(settings)
    crawler = process.create_crawler(_AskingSpider)
    process.crawl(crawler, sources=sources, options=options, work=work)
    process.start()
    task = crawler.spider.task if isinstance(crawler.spider, _AskingSpider) else None
    if not task or not task.done() or task.cancelled():
        return False
    task.result()
    return True


class _AskingSpider(Spider):
    name = "asking"
    sources: list[Source]
    options: Options
    work: _Work
    task: asyncio.Task[None] | None = None
    tasks = TaskSource()

    async def start(self) -> AsyncIterator[Request]:
        tidy_log(self.settings["LOG_LEVEL"], self.sources)
        self.hosts = HostPolicy(self.crawler, self.options, Coordinator())
        self.fetcher = Fetcher(self.crawler, self.hosts, lambda _: asyncio.sleep(0))
        yield Request(START_URL, self.parse, dont_filter=True)

    async def parse(self, response: Response, **_: Any) -> None:
        clients = [SourceClient(source, self.fetcher) for source in self.sources]
        self.task = asyncio.create_task(self.work(clients))
        while not self.task.done():
            if is_closing(self.crawler):
                self.task.cancel()
            wake_engine(self.crawler)
            await asyncio.wait([self.task], timeout=_TICK_SECONDS)
        for client in clients:
            client.close()
        self.hosts.pace.drop_all(ProblemError(STOPPED))

    def service_addresses(self) -> list[str]:
        return sample_addresses(self.sources)
