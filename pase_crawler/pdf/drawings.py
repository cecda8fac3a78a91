"""The rules, shapes and pictures that show on a page."""

import ctypes
from collections.abc import Callable, Iterator
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from pase_crawler.pdf.characters import unchecked
from pase_crawler.pdf.model import Box, Drawing

_MAX_OBJECTS = 40_000
_MAX_IN_GRAPHIC = 1500
_MAX_CLIP_POINTS = 8
_NEARLY_WHITE = 250
_object, _type = unchecked(raw.FPDFPage_GetObject), unchecked(raw.FPDFPageObj_GetType)
_object_in, _bounds = unchecked(raw.FPDFFormObj_GetObject), unchecked(raw.FPDFPageObj_GetBounds)
_draw_mode = unchecked(raw.FPDFPath_GetDrawMode)
_stroke_colour, _fill_colour = unchecked(raw.FPDFPageObj_GetStrokeColor), unchecked(raw.FPDFPageObj_GetFillColor)


class Graphics:
    """A page's drawings: each visible mark, and for each embedded graphic a box around its marks and text."""

    def __init__(self, page: pdfium.PdfPage, as_displayed: Callable[[float, float, float, float], Box]) -> None:
        self._as_displayed = as_displayed
        self._whole = Box(0, 0, *page.get_size())
        self._floats = [ctypes.c_float() for _ in range(4)]
        self._to_floats = [ctypes.byref(edge) for edge in self._floats]
        self._colour = [ctypes.c_uint() for _ in range(4)]
        self._to_colour = [ctypes.byref(channel) for channel in self._colour]
        self._fills, self._strokes = ctypes.c_int(), ctypes.c_int()
        self._to_mode = [ctypes.byref(self._fills), ctypes.byref(self._strokes)]
        self._budget = _MAX_OBJECTS
        self.drawings: list[Drawing] = []
        self.hidden_text: set[int] = set()
        """The addresses of the text objects that a graphic's cropping hides."""
        count = raw.FPDFPage_CountObjects(page.raw)
        for index in _sample(count, _MAX_OBJECTS // 2):
            item = _object(page.raw, index)
            if _type(item) != raw.FPDF_PAGEOBJ_TEXT:
                self._add(item, None, self._whole)

    def _add(self, item: Any, matrix: pdfium.PdfMatrix | None, window: Box) -> Box | None:
        """Note the object's drawings, and return the box of what shows of it."""
        self._budget -= 1
        kind = _type(item)
        if kind == raw.FPDF_PAGEOBJ_PATH and not self._has_ink(item):
            return None
        box = self._visible_box(item, matrix, window)
        if not box and kind == raw.FPDF_PAGEOBJ_TEXT:
            self.hidden_text.add(ctypes.addressof(item.contents))
        if box and kind == raw.FPDF_PAGEOBJ_FORM and self._budget > 0:
            box = self._add_graphic(item, matrix, box)
            # Some producers wrap the whole page in one graphic.
            if box and box.area > 0.5 * self._whole.area:
                return box
        if box and kind != raw.FPDF_PAGEOBJ_TEXT:
            self.drawings.append(Drawing(box, kind in (raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_FORM)))
        return box

    def _add_graphic(self, form: object, outer: pdfium.PdfMatrix | None, window: Box) -> Box | None:
        own = raw.FS_MATRIX()
        raw.FPDFPageObj_GetMatrix(form, own)
        matrix = pdfium.PdfMatrix.from_raw(own).multiply(outer or pdfium.PdfMatrix())
        limit = _MAX_OBJECTS // 4 if window.area > 0.5 * self._whole.area else _MAX_IN_GRAPHIC
        items = (
            _object_in(form, ctypes.c_ulong(index)) for index in _sample(raw.FPDFFormObj_CountObjects(form), limit)
        )
        drawn_before = len(self.drawings)
        boxes = [box for item in items if (box := self._add(item, matrix, window))]
        return Box.around(boxes) if len(self.drawings) > drawn_before else None

    def _has_ink(self, path: object) -> bool:
        """Plots and word processors put white boxes behind things."""
        _draw_mode(path, *self._to_mode)
        return bool(
            (self._strokes.value and self._shows(_stroke_colour, path))
            or (self._fills.value and self._shows(_fill_colour, path))
        )

    def _shows(self, get_colour: Callable[..., int], path: object) -> bool:
        red, green, blue, alpha = self._colour
        if not get_colour(path, *self._to_colour):
            return True
        return alpha.value > 0 and min(red.value, green.value, blue.value) < _NEARLY_WHITE

    def _visible_box(self, item: object, matrix: pdfium.PdfMatrix | None, window: Box) -> Box | None:
        if not _bounds(item, *self._to_floats):
            return None
        box = self._placed([edge.value for edge in self._floats], matrix).within(window)
        # Clipping matters little to a small mark, and costs much to read.
        if box and box.width + box.height > 20:
            for clip in self._clips(item):
                box = box and box.within(self._placed(clip, matrix))
        return box

    def _clips(self, item: object) -> Iterator[list[float]]:
        clip = raw.FPDFPageObj_GetClipPath(item)
        x, y = self._floats[:2]
        for path in range(raw.FPDFClipPath_CountPaths(clip) if clip else 0):
            count = raw.FPDFClipPath_CountPathSegments(clip, path)
            if 0 < count <= _MAX_CLIP_POINTS:
                segments = (raw.FPDFClipPath_GetPathSegment(clip, path, index) for index in range(count))
                points = [(x.value, y.value) for segment in segments if raw.FPDFPathSegment_GetPoint(segment, x, y)]
                xs, ys = zip(*points, strict=True)
                yield [min(xs), min(ys), max(xs), max(ys)]

    def _placed(self, bounds: list[float], matrix: pdfium.PdfMatrix | None) -> Box:
        left, bottom, right, top = matrix.on_rect(*bounds) if matrix else bounds
        return self._as_displayed(left, top, right, bottom)


def _sample(count: int, limit: int) -> list[int]:
    """A plot of very many marks is outlined as well by some of them. Its axes are drawn first or last."""
    if count <= limit:
        return list(range(count))
    end = limit // 4
    return [*range(end), *range(end, count - end, 2 * count // limit), *range(count - end, count)]
