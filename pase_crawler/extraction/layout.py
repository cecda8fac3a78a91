"""A document as it is read: lines in order without running heads, and the paragraphs that they form."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

from pase_crawler.extraction.furniture import without_hidden_text, without_line_numbers, without_running_heads
from pase_crawler.extraction.ligatures import Ligatures
from pase_crawler.extraction.reading_order import in_reading_order, split_at_gutter, whole_rows
from pase_crawler.extraction.text import join_lines, vocabulary_of
from pase_crawler.pdf.model import Box, Document, Line, PdfPage
from pase_crawler.pdf.page import OpenPage
from pase_crawler.pdf.reader import OpenPdf

_DROP_CAPITAL = re.compile(r"[B-Z] [A-Za-z]+ [\w ,]{10}")


@dataclass(frozen=True, slots=True)
class Paragraph:
    """Lines in one type and one column. A paragraph that goes on in the next column is two of these."""

    page: int
    """Counted from 0."""
    lines: tuple[Line, ...]
    text: str

    @property
    def size(self) -> float:
        lines = self.lines
        return lines[0].size if len(lines) == 1 else max(lines, key=lambda line: len(line.text)).size

    @property
    def box(self) -> Box:
        return Box.around(line.box for line in self.lines)


class Layout:
    def __init__(self, document: Document, pdf: OpenPdf) -> None:
        pages = [_in_rows(page, partial(pdf.page, index)) for index, page in enumerate(document.pages)]
        self.body_size = document.body_size
        self._ligatures = Ligatures("\n".join(page.text for page in pages))
        self.pages = tuple(map(self._arranged, without_running_heads(pages, self.body_size)))
        self._vocabulary = vocabulary_of(page.text for page in self.pages)

    def mend(self, text: str) -> str:
        """Spell out ligatures. The lines of `pages` are mended; words and runs read afresh are not."""
        return self._ligatures.spell_out(text)

    def join(self, lines: Iterable[Line], *, is_title: bool = False) -> str:
        """The lines as one text, with the words that a line break cut made whole."""
        return join_lines((line.text for line in lines), self._vocabulary, is_title=is_title)

    @cached_property
    def paragraphs(self) -> tuple[Paragraph, ...]:
        return tuple(
            Paragraph(index, lines, self.join(lines))
            for index, page in enumerate(self.pages)
            for lines in _paragraphs([line for line in page.lines if not line.turned])
        )

    def _arranged(self, page: PdfPage) -> PdfPage:
        """The page in reading order. Sideways lines, such as stamps and turned tables, come last."""
        lines = [self._mended(line) for line in page.lines]
        upright = in_reading_order([line for line in lines if not line.turned])
        return replace(page, lines=(*upright, *(line for line in lines if line.turned)))

    def _mended(self, line: Line) -> Line:
        if line.bottom - line.top > 1.9 * line.size and not line.turned and _DROP_CAPITAL.match(line.text):
            line = line._replace(
                text=line.text.replace(" ", "", 1), bottom=min(line.bottom, line.top + 1.4 * line.size)
            )
        text = self.mend(line.text)
        return line if text == line.text else line._replace(text=text)


def _in_rows(page: PdfPage, open_page: Callable[[], OpenPage]) -> PdfPage:
    page = without_hidden_text(page, open_page)
    lines = without_line_numbers(split_at_gutter(page, open_page), page.width, open_page)
    return replace(page, lines=tuple(whole_rows(lines)))


def _paragraphs(lines: Sequence[Line]) -> Iterator[tuple[Line, ...]]:
    paragraph: list[Line] = []
    for line in lines:
        if paragraph and _starts_paragraph(line, paragraph):
            yield tuple(paragraph)
            paragraph = []
        paragraph.append(line)
    if paragraph:
        yield tuple(paragraph)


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
