"""Give each author of a held work a person, as works arrive."""

import json
from collections import Counter, defaultdict
from dataclasses import asdict, dataclass
from sqlite3 import Row

from pase_crawler.library.authors import Mention, are_compatible, block_key, disambiguate
from pase_crawler.library.storage.database import Database
from pase_crawler.library.storage.keys import add_keys, works_with
from pase_crawler.library.storage.persons import name_keys
from pase_crawler.model.citation import Citation
from pase_crawler.model.names import Name

WINDOW = 16
"""A block of up to so many mentions is clustered afresh. In a larger one, a new mention meets only so many."""
_COAUTHORS = 20
_RECENT_MENTIONS = 50
_COAUTHORS_WITH_KEYS = 6
_SELECT = "SELECT rowid, person, mention FROM mentions"


@dataclass(frozen=True)
class _Stored:
    rowid: int
    person: int | None
    mention: Mention

    @classmethod
    def from_row(cls, row: Row) -> "_Stored":
        fields = json.loads(row["mention"])
        names = {"name": Name(**fields["name"]), "coauthors": tuple(Name(**name) for name in fields["coauthors"])}
        return cls(row["rowid"], row["person"], Mention(**fields | names))


def forget_authors(database: Database, work: int) -> None:
    database.execute("DELETE FROM mentions WHERE work = ?", (work,))


def record_authors(database: Database, work: int, citation: Citation, affiliation: str) -> None:
    """A name that the work had before keeps its person, unless the clustering now says otherwise."""
    earlier = dict(database.execute("SELECT block, person FROM mentions WHERE work = ?", (work,)).fetchall())
    forget_authors(database, work)
    for position, name in enumerate(citation.authors):
        coauthors = (citation.authors[:position][-_COAUTHORS:] + citation.authors[position + 1 :])[:_COAUTHORS]
        mention = Mention(name, citation.title, coauthors, citation.venue or "", citation.year, affiliation)
        block = block_key(name)
        row = (work, position, earlier.pop(block, None), block, *name_keys(name), json.dumps(asdict(mention)))
        inserted = database.execute("INSERT INTO mentions VALUES (?, ?, ?, ?, ?, ?, ?)", row)
        keys = {f"authors {block} {block_key(other)}" for other in coauthors[:_COAUTHORS_WITH_KEYS]}
        _assign(database, _Stored(inserted.lastrowid or 0, row[2], mention), work, block, keys)
        add_keys(database, keys, work)


def _assign(database: Database, new: _Stored, work: int, block: str, keys: set[str]) -> None:
    rows = database.execute(f"{_SELECT} WHERE block = ? ORDER BY rowid DESC LIMIT ?", (block, WINDOW + 1)).fetchall()
    if len(rows) <= WINDOW:
        _cluster_block(database, [_Stored.from_row(row) for row in reversed(rows)])
        return
    related = _related(database, new.mention.name, block, keys)
    others = list({row["rowid"]: row for row in (*related, *rows) if row["rowid"] != new.rowid}.values())
    window = [new, *map(_Stored.from_row, others[: WINDOW - 1])]
    group = next(group for group in _groups(window) if group[0] is new)
    fitting = (person for person in _persons(group) if _may_be(database, person, new, work))
    person = next(fitting, None)
    _give(database, [new], person, [new.mention.name, *([_name_of(database, person)] if person else [])])


def _may_be(database: Database, person: int, new: _Stored, work: int) -> bool:
    """Not if they are already another author of the work, or have lately gone by a name that conflicts."""
    query = """SELECT work, json_extract(mention, '$.name') FROM mentions WHERE person = ? AND rowid != ?
        ORDER BY rowid DESC LIMIT ?"""
    rows = database.execute(query, (person, new.rowid, _RECENT_MENTIONS)).fetchall()
    names = [_name_of(database, person), *(Name(**json.loads(name)) for name in {name for _, name in rows})]
    return all(other != work for other, _ in rows) and all(are_compatible(name, new.mention.name) for name in names)


def _related(database: Database, name: Name, block: str, keys: set[str]) -> list[Row]:
    """The block's mentions beside one of the same co-authors, and then those of the very same name."""
    works = json.dumps(works_with(database, keys, WINDOW // 2))
    by_coauthor = f"{_SELECT} WHERE work IN (SELECT value FROM json_each(?)) AND +block = ?"
    by_name = f"{_SELECT} WHERE family_key = ? AND given_key = ? AND +block = ? ORDER BY work DESC LIMIT ?"
    return [
        *database.execute(by_coauthor, (works, block)),
        *database.execute(by_name, (*name_keys(name), block, WINDOW)),
    ]


def _cluster_block(database: Database, block: list[_Stored]) -> None:
    """A person's id goes to the largest group of their mentions, so that links to their page last."""
    taken: set[int] = set()
    for group in sorted(_groups(block), key=len, reverse=True):
        person = next((person for person in _persons(group) if person not in taken), None)
        taken.add(_give(database, group, person, [each.mention.name for each in group]))


def _groups(stored: list[_Stored]) -> list[list[_Stored]]:
    groups = defaultdict[int, list[_Stored]](list)
    for each, label in zip(stored, disambiguate([each.mention for each in stored]), strict=True):
        groups[label].append(each)
    return list(groups.values())


def _persons(group: list[_Stored]) -> list[int]:
    return [person for person, _ in Counter(each.person for each in group if each.person).most_common()]


def _name_of(database: Database, person: int) -> Name:
    return Name(*database.execute("SELECT given, family FROM persons WHERE id = ?", (person,)).fetchone())


def _give(database: Database, group: list[_Stored], person: int | None, names: list[Name]) -> int:
    """The person, who is new for None, goes by the fullest of the names."""
    name = max(names, key=lambda name: (len(name.given.replace(".", "")), not name.family.isupper()))
    saved = database.execute("REPLACE INTO persons VALUES (?, ?, ?)", (person, name.given, name.family))
    person = person or saved.lastrowid or 0
    moved = [(person, each.rowid) for each in group if each.person != person]
    database.executemany("UPDATE mentions SET person = ? WHERE rowid = ?", moved)
    return person
