"""A document as lines of text with their fonts and places."""

from dataclasses import dataclass
from enum import StrEnum


class Format(StrEnum):
    """The value is the file name's extension."""

    PDF = "pdf"
    POSTSCRIPT = "ps"
    GZIPPED_POSTSCRIPT = "ps.gz"
    GZIPPED_PDF = "pdf.gz"


@dataclass(frozen=True, slots=True)
class Line:
    """Distances are in points from the top left corner of the page."""

    text: str
    size: float
    bold: bool
    left: float
    top: float
    right: float
    bottom: float


@dataclass(frozen=True, slots=True)
class PdfPage:
    width: float
    height: float
    lines: tuple[Line, ...]

    @property
    def text(self) -> str:
        return "\n".join(line.text for line in self.lines)


@dataclass(frozen=True, slots=True)
class Document:
    """The pages that were read, and how many the file has."""

    pages: tuple[PdfPage, ...]
    page_count: int
    later_page_starts: tuple[str, ...] = ()
    """How the pages that were not read begin, where the file is long enough to be a volume."""


class UnreadableError(Exception):
    """The file is damaged. The message names the cause."""


class UncheckableError(UnreadableError):
    """The file may well be sound, but it cannot be opened here."""
