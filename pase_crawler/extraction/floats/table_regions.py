"""Find the extent of a table: by its rules where it has them, and else by its rows."""

from collections.abc import Sequence
from itertools import pairwise, takewhile

from pase_crawler.extraction.floats.captions import Caption
from pase_crawler.extraction.floats.geometry import are_flush, holds, is_flat, shared_height
from pase_crawler.extraction.floats.grid import phrase_rows
from pase_crawler.extraction.floats.page_view import PageView
from pase_crawler.extraction.floats.regions import Region, Side, Space, connected, in_lane, outward
from pase_crawler.pdf.model import Box


def table_region(space: Space, caption: Caption, side: Side) -> Region | None:
    for start in space.starts(caption, side):
        if side is Side.BESIDE:
            start = start._replace(top=start.top - caption.size, bottom=start.top - caption.size)
        if region := table_from(space, start, Side.BELOW if side is Side.BESIDE else side, caption):
            return region
    return None


def table_from(space: Space, start: Box, side: Side, caption: Caption | None = None) -> Region | None:
    view = space.view
    ruled = _ruled_part(space, start, side)
    box = _with_open_rows(space, ruled) if ruled else _unruled(space, start, side, caption)
    if box is None:
        return None
    is_picture = any(is_image and holds(box, mark) and mark.area > 0.5 * box.area for mark, is_image in view.drawings)
    if is_picture or sum(len(row) > 1 for row in phrase_rows(view, box)) < (1 if ruled else 2):
        return Region(box, evidence=0)
    return Region(box, evidence=2 if ruled else 1)


def _ruled_part(space: Space, start: Box, side: Side) -> Box | None:
    """From the first wide rule to the last one of its width that has rows before it."""
    view, size = space.view, space.view.body.size
    lane = space.lane(start, side, space.occupied)
    lane = lane._replace(top=lane.top - 2, bottom=lane.bottom + 2)
    rules = [rule for rule in in_lane(view.rules, lane) if rule.width > 4 * size]
    if side is Side.ABOVE:
        rules.reverse()
    # Notes may stand between a table and the caption under it.
    near = [rule for rule in rules if rule is rules[0] or shared_height(rule, start) > -3.5 * size]
    first = max(near, key=lambda rule: round(rule.width / 8), default=None)
    if first is None or shared_height(first, start) < -7 * size or _is_prose(view, _between(start, first)):
        return None
    lane = space.lane(first, side, space.occupied)
    chain = [first, *(rule for rule in rules[rules.index(first) + 1 :] if are_flush(rule, first) and holds(lane, rule))]
    end = first
    for one, other in pairwise(chain):
        band = _between(one, other)
        is_closed = any(holds(frame, band) and are_flush(frame, band) for frame in view.frames)
        is_double_rule = end is one and band.height < 0.5 * size
        if is_closed or is_double_rule or any(len(row) > 1 for row in phrase_rows(view, band)):
            end = other
    return Box.around((first, end)) if abs(end.top - first.top) > 0.8 * size else None


def _between(one: Box, other: Box) -> Box:
    return Box(other.left, min(one.bottom, other.bottom), other.right, max(one.top, other.top))


def _is_prose(view: PageView, band: Box) -> bool:
    lines = view.lines_across(band)
    prose = [line for line in lines if line in view.prose]
    is_flush = any(line.left < band.left + view.body.size for line in prose)
    return len(prose) > 1 and is_flush and 3 * len(prose) > len(lines)


def _with_open_rows(space: Space, ruled: Box) -> Box:
    """Add the rows above the first rule and under the last, since a table need not start or end with one."""
    size, box = space.view.body.size, ruled
    for way in (Side.ABOVE, Side.BELOW):
        lane = space.lane(ruled, way)
        marks = [mark for mark in in_lane(space.text, lane) if mark.width < ruled.width + 2 * size]
        rows = connected(ruled, outward(marks, way), 0.8 * size, 1.1 * size)
        if rows and _count_of_cells(space.view, rows[0]) > (2 if way is Side.BELOW and ruled.height > 4 * size else 1):
            box = Box.around((box, *_up_to_last_row(space.view, rows)))
    return box


def _unruled(space: Space, start: Box, side: Side, caption: Caption | None) -> Box | None:
    size, lane = space.view.body.size, space.lane(start, side)
    marks = space.text + space.shapes
    # The rows next to the caption show how wide the table can be.
    reach = min(lane.height, 6 * size)
    near = lane._replace(top=lane.bottom - reach) if side is Side.ABOVE else lane._replace(bottom=lane.top + reach)
    room = space.widened(near, caption)
    lane = space.lane(start._replace(left=room.left, right=room.right), side)
    inside = [mark for mark in in_lane(marks, lane) if holds(lane, mark)]
    rows = connected(start, outward(inside, side), 4 * size, (space.view.body.leading + 0.8) * size)
    pictures = [box for box, is_image in space.view.drawings if is_image and box.height > 3 * size]
    if rows and any(holds(rows[0], picture) for picture in pictures):
        return rows[0]
    rows = list(takewhile(lambda row: not any(holds(row, picture) for picture in pictures), rows))
    rows = _up_to_last_row(space.view, rows)
    if side is Side.ABOVE:
        rows = _up_to_last_row(space.view, rows[::-1])
    return Box.around(rows) if rows else None


def _up_to_last_row(view: PageView, rows: Sequence[Box]) -> list[Box]:
    """Leave out what follows the last row of several cells, as notes and headings do."""
    end = next((end for end in range(len(rows), 0, -1) if _count_of_cells(view, rows[end - 1]) > 1), 0)
    left = min((row.left for row in rows[:end]), default=0)
    while 0 < end < len(rows) and shared_height(rows[end - 1], rows[end]) > -0.6 * view.body.size:
        if not (is_flat(rows[end]) or rows[end].left > left + 3 * view.body.size):
            break
        end += 1
    return list(rows[:end])


def _count_of_cells(view: PageView, row: Box) -> int:
    return max(map(len, phrase_rows(view, row, gap=1.0)), default=0)
