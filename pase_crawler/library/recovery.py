"""Rebuild a library from its files and their notes, as when its SQLite file is damaged or gone."""

import hashlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from pase_crawler.library.adding.records import add_records
from pase_crawler.library.claims import settle
from pase_crawler.library.ingest import Action, Ingested
from pase_crawler.library.offers import Offer
from pase_crawler.library.place import FILE_NAME, Place
from pase_crawler.library.storage import decisions, notes, records
from pase_crawler.library.storage.database import (
    DamagedLibraryError,
    Database,
    all_notes,
    opened,
    replace_with_empty,
)
from pase_crawler.library.storage.notes import Note
from pase_crawler.library.storage.salvage import salvaged_notes


def start_over(place: Place, crawled: Iterable[Offer]) -> Path | None:
    """Note all that the library held, and put an empty one in its place. Returns where an old file is kept."""
    # This refuses the library of a newer PaSE, and moves what a killed run left in SQLite's log into the file.
    with suppress(DamagedLibraryError), opened(place, create=True) as old:
        if place.url or decisions.history(old):
            decisions.note(old)
        for note in all_notes(old) if place.url else ():
            notes.write(place.notes_folder, note)
    if not place.url:
        _complete_notes(place.folder, crawled)
    # A damaged note of the decisions must stop the rebuild before it has begun.
    notes.read_decisions(place.notes_folder)
    return replace_with_empty(place)


def _complete_notes(folder: Path, crawled: Iterable[Offer]) -> None:
    for note in salvaged_notes(folder / FILE_NAME) if (folder / FILE_NAME).is_file() else ():
        if not ((known := notes.read(folder, note.sha256)) and known.provenance.claims):
            notes.write(folder, note)
    # A file that still has no note has lost its row. It gets an empty note, so that the ingest can report that.
    unnoted = [Note(copy.stem, f"{notes.COPIES_FOLDER}/{copy.name}") for copy in notes.copies(folder)]
    if not notes.are_complete(folder):
        unnoted += [Note(offer.sha256, "") for offer in crawled if offer.sha256 and Path(offer.location).is_file()]
    notes.complete(folder, unnoted)


def with_lacking(database: Database, offers: list[Offer]) -> tuple[list[Offer], list[Note]]:
    """The offers, after those of files that the library held and now lacks; and the notes of files that are gone.

    Records need no file, and are put back here.
    """
    place, offered = database.place, {offer.sha256: offer for offer in offers}
    folder = place.notes_folder
    lacking = {sha256 for sha256 in notes.hashes_once_held(folder) if not records.ids_of_file(database, sha256)}
    copies = {copy.stem: str(copy) for copy in notes.copies(folder)}
    held = sorted((notes.read(folder, each) or Note(each, "") for each in sorted(lacking)), key=lambda note: note.added)
    list(add_records(database, (note for note in held if note.is_of_record)))
    restorable, gone = [], []
    for note in (note for note in held if not note.is_of_record):
        offer = offered.get(note.sha256) or Offer("", note.sha256)
        own = note.location and place.files.address(note.location)
        addresses = list(filter(None, (own, offer.location, copies.get(note.sha256))))
        if address := next((address for address in addresses if _has_hash(place, address, note.sha256)), None):
            restorable.append(replace(offer, location=address))
        else:
            gone.append(replace(note, location=addresses[0] if addresses else ""))
    return [*restorable, *(offer for offer in offers if offer.sha256 not in lacking)], gone


def not_restored(database: Database, gone: Iterable[Note]) -> Iterator[Ingested]:
    """A failure for each, unless another copy has been ingested meanwhile."""
    for note in gone:
        if not records.ids_of_file(database, note.sha256):
            title, path = (
                settle(note.provenance.claims.items()).citation.title,
                notes.path_of(database.place.notes_folder, note.sha256),
            )
            paper = f'"{title}"' if title else "a paper"
            forget = path if path.exists() else note.location
            detail = (
                f"{paper} was not restored, as its file is gone or changed; ingest another copy, or delete {forget}"
            )
            yield Ingested(note.location or str(path), Action.FAILED, detail=detail)


def _has_hash(place: Place, address: str, sha256: str) -> bool:
    try:
        return hashlib.sha256(place.read(address)).hexdigest() == sha256
    except OSError:
        return False
