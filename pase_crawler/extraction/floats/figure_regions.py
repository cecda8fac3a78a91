"""Find the extent of a figure: the shapes by its caption, and the lettering around them."""

from pase_crawler.extraction.floats.captions import Caption
from pase_crawler.extraction.floats.geometry import holds, middle, shared_height, shared_width, strips
from pase_crawler.extraction.floats.regions import Region, Side, Space, in_lane, text_region, touching
from pase_crawler.pdf.model import Box


def figure_region(space: Space, caption: Caption, side: Side) -> Region | None:
    for start in space.starts(caption, side):
        if side is Side.BESIDE:
            lane = Box.around((space.lane(start, Side.ABOVE), space.lane(start, Side.BELOW)))
        else:
            lane = space.lane(start, side)
        box = _picture(space, caption, lane)
        if box and not (side is Side.BESIDE and shared_width(box, caption.box) > caption.size):
            return Region(box, 1)
    return None if side is Side.BESIDE else text_region(space, caption, side)


def _picture(space: Space, caption: Caption, lane: Box) -> Box | None:
    """The shapes in the lane and next to it, and the lettering around them."""
    size = space.view.body.size
    core = _clear_of_obstacles(space, caption, _without_lone_rules(strips(in_lane(space.shapes, lane))))
    band = Box.around(core) if core else lane
    room = space.widened(lane._replace(top=band.top, bottom=band.bottom), caption)
    # A short caption at the margin may have nothing straight above it.
    reach = lane._replace(
        left=room.left, right=room.right if core else min(room.right, lane.left + space.view.body.width)
    )
    beside = [box for box in touching(space.shapes, room) if holds(reach, box) and box.bottom < lane.bottom + size / 2]
    core = _clear_of_obstacles(space, caption, _without_lone_rules(strips([*core, *in_lane(beside, reach)])))
    if not core or (box := Box.around(core)).height < 1.5 * size:
        return None
    room = Box(min(room.left, box.left), lane.top, max(room.right, box.right), lane.bottom)
    return _with_lettering(box, [mark for mark in in_lane(space.text, room) if holds(room, mark)], caption.box, size)


def _clear_of_obstacles(space: Space, caption: Caption, rows: list[Box]) -> list[Box]:
    """The rows from the caption on, as far as the box around them takes in no other caption or running text."""
    kept: list[Box] = []
    obstacles = [obstacle for obstacle in space.obstacles if obstacle != caption.box]
    for row in sorted(rows, key=lambda row: -shared_height(row, caption.box)):
        box = Box.around((*kept, row))
        if kept and any(
            shared_height(box, obstacle) > 4 and shared_width(box, obstacle) > 15
            for obstacle in obstacles
            if not holds(kept[0], obstacle)
        ):
            break
        kept.append(row)
    return kept


def _without_lone_rules(rows: list[Box]) -> list[Box]:
    """Drop the rules at either end, which belong to the page or to a frame."""
    solid = [index for index, row in enumerate(rows) if row.height > 6 or row.width < 12 * row.height]
    return rows[solid[0] : solid[-1] + 1] if solid else []


def _with_lettering(box: Box, text: list[Box], caption: Box, size: float) -> Box:
    between = Box.around((box, caption))
    for _ in range(6):
        near = [
            mark
            for mark in text
            if (shared_height(mark, box) > -0.9 * size or between.top < middle(mark) < between.bottom)
            and shared_width(mark, box) > -2.5 * size
        ]
        box, before = Box.around((box, *near)), box
        if box == before:
            break
    return box
