"""Open a library, read and write it in transactions, and say in one sentence what went wrong."""

import secrets
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from sqlalchemy import Executable, Table, select
from sqlalchemy.exc import DBAPIError, IntegrityError

from pase_crawler.errors import InputError
from pase_crawler.library.model import Decision, Row
from pase_crawler.library.place import FILE_NAME, Place
from pase_crawler.library.storage import notes, schema
from pase_crawler.library.storage.backend import Backend
from pase_crawler.library.storage.sqlite import Sqlite
from pase_crawler.terminal import quoted

_Values = Mapping[str, Any]


class Database:
    """One connection, for one thread at a time. Only the modules of `storage` give it statements."""

    def __init__(self, place: Place) -> None:
        self.place, self.folder, self.backend = place, place.folder, _backend(place)
        self.connection = self.backend.connect()
        self.is_open_only = False
        """Whether to withhold the files and texts that have no open licence."""
        self.is_writing = False

    def __str__(self) -> str:
        return _name(self.place)

    def close(self) -> None:
        self.connection.close()

    def renew(self) -> None:
        """Take a fresh connection to PostgreSQL, which may have restarted since the last use."""
        if self.place.url:
            self.connection.close()
            self.connection = self.backend.connect()

    def rows(self, statement: Executable, **values: Any) -> list[Row]:
        return list(self.connection.execute(statement, values).mappings())  # type: ignore[arg-type]

    def row(self, statement: Executable, **values: Any) -> Row | None:
        return next(iter(self.rows(statement, **values)), None)

    def column(self, statement: Executable, **values: Any) -> list[Any]:
        return list(self.connection.scalars(statement, values))

    def value(self, statement: Executable, **values: Any) -> Any:
        return self.connection.scalar(statement, values)

    def run(self, statement: Executable, values: _Values | Sequence[_Values] | None = None) -> None:
        if values is None or values:
            self.connection.execute(statement, values)

    def add(self, table: Table, **values: Any) -> int:
        """Returns the new row's id."""
        key = self.connection.execute(table.insert(), values).inserted_primary_key
        assert key
        return int(key[0])

    def add_missing(self, table: Table, rows: Sequence[_Values]) -> None:
        self.run(self.backend.insert(table).on_conflict_do_nothing(), rows)


class LibraryError(InputError):
    """The library cannot be read or written."""


class DamagedLibraryError(LibraryError):
    def __init__(self, folder: Path, trouble: str = "is damaged") -> None:
        command = f"pase ingest --rebuild --dir {quoted(folder)}"
        super().__init__(f"{folder / FILE_NAME} {trouble}; run `{command}` to restore the library from its papers.")


def open_library(where: Path | Place, *, create: bool = False) -> Database:
    """Any number of programs may read and write at once: on one machine, or with PostgreSQL on many."""
    place = Place.of(where)
    with explained(place):
        if is_lost(place):
            raise DamagedLibraryError(place.folder, "is missing or empty")
        if not (create or place.url or _sqlite(place).has_file()):
            raise _no_library(place)
        return _connect(place, create=create)


@contextmanager
def opened(where: Path | Place, *, create: bool = False) -> Iterator[Database]:
    """Open the library for a `with` block, and turn the block's errors into sentences with `explained`."""
    with explained(where), closing(open_library(where, create=create)) as database:
        yield database


def _backend(place: Place) -> Backend:
    if not place.url:
        return _sqlite(place)
    from pase_crawler.library.storage.postgresql import Postgresql

    return Postgresql(place.url)


def _sqlite(place: Place) -> Sqlite:
    return Sqlite(place.folder / FILE_NAME)


def _name(place: Place) -> str:
    return f"at {_backend(place)}" if place.url else f"in {place.folder}"


def _no_library(place: Place) -> LibraryError:
    elsewhere = "" if place.url else ", or name its folder with --dir"
    return LibraryError(f"There is no library {_name(place)}; run `pase ingest` first{elsewhere}.")


def is_lost(place: Place) -> bool:
    """Whether the folder had a library with papers, and its file is gone."""
    return not (place.url or _sqlite(place).has_file()) and any(notes.hashes_once_held(place.folder))


def replace_with_empty(place: Place) -> Path | None:
    """Start an empty library that has the noted decisions. Returns where the old file is kept, if any."""
    kept = _backend(place).set_aside()
    with closing(_connect(place, create=True)) as database, transaction(database):
        database.backend.drop(database.connection)
        _migrate(database)
    return kept


def _connect(place: Place, *, create: bool) -> Database:
    database = Database(place)
    try:
        if (version := _version(database)) < schema.VERSION:
            if not (version or create):
                raise _no_library(place)
            with transaction(database):
                _migrate(database)
        if database.backend.keeps_notes and not notes.are_complete(place.folder):
            # A library on a full or read-only disk can still be searched.
            with suppress(OSError):
                notes.complete(place.folder, all_notes(database))
    except BaseException:
        database.close()
        raise
    return database


def _version(database: Database) -> int:
    if (version := database.backend.version(database.connection)) > schema.VERSION:
        raise LibraryError(f"The library {database} was written by a newer PaSE; upgrade to open it.")
    return version


def _migrate(database: Database) -> None:
    is_new = not _version(database)
    database.backend.migrate(database.connection)
    if is_new:
        database.run(schema.about.insert(), {"name": secrets.token_hex(4), "created": now()})
        for decision in notes.read_decisions(database.place.notes_folder):
            add_decision(database, decision)


def add_decision(database: Database, decision: Decision) -> None:
    database.run(schema.decisions.insert(), vars(decision))
    database.add_missing(schema.decided_files, [{"sha256": each, "decision": decision.id} for each in decision.files])


def all_notes(database: Database) -> Iterator[notes.Note]:
    statement = select(*schema.files.c["sha256", "location", "added", "claims", "finds"])
    return (notes.Note.from_row(row._mapping) for row in database.connection.execute(statement))  # type: ignore[arg-type]


@contextmanager
def transaction(database: Database) -> Iterator[None]:
    """A block that writes all or nothing. One inside another is part of the outer one."""
    if database.is_writing:
        yield
        return
    database.is_writing = True
    try:
        with _commit_or_roll_back(database):
            database.backend.begin_writing(database.connection)
            yield
    finally:
        database.is_writing = False


@contextmanager
def snapshot(database: Database) -> Iterator[Database]:
    """All reads inside see one state, although an ingest may merge works meanwhile."""
    with _commit_or_roll_back(database):
        database.backend.begin_reading(database.connection)
        yield database


@contextmanager
def _commit_or_roll_back(database: Database) -> Iterator[None]:
    # SQLAlchemy passes a commit on to the driver only if it has begun a transaction itself.
    if not database.connection.in_transaction():
        database.connection.begin()
    try:
        yield
        database.connection.commit()
    except BaseException:
        database.connection.rollback()
        raise


@contextmanager
def explained(where: Path | Place) -> Iterator[None]:
    """Turn a full disk, a damaged file or a server that is down into an error of one sentence."""
    try:
        yield
    except (BrokenPipeError, InputError):
        raise
    except (OSError, DBAPIError, sqlite3.Error, ValueError, LookupError, TypeError, AssertionError) as error:
        place, cause = Place.of(where), getattr(error, "orig", None) or error
        if not (place.url or isinstance(error, OSError)) and _sqlite(place).shows_damage(cause):
            raise DamagedLibraryError(place.folder) from None
        if isinstance(error, OSError | DBAPIError | sqlite3.Error) and not isinstance(error, IntegrityError):
            said = str(getattr(cause, "strerror", None) or cause).partition("\n")[0].rstrip(".")
            raise LibraryError(f"The library {_name(place)} cannot be used: {said}.") from None
        raise


def now() -> str:
    return f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}"
