"""Citations by a reference's label: [3], [3, 5-7], (3), a raised 3, or [AB03]."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from pase_crawler.extraction.contexts.passages import Passage
from pase_crawler.extraction.contexts.superscripts import with_superscripts_bracketed
from pase_crawler.extraction.paper import Paper
from pase_crawler.model.similarity import squash
from pase_crawler.pdf.model import Line

# In these three, group 1 is the labels, and group 2 the end of a range such as [2]-[4].
_SQUARE = re.compile(r"\[([^\[\]]{1,200})\](?: ?[-–—−]{1,2} ?\[(\d{1,4})\])?")
_ROUND = re.compile(r"\((?<![\w)].)(?:refs?\. ?)?(\d[\d,;–\- ]{0,60})\)(?: ?[-–] ?\((\d{1,3})\))?")
_AFTER_REF = re.compile(r"[Rr](?<!\w.)ef(?:erence)?s?\.? (\d{1,3}(?:(?:[,–-] ?| and )\d{1,3}){0,20})\b()")
_RANGE = re.compile(r"(\d{1,4})(?: ?[-–—−]{1,2} ?(\d{1,4}))?")
_NOT_CITING = re.compile(r"(?i)(?:[∈∉⊂⊆=×{]|\b(?:interval|range))\s?$|[a-z]-$")
_NUMBERED_THING = re.compile(r"(?i)\b(?:eqs?|eqn|equations?|formulas?|steps?|cases?|conditions?)\.? ?$|^$|[:;] $")
_NAME_AT_END = re.compile(r"\b[^\W\d]\w*$")
_ARRAY = re.compile(r"\b([^\W\d]\w*)\[(?:0|\|?[a-z]\w{0,3}\|?)(?: ?[-+−,] ?\w)?\]")
_MAX_RANGE = 60


class LabelIndex:
    def __init__(self, references: list[dict[str, Any]], paper: Paper) -> None:
        self._paper, self._pages = paper, [reference.get("page") or 0 for reference in references]
        self._cited: dict[str, list[int]] = defaultdict(list)
        for at, reference in enumerate(references):
            if key := squash(reference.get("label") or ""):
                self._cited[key].append(at)
        self._pattern, self._is_raised = _SQUARE, False
        self._raised: dict[tuple[int, int], Line] = {}
        if "1" in self._cited or "2" in self._cited:
            self._choose_style()

    def _choose_style(self) -> None:
        """A document has one way to cite by number. Other numbers in brackets are equations, steps or ranges."""
        square, round_ = (len(self._keys_met(pattern)) for pattern in (_SQUARE, _ROUND))
        if square >= max(0.4 * len(self._cited), round_ / 2):
            return
        self._raised = {
            (index, line.start): with_superscripts_bracketed(line, self._paper, index)
            for index, page in enumerate(self._paper.layout.pages)
            for line in page.lines
        }
        raised = {key for line in self._raised.values() for key in self._keys_in(line.text, _SQUARE)}
        self._is_raised = len(raised) > max(2 * square, round_)
        if not self._is_raised and round_ > 2 * square:
            self._pattern = _ROUND

    def _keys_met(self, pattern: re.Pattern[str]) -> set[str]:
        return {key for page in self._paper.layout.pages for key in self._keys_in(page.text, pattern)}

    def _keys_in(self, text: str, pattern: re.Pattern[str]) -> Iterator[str]:
        """A label that starts a line may be the list's own."""
        marks = (mark for mark in pattern.finditer(text) if mark.start() and text[mark.start() - 1] != "\n")
        return (key for mark in marks for key in self._keys(mark))

    def as_bracketed(self, line: Line, page: int) -> Line:
        return self._raised.get((page, line.start), line) if self._is_raised else line

    def citations(self, passage: Passage) -> Iterator[tuple[int, int]]:
        """The place of each citation, and the index of the reference that it cites."""
        text = passage.text if self._cited else ""
        for mark in (*self._pattern.finditer(text), *_AFTER_REF.finditer(text)):
            before = text[max(mark.start() - 12, 0) : mark.start()]
            is_formula = _NOT_CITING.search(before) or text.startswith((" =", " :=", "="), mark.end())
            if (
                is_formula
                or (mark.re is _SQUARE and self._is_index(mark))
                or (mark.re is _ROUND and _NUMBERED_THING.search(before))
            ):
                continue
            page = passage.page_at(mark.start()) + 1
            for key in self._keys(mark):
                # Where each chapter has its own list, a label means the next list's.
                options = self._cited[key]
                yield mark.start(), next((at for at in options if self._pages[at] >= page), options[-1])

    def _is_index(self, mark: re.Match[str]) -> bool:
        """Whether the number is an array's index, as in `A[1]`. Citations too may lack the space before them."""
        name = _NAME_AT_END.search(mark.string, max(mark.start() - 30, 0), mark.start())
        if not name or self._is_raised:
            return False
        is_argument = mark.string[name.start() - 1 : name.start()] == "(" and mark.string[name.start() - 2].isalnum()
        return len(name[0]) == 1 or is_argument or name[0] in self._arrays

    @cached_property
    def _arrays(self) -> set[str]:
        """The names that the paper indexes with 0 or a variable."""
        texts = (line.text for page in self._paper.layout.pages for line in page.lines if "[" in line.text)
        return {name for text in texts for name in _ARRAY.findall(text)}

    def _keys(self, mark: re.Match[str]) -> list[str]:
        if squash(mark[1]) in self._cited and not mark[1][0].isdigit():
            return [squash(mark[1])]
        keys: list[str] = []
        for part in re.split(r"[,;]| and ", f"{mark[1]}-{mark[2]}" if mark[2] else mark[1]):
            if numbers := _RANGE.fullmatch(part.strip()):
                first, last = int(numbers[1]), int(numbers[2] or numbers[1])
                if first == 0 or not 0 <= last - first <= _MAX_RANGE:
                    return []
                keys += map(str, range(first, last + 1))
            elif squash(part) in self._cited and not part.strip(" -−+")[:1].isdigit():
                keys.append(squash(part))
            elif keys:
                # The rest says where to look, as in [3, pp. 4, 7].
                break
        return [key for key in keys if key in self._cited]
