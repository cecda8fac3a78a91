"""Correct the library's headers from a file of trusted records, such as a DBLP export."""

from collections.abc import Iterable, Iterator

from pase_crawler.library.adding import documents
from pase_crawler.library.claims import METADATA_FILE, settle
from pase_crawler.library.duplicates import blocking_keys
from pase_crawler.library.model import Row
from pase_crawler.library.storage import works
from pase_crawler.library.storage.database import Database
from pase_crawler.library.storage.documents import files_of
from pase_crawler.library.storage.keys import works_with
from pase_crawler.model.citation import Citation
from pase_crawler.model.same_work import (
    AGREES,
    UNKNOWN,
    Comparison,
    are_close_in_time,
    has_distinctive_title,
    have_other_dois,
    share_identifier,
)
from pase_crawler.model.similarity import has_surname, squash

_CANDIDATES = 12
_SHORTEST_BEGINNING = 10
_Fit = tuple[bool, ...]


def correct_with(database: Database, records: Iterable[Citation]) -> int:
    """Each document takes the record that fits it best. Returns how many changed."""
    best: dict[str, tuple[_Fit, Citation]] = {}
    for record in records:
        for file in _candidates(database, record):
            if (fit := _fit(record, file)) > best.get(file["sha256"], ((), record))[0]:
                best[file["sha256"]] = fit, record
    return sum(documents.replace_claim(database, sha256, METADATA_FILE, record) for sha256, (_, record) in best.items())


def _candidates(database: Database, record: Citation) -> Iterator[Row]:
    """The files found by the blocking keys, or by a prefix of the title, in case the header was cut short."""
    title = squash(record.title)
    beginnings = [title[:length] for length in range(len(title), _SHORTEST_BEGINNING, -1)]
    by_title = works.with_titles(database, beginnings, _CANDIDATES)
    for work in {*works_with(database, blocking_keys(record), _CANDIDATES), *by_title}:
        yield from (file for file in files_of(database, work) if file["location"])


def is_borne_out(record: Citation, file: Row) -> bool:
    return bool(_fit(record, file))


def _fit(record: Citation, file: Row) -> _Fit:
    """A sort key, empty unless the file's first page confirms the record: an author has many similar titles."""
    # An earlier file's mistake must not keep a later file from mending it.
    own = settle(claim for claim in file["claims"].items() if claim[0] != METADATA_FILE).citation
    page = file["details"]["first_page"] or ""
    has_identifier = share_identifier(own, record)
    if have_other_dois(own, record) or (not has_identifier and _is_another_work(own, record, file["kind"])):
        return ()
    headers = Comparison(own, record)
    title, is_same_title = squash(record.title), headers.title() is AGREES
    # A record without the file's subtitle may be of any work in a series.
    is_longer = len(title) > len(squash(own.title))
    is_fuller = is_longer and (title in squash(page) or headers.title(subtitle_optional=True) is AGREES)
    has_title = is_same_title or is_fuller
    is_blinded = is_same_title and has_distinctive_title(record) and headers.authors() is UNKNOWN
    has_author = is_blinded or any(has_surname(page, name.family) for name in record.authors[:3])
    if has_identifier + has_title + has_author < 2:
        return ()
    has_year = bool(record.year) and (record.year == own.year or str(record.year) in page)
    return has_identifier and not record.arxiv_id, is_same_title, has_year, not record.arxiv_id


def _is_another_work(own: Citation, record: Citation, kind: str) -> bool:
    """A thesis has one author, and a short title comes back over the years."""
    is_short = not has_distinctive_title(record)
    return (kind == "thesis" and len(record.authors) > 1) or (is_short and not are_close_in_time(own, record))
