"""Add works without a file, from a citation file."""

from collections.abc import Iterable, Iterator
from itertools import islice

from pase_crawler.citations.formats.common.entries import Details
from pase_crawler.citations.formats.tag_lines.ris import ris_type
from pase_crawler.library.adding import documents
from pase_crawler.library.claims import RECORD
from pase_crawler.library.storage.database import Database, transaction
from pase_crawler.library.storage.notes import Note
from pase_crawler.model.citation import Citation

_RECORDS_AT_ONCE = 50
_VENUE_TYPES = {
    "THES": "thesis", "CONF": "proceedings", "CPAPER": "proceedings", "CHAP": "book", "ECHAP": "book", "BOOK": "book",
    "EBOOK": "book", "EDBOOK": "book", "RPRT": "report", "JOUR": "journal", "EJOUR": "journal",
}  # fmt: skip


def venue_type_of(kind: str) -> str:
    """`kind` is a citation format's or an index's own name for the kind of work."""
    return _VENUE_TYPES.get(ris_type(kind), "")


def note_of(record: Citation, details: Details) -> Note:
    extras = {"record_id": record.id, "abstract": record.abstract, "is_retracted": record.is_retracted}
    more = {"venue_type": venue_type_of(details.kind), "keywords": [each.strip() for each in details.keywords]}
    return documents.note_of_record(RECORD, record.description() | extras | more)


def add_records(database: Database, notes: Iterable[Note]) -> Iterator[documents.AddedRecord]:
    """Several records share a transaction, to save time."""
    rest = iter(notes)
    while some := list(islice(rest, _RECORDS_AT_ONCE)):
        with transaction(database):
            added = [documents.add_record(database, note) for note in some]
        yield from added
