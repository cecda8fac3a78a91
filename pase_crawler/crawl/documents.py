"""The work on a downloaded file that is done in worker processes."""

from concurrent.futures import Future
from contextlib import suppress

from pase_crawler.crawl.resources import File
from pase_crawler.matching.verdict import OPENING_PAGES, Verdict
from pase_crawler.model.causes import Cause
from pase_crawler.pdf.model import Document, UncheckableError, UnreadableError
from pase_crawler.pdf.workers import WorkerPool
from pase_crawler.reporting.folder import Folder, write_atomically


def warm_up(workers: WorkerPool) -> None:
    """Start a worker while the first hosts are being waited for."""
    workers.submit("pase_crawler.pdf.pictures:warm_up")


def read_opening(workers: WorkerPool, file: File, *, with_picture: bool) -> Future[Document]:
    """The file's first pages. A picture of the first is left in `file`, and its failure costs nothing."""
    if not with_picture:
        return workers.submit("pase_crawler.pdf.reader:read_document", file.body, OPENING_PAGES)

    def read() -> Document:
        parts = workers.stream("pase_crawler.pdf.pictures:opening_and_first_page", file.body, OPENING_PAGES)
        document: Document = next(parts)
        with suppress(UnreadableError):
            (file.picture,) = parts
        return document

    return workers.run(read)


def verdict_on_error(error: UnreadableError) -> Verdict:
    return Verdict(Cause.CANNOT_OPEN if isinstance(error, UncheckableError) else Cause.DAMAGED, str(error))


def save_first_page(workers: WorkerPool, body: bytes, sha256: str, folder: Folder) -> Future[None]:
    """Keep a small picture of it for the report."""

    def draw() -> None:
        path = folder.picture_path(sha256)
        if not path.exists():
            (picture,) = workers.stream("pase_crawler.pdf.pictures:first_page", body)
            write_atomically(path, picture)

    return workers.run(draw)
