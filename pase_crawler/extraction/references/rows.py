"""The lines of a reference list, and how they stand to each other across columns and pages."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from pase_crawler.pdf.model import Box, Line

_LONE_LABEL = re.compile(r"\[[\w+ ]{1,12}\]|\d{1,3}\.")
_MAX_LABELS = 200
_NAME_IN_CAPITALS = re.compile(r"[A-Z]{2}, [A-Z]|[A-Z]\. [A-Z]{3}")


class ListRow(NamedTuple):
    place: int
    """Its position among all the rows of the document."""
    page: int
    line: Line

    @property
    def text(self) -> str:
        return self.line.text


def joined_by_row(lines: Sequence[Line]) -> list[Line]:
    """Join what stands side by side in one column: a label and its entry, or the words of a stretched line."""
    whole: list[Line] = []
    for line in _with_labels_in_place(lines):
        last = whole[-1] if whole else line
        is_beside = whole and line.left > last.right and abs(last.bottom - line.bottom) < 0.5 * line.size
        if is_beside and line.left - last.right < (5 if len(last.text) < 15 else 1.2) * line.size:
            edges = Box.around((last.box, line.box))._asdict()
            whole[-1] = line._replace(text=f"{last.text} {line.text}", **edges)
        else:
            whole.append(line)
    return whole


def _with_labels_in_place(lines: Sequence[Line]) -> Sequence[Line]:
    """A word processor may draw all of a list's labels before or after its entries."""
    labels = [at for at, line in enumerate(lines) if _LONE_LABEL.fullmatch(line.text)]
    if not labels:
        return lines
    places: list[float] = list(range(len(lines)))
    for at in labels[:_MAX_LABELS]:
        label = lines[at]
        beside = (
            other
            for other, line in enumerate(lines)
            if abs(line.bottom - label.bottom) < 0.5 * line.size and 0 < line.left - label.right < 5 * line.size
        )
        if (entry := next(beside, None)) is not None:
            places[at] = entry - 0.5
    return [lines[at] for at in sorted(range(len(lines)), key=places.__getitem__)]


def main_size(rows: Sequence[ListRow]) -> float:
    sizes = Counter[float]()
    for row in rows:
        sizes[row.line.size] += sum(map(str.islower, row.text))
    return max(sizes, key=lambda size: sizes[size])


def has_size(row: ListRow, size: float) -> bool:
    """Addresses and small capitals are often set a little smaller than the text around them."""
    if row.line.size == size:
        return True
    is_link = "/" in row.text and row.text.count(" ") < 4
    least = 0.72 if is_link or _NAME_IN_CAPITALS.search(row.text) else 0.87
    return least * size <= row.line.size <= (1.2 if is_link else 1.08) * size


def is_under(row: ListRow, above: ListRow) -> bool:
    """Whether the two are in one column, however far apart."""
    reach = 6 * row.line.size
    is_in_line = row.line.left < above.line.right + reach and above.line.left < row.line.right + reach
    return row.page == above.page and row.line.bottom > above.line.bottom - row.line.size and is_in_line


def step(above: ListRow, row: ListRow) -> float:
    """A tall symbol moves only one edge of a line."""
    return min(row.line.bottom - above.line.bottom, row.line.top - above.line.top)


def line_step(rows: Sequence[ListRow]) -> float:
    """The distance between the lines of one entry."""
    steps = sorted(step(*pair) for pair in pairwise(rows) if is_under(pair[1], pair[0]))
    steps = [one for one in steps if one > 0.7 * rows[0].line.size]
    return steps[len(steps) // 5] if steps else 1.2 * rows[0].line.size


def blocks(rows: Sequence[ListRow], widest_step: float) -> list[list[ListRow]]:
    """Cut where the column changes or a gap opens."""
    found: list[list[ListRow]] = []
    for row in rows:
        if not found or not is_under(row, found[-1][-1]) or step(found[-1][-1], row) > widest_step:
            found.append([])
        found[-1].append(row)
    return found
