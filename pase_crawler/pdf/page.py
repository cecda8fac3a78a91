"""One page in PDFium: its lines, and on request the words and drawings that cost more to read."""

import ctypes
import io
import math
import re
from collections.abc import Iterator
from contextlib import closing

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from pase_crawler.pdf.model import Box, Drawing, Line, PdfPage

# U+FFFE is PDFium's mark for a hyphen at the end of a line.
_LINE = re.compile(r"[^\s\ufffe](?:[^\r\n\ufffe]*[^\s\ufffe])?\ufffe?")
_WORD = re.compile(r"[^\s\ufffe]+\ufffe?")
_WORD_START = re.compile(r"(?<!\w)\w")
_MIN_REAL_SIZE = 2
_TALL_LETTERS = frozenset("ABCDEFGHIKLMNOPRSTUVWXYZbdhkl")
_BOLD_FONT = re.compile(r"bold|black|heavy|demi|medi|cmbx|sfbx|cmb\d|[.-]b$", re.IGNORECASE)
_MAX_DRAWINGS = 30_000
_MAX_PIXELS = 4000


class OpenPage:
    def __init__(self, page: pdfium.PdfPage) -> None:
        self._handle, self._text_page = page, page.get_textpage()
        self._page, self._bounds, self._rotation = self._text_page.raw, page.get_bbox(), page.get_rotation()
        text = self._text_page.get_text_range(errors="replace")
        # PDFium counts UTF-16 units, so a character beyond them gets a filler to keep the indices in step.
        self._text: str = re.sub("([\U00010000-\U0010ffff])", "\\1\u2060", text)
        self._is_in_step = len(self._text) == self._text_page.count_chars()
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
            Line(
                _clean(word[0]),
                line.size,
                line.bold,
                *self._span_box(*word.span()),
                line.font,
                line.turned,
                *word.span(),
            )
            for word in _WORD.finditer(self._text, line.start, line.end)
        ]

    def runs(self, line: Line) -> list[Line]:
        """The line cut wherever its font or size changes, as at a footnote mark. This asks about every character."""
        cuts, last = [], None
        for index in range(line.start, line.end):
            if not self._text[index].isspace() and (look := (self._font(index), round(self._size(index)))) != last:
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
        """An embedded graphic counts as one drawing, unless it wraps the whole page."""
        return list(self._drawings(self._handle.raw, None))

    def _drawings(self, holder: object, matrix: pdfium.PdfMatrix | None) -> Iterator[Drawing]:
        count, get = (
            (raw.FPDFFormObj_CountObjects, raw.FPDFFormObj_GetObject)
            if matrix
            else (raw.FPDFPage_CountObjects, raw.FPDFPage_GetObject)
        )
        edges = [ctypes.c_float() for _ in range(4)]
        page_area = math.prod(self._handle.get_size())
        total = count(holder)
        # A plot of very many marks is outlined as well by a sample of them.
        for index in range(0, total, 1 + total // _MAX_DRAWINGS):
            item = get(holder, index)
            kind = raw.FPDFPageObj_GetType(item)
            if kind == raw.FPDF_PAGEOBJ_TEXT or not raw.FPDFPageObj_GetBounds(item, *edges):
                continue
            bounds = [edge.value for edge in edges]
            left, bottom, right, top = matrix.on_rect(*bounds) if matrix else bounds
            box = self._as_displayed(left, top, right, bottom)
            if kind == raw.FPDF_PAGEOBJ_FORM and box.width * box.height > 0.55 * page_area:
                own = raw.FS_MATRIX()
                raw.FPDFPageObj_GetMatrix(item, own)
                yield from self._drawings(item, pdfium.PdfMatrix.from_raw(own).multiply(matrix or pdfium.PdfMatrix()))
            else:
                yield Drawing(box, kind in (raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_FORM))

    def png(self, box: Box, dots_per_inch: int) -> bytes:
        width, height = self._handle.get_size()
        margins = (box.left, height - box.bottom, width - box.right, box.top)
        scale = min(dots_per_inch / 72, _MAX_PIXELS / max(box.width, box.height))
        output = io.BytesIO()
        with closing(self._handle.render(scale=scale, crop=[max(margin, 0) for margin in margins])) as bitmap:
            bitmap.to_pil().save(output, "PNG")
        return output.getvalue()

    def _rows(self, start: int, end: int) -> Iterator[tuple[int, int]]:
        """Split what PDFium ran together although it is set on different rows."""
        if self._same_row(start, end - 1):
            yield start, end
            return
        last = start
        for word in re.finditer(r"\S+", self._text[start:end]):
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
        is_bold = bool(_BOLD_FONT.search(font))
        return Line(_clean(text), round(size, 1), is_bold, *box, font, self._is_turned(middle), start, end)

    def _span_box(self, start: int, end: int) -> Box:
        return Box.around((self._box(start), self._box(end - 1)))

    def _size_by_glyphs(self, start: int, end: int) -> float:
        """Bitmap fonts, as dvips made them, state no size. A tall letter is about 0.69 of it."""
        tall = [index for index in range(start, end) if self._text[index] in _TALL_LETTERS][:5] or [start]
        heights = sorted(bottom - top for _, top, _, bottom in map(self._glyph_box, tall))
        return round(heights[len(heights) // 2] / 0.69)

    def _char(self, index: int) -> int:
        return index if self._is_in_step else int(raw.FPDFText_GetCharIndexFromTextIndex(self._page, index))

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

    def _font(self, index: int) -> str:
        name = self._font_name
        name.value = b""
        raw.FPDFText_GetFontInfo(self._page, self._char(index), name, len(name), None)
        return name.value.decode("latin-1").rpartition("+")[2]


def _clean(text: str) -> str:
    return text.replace("\ufffe", "-").replace("\u2060", "").replace("\r\n", " ")
