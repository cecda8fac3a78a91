"""Ask PDFium about single characters of a page, by their index in its text. Each question costs a microsecond."""

import ctypes
import math
import re
import struct
import sys
from functools import lru_cache, partial
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from pase_crawler.pdf.model import Box, as_box

FILLER = "\u2060"
"""Stands in the text for a character that has none, so that the indices stay in step."""
HYPHEN = "\ufffe"
"""PDFium's mark for a hyphen at the end of a line."""
_SURROGATES = re.compile("[\ud800-\udfff]+")


def unchecked(function: Any) -> Any:
    """The same function without ctypes' checks of its arguments, which take longer than the call."""
    twin = type(function)(ctypes.cast(function, ctypes.c_void_p).value)
    twin.restype = function.restype
    return twin


_loose_box, _matrix = unchecked(raw.FPDFText_GetLooseCharBox), unchecked(raw.FPDFText_GetMatrix)
_font_size, _unicode = unchecked(raw.FPDFText_GetFontSize), unchecked(raw.FPDFText_GetUnicode)
_font_info, _is_unnamed = unchecked(raw.FPDFText_GetFontInfo), unchecked(raw.FPDFText_HasUnicodeMapError)
_count_rects, _rect = unchecked(raw.FPDFText_CountRects), unchecked(raw.FPDFText_GetRect)
# One call reads a structure faster than ctypes reads its fields one by one.
_edges_of = struct.Struct("4f").unpack
_NAME_BYTES = ctypes.c_ulong(128)


class Characters:
    def __init__(self, page: pdfium.PdfPage) -> None:
        self._text_page = page.get_textpage()
        self._raw, self._bounds, self.rotation = self._text_page.raw, page.get_bbox(), page.get_rotation()
        self._rect, self._matrix, self._name = (
            raw.FS_RECTF(),
            raw.FS_MATRIX(),
            ctypes.create_string_buffer(_NAME_BYTES.value),
        )
        self._to_rect, self._to_matrix = ctypes.byref(self._rect), ctypes.byref(self._matrix)
        self._doubles = [ctypes.c_double() for _ in range(4)]
        self._to_doubles = [ctypes.byref(value) for value in self._doubles]
        self.text = self._whole_text()
        if self.rotation and self._is_upright_as_drawn():
            # Somebody turned the page in a viewer, and left its text sideways or upside down.
            self.close()
            page.set_rotation(0)
            self._text_page, self.rotation = page.get_textpage(), 0
            self._raw = self._text_page.raw
            self.text = self._whole_text()

    def close(self) -> None:
        self._text_page.close()

    def _is_upright_as_drawn(self) -> bool:
        letters = [found.start() for found in re.finditer(r"\w{3}", self.text)]
        votes = 0
        for index in letters[:: max(len(letters) // 12, 1)]:
            _matrix(self._raw, index, self._to_matrix)
            votes += 1 if self._matrix.a > abs(self._matrix.b) else -3
        return votes > 0

    def _whole_text(self) -> str:
        text: str = self._text_page.get_text_range(errors="replace")
        count = self._text_page.count_chars()
        if len(text) == count:
            return text
        # PDFium's own text leaves out some codes and all beyond 16 bits, such as the letters of mathematics.
        codes = map(partial(_unicode, self._raw), range(count))
        text = "".join([chr(code) if 0 < code <= sys.maxunicode else FILLER for code in codes])
        text = re.sub("\x02", lambda at: HYPHEN if raw.FPDFText_IsHyphen(self._raw, at.start()) else FILLER, text)
        return _SURROGATES.sub(_join_surrogates, text)

    def box(self, index: int) -> Box:
        """The character's box, as high as the font whatever the letter."""
        _loose_box(self._raw, index, self._to_rect)
        left, top, right, bottom = _edges_of(self._rect)
        if self.rotation:
            return self.as_displayed(left, top, right, bottom)
        west, _, _, north = self._bounds
        return as_box((left - west, north - top, right - west, north - bottom))

    def glyph_box(self, index: int) -> Box:
        left, right, bottom, top = self._glyph_edges(index)
        return self.as_displayed(left, top, right, bottom)

    def piece_boxes(self, start: int, end: int) -> list[Box]:
        boxes, (left, top, right, bottom) = [], self._doubles
        for index in range(_count_rects(self._raw, start, max(end - start, 1))):
            _rect(self._raw, index, *self._to_doubles)
            boxes.append(self.as_displayed(left.value, top.value, right.value, bottom.value))
        return boxes

    def baseline(self, index: int) -> float:
        across, up = self._doubles[:2]
        raw.FPDFText_GetCharOrigin(self._raw, index, across, up)
        return self.as_displayed(across.value, up.value, across.value, up.value).top

    def size(self, index: int) -> float:
        """Many producers set every font at size 1 and scale it with the matrix."""
        matrix = self._matrix
        _matrix(self._raw, index, self._to_matrix)
        size: float = _font_size(self._raw, index)
        return abs(size) * math.hypot(matrix.c, matrix.d)

    def is_turned(self, index: int) -> bool:
        _matrix(self._raw, index, self._to_matrix)
        return bool(abs(self._matrix.b) > abs(self._matrix.a)) != (self.rotation in (90, 270))

    def font(self, index: int) -> str:
        self._name.value = b""
        _font_info(self._raw, index, self._name, _NAME_BYTES, None)
        return _font_name(self._name.value)

    def unnamed(self, start: int, end: int) -> list[int]:
        """The characters for which the text has only their code in the font."""
        return [index for index in range(start, end) if _is_unnamed(self._raw, index) > 0]

    def code(self, index: int) -> str:
        return chr(min(_unicode(self._raw, index), sys.maxunicode))

    def neighbour(self, index: int, *, above: bool) -> int:
        """The character just under or above another, or -1."""
        left, right, bottom, top = self._glyph_edges(index)
        reach = 0.25 * max(self.size(index), 5)
        height = top + reach if above else bottom - reach
        return int(raw.FPDFText_GetCharIndexAtPos(self._raw, (left + right) / 2, height, 1, 1))

    def object_address(self, index: int) -> int | None:
        item = raw.FPDFText_GetTextObject(self._raw, index)
        return ctypes.addressof(item.contents) if item else None

    def as_displayed(self, left: float, top: float, right: float, bottom: float) -> Box:
        west, south, east, north = self._bounds
        match self.rotation:
            case 0:
                return as_box((left - west, north - top, right - west, north - bottom))
            case 90:
                return Box(bottom - south, left - west, top - south, right - west)
            case 180:
                return Box(east - right, bottom - south, east - left, top - south)
        return Box(north - top, east - right, north - bottom, east - left)

    def _glyph_edges(self, index: int) -> list[float]:
        raw.FPDFText_GetCharBox(self._raw, index, *self._doubles)
        return [edge.value for edge in self._doubles]


@lru_cache(maxsize=1024)
def _font_name(stated: bytes) -> str:
    """The font's name, without the prefix of a subset."""
    return stated.decode("latin-1").rpartition("+")[2]


def _join_surrogates(found: re.Match[str]) -> str:
    return found[0].encode("utf-16", "surrogatepass").decode("utf-16", "replace").ljust(len(found[0]), FILLER)
