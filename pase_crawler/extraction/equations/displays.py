"""Decide which of a page's blocks are equations, and split those that have several numbers."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from pase_crawler.extraction.equations import wording
from pase_crawler.extraction.equations.blocks import Block, blocks_of
from pase_crawler.extraction.equations.columns import Column, Columns
from pase_crawler.extraction.equations.numbers import Tag, may_have_tag
from pase_crawler.extraction.floats.geometry import centre, holds, middle, outside, shared_height
from pase_crawler.extraction.floats.page_view import PageView
from pase_crawler.extraction.floats.statements import is_typewritten
from pase_crawler.pdf.model import Box, Line

_MAX_LINES = 1500
_ONLY_NUMBER = re.compile(r"\(\d{1,3}\)")


class Equation(NamedTuple):
    page: int
    """Counted from 0."""
    box: Box
    parts: list[Line]
    tag: Tag | None = None
    is_sure: bool = True
    text: str = ""

    @property
    def number(self) -> str | None:
        return self.tag and self.tag.number


def equations_on(view: PageView, columns: Columns, floats: Sequence[Box]) -> Iterator[Equation]:
    """A page's equations. Inside a float, only one with a number at the margin counts, as in an algorithm."""
    # The number of an equation in a page's first or last row looks like that of the page.
    lines = [
        *view.lines,
        *(one for one in view.dropped if _ONLY_NUMBER.fullmatch(one.text) and one not in view.lines),
    ]
    if not 0 < len(view.lines) < _MAX_LINES or not (candidates := list(filter(_may_be_formula, lines))):
        return
    if not any(may_have_tag(line.text) or not any(holds(box, line) for box in floats) for line in candidates):
        return
    em, own = view.body.size, columns.of(view)
    # A framed algorithm has margins of its own.
    margins = [*own, *(Column(box.left, box.right) for box in floats if box.width > 1.5 * view.body.width)]
    ends = [line for line in candidates if may_have_tag(line.text) and _is_at_margin(line, margins, em)]
    closed = [box for box in floats if not any(holds(box, line) for line in ends)]
    if all(any(holds(box, line) for box in closed) for line in candidates):
        return
    for box in closed:
        lines = outside(box, lines)
    for block in blocks_of(lines, own, view):
        for found in _numbered(block, view) if block.tags else _unnumbered(block, view):
            is_in_float = any(holds(box, found.box) for box in floats)
            if not is_in_float or (
                found.tag and _is_at_margin(found.tag.line, margins, em) and _is_mathematics(found.parts)
            ):
                yield found


def _is_at_margin(line: Line, columns: Sequence[Column], em: float) -> bool:
    is_first = line.text.startswith("(") and any(abs(line.left - column.left) < 0.3 * em for column in columns)
    return is_first or any(-1.2 * em < line.right - column.right < em for column in columns)


def _is_mathematics(parts: Sequence[Line]) -> bool:
    return bool(wording.RELATION.search(_text(parts))) or _has_math_font(parts)


def _unnumbered(block: Block, view: PageView) -> Iterator[Equation]:
    if _is_formula(block, view.body.size) and _is_displayed(block, view):
        yield Equation(view.index, _around(block.parts), block.parts)


def _may_be_formula(line: Line) -> bool:
    return may_have_tag(line.text) or bool(wording.SIGN.search(line.text) and not wording.is_prose(line.text))


def _around(lines: Sequence[Line]) -> Box:
    return Box.around(line.box for line in lines)


def _text(parts: Sequence[Line]) -> str:
    return " ".join(part.text for part in sorted(parts, key=lambda part: part.start))


def _numbered(block: Block, view: PageView) -> Iterator[Equation]:
    em = view.body.size
    for tag, parts in _split_by_number(block, em):
        is_last = not tag.is_left
        is_flush = _is_at_margin(tag.line, [block.column], em)
        if is_last and not is_flush and any(_is_after(part, tag.line) for part in block.parts):
            continue
        text = _text(parts)
        if not parts:
            if is_last and (shapes := _picture(tag, block, view)):
                yield Equation(view.index, Box.around([*shapes, tag.line.box]), [], tag)
        elif is_flush or not (_is_in_code_font(parts) or wording.is_code(text)):
            is_sure = bool(wording.SIGN.search(text) or wording.UNMAPPED.search(text)) or _has_math_font(parts)
            yield Equation(
                view.index, _around([*parts, tag.line]), parts, tag, is_sure and (is_flush or _is_mathematics(parts))
            )


def _is_after(part: Line, tag: Line) -> bool:
    return part.left > tag.right and tag.top < middle(part) < tag.bottom


def _is_in_code_font(parts: Sequence[Line]) -> bool:
    return sum(len(part.text) * (1 if is_typewritten(part) else -1) for part in parts) > 0


def _picture(tag: Tag, block: Block, view: PageView) -> list[Box]:
    """The drawings beside a number. A word processor may insert a formula as a picture or as outlines."""
    em = view.body.size
    top = block.above.bottom if block.above else tag.line.top - 2 * em
    bottom = block.below.top if block.below else tag.line.bottom + 2 * em
    room = Box(block.column.left - em, top - em, tag.line.left, bottom + em)
    shapes = [box for box, _ in view.drawings if box.within(room) == box and box.height > 1]
    return shapes if any(shared_height(box, tag.line) > 0 for box in shapes) else []


def _split_by_number(block: Block, em: float) -> Iterator[tuple[Tag, list[Line]]]:
    """Each number with its rows. A number may stand beside its formula's first row, last row or middle."""
    rest = sorted(block.parts, key=middle)
    for tag, following in pairwise(block.tags):
        first = sum(middle(part) < tag.line.bottom for part in rest)
        last = sum(middle(part) < following.line.top for part in rest)
        # The next number needs something too, though it may stand under its formula.
        last = min(last, sum(middle(part) < following.line.bottom for part in rest) - 1)
        cut = max(range(first, max(last, first) + 1), key=lambda at: _cut_score(rest[:at], rest[at:], tag, em))
        yield tag, rest[:cut]
        rest = rest[cut:]
    yield block.tags[-1], rest


def _cut_score(upper: list[Line], lower: list[Line], tag: Tag, em: float) -> float:
    if not upper or not lower:
        return -9
    box, top = _around(upper), min(part.top for part in lower)
    row = [part for part in lower if part.top < top + 1.5 * em and part.size > 0.8 * em] or lower
    goes_on = wording.GOES_ON.match(min(row, key=lambda part: part.left).text)
    is_centred = abs(middle(box) - middle(tag.line)) < 0.35 * em
    is_at_end = box.bottom < tag.line.bottom + 1.2 * em
    gap = (top - box.bottom) / em
    return min(gap, 1) - (gap < 0) - 0.6 * bool(goes_on) + 0.4 * (is_centred or is_at_end)


def _has_math_font(parts: Sequence[Line]) -> bool:
    return any(wording.MATH_FONT.search(part.font) for part in parts)


def _is_formula(block: Block, em: float) -> bool:
    """Whether an unnumbered block states a relation, is set in maths fonts, or is introduced as a formula."""
    parts = block.parts
    text, has_math_font = _text(parts), _has_math_font(parts)
    if len(text) < 5 or _is_in_code_font(parts):
        return False
    if block.above and wording.announces_formula(block.above.text) and wording.SIGN.search(text):
        return not wording.is_code(text)
    if max(part.size for part in parts) < 0.75 * em:
        return False
    if not has_math_font and (wording.is_code(text) or wording.is_item(text) or wording.sentence_words(text) > 1):
        return False
    if wording.is_list_or_table([part.text for part in parts]):
        return False
    if len(wording.UNMAPPED.findall(text)) > 0.15 * len(text):
        return True
    if has_math_font:
        is_term = len(text) > 8 and wording.word_share(text) < 0.3 and sum(map(str.isdigit, text)) < 0.35 * len(text)
        return bool(wording.RELATION.search(text) or (is_term and wording.SIGN.search(text)))
    return wording.is_statement(text)


def _is_displayed(block: Block, view: PageView) -> bool:
    """Whether it is centred or indented, has space above and below it, or follows a colon."""
    em, box, (left, right) = view.body.size, _around(block.parts), block.column
    above, below = block.above, block.below
    if not (above or below):
        return _has_math_font(block.parts) and box.width > 0.25 * (right - left)
    if box.left > left + 2.6 * em or (box.left > left + 0.5 * em and abs(centre(box) - (left + right) / 2) < em):
        return not (above and abs(box.left - above.left) < 1.5)
    usual = (view.body.leading - 0.6) * em
    is_apart = (not above or box.top - above.bottom > usual) and (not below or below.top - box.bottom > usual)
    return is_apart or bool(above and above.text.endswith(":"))
