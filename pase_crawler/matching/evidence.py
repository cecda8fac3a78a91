"""Weigh what speaks for and against a heading being that of the cited work."""

from collections.abc import Iterator
from enum import Enum, IntEnum
from typing import NamedTuple

from pase_crawler.extraction.kind import Kind
from pase_crawler.matching import imprint, not_the_paper
from pase_crawler.matching.byline import MAX_CHECKED
from pase_crawler.matching.heading import Heading
from pase_crawler.matching.wording import Wording
from pase_crawler.model.causes import Cause
from pase_crawler.model.citation import Citation
from pase_crawler.model.names import Name
from pase_crawler.pdf.model import Document

SURE = 6
"""The points from which a document is the work."""
PROBABLE = 3
"""The points from which one with a changed title is probably a version of it."""


class Route(IntEnum):
    """How the file was reached."""

    LOOSE = 0
    LINKED = 1
    """By a link that is tied to the work, as in its entry on the author's page."""
    CITED = 2
    """By an address that the citation itself names."""
    INDEXED = 3
    """By an index's record of the cited DOI."""


class Weight(NamedTuple):
    points: int
    words: str
    cause: Cause | None = None
    """What a refusal is put down to, where this weighs most against the document."""


class Sign(Weight, Enum):
    SAME_TITLE = 6, "the cited title"
    NEARLY_THE_TITLE = 4, "the title but for a small word or sign", Cause.SIBLING
    CHANGED_TITLE = 0, "most of the title", Cause.SIBLING
    MOST_AUTHORS = 2, "most of the authors"
    SOME_AUTHORS = 1, "some of the authors"
    IDENTIFIER = 4, "the cited identifier"
    CITED_PAGES = 2, "the cited pages"
    OWN_LINK = 1, "the work's own link"
    INDEXED_VERSION = 3, "an index ties it to the cited DOI"
    OTHER_AUTHORS = -4, "it has the title, but not the cited authors", Cause.OTHER_AUTHORS
    OTHER_DOI = -6, "it has another publisher's DOI", Cause.OTHER_DOI
    PUBLISHERS_OTHER_DOI = -3, "it has another DOI of the cited publisher", Cause.OTHER_DOI
    OTHER_YEAR = -1, "it has another year beside that DOI", Cause.OTHER_DOI
    OTHER_ISSUE = -6, "it is from another issue or year", Cause.SIBLING
    THESIS = -6, "it is a thesis, and the citation is of an article", Cause.SIBLING
    ONE_SHORT_PAGE = -3, "it holds only an abstract", Cause.ABSTRACT


_TITLES = {Wording.SAME: Sign.SAME_TITLE, Wording.NEARLY: Sign.NEARLY_THE_TITLE, Wording.CHANGED: Sign.CHANGED_TITLE}


def of_work(citation: Citation, wording: Wording, named: list[Name] | None, route: Route) -> Iterator[Sign]:
    """The signs in the title, the byline and the way to the file."""
    yield _TITLES[wording]
    if named is None:
        yield Sign.OTHER_AUTHORS
    elif named:
        yield Sign.MOST_AUTHORS if 2 * len(named) > min(len(citation.authors), MAX_CHECKED) else Sign.SOME_AUTHORS
    # A wrong link must not make up for missing authors.
    if route >= Route.LINKED and named:
        yield Sign.OWN_LINK
    if route is Route.INDEXED and named and wording is Wording.CHANGED:
        yield Sign.INDEXED_VERSION


def of_publication(citation: Citation, document: Document, heading: Heading, kind: Kind, named: int) -> Iterator[Sign]:
    """The signs that tell one publication from another of the same title and authors."""
    page = document.pages[heading.page]
    margins = list(imprint.margin_lines(page, heading))
    if imprint.own_identifier(citation, page) or imprint.own_identifier(citation, document.pages[0]):
        yield Sign.IDENTIFIER
    elif any(imprint.has_cited_pages(citation, line) for line in margins):
        yield Sign.CITED_PAGES
    elif any(imprint.is_other_issue(citation, line) for line in margins) or imprint.is_other_years_report(
        citation, page
    ):
        yield Sign.OTHER_ISSUE
    if doi := imprint.other_doi(document, citation.doi):
        # A template's DOI, left in by mistake, is one of the same publisher's.
        is_publishers = doi.partition("/")[0] == (citation.doi or "").partition("/")[0]
        yield Sign.PUBLISHERS_OTHER_DOI if is_publishers else Sign.OTHER_DOI
        if imprint.is_other_year(citation, " ".join(margins), within=0):
            yield Sign.OTHER_YEAR
    if kind is Kind.THESIS and imprint.is_thesis_for_article(citation, document, named):
        yield Sign.THESIS
    if citation.page_count != 1 and not_the_paper.is_one_short_page(document):
        yield Sign.ONE_SHORT_PAGE
