"""Find the citation blocks for a title: the entries of a page that name it.

Every two lines have a boundary, whose strength comes from the tree and from the breaks between them. The entry grows
from the title over ever stronger boundaries until it would take in another entry, which is known by repeating the
title's own layout. Lines that follow at that level and open no new entry, such as an abstract, are then added.
"""

import re
from dataclasses import dataclass
from enum import Enum, auto

from pase_crawler.matching.link_labels import reads_like_title
from pase_crawler.matching.page import Boundary, Gap, Page, PageLine, StyleRun
from pase_crawler.matching.titles import TitleMatch
from pase_crawler.model.similarity import main_title, names_sequel, same_title, squash

MIN_TITLE_SCORE = 86
_MIN_MAIN_TITLE_LETTERS = 16
_LONGEST_ENTRY = 4000
_BIBTEX_FIELD = re.compile(r"title\s*=\s*[{\"]*\s*$", re.IGNORECASE)
_MORE_BEFORE = re.compile(r"\b[a-z]+ $|(?:Errat|Corrigend|Correction|Addend|Comment|Reply|Supplement)[^.]{0,25}$")
_MORE_TITLE = re.compile(r" (?!(?:with|by|in|and|to appear|et|con|avec|mit)\b)[a-z]|,? (?:[IVX]{2,}|\d\.\d)\b")
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_NAME = re.compile(r"\b[A-Z][^\W\dA-Z]{2,}")
_DETAILS_LINE = re.compile(
    r"(?i:in|with|by|joint|to appear|accepted|submitted|forthcoming|under|published|presented)\b"
    r"|(?:[A-Z][\w.'’*-]*(?:,? (?:and |& )?|$))+$"
)
_MAX_LINES = 40
_NEIGHBOURHOOD = 10
_MIN_TITLE_LENGTH = 15
_ITEMS = ("li", "tr", "article")
_LISTS = ("ul", "ol", "tbody", "table")
_HEADING = re.compile(r"(?:^|/)h([1-6])(?:\.[^/]*)?$")
_PAGE_EDGE = Boundary(1, Gap.RULE)


class _Fit(Enum):
    SAME = auto()
    SUBTITLED = auto()
    """The page adds a subtitle to the cited words."""
    SIMILAR = auto()


@dataclass(frozen=True, slots=True)
class CitationBlock:
    """Offsets into the page's text."""

    start: int
    end: int
    title: TitleMatch
    exact: bool
    """False where the page's words differ from the cited ones, or are part of something longer."""


def find_blocks(page: Page, title: str) -> list[CitationBlock]:
    fits = {span: _fit(page, span, title) for span in page.text.find(title, MIN_TITLE_SCORE)}
    fits = fits or dict.fromkeys(_without_subtitle(page, title), _Fit.SAME)
    raw = page.text.raw
    blocks = [
        CitationBlock(*_entry_around(page, span), span, fit is not _Fit.SIMILAR)
        for span, fit in fits.items()
        if not _BIBTEX_FIELD.search(raw[max(span.start - 20, 0) : span.start])
    ]
    # Beside a dated entry with just the cited words, one with a subtitle is another work.
    if any(fits[block.title] is _Fit.SAME and _YEAR.search(raw, block.start, block.end) for block in blocks):
        return [block for block in blocks if fits[block.title] is not _Fit.SUBTITLED]
    return blocks


def _without_subtitle(page: Page, title: str) -> list[TitleMatch]:
    head = main_title(title)
    if not head or len(squash(head)) < _MIN_MAIN_TITLE_LETTERS or names_sequel(title[len(head) :]):
        return []
    return [span for span in page.text.find(head, MIN_TITLE_SCORE) if _fit(page, span, head) is _Fit.SAME]


def _fit(page: Page, span: TitleMatch, title: str) -> _Fit:
    raw = page.text.raw
    if not same_title(raw[span.start : span.end], title):
        return _Fit.SIMILAR
    before, after = _in_same_style(page, span)
    subtitle = re.match(r"\s*(?::|[-–—]+ )\s*(\w[^.,(\[]*)", after)
    sequel = subtitle or re.match(r"[,.]? \(?([Pp]art \w+)", after)
    if _MORE_TITLE.match(after) or _MORE_BEFORE.search(before) or (sequel and names_sequel(sequel[1])):
        return _Fit.SIMILAR
    return _Fit.SUBTITLED if subtitle else _Fit.SAME


def _in_same_style(page: Page, span: TitleMatch) -> tuple[str, str]:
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


def _entry_around(page: Page, title: TitleMatch) -> tuple[int, int]:
    """The entry's offsets in the page's text."""
    layout = _TitleLayout(page, title)
    first, last = _Growth(page, layout).lines()
    return layout.clip(page.lines[first].start, page.lines[last].end)


def _is_dated(page: Page, line: PageLine) -> bool:
    return bool(_YEAR.search(page.text.raw, line.start, line.end))


def _is_wordy(page: Page, line: PageLine) -> bool:
    """False for a row of short links such as "[pdf] [slides]"."""
    if line.end - line.start > 200:
        return True
    labels = "".join(link.text for link in page.links_between(line.start, line.end) if len(link.text) < 25)
    return len(squash(page.text.raw[line.start : line.end])) - len(squash(labels)) > _MIN_TITLE_LENGTH


def _heading_rank(line: PageLine) -> int:
    """1 to 6 for a heading, 7 for other text."""
    heading = _HEADING.search(line.shape)
    return int(heading[1]) if heading else 7


class _TitleLayout:
    """How the title is set, by which the titles of other entries are recognised."""

    def __init__(self, page: Page, title: TitleMatch) -> None:
        self._page, self._title = page, title
        self.first, self.last = page.text.line_at(title.start), page.text.line_at(title.end)
        self.line = page.lines[self.first]
        runs = [run for line in page.lines[self.first : self.last + 1] for run in line.runs]
        self._run = next(
            (run for run in runs if 2 * run.end > title.start + title.end), StyleRun(title.start, title.end, "")
        )
        before, after = (
            page.text.raw[self.line.start : title.start],
            page.text.raw[title.end : page.lines[self.last].end],
        )
        self._starts_line = len(before) < 12
        self.is_whole_citation = bool(_YEAR.search(before + after)) and len(squash(before + after)) > _MIN_TITLE_LENGTH
        self.has_venue = len(squash(after)) > _MIN_TITLE_LENGTH
        self.is_marked = self._has_own_run() and self._stands_out()
        self._names = set(_NAME.findall(before))

    def _has_own_run(self) -> bool:
        """Whether the title has a style or an element of its own."""
        run, title = self._run, self._title
        has_subtitle = self._page.text.raw.startswith(":", title.end)
        if title.start - run.start > 12 or (run.end - title.end > 25 and not has_subtitle):
            return False
        return bool(run.style) or run.end - run.start >= self.line.end - self.line.start - 25

    def _stands_out(self) -> bool:
        """Whether most of the text nearby is set in another way."""
        nearby = self._page.lines[max(self.first - 4, 0) : self.last + 5]
        lengths = [(min(run.end - run.start, 150), line.shape, run.style) for line in nearby for run in line.runs]
        alike = sum(length for length, *look in lengths if look == [self.line.shape, self._run.style])
        return alike < 0.65 * sum(length for length, _, _ in lengths)

    def is_repeated_by(self, line: PageLine) -> bool:
        return line.shape == self.line.shape and self._has_such_a_title(line) and _is_wordy(self._page, line)

    def _has_such_a_title(self, line: PageLine) -> bool:
        if self.is_marked:
            return any((run.start - line.start < 12) == self._starts_line for run in self._title_like_runs(line))
        if self.is_whole_citation:
            return _is_dated(self._page, line) and line.end - line.start > 50
        return bool(self._title_like_runs(line))

    def is_surely_repeated_by(self, line: PageLine) -> bool:
        """Whether a line of the title's layout also links a title, or opens with one of the same authors."""
        opening = self._page.text.raw[line.start : line.start + 80]
        if self.is_whole_citation and not self._names.isdisjoint(_NAME.findall(opening)):
            return True
        return any(
            link.is_document and (link.start - line.start < 12) == self._starts_line and reads_like_title(link.text)
            for link in self._page.links_between(line.start, line.end)
        )

    def is_bare_entry(self, line: PageLine) -> bool:
        """Whether a line is just a title and its link, where the cited title has no more on its line either."""
        documents = [link for link in self._page.links_between(line.start, line.end) if link.is_document]
        if not documents or self.is_whole_citation or self.has_venue:
            return False
        text = self._page.text.raw[line.start : documents[0].start].strip(" .[(")
        return reads_like_title(text) and not _DETAILS_LINE.match(text)

    def _title_like_runs(self, line: PageLine) -> list[StyleRun]:
        return [
            run for run in line.runs if run.style == self._run.style and _MIN_TITLE_LENGTH < run.end - run.start < 400
        ]

    def clip(self, start: int, end: int) -> tuple[int, int]:
        """Cut at the neighbouring titles where a whole list runs on in one line."""
        titles = self._title_like_runs(self.line) if self._has_own_run() and self._run.style else []
        if len(titles) < 3 or len(_YEAR.findall(self._page.text.raw, self.line.start, self.line.end)) < 3:
            return start, end
        later = [run.start - 1 for run in titles if run.start > self._title.end + 3]
        return self._title.start if titles[0].end < self._title.start else start, min([end, *later])


class _Growth:
    """Ranges here are of lines, with both ends included."""

    def __init__(self, page: Page, title: _TitleLayout) -> None:
        self._page, self._lines, self._title = page, page.lines, title

    def lines(self) -> tuple[int, int]:
        first, last = self._title.first, self._title.last
        while first > 0 or last < len(self._lines) - 1:
            weakest = min(first, last + 1, key=self._boundary)
            level = self._boundary(weakest)
            if level.gap is Gap.RULE:
                break
            top, bottom = self._widen(first, last, level)
            if self._holds_other_entries(top, bottom, weakest):
                return self._add_loose_lines(first, last, top, bottom, level)
            first, last = top, bottom
        return first, last

    def _boundary(self, index: int) -> Boundary:
        """The boundary above a line."""
        return self._lines[index].before if 0 < index < len(self._lines) else _PAGE_EDGE

    def _widen(self, first: int, last: int, level: Boundary) -> tuple[int, int]:
        while self._boundary(first) <= level and self._title.first - first < 10 * _MAX_LINES:
            first -= 1
        while self._boundary(last + 1) <= level and last - self._title.last < 10 * _MAX_LINES:
            last += 1
        return first, last

    def _peers(self, first: int, last: int) -> list[int]:
        """The other lines that are laid out as the title's is."""
        title = self._title
        others = (index for index in range(first, last + 1) if not title.first <= index <= title.last)
        return [index for index in others if title.is_repeated_by(self._lines[index])]

    def _holds_other_entries(self, top: int, bottom: int, crossed: int) -> bool:
        if bottom - top > _MAX_LINES:
            return True
        title, level, container = self._title, self._boundary(crossed), self._lines[crossed].meets_in
        peers = self._peers(top, bottom)
        if container in _LISTS and self._has_linked_item(top, bottom):
            return True
        if not peers:
            return self._parts_repeat(top, bottom, level, 2 if container in _LISTS else 4)
        if any(title.is_surely_repeated_by(self._lines[index]) for index in peers):
            return True
        dated = sum(_is_dated(self._page, line) for line in self._lines[top : bottom + 1])
        if container in (*_LISTS, "dl") or (len(peers) > 1 and dated > 2 + (container in _ITEMS)):
            return True
        # In one item, a second line like the title's is more often its authors or venue than another entry.
        if container in _ITEMS and bottom - top < _NEIGHBOURHOOD:
            return False
        if (title.is_whole_citation and title.has_venue) or any(title.is_bare_entry(self._lines[i]) for i in peers):
            return True
        if level.gap <= Gap.BLOCK and self._is_one_of_many(top, bottom, level) and self._documents(top, bottom) < 2:
            return False
        return title.is_marked or title.is_whole_citation or level.gap > Gap.BREAK or self._documents(top, bottom) > 1

    def _has_linked_item(self, top: int, bottom: int) -> bool:
        """Whether a list has an item with words and a document of its own, however differently it is set."""
        title = self._title
        earlier = (index for index in range(top, title.first) if _is_wordy(self._page, self._lines[index]))
        later = self._lines[title.last + 1 : bottom + 1]
        return any(self._documents(index, index) for index in earlier) or any(map(title.is_bare_entry, later))

    def _parts_repeat(self, top: int, bottom: int, level: Boundary, enough: int) -> bool:
        """Whether many parts open as the title's part does, whatever their own titles look like."""
        starts = [index for index in range(top, bottom + 1) if index == top or self._boundary(index) == level]
        own = self._lines[max(index for index in starts if index <= self._title.first)]
        parts = [self._lines[start:end] for start, end in zip(starts, [*starts[1:], bottom + 1], strict=True)]
        alike = [
            part
            for part in parts
            if part[0].shape == own.shape
            and any(_is_wordy(self._page, line) and (enough > 2 or _is_dated(self._page, line)) for line in part)
        ]
        return level.gap > Gap.BREAK and len(alike) >= enough

    def _is_one_of_many(self, top: int, bottom: int, level: Boundary) -> bool:
        """Whether a short group has a neighbour that opens in the same way."""
        nearby = [*range(max(top - _NEIGHBOURHOOD, 0), top), *range(bottom + 1, bottom + _NEIGHBOURHOOD)]
        return bottom - top < 6 and any(
            self._boundary(index) > level and self._lines[index].shape == self._lines[top].shape
            for index in nearby
            if index < len(self._lines)
        )

    def _add_loose_lines(self, first: int, last: int, top: int, bottom: int, level: Boundary) -> tuple[int, int]:
        """Add the parts of the list `top` to `bottom` that belong to the entry without sharing an element with it."""
        if self._has_links_before_titles(top, bottom):
            while first > top and not _is_wordy(self._page, self._lines[first - 1]):
                first -= 1
            return first, last
        while last < bottom and last - self._title.last < _MAX_LINES:
            end = last + 1
            while end < bottom and self._boundary(end + 1) < level:
                end += 1
            if self._opens_entry(last + 1, end, first):
                break
            last = end
        return first, last

    def _has_links_before_titles(self, top: int, bottom: int) -> bool:
        """Whether a list of several entries opens with a link and ends without one."""
        title, lines = self._title, self._lines
        first = next((at for at in range(top, title.first) if title.is_repeated_by(lines[at])), title.first)
        last = next((at for at in range(bottom, title.last, -1) if title.is_repeated_by(lines[at])), title.first)
        return first < last and self._documents(top, first - 1) > 0 and not self._documents(last, bottom)

    def _opens_entry(self, first: int, last: int, entry_start: int) -> bool:
        title, opening = self._title, self._lines[first]
        if _heading_rank(opening) <= min(_heading_rank(title.line), 6):
            return True
        if self._is_abstract(opening) or not any(_is_wordy(self._page, line) for line in self._lines[first : last + 1]):
            return False
        is_next_item = opening.meets_in in _LISTS and opening.shape == self._lines[entry_start].shape
        if is_next_item and (opening.meets_in in ("ul", "ol") or not title.is_marked):
            return True
        peers = self._peers(first, last)
        if _is_dated(self._page, opening) and self._documents(first, last) and self._documents(entry_start, first - 1):
            return True
        if not peers:
            return (
                opening.before.gap is Gap.BLANK
                and opening.before <= self._boundary(entry_start)
                and not title.is_marked
            )
        if title.is_marked or title.is_whole_citation or title.is_surely_repeated_by(self._lines[peers[0]]):
            return True
        if title.is_bare_entry(opening) or (last > first and opening.shape == self._lines[entry_start].shape):
            return True
        # Bare lines look alike, so an entry of them is taken to end with its year or its link.
        so_far = self._lines[entry_start:first]
        is_dated = any(_is_dated(self._page, line) for line in so_far)
        return is_dated or len(so_far) > 2 or self._documents(entry_start, first - 1) > 0

    def _is_abstract(self, line: PageLine) -> bool:
        label = squash(self._page.text.raw[line.start : line.start + 20])
        return label.startswith(("abstract", "summary", "resum", "zusammenfassung")) or line.end - line.start > 600

    def _documents(self, first: int, last: int) -> int:
        """How many of the lines link a document."""
        lines = self._lines[first : last + 1]
        return sum(any(link.is_document for link in self._page.links_between(line.start, line.end)) for line in lines)
