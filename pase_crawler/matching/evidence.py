"""The signs that speak for or against a document being the cited work, and the points that each is worth."""

import json
from collections.abc import Mapping
from enum import IntEnum, StrEnum, auto
from importlib.resources import files

from pase_crawler.model.causes import Cause


class Route(IntEnum):
    """How the file was reached."""

    LOOSE = 0
    LINKED = 1
    """By a link that is tied to the work, as in its entry on the author's page."""
    CITED = 2
    """By an address that the citation itself names."""
    INDEXED = 3
    """By an index's record of the cited DOI."""


class Sign(StrEnum):
    SAME_TITLE = auto()
    NEARLY_THE_TITLE = auto()
    CHANGED_TITLE = auto()
    MOST_AUTHORS = auto()
    SOME_AUTHORS = auto()
    OWN_LINK = auto()
    INDEXED_VERSION = auto()
    IDENTIFIER = auto()
    CITED_PAGES = auto()
    OTHER_AUTHORS = auto()
    OTHER_DOI = auto()
    PUBLISHERS_OTHER_DOI = auto()
    OTHER_ISSUE = auto()
    THESIS = auto()
    ONE_SHORT_PAGE = auto()


AGAINST = {
    Sign.CHANGED_TITLE: (Cause.SIBLING, 'its title is "{title}"'),
    Sign.NEARLY_THE_TITLE: (Cause.SIBLING, 'its title is "{title}"'),
    Sign.OTHER_AUTHORS: (Cause.OTHER_AUTHORS, "it has the title, but not the cited authors"),
    Sign.THESIS: (Cause.SIBLING, "it is a thesis, and the citation is of an article"),
    Sign.OTHER_DOI: (Cause.OTHER_DOI, "its DOI is {doi}"),
    Sign.OTHER_ISSUE: (Cause.SIBLING, "it is from another issue or year"),
    Sign.PUBLISHERS_OTHER_DOI: (Cause.OTHER_DOI, "its DOI is {doi}"),
    Sign.ONE_SHORT_PAGE: (Cause.ABSTRACT, "it holds only an abstract"),
}
"""A document with too few points is refused for the first of these that it shows."""
Points = Mapping[Sign, int]
POINTS: Points = json.loads((files("pase_crawler") / "trained" / "verification.json").read_bytes())
"""Fitted by `training/verification.py`."""
SURE, PROBABLE = 6, 3
"""The points from which a document is the work, and from which one with a changed title is probably a version of it."""
