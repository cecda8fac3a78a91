"""Find a document's reference lists, under a heading or without one."""

import re
from collections.abc import Callable, Iterator, Sequence

from pase_crawler.extraction.layout import Layout
from pase_crawler.extraction.references.entries import PrintedReference
from pase_crawler.extraction.references.footnotes import footnote_entries, is_short_form
from pase_crawler.extraction.references.numbered import numbered_entries
from pase_crawler.extraction.references.rows import ListRow, joined_by_row
from pase_crawler.extraction.references.unnumbered import unnumbered_entries
from pase_crawler.references import wording

# A side column or the end of the last section may be read between a heading and its list.
_ROWS_BEFORE_LIST = 40
_MAX_TRIES = 60
_NAME_AND_INITIAL = re.compile(r"[^\W\d][\w'’ -]{1,30},? [A-Z]{1,3}[., ]")


def find_entries(layout: Layout, start: float = 0) -> list[PrintedReference]:
    """`start` is how far down the first page the document begins."""
    rows = _rows(layout, start)
    if listed := list(_under_headings(rows, layout)):
        return listed
    unheaded, noted = _without_heading(rows, layout), footnote_entries(rows, layout)
    if not noted or len(noted) > len(unheaded):
        return noted or unheaded
    # The notes of a page or two can look like a short list, but for their remarks and short forms.
    has_short_forms = any(is_short_form(entry.text) for entry in unheaded)
    are_notes = has_short_forms or not wording.may_be_reference(unheaded[0].text)
    full = [entry for entry in unheaded if wording.may_be_reference(entry.text) and not is_short_form(entry.text)]
    return noted if are_notes and 2 * len(noted) >= len(full) else unheaded


def _rows(layout: Layout, start: float) -> list[ListRow]:
    rows: list[ListRow] = []
    for index, page in enumerate(layout.pages):
        own = [line for line in page.lines if index or not start or line.bottom > start]
        for line in joined_by_row([line for line in own if not line.turned and line.text.strip()]):
            rows.append(ListRow(len(rows), index, line))
    return rows


def _under_headings(rows: list[ListRow], layout: Layout) -> Iterator[PrintedReference]:
    done = -1
    for heading in [row for row in rows if wording.is_list_heading(row.text)][: 5 * _MAX_TRIES]:
        if heading.place > done and (entries := _list_at(rows[heading.place + 1 :], layout)):
            done = entries[-1].last_place
            yield from entries


def _list_at(rows: list[ListRow], layout: Layout) -> list[PrintedReference]:
    for at, row in enumerate(rows[:_ROWS_BEFORE_LIST]):
        number = _number_of(row)
        # A list may go on from an earlier one's numbers, but not from a year.
        if number == 1 or (at == 0 and number is not None and number < 1000):
            entries = numbered_entries(rows[at:], layout)
            is_right_under = at == 0 and number == 1
            if _share(entries, wording.may_be_reference) >= 0.5 and (is_right_under or len(entries) > 2):
                return entries
    # On the list's first page, the last sections of the text may stand in the column beside it.
    closing = (at for at, row in enumerate(rows) if row.page > rows[0].page and wording.CLOSING_HEADING.match(row.text))
    section = rows[: next(closing, len(rows))]
    entries = unnumbered_entries(section, layout) if section else []
    starts_soon = entries and entries[0].last_place < rows[0].place + 2 * _ROWS_BEFORE_LIST
    return entries if starts_soon and _share(entries, wording.is_surely_reference) >= 0.3 else []


def _without_heading(rows: list[ListRow], layout: Layout) -> list[PrintedReference]:
    """The longest list without a heading. Its entries must clearly be references, and stand close together."""
    firsts = [row.place for row in rows if _number_of(row) == 1]
    lists = [numbered_entries(rows[first:], layout) for first in firsts[-_MAX_TRIES:] if _opens_list(rows, first)]
    if (first := _first_of_dated_names(rows)) is not None:
        lists.append(unnumbered_entries(rows[first:], layout))
    sound = [
        one for one in lists if len(one) > 2 and _share(one, wording.is_surely_reference) >= 0.5 and _is_dense(one)
    ]
    return max(sound, key=len, default=[])


def _number_of(row: ListRow) -> int | None:
    label = wording.label_of(row.text)
    return label[1] if label else None


def _opens_list(rows: list[ListRow], first: int) -> bool:
    return any(_number_of(row) == 2 for row in rows[first + 1 : first + 25])


def _is_dense(entries: list[PrintedReference]) -> bool:
    return entries[-1].last_place - entries[0].last_place < 15 * len(entries)


def _first_of_dated_names(rows: list[ListRow]) -> int | None:
    """The first place where many lines like "Smith, A. (2003)" follow each other."""
    places = [
        row.place
        for row in rows
        if _NAME_AND_INITIAL.match(row.text)
        and wording.is_surely_reference(" ".join(each.text for each in rows[row.place : row.place + 3]))
    ]
    return next((place for place, later in zip(places, places[3:], strict=False) if later - place < 20), None)


def _share(entries: Sequence[PrintedReference], test: Callable[[str], bool]) -> float:
    return sum(test(entry.text) for entry in entries) / max(len(entries), 1)
