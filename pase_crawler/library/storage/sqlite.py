"""A library in one SQLite file, with FTS5 as its index."""

import sqlite3
from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from datetime import datetime
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Engine, Float, NullPool, Select, Table, TableClause, column, create_engine, select
from sqlalchemy.dialects.sqlite import insert
from sqlalchemy.exc import OperationalError

from pase_crawler.library.query_syntax import Term, Terms
from pase_crawler.library.storage import schema, upgrades
from pase_crawler.library.storage.backend import Backend

_BUSY_SECONDS = 120
_HEADER_BYTES = 100
# They multiply a word's count before BM25 levels it off, so with larger ones a repeated word would hardly count.
_WEIGHTS = {schema.document_text: "4, 2, 1, 0.33", schema.part_text: "4, 1"}


class Sqlite(Backend):
    stemmer, keeps_notes = "porter", True

    def __init__(self, path: Path) -> None:
        self.path = path

    def connect(self) -> Connection:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        return _engine(self.path.absolute()).connect()

    def begin_writing(self, connection: Connection) -> None:
        # The log lets searches go on during a write. The switch does not wait for a lock, so a later write may make it.
        try:
            connection.exec_driver_sql("PRAGMA journal_mode = WAL").close()
        except OperationalError as error:
            if _primary_code(error.orig) != sqlite3.SQLITE_BUSY:
                raise
        connection.exec_driver_sql("BEGIN IMMEDIATE")

    def begin_reading(self, connection: Connection) -> None:
        connection.exec_driver_sql("BEGIN")

    def version(self, connection: Connection) -> int:
        return int(connection.exec_driver_sql("PRAGMA user_version").scalar_one())

    def migrate(self, connection: Connection) -> None:
        if version := self.version(connection):
            upgrades.upgrade(connection, version)
        else:
            schema.metadata.create_all(connection)
            for index in schema.TEXT_TABLES:
                names, tokenizer = ", ".join(index.c.keys()[1:]), "porter unicode61 remove_diacritics 2"
                connection.exec_driver_sql(f"CREATE VIRTUAL TABLE {index} USING fts5({names}, tokenize='{tokenizer}')")
        for index, weights in _WEIGHTS.items():
            connection.exec_driver_sql(f"INSERT INTO {index} ({index}, rank) VALUES ('rank', 'bm25({weights})')")
        connection.exec_driver_sql(f"PRAGMA user_version = {schema.VERSION}")

    def insert(self, table: Table) -> Any:
        return insert(table)

    def add_texts(self, connection: Connection, index: TableClause, rows: Sequence[Mapping[str, Any]]) -> None:
        connection.execute(index.insert(), rows)

    def matches(self, index: TableClause, terms: Terms) -> Select[Any]:
        found = select(index.c.rowid.label("item"), (-column("rank", Float)).label("score"))
        # With an offset, SQLite cannot fold this into a join, where it might search anew for each row.
        return found.where(column(index.name).match(fts5_query(terms))).offset(0)

    def reset_sequences(self, connection: Connection) -> None:
        """Skip the ids of works that were merged away, which may be above the highest that is left."""
        highest = "(SELECT ifnull(max(id), 0) FROM merged_works)"
        connection.exec_driver_sql(f"UPDATE sqlite_sequence SET seq = max(seq, {highest}) WHERE name = 'works'")

    def has_file(self) -> bool:
        """Whether the file has a header. SQLite would take an emptied file for a new library."""
        return self.path.exists() and self.path.stat().st_size >= _HEADER_BYTES

    def set_aside(self) -> Path | None:
        kept = self.path.with_name(f"library-{datetime.now():%Y-%m-%dT%H%M%S.%f}.old.sqlite")
        # A log that was left behind would be played into the new file.
        for suffix in ("-wal", "-shm", "-journal", ""):
            with suppress(FileNotFoundError):
                Path(f"{self.path}{suffix}").replace(f"{kept}{suffix}")
        return kept if kept.exists() else None

    def drop(self, connection: Connection) -> None:
        """The old library went with its file."""

    def shows_damage(self, error: BaseException) -> bool:
        """Whether the error comes from a damaged file.

        Damage inside a long value shows as some other error, so the file is checked.
        """
        code = _primary_code(error)
        if code in (0, sqlite3.SQLITE_ERROR, sqlite3.SQLITE_CONSTRAINT) and self.has_file():
            try:
                with closing(sqlite3.connect(self.path)) as connection:
                    return not _is_sound(connection)
            except sqlite3.Error as second:
                code = _primary_code(second)
        return code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


@lru_cache(maxsize=8)
def _engine(path: Path) -> Engine:
    """An engine that keeps compiled statements but no connection, so that a replaced file is opened anew."""
    return create_engine("sqlite://", creator=partial(_connect, path), poolclass=NullPool, isolation_level="AUTOCOMMIT")


def _connect(path: Path) -> sqlite3.Connection:
    connection = sqlite3.connect(path, timeout=_BUSY_SECONDS, check_same_thread=False)
    try:
        connection.execute("PRAGMA synchronous = NORMAL")
    except sqlite3.Error:
        connection.close()
        raise
    return connection


def fts5_query(terms: Terms) -> str:
    """The user's words only ever stand inside quotes."""

    def any_of(choices: Sequence[Term]) -> str:
        quoted = ('"{}"{}'.format(term.text.replace('"', " "), "*" * term.is_prefix) for term in choices)
        return f"({' OR '.join(quoted)})"

    wanted = " AND ".join(map(any_of, terms.wanted))
    return f"({wanted}) NOT {any_of(terms.unwanted)}" if terms.unwanted else wanted


def _primary_code(error: BaseException | None) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def _is_sound(connection: sqlite3.Connection) -> bool:
    garbled = (
        f"SELECT 1 FROM {table} WHERE NOT json_valid({each.name})"
        for table in schema.metadata.sorted_tables
        for each in table.c
        if isinstance(each.type, schema.Json)
    )
    is_whole = connection.execute("PRAGMA quick_check(1)").fetchone() == ("ok",)
    return is_whole and not any(connection.execute(query).fetchone() for query in garbled)
