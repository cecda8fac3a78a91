"""Say what the crawl is doing and how it went, in place of Scrapy's log."""

import logging
import sys
from collections import Counter
from time import monotonic
from typing import Any, Self

from scrapy import Spider, signals
from scrapy.crawler import Crawler

from pase_crawler.crawl.job import Job
from pase_crawler.crawl.outcome import Status

# They report each failed request, which the results explain better.
_NOISY_LOGGERS = (
    "scrapy.downloadermiddlewares.robotstxt",
    "scrapy.downloadermiddlewares.httpcompression",
    "scrapy.core.downloader",
    "scrapy.utils._download_handlers",
)


class Summary:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._reasons: dict[str, Counter[str]] = {status: Counter() for status in Status}
        self._started = monotonic()
        crawler.signals.connect(self._opened, signals.spider_opened)
        crawler.signals.connect(self._count, signals.item_scraped)
        crawler.signals.connect(self._closed, signals.spider_closed)
        if crawler.settings["LOG_LEVEL"] not in ("DEBUG", "INFO", logging.DEBUG, logging.INFO):
            for name in _NOISY_LOGGERS:
                logging.getLogger(name).setLevel(logging.CRITICAL)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def _opened(self, spider: Spider) -> None:
        job: Job = spider.job  # type: ignore[attr-defined]
        sources = ", ".join(source.name for source in job.sources) or "none"
        self._say(f"Looking for {_counted(len(job.records), 'paper')}. Sources: {sources}.")

    def _count(self, item: dict[str, Any]) -> None:
        self._reasons[item["status"]][item["reason"]["code"] if item["reason"] else ""] += 1

    def _closed(self, spider: Spider, reason: str) -> None:
        job: Job = spider.job  # type: ignore[attr-defined]
        requests = _counted(self._crawler.stats.get_value("downloader/request_count", 0), "request")
        ending = "Finished" if reason == "finished" else f"Stopped early ({reason})"
        citations, seconds = _counted(len(job.records), "citation"), monotonic() - self._started
        lines = [f"{ending}: {citations} in {seconds:.0f} s, with {requests}."]
        for status, reasons in self._reasons.items():
            if reasons or status == Status.FOUND:
                causes = ", ".join(f"{code} {count}" for code, count in reasons.most_common() if code)
                lines.append(f"  {status:<11}{reasons.total():>6}" + (f"  ({causes})" if causes else ""))
        lines.append(f"Results: {job.folder / 'results.jsonl'}")
        self._say("\n".join(lines))

    def _say(self, text: str) -> None:
        # Standard output may be carrying a feed.
        print(text, file=sys.stderr, flush=True)


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
