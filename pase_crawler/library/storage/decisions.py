"""What people decided of the library's works and persons. A decision names files by hash, as ids change."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

from sqlalchemy import bindparam, func, select

from pase_crawler.library.model import Decision, DecisionKind
from pase_crawler.library.storage import notes
from pase_crawler.library.storage.database import Database, add_decision, now
from pase_crawler.library.storage.schema import decided_files, decisions

_NAMING = select(decided_files.c.decision).where(decided_files.c.sha256.in_(bindparam("hashes", expanding=True)))
_IN_FORCE = decisions.select().where(decisions.c.id.in_(_NAMING), decisions.c.undone.is_(None)).order_by("id")


def add(database: Database, action: DecisionKind, summary: str, details: dict[str, Any]) -> Decision:
    number = (database.value(select(func.max(decisions.c.id))) or 0) + 1
    add_decision(database, decision := Decision(number, action, now(), None, summary, details))
    return decision


def mark_undone(database: Database, decision: Decision) -> Decision:
    undone = replace(decision, undone=now())
    database.run(decisions.update().where(decisions.c.id == decision.id), {"undone": undone.undone})
    return undone


def extend(database: Database, decision: Decision, sha256: str) -> None:
    """Add a file to the decision's side `one`."""
    details = decision.details | {"one": [*decision.details["one"], {"sha256": sha256}]}
    database.run(decisions.update().where(decisions.c.id == decision.id), {"details": details})
    database.run(decided_files.insert(), {"sha256": sha256, "decision": decision.id})


def in_force(database: Database, hashes: Collection[str]) -> list[Decision]:
    """The decisions that name any of the files and are not undone, oldest first."""
    return [Decision(**row) for row in database.rows(_IN_FORCE, hashes=list(hashes))] if hashes else []


def history(database: Database) -> list[Decision]:
    """Newest first."""
    return [Decision(**row) for row in database.rows(decisions.select().order_by(decisions.c.id.desc()))]


def note(database: Database) -> None:
    """Write them all to `decisions.json`, for a rebuild."""
    notes.write_decisions(database.place.notes_folder, history(database)[::-1])
