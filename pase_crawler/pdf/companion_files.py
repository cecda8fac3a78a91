"""The text of a paper's slides, poster or supplement, whatever its format."""

from collections.abc import Iterator
from contextlib import closing, nullcontext, suppress
from itertools import islice
from pathlib import Path

from pase_crawler.pdf.formats import detect_format, is_zip
from pase_crawler.pdf.model import UnreadableError
from pase_crawler.pdf.workers import WorkerPool

MAX_PAGES = 1000
MAX_CHARACTERS = 2_000_000
_SECONDS = 60


def companion_text(path: Path, workers: WorkerPool | None = None) -> list[str]:
    """The text of each page, slide or sheet, up to the limits above. A plain zip has none.

    It is read in a process that is killed if it takes too long: one of `workers`, or else one that is started for it.
    Raises `UnreadableError` for a file that is missing, damaged, locked or of another type.
    """
    try:
        data = path.read_bytes()
    except OSError as error:
        raise UnreadableError(f"the file cannot be read ({error.strerror})") from None
    with nullcontext(workers) if workers else closing(WorkerPool(1, _SECONDS)) as pool:
        return list(pool.stream(f"{__name__}:read_pages", data))


def read_pages(data: bytes) -> Iterator[str]:
    """The text of each page. It runs in a worker."""
    room = MAX_CHARACTERS
    for page in islice(_zip_pages(data) if is_zip(data) else _pdf_pages(data), MAX_PAGES):
        yield page[:room]
        if (room := room - len(page)) <= 0:
            return


def read_zip_opening(data: bytes, pages: int) -> tuple[str, list[str]]:
    """For a worker: the extension that fits the file, and its first pages."""
    from pase_crawler.pdf.office import extension_of, open_zip, pages_of

    with open_zip(data) as archive:
        return extension_of(archive), [page[:20_000] for page in islice(pages_of(archive), pages)]


def _zip_pages(data: bytes) -> Iterator[str]:
    from pase_crawler.pdf.office import open_zip, pages_of

    with open_zip(data) as archive:
        yield from pages_of(archive)


def _pdf_pages(data: bytes) -> Iterator[str]:
    from pypdfium2 import PdfiumError

    from pase_crawler.pdf.reader import open_pdf

    if not detect_format(data):
        raise UnreadableError("it is not a PDF, PostScript, Office, OpenDocument or zip file")
    with open_pdf(data) as pdf:
        for index in range(pdf.page_count):
            text = ""
            # A damaged page costs only its own text.
            with suppress(PdfiumError):
                text = pdf.page(index).read().text
            yield text
