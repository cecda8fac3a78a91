"""Read a table's cells: put its phrases into columns, and join the lines of cells that wrap."""

import re
from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from pase_crawler.extraction.floats.geometry import centre, middle, shared_width
from pase_crawler.extraction.floats.grid import Phrase, column_gaps, cut_at_columns, phrase_rows
from pase_crawler.extraction.floats.page_view import PageView
from pase_crawler.extraction.text import join_lines
from pase_crawler.pdf.model import Box

_WORDY = re.compile(r"[^\W\d_]{3}")
_OPEN_END = re.compile(r"(?:[a-z]-|[,;/&±+(]|\b(?:of|and|or|the|in|for|with|to|by|from|a|on))$")
_NUMBER = re.compile(r"[−–-]?[\d.,]+[*∗]*")
_MAX_HEAD_LINES = 6


@dataclass(slots=True)
class _Cell:
    """One line of a cell."""

    text: str
    box: Box
    first_word_width: float
    last_column: int

    @property
    def is_number(self) -> bool:
        return self.text[:1] != "(" and not _WORDY.search(self.text)


@dataclass(slots=True)
class _TextLine:
    cells: dict[int, _Cell]
    """By their first columns."""
    level: float
    size: float


def read_cells(view: PageView, box: Box) -> list[list[str]]:
    rows = phrase_rows(view, box, bars=[bar for bar in view.bars if bar.within(box)])
    if not rows:
        return []
    gaps = column_gaps(rows)
    edges = [box.left, *((left + right) / 2 for left, right in gaps), box.right]
    rules = [
        rule for rule in view.rules + view.tints if box.top < middle(rule) < box.bottom and shared_width(rule, box) > 0
    ]
    lines = [_text_line(view, [part for phrase in row for part in cut_at_columns(phrase, gaps)], edges) for row in rows]
    table = _Table(lines, rules, edges)
    return [_texts(row, len(edges) - 1) for row in table.rows()]


def _text_line(view: PageView, phrases: Sequence[Phrase], edges: Sequence[float]) -> _TextLine:
    cells: dict[int, _Cell] = {}
    for phrase in phrases:
        inset = min(phrase.words[0].size, (phrase.right - phrase.left) / 2)
        first, last = (bisect(edges[1:-1], at) for at in (phrase.left + inset, phrase.right - inset))
        text = view.text_of(phrase.words)
        if cell := cells.get(first):
            cell.text, cell.box, cell.last_column = f"{cell.text} {text}", Box.around((cell.box, phrase.box)), last
        else:
            cells[first] = _Cell(text, phrase.box, phrase.words[0].box.width, last)
    words = [word for phrase in phrases for word in phrase.words]
    return _TextLine(cells, median(map(middle, words)), max(word.size for word in words))


def _texts(row: Sequence[_TextLine], count: int) -> list[str]:
    return [join_lines(line.cells[at].text for line in row if at in line.cells) for at in range(count)]


class _Table:
    def __init__(self, lines: list[_TextLine], rules: list[Box], edges: list[float]) -> None:
        self._lines, self._rules, self._edges = lines, rules, edges
        self._extents = [self._extent(column) for column in range(len(edges) - 1)]

    def rows(self) -> list[list[_TextLine]]:
        bands = self._bands()
        has_head = len(bands) > 1 and len(bands[0]) <= _MAX_HEAD_LINES
        rows: list[list[_TextLine]] = []
        for index, band in enumerate(bands):
            if index == 0 and has_head:
                rows += self._head_rows(band)
            elif len(bands) > 3 and self._is_one_row(band):
                rows.append(band)
            else:
                rows += self._body_rows(band)
        return rows

    def _extent(self, column: int) -> Box:
        cells = (line.cells.get(column) for line in self._lines)
        boxes = [cell.box for cell in cells if cell and cell.last_column == column]
        return Box.around(boxes or [Box(self._edges[column], 0, self._edges[column + 1], 0)])

    def _rules_between(self, one: _TextLine, other: _TextLine) -> list[Box]:
        return [rule for rule in self._rules if one.level < middle(rule) < other.level]

    def _is_ruled_off(self, upper: _TextLine, line: _TextLine, cells: list[_Cell]) -> bool:
        """Whether a rule between the two lines runs over one of the cells."""
        return any(shared_width(rule, cell.box) > 0 for rule in self._rules_between(upper, line) for cell in cells)

    def _bands(self) -> list[list[_TextLine]]:
        """The lines between the rules that cross the table. Under the head, a shorter rule is enough."""
        bands, width = [self._lines[:1]], self._edges[-1] - self._edges[0]
        for one, other in pairwise(self._lines):
            rules = self._rules_between(one, other)
            if max((rule.width for rule in rules), default=0) > (0.5 if len(bands) > 1 else 0.9) * width:
                bands.append([])
            bands[-1].append(other)
        return bands

    def _head_rows(self, band: list[_TextLine]) -> list[list[_TextLine]]:
        """The header's rows. A heading over several columns starts a row; other lines continue the one above."""
        for line, under in zip(band, [*band[1:], self._lines[len(band)]], strict=True):
            self._spread(line, self._rules_between(line, under))
        depths = [0] * len(self._extents)
        last: dict[int, tuple[_TextLine, _Cell]] = {}
        rows: list[list[_TextLine]] = []
        for line in band:
            for column, cell in line.cells.items():
                columns = range(column, cell.last_column + 1)
                above = last.get(column)
                depth = max((depths[at] for at in columns), default=0)
                if above and self._wraps_in_head(*above, line, column):
                    depth -= 1
                rows += [[] for _ in range(depth + 1 - len(rows))]
                rows[depth].append(_TextLine({column: cell}, line.level, line.size))
                for at in columns:
                    depths[at], last[at] = depth + 1, (line, cell)
        return rows

    def _wraps_in_head(self, upper: _TextLine, above: _Cell, line: _TextLine, column: int) -> bool:
        cell = line.cells[column]
        is_ruled_off = self._is_ruled_off(upper, line, [cell])
        return upper.cells.get(column) is above and above.last_column == cell.last_column and not is_ruled_off

    def _spread(self, line: _TextLine, rules: list[Box]) -> None:
        """Give each heading the columns that the rule under it spans, or else those over which it is centred."""
        for column, cell in list(line.cells.items()):
            start = max((other.last_column + 1 for at, other in line.cells.items() if at < column), default=0)
            end = min((at for at in line.cells if at > column), default=len(self._extents))
            own = [rule for rule in rules if shared_width(rule, cell.box) > 0 and rule.left > self._extents[0].right]
            under = [at for at, box in enumerate(self._extents) if own and own[0].left < centre(box) < own[0].right]
            if under and start <= under[0] <= column and under[-1] < end:
                first, last = under[0], under[-1]
            elif span := self._centred_span(cell, column, max(start, 1), end):
                first, last = span
            else:
                continue
            cell.last_column = last
            line.cells[first] = line.cells.pop(column)

    def _centred_span(self, cell: _Cell, column: int, start: int, end: int) -> tuple[int, int] | None:
        own = self._extents[column]
        if cell.last_column == column or abs(own.left - cell.box.left) < 1:
            return None
        spans = [(first, last) for first in range(start, column + 1) for last in range(cell.last_column, end)]
        centred = [
            (first, last)
            for first, last in spans
            if abs((self._extents[first].left + self._extents[last].right) / 2 - centre(cell.box)) < cell.box.height
        ]
        return max(centred, key=lambda span: span[1] - span[0], default=None)

    def _is_one_row(self, band: list[_TextLine]) -> bool:
        """In a table with many rules, a band is a row, unless it stacks numbers or full lines of short cells."""
        numbers = [at for line in band for at, cell in line.cells.items() if cell.is_number]
        stacked = len(numbers) - len(set(numbers))
        full = [line for line in band if len(line.cells) == len(self._extents) and not line.cells[0].text[:1].islower()]
        return stacked < max(len(band) / 2, 1) and len(full) < 2

    def _body_rows(self, band: list[_TextLine]) -> list[list[_TextLine]]:
        full = [
            other.level - one.level
            for one, other in pairwise(band)
            if len(other.cells) > len(self._extents) / 2 and 0 in other.cells
        ]
        row_step = median(full) if full else 0
        rows = [band[:1]]
        for line in band[1:]:
            if self._goes_on(rows[-1], line, row_step):
                rows[-1].append(line)
            else:
                rows.append([line])
        return rows

    def _goes_on(self, row: list[_TextLine], line: _TextLine, row_step: float) -> bool:
        above = {at: cell for earlier in row for at, cell in earlier.cells.items()}
        shared = [(at, above[at], cell) for at, cell in line.cells.items() if at in above]
        step = line.level - row[-1].level
        stacked = sum(
            upper.is_number and cell.is_number and not _OPEN_END.search(upper.text) for _, upper, cell in shared
        )
        if step < 0.8 * line.size:
            # A cell that is centred beside a taller one lies between that one's lines.
            return not stacked and (len(shared) < max(len(above), 2) * 0.7)
        if step > 1.7 * line.size or self._is_ruled_off(row[-1], line, [cell for _, _, cell in shared]):
            return False
        if step < row_step - 0.15 * line.size and len(line.cells) < len(above) and 2 * stacked < len(line.cells):
            return True
        if stacked or len(shared) < len(line.cells):
            return False
        wraps = [self._wraps(*pair) for pair in shared]
        if len(line.cells) == len(above):
            are_open = all(_OPEN_END.search(upper.text) or cell.text[:1] == "(" for _, upper, cell in shared)
            turn_lower = all(cell.text[:1].islower() and not upper.text[:1].islower() for _, upper, cell in shared)
            return are_open or (all(wraps) and turn_lower)
        return 2 * sum(wraps) >= len(wraps) and (0 not in line.cells or wraps[0])

    def _wraps(self, column: int, upper: _Cell, cell: _Cell) -> bool:
        # Standard errors are a row under the estimates.
        if _NUMBER.fullmatch(upper.text):
            return False
        if _OPEN_END.search(upper.text) or cell.text[:1] in "([":
            return True
        is_full = upper.box.width + cell.first_word_width + 3 > self._extents[column].width
        return is_full and (cell.text[:1].islower() or (column > 0 and len(upper.text) > 20))
