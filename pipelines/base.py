"""What the pipelines share."""

from typing import Self

from scrapy.crawler import Crawler

from pase_crawler.crawl.job import Job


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
