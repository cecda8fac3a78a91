"""Read the persons who wrote the library's papers."""

import math
from collections import defaultdict

from pase_crawler.library.model import Author, Coauthor, Expert, Person, Work
from pase_crawler.library.reading.search import relevances
from pase_crawler.library.storage.database import Database
from pase_crawler.library.storage.name_keys import HAS_NAME, name_values

_MOST_PERSONS = 60
_WORKS_FOR_EXPERTS = 200


def author(database: Database, person: int) -> Author | None:
    query = """SELECT * FROM works WHERE id IN (SELECT work FROM mentions WHERE person = ?)
        ORDER BY year DESC, cited_by DESC"""
    if not (works := list(map(Work.from_row, database.execute(query, (person,))))):
        return None
    beside = """SELECT id, given, family, count(DISTINCT work) AS shared FROM mentions JOIN persons ON id = person
        WHERE work IN (SELECT work FROM mentions WHERE person = :id) AND person != :id
        GROUP BY id ORDER BY shared DESC, family LIMIT :most"""
    alike = """SELECT DISTINCT id, given, family FROM mentions JOIN persons ON id = person
        WHERE block IN (SELECT block FROM mentions WHERE person = :id) AND person != :id ORDER BY given LIMIT :most"""
    values = {"id": person, "most": _MOST_PERSONS}
    return Author(
        Person(*database.execute("SELECT * FROM persons WHERE id = ?", (person,)).fetchone()),
        works,
        [Coauthor(Person(*row[:3]), row["shared"]) for row in database.execute(beside, values)],
        [Person(*row) for row in database.execute(alike, values)],
    )


def persons_named(database: Database, typed: str) -> list[tuple[Person, int]]:
    """With the number of their papers, most first. Without a name, anybody."""
    query = f"""SELECT id, given, family, papers FROM (SELECT person, count(DISTINCT work) AS papers FROM mentions
        WHERE {HAS_NAME if typed.strip() else 1} GROUP BY person ORDER BY papers DESC LIMIT :most)
        JOIN persons ON id = person ORDER BY papers DESC, family"""
    rows = database.execute(query, name_values(typed) | {"most": _MOST_PERSONS})
    return [(Person(*row[:3]), row["papers"]) for row in rows]


def experts(database: Database, topic: str, limit: int = 20) -> list[Expert]:
    """Each of a person's papers on the topic counts by its relevance, and more if it is cited."""
    scores, works = defaultdict[Person, float](float), defaultdict[Person, list[Work]](list)
    query = (
        "SELECT DISTINCT id, given, family FROM mentions JOIN persons ON id = person WHERE work = ? ORDER BY position"
    )
    for work, relevance in relevances(database, topic, _WORKS_FOR_EXPERTS):
        for person in (Person(*row) for row in database.execute(query, (work.id,))):
            scores[person] += relevance**2 * (1 + math.log1p(work.cited_by))
            works[person].append(work)
    ranked = sorted(scores, key=scores.__getitem__, reverse=True)[:limit]
    return [Expert(person, round(scores[person], 3), works[person]) for person in ranked]
