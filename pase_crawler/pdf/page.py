"""One page in PDFium: its lines, and on request the words and drawings that cost more to read."""

import ctypes
import io
import math
import re
import sys
from collections.abc import Iterator
from contextlib import closing
from functools import cached_property
from itertools import pairwise

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from pase_crawler.pdf.accents import LOOSE_ACCENT, with_accent
from pase_crawler.pdf.drawings import Graphics
from pase_crawler.pdf.model import Box, Drawing, Line, PdfPage

# U+FFFE is PDFium's mark for a hyphen at the end of a line.
_LINE = re.compile(r"[^\s\ufffe\u2060](?:[^\r\n\ufffe]*[^\s\ufffe\u2060])?\ufffe?")
_WORD = re.compile(r"[^\s\ufffe\u2060][^\s\ufffe]*\ufffe?")
_WORD_START = re.compile(r"(?<![^\W\d])[^\W\d]")
_FILLER = "\u2060"
_SURROGATES = re.compile("[\ud800-\udfff]+")
_MIN_REAL_SIZE = 2
_TALL_LETTERS = frozenset("ABCDEFGHIKLMNOPRSTUVWXYZbdhkl")
_BOLD_FONT = re.compile(r"bold|black|heavy|demi|medi|cmbx|sfbx|cmb\d|[.-]b$", re.IGNORECASE)
_MAX_PIXELS = 4000


class OpenPage:
    def __init__(self, page: pdfium.PdfPage) -> None:
        self._handle, self._text_page = page, page.get_textpage()
        self._page, self._bounds, self._rotation = self._text_page.raw, page.get_bbox(), page.get_rotation()
        self._text = _text_by_character(self._text_page)
        self._rect, self._font_name = raw.FS_RECTF(), ctypes.create_string_buffer(128)

    def close(self) -> None:
        self._text_page.close()
        self._handle.close()

    def read(self) -> PdfPage:
        rows = (row for match in _LINE.finditer(self._text) for row in self._rows(*match.span()))
        width, height = self._handle.get_size()
        return PdfPage(width, height, tuple(self._line(*row) for row in rows))

    def words(self, line: Line) -> list[Line]:
        """Each word has its own box, and the line's type."""
        return [
            Line(_clean(self._text[start:end]), line.size, line.bold, *box, line.font, line.turned, start, end)
            for word in _WORD.finditer(self._text, line.start, line.end)
            for start, end, box in self._word_parts(*word.span(), line.size)
        ]

    def _word_parts(self, start: int, end: int, size: float) -> list[tuple[int, int, Box]]:
        """PDFium may leave out the space between two cells of a table."""
        box = self._span_box(start, end)
        if max(box.width, box.height) < size * (1 + 0.8 * (end - start)):
            return [(start, end, box)]
        boxes = {index: self._box(index) for index in range(start, end)}
        cuts = [at for at in range(start + 1, end) if not boxes[at].within(boxes[at - 1].padded(size))]
        return [(first, last, self._span_box(first, last)) for first, last in pairwise([start, *cuts, end])]

    def runs(self, line: Line) -> list[Line]:
        """The line cut wherever its font or size changes, as at a footnote mark."""
        cuts, last = [], None
        for word in _WORD.finditer(self._text, line.start, line.end):
            if (
                last == self._look(word.start())
                and (word[0][1:].isalpha() or len(word[0]) == 1)
                and last == self._look(word.end() - 1)
            ):
                continue
            for index in range(*word.span()):
                if (look := self._look(index)) != last:
                    cuts.append(index)
                    last = look
        return [self._line(start, end) for start, end in zip(cuts, [*cuts[1:], line.end], strict=True)]

    def pieces(self, line: Line) -> list[Box]:
        """The boxes of the pieces in which the line was drawn: a quick way to find its wide gaps."""
        first = self._char(line.start)
        count = self._text_page.count_rects(first, max(self._char(line.end - 1) - first, 0) + 1)
        return [
            self._as_displayed(left, top, right, bottom)
            for left, bottom, right, top in map(self._text_page.get_rect, range(count))
        ]

    def part(self, start: int, end: int) -> Line:
        return self._line(start, end)

    def drawings(self) -> list[Drawing]:
        return self._graphics.drawings

    @property
    def has_hidden_text(self) -> bool:
        return bool(self._graphics.hidden_text)

    def is_hidden(self, index: int) -> bool:
        """Whether the character is in the part of an embedded graphic that was cropped away."""
        item = raw.FPDFText_GetTextObject(self._page, self._char(index))
        return bool(item) and ctypes.addressof(item.contents) in self._graphics.hidden_text

    @cached_property
    def _graphics(self) -> Graphics:
        return Graphics(self._handle, self._as_displayed)

    def png(self, box: Box, dots_per_inch: int, clockwise: int = 0) -> bytes:
        """The picture is turned by so many degrees."""
        width, height = self._handle.get_size()
        margins = (box.left, height - box.bottom, width - box.right, box.top)
        scale = min(dots_per_inch / 72, _MAX_PIXELS / max(box.width, box.height))
        output = io.BytesIO()
        with closing(self._handle.render(scale=scale, crop=[max(margin, 0) for margin in margins])) as bitmap:
            bitmap.to_pil().rotate(-clockwise, expand=True).save(output, "PNG")
        return output.getvalue()

    def _rows(self, start: int, end: int) -> Iterator[tuple[int, int]]:
        """Split what PDFium ran together although it is set on different rows."""
        if self._same_row(start, end - 1):
            yield start, end
            return
        last = start
        for word in re.finditer(r"[^\s\u2060]\S*", self._text[start:end]):
            at = word.start() + (end - len(word.string))
            if not self._same_row(start, at):
                yield start, last
                start = at
            last = at + len(word[0])
        yield start, end

    def _same_row(self, one: int, other: int) -> bool:
        _, top, _, bottom = self._box(one)
        _, other_top, _, other_bottom = self._box(other)
        return (top <= other_bottom and other_top <= bottom) or self._is_turned(one)

    def _line(self, start: int, end: int) -> Line:
        text = self._text[start:end]
        letters = [start + match.start() for match in _WORD_START.finditer(text)] or [start]
        samples = [letters[len(letters) * quarter // 4] for quarter in (0, 2, 3)]
        size, middle = sorted((self._size(index), index) for index in samples)[1]
        size = size if size >= _MIN_REAL_SIZE else self._size_by_glyphs(start, end)
        box, font = Box.around(map(self._box, (start, middle, start + len(text.rstrip()) - 1))), self._font(middle)
        is_bold, is_turned = bool(_BOLD_FONT.search(font)), self._is_turned(middle)
        if box.height > 1.7 * size and not is_turned and not self._rotation:
            box = self._without_false_height(box, middle, size)
        return Line(self.text(start, end), round(size, 1), is_bold, *box, font, is_turned, start, end)

    def _without_false_height(self, box: Box, letter: int, size: float) -> Box:
        """Some fonts claim to be several times as high as their letters."""
        if self._box(letter).height <= 1.7 * size:
            return box
        across, up = ctypes.c_double(), ctypes.c_double()
        raw.FPDFText_GetCharOrigin(self._page, letter, across, up)
        baseline = self._bounds[3] - up.value
        return box._replace(top=baseline - 0.9 * size, bottom=baseline + 0.25 * size)

    def text(self, start: int, end: int) -> str:
        has_accent = LOOSE_ACCENT.search(self._text, start, end)
        return _clean(self._with_accents(start, end) if has_accent else self._text[start:end])

    def _with_accents(self, start: int, end: int) -> str:
        """TeX draws an accent apart from its letter, and PDFium may put it words later, between spaces."""
        characters = list(self._text[start:end])
        for accent in LOOSE_ACCENT.finditer(self._text, start, end):
            at, letter = accent.start(), self._letter_under(accent.start())
            if start <= letter < end and self._text[letter].isalpha():
                characters[letter - start] = with_accent(characters[letter - start], accent[0])
                characters[at - start] = ""
                self._close_gap(characters, start, at)
        return "".join(characters)

    def _letter_under(self, accent: int) -> int:
        left, right, bottom, top = (ctypes.c_double() for _ in range(4))
        raw.FPDFText_GetCharBox(self._page, self._char(accent), left, right, bottom, top)
        size = max(self._size(accent), 5)
        height = top.value + 0.25 * size if self._text[accent] in "¸˛" else bottom.value - 0.25 * size
        found = raw.FPDFText_GetCharIndexAtPos(self._page, (left.value + right.value) / 2, height, 1, 1)
        return int(found)

    def _close_gap(self, characters: list[str], start: int, at: int) -> None:
        """Keep a space where an accent stood only if the letters on either side are apart."""
        visible = [index for index in range(start, start + len(characters)) if characters[index - start].strip()]
        before = max((index for index in visible if index < at), default=None)
        after = min((index for index in visible if index > at), default=start + len(characters))
        if before is not None and not LOOSE_ACCENT.match(self._text, after, start + len(characters)):
            is_apart = after in visible and self._box(after).left - self._box(before).right > 0.13 * self._size(before)
            characters[before + 1 - start : after - start] = [" " * is_apart, *[""] * (after - before - 2)]

    def _span_box(self, start: int, end: int) -> Box:
        return Box.around((self._box(start), self._box(end - 1)))

    def _size_by_glyphs(self, start: int, end: int) -> float:
        """Bitmap fonts, as dvips made them, state no size. A tall letter is about 0.69 of it."""
        tall = [index for index in range(start, end) if self._text[index] in _TALL_LETTERS][:5] or [start]
        heights = sorted(bottom - top for _, top, _, bottom in map(self._glyph_box, tall))
        return round(heights[len(heights) // 2] / 0.69)

    def _char(self, index: int) -> int:
        return index

    def _box(self, index: int) -> Box:
        box = self._rect
        raw.FPDFText_GetLooseCharBox(self._page, self._char(index), box)
        return self._as_displayed(box.left, box.top, box.right, box.bottom)

    def _glyph_box(self, index: int) -> Box:
        left, right, bottom, top = (ctypes.c_double() for _ in range(4))
        raw.FPDFText_GetCharBox(self._page, self._char(index), left, right, bottom, top)
        return self._as_displayed(left.value, top.value, right.value, bottom.value)

    def _as_displayed(self, left: float, top: float, right: float, bottom: float) -> Box:
        west, south, east, north = self._bounds
        match self._rotation:
            case 90:
                return Box(bottom - south, left - west, top - south, right - west)
            case 180:
                return Box(east - right, bottom - south, east - left, top - south)
            case 270:
                return Box(north - top, east - right, north - bottom, east - left)
        return Box(left - west, north - top, right - west, north - bottom)

    def _matrix(self, index: int) -> raw.FS_MATRIX:
        matrix = raw.FS_MATRIX()
        raw.FPDFText_GetMatrix(self._page, self._char(index), matrix)
        return matrix

    def _is_turned(self, index: int) -> bool:
        matrix = self._matrix(index)
        return bool(abs(matrix.b) > abs(matrix.a)) != (self._rotation in (90, 270))

    def _size(self, index: int) -> float:
        """Many producers set every font at size 1 and scale it with the matrix."""
        matrix = self._matrix(index)
        return abs(float(raw.FPDFText_GetFontSize(self._page, self._char(index)))) * math.hypot(matrix.c, matrix.d)

    def _look(self, index: int) -> tuple[str, int]:
        return self._font(index), round(self._size(index))

    def _font(self, index: int) -> str:
        name = self._font_name
        name.value = b""
        raw.FPDFText_GetFontInfo(self._page, self._char(index), name, len(name), None)
        return name.value.decode("latin-1").rpartition("+")[2]


def _text_by_character(page: pdfium.PdfTextPage) -> str:
    """The page's text, with one character for each of PDFium's, so that an index in it can be asked about."""
    text: str = page.get_text_range(errors="replace")
    if len(text) == page.count_chars():
        return text
    # PDFium's own text leaves out some codes and all beyond 16 bits, such as the letters of mathematics.
    codes = (raw.FPDFText_GetUnicode(page.raw, index) for index in range(page.count_chars()))
    text = "".join(chr(code) if 0 < code <= sys.maxunicode else _FILLER for code in codes)
    text = re.sub("\x02", lambda at: "\ufffe" if raw.FPDFText_IsHyphen(page.raw, at.start()) else _FILLER, text)
    return _SURROGATES.sub(_join_surrogates, text)


def _join_surrogates(found: re.Match[str]) -> str:
    return found[0].encode("utf-16", "surrogatepass").decode("utf-16", "replace").ljust(len(found[0]), _FILLER)


def _clean(text: str) -> str:
    return text.replace("\ufffe", "-").replace(_FILLER, "").replace("\r\n", " ")
