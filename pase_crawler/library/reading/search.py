"""Ranked search in the full text, or within tables, figures, algorithms and acknowledgements."""

from sqlite3 import Row
from typing import NamedTuple

from pase_crawler.library.model import Hit, Hits, Part, SearchQuery, Work
from pase_crawler.library.reading.query_syntax import Terms
from pase_crawler.library.storage.database import Database
from pase_crawler.library.storage.ranking import ranked, snippets
from pase_crawler.library.storage.records import work_ids, works
from pase_crawler.library.text import split_marks

_ALL = -1


class _Matches(NamedTuple):
    rows: list[Row]
    match: str
    """The FTS5 query that found them."""
    has_all_words: bool = True


def search(database: Database, query: SearchQuery, limit: int = 20, offset: int = 0) -> Hits:
    """Without words, the newest additions. If nothing has all the words, what has some of them."""
    rows, match, has_all_words = _matches(database, query, limit, offset)
    if not rows:
        return Hits(search(database, query, 1).total if offset else 0, [], has_all_words)
    marked = snippets(database, query, match, [row["item"] for row in rows])
    return Hits(rows[0]["total"], [_hit(database, query, row, marked[row["item"]]) for row in rows], has_all_words)


def matching_works(database: Database, query: SearchQuery, *, with_missing: bool = False) -> list[int]:
    """The ids of those with all the words, best first. `with_missing` adds the only cited ones to an empty query."""
    if query == SearchQuery():
        return work_ids(database, held_only=not with_missing)
    found = _matches(database, query, _ALL)
    return list(dict.fromkeys(row["work"] for row in found.rows)) if found.has_all_words else []


def relevances(database: Database, text: str, limit: int) -> list[tuple[Work, float]]:
    """The best has 1."""
    rows = _matches(database, SearchQuery(text), limit).rows if text.strip() else []
    best = min((row["score"] for row in rows), default=0)
    return [(work, row["score"] / best) for row in rows for work in works(database, [row["work"]])]


def _matches(database: Database, query: SearchQuery, limit: int, offset: int = 0) -> _Matches:
    terms = Terms.parse(query.text)
    strict, loose = terms.all_of(), terms.any_of()
    if query.text.strip() and not strict:
        return _Matches([], strict)
    rows = ranked(database, query, strict, limit, offset)
    is_past_the_end = not rows and offset > 0 and bool(ranked(database, query, strict, 1))
    if rows or is_past_the_end or not loose:
        return _Matches(rows, strict)
    return _Matches(ranked(database, query, loose, limit, offset), loose, has_all_words=False)


def _hit(database: Database, query: SearchQuery, row: Row, marked: str) -> Hit:
    snippet, marks = split_marks(marked)
    work = database.execute("SELECT * FROM works WHERE id = ?", (row["work"],)).fetchone()
    part = query.within and database.execute("SELECT * FROM parts WHERE id = ?", (row["item"],)).fetchone()
    return Hit.from_row(work, snippet=snippet, marks=marks, part=Part.from_row(part) if part else None)
