"""Gather what is not running text into blocks: the lines of one column that stand close under each other."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from pase_crawler.extraction.equations import wording
from pase_crawler.extraction.equations.columns import Column
from pase_crawler.extraction.equations.numbers import Tag, cut_tag, may_have_tag
from pase_crawler.extraction.floats.geometry import middle, shared_height, shared_width
from pase_crawler.extraction.floats.page_view import PageView
from pase_crawler.pdf.model import Box, Line

_MAX_GAP = 1.1
"""Between the rows of a block, in type sizes."""


@dataclass
class Block:
    column: Column
    parts: list[Line] = field(default_factory=list)
    tags: list[Tag] = field(default_factory=list)
    above: Line | None = None
    below: Line | None = None
    """The running text on either side."""


def blocks_of(lines: Sequence[Line], columns: Sequence[Column], view: PageView) -> Iterator[Block]:
    for column, own in _by_column(lines, columns, view.body.size).items():
        prose, parts, tags = _classified(own, column, view)
        if tags or any(wording.SIGN.search(part.text) or wording.UNMAPPED.search(part.text) for part in parts):
            loose = _loose_text(parts, tags, view.body.size)
            prose += loose
            parts = _without_inline([part for part in parts if part not in loose], prose, tags, view.body.size)
            yield from _stacked([_with_glyph_box(part, view) for part in parts], tags, prose, column, view)


def _by_column(lines: Sequence[Line], columns: Sequence[Column], em: float) -> dict[Column, list[Line]]:
    """Each column's lines. A formula across the columns goes into a full-width one, with all that is level."""
    whole = Column(columns[0].left, columns[-1].right)
    found: dict[Column, list[Line]] = {column: [] for column in (*columns, whole)}
    for line in sorted(lines, key=middle):
        touched = [one for one in columns if line.left < one.right + 0.5 * em and line.right > one.left]
        if len(touched) > 1:
            found[whole].append(line)
        elif touched:
            found[touched[0]].append(line)
        elif may_have_tag(line.text):
            # Where the text is ragged, the numbers may stand beyond it.
            found[min(columns, key=lambda one: abs(line.left - one.right))].append(line)
    wide = [line for line in found[whole] if not wording.is_prose(line.text)] if len(columns) > 1 else []
    wide += [line for one, other in pairwise(columns) for line in _bridges(found[one], found[other], one, other, em)]
    for column in columns if wide else ():
        level = {line for line in found[column] if any(shared_height(line, one) > -0.4 * em for one in wide)}
        level = {line for line in level if not wording.is_prose(line.text)}
        found[column] = [line for line in found[column] if line not in level]
        found[whole] = sorted([*found[whole], *level], key=middle)
    return found


def _bridges(lefts: list[Line], rights: list[Line], left: Column, right: Column, em: float) -> list[Line]:
    """The pieces of a formula that meet in the gutter."""
    ends = [line for line in lefts if line.right > left.right + 0.3 * em and not wording.is_prose(line.text)]
    starts = [line for line in rights if line.left < right.left - 0.3 * em and not wording.is_prose(line.text)]
    return [end for end in ends if any(shared_height(end, one) > 0 and one.left < end.right + em for one in starts)]


def _classified(lines: list[Line], column: Column, view: PageView) -> tuple[list[Line], list[Line], list[Tag]]:
    """The running text, the other lines, and the numbers."""
    prose: list[Line] = []
    parts: list[Line] = []
    tags: list[Tag] = []
    for line in lines:
        if may_have_tag(line.text) and (cut := cut_tag(line, column, view)):
            tags.append(cut[0])
            parts += filter(None, cut[1:])
        elif (prose and _goes_on(prose[-1], line, column, view)) or _is_text(line, column, view.body.size):
            prose.append(line)
        else:
            parts.append(line)
    names = {line for line in prose if _is_name(line, parts, tags, column, view.body.size)} if parts else set()
    return [line for line in prose if line not in names], [*parts, *names], tags


def _is_name(line: Line, parts: list[Line], tags: list[Tag], column: Column, em: float) -> bool:
    """Whether it is the left side of a formula in words."""
    if line.right > column.right - 2 * em:
        return False
    if any(line.top < middle(tag.line) < line.bottom and tag.line.left > line.right for tag in tags):
        return line.left > column.left + 0.5 * em or not wording.sentence_words(line.text)
    beside = (part for part in parts if -em < part.left - line.right < em and line.top < middle(part) < line.bottom)
    return any(wording.is_named(f"{line.text} {part.text}") for part in beside) and not wording.sentence_words(
        line.text
    )


def _goes_on(last: Line, line: Line, column: Column, view: PageView) -> bool:
    """Whether it is the next line of a paragraph or an item, whatever it says."""
    em = view.body.size
    if last.right < column.right - 2 * em or last.text.endswith(":"):
        return False
    step = (line.bottom - last.bottom) / em - view.body.leading
    is_flush = abs(line.left - last.left) < 1.5 or abs(line.left - column.left) < 1.5
    is_hanging = 0 < line.left - last.left < 2.6 * em and not last.text.endswith(".")
    return step > -0.6 and ((is_flush and step < 0.35) or (is_hanging and step < 0.12))


def _is_text(line: Line, column: Column, em: float) -> bool:
    text, indent = line.text, (line.left - column.left) / em
    if indent < 0.5 and wording.leads_on(text):
        return True
    if indent < 2.6:
        return wording.is_prose(text) or (wording.is_item(text) and len(text) > 3)
    is_long = line.right > column.right - em and len(text) > 30
    return (is_long or wording.is_item(text) or wording.sentence_words(text) > 1) and wording.is_prose(text)


def _loose_text(parts: list[Line], tags: list[Tag], em: float) -> set[Line]:
    """The indented text that touches no formula. Text that does may be a numerator or a denominator."""
    worded = {part for part in parts if wording.is_prose(part.text) and not wording.RELATION.search(part.text[:30])}
    others = [*(part for part in parts if part not in worded), *(tag.line for tag in tags)]
    return {line for line in worded if not any(shared_height(line, other) > -0.4 * em for other in others)}


def _without_inline(parts: list[Line], prose: list[Line], tags: list[Tag], em: float) -> list[Line]:
    """Drop inline maths, which PDFium makes into lines of its own at a fraction or a sum."""
    inline: set[Line] = set()
    parts = sorted(parts, key=middle)
    middles = [middle(part) for part in parts]
    for line in prose:
        top, bottom = line.top - 0.3 * em, line.bottom + 0.3 * em
        level = parts[bisect_right(middles, top) : bisect_left(middles, bottom)]
        if not level or any(top < middle(tag.line) < bottom for tag in tags):
            continue
        left, right = line.left, line.right
        reach = (1.5 if line.text.endswith((":", ",", ".")) else 6) * em
        for part in sorted(level, key=lambda part: -shared_width(part, line)):
            if part.left < right + reach and part.right > left - 1.5 * em:
                inline.add(part)
                left, right = min(left, part.left), max(right, part.right)
    return [part for part in parts if part not in inline]


def _with_glyph_box(line: Line, view: PageView) -> Line:
    """With the box of its glyphs, since large brackets and signs reach far beyond their font's height."""
    pieces = view.page.pieces(line)
    box = Box.around(pieces) if pieces else line.box
    return Line(line.text, line.size, line.bold, *box, line.font, line.turned, line.start, line.end)


def _stacked(parts: list[Line], tags: list[Tag], prose: list[Line], column: Column, view: PageView) -> Iterator[Block]:
    numbers = {tag.line: tag for tag in tags}
    reach = max(_MAX_GAP, view.body.leading - 0.4) * view.body.size
    is_prose = set(prose)
    block, bottom = Block(column), 0.0
    for line in sorted([*parts, *numbers, *prose], key=middle):
        is_open = bool(block.parts or block.tags)
        if line in is_prose and is_open and middle(line) < bottom:
            block.above = line
        elif line in is_prose or (is_open and line.top > bottom + reach):
            block.below = line if line in is_prose else None
            if is_open:
                yield block
            block = Block(column, above=block.below)
        if line in numbers:
            block.tags.append(numbers[line])
        elif line not in is_prose:
            block.parts.append(line)
        if line not in is_prose:
            bottom = max(bottom, line.bottom)
    if block.parts or block.tags:
        yield block
