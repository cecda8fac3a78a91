"""Read the numbers that are printed on the pages."""

import re
from collections import Counter
from collections.abc import Sequence

from pase_crawler.extraction.furniture import outermost
from pase_crawler.pdf.model import Line, PdfPage

_AT_EDGE = re.compile(r"^\W{0,3}(\d{1,5})(?![\w.,:/)–-])|(?<![\w.,:/(–-])(\d{1,5})[^\w.)]{0,3}$")
_PAGES_READ = 4
_EDGE = 0.08


def heads_and_feet(page: PdfPage) -> list[Line]:
    """The rows that stand apart from the text, and the short lines at the very edge."""
    apart = outermost(page)
    return [
        line
        for line in page.lines
        if not 0.18 * page.height < line.top < 0.78 * page.height
        and (line in apart or not _EDGE * page.height < line.bottom < (1.02 - _EDGE) * page.height)
    ]


def first_page_number(pages: Sequence[PdfPage]) -> int | None:
    """The number from which two of the first pages count on."""
    votes = Counter(number - at for at, page in enumerate(pages[:_PAGES_READ]) for number in sorted(_numbers(page)))
    return next((number for number, count in votes.most_common(1) if count > 1), None)


def last_page_number(pages: Sequence[PdfPage], first: int) -> int:
    """A supplement or a publisher's note at the end is not counted with the paper."""
    last = next(at for at in reversed(range(len(pages))) if first + at in _numbers(pages[at]))
    # Several pages without text are pictures, whose numbers cannot be read.
    rest = pages[last + 1 :]
    return first + last + (len(rest) if len(rest) > 1 and not any(page.lines for page in rest) else 0)


def _numbers(page: PdfPage) -> set[int]:
    """The numbers in the margins, without a manuscript's line numbers, which follow each other."""
    lines = heads_and_feet(page)
    found = {int(found[1] or found[2]) for line in lines for found in _AT_EDGE.finditer(line.text)}
    return {number for number in found if number - 1 not in found and number + 1 not in found}
