"""The work on a downloaded file that is done in worker processes."""

from concurrent.futures import Future

from pase_crawler.causes import Cause
from pase_crawler.matching.verdict import Verdict
from pase_crawler.pdf.model import UncheckableError, UnreadableError
from pase_crawler.pdf.workers import WorkerPool
from pase_crawler.reporting.folder import Folder, write_atomically

READ_OPENING = "pase_crawler.pdf.reader:read_document"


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
