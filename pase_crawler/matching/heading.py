"""Find where a document sets a title as its own, and what else that heading says."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from pase_crawler.extraction.front_matter import MASTHEAD
from pase_crawler.matching.titles import SearchableText, TitleMatch
from pase_crawler.model.similarity import squash, words
from pase_crawler.pdf.model import Document, Line, PdfPage

YEAR = re.compile(r"\b(?:19|20)\d\d\b")
_MIN_SCORE = 80
_LINE_NUMBER = re.compile(r"(\d{1,4})(?:\s+|$)")
RETRACTED = re.compile(r"(?i)^\W*(?:retracted|withdrawn)(?: article)?\s*(?:[:—–]|$)\s*")
_REFERENCE_GOES_ON = re.compile(r"""["”’]?[.,]["”’]?\s.{0,120}\b(?:19|20)\d\d\b""", re.DOTALL)


@dataclass(frozen=True, slots=True)
class Heading:
    """A place where the cited words stand, with the words set in the same type around them."""

    page: int
    first_line: int
    last_line: int
    before: str
    text: str
    after: str
    size: float
    is_display: bool
    """Whether it is set as a title is, and not as running text."""

    @property
    def whole(self) -> str:
        return self.before + self.text + self.after


def without_clutter(document: Document) -> Document:
    """Without a manuscript's line numbers, or the stamp of a retraction."""
    return replace(document, pages=tuple(map(_without_clutter, document.pages)))


def _without_clutter(page: PdfPage) -> PdfPage:
    numbers = [int(found[1]) for line in page.lines if (found := _LINE_NUMBER.match(line.text))]
    is_numbered = sum(later == number + 1 for number, later in pairwise(numbers)) >= max(8, len(page.lines) // 4)
    lines = []
    for line in page.lines:
        found = (is_numbered and _LINE_NUMBER.match(line.text)) or RETRACTED.match(line.text)
        lines.append(line._replace(text=line.text[found.end() :]) if found else line)
    return replace(page, lines=tuple(line for line in lines if line.text))


def find_headings(document: Document, title: str) -> Iterator[Heading]:
    body = document.body_size
    for number, page in enumerate(document.pages):
        text = SearchableText([line.text for line in page.lines])
        for span in text.find(title, _MIN_SCORE):
            yield _heading(number, page, text, span, body)


def largest_headings(document: Document) -> Iterator[Heading]:
    """The phrases in each page's largest types, for a title whose words have changed."""
    for number, page in enumerate(document.pages):
        size = own_title(page)[1]
        for first, last in _paragraphs(page.lines):
            line, text = page.lines[first], "\n".join(line.text for line in page.lines[first : last + 1])
            is_display = line.size >= 1.12 * document.body_size or (line.bold and number == 0 and first < 12)
            if is_display and line.size >= 0.6 * size and len(text) < 400:
                yield Heading(number, first, last, "", text, "", line.size, True)


def own_title(page: PdfPage) -> tuple[str, float]:
    """The largest text of several words that is not a masthead, and its size."""
    best = ("", 0.0)
    for index, last in _paragraphs(page.lines):
        if (size := page.lines[index].size) <= best[1]:
            continue
        plain = words(text := " ".join(line.text for line in page.lines[index : last + 1]))
        is_phrase = len(plain) <= 45 and sum(len(word) > 1 and word.isalpha() for word in plain) >= 3
        if is_phrase and not MASTHEAD.search(" ".join(plain)):
            best = (text, size)
    return best


def look_alikes(page: PdfPage, heading: Heading) -> list[int]:
    """The last line of each other phrase that the page sets in the heading's type."""
    own = page.lines[heading.first_line]
    return [
        last
        for first, last in _paragraphs(page.lines)
        if not first <= heading.first_line <= last
        and (page.lines[first].size, page.lines[first].bold) == (own.size, own.bold)
        and 4 <= sum(len(words(line.text)) for line in page.lines[first : last + 1]) <= 30
    ]


def _paragraphs(lines: tuple[Line, ...]) -> Iterator[tuple[int, int]]:
    """The first and last of each run of lines in one type."""
    first = 0
    while first < len(lines):
        last = _last_in_same_type(lines, first)
        yield first, last
        first = last + 1


def _heading(number: int, page: PdfPage, text: SearchableText, span: TitleMatch, body: float) -> Heading:
    lines = page.lines
    first, last = text.line_at(span.start), text.line_at(span.end)
    longest = max(lines[first : last + 1], key=lambda line: len(line.text))
    size = max(line.size for line in lines[first : last + 1] if 2 * len(line.text) >= min(len(longest.text), 16))
    top = first
    while top > 0 and _continues(lines[top - 1], lines[top]):
        top -= 1
    bottom = _last_in_same_type(lines, last)
    before = text.raw[text.line_starts[top] : span.start]
    after = text.raw[span.end : text.line_starts[bottom + 1] - 1]
    words_found = text.raw[span.start : span.end]
    is_capitals = sum(map(str.isupper, words_found)) > 0.8 * sum(map(str.isalpha, words_found))
    stands_alone = squash(text.raw[text.line_starts[first] : span.start]) in ("", "title") and len(squash(before)) < 80
    # Type little larger than the text's is a title's only at the head of a page, and there only if no reference.
    is_at_head = first < (6 if size > body and number == 0 else 3) and not _REFERENCE_GOES_ON.match(after)
    is_display = size >= 1.12 * body or (
        stands_alone and (longest.bold or is_capitals or is_at_head) and size > 0.85 * body
    )
    return Heading(number, first, last, before, words_found, after, size, is_display)


def _last_in_same_type(lines: tuple[Line, ...], index: int) -> int:
    while index + 1 < len(lines) and _continues(lines[index], lines[index + 1]):
        index += 1
    return index


def _continues(line: Line, following: Line) -> bool:
    """Whether two lines are set alike and close enough to be one heading."""
    return (
        abs(line.size - following.size) <= 0.04 * line.size
        and line.bold == following.bold
        and line.text.isupper() == following.text.isupper()
        and -0.5 * line.size < following.top - line.top < 2.3 * line.size
    )
