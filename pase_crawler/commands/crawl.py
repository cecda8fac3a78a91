"""`scrapy crawl`, with bad input reported in one sentence and a truthful exit code."""

import argparse
import gc
import logging

from scrapy.commands import crawl
from scrapy.crawler import AsyncCrawlerProcess, Crawler, CrawlerProcessBase
from scrapy.settings import Settings

from pase_crawler.crawl.job import Job
from pase_crawler.errors import BAD_INPUT, STOPPED_EARLY, InputError
from pase_crawler.spiders.base import JobSpider
from pase_crawler.terminal import say

_OBJECTS_BETWEEN_COLLECTIONS = 50_000


class Command(crawl.Command):
    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        assert self.settings is not None and self.crawler_process
        loader = self.crawler_process.spider_loader
        spider = loader.load(args[0]) if len(args) == 1 and args[0] in loader.list() else None
        if not spider or not issubclass(spider, JobSpider):
            super().run(args, opts)
            return
        try:
            job = spider.load_job(opts.spargs, self.settings)
        except InputError as error:
            say(str(error))
            self.exitcode = BAD_INPUT
            return
        self.exitcode = _run(self.crawler_process, self._create_crawler(spider), job)


def crawl_with(settings: Settings, job: Job) -> int:
    """Run the `pase` spider, and return the exit code."""
    process = AsyncCrawlerProcess(settings)
    return _run(process, process.create_crawler("pase"), job)


def _run(process: CrawlerProcessBase, crawler: Crawler, job: Job) -> int:
    process.crawl(crawler, _loaded_job=job)
    # Scrapy would make a record of every request, only for the handler to drop it.
    logging.getLogger("scrapy").setLevel(crawler.settings["LOG_LEVEL"])
    # Each full collection would walk all the modules and cached pages, and a crawl makes few cycles.
    gc.freeze()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    process.start()
    return STOPPED_EARLY if process.bootstrap_failed or not job.went_well(crawler.stats.get_stats()) else 0
