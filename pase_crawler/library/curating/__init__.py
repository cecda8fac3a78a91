"""What a person decides of the library: edits, merges, splits and withdrawals, and their undoing.

Each is stored as a decision, which clustering and describing obey from then on, and which a rebuild starts from.
"""

from collections.abc import Callable

from pase_crawler.errors import InputError
from pase_crawler.library.curating import persons, works
from pase_crawler.library.curating.deciding import NotFoundError, deciding
from pase_crawler.library.curating.persons import merge_persons, split_person
from pase_crawler.library.curating.works import edit, merge, split, withdraw
from pase_crawler.library.model import Decision, DecisionKind
from pase_crawler.library.storage import decisions
from pase_crawler.library.storage.database import Database
from pase_crawler.library.storage.decisions import history

__all__ = [
    "NotFoundError",
    "edit",
    "history",
    "merge",
    "merge_persons",
    "split",
    "split_person",
    "undo",
    "withdraw",
]
_UNDO: dict[str, Callable[[Database, Decision], None]] = {
    DecisionKind.EDIT: works.describe_again,
    DecisionKind.WITHDRAW: works.describe_again,
    DecisionKind.MERGE: works.undo_merge,
    DecisionKind.SPLIT: works.undo_split,
    DecisionKind.MERGE_PERSONS: persons.undo_merge,
    DecisionKind.SPLIT_PERSON: persons.undo_split,
}
_REGROUPINGS = ({DecisionKind.MERGE, DecisionKind.SPLIT}, {DecisionKind.MERGE_PERSONS, DecisionKind.SPLIT_PERSON})


def undo(database: Database, number: int | None = None) -> Decision:
    """Take a decision back: by default, the latest that is in force."""
    with deciding(database):
        made = history(database)
        wanted = (each for each in made if (not each.undone if number is None else each.id == number))
        if not (decision := next(wanted, None)):
            raise NotFoundError(
                "There is no decision to undo." if number is None else f"There is no decision {number}."
            )
        if decision.undone:
            raise InputError(f"Decision {decision.id} has been undone already.")
        if later := next((each for each in made if _builds_on(each, decision)), None):
            raise InputError(f"Decision {later.id} builds on decision {decision.id}; undo that first.")
        undone = decisions.mark_undone(database, decision)
        _UNDO[decision.action](database, decision)
        works.remove_placeholders(database, decision)
    return undone


def _builds_on(later: Decision, decision: Decision) -> bool:
    if (
        later.undone
        or later.id <= decision.id
        or not any({later.action, decision.action} <= each for each in _REGROUPINGS)
    ):
        return False
    named = [*decision.details["one"], *decision.details["other"]]
    return any(each in named for each in (*later.details["one"], *later.details["other"]))
