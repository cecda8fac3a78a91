"""Write the works, what belongs to each, and the links between them."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from sqlalchemy import bindparam, func, or_, select

from pase_crawler.library.model import Row
from pase_crawler.library.storage.database import Database, now
from pase_crawler.library.storage.schema import WITHDRAWN_WORKS, documents, links, merged_works, refs, works

_WORK: Any = bindparam("work")
_STORED = works.select().where(works.c.id == _WORK)
_UPDATE = works.update().where(works.c.id == _WORK)
_FIRST_REFERENCES = select(refs.c.fields).where(refs.c.work == _WORK).order_by(refs.c.id).limit(bindparam("most"))
_CITED_ONCE_MORE = _UPDATE.values(cited_by=works.c.cited_by + 1)
_COUNT_AGAIN = _UPDATE.values(cited_by=select(func.count()).where(links.c.cited == works.c.id).scalar_subquery())
_CITING = documents.c.work.label("citing")
_REFERENCES = refs.join(documents, documents.c.id == refs.c.document)


def new_work(database: Database) -> int:
    return database.add(works, changed="")


def stored(database: Database, work: int) -> Row:
    return database.rows(_STORED, work=work)[0]


def update(database: Database, work: int, values: Mapping[str, Any]) -> None:
    database.run(_UPDATE, {**values, "changed": now(), "work": work})


def remove(database: Database, work: int) -> None:
    """The ids that led to the work go with it."""
    database.run(merged_works.delete().where(merged_works.c.successor == work))
    database.run(works.delete().where(works.c.id == work))


def with_titles(database: Database, title_keys: Collection[str], most: int) -> list[int]:
    return database.column(select(works.c.id).where(works.c.title_key.in_(title_keys)).limit(most))


def first_references(database: Database, work: int, most: int) -> list[dict[str, Any]]:
    return database.column(_FIRST_REFERENCES, work=work, most=most)


def references_to(database: Database, work: int) -> list[Row]:
    """Rows of `id`, `fields` and the `citing` work."""
    statement = select(*refs.c["id", "fields"], _CITING).select_from(_REFERENCES).where(refs.c.work == work)
    return database.rows(statement.order_by(refs.c.id))


def add_links(database: Database, citing: int, cited: Collection[int]) -> None:
    known = database.column(select(links.c.cited).where(links.c.citing == citing))
    new = sorted({*cited} - {*known, citing})
    database.run(links.insert(), [{"cited": work, "citing": citing} for work in new])
    database.run(_CITED_ONCE_MORE, [{"work": work} for work in new])


def relink(database: Database, work: int) -> None:
    """Make the links to and from a work anew, from the references. Those of a withdrawn paper do not count."""
    has_work = or_(links.c.cited == work, links.c.citing == work)
    before = database.column(select(links.c.cited).where(links.c.citing == work))
    database.run(links.delete().where(has_work))
    pairs = select(refs.c.work, _CITING).select_from(_REFERENCES).distinct()
    pairs = pairs.where(refs.c.work != documents.c.work, documents.c.work.not_in(WITHDRAWN_WORKS))
    for side in (refs.c.work, documents.c.work):
        database.run(links.insert().from_select(["cited", "citing"], pairs.where(side == work)))
    after = database.column(select(links.c.cited).where(links.c.citing == work))
    database.run(_COUNT_AGAIN, [{"work": each} for each in sorted({work, *({*before} ^ {*after})})])


def merge(database: Database, old: int, work: int) -> None:
    for table in (documents, refs):
        database.run(table.update().where(table.c.work == old).values(work=work))
    database.run(merged_works.update().where(merged_works.c.successor == old).values(successor=work))
    kind = stored(database, old)["kind"]
    database.run(merged_works.insert(), {"id": old, "successor": work, "kind": kind, "changed": now()})
    relink(database, old)
    relink(database, work)
    remove(database, old)


def revive(database: Database, old: int, work: int) -> int | None:
    """Create a work with the id `old` again, if that id was merged into `work`."""
    is_its = (merged_works.c.id == old) & (merged_works.c.successor == work)
    if not database.row(merged_works.select().where(is_its)):
        return None
    database.run(merged_works.delete().where(is_its))
    return database.add(works, id=old)


def move(database: Database, work: int, own_documents: Sequence[int], references: Sequence[int]) -> None:
    for table, numbers in ((documents, own_documents), (refs, references)):
        statement = table.update().where(table.c.id == bindparam("number")).values(work=work)
        database.run(statement, [{"number": number} for number in numbers])
