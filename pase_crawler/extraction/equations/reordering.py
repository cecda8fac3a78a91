"""Read a formula from left to right where it was not drawn so.

Equation editors draw a font at a time: first the letters, then the indices, then the signs.
"""

import re
from collections.abc import Sequence
from itertools import groupby, pairwise

from pase_crawler.extraction.floats.geometry import centre, middle
from pase_crawler.pdf.model import Box, Line
from pase_crawler.pdf.page import OpenPage

_Glyph = tuple[str, Box]
_TEX_FONT = re.compile(r"(?i)cm(?:mi|sy|ex|r)|math")
_EQUALS = "=\uf03d"
_MAX_LENGTH = 400


def by_place(drawn: Sequence[Line], page: OpenPage) -> str | None:
    """The text of a formula of one row, if the drawing went back along that row."""
    if any(_TEX_FONT.search(part.font) for part in drawn) or sum(len(part.text) for part in drawn) > _MAX_LENGTH:
        return None
    glyphs = [glyph for part in drawn for glyph in page.glyphs(part)]
    signs = [box for letter, box in glyphs if letter in _EQUALS]
    if not signs:
        return None
    sign, em = max(signs, key=lambda box: box.width), max(part.size for part in drawn)
    axis = middle(sign)
    on_axis = [box for _, box in glyphs if box.top - 0.1 * em < axis < box.bottom + 0.1 * em]
    is_one_row = all(abs(middle(box) - axis) < 2 * em for _, box in glyphs)
    if not is_one_row or not any(box.right < last.left - em for last, box in pairwise(on_axis)):
        return None
    ordered = sorted(glyphs, key=lambda glyph: centre(glyph[1]))
    runs = groupby(ordered, key=lambda glyph: glyph[1] in on_axis)
    return " ".join(_spaced(list(run), em) if is_on else _stacked(list(run), axis, em) for is_on, run in runs)


def _stacked(glyphs: list[_Glyph], axis: float, em: float) -> str:
    """What is over the row's middle, and then what is under it."""
    over = [glyph for glyph in glyphs if middle(glyph[1]) < axis]
    under = [glyph for glyph in glyphs if middle(glyph[1]) >= axis]
    return f"{_spaced(over, em)} {_spaced(under, em)}"


def _spaced(glyphs: list[_Glyph], em: float) -> str:
    gaps = [0, *(box.left - last.right for (_, last), (_, box) in pairwise(glyphs))]
    return "".join(f" {letter}" if gap > 0.2 * em else letter for (letter, _), gap in zip(glyphs, gaps, strict=False))
