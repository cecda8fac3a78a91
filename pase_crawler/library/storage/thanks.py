"""Whom and what the papers thank: people, funders and grants."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from sqlalchemy import func, select

from pase_crawler.library.model import Thanked, ThankedKind, Work
from pase_crawler.library.storage.database import Database
from pase_crawler.library.storage.schema import WITHDRAWN_WORKS, documents, thanks, works
from pase_crawler.model.funders import funder_key
from pase_crawler.model.similarity import squash, words

_LONGEST_NAME = 300
_SHOWN = thanks.join(documents, documents.c.id == thanks.c.document)
_IS_SHOWN = documents.c.work.not_in(WITHDRAWN_WORKS)


def add_thanks(database: Database, document: int, thanked: Mapping[str, Any]) -> None:
    rows = [
        {"kind": kind, "key": key, "document": document, "name": name}
        for kind, names in names_in(thanked).items()
        for name in names
        if len(name) <= _LONGEST_NAME and (key := _key(kind, name))
    ]
    database.add_missing(thanks, rows)


def names_in(thanked: Mapping[str, Any]) -> dict[ThankedKind, list[str]]:
    funders = [each["name"] for each in thanked.get("funders", ())]
    return {"people": thanked.get("people", []), "funders": funders, "grants": thanked.get("grants", [])}


def _key(kind: ThankedKind, name: str) -> str:
    """What the spellings of a name have in common. A person's middle initials are left out."""
    if kind == "people":
        return " ".join(word for at, word in enumerate(words(name)) if len(word) > 1 or not at)
    return funder_key(name) if kind == "funders" else squash(name)


def most_thanked(database: Database, kind: ThankedKind, limit: int, offset: int = 0) -> list[Thanked]:
    """Those whom the most works thank, each under the commonest spelling. A work's versions count once."""
    papers = func.count(documents.c.work.distinct()).label("papers")
    counted = select(thanks.c.key, papers).select_from(_SHOWN).where(thanks.c.kind == kind, _IS_SHOWN)
    rows = database.rows(
        counted.group_by(thanks.c.key).order_by(papers.desc(), thanks.c.key).limit(limit).offset(offset)
    )
    spellings = {row["key"]: Counter[str]() for row in rows}
    used = select(*thanks.c["key", "name"], func.count().label("uses")).select_from(_SHOWN)
    used = used.where(thanks.c.kind == kind, thanks.c.key.in_(spellings), _IS_SHOWN)
    for row in database.rows(used.group_by(*thanks.c["key", "name"])):
        spellings[row["key"]][row["name"]] = row["uses"]
    return [Thanked(_commonest(spellings[row["key"]]), row["papers"]) for row in rows]


def _commonest(spellings: Counter[str]) -> str:
    return max(spellings, key=lambda name: (spellings[name], len(name), name))


def works_thanking(database: Database, kind: ThankedKind, name: str, limit: int, offset: int = 0) -> list[Work]:
    """The works that thank the name, newest first."""
    own = select(documents.c.work).select_from(_SHOWN).where(thanks.c.kind == kind, thanks.c.key == _key(kind, name))
    statement = works.select().where(works.c.id.in_(own), works.c.withdrawn.is_(None))
    statement = statement.order_by(works.c.year.desc().nulls_last(), works.c.id).limit(limit).offset(offset)
    return list(map(Work.from_row, database.rows(statement)))
