"""Write a document's rows: its file, texts, pages, parts and references."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from sqlalchemy import bindparam, select

from pase_crawler.library.model import COMPANIONS, Row
from pase_crawler.library.storage.database import Database
from pase_crawler.library.storage.formulae import add_spellings
from pase_crawler.library.storage.schema import (
    document_text,
    documents,
    files,
    pages,
    part_text,
    parts,
    refs,
    skipped,
    thanks,
    vectors,
)
from pase_crawler.library.text import formula_spellings

IS_COMPANION = parts.c.kind.in_(list(map(str, COMPANIONS)))
_WITH_WORK = select(files, documents.c.work).join_from(files, documents, documents.c.id == files.c.document)
_BY_HASH = _WITH_WORK.where(files.c.sha256 == bindparam("sha256"))
_OF_WORK = _WITH_WORK.where(documents.c.work == bindparam("work")).order_by(documents.c.id)
_HEADER = select(*document_text.c["title", "authors", "abstract"]).where(document_text.c.rowid == bindparam("document"))
_MAKE_STALE = vectors.update().where(vectors.c.document == bindparam("changed")).values(is_stale=True)


def stored_file(database: Database, sha256: str) -> Row | None:
    return database.row(_BY_HASH, sha256=sha256)


def file_of_document(database: Database, document: int) -> Row | None:
    return database.row(_WITH_WORK.where(documents.c.id == document))


def files_of(database: Database, work: int) -> list[Row]:
    """The work's files and records. A record has no `location`."""
    return database.rows(_OF_WORK, work=work)


def all_files(database: Database) -> list[Row]:
    """The `document`, `sha256` and `location` of each, without the records."""
    statement = select(*files.c["document", "sha256", "location"]).where(files.c.location != "")
    return database.rows(statement.order_by(files.c.document))


def skipped_kind(database: Database, sha256: str) -> str | None:
    kind: str | None = database.value(select(skipped.c.kind).where(skipped.c.sha256 == sha256))
    return kind


def mark_skipped(database: Database, sha256: str, kind: str) -> None:
    database.run(skipped.delete().where(skipped.c.sha256 == sha256))
    database.run(skipped.insert(), {"sha256": sha256, "kind": kind})


def add_file(database: Database, work: int, values: Mapping[str, Any]) -> int:
    document = database.add(documents, work=work)
    database.run(files.insert(), {**values, "document": document})
    return document


def update_file(database: Database, document: int, values: Mapping[str, Any]) -> None:
    database.run(files.update().where(files.c.document == document), values)


def remove_file(database: Database, document: int) -> None:
    database.run(files.delete().where(files.c.document == document))
    database.run(documents.delete().where(documents.c.id == document))


def add_text(database: Database, document: int, texts: Mapping[str, str]) -> None:
    _index_text(database, document, texts, changed=texts)


def set_header(database: Database, document: int, texts: Mapping[str, str]) -> None:
    """Replace the indexed title, authors or abstract, where they differ."""
    stored = database.row(_HEADER, document=document)
    if stored and (changed := [name for name in texts if stored[name] != texts[name]]):
        [row] = database.rows(document_text.select().where(document_text.c.rowid == document))
        database.run(document_text.delete().where(document_text.c.rowid == document))
        _index_text(database, document, {**row, **texts}, changed)


def _index_text(database: Database, document: int, texts: Mapping[str, str], changed: Collection[str]) -> None:
    """Only the `changed` columns are scanned for formulae. The authors affect neither those nor the vector."""
    if new := [texts[name] for name in ("title", "abstract", "body") if name in changed]:
        database.run(_MAKE_STALE, {"changed": document})
        add_spellings(database, formula_spellings("\n".join(new)))
    database.backend.add_texts(database.connection, document_text, [{**texts, "rowid": document}])


def add_pages(database: Database, document: int, texts: Iterable[str]) -> None:
    database.run(pages.insert(), [{"document": document, "number": at, "text": t} for at, t in enumerate(texts, 1)])


def add_part(database: Database, document: int, kind: str, fields: Mapping[str, Any], texts: Mapping[str, str]) -> None:
    part = database.add(parts, document=document, kind=kind, number=fields.get("number"), fields=fields)
    add_spellings(database, formula_spellings("\n".join(texts.values())))
    database.backend.add_texts(database.connection, part_text, [{**texts, "rowid": part}])


def companions_of(database: Database, ids: Collection[int] | None = None) -> list[Row]:
    """The parts that are slides, posters or supplements: of these documents, or of all."""
    statement = parts.select().where(IS_COMPANION).order_by(parts.c.id)
    return database.rows(statement if ids is None else statement.where(parts.c.document.in_(ids)))


def clear_text(database: Database, document: int) -> None:
    """Remove a document's text, pages, thanks and parts. Its slides and the like stay."""
    # SQLite's index finds a row by one id, and not by a subquery.
    ids = database.column(select(parts.c.id).where(parts.c.document == document, ~IS_COMPANION))
    own = [{"part": part} for part in ids]
    database.run(parts.delete().where(parts.c.id == bindparam("part")), own)
    database.run(part_text.delete().where(part_text.c.rowid == bindparam("part")), own)
    database.run(document_text.delete().where(document_text.c.rowid == document))
    for table in (thanks, pages):
        database.run(table.delete().where(table.c.document == document))


def add_reference(database: Database, document: int, cited: int | None, fields: Mapping[str, Any]) -> None:
    database.add(refs, document=document, work=cited, fields=fields)


def references_in(database: Database, document: int) -> list[Row]:
    return database.rows(refs.select().where(refs.c.document == document).order_by(refs.c.id))


def remove_references(database: Database, numbers: Sequence[int]) -> None:
    database.run(refs.delete().where(refs.c.id == bindparam("number")), [{"number": each} for each in numbers])
