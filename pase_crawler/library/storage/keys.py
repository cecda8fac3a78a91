"""The table that leads from a key to a few of the works that have it, at a cost that does not grow with the library."""

from collections import Counter
from collections.abc import Iterable
from hashlib import blake2b

from pase_crawler.library.storage.database import Database

_WORKS_FOR_A_KEY = 8
# A merged work's keys stay, and lead on to its successor.
_LOOK_UP = """SELECT coalesce(successor, work) FROM keys LEFT JOIN merged_works ON id = work
    WHERE hash = ? ORDER BY work DESC LIMIT ?"""


def add_keys(database: Database, keys: Iterable[str], work: int) -> None:
    database.executemany("INSERT OR IGNORE INTO keys VALUES (?, ?)", [(_hashed(key), work) for key in keys])


def works_with(database: Database, keys: Iterable[str], most: int) -> list[int]:
    """Those with the most of the keys."""
    rows = (row for key in sorted(keys) for row in database.execute(_LOOK_UP, (_hashed(key), _WORKS_FOR_A_KEY)))
    return [work for work, _ in Counter(work for (work,) in rows).most_common(most)]


def _hashed(key: str) -> int:
    return int.from_bytes(blake2b(key.encode(errors="replace"), digest_size=8).digest(), signed=True)
