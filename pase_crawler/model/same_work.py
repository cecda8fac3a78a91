"""Say whether two records are one work.

`Comparison` tells, field by field, whether two citations agree. `what_parts` names the field that makes two works of
them, and every caller that joins records obeys it. The judgements below it differ in how much more they ask for,
because a mistake costs their callers different things.
"""

import operator
import re
from collections.abc import Callable, Sequence, Set
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import TypeVar

from pase_crawler.model.citation import Citation
from pase_crawler.model.identifiers import is_archive_doi, without_version
from pase_crawler.model.names import Name
from pase_crawler.model.numbering import PageRange, numbers_in, page_ranges
from pase_crawler.model.similarity import DISTINCTIVE_TITLE_LETTERS, same_title, same_work_title, squash, surname_forms
from pase_crawler.model.venues import read_venue, same_venue

_YEARS_BETWEEN_RECORDS = 3
_YEARS_BETWEEN_EDITIONS = 4
_PAGES_OF_AN_ARTICLE = 3
_PAGES_OF_AN_ISSUE = 100
_SUPPLEMENT = re.compile(r"(?i)^[sa]\d|sup")
_YEARS = range(1900, 2100)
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

    def pmid(self) -> Agreement:
        return _compare(self.one.pmid, self.other.pmid)

    def arxiv_id(self, *, any_version: bool = False) -> Agreement:
        ids = (each.arxiv_id or "" for each in (self.one, self.other))
        mine, theirs = map(without_version, ids) if any_version else ids
        return _compare(mine, theirs)

    def title(self, *, subtitle_optional: bool = False) -> Agreement:
        """Spelling and typos aside."""
        return _compare(self.one.title, self.other.title, same_work_title if subtitle_optional else same_title)

    def authors(self, *, among_first: int | None = None) -> Agreement:
        """The authors agree if the two records have a surname in common."""
        return _compare(self.one.authors[:among_first], self.other.authors[:among_first], _share_surname)

    def year(self, *, within: int = 0) -> Agreement:
        return _compare(self.one.year, self.other.year, lambda mine, theirs: abs(mine - theirs) <= within)

    def length(self) -> Agreement:
        return _compare(self.one.page_count, self.other.page_count)

    def venue(self) -> Agreement:
        is_same = same_venue(self.one.venue or "", self.other.venue or "")
        return UNKNOWN if is_same is None else AGREES if is_same else DIFFERS

    def volume(self) -> Agreement:
        mine, theirs = numbers_in(self.one.volume), numbers_in(self.other.volume)
        # Some databases give the year where a journal has no volumes.
        is_year = [any(number in _YEARS for number in each) for each in (mine, theirs)]
        return _compare(mine, theirs, _intersect) if is_year[0] == is_year[1] else UNKNOWN

    def issue(self) -> Agreement:
        return _compare(numbers_in(self.one.issue), numbers_in(self.other.issue), _intersect)

    def first_page(self) -> Agreement:
        mine, theirs = page_ranges(self.one.pages), page_ranges(self.other.pages)
        starts = _compare({each.first for each in mine}, {each.first for each in theirs}, _intersect)
        if starts is DIFFERS and (_may_lie_in(mine[0], theirs[0]) or _may_lie_in(theirs[0], mine[0])):
            return UNKNOWN
        if starts is DIFFERS and (_is_unpaged(self.one, self.other) or _is_unpaged(self.other, self.one)):
            return UNKNOWN
        return starts

    def page_range(self) -> Agreement:
        """Known only for articles, since several abstracts or letters can share a page or two."""
        mine, theirs = (
            {each for each in page_ranges(one.pages) if each.length >= _PAGES_OF_AN_ARTICLE}
            for one in (self.one, self.other)
        )
        return _compare(mine, theirs, _intersect)


def _intersect(one: Set[object], other: Set[object]) -> bool:
    return not one.isdisjoint(other)


def _may_lie_in(part: PageRange, whole: PageRange) -> bool:
    """Two works share at most a page, so more is a slip, or the page that a footnote points to."""
    overlap = min(part.last, whole.last) - max(part.first, whole.first) + 1
    return overlap > 1 or whole.first < part.first <= part.last < whole.last


def _is_unpaged(one: Citation, other: Citation) -> bool:
    """Pages count from 1 before an article is in an issue, and where `other` gives an article's number instead."""
    mine, theirs = page_ranges(one.pages)[0], page_ranges(other.pages)[0]
    if mine.first != 1 or mine.length < _PAGES_OF_AN_ARTICLE:
        return False
    if theirs.length == 1:
        return Comparison(one, other).volume() is AGREES
    return bool(other.volume) and not one.volume and abs(mine.length - theirs.length) <= 1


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


def is_placed(citation: Citation) -> bool:
    """Whether it says where the work stands in a journal or a book. A preprint has no place yet."""
    is_numbered = citation.volume or (citation.venue and citation.pages)
    return bool(is_numbered) and _kind_of_venue(citation) != "preprint"


def _kind_of_venue(citation: Citation) -> str:
    venue = read_venue(citation.venue or "")
    return venue.kind if venue else ""


def what_parts(one: Citation, other: Citation) -> str | None:
    """The field that shows them to be two publications, however alike their titles and authors are.

    So a meeting's abstract is told from the article, a letter from what it answers, and one instalment from the next.
    """
    compared = Comparison(one, other)
    if AGREES in (compared.doi(), compared.pmid()):
        # A supplement's abstracts, and a book's chapters, may all be given its DOI.
        is_other = compared.first_page() is DIFFERS and compared.title(subtitle_optional=True) is DIFFERS
        return "pages" if is_other else None
    if compared.pmid() is DIFFERS:
        return "pmid"
    kinds = {_kind_of_venue(one), _kind_of_venue(other)}
    if "preprint" in kinds or not (is_placed(one) or is_placed(other)):
        return None
    volume, page = compared.volume(), compared.first_page()
    # A journal has many names, in several languages, so its numbers count for more.
    is_same_place = page is AGREES and AGREES in (volume, compared.page_range())
    is_article = _is_article(one) or _is_article(other)
    is_talk_and_article = is_article and "meeting" in kinds and not (one.pages and other.pages) and volume is not AGREES
    differences = {
        "venue": not is_same_place and (compared.venue() is DIFFERS or is_talk_and_article),
        "volume": volume is DIFFERS,
        "issue": compared.issue() is DIFFERS and not (is_same_place and _is_issue_unsure(compared)),
        "pages": page is DIFFERS,
    }
    return next((field for field, differs in differences.items() if differs), None)


def _is_issue_unsure(compared: Comparison) -> bool:
    """Databases number supplements and parts in their own ways. Only a column can have one page in every issue."""
    is_plain = all((each.issue or "").isdigit() for each in (compared.one, compared.other))
    is_paged_through = page_ranges(compared.one.pages)[0].first > _PAGES_OF_AN_ISSUE
    return not is_plain or (is_paged_through and compared.page_range() is AGREES)


def _is_article(citation: Citation) -> bool:
    return (citation.page_count or 0) >= _PAGES_OF_AN_ARTICLE and _kind_of_venue(citation) == "journal"


def share_place(one: Citation, other: Citation) -> bool:
    """Whether they start on one page of one volume, and have an author in common."""
    compared = Comparison(one, other)
    if not (compared.volume() is compared.first_page() is compared.authors() is AGREES):
        return False
    return compared.year(within=1) is not DIFFERS and not what_parts(one, other)


def fill_same_pages(one: Citation, other: Citation) -> bool:
    """Whether they are one article whatever their titles say, as when a database has translated the title."""
    compared = Comparison(one, other)
    if compared.page_range() is not AGREES or not share_place(one, other):
        return False
    # Some databases give each abstract the pages of its whole session.
    is_supplement = any(_SUPPLEMENT.search(f"{each.pages} {each.issue} {each.volume}") for each in (one, other))
    is_meeting = is_supplement or "meeting" in (_kind_of_venue(one), _kind_of_venue(other))
    is_translated = one.title.startswith("[") or other.title.startswith("[")
    return compared.authors(among_first=1) is AGREES and (is_translated or not is_meeting)


def is_repeat(one: Citation, other: Citation) -> bool:
    """Whether one search serves both. Nothing may differ, since the other record is never searched for."""
    compared = Comparison(one, other)
    if what_parts(one, other):
        return False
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
    # Another instalment would pass for the cited one. People mistype a number, so it takes two that differ.
    numbers = (compared.volume(), compared.issue(), compared.first_page(), compared.length(), compared.year())
    if numbers.count(DIFFERS) > 1 and what_parts(cited, record):
        return False
    authors = compared.authors()
    return compared.year(within=_YEARS_BETWEEN_RECORDS) is not DIFFERS if authors is UNKNOWN else authors is AGREES


def are_editions(one: Citation, other: Citation) -> bool:
    """Whether they are one work published twice, as a preprint and its journal version are."""
    if not has_distinctive_title(one) or squash(one.title) != squash(other.title) or what_parts(one, other):
        return False
    return Comparison(one, other).authors(among_first=1) is AGREES and are_close_in_time(one, other)


def are_close_in_time(one: Citation, other: Citation) -> bool:
    """Whether their years allow them to be editions of one work."""
    return Comparison(one, other).year(within=_YEARS_BETWEEN_EDITIONS) is not DIFFERS
