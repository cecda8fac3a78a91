"""The index of blocking keys. A look-up gives only a few works, so its cost does not grow with the library."""

from collections import Counter
from collections.abc import Iterable
from functools import cache
from hashlib import blake2b
from typing import Any

from sqlalchemy import Executable, Select, bindparam, func, literal_column, select, union_all

from pase_crawler.library.storage.database import Database
from pase_crawler.library.storage.schema import keys, merged_works, works

_WORKS_FOR_A_KEY = 8


def add_keys(database: Database, texts: Iterable[str], work: int) -> None:
    database.add_missing(keys, [{"hash": _hashed(text), "work": work} for text in texts])


def works_with(database: Database, texts: Iterable[str], most: int) -> list[int]:
    """The works that have most of the keys."""
    hashes = {f"hash{at}": _hashed(text) for at, text in enumerate(sorted(texts))}
    found = database.column(_look_up(len(hashes)), **hashes) if hashes else []
    return [work for work, _ in Counter(filter(None, found)).most_common(most)]


@cache
def _look_up(count: int) -> Executable:
    """The newest works of each key. A merged work's keys stay, and lead on to its successor."""
    newest: Iterable[Select[Any, Any]] = (
        select(literal_column(str(at)).label("at"), keys.c.work)
        .where(keys.c.hash == bindparam(f"hash{at}"))
        .order_by(keys.c.work.desc())
        .limit(_WORKS_FOR_A_KEY)
        for at in range(count)
    )
    found = union_all(*(each.subquery().select() for each in newest)).subquery()
    itself = select(works.c.id).where(works.c.id == found.c.work).scalar_subquery()
    successor = select(merged_works.c.successor).where(merged_works.c.id == found.c.work).scalar_subquery()
    return select(func.coalesce(itself, successor)).select_from(found).order_by(found.c.at, found.c.work.desc())


def _hashed(key: str) -> int:
    return int.from_bytes(blake2b(key.encode(errors="replace"), digest_size=8).digest(), signed=True)
