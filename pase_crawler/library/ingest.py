"""Take files into the library: filter, extract and store, several at a time."""

import hashlib
import threading
from concurrent.futures import CancelledError
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Any

from pase_crawler.collection.folder import write_atomically
from pase_crawler.extraction.batch import Extractor
from pase_crawler.extraction.kind import SCHOLARLY, Kind
from pase_crawler.extraction.options import Options
from pase_crawler.library.adding import documents, extra_text
from pase_crawler.library.claims import EXTRACTED, Provenance
from pase_crawler.library.offers import Offer
from pase_crawler.library.storage import notes
from pase_crawler.library.storage.database import explained, open_library
from pase_crawler.library.text import storable
from pase_crawler.pdf.formats import detect_format

_NO_CORRECTIONS = "its old record is lost, so give any --metadata that corrected it again"


class Action(StrEnum):
    ADDED = "added"
    UPDATED = "updated"
    UNCHANGED = "unchanged"
    SKIPPED = "skipped"
    FAILED = "failed"


@dataclass(frozen=True)
class Ingested:
    file: str
    action: Action
    work: int | None = None
    detail: str | None = None


class Ingester:
    def __init__(self, folder: Path, *, workers: int | None = None, any_kind: bool = False) -> None:
        self._folder, self._any_kind = folder.absolute(), any_kind
        self.extractor = Extractor(Options(workers=workers, use={"extra_text": extra_text.__name__}))
        self.database = open_library(folder, create=True)
        self._one_writer = threading.Lock()
        self._is_closing = False

    def close(self) -> None:
        """The documents that are being read are left out."""
        self._is_closing = True
        self.extractor.close()
        self.database.close()

    def ingest(self, offer: Offer) -> Ingested:
        """For a task of the extractor's pool. Raises `InputError` if the library cannot be written."""
        path = Path(offer.location)
        if "://" in offer.location:
            return Ingested(offer.location, Action.FAILED, detail="it is in a remote store; download it first")
        try:
            data = path.read_bytes() if path.is_file() else None
        except OSError as error:
            return Ingested(offer.location, Action.FAILED, detail=f"it cannot be read: {error.strerror}")
        sha256 = hashlib.sha256(data).hexdigest() if data is not None else offer.sha256 or ""
        provenance = offer.provenance if sha256 == offer.sha256 else Provenance()
        with explained(self._folder):
            known = self._as_known(path, data, sha256, provenance)
            if known or data is None:
                return known or Ingested(offer.location, Action.FAILED, detail="there is no such file")
            return self._add(path, data, sha256, provenance)

    def _as_known(self, path: Path, data: bytes | None, sha256: str, provenance: Provenance) -> Ingested | None:
        with self._one_writer:
            if row := documents.stored_file(self.database, sha256):
                stored, location = self._folder / row["location"], None
                if data and stored != path and not _holds(stored, data):
                    location = self._keep(path, data, sha256, provenance)
                is_news = documents.amend_document(self.database, sha256, provenance, location)
                work = (documents.stored_file(self.database, sha256) or row)["work"]
                return Ingested(str(path), Action.UPDATED if is_news else Action.UNCHANGED, work)
            kind = documents.skipped_kind(self.database, sha256)
        return _skipped(path, kind) if kind and not self._is_wanted(kind, sha256, provenance) else None

    def _add(self, path: Path, data: bytes, sha256: str, provenance: Provenance) -> Ingested:
        paper = self.extractor.extract_file(path)
        if self._is_closing:
            raise CancelledError
        if problem := _fatal_problem(paper):
            return Ingested(str(path), Action.FAILED, detail=problem)
        with self._one_writer:
            if not self._is_wanted(paper["kind"], sha256, provenance):
                documents.mark_skipped(self.database, sha256, paper["kind"])
                return _skipped(path, paper["kind"])
            if note := notes.read(self._folder, sha256):
                provenance = _without_header(note.provenance).joined_with(provenance)
            location = self._keep(path, data, sha256, provenance)
            work = documents.add_document(
                self.database, sha256, location, paper, provenance, note.added if note else ""
            )
        if work is None and (known := self._as_known(path, data, sha256, provenance)):
            return known
        lacks = [f"{name} failed: {cause}" for name, cause in paper["failed"].items()]
        lacks += [_NO_CORRECTIONS] if note and not note.provenance.claims else []
        return Ingested(str(path), Action.ADDED, work, "; ".join(lacks) or None)

    def _is_wanted(self, kind: str, sha256: str, provenance: Provenance) -> bool:
        """What a crawl kept has been judged already, such as a manual that was cited. So has what the library held."""
        return (
            self._any_kind or Kind(kind) in SCHOLARLY or bool(provenance.finds) or notes.was_held(self._folder, sha256)
        )

    def _keep(self, path: Path, data: bytes, sha256: str, provenance: Provenance) -> str:
        """Where the file is, relative to the folder. All but the crawls' own are copied, as users move theirs."""
        real, folder = path.resolve(), self._folder.resolve()
        if (
            provenance.finds
            and real.is_relative_to(folder)
            and storable(inside := real.relative_to(folder).as_posix()) == inside
        ):
            return inside
        location = f"{notes.COPIES_FOLDER}/{sha256}.{detect_format(data)}"
        if real != folder / location:
            write_atomically(folder / location, data)
        return location


def _without_header(provenance: Provenance) -> Provenance:
    """The file's own header is extracted afresh."""
    return Provenance(
        {origin: claim for origin, claim in provenance.claims.items() if origin != EXTRACTED}, provenance.finds
    )


def _holds(path: Path, data: bytes) -> bool:
    return path.is_file() and path.read_bytes() == data


def _fatal_problem(paper: dict[str, Any]) -> str | None:
    if paper["error"]:
        return str(paper["error"]["message"])
    return f"its kind could not be told: {paper['failed']['kind']}" if "kind" in paper["failed"] else None


def _skipped(path: Path, kind: str) -> Ingested:
    return Ingested(str(path), Action.SKIPPED, detail=f"its kind is {kind}")
