"""Drop what is on the page but not in the text: running heads, page and line numbers, and hidden text."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import pairwise

from pase_crawler.pdf.model import Line, PdfPage
from pase_crawler.pdf.page import OpenPage

_MARGIN = 0.13
_PAGE_NUMBER = re.compile(r"(?i)\W*(?:page )?(?:\d{1,5}|[ivx]{1,5})(?: ?(?:of|/) ?\d+)?\W*")
_LINE_NUMBER = re.compile(r"(\d{1,4})(?: +|$)", re.ASCII)
_NOT_LETTERS = re.compile(r"[\W\d]+")
_CAPTION = re.compile(r"(?i)(?:table|fig\w*|algorithm)\.? ?[\dIVX]")
_MIN_NUMBERED_LINES = 9
_LONG_LINE = 50


def without_hidden_text(page: PdfPage, open_page: Callable[[], OpenPage]) -> PdfPage:
    """Drop text that was cropped away with an embedded page. The check is slow, so it runs only where lines overlap."""
    long = [line for line in page.lines if len(line.text) > _LONG_LINE and not line.turned]
    long.sort(key=lambda line: line.top)
    overlaps = sum(
        lower.top - upper.top < 0.5 * upper.size and min(upper.right, lower.right) - max(upper.left, lower.left) > 100
        for upper, lower in pairwise(long)
    )
    if overlaps < 2 or not open_page().has_hidden_text:
        return page
    is_hidden = open_page().is_hidden
    return replace(
        page, lines=tuple(line for line in page.lines if not (is_hidden(line.start) and is_hidden(line.end - 1)))
    )


def without_line_numbers(lines: list[Line], width: float, open_page: Callable[[], OpenPage]) -> list[Line]:
    """Drop a manuscript's line numbers. They stand in the margin, unlike those of an algorithm."""
    numbered = {line.start: match for line in lines if (match := _LINE_NUMBER.match(line.text))}
    if len(numbered) < _MIN_NUMBERED_LINES:
        return lines
    text = [line for line in lines if line.start not in numbered and len(line.text) > _LONG_LINE]
    left, right = min((line.left for line in text), default=width), max((line.right for line in text), default=0)
    found = {
        line: numbered[line.start]
        for line in lines
        if line.start in numbered and not left - 5 <= line.left <= right + 5
    }
    steps = sum(int(other[1]) - int(one[1]) == 1 for one, other in pairwise(found.values()))
    rests = [line.text[number.end() :] for line, number in found.items()]
    is_table = sum(bool(rest) and not re.search("[a-z]{3}", rest) for rest in rests) > len(rests) / 2
    if steps < _MIN_NUMBERED_LINES or is_table:
        return lines
    kept = []
    for line in lines:
        if line not in found:
            kept.append(line)
        elif found[line].end() < len(line.text):
            kept.append(open_page().part(line.start + found[line].end(), line.end))
    return kept


def without_running_heads(pages: list[PdfPage], body_size: float) -> Iterator[PdfPage]:
    """Drop page numbers, and the lines that recur at one height in the margins of several pages."""
    outer_rows = [outermost(page) for page in pages]
    margins = list(map(_margin_keys, pages, outer_rows))
    seen = Counter(key for margin in margins for key in set(margin.values()))
    enough = 2 if len(pages) < 8 else 3
    for page, margin, outer in zip(pages, margins, outer_rows, strict=True):
        recurring = {
            line
            for line, (letters, height) in margin.items()
            if letters and seen[letters, height] >= enough and line.size < 1.3 * body_size
        }
        dropped = recurring | {line for line in outer if _PAGE_NUMBER.fullmatch(line.text)}
        starts = {line.start for line in dropped}
        yield replace(page, lines=tuple(line for line in page.lines if line.start not in starts and _is_on(page, line)))


def outermost(page: PdfPage) -> list[Line]:
    """The lines of the first and the last row, where a gap parts them from the text."""
    top = min((line.bottom for line in page.lines), default=0)
    bottom = max((line.top for line in page.lines), default=0)
    text_top = min((line.top for line in page.lines if line.top >= top), default=page.height)
    text_bottom = max((line.bottom for line in page.lines if line.bottom <= bottom), default=0)
    head = [line for line in page.lines if line.top < top and text_top - line.bottom > 0.4 * line.size]
    return head + [line for line in page.lines if line.bottom > bottom and line.top - text_bottom > 0.4 * line.size]


def _margin_keys(page: PdfPage, outer: list[Line]) -> dict[Line, tuple[str, int]]:
    """The letters and the rough height of each line that could be a running head."""
    top, bottom = _MARGIN * page.height, (1 - _MARGIN) * page.height
    near_edge = (line for line in page.lines if not top < line.top < bottom - line.size)
    return {
        line: (_NOT_LETTERS.sub("", line.text), round(line.top / 6))
        for line in (*near_edge, *(line for line in outer if len(line.text) > 8))
        # Captions at the top of several pages differ only in their numbers too.
        if not _CAPTION.match(line.text)
    }


def _is_on(page: PdfPage, line: Line) -> bool:
    """Whether the line is on the page. A cropped picture's text may lie outside it."""
    return line.right > 0 and line.bottom > 0 and line.left < page.width and line.top < page.height
