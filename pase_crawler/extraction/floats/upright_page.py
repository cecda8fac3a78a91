"""A page's words and drawings, turned so that the text of interest is upright."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import pairwise

from pase_crawler.extraction.paper import Paper
from pase_crawler.pdf.accents import LOOSE_ACCENT
from pase_crawler.pdf.model import Box, Drawing, Line
from pase_crawler.pdf.page import OpenPage


class UprightPage:
    def __init__(self, paper: Paper, index: int, turn: int = 0) -> None:
        """`turn` is 1 for text that runs up the page and -1 for text that runs down it."""
        self.index, self.turn = index, turn
        self._pdf, self._layout, self._drawn = paper.pdf, paper.layout, paper.document.pages[index]
        self._words: dict[tuple[int, int], list[Line]] = {}
        self.box = self._turned(Box(0, 0, self._drawn.width, self._drawn.height))

    @property
    def page(self) -> OpenPage:
        return self._pdf.page(self.index)

    @cached_property
    def drawings(self) -> list[Drawing]:
        """The page's drawings, without its background."""
        most = 0.85 * self.box.area
        shown = [drawing for drawing in self.page.drawings() if drawing.box.area < most]
        return [Drawing(self._turned(box), is_image) for box, is_image in shown] if self.turn else shown

    def words(self, line: Line) -> list[Line]:
        if (span := (line.start, line.end)) not in self._words:
            words = self.page.words(line)
            self._words[span] = [_moved(word, self._turned(word.box)) for word in words] if self.turn else words
        return self._words[span]

    def line_of(self, words: Sequence[Line]) -> Line:
        main = max(words, key=lambda word: len(word.text))
        line = main._replace(text=self.text_of(words), start=words[0].start, end=words[-1].end)
        self._words[line.start, line.end] = list(words)
        return _moved(line, Box.around(word.box for word in words))

    def text_of(self, words: Sequence[Line]) -> str:
        """Join the words. PDFium makes a word of a superscript, a subscript or an accent, which gets no space."""
        text = words[0].text
        for last, word in pairwise(words):
            is_spaced = word.left - last.right > 0.1 * word.size or word.start == last.end + 1
            text += f" {word.text}" if is_spaced else word.text
        start, end = min(word.start for word in words), max(word.end for word in words)
        if LOOSE_ACCENT.search(text) and end - start < len(text) + len(words):
            text = self.page.text(start, end)
        return self._layout.mend(text)

    def join(self, lines: Iterable[Line]) -> str:
        return " ".join(self._layout.join(lines).split())

    def has_gap(self, line: Line) -> bool:
        """Whether it has a space as wide as that between a table's columns."""
        return any(other.left - one.right > 1.1 * line.size for one, other in pairwise(self.words(line)))

    def on_page(self, box: Box) -> Box:
        """Undo the turn."""
        if self.turn > 0:
            return Box(box.top, self.box.right - box.right, box.bottom, self.box.right - box.left)
        return Box(self.box.bottom - box.bottom, box.left, self.box.bottom - box.top, box.right) if self.turn else box

    def _turned(self, box: Box) -> Box:
        width, height = self._drawn.width, self._drawn.height
        if self.turn > 0:
            return Box(height - box.bottom, box.left, height - box.top, box.right)
        return Box(box.top, width - box.right, box.bottom, width - box.left) if self.turn else box


def _moved(line: Line, box: Box) -> Line:
    return line._replace(left=box.left, top=box.top, right=box.right, bottom=box.bottom, turned=False)
