"""Pictures of a document. PDFium can hang or crash, so this is for worker processes."""

from collections.abc import Iterator, Sequence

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


def region(pdf: OpenPdf, page: int, box: Sequence[float], clockwise: int) -> bytes:
    """As PNG. Pages count from 1."""
    return pdf.page(page - 1).png(Box(*box).padded(_MARGIN), _DOTS_PER_INCH, clockwise)


def region_of_file(data: bytes, page: int, box: Sequence[float], clockwise: int) -> bytes:
    with open_pdf(data) as pdf:
        return region(pdf, page, box, clockwise)
