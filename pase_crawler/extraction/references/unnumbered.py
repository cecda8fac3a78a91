"""Split a list without numbers. The wording suggests where entries start, and the layout that agrees best decides."""

import re
from collections.abc import Iterator, Sequence
from enum import IntEnum
from itertools import pairwise
from typing import NamedTuple

from pase_crawler.extraction.layout import Layout
from pase_crawler.extraction.references.entries import PrintedReference, make_entry
from pase_crawler.extraction.references.rows import ListRow, blocks, has_size, line_step, main_size, step
from pase_crawler.references import wording

_LABEL = re.compile(rf"(?P<label>\[[^\[\]]{{1,90}}\]|[{wording.BULLETS}])\s*")
_SAMPLED_ROWS = 60


class _Way(IntEnum):
    """How a list marks the start of an entry. The value is the index in `_Signs`."""

    HANGING = 0
    INDENTED = 1
    SPACED = 2
    WORDING = 3


class _Signs(NamedTuple):
    """Whether each way of marking the start of an entry points to a row. None is for a way that cannot tell."""

    hanging: bool | None
    indented: bool | None
    spaced: bool | None
    wording: bool


def unnumbered_entries(rows: Sequence[ListRow], layout: Layout) -> list[PrintedReference]:
    """The list that starts at the first row, up to where its entries stop looking like references."""
    size = main_size(rows[:6])
    fitting = [row for row in rows if has_size(row, size) and not wording.is_list_heading(row.text)]
    if not fitting:
        return []
    usual_step = line_step(fitting[:_SAMPLED_ROWS])
    entries: list[PrintedReference] = []
    is_interrupted, last_page = False, rows[0].page
    for group in _groups(fitting, usual_step):
        if group[0].page > last_page + 3:
            break
        entry = make_entry(group, _LABEL, usual_step, layout, is_doubtful=len(group) > 12)
        is_interrupted |= bool(entries) and group[0].place > entries[-1].last_place + 1
        if wording.is_surely_reference(entry.text) or (not is_interrupted and _is_passable(entry)):
            entries.append(entry)
            is_interrupted, last_page = False, entry.page
        elif entry.label and wording.may_be_reference(entry.text) and entries and entries[-1].label:
            entries.append(entry)
        else:
            is_interrupted = True
    return entries


def _is_passable(entry: PrintedReference) -> bool:
    return wording.may_be_reference(entry.text) and not wording.CAPTION.match(entry.text)


def _groups(rows: list[ListRow], usual_step: float) -> Iterator[list[ListRow]]:
    signs = list(_signs(rows, usual_step))
    way = _best_way(signs[:_SAMPLED_ROWS])
    is_labelled = rows[0].text[0] in f"[{wording.BULLETS}"
    starts = [0]
    for at, (row, sign) in enumerate(zip(rows, signs, strict=True)):
        if is_labelled:
            is_start = row.text[0] == rows[0].text[0] and (sign.hanging is not False or way is not _Way.HANGING)
        else:
            is_start = sign.wording if sign[way] is None else bool(sign[way])
        if at and is_start:
            starts.append(at)
    return (rows[start:end] for start, end in pairwise([*starts, len(rows)]))


def _best_way(signs: list[_Signs]) -> _Way:
    def agreement(way: _Way) -> float:
        """The F1 score of the way against the wording."""
        told = [(sign[way], sign.wording) for sign in signs if sign[way] is not None]
        hits = sum(bool(said and worded) for said, worded in told)
        return 2 * hits / (1 + sum(bool(said) + worded for said, worded in told))

    # Spacing is stretched to fill a column, so an indent is the safer sign.
    penalties = {_Way.HANGING: 0, _Way.INDENTED: 0, _Way.SPACED: 0.15}
    best = max(penalties, key=lambda way: agreement(way) - penalties[way])
    return best if agreement(best) > 0.45 else _Way.WORDING


def _signs(rows: list[ListRow], usual_step: float) -> Iterator[_Signs]:
    last: ListRow | None = None
    last_right = 0.0
    for block in blocks(rows, 3.2 * usual_step):
        margin, right = _margin(block), max(row.line.right for row in block)
        for row in block:
            is_indented = None if margin is None else row.line.left - margin > 0.35 * row.line.size
            is_hanging = None if is_indented is None else not is_indented or row.text.startswith(", ")
            is_spaced = step(last, row) > 1.17 * usual_step if last and row is not block[0] else None
            yield _Signs(is_hanging, is_indented, is_spaced, _reads_as_start(row, last, last_right))
            last, last_right = row, right


def _margin(block: list[ListRow]) -> float | None:
    """The left edge of a block in which some rows are indented."""
    size = block[0].line.size
    lefts = sorted(row.line.left for row in block)
    middle = lefts[len(lefts) // 2]
    near = [left for left in lefts if abs(left - middle) < 6 * size]
    # Of three edges, the outermost may be that of a stray line.
    if len(near) > 8 and near[1] - near[0] > 0.35 * size and near[-2] - near[1] > 0.35 * size:
        del near[0]
    return near[0] if near[-1] - near[0] > 0.35 * size else None


def _reads_as_start(row: ListRow, last: ListRow | None, right: float) -> bool:
    if last is None or _LABEL.match(row.text):
        return True
    is_short = last.line.right < right - 3 * last.line.size
    is_closed = not wording.is_unfinished(last.text) and (is_short or not last.text[-1].isalpha())
    if not is_closed:
        return False
    has_date = bool(re.search(r"\b(?:19|20)\d\d|\b[A-Z]\.|, [A-Z]\w+ [A-Z]", row.text))
    return wording.starts_with_name(row.text) and (is_short or has_date)
