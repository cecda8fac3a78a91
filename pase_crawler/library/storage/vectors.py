"""The documents' vectors, which are all of one model, and the texts that they are made from."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any

from sqlalchemy import Select, bindparam, exists, func, select

from pase_crawler.library.model import Row
from pase_crawler.library.storage.database import Database
from pase_crawler.library.storage.schema import about, document_text, documents, files, vectors

_ROWS_AT_ONCE = 5000
_MODEL = select(vectors.c.model).limit(1)
_FROM_ID = select(*vectors.c["id", "vector"]).where(vectors.c.id >= bindparam("first")).order_by(vectors.c.id)
_HAS_TEXT = files.c.kind != ""
_WITHOUT_VECTOR = select(documents.c.id).where(~exists().where(vectors.c.document == documents.c.id))
_UNEMBEDDED = select(func.count()).select_from(files).where(_HAS_TEXT, files.c.document.in_(_WITHOUT_VECTOR))
_STATE = select(*(select(func.max(each)).scalar_subquery() for each in (about.c.name, documents.c.id, vectors.c.id)))


def model_of(database: Database) -> str | None:
    model: str | None = database.value(_MODEL)
    return model


def pending(database: Database) -> list[int]:
    """The documents that have no vector, or one of an earlier text."""
    statement = select(files.c.document).outerjoin(vectors, vectors.c.document == files.c.document)
    statement = statement.where(_HAS_TEXT, vectors.c.id.is_(None) | vectors.c.is_stale).order_by(files.c.document)
    return database.column(statement)


def newest_unembedded(database: Database, count: int) -> list[int]:
    """Those among the last `count` documents that have no vector."""
    last = select(files.c.document).where(_HAS_TEXT).order_by(files.c.document.desc()).limit(count)
    return database.column(_WITHOUT_VECTOR.where(documents.c.id.in_(last)))


def state(database: Database) -> tuple[str, int, int]:
    """The library's name, which a rebuild changes, and the ids of its last document and its last vector."""
    name, document, vector = database.connection.execute(_STATE).one()
    return name, document, vector


def count_unembedded(database: Database) -> int:
    return int(database.value(_UNEMBEDDED))


def texts_to_embed(database: Database, ids: Collection[int], characters: int) -> dict[int, str]:
    """Each document's title and abstract, and then the start of its text."""
    texts = (*document_text.c["title", "abstract"], func.substr(document_text.c.body, 1, characters))
    rows = database.connection.execute(select(document_text.c.rowid, *texts).where(document_text.c.rowid.in_(ids)))
    return {document: "\n".join(filter(None, own))[:characters] for document, *own in rows}


def put(database: Database, model: str, made: Mapping[int, bytes]) -> None:
    database.run(vectors.delete().where(vectors.c.document.in_(made)))
    database.run(vectors.insert(), [{"document": each, "model": model, "vector": made[each]} for each in sorted(made)])


def clear(database: Database) -> None:
    database.run(vectors.delete())


def rename_model(database: Database, model: str) -> None:
    database.run(vectors.update().values(model=model))


def from_id(database: Database, first: int) -> Iterator[list[tuple[int, bytes]]]:
    """The id and vector of that row and of all later ones, some at a time."""
    while rows := database.connection.execute(_FROM_ID.limit(_ROWS_AT_ONCE), {"first": first}).all():
        yield [(number, vector) for number, vector in rows]
        if len(rows) < _ROWS_AT_ONCE:
            return
        first = rows[-1].id + 1


def of_work(database: Database, work: int, main: int | None) -> bytes | None:
    """The vector of the work's `main` document, or else of its first."""
    own = select(vectors.c.vector).join(documents, documents.c.id == vectors.c.document).where(documents.c.work == work)
    vector: bytes | None = database.value(own.order_by((documents.c.id == (main or 0)).desc(), documents.c.id))
    return vector


def among(database: Database, passing: Select[Any], ids: Collection[int] | None) -> list[Row]:
    """Rows of a vector's `id`, its `document` and its `work`, for the `passing` documents."""
    statement = passing.join(vectors, vectors.c.document == documents.c.id).add_columns(vectors.c.id)
    return database.rows(statement if ids is None else statement.where(vectors.c.id.in_(ids)))
