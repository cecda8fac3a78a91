"""A document as it is read: lines in order without running heads, and the paragraphs that they form."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

from pase_crawler.extraction.reading_order import in_reading_order, split_at_gutter, whole_rows
from pase_crawler.extraction.text import clean, join_lines, vocabulary_of
from pase_crawler.pdf.model import Box, Document, Line, PdfPage
from pase_crawler.pdf.reader import OpenPdf

_MARGIN = 0.13
_PAGE_NUMBER = re.compile(r"(?i)\W*(?:page )?(?:\d{1,5}|[ivx]{1,5})(?: ?(?:of|/) ?\d+)?\W*")


@dataclass(frozen=True, slots=True)
class Paragraph:
    """Lines in one type and one column. A paragraph that goes on in the next column is two of these."""

    page: int
    """Counted from 0."""
    lines: tuple[Line, ...]
    text: str

    @property
    def size(self) -> float:
        return max(self.lines, key=lambda line: len(line.text)).size

    @property
    def box(self) -> Box:
        return Box.around(line.box for line in self.lines)


class Layout:
    def __init__(self, document: Document, pdf: OpenPdf) -> None:
        rows = [split_at_gutter(page, partial(pdf.page, index)) for index, page in enumerate(document.pages)]
        pages = [
            replace(page, lines=tuple(whole_rows(lines))) for page, lines in zip(document.pages, rows, strict=True)
        ]
        self.body_size = document.body_size
        self.pages = tuple(map(_arranged, _without_furniture(pages, self.body_size)))
        self._vocabulary = vocabulary_of(page.text for page in self.pages)

    def join(self, lines: Iterable[Line]) -> str:
        """The lines as one text, with the words that a line break cut made whole."""
        return join_lines((line.text for line in lines), self._vocabulary)

    @cached_property
    def paragraphs(self) -> tuple[Paragraph, ...]:
        return tuple(
            Paragraph(index, lines, self.join(lines))
            for index, page in enumerate(self.pages)
            for lines in _paragraphs([line for line in page.lines if not line.turned])
        )


def _arranged(page: PdfPage) -> PdfPage:
    """Lines that run up the page, as stamps and sideways tables do, come last."""
    lines = [line if line.text.isascii() else replace(line, text=clean(line.text)) for line in page.lines]
    upright = in_reading_order([line for line in lines if not line.turned])
    return replace(page, lines=(*upright, *(line for line in lines if line.turned)))


def _without_furniture(pages: list[PdfPage], body_size: float) -> Iterator[PdfPage]:
    """Drop page numbers, and the lines that recur at one height in the margins of several pages."""
    keys = [[_margin_key(page, line) for line in page.lines] for page in pages]
    seen = Counter(key for page in keys for key in set(page))
    enough = 2 if len(pages) < 8 else 3
    for page, page_keys in zip(pages, keys, strict=True):
        top = min((line.bottom for line in page.lines), default=0)
        bottom = max((line.top for line in page.lines), default=0)
        kept = (
            line
            for line, key in zip(page.lines, page_keys, strict=True)
            if not (key and key[0] and seen[key] >= enough and line.size < 1.3 * body_size)
            and not ((line.top < top or line.bottom > bottom) and _PAGE_NUMBER.fullmatch(line.text))
        )
        yield replace(page, lines=tuple(kept))


def _margin_key(page: PdfPage, line: Line) -> tuple[str, int] | None:
    is_in_margin = line.top < _MARGIN * page.height or line.bottom > (1 - _MARGIN) * page.height
    # Captions at the top of several pages differ only in their numbers too.
    if not is_in_margin or re.match(r"(?i)(?:table|fig\w*|algorithm)\.? ?\w{1,4}\W*$", line.text):
        return None
    return re.sub(r"[\W\d]", "", line.text), round(line.top / 6)


def _paragraphs(lines: Sequence[Line]) -> Iterator[tuple[Line, ...]]:
    start = 0
    for index in range(1, len(lines) + 1):
        if index == len(lines) or _starts_paragraph(lines[index], lines[start:index]):
            yield tuple(lines[start:index])
            start = index


def _starts_paragraph(line: Line, so_far: Sequence[Line]) -> bool:
    last = so_far[-1]
    size, step = max(line.size, last.size), line.bottom - last.bottom
    usual_step = last.bottom - so_far[-2].bottom if len(so_far) > 1 else 2 * size
    is_under = line.left < last.right and line.right > last.left and 0 < step < max(usual_step, size) + 0.35 * size
    if not is_under or abs(line.size - last.size) > 0.06 * size:
        return True
    if last.text.endswith("-") or line.text[:1].islower():
        return False
    ends_short = last.right < max(line.right, so_far[0].right) - 2 * size
    is_indented = len(so_far) > 1 and line.left > last.left + 0.6 * size and abs(last.left - so_far[-2].left) < 5 * size
    ends_sentence = last.text.rstrip('"”’)').endswith((".", "?", "!", ":"))
    is_short = line.right < last.right - 2 * size
    return (line.bold != last.bold and (ends_short or is_short)) or (ends_sentence and (ends_short or is_indented))
