"""Read works, their documents and their citations."""

import json
from collections import defaultdict
from collections.abc import Iterable
from sqlite3 import Row
from typing import Any

from pase_crawler.library.model import (
    Citing,
    Companion,
    Context,
    Document,
    Part,
    Record,
    Reference,
    Work,
)
from pase_crawler.library.storage.database import Database
from pase_crawler.library.text import from_index
from pase_crawler.model.citation import Citation
from pase_crawler.model.filtering import has_words


def counts(database: Database) -> dict[str, int]:
    queries = {
        "works": "SELECT count(*) FROM works WHERE document IS NOT NULL",
        "authors": "SELECT count(DISTINCT person) FROM mentions",
    }
    return {name: database.execute(query).fetchone()[0] for name, query in queries.items()}


def work_ids(database: Database, *, held_only: bool, after: int = 0, limit: int = -1) -> list[int]:
    condition = "AND document IS NOT NULL" if held_only else ""
    query = f"SELECT id FROM works WHERE id > ? {condition} ORDER BY id LIMIT ?"
    return [work for (work,) in database.execute(query, (after, limit))]


def works(database: Database, ids: Iterable[int]) -> list[Work]:
    """The id of a work that was merged leads to its successor, and an unknown one to nothing."""
    query = "SELECT * FROM works WHERE id = coalesce((SELECT successor FROM merged_works WHERE id = :id), :id)"
    return [Work.from_row(row) for work in ids for row in database.execute(query, {"id": work})]


def record(database: Database, work: int) -> Record | None:
    if not (found := next(iter(works(database, [work])), None)):
        return None
    query = "SELECT * FROM documents JOIN files ON document = id WHERE work = ? ORDER BY id != ?, id"
    files = database.execute(query, (found.id, found.document)).fetchall()
    versions, details = list(map(_document, files)), [json.loads(file["details"]) for file in files]
    links = (link for version in versions for find in version.finds for link in find["companions"])
    persons = database.execute("SELECT person FROM mentions WHERE work = ? ORDER BY position", (found.id,))
    parts = database.execute("SELECT * FROM parts WHERE document = ? ORDER BY id", (found.document,))
    described = ("abstract", "keywords", "affiliations")
    return Record(
        **vars(found),
        **{name: each[name] for each in reversed(details) for name in described if each[name]},
        persons=[person for (person,) in persons],
        versions=versions,
        companions=list(dict.fromkeys(Companion(**link) for link in links)),
        parts=list(map(Part.from_row, parts)),
        references=next(filter(None, (references(database, version.id) for version in versions)), []),
    )


def _document(row: Row) -> Document:
    finds, claims = json.loads(row["finds"]), json.loads(row["claims"])
    return Document(
        row["id"], row["sha256"], row["location"], row["kind"], row["page_count"], row["added"], finds, claims
    )


def document(database: Database, number: int) -> tuple[Document, Work] | None:
    row = database.execute("SELECT * FROM documents JOIN files ON document = id WHERE id = ?", (number,)).fetchone()
    return (_document(row), works(database, [row["work"]])[0]) if row else None


def part(database: Database, number: int) -> tuple[Part, Document] | None:
    row = database.execute("SELECT * FROM parts WHERE id = ?", (number,)).fetchone()
    held = row and document(database, row["document"])
    return (Part.from_row(row), held[0]) if held else None


def ids_of_file(database: Database, sha256: str) -> tuple[int, int] | None:
    """Of its document and its work."""
    query = "SELECT id, work FROM files JOIN documents ON id = document WHERE sha256 = ?"
    return next(((number, work) for number, work in database.execute(query, (sha256,))), None)


def contents(database: Database, number: int) -> dict[str, Any]:
    """What one document holds, for the dump."""
    (text,) = database.execute("SELECT body FROM document_text WHERE rowid = ?", (number,)).fetchone()
    (details,) = database.execute("SELECT details FROM files WHERE document = ?", (number,)).fetchone()
    cited = database.execute("SELECT work, fields FROM refs WHERE document = ? ORDER BY id", (number,))
    parts = database.execute("SELECT id, kind, fields FROM parts WHERE document = ? ORDER BY id", (number,))
    return {
        **json.loads(details),
        "text": from_index(text),
        "references": [json.loads(fields) | {"work": work} for work, fields in cited],
        "parts": [{"id": part, "kind": kind} | json.loads(fields) for part, kind, fields in parts],
    }


def references(database: Database, number: int) -> list[Reference]:
    query = """SELECT work, refs.fields, works.document IS NOT NULL FROM refs LEFT JOIN works ON works.id = work
        WHERE refs.document = ? ORDER BY refs.id"""
    rows = ((work, json.loads(fields), bool(is_held)) for work, fields, is_held in database.execute(query, (number,)))
    return [
        Reference(fields.get("label"), fields["text"], work, is_held, _contexts(fields))
        for work, fields, is_held in rows
    ]


def _contexts(reference: dict[str, Any]) -> list[Context]:
    return [Context(context["text"], context.get("page")) for context in reference.get("contexts") or ()]


def cited_by(database: Database, work: int, limit: int, offset: int = 0) -> list[Citing]:
    """The most cited first, each with the sentences in which one of its versions cites the work."""
    query = """SELECT works.* FROM links JOIN works ON id = citing WHERE cited = ?
        ORDER BY cited_by DESC, year DESC, id LIMIT ? OFFSET ?"""
    cites = """SELECT document, fields FROM documents CROSS JOIN refs ON document = documents.id
        WHERE documents.work = ? AND +refs.work = ?"""
    found = []
    for citing in map(Work.from_row, database.execute(query, (work, limit, offset)).fetchall()):
        by_version = defaultdict[int, list[Context]](list)
        for number, fields in database.execute(cites, (citing.id, work)):
            by_version[number] += _contexts(json.loads(fields))
        fullest = max([[], *by_version.values()], key=len)
        found.append(Citing(citing, list(dict.fromkeys(fullest))))
    return found


def missing(database: Database, limit: int, offset: int = 0, words: str = "") -> list[Work]:
    """The most cited works of which the library has no file, and whose fields have all the `words`."""
    query = f"SELECT * FROM works WHERE {_is_missing(database, words)} ORDER BY cited_by DESC, id LIMIT ? OFFSET ?"
    return list(map(Work.from_row, database.execute(query, (limit, offset))))


def count_missing(database: Database, words: str = "") -> tuple[int, int]:
    """How many such works there are, and how often they are cited."""
    query = f"SELECT count(*), ifnull(sum(cited_by), 0) FROM works WHERE {_is_missing(database, words)}"
    works, citations = database.execute(query).fetchone()
    return works, citations


def _is_missing(database: Database, words: str) -> str:
    """The condition. These works have no text to index, so each is read."""
    if not words.strip():
        return "document IS NULL"
    fits = has_words(words)
    database.create_function("fits", 1, lambda fields: fits(Citation.from_fields(json.loads(fields))))
    return "document IS NULL AND fits(fields)"
