"""Say what the crawl is doing and how it went, in place of Scrapy's log, and have the reports written."""

import asyncio
import logging
import sys
from collections import Counter
from time import monotonic
from typing import TYPE_CHECKING, Protocol, Self

from scrapy import signals
from scrapy.crawler import Crawler

from pase_crawler.crawl.job import Job
from pase_crawler.crawl.outcome import Status
from pase_crawler.crawl.run import Run
from pase_crawler.reporting.folder import Result
from pase_crawler.terminal import printable

if TYPE_CHECKING:
    from pase_crawler.crawl.progress import ProgressBar

# They report each failed request, which the results explain better.
_NOISY_LOGGERS = (
    "scrapy.downloadermiddlewares.httpcompression",
    "scrapy.core.downloader",
    "scrapy.utils._download_handlers",
)
_MAX_LISTED = 12


class _Spider(Protocol):
    job: Job
    run: Run


class Summary:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._reasons: dict[str, Counter[str]] = {status: Counter() for status in Status}
        self._listed: dict[str, Result] = {}
        self._new, self._new_finds = Counter[str](), list[str]()
        self._bar: ProgressBar | None = None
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

    def _opened(self, spider: _Spider) -> None:
        job = spider.job
        sources = ", ".join(source.name for source in job.sources) or "none"
        _say(f"Looking for {_counted(len(job.records), 'paper')}. Sources: {sources}.")
        if sys.stderr.isatty():
            from pase_crawler.crawl.progress import ProgressBar

            self._bar = ProgressBar(len(job.records))

    def _count(self, item: Result, spider: _Spider) -> None:
        self._reasons[item["status"]][item["reason"]["code"] if item["reason"] else ""] += 1
        if item["id"] not in spider.run.remembered:
            self._new[item["status"]] += 1
            if item["status"] == Status.FOUND and len(self._new_finds) < _MAX_LISTED:
                self._new_finds.append(f"  {item['id']}  {item['title']}")
        if self._bar:
            found = self._reasons[Status.FOUND].total()
            self._bar.show(found, sum(map(Counter.total, self._reasons.values())) - found)
            if len(self._listed) <= _MAX_LISTED:
                self._listed[item["id"]] = item

    async def _closed(self, spider: _Spider, reason: str) -> None:
        job = spider.job
        if self._bar:
            self._bar.close()
        if len(self._listed) <= _MAX_LISTED:
            _say(
                *(
                    line
                    for record in job.records
                    if record.id in self._listed
                    for line in _entry(self._listed[record.id])
                )
            )
        _say(*self._totals(len(job.records), reason), *self._news(len(spider.run.remembered)))
        _say(f"Results: {job.folder.results_path}")
        if job.options.report:
            _say(*await asyncio.to_thread(self._publish, job))
        job.memory.close()

    def _news(self, remembered: int) -> list[str]:
        if not remembered:
            return []
        new = ", ".join(f"{count:,} {status}" for status, count in self._new.most_common()) or "nothing"
        more = ["  …"] if self._new[Status.FOUND] > len(self._new_finds) else []
        return [f"{remembered:,} from earlier runs. New in this run: {new}.", *self._new_finds, *more]

    def _totals(self, count: int, reason: str) -> list[str]:
        requests = _counted(self._crawler.stats.get_value("downloader/request_count", 0), "request")
        ending = "Finished" if reason == "finished" else f"Stopped early ({reason})"
        lines = [f"{ending}: {_counted(count, 'citation')} in {monotonic() - self._started:.0f} s, with {requests}."]
        for status, reasons in self._reasons.items():
            if reasons or status == Status.FOUND:
                causes = ", ".join(f"{code} {count}" for code, count in reasons.most_common() if code)
                lines.append(f"  {status:<11}{reasons.total():>6}" + (f"  ({causes})" if causes else ""))
        return lines

    def _publish(self, job: Job) -> list[str]:
        from pase_crawler.reporting.publish import publish

        published = publish(job.folder, job.source, job.bibliography)
        self._crawler.stats.set_value("pase/unwritten_reports", len(published.problems))
        return [f"{label + ':':<9}{path}" for label, path in published.paths.items()] + published.problems


def _entry(result: Result) -> tuple[str, str]:
    detail = result["reason"]["message"] if result["reason"] else result["file"] or result["url"]
    return f"{result['status']:<11}{result['id']}  {result['title'] or ''}", f"{'':<11}{detail}"


def _say(*lines: str) -> None:
    # Standard output may be carrying a feed.
    for line in lines:
        print(printable(line), file=sys.stderr, flush=True)


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
