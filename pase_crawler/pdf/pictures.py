"""Pictures of a document. PDFium can hang or crash, so this is for worker processes."""

import io
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from PIL import Image

from pase_crawler.pdf.model import Box, Document
from pase_crawler.pdf.reader import OpenPdf, open_pdf

_LONGER_SIDE = 320
_DOTS_PER_INCH = 150
_MARGIN = 3


def warm_up() -> None:
    """Load what the first document would wait for."""
    Image.preinit()


def first_page(data: bytes) -> bytes:
    with open_pdf(data) as pdf:
        return pdf.page(0).jpeg(_LONGER_SIDE)


def opening_and_first_page(data: bytes, pages: int) -> Iterator[Document | bytes]:
    """A page that has just been read is drawn in half the time."""
    with open_pdf(data) as pdf:
        yield pdf.opening(pages)
        yield pdf.page(0).jpeg(_LONGER_SIDE)


def picture_of(pdf: OpenPdf, places: Sequence[Mapping[str, Any]]) -> bytes:
    """A PNG of the places, one under the other. Each has a `page`, from 1, a `box` and perhaps a `rotation`."""
    pieces = [
        pdf.page(place["page"] - 1).image(Box(*place["box"]).padded(_MARGIN), _DOTS_PER_INCH, place.get("rotation", 0))
        for place in places
    ]
    whole = Image.new("RGB", (max(piece.width for piece in pieces), sum(piece.height for piece in pieces)), "white")
    top = 0
    for piece in pieces:
        whole.paste(piece, (0, top))
        top += piece.height
    output = io.BytesIO()
    whole.save(output, "PNG")
    return output.getvalue()


def picture_from_file(data: bytes, places: Sequence[Mapping[str, Any]]) -> bytes:
    with open_pdf(data) as pdf:
        return picture_of(pdf, places)
