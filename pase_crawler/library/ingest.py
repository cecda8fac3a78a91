"""Take files into the library: filter, extract and store, several at a time."""

import hashlib
import tempfile
import threading
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path
from typing import Any

from pase_crawler.extraction.batch import Extractor
from pase_crawler.extraction.kind import SCHOLARLY, Kind
from pase_crawler.extraction.options import Options
from pase_crawler.library.adding import companions, documents, extra_text
from pase_crawler.library.claims import EXTRACTED, Provenance
from pase_crawler.library.model import Row
from pase_crawler.library.offers import Offer
from pase_crawler.library.place import Place
from pase_crawler.library.semantic.embedding import embed_newest
from pase_crawler.library.storage import documents as stored
from pase_crawler.library.storage import notes, records
from pase_crawler.library.storage.database import explained, open_library, transaction
from pase_crawler.library.text import storable
from pase_crawler.pdf.formats import detect_format
from pase_crawler.pdf.model import UnreadableError

_NO_CORRECTIONS = "its old record is lost, so give any --metadata that corrected it again"
_WITHDRAWN = "its paper is withdrawn, and stays so"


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
    record_id: str | None = None


def new_extractor(workers: int | None) -> Extractor:
    return Extractor(Options(workers=workers, use={"extra_text": extra_text.__name__}))


class Ingester:
    def __init__(
        self, where: Path | Place, *, workers: int | None = None, any_kind: bool = False, embeds: bool = True
    ) -> None:
        """Without `embeds`, the vectors are left to a step of their own."""
        self._place, self._any_kind, self._embeds = Place.of(where), any_kind, embeds
        self.extractor = new_extractor(workers)
        self.database = open_library(self._place, create=True)
        self._one_writer = threading.Lock()
        self._is_closing = False

    def close(self) -> None:
        """The documents that are being read are left out."""
        self._is_closing = True
        self.extractor.close()
        self.database.close()

    def ingest(self, offer: Offer) -> Ingested:
        """Runs as a task of the extractor's pool. Raises `InputError` if the library cannot be written."""
        try:
            data = None if self._is_in_store_already(offer) else self._place.read(offer.location)
        except FileNotFoundError:
            data = None
        except OSError as error:
            return _failed(offer.location, f"it cannot be read: {error.strerror}")
        sha256 = hashlib.sha256(data).hexdigest() if data is not None else offer.sha256 or ""
        offer = offer if sha256 == offer.sha256 else Offer(offer.location, sha256)
        with explained(self._place):
            if not (result := self._update_known(offer, sha256, data)):
                if data is None:
                    return _failed(offer.location, "there is no such file")
                result = self._add(offer, sha256, data)
            if result.action == Action.ADDED and self._embeds:
                with self._writing():
                    embed_newest(self.database)
            return self._with_companions(result, offer, sha256) if result.work else result

    def refresh(self, file: Row) -> Ingested:
        """Extract a stored file again. One that cannot be read keeps what the library has of it."""
        address = self._place.files.address(file["location"])
        try:
            data = self._place.files.read(file["location"])
        except OSError as error:
            return _failed(address, f"it cannot be read: {error.strerror}")
        if hashlib.sha256(data).hexdigest() != file["sha256"]:
            return _failed(address, "it has changed since it was added")
        paper = self._extract(address, data)
        if problem := _fatal_problem(paper) or "; ".join(_failures(paper)):
            return _failed(address, problem)
        with explained(self._place), self._writing():
            return Ingested(address, Action.UPDATED, documents.refresh_document(self.database, file["sha256"], paper))

    @contextmanager
    def _writing(self) -> Iterator[None]:
        with self._one_writer:
            self.database.renew()
            yield

    def _is_in_store_already(self, offer: Offer) -> bool:
        """A remote file is not fetched again to see whether it has changed."""
        if not ("://" in offer.location and offer.sha256):
            return False
        with explained(self._place), self._writing():
            return bool(stored.stored_file(self.database, offer.sha256))

    def _update_known(self, offer: Offer, sha256: str, data: bytes | None) -> Ingested | None:
        with self._writing():
            if row := stored.stored_file(self.database, sha256):
                files, location = self._place.files, None
                is_elsewhere = files.location_of(offer.location) != row["location"]
                if data and is_elsewhere and not files.holds(row["location"], data):
                    location = self._keep(offer, data)
                has_changed = documents.amend_document(self.database, sha256, offer.provenance, location)
                work = (stored.stored_file(self.database, sha256) or row)["work"]
                return self._done(offer, Action.UPDATED if has_changed else Action.UNCHANGED, work, [])
            kind = stored.skipped_kind(self.database, sha256)
        return _skipped(offer, kind) if kind and not self._is_wanted(kind, sha256, offer) else None

    def _add(self, offer: Offer, sha256: str, data: bytes) -> Ingested:
        paper = self._extract(offer.location, data)
        if problem := _fatal_problem(paper):
            return _failed(offer.location, problem)
        if not self._is_wanted(paper["kind"], sha256, offer):
            with self._writing(), transaction(self.database):
                stored.mark_skipped(self.database, sha256, paper["kind"])
            return _skipped(offer, paper["kind"])
        if note := notes.read(self._place.notes_folder, sha256):
            offer = Offer(offer.location, sha256, _without_header(note.provenance).joined_with(offer.provenance))
        location, added = self._keep(offer, data), note.added if note else ""
        with self._writing():
            if work := documents.add_document(self.database, sha256, location, paper, offer.provenance, added):
                lacks = [_NO_CORRECTIONS] if note and not note.provenance.claims else []
                return self._done(offer, Action.ADDED, work, [*_failures(paper), *lacks])
        known = self._update_known(offer, sha256, data)
        assert known
        return known

    def _with_companions(self, result: Ingested, offer: Offer, sha256: str) -> Ingested:
        with self._writing():
            file = stored.stored_file(self.database, sha256)
            lacking = companions.lacking(self.database, file) if file else []
        for companion in lacking:
            try:
                address = offer.companions.get(companion["sha256"])
                pages = companions.keep(self._place, companion, address, self.extractor.pool)
            except UnreadableError as error:
                remark = f"{companion['url']} was not added beside it: {error}"
                result = replace(result, detail="; ".join(filter(None, (result.detail, remark))))
                continue
            with self._writing():
                companions.add(self.database, sha256, companion, pages)
            result = replace(result, action=Action.UPDATED) if result.action == Action.UNCHANGED else result
        return result

    def _done(self, offer: Offer, action: Action, work: int, remarks: list[str]) -> Ingested:
        remarks += [_WITHDRAWN for each in records.works(self.database, [work]) if each.withdrawn]
        return Ingested(offer.location, action, work, "; ".join(remarks) or None)

    def _extract(self, address: str, data: bytes) -> dict[str, Any]:
        if "://" in address:
            with tempfile.TemporaryDirectory(prefix="pase-") as scratch:
                (path := Path(scratch, "paper")).write_bytes(data)
                return self._extract(str(path), data)
        paper = self.extractor.extract_file(Path(address))
        if self._is_closing:
            raise CancelledError
        return paper

    def _is_wanted(self, kind: str, sha256: str, offer: Offer) -> bool:
        """A file that a crawl kept, such as a cited manual, or that the library once held, may be of any kind."""
        is_judged = bool(offer.provenance.finds) or notes.was_held(self._place.notes_folder, sha256)
        return self._any_kind or Kind(kind) in SCHOLARLY or is_judged

    def _keep(self, offer: Offer, data: bytes) -> str:
        """The file's location in the library. Any but a crawl's own file is copied there, since users move theirs."""
        inside = self._place.files.location_of(offer.location)
        if inside and offer.provenance.finds and storable(inside) == inside:
            return inside
        location = f"{notes.COPIES_FOLDER}/{offer.sha256}.{detect_format(data)}"
        if inside != location:
            self._place.files.write(location, data)
        return location


def _without_header(provenance: Provenance) -> Provenance:
    """The file's own header is extracted afresh."""
    return Provenance(
        {origin: claim for origin, claim in provenance.claims.items() if origin != EXTRACTED}, provenance.finds
    )


def _fatal_problem(paper: dict[str, Any]) -> str | None:
    if paper["error"]:
        return str(paper["error"]["message"])
    return f"its kind could not be told: {paper['failed']['kind']}" if "kind" in paper["failed"] else None


def _failures(paper: dict[str, Any]) -> list[str]:
    return [f"{name} failed: {cause}" for name, cause in paper["failed"].items()]


def _failed(address: str, detail: str) -> Ingested:
    return Ingested(address, Action.FAILED, detail=detail)


def _skipped(offer: Offer, kind: str) -> Ingested:
    return Ingested(offer.location, Action.SKIPPED, detail=f"its kind is {kind}")
