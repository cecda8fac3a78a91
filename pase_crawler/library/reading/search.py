"""Ranked search in the full text, or within tables, figures, algorithms and acknowledgements."""

import math
from collections import defaultdict
from sqlite3 import Row
from typing import NamedTuple

from pase_crawler.library.model import Expert, Hits, Person, SearchQuery, Work
from pase_crawler.library.reading.query_syntax import Terms
from pase_crawler.library.storage.database import Database
from pase_crawler.library.storage.persons import authors_of
from pase_crawler.library.storage.ranking import hits, ranked
from pase_crawler.library.storage.records import work_ids, works

_ALL = -1
_WORKS_FOR_EXPERTS = 200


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
    return Hits(rows[0]["total"], hits(database, query, match, rows), has_all_words)


def matching_works(database: Database, query: SearchQuery, *, with_missing: bool = False) -> list[int]:
    """The ids of those with all the words, best first. `with_missing` adds the only cited ones to an empty query."""
    if query == SearchQuery():
        return work_ids(database, held_only=not with_missing)
    found = _matches(database, query, _ALL)
    return list(dict.fromkeys(row["work"] for row in found.rows)) if found.has_all_words else []


def experts(database: Database, topic: str, limit: int = 20) -> list[Expert]:
    """Each of a person's papers on the topic counts by its relevance, and more if it is cited."""
    rows = _matches(database, SearchQuery(topic), _WORKS_FOR_EXPERTS).rows if topic.strip() else []
    best = min((row["score"] for row in rows), default=0)
    scores, papers = defaultdict[Person, float](float), defaultdict[Person, list[Work]](list)
    for row in rows:
        for work in works(database, [row["work"]]):
            for person in authors_of(database, work.id):
                scores[person] += (row["score"] / best) ** 2 * (1 + math.log1p(work.cited_by))
                papers[person].append(work)
    leading = sorted(scores, key=scores.__getitem__, reverse=True)[:limit]
    return [Expert(person, round(scores[person], 3), papers[person]) for person in leading]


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
