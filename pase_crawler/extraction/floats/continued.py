"""Join the parts of a table or an algorithm that goes on over several pages, with or without a caption on each."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from pase_crawler.extraction.floats.cells import read_cells
from pase_crawler.extraction.floats.finding import Float, Floats, Piece
from pase_crawler.extraction.floats.geometry import centre, shared_width
from pase_crawler.extraction.floats.labels import is_pointer
from pase_crawler.extraction.floats.page_view import PageView
from pase_crawler.extraction.floats.pseudocode import further_steps
from pase_crawler.extraction.floats.regions import Side, Space
from pase_crawler.extraction.floats.table_regions import table_from
from pase_crawler.model.similarity import squash
from pase_crawler.pdf.model import Box


class _Part(NamedTuple):
    view: PageView
    box: Box
    rows: list[list[str]]


def whole_table(table: Float, floats: Floats) -> dict[str, Any]:
    parts = list(_parts(table, floats))
    rows: list[list[str]] = []
    for part in parts:
        kept = [row for row in part.rows if not is_pointer("".join(row))]
        rows += kept[_repeated_rows(rows, kept) :]
    width = max(map(len, rows), default=0)
    cells = [row + [""] * (width - len(row)) for row in rows]
    return table.as_result([Piece(part.view, part.box) for part in parts]) | {"cells": cells}


def whole_algorithm(pieces: list[Piece], floats: Floats, taken: dict[PageView, list[Box]]) -> list[Piece]:
    """The algorithm with the steps that go on at the head of the next column. Their area is added to `taken`."""
    pieces = list(pieces)
    while pieces and (piece := _next_steps(pieces[-1], floats, taken)):
        pieces.append(piece)
        taken[piece.view].append(piece.box)
    return pieces


def _next_steps(last: Piece, floats: Floats, taken: dict[PageView, list[Box]]) -> Piece | None:
    view, box, body = last.view, last.box, last.view.body
    below = view.lines_across(box._replace(top=box.bottom, bottom=body.bottom + body.size))
    # Only footnotes may stand under it.
    if view.turn or box.bottom < view.box.height / 2 or any(line.size > 0.9 * body.size for line in below):
        return None
    half = view.box.width / 2
    has_columns = max(body.width, box.width) < half
    is_left = has_columns and centre(box) < half
    index = view.index if is_left else view.index + 1
    if index == len(floats.views):
        return None
    following = floats.views[index]
    column = following.box._replace(
        left=half if is_left else 0, right=half if has_columns and not is_left else 2 * half
    )
    found = further_steps(following, column, view.lines_in(box), taken[following])
    return Piece(following, found) if found else None


def _parts(table: Float, floats: Floats) -> Iterator[_Part]:
    last = None
    for one in (table, *table.sequels):
        if one.box:
            last = _Part(one.caption.view, one.box, read_cells(one.caption.view, one.box))
            yield last
    # A word processor may leave the caption at the foot of the page before.
    last = last or _Part(table.caption.view, table.caption.box, [])
    while last := _next_part(last, floats):
        yield last


def _next_part(last: _Part, floats: Floats) -> _Part | None:
    """Columns like the last part's, at the head of the next page, that no caption claims."""
    body = last.view.body
    is_followed = any(
        box.top > last.box.bottom - 2 and shared_width(box, last.box) > 0 for box in floats.taken[last.view]
    )
    is_at_foot = last.box.bottom > body.bottom - 6 * body.size and not is_followed
    if last.view.turn or not is_at_foot or last.view.index + 1 == len(floats.views):
        return None
    view = floats.views[last.view.index + 1]
    first_text = min((line.top for line in view.lines if line.size < 1.2 * body.size), default=0)
    top = max(view.margins[0].bottom, first_text - 2 * body.size)
    region = table_from(Space(view, [], floats.taken[view]), last.box._replace(top=top, bottom=top), Side.BELOW)
    if not region or not region.evidence:
        return None
    rows = read_cells(view, region.box)
    is_alike = not last.rows or (
        len(rows[0]) == len(last.rows[0]) and abs(region.box.width - last.box.width) < 0.2 * last.box.width
    )
    return _Part(view, region.box, rows) if is_alike else None


def _repeated_rows(earlier: list[list[str]], later: list[list[str]]) -> int:
    """How many rows of the head the later part repeats."""
    are_same = [squash("".join(one)) == squash("".join(other)) for one, other in zip(earlier, later, strict=False)]
    return [*are_same, False].index(False)
