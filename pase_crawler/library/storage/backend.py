"""What differs between SQLite and PostgreSQL: connecting, locking, the schema's version and full-text search."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Select, Table, TableClause

from pase_crawler.library.query_syntax import Terms


class Backend(ABC):
    stemmer: str
    """Snowball's name for the one that the index uses."""
    keeps_notes: bool

    @abstractmethod
    def connect(self) -> Connection:
        """A connection that commits each statement, unless a transaction is begun."""

    @abstractmethod
    def begin_writing(self, connection: Connection) -> None:
        """Wait for any other writer. Clustering needs to see every document that came before."""

    @abstractmethod
    def begin_reading(self, connection: Connection) -> None: ...

    @abstractmethod
    def version(self, connection: Connection) -> int:
        """The schema's version, or 0 if there is no library."""

    @abstractmethod
    def migrate(self, connection: Connection) -> None:
        """Create or upgrade the schema, within the caller's transaction."""

    @abstractmethod
    def set_aside(self) -> Path | None:
        """Before a rebuild connects, move the library's file away, if it has one. Returns where it is kept."""

    @abstractmethod
    def drop(self, connection: Connection) -> None:
        """Remove what `set_aside` left of the old library, within the caller's transaction."""

    @abstractmethod
    def insert(self, table: Table) -> Any:
        """An insert statement that has `on_conflict_do_nothing` and `on_conflict_do_update`."""

    @abstractmethod
    def add_texts(self, connection: Connection, index: TableClause, rows: Sequence[Mapping[str, Any]]) -> None: ...

    @abstractmethod
    def matches(self, index: TableClause, terms: Terms) -> Select[Any]:
        """The `item` and `score` of each row that has the terms. A higher score is better, and none is negative."""

    @abstractmethod
    def reset_sequences(self, connection: Connection) -> None:
        """Make new ids follow those of rows that were copied in."""
