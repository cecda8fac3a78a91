"""The journal: each result as it happens, under its citation's content, so that a run can go on after any crash."""

import hashlib
import json
import sqlite3
from dataclasses import asdict, dataclass
from pathlib import Path

from pase_crawler.errors import InputError
from pase_crawler.model.citation import Citation
from pase_crawler.reporting.folder import Result

MIGRATIONS = (
    "CREATE TABLE results (citation TEXT PRIMARY KEY, recorded REAL NOT NULL, result TEXT NOT NULL,"
    " effort TEXT NOT NULL, stamps TEXT NOT NULL)",
    "CREATE TABLE notes (name TEXT PRIMARY KEY, json TEXT NOT NULL)",
)
"""The schema's version is the number of these that have been applied. Add to the end, and never change one."""


class FolderInUseError(InputError):
    pass


@dataclass(frozen=True)
class Effort:
    """How thoroughly a search was made."""

    verify: bool = True
    download: bool = True
    copies: int = 1
    reach: str = ""
    """A digest of where it could look."""


@dataclass(frozen=True)
class Entry:
    recorded: float
    result: Result
    effort: Effort
    stamps: dict[str, str]
    """The size and time of each saved file. While they stand, it need not be read again."""


class Journal:
    """It holds the folder's lock from its making until it is closed or the process dies."""

    def __init__(self, path: Path) -> None:
        try:
            self._database = sqlite3.connect(path, timeout=0.5, isolation_level=None, check_same_thread=False)
        except sqlite3.Error as error:
            raise InputError(f"The journal {path} cannot be opened: {error}.") from None
        try:
            self._prepare(path)
        except (sqlite3.Error, InputError) as error:
            self._database.close()
            raise error if isinstance(error, InputError) else _explained(error, path) from None

    def _prepare(self, path: Path) -> None:
        # With an exclusive lock, the write-ahead log needs no shared memory, and so works on network drives.
        self._database.execute("PRAGMA locking_mode = EXCLUSIVE")
        (version,) = self._database.execute("PRAGMA user_version").fetchone()
        if version > len(MIGRATIONS):
            raise InputError(f"The journal {path} was written by a newer PaSE; upgrade, or choose another folder.")
        self._database.execute("PRAGMA journal_mode = WAL")
        self._database.execute("PRAGMA synchronous = NORMAL")
        steps = "".join(f"{step};" for step in MIGRATIONS[version:])
        self._database.executescript(f"BEGIN EXCLUSIVE; {steps} PRAGMA user_version = {len(MIGRATIONS)}; COMMIT")

    def get(self, citation: Citation) -> Entry | None:
        query = "SELECT recorded, result, effort, stamps FROM results WHERE citation = ?"
        row = self._database.execute(query, (citation_key(citation),)).fetchone()
        return Entry(row[0], json.loads(row[1]), Effort(**json.loads(row[2])), json.loads(row[3])) if row else None

    def put(self, citation: Citation, entry: Entry) -> None:
        texts = map(json.dumps, (entry.result, asdict(entry.effort), entry.stamps))
        self._database.execute(
            "REPLACE INTO results VALUES (?, ?, ?, ?, ?)", (citation_key(citation), entry.recorded, *texts)
        )

    def note(self, name: str) -> str | None:
        """Other things that runs remember, such as a site's history."""
        return next(
            (str(text) for (text,) in self._database.execute("SELECT json FROM notes WHERE name = ?", (name,))), None
        )

    def put_note(self, name: str, text: str) -> None:
        self._database.execute("REPLACE INTO notes VALUES (?, ?)", (name, text))

    def close(self) -> None:
        self._database.close()


def citation_key(citation: Citation) -> str:
    """All that a search goes by, and neither the id nor the place in the file."""
    names = [(name.given, name.family) for name in citation.authors]
    details = (citation.year, citation.venue, citation.doi, citation.arxiv_id, citation.pages, citation.urls)
    return hashlib.sha256(json.dumps([citation.title, names, *details]).encode()).hexdigest()


def _explained(error: sqlite3.Error, path: Path) -> InputError:
    if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
        return FolderInUseError(f"Another run is using {path.parent}; wait for it, or choose another folder.")
    is_damaged = error.sqlite_errorcode in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
    advice = "move it away to search afresh; the saved papers stay." if is_damaged else "is the disk full?"
    return InputError(f"The journal {path} cannot be used ({error}); {advice}")
