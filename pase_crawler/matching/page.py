"""A web page as lines, links and the structure between them. The parse tree is not kept."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass, field
from enum import IntEnum
from operator import attrgetter
from typing import NamedTuple

from pase_crawler.matching.scripts import Scripted
from pase_crawler.matching.titles import SearchableText


class Gap(IntEnum):
    """What separates two lines, weakest first."""

    NONE = 0
    BREAK = 1
    BLOCK = 2
    BLANK = 3
    RULE = 4


class Boundary(NamedTuple):
    """Compares by strength: first how far out in the tree two lines meet, then what stands between them."""

    height: int
    gap: Gap


@dataclass(slots=True)
class StyleRun:
    """Text in one inline style, by its offsets in the page's text."""

    start: int
    end: int
    style: str


@dataclass(slots=True)
class PageLine:
    start: int
    end: int
    shape: str
    """The block elements nearest around the line, such as "ul/li.paper"."""
    before: Boundary
    meets_in: str
    """The tag of the innermost block element that holds both this line and the one before."""
    runs: list[StyleRun]


@dataclass(slots=True, eq=False)
class Link:
    url: str
    start: int
    end: int
    text: str = ""
    hints: str = ""
    """What an icon says: alt, title, label, class and the image's name."""
    embedded: bool = False
    """A frame, an embed or a refresh: part of this page rather than a way out of it."""
    is_document: bool = False


@dataclass(eq=False)
class Page:
    url: str
    title: str
    text: SearchableText
    lines: list[PageLine]
    links: list[Link]
    base: str
    meta: dict[str, list[str]]
    announced: list[str]
    """The PDFs that `<link>` elements and `Link` headers give for this page."""
    is_paywalled: bool
    scripted: Scripted | None = None
    """Set if scripts seem to build part of the page."""
    cut: str | None = None
    """Which limit kept the rest of the page from being read."""
    unread_lists: dict[str, str] = field(default_factory=dict)
    """What is wrong with each data file that the page draws a list from, by its address. Rendering finds this out."""
    choices: tuple[str, ...] = ()
    """The addresses that a form lets the reader choose among, as RePEc's does for a paper's files."""

    def links_between(self, start: int, end: int) -> list[Link]:
        """The links that start in a range of the text, its end included."""
        where = attrgetter("start")
        return self.links[bisect_left(self.links, start, key=where) : bisect_right(self.links, end, key=where)]
