"""Merge and split persons."""

from collections.abc import Collection, Iterable
from typing import Any

from pase_crawler.errors import InputError
from pase_crawler.library.adding.clusters import Cluster
from pase_crawler.library.adding.mentions import fullest, labels_of, name_in, position_of
from pase_crawler.library.curating.deciding import NotFoundError, deciding
from pase_crawler.library.model import Decision, DecisionKind, Row
from pase_crawler.library.storage import decisions, documents, mentions, records
from pase_crawler.library.storage.database import Database
from pase_crawler.model.names import Name
from pase_crawler.terminal import counted


def merge_persons(database: Database, person: int, other: int) -> Decision:
    """The first keeps the id and the name."""
    with deciding(database):
        own, others = _mentions_of(database, person), _mentions_of(database, other)
        if person == other:
            raise InputError("These are one person already.")
        details = {"one": _side(database, own), "other": _side(database, others), "person": other}
        summary = f"Merged {mentions.name_of(database, other)} into {mentions.name_of(database, person)}"
        decision = decisions.add(database, DecisionKind.MERGE_PERSONS, summary, details)
        _regroup(database, decision, others, person)
        mentions.set_successor(database, other, person)
    return decision


def split_person(database: Database, person: int, works: Collection[int]) -> Decision:
    """Give these works to a new person."""
    with deciding(database):
        own, chosen = _mentions_of(database, person), {work.id for work in records.works(database, works)}
        leaving, staying = ([row for row in own if (row["work"] in chosen) == leaves] for leaves in (True, False))
        if len({row["work"] for row in leaving}) < len(set(works)):
            raise NotFoundError(f"Not all of these are papers of person {person}.")
        if not (leaving and staying):
            raise InputError("Choose some of the person's papers, and not all.")
        details = {"one": _side(database, staying), "other": _side(database, leaving)}
        summary = f"Split {counted(len(chosen), 'paper')} from {mentions.name_of(database, person)}"
        decision = decisions.add(database, DecisionKind.SPLIT_PERSON, summary, details)
        mentions.save_person(database, person, fullest(map(name_in, staying)))
        _regroup(database, decision, leaving, mentions.save_person(database, None, fullest(map(name_in, leaving))))
    return decision


def undo_merge(database: Database, decision: Decision) -> None:
    leaving, old = _named_by(database, decision, "other"), decision.details["person"]
    # After a rebuild, the old id may be somebody else's.
    if leaving and mentions.successor_of(database, old) == leaving[0]["person"]:
        mentions.set_successor(database, old, None)
    elif leaving:
        old = mentions.save_person(database, None, fullest(map(name_in, leaving)))
    _regroup(database, decision, leaving, old)


def undo_split(database: Database, decision: Decision) -> None:
    parted = [row["person"] for side in ("one", "other") for row in _named_by(database, decision, side)[:1]]
    kept, *others = dict.fromkeys(parted or [0])
    _regroup(database, decision, [row for other in others for row in mentions.of_person(database, other)], kept)
    for other in others:
        mentions.set_successor(database, other, kept)


def _mentions_of(database: Database, person: int) -> list[Row]:
    if not (rows := mentions.of_person(database, person)):
        raise NotFoundError(f"There is no person {person}.")
    return rows


def _side(database: Database, rows: Iterable[Row]) -> list[dict[str, Any]]:
    return [
        {"sha256": file["sha256"], "name": name_in(row).as_dict()}
        for row in rows
        for file in documents.files_of(database, row["work"])
    ]


def _named_by(database: Database, decision: Decision, side: str) -> list[Row]:
    found = []
    for each in decision.details[side]:
        file = documents.stored_file(database, each["sha256"])
        authors = mentions.of_works(database, [file["work"]] if file else [])
        if (at := position_of(Name(**each["name"]), list(map(name_in, authors)))) is not None:
            found.append(authors[at])
    return found


def _regroup(database: Database, decision: Decision, moving: list[Row], person: int) -> None:
    """Move the mentions, and give all that the decision names the labels that are now in force."""
    mentions.update(database, [row["rowid"] for row in moving], person=person)
    for work in {row["work"] for side in ("one", "other") for row in _named_by(database, decision, side)}:
        authors = mentions.of_works(database, [work])
        labels = labels_of(Cluster(database, work), list(map(name_in, authors)))
        for at, row in enumerate(authors):
            mentions.update(database, [row["rowid"]], label=labels.get(at))
