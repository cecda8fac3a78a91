"""Read the persons who wrote the library's papers, and find them by a typed name."""

from collections import defaultdict
from collections.abc import Collection
from typing import Any

from sqlalchemy import Select, false, func, or_, select, true

from pase_crawler.library.model import Author, Coauthor, Person, Row, Work
from pase_crawler.library.storage.database import Database
from pase_crawler.library.storage.mentions import successor_of
from pase_crawler.library.storage.schema import mentions, persons, surnames, works
from pase_crawler.library.typed_names import readings

_MOST_PERSONS = 60
_PERSON = persons.c["id", "given", "family"]
_WITH_PERSONS = mentions.join(persons, persons.c.id == mentions.c.person)
_PAPERS = func.count(mentions.c.work.distinct()).label("papers")


def mentions_named(typed: str, *columns: Any) -> Select[Any]:
    """A query for the mentions of a typed name. An initial matches a full given name."""
    given_key, ways = mentions.c.given_key, readings(typed)
    fits = (
        (surnames.c.key == surname) & (given_key.startswith(given) | (given_key == given[:1]) if given else true())
        for surname, given in ways
    )
    same_place = (surnames.c.work == mentions.c.work) & (surnames.c.position == mentions.c.position)
    has_surname = surnames.c.key.in_([surname for surname, _ in ways])
    return select(*columns).select_from(surnames.join(mentions, same_place)).where(has_surname, or_(false(), *fits))


def author(database: Database, person: int) -> Author | None:
    """A person's works, co-authors and namesakes. The id of a person who was merged leads to the successor."""
    own = select(mentions.c.work).where(mentions.c.person == person)
    order = (works.c.year.desc().nulls_last(), works.c.cited_by.desc(), works.c.id)
    if not (rows := database.rows(works.select().where(works.c.id.in_(own)).order_by(*order))):
        return author(database, successor) if (successor := successor_of(database, person)) else None
    others = select(*_PERSON, _PAPERS).select_from(_WITH_PERSONS).where(persons.c.id != person).group_by(persons.c.id)
    beside = others.where(mentions.c.work.in_(own)).order_by(_PAPERS.desc(), persons.c.family)
    blocks = select(mentions.c.block).where(mentions.c.person == person)
    alike = others.where(mentions.c.block.in_(blocks)).order_by(persons.c.given, persons.c.id)
    return Author(
        _person(database.rows(select(*_PERSON).where(persons.c.id == person))[0]),
        list(map(Work.from_row, rows)),
        [Coauthor(_person(row), row["papers"]) for row in database.rows(beside.limit(_MOST_PERSONS))],
        list(map(_person, database.rows(alike.limit(_MOST_PERSONS)))),
    )


def persons_named(database: Database, typed: str) -> list[tuple[Person, int]]:
    """The persons of that name, or all without one, with their numbers of papers, most first."""
    named = mentions_named(typed, mentions.c.person, _PAPERS) if typed.strip() else select(mentions.c.person, _PAPERS)
    counted = named.group_by(mentions.c.person).order_by(_PAPERS.desc()).limit(_MOST_PERSONS).subquery()
    statement = select(*_PERSON, counted.c.papers).join_from(counted, persons, persons.c.id == counted.c.person)
    rows = database.rows(statement.order_by(counted.c.papers.desc(), persons.c.family, persons.c.id))
    return [(_person(row), row["papers"]) for row in rows]


def authors_of(database: Database, ids: Collection[int]) -> dict[int, list[Person]]:
    statement = select(*_PERSON, mentions.c.work).select_from(_WITH_PERSONS).where(mentions.c.work.in_(ids))
    found = defaultdict[int, list[Person]](list)
    for row in database.rows(statement.order_by(mentions.c.position)):
        found[row["work"]].append(_person(row))
    return found


def _person(row: Row) -> Person:
    return Person(row["id"], row["given"], row["family"])
