"""Have the workers recognise a scan's pages."""

from collections.abc import Iterable

from pase_crawler.pdf.workers import WorkerPool
from pase_crawler.programs import find_tesseract


def with_text_layer(data: bytes, pages: Iterable[int], workers: WorkerPool) -> bytes | None:
    """The scan with its text recognised.

    None without Tesseract, or if the pages are blank. Each page has the workers' whole time limit.
    """
    if not (tesseract := find_tesseract()):
        return None
    read = ((index, *workers.stream("pase_crawler.pdf.ocr:recognise", data, index, tesseract)) for index in pages)
    recognised = {index: page for index, page in read if page}
    return list(workers.stream("pase_crawler.pdf.ocr:with_pages", data, recognised)).pop() if recognised else None
