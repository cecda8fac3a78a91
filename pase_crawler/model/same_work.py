"""Say whether two records are one work.

`Comparison` tells, field by field, whether two citations agree. The judgements below it differ in how much they ask
for, because a mistake costs their callers different things.
"""

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import TypeVar

from pase_crawler.model.citation import Citation
from pase_crawler.model.identifiers import is_archive_doi, without_version
from pase_crawler.model.names import Name
from pase_crawler.model.similarity import DISTINCTIVE_TITLE_LETTERS, same_title, same_work_title, squash, surname_forms

_YEARS_BETWEEN_RECORDS = 3
_YEARS_BETWEEN_EDITIONS = 4
_Value = TypeVar("_Value")


class Agreement(Enum):
    AGREES = auto()
    DIFFERS = auto()
    UNKNOWN = auto()
    """One of the two lacks the field."""


AGREES, DIFFERS, UNKNOWN = Agreement.AGREES, Agreement.DIFFERS, Agreement.UNKNOWN


@dataclass(frozen=True, slots=True)
class Comparison:
    """A field is compared only when it is asked for, since titles are slow to compare."""

    one: Citation
    other: Citation

    def doi(self) -> Agreement:
        return _compare(self.one.doi, self.other.doi)

    def arxiv_id(self, *, any_version: bool = False) -> Agreement:
        ids = (each.arxiv_id or "" for each in (self.one, self.other))
        mine, theirs = map(without_version, ids) if any_version else ids
        return _compare(mine, theirs)

    def title(self, *, subtitle_optional: bool = False) -> Agreement:
        """Spelling and typos aside."""
        return _compare(self.one.title, self.other.title, same_work_title if subtitle_optional else same_title)

    def authors(self, *, among_first: int | None = None) -> Agreement:
        """They agree if they have a surname in common."""
        return _compare(self.one.authors[:among_first], self.other.authors[:among_first], _share_surname)

    def year(self, *, within: int = 0) -> Agreement:
        return _compare(self.one.year, self.other.year, lambda mine, theirs: abs(mine - theirs) <= within)

    def length(self) -> Agreement:
        return _compare(self.one.page_count, self.other.page_count)


def _compare(
    one: _Value | None, other: _Value | None, agree: Callable[[_Value, _Value], bool] = operator.eq
) -> Agreement:
    if not (one and other):
        return UNKNOWN
    return AGREES if agree(one, other) else DIFFERS


def _share_surname(one: Sequence[Name], other: Sequence[Name]) -> bool:
    forms = {form for name in one for form in surname_forms(name.family)}
    return any(forms & surname_forms(name.family) for name in other)


def has_distinctive_title(citation: Citation) -> bool:
    return len(squash(citation.title)) >= DISTINCTIVE_TITLE_LETTERS


def have_other_dois(one: Citation, other: Citation) -> bool:
    """Whether their DOIs name two works. A preprint's DOI and a journal's can name one."""
    return Comparison(one, other).doi() is DIFFERS and not any(is_archive_doi(each.doi or "") for each in (one, other))


def share_identifier(one: Citation, other: Citation) -> bool:
    compared = Comparison(one, other)
    return AGREES in (compared.doi(), compared.arxiv_id(any_version=True))


def is_repeat(one: Citation, other: Citation) -> bool:
    """Whether one search serves both. Nothing may differ, since the other record is never searched for."""
    compared = Comparison(one, other)
    identifiers = {compared.doi(), compared.arxiv_id()}
    if identifiers != {UNKNOWN}:
        # The chapters of a book are often given the book's DOI.
        return DIFFERS not in identifiers and compared.title(subtitle_optional=True) is not DIFFERS
    if replace(one, id=other.id) == other:
        return True
    if compared.title() is not AGREES or DIFFERS in (compared.year(), compared.length()):
        return False
    first_author = compared.authors(among_first=1)
    return has_distinctive_title(one) if first_author is UNKNOWN else first_author is AGREES


def is_record_of(cited: Citation, record: Citation) -> bool:
    """Whether a source's record is worth following. It asks little, since every copy is verified afterwards."""
    compared = Comparison(cited, record)
    if compared.title(subtitle_optional=True) is not AGREES:
        return False
    authors = compared.authors()
    return compared.year(within=_YEARS_BETWEEN_RECORDS) is not DIFFERS if authors is UNKNOWN else authors is AGREES


def are_editions(one: Citation, other: Citation) -> bool:
    """Whether they are one work published twice, as a preprint or a conference paper and its journal version are."""
    if not has_distinctive_title(one) or squash(one.title) != squash(other.title):
        return False
    return Comparison(one, other).authors(among_first=1) is AGREES and are_close_in_time(one, other)


def are_close_in_time(one: Citation, other: Citation) -> bool:
    """Whether their years allow them to be editions of one work."""
    return Comparison(one, other).year(within=_YEARS_BETWEEN_EDITIONS) is not DIFFERS
