"""What the spiders share."""

import logging
from collections.abc import AsyncIterator, Mapping
from functools import cached_property
from typing import Any, ClassVar, Self

from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.settings import BaseSettings

from pase_crawler.configuration import text
from pase_crawler.crawl.job import Job
from pase_crawler.crawl.run import Run

# They report each failed request, which the results explain better.
_NOISY_LOGGERS = (
    "scrapy.downloadermiddlewares.httpcompression",
    "scrapy.core.downloader",
    "scrapy.utils._download_handlers",
)


def _is_not_about_a_certificate(record: logging.LogRecord) -> bool:
    """Twisted logs a traceback for one that names no host. The result says `bad_certificate`."""
    return not record.getMessage().startswith("while verifying certificate")


class JobSpider(Spider):
    """With `REDIS_URL` set and no input of its own, it is a worker."""

    input_argument: ClassVar[str]
    own_job: ClassVar[type[Job]]

    def __init__(self, job: Job) -> None:
        super().__init__()
        self.job = job

    @classmethod
    def load_job(cls, arguments: Mapping[str, object], settings: BaseSettings) -> Job:
        if text(settings, "REDIS_URL") and cls.input_argument not in arguments:
            from pase_crawler.fleet.worker import WorkerJob

            return WorkerJob(arguments, settings)
        return cls.own_job(arguments, settings)

    @classmethod
    def from_crawler(cls, crawler: Crawler, *_: Any, **arguments: Any) -> Self:
        """The crawl command has loaded the job already; a program that runs the spider itself has not."""
        if crawler.settings["LOG_LEVEL"] not in ("DEBUG", "INFO", logging.DEBUG, logging.INFO):
            for name in _NOISY_LOGGERS:
                logging.getLogger(name).setLevel(logging.CRITICAL)
            logging.getLogger("twisted").addFilter(_is_not_about_a_certificate)
        return super().from_crawler(crawler, arguments.get("_loaded_job") or cls.load_job(arguments, crawler.settings))

    @cached_property
    def run(self) -> Run:
        return self.job.start(self.crawler)

    async def start(self) -> AsyncIterator[Any]:
        """The run schedules its own requests and delivers its own results. This keeps the spider open meanwhile."""
        await self.run.wait()
        return
        yield
