"""List the works by the date of their last change, with those that were merged away or withdrawn, for harvesters."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Select, Subquery, Table, func, select, true, union_all

from pase_crawler.library.model import Row
from pase_crawler.library.storage import schema
from pase_crawler.library.storage.database import Database
from pase_crawler.library.storage.schema import merged_works, works


@dataclass(frozen=True)
class Selection:
    first: str = "0001-01-01T00:00:00Z"
    last: str = "9999-12-31T23:59:59Z"
    kind: str = ""


def listed(database: Database, selection: Selection, after: int, limit: int) -> list[Row]:
    """Rows of `id`, `kind`, `changed` and `is_deleted`."""
    found = _selected(selection, after)
    return database.rows(found.select().order_by(found.c.id).limit(limit))


def count(database: Database, selection: Selection) -> int:
    return int(database.value(select(func.count()).select_from(_selected(selection, 0))))


def _selected(selection: Selection, after: int) -> Subquery:
    def of(table: Table, is_deleted: ColumnElement[bool]) -> Select[Any]:
        return select(*table.c["id", "kind", "changed"], is_deleted.label("is_deleted")).where(
            table.c.id > after,
            table.c.changed.between(selection.first, selection.last),
            table.c.kind == selection.kind if selection.kind else table.c.kind.is_not(None),
        )

    return union_all(of(works, works.c.withdrawn.is_not(None)), of(merged_works, true())).subquery()


def kinds(database: Database) -> list[str]:
    return sorted({"paper", "thesis", *database.column(select(works.c.kind).distinct().where(schema.IS_LISTED))})


def about(database: Database) -> Row:
    """The library's random `name`, and when it was `created`."""
    return database.rows(schema.about.select())[0]
