"""`scrapy crawl`, which reports bad input in one sentence and exits with a code that says how it went."""

import argparse
import gc
import logging
from collections.abc import Mapping
from typing import cast

# These two inspect every frame of the stack, which takes 0.2 s longer from deep in a chain of imports.
import scrapy.core.downloader.tls

# isort: split
import scrapy.core.downloader.contextfactory  # noqa: F401
from scrapy.commands import crawl
from scrapy.crawler import AsyncCrawlerProcess, CrawlerProcessBase
from scrapy.settings import Settings

from pase_crawler.errors import BAD_INPUT, STOPPED_EARLY, InputError
from pase_crawler.spiders.base import TaskSpider
from pase_crawler.terminal import say

_OBJECTS_BETWEEN_COLLECTIONS = 20_000


class Command(crawl.Command):
    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        assert self.crawler_process
        loader = self.crawler_process.spider_loader
        kind = loader.load(args[0]) if len(args) == 1 and args[0] in loader.list() else None
        if not kind or not issubclass(kind, TaskSpider):
            super().run(args, opts)
            return
        try:
            self.exitcode = _run(self.crawler_process, args[0], opts.spargs)[0]
        except InputError as error:
            say(str(error))
            self.exitcode = BAD_INPUT


def crawl_with(name: str, settings: Settings, arguments: Mapping[str, object]) -> tuple[int, TaskSpider]:
    """Run the named spider, and return the exit code and the spider. Raises `InputError` before any request."""
    return _run(AsyncCrawlerProcess(settings), name, arguments)


def _run(process: CrawlerProcessBase, name: str, arguments: Mapping[str, object]) -> tuple[int, TaskSpider]:
    crawler = process.create_crawler(name)
    spider = cast(TaskSpider, crawler.spidercls.from_crawler(crawler, **arguments))
    process.crawl(crawler, _spider=spider)
    # Scrapy would make a record of every request, only for the handler to drop it.
    logging.getLogger("scrapy").setLevel(crawler.settings["LOG_LEVEL"])
    # Each full collection would walk all the modules and cached pages.
    gc.freeze()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    process.start()
    return 0 if spider.tasks.went_well and not (process.bootstrap_failed or spider.has_gaps) else STOPPED_EARLY, spider
