"""What all decisions share."""

from collections.abc import Iterator
from contextlib import contextmanager

from pase_crawler.errors import InputError
from pase_crawler.library.model import Work
from pase_crawler.library.storage import decisions, records
from pase_crawler.library.storage.database import Database, transaction
from pase_crawler.terminal import shortened


class NotFoundError(InputError):
    pass


@contextmanager
def deciding(database: Database) -> Iterator[None]:
    """A transaction that also writes `decisions.json`.

    The file is written before the commit, like a write-ahead log, so it never lacks a decision that the library has.
    If the commit fails, the next decision writes the whole file again from the library, so nothing is doubled.
    """
    with transaction(database):
        yield
        if database.backend.keeps_notes:
            decisions.note(database)


def existing_work(database: Database, number: int) -> Work:
    if not (work := next(iter(records.works(database, [number])), None)):
        raise NotFoundError(f"There is no paper {number}.")
    if work.withdrawn:
        raise InputError(f"Paper {number} is withdrawn; undo that first.")
    return work


def named(work: Work) -> str:
    """Ids change with a rebuild, so a decision's summary gives the title."""
    return f"“{shortened(work.title or work.doi or work.venue or 'Untitled', 80)}”"
