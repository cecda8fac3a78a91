"""A small picture of a document's first page. PDFium can hang or crash, so this is for worker processes."""

import io
from contextlib import closing

import pypdfium2 as pdfium

from pase_crawler.pdf.formats import as_pdf

_LONGER_SIDE = 400


def first_page(data: bytes) -> bytes:
    """As JPEG."""
    output = io.BytesIO()
    with closing(pdfium.PdfDocument(as_pdf(data))) as pdf:
        page = pdf[0]
        page.render(scale=_LONGER_SIDE / max(page.get_size())).to_pil().save(output, "JPEG", quality=50)
    return output.getvalue()
