"""Say how the search for a list of citations is going and how it went, in place of Scrapy's log."""

import sys
from collections import Counter
from time import monotonic
from typing import TYPE_CHECKING

from scrapy import signals
from scrapy.crawler import Crawler

from pase_crawler.crawl.outcome import Status
from pase_crawler.model.citation import BadRecord, Citation
from pase_crawler.reporting.folder import Result
from pase_crawler.terminal import counted, say

if TYPE_CHECKING:
    from pase_crawler.crawl.progress import ProgressBar

_MAX_LISTED = 12
_MAX_MISSES = 5


class Summary:
    def __init__(self, crawler: Crawler, records: list[Citation | BadRecord], sources: list[str]) -> None:
        self._crawler, self._records = crawler, records
        self._reasons: dict[str, Counter[str]] = {status: Counter() for status in Status}
        self._listed: dict[str, Result] = {}
        self._new, self._new_finds = Counter[str](), list[str]()
        self._misses: list[Result] = []
        self._repeats = 0
        self._bar: ProgressBar | None = None
        self._started = monotonic()
        self.remembered: set[str] = set()
        """The ids whose results come from the journal."""
        crawler.signals.connect(self._count, signals.item_scraped)
        say(f"Looking for {counted(len(records), 'paper')}. Sources: {', '.join(sources) or 'none'}.")
        if sys.stderr.isatty():
            from pase_crawler.crawl import progress

            self._bar = progress.ProgressBar(len(records))

    def _count(self, item: Result) -> None:
        self._reasons[item["status"]][item["reason"]["code"] if item["reason"] else ""] += 1
        self._repeats += bool(item["same_as"])
        if item["reason"] and not item["same_as"] and len(self._misses) <= _MAX_MISSES:
            self._misses.append(item)
        if item["id"] not in self.remembered:
            self._new[item["status"]] += 1
            if item["status"] == Status.FOUND and len(self._new_finds) < _MAX_LISTED:
                self._new_finds.append(f"  {item['id']}  {item['title']}")
        if self._bar:
            found = self._reasons[Status.FOUND].total()
            self._bar.show(found, sum(map(Counter.total, self._reasons.values())) - found)
            if len(self._listed) <= _MAX_LISTED:
                self._listed[item["id"]] = item

    def close(self, reason: str) -> None:
        if self._bar:
            self._bar.close()
        for result in self._worth_listing() if self._bar else ():
            say(*_entry(result))
        say(*self._totals(len(self._records), reason), *self._news(len(self.remembered)))
        if reason == "shutdown":
            say("Run the same command to go on.")

    def _worth_listing(self) -> list[Result]:
        """All of a short list, and of a longer one the misses if they are few."""
        if len(self._listed) <= _MAX_LISTED:
            return [self._listed[record.id] for record in self._records if record.id in self._listed]
        return self._misses if len(self._misses) <= _MAX_MISSES else []

    def _news(self, remembered: int) -> list[str]:
        if not remembered:
            return []
        new = ", ".join(f"{count:,} {status}" for status, count in self._new.most_common()) or "nothing"
        more = ["  …"] if self._new[Status.FOUND] > len(self._new_finds) else []
        label = " Newly found:" if self._new_finds else ""
        return [f"{remembered:,} from earlier runs. New in this run: {new}.{label}", *self._new_finds, *more]

    def _totals(self, count: int, reason: str) -> list[str]:
        requests = counted(self._crawler.stats.get_value("downloader/request_count", 0), "request")
        ending = "Finished" if reason == "finished" else f"Stopped early ({reason})"
        lines = [f"{ending}: {counted(count, 'citation')} in {monotonic() - self._started:.0f} s, with {requests}."]
        for status, reasons in self._reasons.items():
            if reasons or status == Status.FOUND:
                causes = ", ".join(f"{code} {count}" for code, count in reasons.most_common() if code)
                lines.append(f"  {status:<11}{reasons.total():>6}" + (f"  ({causes})" if causes else ""))
        if self._repeats:
            lines.append(
                f"  Of these, {counted(self._repeats, 'record')} only repeated another; see same_as in the table."
            )
        return lines


def _entry(result: Result) -> tuple[str, str]:
    detail = result["reason"]["message"] if result["reason"] else result["file"] or result["url"]
    return f"{result['status']:<11}{result['id']}  {result['title'] or ''}", f"{'':<11}{detail}"
