"""Ranked search in the full text, or within tables, figures, algorithms and acknowledgements."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from sqlite3 import Row
from typing import Any

from pase_crawler.errors import InputError
from pase_crawler.library.database import Database
from pase_crawler.library.model import Hit, Hits, Part, PartKind, Work
from pase_crawler.library.name_keys import HAS_NAME, name_values
from pase_crawler.library.query import Terms
from pase_crawler.library.records import work_ids
from pase_crawler.library.text import MARK_END, MARK_START, split_marks, storable
from pase_crawler.similarity import squash

WITHIN = {
    "tables": PartKind.TABLE,
    "figures": PartKind.FIGURE,
    "algorithms": PartKind.ALGORITHM,
    "acknowledgements": PartKind.ACKNOWLEDGEMENTS,
}
_YEARS = re.compile(r"(\d{4})?\s*(?:(-|–|\.\.)\s*(\d{4})?)?")
_SNIPPET_WORDS = 32
_OPENING_CHARACTERS = 240
_BY_AUTHOR = f"+documents.work IN (SELECT work FROM mentions WHERE {HAS_NAME})"


@dataclass(frozen=True)
class Query:
    """As typed. `year` is 2019, 2015-2019, 2015- or -2019."""

    text: str = ""
    author: str = ""
    year: str = ""
    kind: str = ""
    within: str = ""


def search(database: Database, query: Query, limit: int = 20, offset: int = 0) -> Hits:
    """Without words, the newest additions. If nothing has all the words, what has some of them."""
    rows, match, has_all_words = _best(database, query, limit, offset)
    total = rows[0]["total"] if rows else search(database, query, 1).total if offset else 0
    return Hits(total, list(_hits(database, rows, match, are_parts=bool(query.within))), has_all_words)


def matching_works(database: Database, query: Query, *, with_missing: bool = False) -> list[int]:
    """The ids of those with all the words, best first. `with_missing` adds the only cited ones to an empty query."""
    if query == Query():
        return work_ids(database, held_only=not with_missing)
    rows, _, has_all_words = _best(database, query, -1, 0)
    return list(dict.fromkeys(row["work"] for row in rows if has_all_words))


def relevances(database: Database, text: str, limit: int) -> list[tuple[Work, float]]:
    """The best has 1."""
    rows = _best(database, Query(text), limit, 0)[0] if text.strip() else []
    best = min((row["rank"] for row in rows), default=0)
    return [(Work.from_row(_work_row(database, row["work"])), row["rank"] / best) for row in rows]


def _best(database: Database, query: Query, limit: int, offset: int) -> tuple[list[Row], str, bool]:
    """The rows, the FTS5 query that found them, and whether that asks for all the words."""
    terms = Terms.parse(query.text)
    match = terms.all_of()
    rows = _ranked(database, query, match, limit, offset)
    if query.text.strip() and not match:
        return [], match, True
    if rows or not terms.any_of() or (offset and _ranked(database, query, match, 1, 0)):
        return rows, match, True
    return _ranked(database, query, terms.any_of(), limit, offset), terms.any_of(), False


def _ranked(database: Database, query: Query, match: str, limit: int, offset: int) -> list[Row]:
    """A row for each work, or for each of its parts: several versions of one count once."""
    conditions, values = _filters(query)
    if query.within:
        text, item, group = (
            "part_text",
            "parts.id",
            "documents.work, coalesce(parts.number, json_extract(parts.fields, '$.page'))",
        )
        tables = "parts CROSS JOIN documents ON documents.id = parts.document"
    else:
        text, item, group, tables = "document_text", "documents.id", "documents.work", "documents"
    if query.year.strip() or query.kind:
        tables += " CROSS JOIN works ON works.id = documents.work"
    rank, order = f"{text}.rank" if match else f"-{item}", "rank"
    if match:
        tables, conditions = (
            f"{text} CROSS JOIN {tables}",
            [f"{text} MATCH :match", f"{item} = {text}.rowid", *conditions],
        )
    if match and not query.within:
        order = "documents.work IN (SELECT id FROM works WHERE title_key = :title) DESC, rank"
    statement = f"""SELECT documents.work, {item} AS item, min({rank}) AS rank, count(*) OVER () AS total FROM {tables}
        WHERE {" AND ".join(conditions) or "1"} GROUP BY {group} ORDER BY {order.replace("rank", "3")}
        LIMIT :limit OFFSET :offset"""
    values |= {"match": match, "title": squash(storable(query.text)), "limit": limit, "offset": offset}
    return database.execute(statement, values).fetchall()


def _filters(query: Query) -> tuple[list[str], dict[str, Any]]:
    if query.within and query.within not in WITHIN:
        raise InputError(f"A search is within one of {', '.join(WITHIN)}, not {query.within!r}.")
    years = _YEARS.fullmatch(query.year.strip())
    if not years:
        raise InputError(f"The year must be like 2019, 2015-2019, 2015- or -2019, not {query.year!r}.")
    first, last = sorted((int(years[1] or 0), int((years[3] if years[2] else years[1]) or 9999)))
    conditions = {
        "works.year BETWEEN :first AND :last": query.year.strip(),
        "works.kind = :kind": query.kind,
        "parts.kind = :part_kind": query.within,
        _BY_AUTHOR: query.author.strip(),
    }
    values = {"first": first, "last": last, "kind": storable(query.kind), "part_kind": WITHIN.get(query.within)}
    values |= name_values(query.author)
    return [condition for condition, is_asked in conditions.items() if is_asked], values


def _work_row(database: Database, work: int) -> Row:
    row: Row = database.execute("SELECT * FROM works WHERE id = ?", (work,)).fetchone()
    return row


def _hits(database: Database, rows: list[Row], match: str, *, are_parts: bool) -> Iterator[Hit]:
    snippets = _snippets(database, [row["item"] for row in rows], match, are_parts=are_parts)
    for row in rows:
        snippet, marks = split_marks(snippets[row["item"]])
        part = are_parts and database.execute("SELECT * FROM parts WHERE id = ?", (row["item"],)).fetchone()
        extras = {"snippet": snippet, "marks": marks, "part": Part.from_row(part) if part else None}
        yield Hit.from_row(_work_row(database, row["work"]), **extras)


def _snippets(database: Database, items: list[int], match: str, *, are_parts: bool) -> dict[int, str]:
    """From the abstract or caption if a match is there, else from the text. The title is shown anyway."""
    table, short, column = ("part_text", "caption", 0) if are_parts else ("document_text", "abstract", 2)
    marked, condition = "''", ""
    if match:
        first, second = (f"snippet({table}, {at}, :start, :end, '…', {_SNIPPET_WORDS})" for at in (column, column + 1))
        marked = f"iif(instr(highlight({table}, {column}, :start, :end), :start), {first}, {second})"
        condition = f"AND {table} MATCH :match"
    statement = f"""SELECT rowid, {marked}, substr(iif({short} = '', body, {short}), 1, {2 * _OPENING_CHARACTERS})
        FROM {table} WHERE rowid IN (SELECT value FROM json_each(:items)) {condition}"""
    rows = database.execute(
        statement, {"start": MARK_START, "end": MARK_END, "match": match, "items": json.dumps(items)}
    )
    return {item: text if MARK_START in text else _shortened(opening) for item, text, opening in rows}


def _shortened(text: str) -> str:
    return text if len(text) <= _OPENING_CHARACTERS else text[:_OPENING_CHARACTERS].rsplit(" ", 1)[0] + "…"
