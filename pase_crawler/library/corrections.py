"""Correct the library's headers from a file of trusted records, such as a DBLP export."""

import json
from collections.abc import Iterable, Iterator
from sqlite3 import Row

from pase_crawler.citations.model import Citation
from pase_crawler.identifiers import without_version
from pase_crawler.library import store
from pase_crawler.library.database import Database
from pase_crawler.library.duplicates import blocking_keys
from pase_crawler.library.keys import works_with
from pase_crawler.library.metadata import METADATA_FILE, settle
from pase_crawler.library.versions import have_other_dois
from pase_crawler.similarity import DISTINCTIVE_TITLE_LETTERS, has_surname, same_title, same_work_title, squash

_CANDIDATES = 12
_SHORTEST_BEGINNING = 10
_BY_TITLE = "SELECT id FROM works WHERE title_key IN (SELECT value FROM json_each(?))"
_Fit = tuple[bool, ...]


def correct_with(database: Database, records: Iterable[Citation]) -> int:
    """Each document takes the record that fits it best. Returns how many changed."""
    best: dict[str, tuple[_Fit, Citation]] = {}
    for record in records:
        for file in _candidates(database, record):
            if (fit := _fit(record, file)) > best.get(file["sha256"], ((), record))[0]:
                best[file["sha256"]] = fit, record
    return sum(store.replace_claim(database, sha256, METADATA_FILE, record) for sha256, (_, record) in best.items())


def _candidates(database: Database, record: Citation) -> Iterator[Row]:
    """By the usual keys, and by any beginning of the title, in case the header was cut short."""
    title = squash(record.title)
    beginnings = json.dumps([title[:length] for length in range(len(title), _SHORTEST_BEGINNING, -1)])
    by_title = database.execute(_BY_TITLE, (beginnings,)).fetchmany(_CANDIDATES)
    for work in {*works_with(database, blocking_keys(record), _CANDIDATES), *(work for (work,) in by_title)}:
        yield from database.execute("SELECT files.* FROM documents JOIN files ON id = document WHERE work = ?", (work,))


def _fit(record: Citation, file: Row) -> _Fit:
    """Empty unless the file's first page bears the record out, as an author's list has many similar titles."""
    # An earlier file's mistake must not keep a later file from mending it.
    own = settle(claim for claim in json.loads(file["claims"]).items() if claim[0] != METADATA_FILE).citation
    page = json.loads(file["details"])["first_page"] or ""
    title, has_doi = squash(record.title), bool(own.doi) and own.doi == record.doi
    has_arxiv_id = bool(own.arxiv_id) and without_version(own.arxiv_id or "") == without_version(record.arxiv_id or "")
    has_author = any(has_surname(page, name.family) for name in record.authors[:3])
    was_cut_short = len(title) > len(squash(own.title)) and title in squash(page)
    has_title = same_work_title(own.title, record.title) or was_cut_short
    is_blinded = not (own.authors and record.authors) and len(title) >= DISTINCTIVE_TITLE_LETTERS
    proofs = (has_doi or has_arxiv_id, has_title, has_author or is_blinded)
    if sum(proofs) < 2 or have_other_dois(own, record):
        return ()
    has_year = bool(record.year) and (record.year == own.year or str(record.year) in page)
    return has_doi, same_title(own.title, record.title), has_year, not record.arxiv_id
