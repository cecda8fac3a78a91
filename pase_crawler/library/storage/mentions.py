"""Write the authors of works, and the persons whom they are taken for."""

from collections.abc import Collection, Mapping
from typing import Any

from sqlalchemy import bindparam, select

from pase_crawler.library.model import Row
from pase_crawler.library.storage.database import Database
from pase_crawler.library.storage.schema import former_persons, mentions, persons, surnames
from pase_crawler.library.typed_names import name_keys, surname_keys
from pase_crawler.model.names import Name

_MOST: Any = bindparam("most")
_NEWEST = mentions.select().order_by(mentions.c.rowid.desc()).limit(_MOST)
_OF_BLOCK = _NEWEST.where(mentions.c.block == bindparam("block"))
_OF_PERSON = _NEWEST.where(mentions.c.person == bindparam("person"))
_OF_WORKS = mentions.select().where(mentions.c.work.in_(bindparam("works", expanding=True))).order_by(mentions.c.rowid)
_OF_NAME = (
    mentions.select()
    .where(mentions.c.family_key == bindparam("family"), mentions.c.given_key == bindparam("given"))
    .order_by(mentions.c.work.desc())
    .limit(_MOST)
)
_NAME = select(*persons.c["given", "family"]).where(persons.c.id == bindparam("person"))
_RENAME = persons.update().where(persons.c.id == bindparam("person"))
_UPDATE = mentions.update().where(mentions.c.rowid == bindparam("number"))
_ALL = 2**62


def of_works(database: Database, works: Collection[int]) -> list[Row]:
    return database.rows(_OF_WORKS, works=list(works)) if works else []


def of_block(database: Database, block: str, most: int) -> list[Row]:
    """The mentions with one surname and initial, newest first."""
    return database.rows(_OF_BLOCK, block=block, most=most)


def of_person(database: Database, person: int, most: int = _ALL) -> list[Row]:
    return database.rows(_OF_PERSON, person=person, most=most)


def of_name(database: Database, name: Name, most: int) -> list[Row]:
    family, given = name_keys(name)
    return database.rows(_OF_NAME, family=family, given=given, most=most)


def person_with(database: Database, label: str) -> int | None:
    statement = select(mentions.c.person).where(mentions.c.label == label, mentions.c.person.is_not(None))
    person: int | None = database.value(statement.order_by(mentions.c.rowid).limit(1))
    return person


def former_persons_of(database: Database, work: int) -> list[Row]:
    """Rows of `block` and `person`, for the work's earlier authors who have no paper now."""
    is_used = select(mentions.c.rowid).where(mentions.c.person == persons.c.id).exists()
    statement = former_persons.select().join(persons, persons.c.id == former_persons.c.person)
    statement = statement.where(former_persons.c.work == work, persons.c.successor.is_(None), ~is_used)
    return database.rows(statement.order_by(persons.c.id))


def forget(database: Database, work: int) -> None:
    """Delete the work's mentions, and keep their persons in `former_persons`."""
    rows = of_works(database, [work])
    database.add_missing(former_persons, [{name: row[name] for name in ("work", "person", "block")} for row in rows])
    for table in (mentions, surnames):
        database.run(table.delete().where(table.c.work == work))


def add(database: Database, name: Name, values: Mapping[str, Any]) -> int:
    family, given = name_keys(name)
    place = {"work": values["work"], "position": values["position"]}
    database.run(surnames.insert(), [place | {"key": key} for key in surname_keys(name)])
    return database.add(mentions, **values, family_key=family, given_key=given)


def update(database: Database, numbers: Collection[int], **values: Any) -> None:
    database.run(_UPDATE, [values | {"number": number} for number in numbers])


def name_of(database: Database, person: int) -> Name:
    return Name(**database.rows(_NAME, person=person)[0])


def save_person(database: Database, person: int | None, name: Name) -> int:
    """Update a person's name, or add a person if the id is None."""
    if not person:
        return database.add(persons, **name.as_dict())
    database.run(_RENAME, name.as_dict() | {"person": person})
    return person


def set_successor(database: Database, person: int, successor: int | None) -> None:
    database.run(_RENAME, {"successor": successor, "person": person})


def successor_of(database: Database, person: int) -> int | None:
    successor: int | None = database.value(select(persons.c.successor).where(persons.c.id == person))
    return successor
