"""Read the part of the co-author graph that lies around a few persons, and the words of their works."""

from collections import defaultdict
from collections.abc import Collection
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Select, case, func, literal, select, union

from pase_crawler.library.model import Person
from pase_crawler.library.storage.database import Database
from pase_crawler.library.storage.schema import documents, files, links, mentions, persons, works
from pase_crawler.model.names import Name

NameKey = tuple[str, str]
"""The keys of a surname and a first given name."""
_MOST_AUTHORS = 50
_MOST_MENTIONS = 30


class Authorship(NamedTuple):
    person: int
    work: int
    year: int | None


class Author(NamedTuple):
    person: int
    name_key: NameKey


class Text(NamedTuple):
    title: str
    abstract: str


def newest_works(database: Database, people: Collection[int], most: int) -> list[Authorship]:
    """Each person's newest works, up to `most`. A withdrawn work has no mentions, so it is never among them."""
    order = (works.c.year.desc().nulls_last(), works.c.id.desc())
    place = func.row_number().over(partition_by=mentions.c.person, order_by=order).label("place")
    statement = select(*mentions.c["person", "work"], works.c.year, place).where(mentions.c.person.in_(people))
    placed = statement.join_from(mentions, works, works.c.id == mentions.c.work).subquery()
    newest = select(*placed.c["person", "work", "year"]).where(placed.c.place <= most)
    return list(map(Authorship._make, database.connection.execute(newest.order_by(*placed.c["person", "place"]))))


def bylines(database: Database, ids: Collection[int]) -> dict[int, list[Author]]:
    """Each work's authors. A very long list is cut."""
    statement = select(*mentions.c["work", "person", "family_key", "given_key"]).order_by(
        *mentions.c["work", "position"]
    )
    statement = statement.where(mentions.c.work.in_(ids), mentions.c.position < _MOST_AUTHORS)
    found = defaultdict[int, list[Author]](list)
    for work, person, family, given in database.connection.execute(statement):
        found[work].append(Author(person, (family, given)))
    return found


def coauthors_of_person(database: Database, person: int) -> list[Author]:
    """All the authors of the person's works, the person included."""
    return _authors_beside(database, mentions.c.person == person)


def coauthors_of_name(database: Database, key: NameKey) -> list[Author]:
    return _authors_beside(database, (mentions.c.family_key == key[0]) & (mentions.c.given_key == key[1]))


def _authors_beside(database: Database, is_meant: ColumnElement[bool]) -> list[Author]:
    own = select(mentions.c.work).where(is_meant)
    statement = select(*mentions.c["person", "family_key", "given_key"]).where(mentions.c.work.in_(own)).distinct()
    return [Author(person, (family, given)) for person, family, given in database.connection.execute(statement)]


def printed_names(database: Database, people: Collection[int]) -> dict[int, list[Name]]:
    """Each person's name in the works that were added last."""
    place = func.row_number().over(partition_by=mentions.c.person, order_by=mentions.c.rowid.desc()).label("place")
    placed = select(mentions.c.rowid, place).where(mentions.c.person.in_(people)).subquery()
    latest = select(placed.c.rowid).where(placed.c.place <= _MOST_MENTIONS)
    statement = select(*mentions.c["person", "mention"]).where(mentions.c.rowid.in_(latest)).order_by(mentions.c.rowid)
    found = defaultdict[int, list[Name]](list)
    for row in database.rows(statement):
        found[row["person"]].append(Name(**row["mention"]["name"]))
    return found


def persons_with(database: Database, ids: Collection[int]) -> dict[int, Person]:
    rows = database.rows(select(*persons.c["id", "given", "family"]).where(persons.c.id.in_(ids)))
    return {row["id"]: Person(**row) for row in rows}


def texts_of(database: Database, ids: Collection[int]) -> dict[int, Text]:
    """The abstract is that of the first version that has one, unless it was edited."""
    versions = (
        select(documents.c.work, files.c.details).where(documents.c.work.in_(ids)).order_by(documents.c.id.desc())
    )
    rows = database.rows(versions.join_from(documents, files, files.c.document == documents.c.id))
    abstracts = {row["work"]: row["details"]["abstract"] for row in rows if row["details"].get("abstract")}
    found = {}
    for work, fields in database.connection.execute(select(*works.c["id", "fields"]).where(works.c.id.in_(ids))):
        abstract = fields.get("edited", {}).get("abstract", abstracts.get(work))
        found[work] = Text(fields["title"] or "", abstract or "")
    return found


def linked_works(database: Database, ids: Collection[int], most: int) -> list[int]:
    """The works with known authors that cite these works or are cited by them, the last added first."""
    linked = union(
        select(links.c.cited.label("work")).where(links.c.citing.in_(ids)),
        select(links.c.citing).where(links.c.cited.in_(ids)),
    ).subquery()
    has_authors = select(mentions.c.rowid).where(mentions.c.work == linked.c.work).exists()
    return database.column(select(linked.c.work).where(has_authors).order_by(linked.c.work.desc()).limit(most))


def works_titled_with(database: Database, words: Collection[str], most: int) -> list[int]:
    """The works whose titles have most of the words, counted in letters.

    The full-text index is not used, because each database stems and ranks in its own way.
    """
    letters: ColumnElement[Any] = literal(0)
    for word in words:
        letters += case((works.c.title_key.like(f"%{word}%"), len(word)), else_=0)
    counted: Select[Any] = select(works.c.id).where(works.c.title_key.is_not(None))
    return database.column(counted.order_by(letters.desc(), works.c.id.desc()).limit(most)) if words else []
