"""A live progress bar, on a terminal."""

import logging
import sys

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn, TimeRemainingColumn


class ProgressBar:
    def __init__(self, total: int) -> None:
        counts = (
            "[green]{task.fields[found]:,} found[/]  [yellow]{task.fields[missed]:,} missed[/]  {task.remaining:,} left"
        )
        columns = (
            BarColumn(None),
            TextColumn(counts),
            TimeElapsedColumn(),
            TextColumn("spent,"),
            TimeRemainingColumn(),
            TextColumn("to go"),
        )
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
