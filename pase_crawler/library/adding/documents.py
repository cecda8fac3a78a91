"""Write documents into the library. Each call is one transaction, and keeps the file's note up to date."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import replace
from sqlite3 import Row
from typing import Any

from pase_crawler.extraction.sections import is_body
from pase_crawler.library.adding import works
from pase_crawler.library.adding.simhash import simhash
from pase_crawler.library.claims import EXTRACTED, Provenance
from pase_crawler.library.storage import notes
from pase_crawler.library.storage.database import Database, now, transaction
from pase_crawler.library.storage.pages import add_pages
from pase_crawler.library.text import for_index, storable
from pase_crawler.model.citation import Citation
from pase_crawler.model.similarity import squash

_FLOATS = {"table": "tables", "figure": "figures", "algorithm": "algorithms"}
_DETAILS = ("abstract", "keywords", "affiliations", "first_page", "failed")


def stored_file(database: Database, sha256: str) -> Row | None:
    query = "SELECT files.*, work FROM files JOIN documents ON id = document WHERE sha256 = ?"
    row: Row | None = database.execute(query, (sha256,)).fetchone()
    return row


def skipped_kind(database: Database, sha256: str) -> str | None:
    return next((kind for (kind,) in database.execute("SELECT kind FROM skipped WHERE sha256 = ?", (sha256,))), None)


def mark_skipped(database: Database, sha256: str, kind: str) -> None:
    with transaction(database):
        database.execute("REPLACE INTO skipped VALUES (?, ?)", (sha256, kind))


def add_document(
    database: Database,
    sha256: str,
    location: str,
    extracted: Mapping[str, Any],
    provenance: Provenance,
    added: str = "",
) -> int | None:
    """Returns the document's work, or None if another program has just added the file."""
    paper = storable(dict(extracted))
    # Here `pages` is a count, and no range.
    header = Citation.from_fields(paper | {"pages": None})
    provenance = Provenance({EXTRACTED: header.description()}).joined_with(provenance)
    version = works.version_of(provenance.claims, paper["kind"], simhash(paper.get("body") or ""))
    details = {name: paper.get(name) for name in _DETAILS} | {"outline": _outline(paper)}
    note = notes.Note(sha256, location, added or now(), provenance)
    with transaction(database):
        if stored_file(database, sha256):
            return None
        work = works.place_version(database, version)
        document = database.execute("INSERT INTO documents (work) VALUES (?)", (work,)).lastrowid or 0
        row = (document, sha256, location, version.kind, paper["pages"], version.simhash, note.added)
        texts = map(_as_json, (provenance.claims, provenance.finds, details))
        database.execute("INSERT INTO files VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", (*row, *texts))
        _add_text(database, document, version.citation, paper)
        _add_parts(database, document, paper)
        add_pages(database, document, paper.get("page_texts") or ())
        works.take_references(database, work, provenance.claims)
        works.describe(database, work, has_new_version=True)
        _add_references(database, document, work, paper.get("references") or ())
        notes.write(database.folder, note)
    return work


def _outline(paper: Mapping[str, Any]) -> list[dict[str, Any]]:
    """How many of the body's paragraphs stand under each heading, after those before the first."""

    def entry(section: Mapping[str, Any], text: str | None) -> dict[str, Any]:
        paragraphs = len(text.split("\n\n")) if text else 0
        return {name: section.get(name) for name in ("number", "title", "page")} | {"paragraphs": paragraphs}

    headed = [entry(each, each.get("text")) for each in paper.get("sections") or () if is_body(each["title"])]
    front = entry({}, paper.get("body"))
    front["paragraphs"] -= sum(each["paragraphs"] for each in headed)
    return [front, *headed]


def _add_text(database: Database, document: int, citation: Citation, paper: Mapping[str, Any]) -> None:
    headings = [section["title"] for section in paper.get("sections") or ()]
    captions = [item["caption"] for name in _FLOATS.values() for item in paper.get(name) or ()]
    abstract = for_index(paper.get("abstract"), ", ".join(paper.get("keywords") or ()))
    row = (document, *_header_text(citation), abstract, for_index(paper.get("body"), *headings, *captions))
    database.execute("INSERT INTO document_text (rowid, title, authors, abstract, body) VALUES (?, ?, ?, ?, ?)", row)


def _header_text(citation: Citation) -> tuple[str, str]:
    """SQLite takes off accents, but leaves letters such as ø and ł, so names are also indexed without those."""
    names = ", ".join(map(str, citation.authors))
    return for_index(citation.title), for_index(names, *(squash(word) for word in names.split() if not word.isascii()))


def _add_parts(database: Database, document: int, paper: Mapping[str, Any]) -> None:
    parts = [(kind, item) for kind, name in _FLOATS.items() for item in paper.get(name) or ()]
    parts += [("acknowledgements", {"text": paper["acknowledgements"]})] if paper.get("acknowledgements") else []
    for kind, item in parts:
        row = (document, kind, item.get("number"), _as_json(item))
        part = database.execute("INSERT INTO parts VALUES (NULL, ?, ?, ?, ?)", row).lastrowid
        texts = (part, for_index(item.get("caption")), for_index(item.get("text")))
        database.execute("INSERT INTO part_text (rowid, caption, body) VALUES (?, ?, ?)", texts)


def _add_references(database: Database, document: int, work: int, references: Iterable[Mapping[str, Any]]) -> None:
    for reference in references:
        cited = works.place_reference(database, reference)
        database.execute("INSERT INTO refs VALUES (NULL, ?, ?, ?)", (document, cited, _as_json(reference)))
        if cited:
            works.describe(database, cited)
        if cited and cited != work:
            database.execute("INSERT OR IGNORE INTO links VALUES (?, ?)", (cited, work))


def amend_document(database: Database, sha256: str, provenance: Provenance, location: str | None = None) -> bool:
    """Add to what is known of a stored file, which may now be at another `location`. Returns whether it was news."""
    with transaction(database):
        row, known = _row_and_note(database, sha256)
        provenance = known.provenance.joined_with(provenance)
        note = replace(known, location=location or known.location, provenance=provenance)
        is_news = _update(database, row, note)
        work = _row_and_note(database, sha256)[0]["work"]
        if has_moved := works.take_references(database, work, provenance.claims):
            works.describe(database, work)
        return is_news or has_moved or bool(location)


def replace_claim(database: Database, sha256: str, origin: str, record: Citation) -> bool:
    """Returns whether it was news."""
    with transaction(database):
        row, known = _row_and_note(database, sha256)
        claims = known.provenance.claims | {origin: storable(record.description())}
        return _update(database, row, replace(known, provenance=replace(known.provenance, claims=claims)))


def _row_and_note(database: Database, sha256: str) -> tuple[Row, notes.Note]:
    row = stored_file(database, sha256)
    assert row
    return row, notes.Note.from_row(row)


def _update(database: Database, row: Row, note: notes.Note) -> bool:
    if note == (known := notes.Note.from_row(row)):
        return False
    document, provenance = row["document"], note.provenance
    values = (note.location, _as_json(provenance.claims), _as_json(provenance.finds), document)
    database.execute("UPDATE files SET location = ?, claims = ?, finds = ? WHERE document = ?", values)
    if provenance != known.provenance:
        version = works.version_of(provenance.claims, row["kind"], row["simhash"])
        header = (*_header_text(version.citation), document)
        database.execute("UPDATE document_text SET title = ?, authors = ? WHERE rowid = ?", header)
        works.describe(database, works.place_version(database, version, row["work"]), has_new_version=True)
    notes.write(database.folder, note)
    return True


def _as_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
