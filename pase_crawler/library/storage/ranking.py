"""The SQL that ranks the matches of a query, and that cuts their snippets."""

import json
import re
from dataclasses import dataclass
from sqlite3 import Row
from typing import Any

from pase_crawler.errors import InputError
from pase_crawler.library.model import WITHIN, Hit, Part, SearchQuery
from pase_crawler.library.storage.database import Database
from pase_crawler.library.storage.pages import page_of
from pase_crawler.library.storage.persons import HAS_NAME, name_values
from pase_crawler.library.text import MARK_END, MARK_START, split_marks, storable
from pase_crawler.model.similarity import squash

_YEARS = re.compile(r"(?P<first>\d{4})?\s*(?:(?P<dash>-|–|\.\.)\s*(?P<last>\d{4})?)?")
_SNIPPET_WORDS = 32
_OPENING_CHARACTERS = 240
_HAS_THE_VERY_TITLE = "documents.work IN (SELECT id FROM works WHERE title_key = :title)"


@dataclass(frozen=True)
class _Scope:
    """What is searched. CROSS JOIN keeps SQLite to the order given, with the index first."""

    index: str
    tables: str
    item: str
    counted_once: str
    summary: str
    """The index's column that a snippet is best taken from. The next one is `body`."""
    summary_number: int


_DOCUMENTS = _Scope("document_text", "documents", "documents.id", "documents.work", "abstract", 2)
_PARTS = _Scope(
    index="part_text",
    tables="parts CROSS JOIN documents ON documents.id = parts.document",
    item="parts.id",
    counted_once="documents.work, coalesce(parts.number, json_extract(parts.fields, '$.page'))",
    summary="caption",
    summary_number=0,
)


def ranked(database: Database, query: SearchQuery, match: str, limit: int, offset: int = 0) -> list[Row]:
    """Rows of `work`, `item`, `score` and `total`, best first. Without an FTS5 `match`, the newest first."""
    scope, (conditions, values) = _PARTS if query.within else _DOCUMENTS, _filters(query)
    tables, score, order = scope.tables, f"-{scope.item}", "score"
    if query.year.strip() or query.kind:
        tables += " CROSS JOIN works ON works.id = documents.work"
    if match:
        tables, score = f"{scope.index} CROSS JOIN {tables}", f"{scope.index}.rank"
        conditions = [f"{scope.index} MATCH :match", f"{scope.item} = {scope.index}.rowid", *conditions]
    if match and not query.within:
        order = f"{_HAS_THE_VERY_TITLE} DESC, score"
    statement = f"""SELECT documents.work, {scope.item} AS item, min({score}) AS score, count(*) OVER () AS total
        FROM {tables} WHERE {" AND ".join(conditions) or "TRUE"}
        GROUP BY {scope.counted_once} ORDER BY {order} LIMIT :limit OFFSET :offset"""
    values |= {"match": match, "title": squash(query.text), "limit": limit, "offset": offset}
    return database.execute(statement, values).fetchall()


def _filters(query: SearchQuery) -> tuple[list[str], dict[str, Any]]:
    if query.within and query.within not in WITHIN:
        raise InputError(f"A search is within one of {', '.join(WITHIN)}, not {query.within!r}.")
    conditions = {
        "works.year BETWEEN :first AND :last": query.year.strip(),
        "works.kind = :kind": query.kind,
        "parts.kind = :part_kind": query.within,
        f"+documents.work IN (SELECT work FROM mentions WHERE {HAS_NAME})": query.author.strip(),
    }
    first, last = _years(query.year)
    values = {"first": first, "last": last, "kind": storable(query.kind), "part_kind": WITHIN.get(query.within)}
    return [condition for condition, is_asked in conditions.items() if is_asked], values | name_values(query.author)


def _years(typed: str) -> list[int]:
    if not (years := _YEARS.fullmatch(typed.strip())):
        raise InputError(f"The year must be like 2019, 2015-2019, 2015- or -2019, not {typed!r}.")
    last = years["last"] if years["dash"] else years["first"]
    return sorted((int(years["first"] or 0), int(last or 9999)))


def hits(database: Database, query: SearchQuery, match: str, rows: list[Row]) -> list[Hit]:
    """For rows that `ranked` gave."""
    marked = _snippets(database, query, match, [row["item"] for row in rows])
    return [_hit(database, query, row, marked[row["item"]]) for row in rows]


def _hit(database: Database, query: SearchQuery, row: Row, marked: str) -> Hit:
    snippet, marks = split_marks(marked)
    work = database.execute("SELECT * FROM works WHERE id = ?", (row["work"],)).fetchone()
    parts = database.execute("SELECT * FROM parts WHERE id = ?", (row["item"] if query.within else None,))
    stored = parts.fetchone()
    part = Part.from_row(stored) if stored else None
    # The match may be in another version, whose pages are not those of the file that is shown.
    page = part.page if part and stored["document"] == work["document"] else None
    if marks and not page:
        page = page_of(database, work["document"], snippet, *marks[0])
    return Hit.from_row(work, snippet=snippet, marks=marks, part=part, page=page)


def _snippets(database: Database, query: SearchQuery, match: str, items: list[int]) -> dict[int, str]:
    """From the abstract or caption if a match is there, else from the text. The title is shown anyway."""
    scope = _PARTS if query.within else _DOCUMENTS
    index, column, marked = scope.index, scope.summary_number, "''"
    condition = "rowid IN (SELECT value FROM json_each(:items))"
    if match:
        first, second = (f"snippet({index}, {at}, :start, :end, '…', {_SNIPPET_WORDS})" for at in (column, column + 1))
        marked = f"iif(instr(highlight({index}, {column}, :start, :end), :start), {first}, {second})"
        # One pass over the matches is quicker than starting the query anew for each row, which the + prevents.
        condition = f"{index} MATCH :match AND +{condition}"
    opening = f"substr(iif({scope.summary} = '', body, {scope.summary}), 1, {_OPENING_CHARACTERS + 1})"
    statement = f"SELECT rowid, {marked}, {opening} FROM {index} WHERE {condition}"
    values = {"start": MARK_START, "end": MARK_END, "match": match, "items": json.dumps(items)}
    rows = database.execute(statement, values)
    return {item: text if MARK_START in text else _shortened(start) for item, text, start in rows}


def _shortened(text: str) -> str:
    return text if len(text) <= _OPENING_CHARACTERS else text[:_OPENING_CHARACTERS].rsplit(" ", 1)[0] + "…"
