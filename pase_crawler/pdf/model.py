"""A document as lines of text with their fonts and places."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property, partial
from itertools import islice
from typing import NamedTuple

_MIN_LETTERS = 40
_SAMPLE = 1500
_LATIN = re.compile("[A-Za-z]")
_VOWEL = re.compile("[aeiouyAEIOUY]")
_WORD = re.compile("[A-Za-z][a-z]{2,}|[A-Z]{3,}")
_OTHER_SCRIPT = re.compile("[\u0370-\u1dff\u2e80-\ud7ff]")


class Format(StrEnum):
    """The value is the file name's extension."""

    PDF = "pdf"
    POSTSCRIPT = "ps"
    GZIPPED_POSTSCRIPT = "ps.gz"
    GZIPPED_PDF = "pdf.gz"


class Box(NamedTuple):
    """Distances are in points from the top left corner of the page, as it is displayed."""

    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def around(cls, boxes: Iterable["Box"]) -> "Box":
        # Comparisons take a third of the time of `min` and `max`, and this is called for every word.
        first, *others = boxes
        left, top, right, bottom = first
        for west, north, east, south in others:
            left, top = west if west < left else left, north if north < top else top
            right, bottom = east if east > right else right, south if south > bottom else bottom
        return as_box((left, top, right, bottom))

    def joined(self, other: "Box | Line") -> "Box":
        """The box around both, in half the time of `around`."""
        left, top, right, bottom = self
        west, north, east, south = other.left, other.top, other.right, other.bottom
        left, top = west if west < left else left, north if north < top else top
        return as_box((left, top, east if east > right else right, south if south > bottom else bottom))

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def area(self) -> float:
        return (self.right - self.left) * (self.bottom - self.top)

    def padded(self, margin: float) -> "Box":
        return Box(self.left - margin, self.top - margin, self.right + margin, self.bottom + margin)

    def within(self, window: "Box") -> "Box | None":
        """The part of it that the window shows."""
        (left, top, right, bottom), (west, north, east, south) = self, window
        left, top = west if west > left else left, north if north > top else top
        right, bottom = east if east < right else right, south if south < bottom else bottom
        return as_box((left, top, right, bottom)) if left <= right and top <= bottom else None


as_box: Callable[[tuple[float, float, float, float]], Box] = partial(tuple.__new__, Box)
"""Makes a box in half the time of its constructor."""


class Line(NamedTuple):
    """A row of text, or a part of one. Its type is that of most of its words."""

    text: str
    size: float
    bold: bool
    left: float
    top: float
    right: float
    bottom: float
    font: str = ""
    turned: bool = False
    """Whether it runs up or down the page."""
    start: int = 0
    end: int = 0
    """Its place in the page's text, by which its words can be looked up."""

    @property
    def box(self) -> Box:
        return as_box(self[3:7])


as_line: Callable[[tuple[str, float, bool, float, float, float, float, str, bool, int, int]], Line] = partial(
    tuple.__new__, Line
)


class Drawing(NamedTuple):
    """A rule, a shape or a picture."""

    box: Box
    is_image: bool


@dataclass(frozen=True)
class PdfPage:
    width: float
    height: float
    lines: tuple[Line, ...]

    @cached_property
    def text(self) -> str:
        return "\n".join(line.text for line in self.lines)

    @cached_property
    def has_text(self) -> bool:
        """A font without a character map gives symbols, which are no better than a scan."""
        has_letters = len(list(islice(filter(str.isalpha, self.text), _MIN_LETTERS))) == _MIN_LETTERS
        return has_letters and sum(map(str.isalnum, self.text)) > 0.3 * len(self.text) and not self.is_garbled

    @cached_property
    def is_garbled(self) -> bool:
        """Whether a wrong character map has made its letters into something that no language writes."""
        text = self.text[:_SAMPLE]
        latin = len(_LATIN.findall(text))
        if latin < 100 or len(_OTHER_SCRIPT.findall(text)) > 0.1 * latin:
            return False
        # Spaces do not count, since some files have one after every letter.
        in_words = sum(map(len, _WORD.findall(text.replace(" ", ""))))
        return len(_VOWEL.findall(text)) < 0.22 * latin or in_words < 0.4 * latin


@dataclass(frozen=True)
class Document:
    """The pages that were read, and how many the file has."""

    pages: tuple[PdfPage, ...]
    page_count: int
    later_page_starts: tuple[str, ...] = ()
    """How the pages that were not read begin, where the file is long enough to be a volume."""
    is_recognised: bool = False
    """Whether its text comes from OCR."""

    @property
    def is_only_stamped(self) -> bool:
        """Whether every page has the same short text, as an archive's stamp on a scan."""
        if any(len(page.text) > 800 for page in self.pages):
            return False
        stamps = {re.sub(r"\d", "", page.text) for page in self.pages}
        return len(self.pages) > 1 and len(stamps) == 1 and len(stamps.pop()) < 400

    @property
    def pages_without_text(self) -> list[int]:
        is_stamped = self.is_only_stamped
        return [index for index, page in enumerate(self.pages) if is_stamped or not page.has_text]

    @cached_property
    def body_size(self) -> float:
        """The type size of most of the text."""
        lengths = Counter[float]()
        for page in self.pages:
            for line in page.lines:
                lengths[line.size] += len(line.text)
        return max(lengths, key=lambda size: (lengths[size], -size), default=0)


class UnreadableError(Exception):
    """The file is damaged. The message names the cause."""

    code = "damaged"


class UncheckableError(UnreadableError):
    """The file may well be sound, but it cannot be opened here."""

    code = "cannot_open"


class EncryptedError(UncheckableError):
    """The file needs a password."""

    code = "encrypted"


class OversizedError(UncheckableError):
    """The file unpacks to more than is allowed."""

    code = "too_large"


class OverdueError(UncheckableError):
    """The work on the file took too long, and was stopped."""

    code = "timeout"
