"""Where a page's columns of running text stand."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache
from statistics import mode
from typing import NamedTuple

from pase_crawler.extraction.floats.page_view import PageView
from pase_crawler.pdf.model import Box, Line

_LONG_LINE = 30
_RUNNING = re.compile(r" [^\W\d]{2,12} [^\W\d]{2,12} [^\W\d]{2}|[\u3040-\ud7ff]{8}")
_MIN_LINES, _MIN_NARROW_LINES = 3, 8
# Facing pages may have different margins, so those on the same side come first.
_NEARBY = (0, -2, 2, -4, 4, -1, 1, -3, 3)


class Column(NamedTuple):
    left: float
    right: float


class Columns:
    def __init__(self, views: Sequence[PageView]) -> None:
        self._views, self._own = views, cache(_own_columns)

    def of(self, view: PageView) -> list[Column]:
        """A page's columns, from left to right. Where it has little text, those of the pages around it are used."""
        found: list[Column] = []
        for index in (view.index + step for step in _NEARBY):
            if 0 <= index < len(self._views) and sum(right - left for left, right in found) < 0.55 * view.box.width:
                found += [
                    one
                    for one in self._own(self._views[index])
                    if all(one.right < other.left or other.right < one.left for other in found)
                ]
        return sorted(found) or [Column(*Box.around(line.box for line in view.lines)[::2])]


def _own_columns(view: PageView) -> list[Column]:
    long = [line for line in view.lines if len(line.text) > _LONG_LINE and line.size > 0.75 * view.body.size]
    long = [line for line in long if _RUNNING.search(line.text)]
    widths = Counter(round((line.right - line.left) / 8) * 8 for line in long)
    usual = max(widths, key=lambda width: (widths[width] + widths[width - 8]) * width, default=0)
    groups: list[list[Line]] = []
    for line in sorted(long, key=lambda line: line.left):
        if 0.92 * usual - 4 < line.right - line.left < 1.1 * usual + 4:
            if not groups or line.left > groups[-1][0].right:
                groups.append([])
            groups[-1].append(line)
    # A few narrow lines are a quotation or a list.
    enough = _MIN_LINES if usual > 0.95 * view.body.width - 8 else _MIN_NARROW_LINES
    is_wide = usual > 1.5 * view.body.width
    return [_column(lines) for lines in groups if len(lines) >= enough or is_wide]


def _column(lines: list[Line]) -> Column:
    rights = sorted(line.right for line in lines)
    return Column(mode(round(line.left) for line in lines), rights[4 * len(rights) // 5])
