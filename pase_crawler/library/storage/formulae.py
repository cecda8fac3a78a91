"""The ways in which the library's texts write each chemical formula, so that a search for one finds them all."""

from collections.abc import Iterable

from sqlalchemy import select

from pase_crawler.library.storage.database import Database
from pase_crawler.library.storage.schema import formulae
from pase_crawler.library.text import for_index, formula_spellings
from pase_crawler.model.similarity import words

_MOST_SPELLINGS = 12


def add_spellings(database: Database, spellings: Iterable[tuple[str, str]]) -> None:
    database.add_missing(formulae, [{"hill": hill, "written": written} for hill, written in sorted(spellings)])


def other_spellings(database: Database, typed: str) -> list[str]:
    """The other ways in which the library writes a typed formula; none for any other word.

    A formula with a digit may be typed in lower case.
    """
    own = words(for_index(typed))
    hills = [hill for hill, written in formula_spellings(typed) if words(written) == own]
    if not hills and typed.islower() and any(map(str.isdigit, typed)):
        hills = database.column(select(formulae.c.hill).where(formulae.c.written == for_index(typed)))
    if not hills:
        return []
    known = database.column(select(formulae.c.written).where(formulae.c.hill.in_(hills)))
    return sorted(written for written in known if words(written) != own)[:_MOST_SPELLINGS]
