"""Read the persons who wrote the library's papers, and find them by a typed name."""

from pase_crawler.library.model import Author, Coauthor, Person, Work
from pase_crawler.library.storage.database import Database
from pase_crawler.model.names import Name
from pase_crawler.model.similarity import squash, words

_MOST_PERSONS = 60
HAS_NAME = """(family_key = :whole_name OR family_key = :family
    AND (given_key LIKE :given || '%' OR length(given_key) = 1 AND :given LIKE given_key || '%'))"""
"""A condition on a mention, with the parameters that `name_values` gives. An initial fits a full name."""


def name_values(typed: str) -> dict[str, str]:
    family, given = name_keys(Name.parse(typed))
    return {"whole_name": squash(typed), "family": family, "given": given}


def name_keys(name: Name) -> tuple[str, str]:
    """The surname, and the first given name or initial. "JA", as PubMed writes it, is two initials."""
    first = next(iter(name.given.replace(".", " ").split()), "")
    is_initials = first.isupper() and len("".join(words(first))) <= 3
    return squash(name.family), squash(first)[:1] if is_initials else squash(first)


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


def authors_of(database: Database, work: int) -> list[Person]:
    query = """SELECT DISTINCT id, given, family FROM mentions JOIN persons ON id = person WHERE work = ?
        ORDER BY position"""
    return [Person(*row) for row in database.execute(query, (work,))]
