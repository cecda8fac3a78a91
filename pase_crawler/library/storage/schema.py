"""The library's tables, as SQLite and PostgreSQL both have them. Each has full-text tables of its own kind."""

import json
from typing import Any

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Dialect,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    TypeDecorator,
    column,
    false,
    select,
    table,
)

VERSION = 4
metadata = MetaData()
# Only a column of type INTEGER is SQLite's row id.
_Number = BigInteger().with_variant(Integer, "sqlite")


class Json(TypeDecorator[Any]):
    """JSON stored as text, since no statement looks inside it."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: Any, dialect: Dialect) -> str:
        return json.dumps(value, ensure_ascii=False)

    def process_result_value(self, value: Any, dialect: Dialect) -> Any:
        return None if value is None else json.loads(value)


def _key(name: str = "id", *, is_counted: bool = True) -> Column[int]:
    return Column(name, _Number, primary_key=True, autoincrement=is_counted)


def _required(name: str, kind: Any = Text, **more: Any) -> Column[Any]:
    return Column(name, kind, nullable=False, **more)


def _index(name: str, *columns: Any, where: Any = None, **more: Any) -> None:
    """PostgreSQL's options wait in `info`, since naming them here would load its dialect for every library."""
    Index(name, *columns, sqlite_where=where, info={"where": where, **more})


about = Table("about", metadata, _required("name"), _required("created"))

works = Table(
    "works",
    metadata,
    _key(),
    Column("document", _Number, doc="The main version's, if it has a file that is served."),
    Column("kind", Text, doc="Null if the work is only cited."),
    Column("year", _Number),
    _required("cited_by", _Number, server_default="0"),
    _required("changed", server_default=""),
    Column("title_key", Text),
    _required("fields", Json, server_default="{}"),
    _required("origins", Json, server_default="{}"),
    Column("withdrawn", Text, doc="Since when."),
    Column("letters", Text, doc="Its fields without spaces or punctuation, for filtering the missing works."),
    sqlite_autoincrement=True,
)
IS_LISTED = works.c.kind.is_not(None) & works.c.withdrawn.is_(None)
WITHDRAWN_WORKS = select(works.c.id).where(works.c.withdrawn.is_not(None))
IS_MISSING = works.c.document.is_(None) & works.c.withdrawn.is_(None)
_index("listed_works", works.c.id, works.c.changed, works.c.withdrawn, where=works.c.kind.is_not(None))
_index("held_works_by_title", works.c.title_key, where=works.c.title_key.is_not(None), using="hash")
_index("missing_works", works.c.cited_by.desc(), where=works.c.document.is_(None))
_index("withdrawn_works", works.c.id, where=works.c.withdrawn.is_not(None))

merged_works = Table(
    "merged_works",
    metadata,
    _key(is_counted=False),
    _required("successor", _Number),
    Column("kind", Text),
    _required("changed"),
    Index("merged_works_by_successor", "successor"),
)
keys = Table("keys", metadata, _key("hash", is_counted=False), _key("work", is_counted=False), sqlite_with_rowid=False)

# Every match of a search is looked up here, so the long values are in `files`.
documents = Table(
    "documents",
    metadata,
    _key(),
    _required("work", _Number),
    Index("documents_by_work", "work"),
    sqlite_autoincrement=True,
)
# `salvage` knows these columns by their order.
files = Table(
    "files",
    metadata,
    _key("document", is_counted=False),
    _required("sha256", unique=True),
    _required("location", doc="Empty for a record, which has no file."),
    _required("kind", doc="Empty for a record that only stands for references, so that decisions can name them."),
    _required("page_count", _Number),
    Column("simhash", _Number),
    _required("added"),
    _required("claims", Json),
    _required("finds", Json),
    _required("details", Json),
)
skipped = Table(
    "skipped", metadata, Column("sha256", Text, primary_key=True), _required("kind"), sqlite_with_rowid=False
)
pages = Table(
    "pages", metadata, _key("document", is_counted=False), _key("number", is_counted=False), _required("text")
)
parts = Table(
    "parts",
    metadata,
    _key(),
    _required("document", _Number),
    _required("kind"),
    Column("number", Text),
    _required("fields", Json),
    Index("parts_by_document", "document"),
    Index("parts_by_kind", "kind"),
    sqlite_autoincrement=True,
)
# No vector is changed in place and no id is used twice, so an index in memory only has to read the newer rows.
vectors = Table(
    "vectors",
    metadata,
    _key(),
    _required("document", _Number, unique=True),
    _required("is_stale", Boolean, server_default=false(), doc="The text has changed since."),
    _required("model", doc="Its name or folder, @, and the start of its file's SHA-256."),
    _required("vector", LargeBinary),
    sqlite_autoincrement=True,
)
# Each way in which some text of the library writes a chemical formula.
formulae = Table(
    "formulae",
    metadata,
    Column("hill", Text, primary_key=True),
    Column("written", Text, primary_key=True, doc="As the index has it, in lower case."),
    Index("formulae_by_spelling", "written"),
    sqlite_with_rowid=False,
)
thanks = Table(
    "thanks",
    metadata,
    Column("kind", Text, primary_key=True),
    Column("key", Text, primary_key=True, doc="The same for all spellings of a name."),
    _key("document", is_counted=False),
    _required("name"),
    Index("thanks_by_document", "document"),
    sqlite_with_rowid=False,
)
refs = Table(
    "refs",
    metadata,
    _key(),
    _required("document", _Number),
    Column("work", _Number),
    _required("fields", Json),
    Index("refs_by_document", "document"),
    Index("refs_by_cited", "work", "id"),
)
links = Table(
    "links",
    metadata,
    _key("cited", is_counted=False),
    _key("citing", is_counted=False),
    Index("links_by_citing", "citing"),
    sqlite_with_rowid=False,
)

persons = Table(
    "persons",
    metadata,
    _key(),
    _required("given"),
    _required("family"),
    Column("successor", _Number, doc="The person whom this one was merged into."),
    sqlite_autoincrement=True,
)
mentions = Table(
    "mentions",
    metadata,
    _key("rowid"),
    Column("work", _Number),
    Column("position", _Number),
    Column("person", _Number),
    _required("block"),
    _required("family_key"),
    _required("given_key"),
    _required("mention", Json),
    Column("label", Text, doc="A decision makes one person of the mentions with one label, and of no others."),
    Index("mentions_by_work", "work", "position", unique=True),
    Index("mentions_by_block", "block", "rowid"),
    Index("mentions_by_name", "family_key", "given_key", "work"),
    Index("mentions_by_person", "person", "rowid"),
)
_index("mentions_by_label", mentions.c.label, where=mentions.c.label.is_not(None))
# So that an undone decision gives a person's id back.
former_persons = Table(
    "former_persons", metadata, _key("work", is_counted=False), _key("person", is_counted=False), _required("block")
)
# The ways in which a mention's surname may be typed.
surnames = Table(
    "surnames",
    metadata,
    Column("key", Text, primary_key=True),
    _key("work", is_counted=False),
    _key("position", is_counted=False),
    Index("surnames_by_work", "work"),
    sqlite_with_rowid=False,
)

decisions = Table(
    "decisions",
    metadata,
    _key(is_counted=False),
    _required("action"),
    _required("made"),
    Column("undone", Text),
    _required("summary"),
    _required("details", Json),
)
decided_files = Table(
    "decided_files", metadata, Column("sha256", Text, primary_key=True), _key("decision", is_counted=False)
)

# The columns are in the order of their weights in ranking, highest first.
document_text = table("document_text", column("rowid", _Number), *map(column, ("title", "authors", "abstract", "body")))
part_text = table("part_text", column("rowid", _Number), *map(column, ("caption", "body")))
TEXT_TABLES = (document_text, part_text)
