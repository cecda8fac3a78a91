"""Rank the matches of a query, and fetch the texts that matched."""

import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, CompoundSelect, Select, Text, cast, func, select, union_all

from pase_crawler.errors import InputError
from pase_crawler.library.model import WITHIN, Row, SearchQuery
from pase_crawler.library.query_syntax import Terms
from pase_crawler.library.storage.database import Database
from pase_crawler.library.storage.documents import IS_COMPANION
from pase_crawler.library.storage.persons import mentions_named
from pase_crawler.library.storage.schema import (
    WITHDRAWN_WORKS,
    document_text,
    documents,
    files,
    mentions,
    part_text,
    parts,
    works,
)
from pase_crawler.library.text import storable
from pase_crawler.model.similarity import squash

_YEARS = re.compile(r"(?P<first>\d{4})?\s*(?:(?P<dash>-|–|\.\.)\s*(?P<last>\d{4})?)?")
_WEIGHT_OF_COMPANIONS = 0.5
_ANY_COMPANION = select(parts.c.id).where(IS_COMPANION).limit(1)
_PARTS_WITH_TEXTS = select(parts, part_text).join_from(parts, part_text, part_text.c.rowid == parts.c.id)


@dataclass(frozen=True)
class ParsedQuery:
    """A query with its terms, which may be fewer or looser than those that were typed."""

    query: SearchQuery
    terms: Terms
    among: Collection[int] | None = None
    """Only these works."""


def ranked(database: Database, parsed: ParsedQuery, limit: int | None, offset: int = 0) -> list[Row]:
    """Rows of `work`, `item` (a part, or a document), `score` and `total`. Best first, or without words the newest."""
    query, matching = parsed.query, _matching(database, parsed, _years(parsed.query.year))
    order: list[Any] = [matching.selected_columns.score.desc(), matching.selected_columns.item]
    if parsed.terms.wanted and not query.within:
        order.insert(0, documents.c.work.in_(select(works.c.id).where(works.c.title_key == squash(query.text))).desc())
    counted = matching.add_columns(func.count().over().label("total"))
    return database.rows(counted.order_by(*order).limit(limit).offset(offset))


def count_undated(database: Database, parsed: ParsedQuery) -> int:
    """How many matches the filter on years hides because they have no year."""
    if not parsed.query.year.strip():
        return 0
    matching = _matching(database, parsed, [works.c.year.is_(None)]).subquery()
    return int(database.value(select(func.count()).select_from(matching)))


def passing_documents(database: Database, parsed: ParsedQuery) -> Select[Any]:
    """The `document` and `work` of each that passes the filters, in no order."""
    rows = _passing(database, parsed, _years(parsed.query.year))
    return rows.with_only_columns(documents.c.id.label("document"), documents.c.work)


def _matching(database: Database, parsed: ParsedQuery, on_works: list[ColumnElement[bool]]) -> Select[Any]:
    rows = _passing(database, parsed, on_works)
    work, item, score = rows.selected_columns
    # The versions of a work count once, and so does their Table 1.
    once = [func.coalesce(parts.c.number, cast(parts.c.fields, Text))] if parsed.query.within else []
    best = rows.with_only_columns(work, func.min(item).label("item"), func.max(score).label("score"))
    return best.group_by(work, *once)


def _passing(database: Database, parsed: ParsedQuery, on_works: list[ColumnElement[bool]]) -> Select[Any]:
    """The work, the id and the score of each document or part."""
    query, terms = parsed.query, parsed.terms
    if query.within and query.within not in WITHIN:
        raise InputError(f"A search is within one of {', '.join(WITHIN)}, not {query.within!r}.")
    index, table = (part_text, parts) if query.within else (document_text, documents)
    tables = parts.join(documents, documents.c.id == parts.c.document) if query.within else documents
    conditions: list[ColumnElement[bool]] = [documents.c.work.not_in(WITHDRAWN_WORKS)]
    score: ColumnElement[Any] = table.c.id
    if terms.wanted:
        found = (database.backend.matches(index, terms) if query.within else _in_papers(database, terms)).subquery()
        tables, score = found.join(tables, table.c.id == found.c.item), found.c.score
    elif terms.unwanted:
        unwanted = database.backend.matches(index, Terms([terms.unwanted], [])).subquery()
        tables = tables.outerjoin(unwanted, unwanted.c.item == table.c.id)
        conditions.append(unwanted.c.item.is_(None))
    if query.kind:
        on_works = [*on_works, works.c.kind == storable(query.kind)]
    if on_works or not terms.wanted:
        tables = tables.join(works, works.c.id == documents.c.work)
        conditions += [works.c.kind.is_not(None), *on_works]
    if query.author.strip():
        conditions.append(documents.c.work.in_(mentions_named(query.author, mentions.c.work)))
    if parsed.among is not None:
        conditions.append(documents.c.work.in_(parsed.among))
    if query.within:
        conditions.append(parts.c.kind == str(WITHIN[query.within]))
    return select(documents.c.work, table.c.id, score.label("own_score")).select_from(tables).where(*conditions)


def _in_papers(database: Database, terms: Terms) -> Select[Any] | CompoundSelect[Any]:
    """The matches in the documents' texts, and with less weight those in their slides and the like."""
    in_texts = database.backend.matches(document_text, terms)
    if not database.value(_ANY_COMPANION):
        return in_texts
    in_parts = database.backend.matches(part_text, terms).subquery()
    beside = select(parts.c.document, in_parts.c.score * _WEIGHT_OF_COMPANIONS).where(IS_COMPANION)
    return union_all(in_texts.subquery().select(), beside.join_from(in_parts, parts, parts.c.id == in_parts.c.item))


def _years(typed: str) -> list[ColumnElement[bool]]:
    if not (years := _YEARS.fullmatch(typed.strip())):
        raise InputError(f"The year must be like 2019, 2015-2019, 2015- or -2019, not {typed!r}.")
    last = years["last"] if years["dash"] else years["first"]
    earliest, latest = sorted((int(years["first"] or 0), int(last or 9999)))
    return [works.c.year.between(earliest, latest)] if typed.strip() else []


def texts_of_works(database: Database, ids: Collection[int]) -> list[Row]:
    """For each of their documents, a row of `work`, `document`, `location` and the indexed texts."""
    statement = select(documents.c.work, *files.c["document", "location"], document_text)
    tables = documents.join(files, files.c.document == documents.c.id)
    tables = tables.join(document_text, document_text.c.rowid == documents.c.id)
    return database.rows(statement.select_from(tables).where(documents.c.work.in_(ids)).order_by(documents.c.id))


def texts_of_parts(database: Database, ids: Collection[int]) -> dict[int, Row]:
    """Each part's row, with its indexed `caption` and `body`."""
    return {row["id"]: row for row in database.rows(_PARTS_WITH_TEXTS.where(parts.c.id.in_(ids)))}


def texts_of_companions(database: Database, ids: Collection[int]) -> dict[int, list[Row]]:
    """The parts that are slides, posters or supplements, with their texts, for each work."""
    found = defaultdict[int, list[Row]](list)
    if ids and database.value(_ANY_COMPANION):
        statement = _PARTS_WITH_TEXTS.join(documents, documents.c.id == parts.c.document).add_columns(documents.c.work)
        for row in database.rows(statement.where(IS_COMPANION, documents.c.work.in_(ids)).order_by(parts.c.id)):
            found[row["work"]].append(row)
    return found
