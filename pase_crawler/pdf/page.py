"""One page in PDFium: its lines, and on request the words and drawings that cost more to read."""

import io
import re
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import cache, cached_property
from itertools import chain, pairwise

import pypdfium2 as pdfium
from PIL.Image import Image

from pase_crawler.pdf.accents import LOOSE_ACCENT, with_accents
from pase_crawler.pdf.characters import FILLER, HYPHEN, Characters
from pase_crawler.pdf.drawings import Graphics
from pase_crawler.pdf.model import Box, Drawing, Line, PdfPage, as_line

_INK = rf"[^\s{HYPHEN}{FILLER}]"
_LINE = re.compile(rf"{_INK}(?:[^\r\n{HYPHEN}]*{_INK})?{HYPHEN}?")
_WORD = re.compile(rf"{_INK}[^\s{HYPHEN}]*{HYPHEN}?")
_GLYPH = re.compile(_INK)
_WORD_START = re.compile(r"[^\W\d]+")
_ASCII_WORD_START = re.compile("[A-Za-z_]+")
"""The same in half the time."""
_MIN_REAL_SIZE = 2
_TALL_LETTERS = frozenset("ABCDEFGHIKLMNOPRSTUVWXYZbdhkl")
_MAX_PIXELS = 4000


class OpenPage:
    def __init__(self, page: pdfium.PdfPage) -> None:
        self._handle, self._characters = page, Characters(page)
        self._text = self._characters.text
        self._has_loose_accents = bool(LOOSE_ACCENT.search(self._text))

    def close(self) -> None:
        self._characters.close()
        self._handle.close()

    def read(self) -> PdfPage:
        width, height = self._handle.get_size()
        return PdfPage(width, height, tuple(chain.from_iterable(map(self._rows, _LINE.finditer(self._text)))))

    def text(self, start: int, end: int) -> str:
        has_accent = self._has_loose_accents and LOOSE_ACCENT.search(self._text, start, end)
        return _clean(with_accents(self._characters, start, end) if has_accent else self._text[start:end])

    def respelled(self, start: int, end: int, spell: Callable[[str, str], str]) -> str:
        """The text, with `spell(font, code)` for each character that its font does not name."""
        characters, letters = self._characters, list(self._text[start:end])
        for index in characters.unnamed(start, end):
            letters[index - start] = spell(characters.font(index), characters.code(index))
        return _clean("".join(letters))

    def glyphs(self, line: Line) -> list[tuple[str, Box]]:
        """Each character that shows, with the box of its ink."""
        found = _GLYPH.finditer(self._text, line.start, line.end)
        return [(letter[0], self._characters.glyph_box(letter.start())) for letter in found]

    def part(self, start: int, end: int) -> Line:
        last = start + len(self._text[start:end].rstrip()) - 1
        return self._line(start, end, self._characters.box(start), self._characters.box(last))

    def words(self, line: Line) -> list[Line]:
        """Each word has its own box, and the line's type."""
        return [
            as_line((_clean(self._text[start:end]), line.size, line.bold, *box, line.font, line.turned, start, end))
            for word in _WORD.finditer(self._text, line.start, line.end)
            for start, end, box in self._word_parts(*word.span(), line.size)
        ]

    def runs(self, line: Line) -> list[Line]:
        """The line cut wherever its font or size changes, as at a footnote mark."""
        cuts, last = [], None
        for word in _WORD.finditer(self._text, line.start, line.end):
            if word[0].isalpha() and last == self._look(word.start()) == self._look(word.end() - 1):
                continue
            for index in range(*word.span()):
                if (look := self._look(index)) != last:
                    cuts.append(index)
                    last = look
        return [self.part(start, end) for start, end in pairwise([*cuts, line.end])]

    def pieces(self, line: Line) -> list[Box]:
        """The boxes of the pieces in which the line was drawn: a quick way to find its wide gaps."""
        return self._characters.piece_boxes(line.start, line.end)

    def drawings(self) -> list[Drawing]:
        return self._graphics.drawings

    @property
    def has_hidden_text(self) -> bool:
        return bool(self._graphics.hidden_text)

    def is_hidden(self, index: int) -> bool:
        """Whether the character is in the part of an embedded graphic that was cropped away."""
        return self._characters.object_address(index) in self._graphics.hidden_text

    def image(self, box: Box, dots_per_inch: int, clockwise: int = 0) -> Image:
        """The picture is turned by so many degrees."""
        width, height = self._handle.get_size()
        margins = (box.left, height - box.bottom, width - box.right, box.top)
        scale = min(dots_per_inch / 72, _MAX_PIXELS / max(box.width, box.height))
        with closing(self._handle.render(scale=scale, crop=[max(margin, 0) for margin in margins])) as bitmap:
            picture: Image = bitmap.to_pil().rotate(-clockwise, expand=True)
        return picture

    def jpeg(self, longer_side: int) -> bytes:
        output = io.BytesIO()
        with closing(
            self._handle.render(scale=longer_side / max(self._handle.get_size()), rev_byteorder=True)
        ) as bitmap:
            bitmap.to_pil().save(output, "JPEG", quality=50)
        return output.getvalue()

    @cached_property
    def _graphics(self) -> Graphics:
        return Graphics(self._handle, self._characters.as_displayed)

    def _rows(self, line: re.Match[str]) -> Iterator[Line]:
        """Split what PDFium ran together although it is set on different rows."""
        box, (start, end) = self._characters.box, line.span()
        first = box(start)
        last = box(end - 1) if end - start > 1 else first
        if _are_level(first, last) or self._characters.is_turned(start):
            yield self._line(start, end, first, last)
            return
        row_end = start
        for word in _WORD.finditer(self._text, start, end):
            if not _are_level(first, box(word.start())) and word.start() > start:
                yield self.part(start, row_end)
                start, first = word.start(), box(word.start())
            row_end = word.end()
        yield self.part(start, end)

    def _line(self, start: int, end: int, first: Box, last: Box) -> Line:
        characters = self._characters
        size, typical = self._typical_letter(start, end)
        size = size if size >= _MIN_REAL_SIZE else self._size_by_glyphs(start, end)
        own = first if typical == start else characters.box(typical)
        font, is_turned = characters.font(typical), characters.is_turned(typical)
        left, top, right, bottom = Box.around((first, own, last))
        # Some fonts claim to be several times as high as their letters.
        if own.bottom - own.top > 1.7 * size and not is_turned:
            baseline = characters.baseline(typical)
            top, bottom = baseline - 0.9 * size, baseline + 0.25 * size
        text = self.text(start, end)
        return as_line((text, round(size, 1), _is_bold(font), left, top, right, bottom, font, is_turned, start, end))

    def _typical_letter(self, start: int, end: int) -> tuple[float, int]:
        """Of three words' first letters, the size and index of the one with the middle size."""
        size = self._characters.size
        word_start = _ASCII_WORD_START if self._text[start:end].isascii() else _WORD_START
        if not (letters := list(word_start.finditer(self._text, start, end))):
            return size(start), start
        count = len(letters)
        first, middle, late = letters[0].start(), letters[count // 2].start(), letters[3 * count // 4].start()
        first_size = size(first)
        middle_size = size(middle) if count > 1 else first_size
        if first_size == middle_size:
            return middle_size, middle
        return sorted(((first_size, first), (middle_size, middle), (size(late), late)))[1]

    def _size_by_glyphs(self, start: int, end: int) -> float:
        """Bitmap fonts, as dvips made them, state no size. A tall letter is about 0.69 of it."""
        tall = [index for index in range(start, end) if self._text[index] in _TALL_LETTERS][:5] or [start]
        heights = sorted(self._characters.glyph_box(index).height for index in tall)
        return round(heights[len(heights) // 2] / 0.69)

    def _word_parts(self, start: int, end: int, size: float) -> list[tuple[int, int, Box]]:
        """PDFium may leave out the space between two cells of a table."""
        box = self._span_box(start, end)
        if max(box.right - box.left, box.bottom - box.top) < size * (1 + 0.8 * (end - start)):
            return [(start, end, box)]
        boxes = {index: self._characters.box(index) for index in range(start, end)}
        cuts = [at for at in range(start + 1, end) if not boxes[at].within(boxes[at - 1].padded(size))]
        return [(first, last, self._span_box(first, last)) for first, last in pairwise([start, *cuts, end])]

    def _span_box(self, start: int, end: int) -> Box:
        first = self._characters.box(start)
        return first.joined(self._characters.box(end - 1)) if end - start > 1 else first

    def _look(self, index: int) -> tuple[str, int]:
        return self._characters.font(index), round(self._characters.size(index))


def _are_level(one: Box, other: Box) -> bool:
    return one.top <= other.bottom and other.top <= one.bottom


@cache
def _is_bold(font: str) -> bool:
    return bool(re.search(r"bold|black|heavy|demi|medi|cmbx|sfbx|cmb\d|[.-]b$", font, re.IGNORECASE))


def _clean(text: str) -> str:
    return text.replace(HYPHEN, "-").replace(FILLER, "").replace("\r\n", " ")
