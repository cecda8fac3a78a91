"""What the pipelines share."""

import logging
from typing import Self

from scrapy.crawler import Crawler
from scrapy.utils.defer import deferred_from_coro

from pase_crawler.crawl.job import Job

logger = logging.getLogger(__name__)


class Pipeline:
    """Each pipeline works on one kind of item and passes the others on."""

    def __init__(self, crawler: Crawler) -> None:
        self.crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    @property
    def job(self) -> Job:
        job: Job = self.crawler.spider.job  # type: ignore[union-attr]
        return job

    def give_up(self, why: str) -> None:
        """Stop the crawl, as what it finds cannot be kept."""
        if not self.crawler.stats.get_value("pase/gave_up"):
            self.crawler.stats.set_value("pase/gave_up", True)
            logger.error("Stopping, because %s. Make room, and the same command will go on from here.", why)
            deferred_from_coro(self.crawler.engine.close_spider_async(reason="cannot_write"))
