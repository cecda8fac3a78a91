"""How boxes lie to each other."""

from collections.abc import Iterable
from typing import TypeVar

from pase_crawler.pdf.model import Box, Line

Placed = Box | Line
_Placed = TypeVar("_Placed", Box, Line)
_MAX_RULE_WEIGHT = 3.2


def middle(box: Placed) -> float:
    return (box.top + box.bottom) / 2


def centre(box: Placed) -> float:
    return (box.left + box.right) / 2


def shared_width(one: Placed, other: Placed) -> float:
    """How far two boxes overlap sideways. Below 0, it is the distance between them."""
    right = one.right if one.right < other.right else other.right
    return right - (one.left if one.left > other.left else other.left)


def shared_height(one: Placed, other: Placed) -> float:
    bottom = one.bottom if one.bottom < other.bottom else other.bottom
    return bottom - (one.top if one.top > other.top else other.top)


def holds(outer: Box, inner: Placed) -> bool:
    """Whether the inner one's midpoint is inside."""
    return outer.top <= (inner.top + inner.bottom) / 2 <= outer.bottom and outer.left <= centre(inner) <= outer.right


def outside(outer: Box, boxes: Iterable[_Placed]) -> list[_Placed]:
    """The items that the box does not hold. It takes a third of the time of calling `holds` for each."""
    left, top, right, bottom = outer
    return [
        box
        for box in boxes
        if not (top <= (box.top + box.bottom) / 2 <= bottom and left <= (box.left + box.right) / 2 <= right)
    ]


def encloses(outer: Box, inner: Placed) -> bool:
    is_across = outer.left - 2 <= inner.left and inner.right <= outer.right + 2
    return is_across and outer.top <= middle(inner) <= outer.bottom


def is_flat(box: Box) -> bool:
    return box.bottom - box.top <= _MAX_RULE_WEIGHT and box.width > box.height


def is_upright(box: Box) -> bool:
    return box.right - box.left <= _MAX_RULE_WEIGHT and box.height > box.width


def are_flush(one: Placed, other: Placed) -> bool:
    return abs(one.left - other.left) < 4 and abs(one.right - other.right) < 4


def transposed(box: Box) -> Box:
    return Box(box.top, box.left, box.bottom, box.right)


def joined_rules(pieces: Iterable[Box]) -> list[Box]:
    """Horizontal rules from the top down, made whole where they were drawn cell by cell."""
    levels: list[list[Box]] = []
    for piece in sorted(pieces, key=middle):
        if not levels or middle(piece) - middle(levels[-1][0]) > 1:
            levels.append([])
        levels[-1].append(piece)
    rules: list[Box] = []
    for level in levels:
        for index, piece in enumerate(sorted(level)):
            if index > 0 and piece.left < rules[-1].right + 2.5:
                rules[-1] = Box.around((rules[-1], piece))
            else:
                rules.append(piece)
    return rules


def strips(boxes: Iterable[Box]) -> list[Box]:
    """From the top down, the boxes around the groups that white space parts."""
    found: list[Box] = []
    for box in sorted(boxes, key=lambda box: box.top):
        if found and box.top < found[-1].bottom:
            found[-1] = Box.around((found[-1], box))
        else:
            found.append(box)
    return found
