"""Find where a document sets the cited title, and tell its own heading from a mention."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, pairwise
from typing import NamedTuple

from pase_crawler.extraction.front_matter import MASTHEAD, has_body, is_cover_sheet, opens_text
from pase_crawler.matching.byline import is_prose, names_author
from pase_crawler.matching.titles import SearchableText
from pase_crawler.matching.wording import RETRACTED, Span, compare, short_forms, title_forms
from pase_crawler.model.citation import Citation
from pase_crawler.model.similarity import squash, title_overlap, words
from pase_crawler.pdf.model import Document, Line, PdfPage

YEAR = re.compile(r"\b(?:19|20)\d\d\b")
CONTENTS = re.compile(r"(?:table of )?contents|inhaltsverzeichnis|table des matieres|sumario|indice")
COLLECTION = re.compile(
    r"^(?!.*\b(?:published|appears?|appeared|presented|accepted|cite|citation)\b|in\b).*"
    r"\b(?:proceedings|edited by|editors|eds|book of abstracts|programme|tagungsband|actes|anais)\b|^contents\b"
)
_LIST = re.compile(rf"{CONTENTS.pattern}|cv|vita|.*curriculum vita.*|.*syllabus|(?:selected |list of )?publications")
_LINE_NUMBER = re.compile(r"^(\d{1,4})(?:\s+|$)")
_REFERENCE_GOES_ON = re.compile(r"""["”’]?[.,]["”’]?\s.{0,120}\b(?:19|20)\d\d\b""", re.DOTALL)
_MAX_PHRASES = 25
# One type is so many times the size of another.
_LARGER, _FAR_LARGER = 1.12, 1.3


class Heading(NamedTuple):
    span: Span
    page: int
    above: tuple[Line, ...]
    first: Line
    below: tuple[Line, ...]
    size: float
    is_mention: bool


def without_clutter(page: PdfPage) -> PdfPage:
    """Without a manuscript's line numbers, or the stamp of a retraction."""
    numbers = [int(found[1]) for line in page.lines if (found := _LINE_NUMBER.match(line.text))]
    is_numbered = sum(later == number + 1 for number, later in pairwise(numbers)) >= max(8, len(page.lines) // 4)
    clutter = _LINE_NUMBER if is_numbered else RETRACTED
    lines = (one._replace(text=clutter.sub("", one.text)) if clutter.match(one.text) else one for one in page.lines)
    return replace(page, lines=tuple(line for line in lines if line.text))


def find_heading(citation: Citation, document: Document) -> Heading | None:
    """Where the document prints the title. The largest type wins, as a running head may have only part of it."""
    forms = title_forms(citation.title)
    texts = [SearchableText([line.text for line in page.lines]) for page in document.pages]
    spans = [
        (heading, found.score)
        for form in (*forms, *short_forms(citation))
        for number, text in enumerate(texts)
        for found in text.find(form, min_score=80)
        for heading in [_heading(document, form, number, text, found.start, found.end)]
        if form in forms or not squash(heading.span.after) or names_author(citation, heading.span.after)
    ]
    cited = [heading for heading, _ in sorted(spans, key=lambda pair: (pair[0].is_mention, -pair[0].size, -pair[1]))]
    similar = (
        _heading(document, form, number, text, text.line_starts[rows.start], text.line_starts[rows.stop] - 1)
        for number, text in enumerate(texts)
        for rows, phrase in phrases(document.pages[number])
        for form in forms
        if title_overlap(phrase, form) >= 0.5
    )
    headings = chain(cited, (one for one in similar if not one.is_mention and compare(citation, one.span)))
    own = (one for one in headings if not one.is_mention and not _is_in_other_work(citation, document, one))
    return next(own, cited[0]._replace(is_mention=True) if cited else None)


def own_title(page: PdfPage) -> tuple[str, float]:
    """The largest text of several words that is not a masthead, and its size."""
    for rows, phrase in phrases(page):
        plain = words(phrase)
        if sum(len(word) > 1 and word.isalpha() for word in plain) >= 3 and not MASTHEAD.search(" ".join(plain)):
            return phrase, page.lines[rows.start].size
    return "", 0


def is_text(page: PdfPage) -> bool:
    return len(words(page.text)) > 250 and not is_cover_sheet(page)


def _blocks(page: PdfPage) -> list[range]:
    """The runs of lines that are set alike and close enough to be one heading."""
    breaks = (
        index
        for index, (line, later) in enumerate(pairwise(page.lines), 1)
        if abs(line.size - later.size) > 0.04 * line.size
        or (line.bold, line.text.isupper()) != (later.bold, later.text.isupper())
        or not -0.5 * line.size < later.top - line.top < 2.3 * line.size
    )
    return [range(start, end) for start, end in pairwise([0, *breaks, len(page.lines)]) if end]


def phrases(page: PdfPage) -> Iterator[tuple[range, str]]:
    """The blocks that may be titles, largest first."""
    largest = sorted(_blocks(page), key=lambda rows: -page.lines[rows.start].size)[:_MAX_PHRASES]
    texts = ((rows, " ".join(page.lines[row].text for row in rows)) for rows in largest)
    return ((rows, text) for rows, text in texts if len(text) < 400)


def _heading(document: Document, cited: str, number: int, text: SearchableText, start: int, end: int) -> Heading:
    """The heading at these offsets. It is marked as a mention if it is set like running text."""
    lines, body, first, last = document.pages[number].lines, document.body_size, text.line_at(start), text.line_at(end)
    longest, below = max(lines[first : last + 1], key=lambda line: len(line.text)), lines[last + 1 :]
    size = max(line.size for line in lines[first : last + 1] if 2 * len(line.text) >= min(len(longest.text), 16))
    blocks = [rows for rows in _blocks(document.pages[number]) if first < rows.stop and rows.start <= last]
    top, bottom = text.line_starts[blocks[0].start], text.line_starts[blocks[-1].stop] - 1
    span = Span(cited, text.raw[top:start], text.raw[start:end], text.raw[end:bottom], below[0].text if below else "")
    is_capitals = sum(map(str.isupper, span.text)) > 0.8 * sum(map(str.isalpha, span.text))
    stands_alone = squash(span.before.rpartition("\n")[2]) in ("", "title") and len(squash(span.before)) < 80
    # Type little larger than the text's is a title's only at the head of a page, and there only if no reference.
    is_at_head = first < (6 if size > body and number == 0 else 3) and not _REFERENCE_GOES_ON.match(span.after)
    is_marked = stands_alone and (longest.bold or is_capitals or is_at_head) and size > 0.85 * body
    return Heading(span, number, lines[:first], lines[first], below, size, size < _LARGER * body and not is_marked)


def _is_in_other_work(citation: Citation, document: Document, heading: Heading) -> bool:
    """Whether it is a list's entry or a section's heading, or stands on a cover that was put on another paper."""
    page, is_large = document.pages[heading.page], heading.size >= _FAR_LARGER * document.body_size
    earlier = [line for each in document.pages[: heading.page] for line in each.lines]
    is_listed = any(_LIST.fullmatch(" ".join(words(line.text))) for line in (*earlier[:12], *heading.above))
    if (is_listed and not is_large) or _is_one_of_several(page, heading) or _covers_other_paper(document, heading):
        return True
    below = [line.text for line in heading.below[:30]]
    has_byline = any(names_author(citation, line) for line in below[:5]) or "abstract" in map(squash, below)
    for each in document.pages[: heading.page + 1]:
        title, size = own_title(each)
        is_other = len(words(title)) > 3 and squash(title) not in squash(heading.span.text + heading.span.after)
        if is_other and size > _LARGER * heading.size and (each is page or is_text(each)):
            # Large type and a byline outweigh a larger line, which is then a magazine's name or a rubric.
            return not (heading.page == 0 and is_large and has_byline)
    # An abstract or introduction has begun under larger type, unless that is an article which ends on this page.
    earlier += [line for line in heading.above if line.bottom <= heading.first.top]
    front = earlier[: next((index for index, line in enumerate(earlier) if opens_text(line.text)), 0)]
    is_late = any(line.size > heading.size and len(line.text) > 3 for line in front)
    is_signed = any(names_author(citation, line) and not is_prose(line) and not YEAR.search(line) for line in below[:1])
    return is_late and not is_signed and not (has_byline and any(map(opens_text, below)))


def _is_one_of_several(page: PdfPage, heading: Heading) -> bool:
    """Whether other titles are set in the same type, each with a date or all under the name of a collection."""
    is_cover = any(line.size > heading.size and COLLECTION.search(line.text.lower()) for line in heading.above)
    others = [
        is_cover or any(YEAR.search(each.text) for each in page.lines[rows.stop - 1 : rows.stop + 2])
        for rows, phrase in phrases(page)
        if (line := page.lines[rows.start]) is not heading.first
        and (line.size, line.bold) == (heading.first.size, heading.first.bold)
        and 4 <= len(words(phrase)) <= 30
    ]
    return sum(others) >= 2 and bool(heading.above) and not has_body([page])


def _covers_other_paper(document: Document, heading: Heading) -> bool:
    cover, *rest = document.pages
    if heading.page or not rest or not any(opens_text(line.text) for line in rest[0].lines[2:]):
        return False
    title, size = own_title(rest[0])
    return size >= 1.25 * document.body_size and title_overlap(title, cover.text) < 0.5 and is_cover_sheet(cover)
