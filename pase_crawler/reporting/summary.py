"""Say how the search for a list of citations is going and how it went, in place of Scrapy's log."""

import logging
import sys
from collections import Counter
from textwrap import wrap
from time import monotonic
from typing import Any

from pase_crawler.model.causes import Cause
from pase_crawler.model.result import Result, Status, code_of, companions_of
from pase_crawler.reporting.forecast import duration
from pase_crawler.terminal import counted, say

_MAX_LISTED = 12
_MAX_MISSES = 5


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
            done, found = self._statuses.total(), self._statuses[Status.FOUND]
            self._bar.show(completed=done, found=found, missed=done - found)

    def show_time_left(self, seconds: float) -> None:
        if self._bar:
            self._bar.show(to_go=f", about {duration(seconds)} to go")

    def close(self, results: list[Result], reason: str, requests: int) -> None:
        if self._bar:
            self._bar.close()
            # All of a short list, and of a longer one the misses if they are few.
            misses = [result for result in results if result["reason"] and not result["same_as"]]
            for result in results if len(results) <= _MAX_LISTED else misses if len(misses) <= _MAX_MISSES else ():
                say(*_entry(result, self._bar.width))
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
        if retracted := sum(result.get("retracted", False) for result in results):
            say(f"  Retracted: {retracted:,}; see the report.")
        if line := _companions(results):
            say(line)
        if remembered := len(results) - len(new := [result for result in results if result["id"] in self._new]):
            news = ", ".join(f"{count:,} {name}" for name, count in Counter(one["status"] for one in new).most_common())
            finds = [f"  {one['id']}  {one['title']}" for one in new if one["status"] == Status.FOUND]
            label = " Newly found:" if finds else ""
            say(f"{remembered:,} from earlier runs. New in this run: {news or 'nothing'}.{label}")
            say(*finds[:_MAX_LISTED], *(["  …"] if finds[_MAX_LISTED:] else ()))
        if reason == "shutdown":
            say("Run the same command to go on.")


def _companions(results: list[Result]) -> str:
    """Nothing unless some were asked for."""
    entries = {one["url"]: one for result in results for one in companions_of(result)}.values()
    tried = [one for one in entries if not one["reason"] or one["reason"]["code"] != Cause.NOT_CHECKED]
    kept = Counter(one["status"] for one in tried if one["path"])
    counts = f"{kept.total():,} kept ({kept[Status.UNVERIFIED]:,} unverified), {len(tried) - kept.total():,} not kept"
    return f"  Slides, posters and supplements: {counts}." if tried else ""


def _entry(result: Result, width: int) -> list[str]:
    """A URL or a path stays whole, so that it can be clicked or copied."""
    details = [result["file"] or result["url"]]
    if why := result["reason"]:
        details = [*wrap(why["message"], max(width - 11, 1), break_long_words=False, break_on_hyphens=False)]
    heading = f"{result['status']:<11}{result['id']}  {result['title'] or ''}"
    return [heading, *(f"{'':<11}{line}" for line in details)]


class _ProgressBar:
    def __init__(self, total: int) -> None:
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TimeElapsedColumn

        counts = "[green]{task.fields[found]:,} found[/]  [yellow]{task.fields[missed]:,} missed[/]  "
        left = "{task.remaining:,} left"
        columns = (BarColumn(None), counts + left, TimeElapsedColumn(), "spent{task.fields[to_go]}")
        self._bar = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False, expand=True)
        self._task = self._bar.add_task("", total=total, found=0, missed=0, to_go="")
        self._screen = sys.stderr
        self._handlers = [each for each in logging.root.handlers if getattr(each, "stream", None) is self._screen]
        self._bar.start()
        self._log_to(sys.stderr)

    @property
    def width(self) -> int:
        return self._bar.console.width

    def show(self, **values: Any) -> None:
        self._bar.update(self._task, **values)

    def close(self) -> None:
        self._log_to(self._screen)
        self._bar.stop()

    def _log_to(self, stream: object) -> None:
        """While the bar shows, standard error is a stand-in that prints above it."""
        for handler in self._handlers:
            if isinstance(handler, logging.StreamHandler):
                handler.setStream(stream)
