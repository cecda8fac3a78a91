"""Pictures of a document. PDFium can hang or crash, so this is for worker processes."""

import io
from collections.abc import Sequence
from contextlib import closing

import pypdfium2 as pdfium

from pase_crawler.pdf.formats import as_pdf
from pase_crawler.pdf.model import Box
from pase_crawler.pdf.reader import OpenPdf, open_pdf

_LONGER_SIDE = 400
_DOTS_PER_INCH = 150
_MARGIN = 3


def first_page(data: bytes) -> bytes:
    """As JPEG."""
    output = io.BytesIO()
    with closing(pdfium.PdfDocument(as_pdf(data))) as pdf:
        page = pdf[0]
        page.render(scale=_LONGER_SIDE / max(page.get_size())).to_pil().save(output, "JPEG", quality=50)
    return output.getvalue()


def region(pdf: OpenPdf, page: int, box: Sequence[float], clockwise: int) -> bytes:
    """As PNG. Pages count from 1."""
    return pdf.page(page - 1).png(Box(*box).padded(_MARGIN), _DOTS_PER_INCH, clockwise)


def region_of_file(data: bytes, page: int, box: Sequence[float], clockwise: int) -> bytes:
    with open_pdf(data) as pdf:
        return region(pdf, page, box, clockwise)
