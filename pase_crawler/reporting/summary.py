"""Say how the search for a list of citations is going and how it went, in place of Scrapy's log."""

import logging
import sys
from collections import Counter
from heapq import nlargest
from time import monotonic

from pase_crawler.model.result import Result, Status, code_of
from pase_crawler.terminal import counted, say

logger = logging.getLogger(__name__)
_MAX_LISTED = 12
_MAX_MISSES = 5
_NOTICEABLE_SECONDS = 30
Queues = dict[str, tuple[int, float, float]]
"""For each host or source: the requests that wait, the seconds between two, and the seconds until the next."""


class Summary:
    def __init__(self, total: int, sources: list[str]) -> None:
        self._total, self._started, self._statuses = total, monotonic(), Counter[str]()
        self._new: set[str] = set()
        say(f"Looking for {counted(total, 'paper')}. Sources: {', '.join(sources) or 'none'}.")
        self._bar = _ProgressBar(total) if sys.stderr.isatty() else None

    def count(self, result: Result, *, is_new: bool) -> None:
        self._statuses[result["status"]] += 1
        self._new.update([result["id"]] if is_new else ())
        if self._bar:
            self._bar.show(found := self._statuses[Status.FOUND], self._statuses.total() - found)

    def close(self, results: list[Result], reason: str, requests: int) -> None:
        if self._bar:
            self._bar.close()
            # All of a short list, and of a longer one the misses if they are few.
            misses = [result for result in results if result["reason"] and not result["same_as"]]
            for result in results if len(results) <= _MAX_LISTED else misses if len(misses) <= _MAX_MISSES else ():
                say(*_entry(result))
        ending = "Finished" if reason == "finished" else f"Stopped early ({reason})"
        seconds = monotonic() - self._started
        say(f"{ending}: {counted(self._total, 'citation')} in {seconds:.0f} s, with {counted(requests, 'request')}.")
        for status in Status:
            codes = Counter(code_of(result) for result in results if result["status"] == status)
            if codes or status == Status.FOUND:
                causes = ", ".join(f"{code} {count}" for code, count in codes.most_common() if code)
                say(f"  {status:<11}{codes.total():>6}" + (f"  ({causes})" if causes else ""))
        if repeats := sum(bool(result["same_as"]) for result in results):
            say(f"  Of these, {counted(repeats, 'record')} only repeated another; see same_as in the table.")
        if remembered := len(results) - len(new := [result for result in results if result["id"] in self._new]):
            news = ", ".join(f"{count:,} {name}" for name, count in Counter(one["status"] for one in new).most_common())
            finds = [f"  {one['id']}  {one['title']}" for one in new if one["status"] == Status.FOUND]
            label = " Newly found:" if finds else ""
            say(f"{remembered:,} from earlier runs. New in this run: {news or 'nothing'}.{label}")
            say(*finds[:_MAX_LISTED], *(["  …"] if finds[_MAX_LISTED:] else ()))
        if reason == "shutdown":
            say("Run the same command to go on.")


def _entry(result: Result) -> tuple[str, str]:
    detail = result["reason"]["message"] if result["reason"] else result["file"] or result["url"]
    return f"{result['status']:<11}{result['id']}  {result['title'] or ''}", f"{'':<11}{detail}"


class _ProgressBar:
    def __init__(self, total: int) -> None:
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TimeElapsedColumn, TimeRemainingColumn

        counts = "[green]{task.fields[found]:,} found[/]  [yellow]{task.fields[missed]:,} missed[/]  "
        left = "{task.remaining:,} left"
        columns = (BarColumn(None), counts + left, TimeElapsedColumn(), "spent,", TimeRemainingColumn(), "to go")
        self._bar = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False, expand=True)
        self._task = self._bar.add_task("", total=total, found=0, missed=0)
        self._screen = sys.stderr
        self._handlers = [each for each in logging.root.handlers if getattr(each, "stream", None) is self._screen]
        self._bar.start()
        self._log_to(sys.stderr)

    def show(self, found: int, missed: int) -> None:
        self._bar.update(self._task, completed=found + missed, found=found, missed=missed)

    def close(self) -> None:
        self._log_to(self._screen)
        self._bar.stop()

    def _log_to(self, stream: object) -> None:
        """While the bar shows, standard error is a stand-in that prints above it."""
        for handler in self._handlers:
            if isinstance(handler, logging.StreamHandler):
                handler.setStream(stream)


def name_bottleneck(queues: Queues, told: set[str]) -> None:
    """Say once for each host or source that its pace is what sets the time left."""
    waits = nlargest(2, ((pause + count * delay, name) for name, (count, delay, pause) in queues.items()))
    (seconds, name), (next_longest, _) = [*waits, (0, ""), (0, "")][:2]
    if seconds >= max(_NOTICEABLE_SECONDS, 2 * next_longest) and name not in told:
        told.add(name)
        count, delay, pause = queues[name]
        rule = f"asked for a pause of {pause:.0f} s" if pause > 2 * delay else f"allows one request in {delay:.3g} s"
        left = f"{seconds / 60:.0f} min" if seconds >= 90 else f"{seconds:.0f} s"
        logger.warning(
            "%s sets the time left: it %s, and with %d waiting that is at least %s.", name, rule, count, left
        )
