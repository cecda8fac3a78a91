"""Add works without a file, from a citation file."""

from collections.abc import Iterable, Iterator
from itertools import islice

from pase_crawler.citations.formats.common.entries import Details
from pase_crawler.library.adding import documents
from pase_crawler.library.claims import RECORD
from pase_crawler.library.storage import documents as stored
from pase_crawler.library.storage.database import Database, transaction
from pase_crawler.library.storage.notes import Note
from pase_crawler.model.citation import Citation

_RECORDS_AT_ONCE = 50
# The first of these in a format's own name for the kind of work decides.
_VENUE_TYPES = {
    "thes": "thesis", "dissertation": "thesis", "conf": "proceedings", "proceeding": "proceedings",
    "cpaper": "proceedings", "chap": "book", "incollection": "book", "book": "book", "report": "report",
    "rprt": "report", "jour": "journal",
}  # fmt: skip


def venue_type_of(kind: str) -> str:
    known = (venue_type for part, venue_type in _VENUE_TYPES.items() if part in kind.lower())
    return next(known, "")


def note_of(record: Citation, details: Details) -> Note:
    asides = {"record_id": record.id, "abstract": record.abstract, "is_retracted": record.is_retracted}
    more = {"venue_type": venue_type_of(details.kind), "keywords": [each.strip() for each in details.keywords]}
    return documents.note_of_record(RECORD, record.description() | asides | more)


def add_records(database: Database, notes: Iterable[Note]) -> Iterator[tuple[int, bool, bool]]:
    """For each: its work, whether it is new, and whether it was news. Several share a transaction, to save time."""
    rest = iter(notes)
    while some := list(islice(rest, _RECORDS_AT_ONCE)):
        done = []
        with transaction(database):
            for note in some:
                is_new = not stored.stored_file(database, note.sha256)
                work, is_news = documents.add_record(database, note)
                done.append((work, is_new, is_news))
        yield from done
