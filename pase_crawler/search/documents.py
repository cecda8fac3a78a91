"""A downloaded file, and the work on it that is done in worker processes."""

import asyncio
import hashlib
import tempfile
import threading
import weakref
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import IO

from pase_crawler.collection.folder import Folder, write_atomically
from pase_crawler.concurrency import in_background
from pase_crawler.extraction.front_matter import is_scan, opens_text
from pase_crawler.matching.evidence import Route
from pase_crawler.matching.verdict import OPENING_PAGES, Verdict, judge
from pase_crawler.model.causes import Cause
from pase_crawler.model.citation import Citation
from pase_crawler.pdf.formats import detect_format
from pase_crawler.pdf.model import Document, Format, UncheckableError, UnreadableError
from pase_crawler.pdf.scans import with_text_layer
from pase_crawler.pdf.workers import WorkerPool

SMALL_BODY_BYTES = 256 * 1024


class Body:
    """Bytes that wait in a temporary file if they are many, so that memory does not grow with the downloads."""

    def __init__(self, data: bytes = b"") -> None:
        self.in_memory, self.size = bytearray(), 0
        self._file: IO[bytes] | None = None
        self._one_reader = threading.Lock()
        self.write(data)

    def write(self, data: bytes) -> None:
        self.in_memory += data
        self.size += len(data)
        if len(self.in_memory) > SMALL_BODY_BYTES:
            # What a full disk does not take stays in memory.
            with suppress(OSError):
                if not self._file:
                    self._file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
                    weakref.finalize(self, self._file.close)
                self.in_memory = self.in_memory[self._file.write(self.in_memory) :]

    @property
    def is_on_disk(self) -> bool:
        return bool(self._file)

    def read(self) -> bytes:
        if not self._file:
            return bytes(self.in_memory)
        with self._one_reader:
            self._file.seek(0)
            return self._file.read() + self.in_memory


@dataclass(eq=False)
class File:
    url: str
    body: Body
    format: Format
    sha256: str
    fetched: datetime = field(default_factory=lambda: datetime.now(UTC))
    opening: asyncio.Future[Document | UnreadableError] | None = None
    """Its first pages, read once for every citation that asks."""
    picture: bytes | None = None
    name: str = ""
    """What messages call a file that has no address."""

    @classmethod
    def read(cls, path: Path, url: str = "") -> "File | None":
        """None if it is not a PDF or PostScript file."""
        file_format = detect_format(data := path.read_bytes())
        return cls(url, Body(data), file_format, hashlib.sha256(data).hexdigest()) if file_format else None

    @property
    def first_page(self) -> str:
        """Its text, once the file has been verified."""
        return (
            document.pages[0].text if self.opening and isinstance(document := self.opening.result(), Document) else ""
        )


async def open_file(file: File, workers: WorkerPool, *, with_picture: bool = False) -> Document | UnreadableError:
    """The file's first pages. A picture of the first is left in `file`, and its failure costs nothing."""

    def read() -> Document | UnreadableError:
        function = "pictures:opening_and_first_page" if with_picture else "reader:read_opening"
        parts = workers.stream(f"pase_crawler.pdf.{function}", file.body.read(), OPENING_PAGES)
        try:
            document: Document = next(parts)
        except UnreadableError as error:
            # Its traceback would keep the file's bytes.
            return type(error)(*error.args)
        with suppress(UnreadableError):
            file.picture = next(iter(list(parts)), None)
        return _recognised(file, document, workers) if is_scan(document) else document

    file.opening = file.opening or asyncio.wrap_future(workers.run(read))
    return await asyncio.shield(file.opening)


def _recognised(file: File, scan: Document, workers: WorkerPool) -> Document:
    """The opening as OCR reads it. If that fails, the file is still a scan that may be the paper.

    A page takes seconds, so OCR stops at the page that has the abstract or the introduction. The title and the authors
    stand before those.
    """
    data, document = file.body.read(), scan
    try:
        for index in scan.pages_without_text[:OPENING_PAGES]:
            if with_text := with_text_layer(data, [index], workers):
                data = with_text
                (read,) = workers.stream("pase_crawler.pdf.reader:read_opening", data, OPENING_PAGES)
                document = replace(read, is_recognised=True)
                if any(opens_text(line.text) for page in document.pages[index : index + 1] for line in page.lines):
                    break
    except UnreadableError:
        return scan
    return document


async def verdict_on(citation: Citation, opening: Document | UnreadableError, route: Route = Route.LOOSE) -> Verdict:
    if isinstance(opening, UnreadableError):
        return Verdict(Cause.CANNOT_OPEN if isinstance(opening, UncheckableError) else Cause.DAMAGED, str(opening))
    return await in_background(lambda: judge(citation, opening, route))


async def save_picture(file: File, workers: WorkerPool, folder: Folder) -> None:
    """Keep a small picture of the first page for the report, if that can be done."""

    def save() -> None:
        if not (path := folder.picture_path(file.sha256)).exists():
            (picture,) = workers.stream("pase_crawler.pdf.pictures:first_page", file.body.read())
            write_atomically(path, picture)

    with suppress(UnreadableError, OSError):
        if file.picture:
            await asyncio.to_thread(write_atomically, folder.picture_path(file.sha256), file.picture)
        else:
            await asyncio.wrap_future(workers.run(save))
