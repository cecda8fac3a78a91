"""Give a scan a text layer, with Tesseract. These functions run in worker processes, which are killed with it."""

import io
import os
import subprocess
from collections.abc import Mapping
from itertools import islice

import pypdfium2 as pdfium

from pase_crawler.pdf.model import UncheckableError
from pase_crawler.pdf.reader import open_pdfium

_DOTS_PER_INCH = 200
_MAX_PIXELS = 3500
_FEW_SHAPES = 20


def recognise(data: bytes, index: int, tesseract: str) -> bytes | None:
    """A PDF of one page, with its words under its picture. None if the page is blank."""
    with open_pdfium(data) as pdf:
        page = pdf[index]
        kinds = [part.type for part in islice(page.get_objects(), _FEW_SHAPES)]
        if len(kinds) < _FEW_SHAPES and set(kinds) <= {pdfium.raw.FPDF_PAGEOBJ_PATH}:
            return None
        resolution = max(min(_DOTS_PER_INCH, int(72 * _MAX_PIXELS / max(page.get_size()))), 1)
        picture = io.BytesIO()
        page.render(scale=resolution / 72, grayscale=True).to_pil().save(picture, "JPEG", quality=85)
    command = [tesseract, "stdin", "stdout", "--dpi", str(resolution), "pdf"]
    # Its threads only slow each other down where several workers run.
    environment = os.environ | {"OMP_THREAD_LIMIT": "1"}
    run = subprocess.run(command, input=picture.getvalue(), capture_output=True, env=environment, check=False)
    if run.returncode or not run.stdout:
        raise UncheckableError("Tesseract could not read it")
    return run.stdout


def with_pages(data: bytes, pages: Mapping[int, bytes]) -> bytes:
    """The document with the recognised pages in place of its own."""
    with open_pdfium(data) as pdf:
        for index, page in pages.items():
            pdf.del_page(index)
            with open_pdfium(page) as recognised:
                pdf.import_pages(recognised, index=index)
        pdf.save(output := io.BytesIO())
    return output.getvalue()
