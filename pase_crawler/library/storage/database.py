"""The library's SQLite file: its schema, migrations and transactions."""

import shlex
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

from pase_crawler.errors import InputError
from pase_crawler.library.storage import notes

FILE_NAME = "library.sqlite"
_BUSY_SECONDS = 120
_HEADER_BYTES = 100
_JSON_COLUMNS = {
    "works": ("fields", "origins"),
    "files": ("claims", "finds", "details"),
    "parts": ("fields",),
    "refs": ("fields",),
    "mentions": ("mention",),
}
MIGRATIONS = (
    (
        "CREATE TABLE about (name TEXT NOT NULL, created TEXT NOT NULL)",
        "INSERT INTO about VALUES (lower(hex(randomblob(4))), strftime('%Y-%m-%dT%H:%M:%SZ'))",
        # A work is a cluster: its versions and the references to it. One without a document is only cited.
        """CREATE TABLE works (id INTEGER PRIMARY KEY AUTOINCREMENT, document INTEGER, kind TEXT, year INTEGER,
            cited_by INTEGER NOT NULL DEFAULT 0, changed TEXT NOT NULL DEFAULT '', title_key TEXT,
            fields TEXT NOT NULL DEFAULT '{}', origins TEXT NOT NULL DEFAULT '{}')""",
        "CREATE INDEX held_works ON works (id, changed) WHERE document IS NOT NULL",
        "CREATE INDEX held_works_by_title ON works (title_key) WHERE title_key IS NOT NULL",
        "CREATE INDEX missing_works ON works (cited_by DESC) WHERE document IS NULL",
        """CREATE TABLE merged_works (id INTEGER PRIMARY KEY, successor INTEGER NOT NULL, kind TEXT,
            changed TEXT NOT NULL)""",
        "CREATE INDEX merged_works_by_successor ON merged_works (successor)",
        "CREATE TABLE keys (hash INTEGER, work INTEGER, PRIMARY KEY (hash, work)) WITHOUT ROWID",
        # Every match of a search is looked up here, so the long values have a table of their own.
        "CREATE TABLE documents (id INTEGER PRIMARY KEY AUTOINCREMENT, work INTEGER NOT NULL)",
        "CREATE INDEX documents_by_work ON documents (work)",
        """CREATE TABLE files (document INTEGER PRIMARY KEY, sha256 TEXT NOT NULL UNIQUE, location TEXT NOT NULL,
            kind TEXT NOT NULL, page_count INTEGER NOT NULL, simhash INTEGER, added TEXT NOT NULL,
            claims TEXT NOT NULL, finds TEXT NOT NULL, details TEXT NOT NULL)""",
        "CREATE TABLE skipped (sha256 TEXT PRIMARY KEY, kind TEXT NOT NULL) WITHOUT ROWID",
        """CREATE VIRTUAL TABLE document_text USING fts5(title, authors, abstract, body,
            tokenize = 'porter unicode61 remove_diacritics 2')""",
        "INSERT INTO document_text (document_text, rank) VALUES ('rank', 'bm25(12, 6, 3, 1)')",
        """CREATE TABLE parts (id INTEGER PRIMARY KEY AUTOINCREMENT, document INTEGER NOT NULL, kind TEXT NOT NULL,
            number TEXT, fields TEXT NOT NULL)""",
        "CREATE INDEX parts_by_document ON parts (document)",
        "CREATE VIRTUAL TABLE part_text USING fts5(caption, body, tokenize = 'porter unicode61 remove_diacritics 2')",
        "INSERT INTO part_text (part_text, rank) VALUES ('rank', 'bm25(4, 1)')",
        "CREATE TABLE refs (id INTEGER PRIMARY KEY, document INTEGER NOT NULL, work INTEGER, fields TEXT NOT NULL)",
        "CREATE INDEX refs_by_document ON refs (document)",
        "CREATE INDEX refs_by_work ON refs (work)",
        "CREATE TABLE links (cited INTEGER, citing INTEGER, PRIMARY KEY (cited, citing)) WITHOUT ROWID",
        "CREATE INDEX links_by_citing ON links (citing)",
        """CREATE TRIGGER link_added AFTER INSERT ON links
            BEGIN UPDATE works SET cited_by = cited_by + 1 WHERE id = new.cited; END""",
        """CREATE TRIGGER link_removed AFTER DELETE ON links
            BEGIN UPDATE works SET cited_by = cited_by - 1 WHERE id = old.cited; END""",
        "CREATE TABLE persons (id INTEGER PRIMARY KEY AUTOINCREMENT, given TEXT NOT NULL, family TEXT NOT NULL)",
        """CREATE TABLE mentions (work INTEGER, position INTEGER, person INTEGER, block TEXT NOT NULL,
            family_key TEXT NOT NULL, given_key TEXT NOT NULL, mention TEXT NOT NULL, UNIQUE (work, position))""",
        "CREATE INDEX mentions_by_block ON mentions (block)",
        "CREATE INDEX mentions_by_name ON mentions (family_key, given_key, work)",
        "CREATE INDEX mentions_by_person ON mentions (person)",
    ),
    ("CREATE TABLE pages (document INTEGER, number INTEGER, text TEXT NOT NULL, PRIMARY KEY (document, number))",),
)
"""The schema's version is the number of these that have been applied. Add to the end, and never change one."""


class Database(sqlite3.Connection):
    folder: Path


class LibraryError(InputError):
    """The library cannot be read or written."""


class DamagedLibraryError(LibraryError):
    def __init__(self, folder: Path, trouble: str = "is damaged") -> None:
        command = f"pase ingest --rebuild --dir {shlex.quote(str(folder))}"
        super().__init__(f"{folder / FILE_NAME} {trouble}; run `{command}` to restore the library from its papers.")


def open_library(folder: Path, *, create: bool = False) -> Database:
    """Any number of programs on one machine may read and write at once."""
    with explained(folder):
        if is_lost(folder):
            raise DamagedLibraryError(folder, "is missing or empty")
        if not create and not _has_file(folder):
            raise LibraryError(
                f"There is no library in {folder}; run `pase ingest` first, or name its folder with --dir."
            )
        return _connect(folder)


def is_lost(folder: Path) -> bool:
    """Whether the folder had a library with papers, and its file is gone."""
    return not _has_file(folder) and any(notes.hashes_once_held(folder))


def _has_file(folder: Path) -> bool:
    """SQLite would take an emptied file for a new library."""
    return (path := folder / FILE_NAME).exists() and path.stat().st_size >= _HEADER_BYTES


def replace_with_empty(folder: Path) -> Path | None:
    """Returns where the old file is kept, if there was one."""
    kept = folder / f"library-{datetime.now():%Y-%m-%dT%H%M%S.%f}.old.sqlite"
    # A log that was left behind would be played into the new file.
    for suffix in ("-wal", "-shm", "-journal", ""):
        with suppress(FileNotFoundError):
            (folder / f"{FILE_NAME}{suffix}").replace(f"{kept}{suffix}")
    _connect(folder).close()
    return kept if kept.exists() else None


def _connect(folder: Path) -> Database:
    path = folder / FILE_NAME
    folder.mkdir(parents=True, exist_ok=True)
    database = Database(path, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False)
    try:
        database.row_factory, database.folder = sqlite3.Row, folder.absolute()
        if _version(database, path) < len(MIGRATIONS):
            _migrate(database, path)
        database.execute("PRAGMA synchronous = NORMAL")
        if not notes.are_complete(folder):
            # A library on a full or read-only disk can still be searched.
            with suppress(OSError):
                notes.complete(folder, map(notes.Note.from_row, database.execute("SELECT * FROM files")))
    except BaseException:
        database.close()
        raise
    return database


def _version(database: Database, path: Path) -> int:
    version: int = database.execute("PRAGMA user_version").fetchone()[0]
    if version > len(MIGRATIONS):
        raise LibraryError(f"The library {path} was written by a newer PaSE; upgrade to open it.")
    return version


def _migrate(database: Database, path: Path) -> None:
    with transaction(database):
        for migration in MIGRATIONS[_version(database, path) :]:
            for statement in migration:
                database.execute(statement)
        database.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")


@contextmanager
def transaction(database: Database) -> Iterator[None]:
    _use_write_ahead_log(database)
    database.execute("BEGIN IMMEDIATE")
    with database:
        yield


@contextmanager
def snapshot(database: Database) -> Iterator[Database]:
    """All reads inside see one state, although an ingest may merge works meanwhile."""
    database.execute("BEGIN")
    with database:
        yield database


def _use_write_ahead_log(database: Database) -> None:
    """It lets searches go on during a write. The switch does not wait for a lock, so a later write may make it."""
    try:
        database.execute("PRAGMA journal_mode = WAL")
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
            raise


@contextmanager
def explained(folder: Path) -> Iterator[None]:
    """A full disk or a damaged file is the user's to mend, and gets one sentence."""
    try:
        yield
    except (BrokenPipeError, sqlite3.ProgrammingError):
        raise
    except OSError as error:
        raise LibraryError(f"The library in {folder} cannot be used: {error.strerror or error}.") from None
    except (sqlite3.Error, ValueError, LookupError, TypeError, AssertionError) as error:
        if _shows_damage(error, folder):
            raise DamagedLibraryError(folder) from None
        if isinstance(error, sqlite3.Error) and not isinstance(error, sqlite3.IntegrityError):
            raise LibraryError(f"The library in {folder} cannot be used: {error}.") from None
        raise


def _shows_damage(error: Exception, folder: Path) -> bool:
    """SQLite does not see damage inside a long value, which shows later as some other error. So the file is checked."""
    code = _primary_code(error)
    if code in (0, sqlite3.SQLITE_ERROR, sqlite3.SQLITE_CONSTRAINT) and _has_file(folder):
        try:
            with closing(sqlite3.connect(folder / FILE_NAME)) as database:
                return not _is_sound(database)
        except sqlite3.Error as second:
            code = _primary_code(second)
    return code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def _primary_code(error: Exception) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def _is_sound(database: sqlite3.Connection) -> bool:
    garbled = (
        f"SELECT 1 FROM {table} WHERE NOT json_valid({column})"
        for table, names in _JSON_COLUMNS.items()
        for column in names
    )
    is_whole = database.execute("PRAGMA quick_check(1)").fetchone() == ("ok",)
    return is_whole and not any(database.execute(query).fetchone() for query in garbled)


def now() -> str:
    return f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}"
