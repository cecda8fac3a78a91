"""Sort the words of a table into columns."""

from bisect import bisect, bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from pase_crawler.extraction.floats.geometry import holds, middle
from pase_crawler.extraction.floats.page_view import PageView
from pase_crawler.extraction.floats.statements import is_typewritten
from pase_crawler.pdf.model import Box, Line

_OPERATORS = ("±", "×", "=")
_MAX_COLUMNS = 60
Gap = tuple[float, float]


@dataclass(slots=True)
class Phrase:
    """Words on one line with only spaces between them."""

    words: list[Line]

    @property
    def left(self) -> float:
        return self.words[0].left

    @property
    def right(self) -> float:
        return self.words[-1].right

    @property
    def box(self) -> Box:
        return self.words[0].box if len(self.words) == 1 else Box.around(word.box for word in self.words)


def phrase_rows(view: PageView, box: Box, gap: float = 0.6, bars: Sequence[Box] = ()) -> list[list[Phrase]]:
    """The lines of text in the box, each cut at the bars and at gaps of so many type sizes."""
    words = [(middle(line), word) for line in view.lines_across(box) for word in view.words(line) if holds(box, word)]
    rows: list[list[Line]] = []
    level = size = 0.0
    for height, word in sorted(words, key=lambda pair: pair[0]):
        if not rows or height - level > 0.42 * max(size, word.size):
            rows.append([])
            level, size = height, word.size
        rows[-1].append(word)
    return [_phrases(sorted(row, key=lambda word: word.left), gap, bars) for row in rows]


def _phrases(words: list[Line], gap: float, bars: Sequence[Box]) -> list[Phrase]:
    level = middle(words[0])
    cuts = [bar.left for bar in bars if bar.top < level < bar.bottom]
    phrases = [Phrase(words[:1])]
    for last, word in pairwise(words):
        if _are_apart(last, word, gap) or (cuts and any(last.right - 2 < cut < word.left + 1 for cut in cuts)):
            phrases.append(Phrase([]))
        phrases[-1].words.append(word)
    return phrases


def _are_apart(last: Line, word: Line, gap: float) -> bool:
    """Two numbers need only half the gap. Spaces are wider around an operator, and in a typewriter font."""
    space = word.left - last.right
    if space <= gap / 2 * word.size:
        return False
    if space > max(gap, 0.9) * word.size:
        return True
    if last.text.endswith(_OPERATORS) or word.text.startswith(_OPERATORS) or is_typewritten(word):
        return False
    return space > gap * word.size or _are_numbers(last, word)


def _are_numbers(one: Line, other: Line) -> bool:
    return one.text[-1:].isdigit() and other.text.lstrip("-−")[:1].isdigit()


def column_gaps(rows: Sequence[Sequence[Phrase]]) -> list[Gap]:
    """The gaps between columns. Each is chosen greedily: where the most rows have a gap and the fewest have text."""
    gaps = [(one.right, other.left) for row in rows for one, other in pairwise(row) if one.right < other.left]
    starts = sorted(phrase.left for row in rows for phrase in row)
    ends = sorted(phrase.right for row in rows for phrase in row)
    places = [
        (left, right, bisect(starts, left) - bisect(ends, left)) for left, right in pairwise(sorted({*starts, *ends}))
    ]
    found: list[Gap] = []
    while gaps and len(found) < _MAX_COLUMNS:
        opens, closes = sorted(left for left, _ in gaps), sorted(right for _, right in gaps)
        score, _, left, right = max(
            (bisect(opens, left) - bisect(closes, left) - 0.7 * covered, right - left, left, right)
            for left, right, covered in places
        )
        if score <= 0:
            break
        found.append((left, right))
        gaps = [gap for gap in gaps if not gap[0] <= left < gap[1]]
    return sorted(found)


def cut_at_columns(phrase: Phrase, gaps: Sequence[Gap]) -> list[Phrase]:
    """Split a phrase at the columns' gaps, since a crowded table's cells can be as close as words."""
    parts = [Phrase(phrase.words[:1])]
    for last, word in pairwise(phrase.words):
        index = bisect_left(gaps, last.right, key=lambda gap: gap[1])
        is_at_gap = index < len(gaps) and gaps[index][0] < word.left
        fills_gap = is_at_gap and last.right < gaps[index][0] + 1 and word.left > gaps[index][1] - 1
        is_apart = word.left - last.right > 0.4 * word.size
        if is_at_gap and (is_apart or _are_numbers(last, word) or (fills_gap and word.text[:1].isupper())):
            parts.append(Phrase([]))
        parts[-1].words.append(word)
    return parts
