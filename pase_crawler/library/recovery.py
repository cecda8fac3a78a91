"""Rebuild a library whose SQLite file is damaged or gone, from its files and their notes."""

import hashlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from pase_crawler.library.claims import settle
from pase_crawler.library.ingest import Action, Ingested
from pase_crawler.library.offers import Offer
from pase_crawler.library.storage import notes, records
from pase_crawler.library.storage.database import (
    FILE_NAME,
    DamagedLibraryError,
    Database,
    open_library,
    replace_with_empty,
)
from pase_crawler.library.storage.notes import Note
from pase_crawler.library.storage.salvage import salvaged_notes


def start_over(folder: Path, crawled: Iterable[Offer]) -> Path | None:
    """Note all that the library held, and put an empty one in its place. Returns where the old file is kept."""
    # This refuses the library of a newer PaSE, and moves what a killed run left in SQLite's log into the file.
    with suppress(DamagedLibraryError):
        open_library(folder, create=True).close()
    for note in salvaged_notes(folder / FILE_NAME) if (folder / FILE_NAME).is_file() else ():
        if not ((known := notes.read(folder, note.sha256)) and known.provenance.claims):
            notes.write(folder, note)
    # Any that still has no note lost its row. Its empty note lets the ingest say so.
    unnoted = [Note(copy.stem, f"{notes.COPIES_FOLDER}/{copy.name}") for copy in notes.copies(folder)]
    if not notes.are_complete(folder):
        unnoted += [Note(offer.sha256, "") for offer in crawled if offer.sha256 and Path(offer.location).is_file()]
    notes.complete(folder, unnoted)
    return replace_with_empty(folder)


def with_lacking(database: Database, offers: list[Offer]) -> tuple[list[Offer], list[Note]]:
    """The offers, after those of files that the library held and now lacks; and the notes of files that are gone."""
    folder, offered = database.folder, {offer.sha256: offer for offer in offers}
    lacking = {sha256 for sha256 in notes.hashes_once_held(folder) if not records.ids_of_file(database, sha256)}
    copies = {copy.stem: copy for copy in notes.copies(folder)}
    held = (notes.read(folder, sha256) or Note(sha256, "") for sha256 in sorted(lacking))
    restorable, gone = [], []
    for note in sorted(held, key=lambda note: note.added):
        offer = offered.get(note.sha256) or Offer("", note.sha256)
        places = [folder / note.location] if note.location else []
        places += [Path(place).absolute() for place in (offer.location, copies.get(note.sha256)) if place]
        if path := next((path for path in places if _has_hash(path, note.sha256)), None):
            restorable.append(replace(offer, location=str(path)))
        else:
            gone.append(replace(note, location=str(places[0]) if places else ""))
    return [*restorable, *(offer for offer in offers if offer.sha256 not in lacking)], gone


def not_restored(database: Database, gone: Iterable[Note]) -> Iterator[Ingested]:
    """A failure for each, unless another copy has been ingested meanwhile."""
    for note in gone:
        if not records.ids_of_file(database, note.sha256):
            title, path = (
                settle(note.provenance.claims.items()).citation.title,
                notes.path_of(database.folder, note.sha256),
            )
            paper = f'"{title}"' if title else "a paper"
            forget = path if path.exists() else note.location
            detail = (
                f"{paper} was not restored, as its file is gone or changed; ingest another copy, or delete {forget}"
            )
            yield Ingested(note.location or str(path), Action.FAILED, detail=detail)


def _has_hash(path: Path, sha256: str) -> bool:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest() == sha256
    except OSError:
        return False
