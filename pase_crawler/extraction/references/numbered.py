"""Split a list by following its numbers."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence

from pase_crawler.extraction.layout import Layout
from pase_crawler.extraction.references.entries import PrintedReference, make_entry
from pase_crawler.extraction.references.rows import ListRow, has_size, line_step, main_size
from pase_crawler.references.wording import (
    NUMBER_STYLES,
    is_list_heading,
    is_surely_reference,
    label_of,
    starts_with_name,
)

_NEAR_ROWS = 25
_MAX_MISSING = 3
# Unlike "3." or "(3)", "[3]" seldom starts a line of other text.
_BRACKETED = NUMBER_STYLES[0]


def numbered_entries(rows: Sequence[ListRow], layout: Layout) -> list[PrintedReference]:
    """The list whose first label is in the first row."""
    label = label_of(rows[0].text)
    if not label:
        return []
    style, first_number = label
    starts = _starts(rows, style, first_number)
    size = main_size([row for start in starts for row in rows[start : start + (2 if len(starts) > 3 else 1)]])
    groups = [
        [rows[start], *(row for row in rows[start + 1 : end] if has_size(row, size) and not is_list_heading(row.text))]
        for start, end in zip(starts, [*starts[1:], starts[-1] + 4 * _NEAR_ROWS], strict=True)
    ]
    usual_step = line_step([row for group in groups for row in group[:3]])
    return [make_entry(group, style, usual_step, layout, group is groups[-1] or len(group) > 15) for group in groups]


def _starts(rows: Sequence[ListRow], style: re.Pattern[str], number: int) -> list[int]:
    places: dict[int, list[int]] = defaultdict(list)
    for at, row in enumerate(rows):
        if found := style.match(row.text):
            places[int(found["number"])].append(at)
    # After a second list has begun, the numbers are its own.
    restart = next((at for at in places[1] if at and _is_convincing(rows, at, style)), len(rows))
    starts = [0]
    while True:
        options = [
            (at, wanted)
            for wanted in range(number + 1, number + 2 + _MAX_MISSING)
            for at in places[wanted][bisect_right(places[wanted], starts[-1]) :][:5]
            if at < restart and _may_follow(rows, starts[-1], at, style, is_next=wanted == number + 1)
        ]
        if not options:
            return starts
        at, number = _best(options, rows, style)
        starts.append(at)


def _may_follow(rows: Sequence[ListRow], last: int, at: int, style: re.Pattern[str], is_next: bool) -> bool:
    is_near = at - last < _NEAR_ROWS and 0.7 < rows[at].line.size / max(rows[last].line.size, 1) < 1.4
    return (is_near and (is_next or style is _BRACKETED)) or _is_convincing(rows, at, style)


def _is_convincing(rows: Sequence[ListRow], at: int, style: re.Pattern[str]) -> bool:
    text = " ".join(row.text for row in rows[at : at + 4])
    rest = style.sub("", text, count=1)
    return (style is _BRACKETED and rest[:1].isupper() and len(rest) > 30) or is_surely_reference(rest)


def _best(options: list[tuple[int, int]], rows: Sequence[ListRow], style: re.Pattern[str]) -> tuple[int, int]:
    """The next entry's row and number. A wrapped page number can look like a label, so one before a name wins."""
    number = options[0][1]
    limit = min((at for at, wanted in options if wanted > number and at > options[0][0]), default=len(rows))
    rivals = [at for at, wanted in options if wanted == number and at < min(limit, options[0][0] + _NEAR_ROWS)]

    def score(at: int) -> tuple[bool, bool]:
        rest = style.sub("", rows[at].text, count=1)
        return starts_with_name(rest), bool(rest)

    return max(rivals, key=score) if len(rivals) > 1 else rivals[0], number
