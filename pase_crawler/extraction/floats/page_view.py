"""A page's lines, rules and frames, and what tells its floats from its running text."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from statistics import median

from pase_crawler.extraction.floats import repairs
from pase_crawler.extraction.floats.geometry import (
    encloses,
    holds,
    is_flat,
    is_upright,
    joined_rules,
    middle,
    shared_width,
    strips,
    transposed,
)
from pase_crawler.extraction.floats.labels import read_label
from pase_crawler.extraction.floats.upright_page import UprightPage
from pase_crawler.extraction.layout import Layout
from pase_crawler.extraction.paper import Paper
from pase_crawler.pdf.model import Box, Line

_PLAIN_WORD = re.compile(r"[^\W\d_]{2,}")
_MAX_FRAMES = 60


@dataclass(frozen=True)
class Body:
    """How a document's running text is set."""

    size: float
    leading: float
    """From one line to the next, in type sizes."""
    width: float
    top: float
    bottom: float

    @classmethod
    def of(cls, layout: Layout) -> "Body":
        size = layout.body_size or 10
        pages = [[line for line in page.lines if abs(line.size - size) < 0.3] for page in layout.pages]
        pairs = [pair for page in pages for pair in pairwise(page) if len(pair[0].text) > 30]
        steps = [step for one, other in pairs if 0.9 < (step := (other.bottom - one.bottom) / size) < 3]
        widths = Counter(round((line.right - line.left) / 10) * 10 for line, _ in pairs)
        tops = sorted(min(line.top for line in page.lines) for page in layout.pages if page.lines) or [0]
        bottoms = sorted(max(line.bottom for line in page.lines) for page in layout.pages if page.lines) or [0]
        width = max(widths, key=widths.__getitem__, default=400)
        # Quartiles ignore the few pages whose text reaches further.
        return cls(size, median(steps or [1.2]), width, tops[len(tops) // 4], bottoms[-1 - len(bottoms) // 4])


class PageView(UprightPage):
    """A page as the extractors of floats and equations see it."""

    def __init__(self, paper: Paper, index: int, body: Body, turn: int = 0) -> None:
        super().__init__(paper, index, turn)
        self.body, self._kept = body, paper.layout.pages[index].lines

    @cached_property
    def lines(self) -> list[Line]:
        if self.turn:
            return repairs.turned_lines(self, [line for line in self._drawn.lines if line.turned])
        # What recurs inside the type area is no running head, but the head of a long table.
        restored = [line for line in self.dropped if self.body.top - 2 < line.top < self.body.bottom - line.size]
        lines = [line for line in (*self._kept, *restored) if not line.turned]
        if any(read_label(line.text) for line in lines):
            lines = repairs.without_hidden(self, lines)
        return [part for line in lines for part in repairs.cut_at_labels(self, line)]

    @cached_property
    def turned_text(self) -> list[Box]:
        """Text that is set sideways, such as the titles of axes, but not a library's stamp along the edge."""
        inner = self.box.padded(-0.06 * self.box.width)
        return [] if self.turn else [line.box for line in self._kept if line.turned and holds(inner, line)]

    @cached_property
    def margins(self) -> list[Box]:
        """The bands of the running head and foot, with room for their rules and logos."""
        width, height, body = self._drawn.width, self._drawn.height, self.body
        lines = [line for line in self.dropped if not line.turned]
        heads = [max(line.bottom, min(line.bottom + 8, body.top - 6)) for line in lines if line.bottom < body.top + 2]
        foot = min((line.top for line in lines if line.top > body.bottom - 2), default=height)
        return [self._turned(Box(0, 0, width, max(heads, default=0))), self._turned(Box(0, foot, width, height))]

    @cached_property
    def rules(self) -> list[Box]:
        """The horizontal rules, from the top down."""
        return [rule for rule in joined_rules(box for box, _ in self.drawings if is_flat(box)) if rule.width > 12]

    @cached_property
    def bars(self) -> list[Box]:
        """The vertical rules."""
        pieces = (transposed(box) for box, _ in self.drawings if is_upright(box))
        return [transposed(rule) for rule in joined_rules(pieces) if rule.width > 4]

    @cached_property
    def tints(self) -> list[Box]:
        """The edges of shaded rows, which serve as rules."""
        shapes = [box for box, is_image in self.drawings if not is_image and box.width > 15 and box.height > 6]
        edges = [box._replace(top=edge, bottom=edge) for box in shapes for edge in (box.top, box.bottom)]
        return joined_rules(edges)

    @cached_property
    def frames(self) -> list[Box]:
        """Shapes large enough for several lines, and boxes made of rules. The largest come first."""
        tall = [bar for bar in self.bars if bar.height > 25][:_MAX_FRAMES]
        boxes = {box for box, _ in self.drawings} | {
            Box.around((one, other))
            for one in tall
            for other in tall
            if abs(one.top - other.top) + abs(one.bottom - other.bottom) < 3
        }
        large = (box for box in boxes if box.width > 100 and box.height > 25 and box.area < 0.7 * self.box.area)
        return sorted(large, key=lambda box: (-box.area, box))[:_MAX_FRAMES]

    @cached_property
    def prose(self) -> set[Line]:
        """The lines of running text, at which a float ends: the full ones, and the rest of their paragraphs."""
        full = {line for line in self.lines if self._is_full_line(line)}
        pairs = [(one, other) for one, other in pairwise(self.lines) if self.follows(one, other)] if full else []
        # A full line that stands alone and off the margin is a subcaption.
        lefts = {round(line.left) for pair in pairs for line in pair if line in full}
        found = {line for line in full if any(-2 < line.left - left < 2 * line.size for left in lefts)}
        for one, other in [*pairs, *((other, one) for one, other in reversed(pairs))]:
            if one in found and other not in found and self._is_of_paragraph(other, one):
                found.add(other)
        return {line for line in found if not any(encloses(frame, line) for frame in self.frames)}

    def lines_in(self, box: Box) -> list[Line]:
        return [line for line in self.lines if holds(box, line)]

    def lines_across(self, box: Box) -> list[Line]:
        """Unlike `lines_in`, also those that only reach into the box from the side."""
        return [line for line in self.lines if box.top < middle(line) < box.bottom and shared_width(line, box) > 0]

    def with_line_ends(self, box: Box) -> Box:
        """The box, widened for the lines that run past the float's rules or frame."""
        left, right = box.left, box.right
        for line in self.lines_in(box):
            if line.left < box.left - 1 or line.right > box.right + 1:
                for phrase in self._phrases(line):
                    if shared_width(phrase, box) > 1:
                        left, right = min(left, phrase.left), max(right, phrase.right)
        return box._replace(left=left, right=right)

    def _phrases(self, line: Line) -> list[Box]:
        spaced = (transposed(word.box.padded(0.4 * line.size)) for word in self.words(line))
        return [transposed(strip).padded(-0.4 * line.size) for strip in strips(spaced)]

    def follows(self, one: Line, other: Line) -> bool:
        """Whether the other is set under the one like the next line of a paragraph."""
        step = (other.bottom - one.bottom) / max(one.size, 1)
        is_alike = abs(one.size - other.size) < 0.07 * one.size
        return is_alike and 0.5 < step < max(self.body.leading + 0.2, 1.4) and shared_width(one, other) > 0

    @cached_property
    def dropped(self) -> list[Line]:
        """The running heads and page numbers that the layout dropped, but not a manuscript's line numbers."""
        kept = bytearray(max((line.end for line in self._drawn.lines), default=0))
        for line in self._kept:
            kept[line.start : line.end] = b"k" * (line.end - line.start)
        page = Box(0, 0, self._drawn.width, self._drawn.height)
        dropped = [line for line in self._drawn.lines if not kept[line.end - 1] and holds(page, line)]
        worded = [line for line in dropped if not line.text.isdigit()]
        return worded if len(dropped) - len(worded) > 4 else dropped

    def _is_full_line(self, line: Line) -> bool:
        width = line.right - line.left
        if abs(line.size - self.body.size) > 0.06 * self.body.size or width < 0.8 * self.body.width:
            return False
        is_dense = width < 0.47 * line.size * len(line.text)
        return _is_wordy(line) and (is_dense or not self.has_gap(line))

    def _is_of_paragraph(self, line: Line, neighbour: Line) -> bool:
        indent = (line.left - neighbour.left) / max(line.size, 1)
        ends_it = line.top > neighbour.top and -3 < indent < 0.1
        is_beside_float = (
            len(line.text) > 25 and _is_wordy(line) and (abs(indent) < 2 or abs(line.right - neighbour.right) < 1)
        )
        return (ends_it or is_beside_float) and not self.has_gap(line)


def _is_wordy(line: Line) -> bool:
    return sum(map(len, _PLAIN_WORD.findall(line.text))) > 0.5 * len(line.text)
