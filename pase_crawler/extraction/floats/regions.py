"""The free room around a caption, in which each kind of float is looked for."""

from collections.abc import Sequence
from enum import Enum
from functools import cached_property
from typing import NamedTuple

from pase_crawler.extraction.floats.captions import Caption
from pase_crawler.extraction.floats.geometry import (
    centre,
    encloses,
    holds,
    is_upright,
    middle,
    outside,
    shared_height,
    shared_width,
    strips,
)
from pase_crawler.extraction.floats.page_view import PageView
from pase_crawler.pdf.model import Box, Line, as_box


class Side(Enum):
    """Where a float is, seen from its caption."""

    ABOVE = "above"
    BELOW = "below"
    BESIDE = "beside"


class Region(NamedTuple):
    box: Box
    evidence: int
    """Above 0 if it holds what its kind of float is made of: pictures for a figure, rules and columns for a table."""


class Space:
    """What is on a page besides its running text, its captions and the floats that have been placed."""

    def __init__(self, view: PageView, captions: Sequence[Caption], taken: Sequence[Box]) -> None:
        self.view, self.captions = view, captions
        self.occupied = [*(caption.box for caption in captions), *taken, *view.margins]
        self.obstacles = [*self.occupied, *(line.box for line in view.prose)]

    @cached_property
    def text(self) -> list[Box]:
        boxes = [*(line.box for line in self.view.lines if line not in self.view.prose), *self.view.turned_text]
        for area in self.occupied:
            boxes = outside(area, boxes)
        return boxes

    @cached_property
    def shapes(self) -> list[Box]:
        """The free drawings, without any frame or shading around a caption."""
        found = self.view.drawings
        for line in (caption.lines[0] for caption in self.captions):
            found = [drawing for drawing in found if drawing.is_image or not _frames(drawing.box, line)]
        boxes = [drawing.box for drawing in found]
        for area in self.occupied:
            boxes = outside(area, boxes)
        return boxes

    def lane(self, start: Box, side: Side, obstacles: Sequence[Box] | None = None) -> Box:
        """The free room above or below the start, as wide as the start."""
        facing = [other for other in obstacles or self.obstacles if shared_width(other, start) > 2]
        if side is Side.ABOVE:
            top = max((other.bottom for other in facing if middle(other) < start.top), default=0)
            return Box(start.left, min(top, start.top), start.right, start.top)
        bottom = min((other.top for other in facing if middle(other) > start.bottom), default=self.view.box.bottom)
        return Box(start.left, start.bottom, start.right, max(bottom, start.bottom))

    def widened(self, box: Box, own: Caption | None) -> Box:
        """The free room to both sides. It ends halfway to a caption that may have a float at the same height."""
        level = [other for other in self.obstacles if shared_height(other, box) > min(4, other.height / 2)]
        left = max((other.right for other in level if other.right <= box.left + 2), default=0)
        right = min((other.left for other in level if other.left >= box.right - 2), default=self.view.box.right)
        for other in (caption.box for caption in self.captions if caption is not own):
            if shared_width(other, box) > 0 or (own and shared_width(other, own.box) > 0):
                continue
            if any(shared_height(self.lane(other, side), box) > 0.3 * box.height for side in (Side.ABOVE, Side.BELOW)):
                if centre(other) < box.left:
                    left = max(left, self._parting(box, other.right, box.left))
                else:
                    right = min(right, self._parting(box, box.right, other.left))
        return Box(left, box.top, right, box.bottom)

    def _parting(self, band: Box, left: float, right: float) -> float:
        """The middle of the widest white gap between two neighbours."""
        gaps, reach = [(0.0, (left + right) / 2)], left
        for box in sorted(box for box in (*self.shapes, *self.text) if band.top < middle(box) < band.bottom):
            if (end := min(box.left, right)) > reach:
                gaps.append((end - reach, (reach + end) / 2))
            reach = max(reach, box.right)
        return max([*gaps, (right - reach, (reach + right) / 2)])[1]

    def starts(self, caption: Caption, side: Side) -> list[Box]:
        """The boxes from which to search up or down. For a caption in the margin, they lie left and right of it."""
        box = caption.box
        if side is not Side.BESIDE:
            return [box]
        room = self.widened(box, caption)
        rooms = (room._replace(left=box.right + 3), room._replace(right=box.left - 3))
        groups = (touching(self.shapes + self.text, room) for room in rooms)
        near = [Box.around(group) for group in groups if group]
        return [
            box._replace(left=mark.left, right=mark.right)
            for mark in near
            if shared_width(mark, box) > -60 and mark.width > 40
        ]


def _frames(box: Box, line: Line) -> bool:
    if box.bottom < line.top or box.top > line.bottom:
        return False
    is_side = is_upright(box) and shared_height(box, line) > 0 and -2 * line.size < shared_width(box, line) < 0
    return is_side or encloses(box, line)


def touching(boxes: Sequence[Box], room: Box) -> list[Box]:
    """The boxes that fit between the room's sides and reach into its height."""
    return [
        box
        for box in boxes
        if room.left - 3 <= box.left and box.right <= room.right + 3 and shared_height(box, room) > -2
    ]


def in_lane(boxes: Sequence[Box], lane: Box) -> list[Box]:
    """The boxes that reach into the lane from the side, cut to its height."""
    west, north, east, south = lane
    return [
        as_box((left, north if north > top else top, right, south if south < bottom else bottom))
        for left, top, right, bottom in boxes
        if left < east and right > west and north < (top + bottom) / 2 < south
    ]


def outward(boxes: Sequence[Box], side: Side) -> list[Box]:
    """The strips that the boxes form, from the caption on."""
    return strips(boxes)[:: -1 if side is Side.ABOVE else 1]


def connected(start: Box, rows: Sequence[Box], first_gap: float, gap: float) -> list[Box]:
    """The leading rows that no wide gap parts from the start."""
    found: list[Box] = []
    for row in rows:
        if -shared_height(found[-1] if found else start, row) > (gap if found else first_gap):
            break
        found.append(row)
    return found


def text_region(space: Space, caption: Caption, side: Side) -> Region | None:
    """A float of text, such as source code: the lines that follow each other closely from the caption on."""
    size, lane = space.view.body.size, space.lane(caption.box, side)
    lane = space.widened(lane, caption) if lane.height else lane
    marks = [mark for mark in in_lane(space.text + space.shapes, lane) if holds(lane, mark)]
    rows = connected(caption.box, outward(marks, side), 4 * size, (space.view.body.leading + 0.7) * size)
    if not rows:
        return None
    box = Box.around(rows)
    return Region(box, evidence=0) if box.height > 1.5 * size else None
