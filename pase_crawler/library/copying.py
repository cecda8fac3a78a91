"""Copy a library, whole, to another database: from SQLite to PostgreSQL, or back."""

import hashlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath

from pase_crawler.errors import InputError
from pase_crawler.library.place import FileStore, Place
from pase_crawler.library.storage import copying, decisions, documents, notes, records
from pase_crawler.library.storage.database import Database, all_notes, opened, snapshot, transaction


@dataclass(frozen=True)
class Copied:
    works: int
    files: int
    lacking: list[str]
    """The files that could not be read, or have changed."""


def copy_library(source: Place, target: Place, on_file: Callable[[int, int], None] = lambda *_: None) -> Copied:
    """The target gets the library in one transaction, after the files. The source is only read."""
    with (
        opened(source) as old,
        snapshot(old),
        opened(target, create=True) as new,
    ):
        _check_empty(new)
        files, moved, lacking = documents.all_files(old), {}, []
        for done, file in enumerate(files if source.files != target.files else (), 1):
            if not (location := _copy_file(file["sha256"], file["location"], source.files, target.files)):
                lacking.append(source.files.address(file["location"]))
            elif location != file["location"]:
                moved[file["document"]] = location
            on_file(done, len(files))
        lacking_beside = list(_copy_companions(old, target.files)) if source.files != target.files else []
        with transaction(new):
            _check_empty(new)
            copying.copy_rows(old, new)
            for document, location in moved.items():
                documents.update_file(new, document, {"location": location})
        if new.backend.keeps_notes:
            notes.complete(new.folder, all_notes(new))
            decisions.note(new)
        return Copied(records.counts(new)["works"], len(files) - len(lacking), lacking + lacking_beside)


def _copy_companions(source: Database, target: FileStore) -> Iterator[str]:
    """Yields those that cannot be read."""
    for location in (part["fields"]["file"] for part in documents.companions_of(source)):
        try:
            data = source.place.files.read(location)
        except OSError:
            yield source.place.files.address(location)
        else:
            target.write(location, data)


def _check_empty(database: Database) -> None:
    if not copying.is_empty(database):
        raise InputError(f"The library {database} is not empty, and a copy never replaces one.")


def _copy_file(sha256: str, location: str, source: FileStore, target: FileStore) -> str | None:
    """Returns the file's new location. A copy is named by its hash, since a crawl's file may have its old name."""
    try:
        data = source.read(location)
    except OSError:
        return None
    if hashlib.sha256(data).hexdigest() != sha256:
        return None
    copy = f"{notes.COPIES_FOLDER}/{sha256}{PurePosixPath(location).suffix}"
    if held := next((each for each in dict.fromkeys((location, copy)) if target.holds(each, data)), None):
        return held
    target.write(copy, data)
    return copy
