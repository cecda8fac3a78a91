"""Read lines with PDFium. It can hang or crash, so this module is for worker processes."""

import ctypes
import math
import re
from collections.abc import Iterator
from contextlib import closing, suppress

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from pase_crawler.pdf.formats import as_pdf
from pase_crawler.pdf.model import Document, Line, PdfPage, UncheckableError, UnreadableError

# U+FFFE is PDFium's mark for a hyphen at the end of a line.
_LINE = re.compile(r"[^\s\ufffe](?:[^\r\n\ufffe]*[^\s\ufffe])?\ufffe?")
_MIN_REAL_SIZE = 2
_VOLUME_PAGES = range(40, 80)
_TALL_LETTERS = frozenset("ABCDEFGHIKLMNOPRSTUVWXYZbdhkl")
_Box = tuple[float, float, float, float]
_BOLD_FONT = re.compile(rb"bold|black|heavy|demi|medi|cmbx|sfbx|cmb\d|[.-]b$", re.IGNORECASE)


def read_document(data: bytes, max_pages: int | None = None) -> Document:
    try:
        with closing(pdfium.PdfDocument(as_pdf(data))) as pdf:
            count = len(pdf)
            pages = tuple(_read_page(pdf[index]) for index in range(min(count, max_pages or count)))
            later = range(len(pages), min(count, _VOLUME_PAGES.stop)) if count >= _VOLUME_PAGES.start else ()
            return Document(pages, count, tuple(_page_start(pdf, index) for index in later))
    except pdfium.PdfiumError as error:
        if "password" in str(error).lower():
            raise UncheckableError("the PDF needs a password") from None
        raise UnreadableError("the PDF is damaged or cut short") from None


def _page_start(pdf: pdfium.PdfDocument, index: int) -> str:
    with suppress(pdfium.PdfiumError), closing(pdf[index]) as page, closing(page.get_textpage()) as text_page:
        return str(text_page.get_text_range(errors="replace")[:1500])
    return ""


def _read_page(page: pdfium.PdfPage) -> PdfPage:
    with closing(page), closing(page.get_textpage()) as text_page:
        width, height = page.get_size()
        return PdfPage(width, height, tuple(_PageText(page, text_page).lines()))


class _PageText:
    def __init__(self, page: pdfium.PdfPage, text_page: pdfium.PdfTextPage) -> None:
        self._page, self._bounds, self._rotation = text_page.raw, page.get_bbox(), page.get_rotation()
        # PDFium counts UTF-16 units, so a character beyond them gets a filler to keep the indices in step.
        self._text: str = re.sub("([\U00010000-\U0010ffff])", "\\1\u2060", text_page.get_text_range(errors="replace"))

    def lines(self) -> Iterator[Line]:
        for match in _LINE.finditer(self._text):
            for start, end in self._rows(match.start(), match.end()):
                yield self._line(start, end)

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
        letters = [start + match.start() for match in re.finditer(r"(?<!\w)\w", text)] or [start]
        samples = [letters[len(letters) * quarter // 4] for quarter in (0, 2, 3)]
        size, middle = sorted((self._size(index), index) for index in samples)[1]
        size = size if size >= _MIN_REAL_SIZE else self._size_by_glyphs(start, end)
        lefts, tops, rights, bottoms = zip(*(self._box(index) for index in (start, middle, end - 1)), strict=True)
        text = text.replace("\ufffe", "-").replace("\u2060", "")
        return Line(text, round(size, 1), self._is_bold(middle), min(lefts), min(tops), max(rights), max(bottoms))

    def _size_by_glyphs(self, start: int, end: int) -> float:
        """Bitmap fonts, as dvips made them, state no size. A tall letter is about 0.69 of it."""
        tall = [index for index in range(start, end) if self._text[index] in _TALL_LETTERS][:5] or [start]
        heights = sorted(bottom - top for _, top, _, bottom in map(self._glyph_box, tall))
        return round(heights[len(heights) // 2] / 0.69)

    def _char(self, index: int) -> int:
        return int(raw.FPDFText_GetCharIndexFromTextIndex(self._page, index))

    def _box(self, index: int) -> _Box:
        box = raw.FS_RECTF()
        raw.FPDFText_GetLooseCharBox(self._page, self._char(index), box)
        return self._as_displayed(box.left, box.top, box.right, box.bottom)

    def _glyph_box(self, index: int) -> _Box:
        left, right, bottom, top = (ctypes.c_double() for _ in range(4))
        raw.FPDFText_GetCharBox(self._page, self._char(index), left, right, bottom, top)
        return self._as_displayed(left.value, top.value, right.value, bottom.value)

    def _as_displayed(self, left: float, top: float, right: float, bottom: float) -> _Box:
        west, south, east, north = self._bounds
        match self._rotation:
            case 90:
                return bottom - south, left - west, top - south, right - west
            case 180:
                return east - right, bottom - south, east - left, top - south
            case 270:
                return north - top, east - right, north - bottom, east - left
        return left - west, north - top, right - west, north - bottom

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

    def _is_bold(self, index: int) -> bool:
        name = ctypes.create_string_buffer(128)
        raw.FPDFText_GetFontInfo(self._page, self._char(index), name, len(name), None)
        return bool(_BOLD_FONT.search(name.value))
