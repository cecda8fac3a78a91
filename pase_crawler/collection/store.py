"""The collection's SQLite file. Each change is one short transaction, so a crash loses nothing and no reader waits."""

import asyncio
import json
import sqlite3
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import asdict, replace
from typing import Any, TypeVar

from pase_crawler.collection.folder import DiskFullError, Folder
from pase_crawler.collection.identity import Known, Removed, citation_key, is_unchanged, part_of
from pase_crawler.collection.inputs import Input
from pase_crawler.collection.lists import CitationList
from pase_crawler.collection.retry import Attempt, Effort, standing_attempt
from pase_crawler.errors import MAKE_ROOM, InputError
from pase_crawler.model.causes import Cause
from pase_crawler.model.citation import BadRecord, Citation
from pase_crawler.model.result import Result, Status, code_of, is_attached, saved_files
from pase_crawler.model.same_work import is_repeat
from pase_crawler.model.similarity import squash

MIGRATIONS = (
    """CREATE TABLE results (citation TEXT PRIMARY KEY, recorded REAL NOT NULL, result TEXT NOT NULL,
        effort TEXT NOT NULL, stamps TEXT NOT NULL)""",
    "CREATE TABLE notes (name TEXT PRIMARY KEY, json TEXT NOT NULL)",
    """CREATE TABLE records (key TEXT PRIMARY KEY, citation TEXT NOT NULL, title TEXT, doi TEXT, fields TEXT NOT NULL);
    CREATE INDEX records_by_citation ON records (citation);
    CREATE INDEX records_by_title ON records (title);
    CREATE INDEX records_by_doi ON records (doi);
    CREATE TABLE attempts (id INTEGER PRIMARY KEY, key TEXT NOT NULL, recorded REAL NOT NULL, stands INTEGER NOT NULL,
        is_found INTEGER NOT NULL, is_attached INTEGER NOT NULL, effort TEXT NOT NULL, result TEXT NOT NULL,
        UNIQUE (key, recorded, stands));
    CREATE TABLE files (location TEXT PRIMARY KEY, sha256 TEXT NOT NULL, stamp TEXT NOT NULL);
    CREATE TABLE harvested (site TEXT, sha256 TEXT, line TEXT NOT NULL, PRIMARY KEY (site, sha256));
    CREATE TABLE lists (origin TEXT PRIMARY KEY, name TEXT NOT NULL, used REAL NOT NULL, search TEXT, data BLOB);
    CREATE TABLE entries (list TEXT, id TEXT, key TEXT, answered REAL, result TEXT, PRIMARY KEY (list, id))""",
    "ALTER TABLE lists ADD COLUMN encoding TEXT",
    """CREATE TABLE inputs (list TEXT, position INTEGER, name TEXT NOT NULL, data BLOB NOT NULL, origin TEXT NOT NULL,
        encoding TEXT, batch INTEGER NOT NULL, PRIMARY KEY (list, position));
    INSERT INTO inputs SELECT origin, 0, name, data,
        CASE WHEN search IS NULL AND origin != name THEN origin ELSE '' END, encoding, 0 FROM lists;
    UPDATE lists SET data = NULL, encoding = NULL""",
)
"""The schema's version is the number of these that have been applied. Add to the end, and never change one."""
_T = TypeVar("_T")
_STANDING = """SELECT key, result, effort, recorded FROM attempts
    WHERE stands AND key IN (SELECT key FROM records WHERE citation = (SELECT citation FROM records WHERE key = :key))
    ORDER BY key = :key AND (is_found OR is_attached) DESC, key = :key OR is_attached DESC, id DESC LIMIT 1"""
# A list from an earlier release is known only by its name.
_LAST_ENTRIES = """SELECT id, key, citation, fields FROM entries JOIN records USING (key)
    WHERE list = (SELECT origin FROM lists WHERE origin IN (?1, ?2) ORDER BY origin = ?1 DESC LIMIT 1)"""
_BATCH = 1000


class Collection:
    """A citation has one record for each wording that it has had, and attempts are made for a record's key."""

    def __init__(self, folder: Folder) -> None:
        self.folder, self._one_user, self._opened = folder, threading.RLock(), time.time()
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="pase-journal")
        with self._explained():
            self._database = sqlite3.connect(folder.journal_path, 60, isolation_level=None, check_same_thread=False)
            self._database.execute("PRAGMA synchronous = NORMAL")

    def close(self) -> None:
        self._thread.shutdown()
        with self._one_user:
            self._database.close()

    async def in_thread(self, function: Callable[..., _T], *arguments: object) -> _T:
        """For a crawl, whose reactor must not wait for the disk. Calls keep their order."""
        return await asyncio.wrap_future(self._thread.submit(function, *arguments))

    def run(self, sql: str, values: Any = ()) -> list[Any]:
        with self._explained():
            return self._database.execute(sql, values).fetchall()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self._explained():
            if self._database.in_transaction:
                yield
                return
            self._database.execute("BEGIN IMMEDIATE")
            with self._database:
                yield

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            with self._one_user:
                yield
        except (sqlite3.Error, json.JSONDecodeError) as error:
            code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
            problem = f"The journal {self.folder.journal_path} cannot be used ({error})."
            if code == sqlite3.SQLITE_BUSY:
                raise InputError(f"{problem} Another run is using it.") from None
            if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                advice = "It is damaged: move it away, and the next run takes the finds from the folder's results."
                raise InputError(f"{problem} {advice}") from None
            raise DiskFullError(f"{problem} Is the disk full? {MAKE_ROOM}") from None

    def _json(self, sql: str, *values: object) -> list[Any]:
        with self._explained():
            return [json.loads(text) for (text,) in self.run(sql, values)]

    def check(self) -> None:
        """Find damage before a run starts, and not in the middle of it."""
        with self._explained():
            if self.run("PRAGMA quick_check(1)") != [("ok",)]:
                raise sqlite3.DatabaseError("a page of it is wrong")

    def put_list(self, listed: CitationList, search: Mapping[str, Any] | None = None) -> None:
        with self.transaction():
            self.run(
                """INSERT INTO lists (origin, name, used, search) VALUES (?1, ?2, ?3, ?4)
                ON CONFLICT (origin) DO UPDATE SET name = ?2, used = ?3""",
                (listed.origin, listed.name, time.time(), search and json.dumps(search)),
            )
            self.run("DELETE FROM inputs WHERE list = ?", (listed.origin,))
            for position, one in enumerate(listed.sources):
                values = (listed.origin, position, one.name, one.data, one.origin, one.encoding, one.batch)
                self.run("INSERT INTO inputs VALUES (?, ?, ?, ?, ?, ?, ?)", values)

    def find_list(self, search_id: str | None = None) -> CitationList | None:
        """The list of a server's search, or without an id the list that the folder's own reports show."""
        which = "search IS NOT NULL AND origin = ?" if search_id else "search IS ? ORDER BY used DESC LIMIT 1"
        query = f"""SELECT list, name, data, origin, encoding, batch FROM inputs
            WHERE list = (SELECT origin FROM lists WHERE {which}) ORDER BY position"""
        rows = self.run(query, (search_id,))
        sources = tuple(Input(name, data, origin, code, batch=batch) for _, name, data, origin, code, batch in rows)
        return CitationList(rows[0][0], sources, bool(search_id)) if rows else None

    def searches(self, search_id: str | None = None) -> list[dict[str, Any]]:
        """What the server keeps of one search, or of all."""
        return self._json("SELECT search FROM lists WHERE search NOT NULL AND origin = ifnull(?, origin)", search_id)

    def put_search(self, search: Mapping[str, Any]) -> None:
        self.run("UPDATE lists SET search = ? WHERE origin = ?", (json.dumps(search), search["id"]))

    def begin(self, listed: CitationList, records: list[Citation | BadRecord], *, is_apart: bool = False) -> None:
        """Tie each record to its citation, and make it an entry of the list that has no result yet.

        With `is_apart`, which is for a stranger's list, it shares no results with other lists in either direction.
        """
        citations = [record for record in records if isinstance(record, Citation)]
        keys = {record.id: listed.origin * is_apart + citation_key(record) for record in citations}
        kept, last = set(keys.values()), self.run(_LAST_ENTRIES, (listed.origin, listed.sources[0].name))
        with self._explained():
            gone = [_known(*row[1:], id=row[0]) for row in last if row[1] not in kept and not listed.is_search]
        removed = Removed(
            gone, {key for (key,) in self.run("SELECT key FROM attempts WHERE is_attached AND ?", [bool(gone)])}
        )
        for start in range(0, len(citations), _BATCH):
            with self.transaction():
                for record in citations[start : start + _BATCH]:
                    shown = Citation(volume=record.volume, issue=record.issue) if is_apart else record
                    keys[record.id] = self._identify(keys[record.id], shown, removed)
        with self.transaction():
            self.put_list(listed)
            self.run("DELETE FROM entries WHERE list = ?", (listed.origin,))
            entries = ((listed.origin, record.id, keys.get(record.id)) for record in records)
            self._database.executemany("INSERT INTO entries (list, id, key) VALUES (?, ?, ?)", entries)

    def _identify(self, key: str, record: Citation, removed: Removed) -> str:
        for candidate in (key, key + part_of(record)):
            rows = self.run("SELECT key, citation, fields FROM records WHERE key = ?", (candidate,))
            if not rows:
                key = candidate
                break
            if self._claim(_known(*rows[0]), record):
                return candidate
        query = "SELECT key, citation, fields FROM records WHERE title = ? OR doi = ? ORDER BY rowid DESC LIMIT 20"
        others = [_known(*row) for row in self.run(query, (squash(record.title), record.doi))]
        for known in others:
            if is_unchanged(known, record) and self._claim(known, record):
                return known.key
        earlier = removed.corrected_by(record) or next((one for one in others if is_repeat(one.record, record)), None)
        self.put_record(key, record, earlier.citation if earlier else key)
        return key

    def _claim(self, known: Known, record: Citation) -> bool:
        """Whether the record may have that key. One that was stored without a volume or issue now gets the record's."""
        stored, own = part_of(known.record), part_of(record)
        if own and not stored:
            completed = replace(known.record, volume=record.volume, issue=record.issue)
            self.run("UPDATE records SET fields = ? WHERE key = ?", (_fields(completed), known.key))
        return not (own and stored) or own == stored

    def put_record(self, key: str, record: Citation, citation: str) -> None:
        values = (key, citation, squash(record.title) or None, record.doi, _fields(record))
        self.run("INSERT OR IGNORE INTO records VALUES (?, ?, ?, ?, ?)", values)

    def _key_of(self, listed: CitationList, record_id: str) -> str | None:
        rows = self.run("SELECT key FROM entries WHERE list = ? AND id = ?", (listed.origin, record_id))
        return rows[0][0] if rows else None

    def standing(self, listed: CitationList, record_id: str) -> Attempt | None:
        """The attempt that counts for a record: its own latest one.

        If it has none, or only a miss while another wording of the citation has an attached copy, that one's counts.
        """
        with self._explained():
            for key, text, effort, recorded in self.run(_STANDING, {"key": (own := self._key_of(listed, record_id))}):
                result = json.loads(text)
                query = "SELECT location, stamp FROM files WHERE location = ? AND sha256 = ?"
                stamps = dict(row for saved in saved_files(result) for row in self.run(query, saved))
                return Attempt(result, Effort(**json.loads(effort)), recorded, stamps, is_inherited=key != own)
        return None

    def answer(self, listed: CitationList, result: Result, latest: Attempt | None, standing: Attempt | None) -> None:
        """Give an entry its result. `latest` is a new attempt, and `standing` the one that stands now."""
        with self.transaction():
            if standing and (key := self._key_of(listed, result["id"])):
                if latest and latest is not standing:
                    self.put_attempt(key, latest, stands=False)
                if (latest or standing.is_inherited or standing.is_amended) and not standing.is_outdated:
                    # Another program may have found or attached a copy while this one searched.
                    other = self.standing(listed, result["id"])
                    is_new = other and not other.is_inherited and other.recorded > self._opened
                    stands = not is_new or standing_attempt(other, standing) is standing
                    self.put_attempt(key, replace(standing, result=result), stands=stands)
            self._put_result(listed, result)

    def decide(self, listed: CitationList, attempt: Attempt) -> None:
        """Record a person's decision about an entry. It outranks whatever was found meanwhile."""
        with self.transaction():
            earlier = self.standing(listed, attempt.result["id"])
            is_repeated = earlier and not earlier.is_inherited and earlier.result == attempt.result
            if not is_repeated and (key := self._key_of(listed, attempt.result["id"])):
                self.put_attempt(key, attempt)
            self._put_result(listed, attempt.result)

    def _put_result(self, listed: CitationList, result: Result) -> None:
        self.run(
            """INSERT INTO entries (list, id, answered, result) VALUES (?1, ?2, ?3, ?4)
            ON CONFLICT (list, id) DO UPDATE SET answered = ifnull(answered, ?3), result = ?4""",
            (listed.origin, result["id"], time.time(), json.dumps(result)),
        )

    def put_attempt(self, key: str, attempt: Attempt, *, stands: bool = True) -> None:
        result = attempt.result
        if code_of(result) == Cause.INTERRUPTED:
            return
        marks = (stands, result["status"] == Status.FOUND, is_attached(result))
        values = (key, attempt.recorded, *marks, json.dumps(asdict(attempt.effort)), json.dumps(result))
        self.run("REPLACE INTO attempts VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", values)
        for file, sha256 in saved_files(result):
            if stamp := attempt.stamps.get(file):
                self.run("REPLACE INTO files VALUES (?, ?, ?)", (file, sha256, stamp))

    def result(self, listed: CitationList, record_id: str) -> Result | None:
        query = "SELECT result FROM entries WHERE list = ? AND id = ? AND result NOT NULL"
        return next(iter(self._json(query, listed.origin, record_id)), None)

    def results(self, origin: str, since: float = 0) -> list[Result]:
        """A list's results, in the order in which they came."""
        query = "SELECT result FROM entries WHERE list = ? AND answered >= ? ORDER BY answered, rowid"
        return self._json(query, origin, since)

    def entries_named(self, ids: list[str]) -> list[tuple[str, str, Result | None, float]]:
        """The list, id, result and time of each entry that has one of the ids. The latest list comes last."""
        query = """SELECT json_array(list, id, json(result), answered) FROM lists CROSS JOIN entries
            WHERE list = origin AND id IN (SELECT value FROM json_each(?)) ORDER BY used"""
        return self._json(query, json.dumps(ids))

    def put_harvested(self, documents: Iterable[Mapping[str, Any]]) -> None:
        for document in documents:
            values = (document["site"], document["sha256"], json.dumps(document))
            self.run("REPLACE INTO harvested VALUES (?, ?, ?)", values)

    def saved_lines(self) -> list[dict[str, Any]]:
        """Every find, oldest first, and every harvested document."""
        results = self._json("SELECT result FROM attempts WHERE is_found ORDER BY id")
        return results + self._json("SELECT line FROM harvested ORDER BY rowid")

    def note(self, name: str) -> Any:
        """Other things that runs remember, such as a site's history."""
        return next(iter(self._json("SELECT json FROM notes WHERE name = ?", name)), None)

    def put_note(self, name: str, value: object) -> None:
        self.run("REPLACE INTO notes VALUES (?, ?)", (name, json.dumps(value)))


def _fields(record: Citation) -> str:
    return json.dumps(record.description() | {name: getattr(record, name) for name in ("pmid", "pmcid")})


def _known(key: str, citation: str, fields: str, **more: str) -> Known:
    return Known(key, citation, Citation.from_fields(json.loads(fields) | more))
