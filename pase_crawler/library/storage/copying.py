"""Copy every row of one library into another, with its ids."""

from collections.abc import Iterator, Sequence
from typing import Any

from sqlalchemy import TableClause, tuple_

from pase_crawler.library.model import Row
from pase_crawler.library.storage import schema
from pase_crawler.library.storage.database import Database

_ROWS_AT_ONCE = 200


def is_empty(database: Database) -> bool:
    return not any(database.row(table.select().limit(1)) for table in (schema.works, schema.decisions))


def copy_rows(source: Database, target: Database) -> None:
    """Call it within a snapshot of the source and a transaction of the target."""
    for table in schema.metadata.sorted_tables:
        target.run(table.delete())
        for rows in _in_batches(source, table, list(table.primary_key) or list(table.c)):
            target.run(table.insert(), rows)
    for index in schema.TEXT_TABLES:
        for rows in _in_batches(source, index, [index.c.rowid]):
            target.backend.add_texts(target.connection, index, rows)
    target.backend.reset_sequences(target.connection)


def _in_batches(database: Database, table: TableClause, key: Sequence[Any]) -> Iterator[list[Row]]:
    first = table.select().order_by(*key).limit(_ROWS_AT_ONCE)
    rows = database.rows(first)
    while rows:
        yield [dict(row) for row in rows]
        last = tuple_(*(rows[-1][column.name] for column in key), types=[column.type for column in key])
        rows = database.rows(first.where(tuple_(*key) > last))
