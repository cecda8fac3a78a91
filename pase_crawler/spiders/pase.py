"""`scrapy crawl pase -a citations=FILE`"""

from collections.abc import AsyncIterator
from functools import cached_property
from typing import Any, Self

from scrapy import Spider
from scrapy.crawler import Crawler

from pase_crawler.crawl.job import Job
from pase_crawler.crawl.run import Run


class PaseSpider(Spider):
    """Finds, checks and saves an open copy of each citation."""

    name = "pase"

    def __init__(self, job: Job) -> None:
        super().__init__()
        self.job = job

    @classmethod
    def from_crawler(cls, crawler: Crawler, *_: Any, **arguments: Any) -> Self:
        """The crawl command has loaded the job already; a program that runs the spider itself has not."""
        job = arguments.get("_loaded_job") or Job.load(arguments, crawler.settings)
        return super().from_crawler(crawler, job)

    @cached_property
    def run(self) -> Run:
        return Run(self.job, self.crawler)

    async def start(self) -> AsyncIterator[Any]:
        """The run schedules its own requests and delivers its own results. This keeps the spider open meanwhile."""
        await self.run.wait()
        return
        yield
