"""Find the citation blocks for a title: the entries of a page that name it."""

import re
from dataclasses import dataclass
from enum import Enum, auto

from pase_crawler.matching.entry import YEAR, entry_around
from pase_crawler.matching.page import Page
from pase_crawler.matching.titles import Span
from pase_crawler.model.similarity import main_title, names_sequel, same_title, squash

MIN_TITLE_SCORE = 86
_MIN_MAIN_TITLE_LETTERS = 16
_LONGEST_ENTRY = 4000
_BIBTEX_FIELD = re.compile(r"title\s*=\s*[{\"]*\s*$", re.IGNORECASE)
_MORE_BEFORE = re.compile(r"\b[a-z]+ $|(?:Errat|Corrigend|Correction|Addend|Comment|Reply|Supplement)[^.]{0,25}$")
_MORE_TITLE = re.compile(r" (?!(?:with|by|in|and|to appear|et|con|avec|mit)\b)[a-z]|,? (?:[IVX]{2,}|\d\.\d)\b")


class _Fit(Enum):
    SAME = auto()
    SUBTITLED = auto()
    """The page adds a subtitle to the cited words."""
    SIMILAR = auto()


@dataclass(frozen=True, slots=True)
class Block:
    """Offsets into the page's text."""

    start: int
    end: int
    title: Span
    exact: bool
    """False where the page's words differ from the cited ones, or are part of something longer."""


def find_blocks(page: Page, title: str) -> list[Block]:
    fits = {span: _fit(page, span, title) for span in page.text.find(title, MIN_TITLE_SCORE)}
    fits = fits or dict.fromkeys(_without_subtitle(page, title), _Fit.SAME)
    raw = page.text.raw
    blocks = [
        Block(*entry_around(page, span), span, fit is not _Fit.SIMILAR)
        for span, fit in fits.items()
        if not _BIBTEX_FIELD.search(raw[max(span.start - 20, 0) : span.start])
    ]
    # Beside a dated entry with just the cited words, one with a subtitle is another work.
    if any(fits[block.title] is _Fit.SAME and YEAR.search(raw, block.start, block.end) for block in blocks):
        return [block for block in blocks if fits[block.title] is not _Fit.SUBTITLED]
    return blocks


def _without_subtitle(page: Page, title: str) -> list[Span]:
    head = main_title(title)
    if not head or len(squash(head)) < _MIN_MAIN_TITLE_LETTERS or names_sequel(title[len(head) :]):
        return []
    return [span for span in page.text.find(head, MIN_TITLE_SCORE) if _fit(page, span, head) is _Fit.SAME]


def _fit(page: Page, span: Span, title: str) -> _Fit:
    raw = page.text.raw
    if not same_title(raw[span.start : span.end], title):
        return _Fit.SIMILAR
    before, after = _in_same_style(page, span)
    subtitle = re.match(r"\s*(?::|[-–—]+ )\s*(\w[^.,(\[]*)", after)
    sequel = subtitle or re.match(r"[,.]? \(?([Pp]art \w+)", after)
    if _MORE_TITLE.match(after) or _MORE_BEFORE.search(before) or (sequel and names_sequel(sequel[1])):
        return _Fit.SIMILAR
    return _Fit.SUBTITLED if subtitle else _Fit.SAME


def _in_same_style(page: Page, span: Span) -> tuple[str, str]:
    """The text on either side that nothing sets apart from the title: no tag, line break or link."""
    first, last = (page.lines[page.text.line_at(offset)] for offset in (span.start, span.end))
    start = next((run.start for run in first.runs if run.start <= span.start < run.end), span.start)
    end = next((run.end for run in last.runs if run.start < span.end <= run.end), span.end)
    edges = [edge for link in page.links_between(first.start, last.end) for edge in (link.start, link.end)]
    start = max([start, *(edge for edge in edges if edge <= span.start)])
    end = min([end, *(edge for edge in edges if edge >= span.end)])
    return page.text.raw[start : span.start], page.text.raw[span.end : end]


def entry_text(page: Page, title: str, url: str) -> str | None:
    """The citation block that links `url`: the entry with the title, or else the link's own line."""
    links = [link for link in page.links if link.url == url]
    for block in find_blocks(page, title) if title else ():
        if not links or any(block.start <= link.end and link.start <= block.end for link in links):
            return _tidy(page.text.raw[block.start : block.end])
    lines = (page.lines[min(page.text.line_at(link.start), len(page.lines) - 1)] for link in links if page.lines)
    return next((_tidy(page.text.raw[line.start : line.end]) for line in lines), None)


def _tidy(text: str) -> str:
    return " ".join(text[:_LONGEST_ENTRY].split())
