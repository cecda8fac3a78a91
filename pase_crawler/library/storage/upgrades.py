"""Bring a library of an earlier version up to date."""

from collections.abc import Iterator

from sqlalchemy import Connection, bindparam, or_, select

from pase_crawler.library.storage import schema
from pase_crawler.library.storage.schema import mentions, surnames, works
from pase_crawler.library.text import for_index, formula_spellings, from_index
from pase_crawler.library.typed_names import surname_keys
from pase_crawler.model.citation import Citation
from pase_crawler.model.filtering import letters_of
from pase_crawler.model.names import Name

_TO_VERSION_3 = (
    "ALTER TABLE works ADD COLUMN withdrawn TEXT",
    "ALTER TABLE works ADD COLUMN letters TEXT",
    "ALTER TABLE persons ADD COLUMN successor INTEGER",
    "ALTER TABLE mentions RENAME TO old_mentions",
    *(f"DROP TRIGGER {name}" for name in ("link_added", "link_removed")),
    *(f"DROP INDEX {name}" for name in ("held_works", "refs_by_work")),
    *(f"DROP INDEX mentions_by_{name}" for name in ("block", "name", "person")),
)


def upgrade(connection: Connection, version: int) -> None:
    if version < 3:
        _to_version_3(connection)
    if version < 4:
        _to_version_4(connection)


def _to_version_4(connection: Connection) -> None:
    schema.metadata.create_all(connection, [schema.vectors, schema.formulae, schema.thanks])
    for index in schema.parts.indexes:
        index.create(connection, checkfirst=True)
    found = {pair for text in _all_texts(connection) for pair in formula_spellings(text)}
    if found:
        connection.execute(schema.formulae.insert(), [{"hill": hill, "written": written} for hill, written in found])


def _all_texts(connection: Connection) -> Iterator[str]:
    for index in schema.TEXT_TABLES:
        first, last = index.select().order_by(index.c.rowid).limit(200), 0
        while rows := connection.execute(first.where(index.c.rowid > last)).all():
            yield from ("\n".join(texts) for _, *texts in rows)
            last = rows[-1].rowid


def _to_version_3(connection: Connection) -> None:
    """Only for SQLite, as PostgreSQL's first version was 3. Version 2 only added the table `pages`."""
    for statement in _TO_VERSION_3:
        connection.exec_driver_sql(statement)
    schema.metadata.create_all(connection)
    for index in (*works.indexes, *schema.refs.indexes):
        index.create(connection, checkfirst=True)
    connection.exec_driver_sql("INSERT INTO mentions SELECT rowid, *, NULL FROM old_mentions")
    connection.exec_driver_sql("DROP TABLE old_mentions")
    _add_surnames(connection)
    _add_letters(connection)
    _index_signs(connection)


def _add_surnames(connection: Connection) -> None:
    for rows in connection.execute(select(*mentions.c["work", "position", "mention"])).partitions(1000):
        keys = [(key, work, at) for work, at, mention in rows for key in surname_keys(Name(**mention["name"]))]
        if keys:
            connection.execute(surnames.insert(), [dict(zip(surnames.c.keys(), key, strict=True)) for key in keys])


def _add_letters(connection: Connection) -> None:
    for rows in connection.execute(select(*works.c["id", "fields"])).partitions(1000):
        values = [{"work": work, "letters": letters_of(Citation.from_fields(fields))} for work, fields in rows]
        connection.execute(works.update().where(works.c.id == bindparam("work")), values)


def _index_signs(connection: Connection) -> None:
    """Index the texts again that have the signs of C++ and C#."""
    for index in schema.TEXT_TABLES:
        rowid, *texts = index.c
        has_signs = or_(*(text.contains(sign) for text in texts for sign in ("++", "#")))
        for item in connection.scalars(select(rowid).where(has_signs)).all():
            row = connection.execute(select(*texts).where(rowid == item)).mappings().one()
            values = {name: for_index(from_index(text)) for name, text in row.items()}
            connection.execute(index.update().where(rowid == item).values(values))
