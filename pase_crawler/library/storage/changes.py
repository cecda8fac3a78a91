"""List the held works by the date of their last change, with those that were merged away, for harvesters."""

from dataclasses import asdict, dataclass
from sqlite3 import Row

from pase_crawler.library.storage.database import Database

_WITHIN = "id > :after AND changed BETWEEN :first AND :last AND :kind IN ('', kind)"
_LISTED = f"""SELECT id, kind, changed, 0 AS is_merged FROM works WHERE document IS NOT NULL AND {_WITHIN}
    UNION ALL SELECT id, kind, changed, 1 FROM merged_works WHERE kind IS NOT NULL AND {_WITHIN}"""


@dataclass(frozen=True)
class Selection:
    first: str = "0001-01-01T00:00:00Z"
    last: str = "9999-12-31T23:59:59Z"
    kind: str = ""


def listed(database: Database, selection: Selection, after: int, limit: int) -> list[Row]:
    values = asdict(selection) | {"after": after, "limit": limit}
    return database.execute(f"{_LISTED} ORDER BY id LIMIT :limit", values).fetchall()


def count(database: Database, selection: Selection) -> int:
    return int(database.execute(f"SELECT count(*) FROM ({_LISTED})", asdict(selection) | {"after": 0}).fetchone()[0])


def kinds(database: Database) -> list[str]:
    held = database.execute("SELECT DISTINCT kind FROM works WHERE document IS NOT NULL")
    return sorted({"paper", "thesis", *(kind for (kind,) in held)})


def about(database: Database) -> Row:
    """The library's random `name`, and when it was `created`."""
    row: Row = database.execute("SELECT * FROM about").fetchone()
    return row
