"""The running text outside the reference lists, with paragraphs made whole across columns, pages and floats."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from pase_crawler.extraction.layout import Paragraph
from pase_crawler.extraction.paper import Paper
from pase_crawler.extraction.text import join_lines, sentences
from pase_crawler.model.similarity import squash, squash_each
from pase_crawler.pdf.model import Line
from pase_crawler.references.wording import CAPTION

_REACH = 400
_FINISHED = re.compile(r"""(?<!\bal)[.?!]["”’)]?(?:\[[\d,–\- ]+\])?$""")
_MARK_AFTER_STOP = re.compile(r"(?<!\bal)[.?!] ?\[[\d,–\- ]{1,40}\] (?=[A-Z])")


@dataclass(eq=False)
class Passage:
    size: float
    text: str = ""
    parts: list[tuple[int, int]] = field(default_factory=list)
    """Where in the text each printed paragraph starts, and its page."""

    def add(self, text: str, page: int) -> None:
        self.text = join_lines((self.text, text))
        self.parts.append((len(self.text) - len(text), page))

    def page_at(self, place: int) -> int:
        return self.parts[max(bisect_right(self.parts, place, key=lambda part: part[0]) - 1, 0)][1]

    def sentence_at(self, place: int) -> str:
        """The sentence around a place. Text without full stops, such as a table, is cut to the nearest words."""
        at = bisect_right(self._edges, place)
        start, end = self._edges[at - 1], self._edges[at]
        if end - start > 2 * _REACH:
            start = self.text.find(" ", place - _REACH) if place - start > _REACH else start
            end = self.text.rfind(" ", 0, place + _REACH) if end - place > _REACH else end
        return self.text[max(min(start, place), place - 2 * _REACH, 0) : max(end, place + 1)].strip()

    @cached_property
    def _edges(self) -> list[int]:
        starts, end = [], 0
        for sentence in sentences(self.text):
            starts.append(self.text.index(sentence, end))
            end = starts[-1] + len(sentence)
        return sorted({0, *starts, *(mark.end() for mark in _MARK_AFTER_STOP.finditer(self.text)), len(self.text)})


def passages(paper: Paper, references: list[dict[str, Any]], rewrite: Callable[[Line, int], Line]) -> list[Passage]:
    found: list[Passage] = []
    unfinished: list[Passage] = []
    for paragraph in _paragraphs(paper, references, rewrite):
        text, size = paragraph.text, paragraph.size
        unfinished = [passage for passage in unfinished[-40:] if paragraph.page - passage.parts[-1][1] <= 2]
        alike = (passage for passage in reversed(unfinished) if abs(passage.size - size) < 0.06 * size)
        is_caption = CAPTION.match(text) and not text[:12].endswith(" shows")
        passage = None if is_caption else next(alike, None)
        if passage:
            unfinished.remove(passage)
        if passage is None or not _goes_on(passage.text, paragraph):
            passage = Passage(size)
            found.append(passage)
        passage.add(text, paragraph.page)
        if len(passage.text) > 60 and not _FINISHED.search(passage.text[-50:]) and not CAPTION.match(passage.text):
            unfinished.append(passage)
    return found


def _goes_on(before: str, paragraph: Paragraph) -> bool:
    is_heading = len(paragraph.lines) == 1 and not paragraph.text.endswith(".") and not paragraph.text[0].islower()
    is_cut = before[-1].isalpha() or before[-1] in ",;-(&" or before.endswith("al.")
    return len(before) < 20_000 and not is_heading and (is_cut or not paragraph.text[0].isupper())


def _paragraphs(
    paper: Paper, references: list[dict[str, Any]], rewrite: Callable[[Line, int], Line]
) -> Iterator[Paragraph]:
    listed = _ListedText(references)
    for paragraph in paper.layout.paragraphs:
        others = listed.others(paragraph.lines, paragraph.page)
        kept = tuple(rewrite(line, paragraph.page) for line in others if line.text)
        text = paragraph.text if kept == paragraph.lines else paper.layout.join(kept)
        if text := " ".join(text.split()):
            yield Paragraph(paragraph.page, kept, text)


class _ListedText:
    """Tells the lines of the reference lists, which must not count as citing their own entries."""

    def __init__(self, references: list[dict[str, Any]]) -> None:
        self._by_page: dict[int | None, str] = {}
        for reference in references:
            page, text = reference.get("page"), squash(f"{reference.get('label') or ''}{reference.get('text') or ''}")
            # An entry's page counts from 1 and a line's from 0, so these are its own page and the next.
            for key in (page - 1, page) if page else (None,):
                self._by_page[key] = self._by_page.get(key, "") + text

    def others(self, lines: Sequence[Line], page: int) -> Sequence[Line]:
        listed = self._by_page.get(page) or self._by_page.get(None)
        if not listed:
            return lines
        texts = squash_each([line.text for line in lines])
        is_listed = [text in listed for text in texts]
        # A short line could be anywhere in a list by chance.
        if not any(found and len(text) > 20 for found, text in zip(is_listed, texts, strict=True)):
            return lines
        return [line for line, found in zip(lines, is_listed, strict=True) if not found]
