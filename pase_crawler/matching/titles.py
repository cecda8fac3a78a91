"""Find a title in lines of text, from a page or a PDF, despite typos and misplaced spaces."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

from rapidfuzz import fuzz

from pase_crawler.model.similarity import squash, squash_each

MAX_OCCURRENCES = 40
_PIECE_LENGTH = 14


@dataclass(frozen=True, slots=True)
class TitleMatch:
    """Offsets into `SearchableText.raw`, and how closely that text matches, from 0 to 100."""

    start: int
    end: int
    score: float


class SearchableText:
    """Lines joined by newlines, searchable by their letters alone."""

    def __init__(self, lines: Sequence[str]) -> None:
        squashed = squash_each(lines)
        self.raw = "\n".join(lines)
        self.letters = "".join(squashed)
        self.line_starts = [0, *accumulate(len(line) + 1 for line in lines)]
        self._letter_starts = [0, *accumulate(map(len, squashed))]

    def line_at(self, offset: int) -> int:
        return bisect_right(self.line_starts, offset) - 1

    def find(self, title: str, min_score: float) -> list[TitleMatch]:
        """The places that read like `title`, widened to whole words, in the order of the text."""
        needle = squash(title)
        matches = {self._align(needle, guess) for guess in self._guesses(needle)}
        kept: list[tuple[int, int, float]] = []
        for start, end, score in sorted(matches, key=lambda match: (-match[2], match)):
            if score >= min_score and all(end <= other[0] or other[1] <= start for other in kept):
                kept.append((start, end, score))
        return [
            self._whole_words(self._raw_offset(start), self._raw_offset(end - 1) + 1, score)
            for start, end, score in sorted(kept)
        ]

    def _guesses(self, needle: str) -> list[int]:
        """Where the title would start, wherever a piece of it stands. A typo spoils only one piece."""
        if not needle:
            return []
        length = _PIECE_LENGTH if len(needle) >= 3 * _PIECE_LENGTH else max(len(needle) // 2, min(len(needle), 6))
        votes: dict[int, int] = {}
        for offset in range(0, len(needle) - length + 1, length):
            for at in self._occurrences(needle[offset : offset + length]):
                votes[at - offset] = votes.get(at - offset, 0) + 1
        likeliest = sorted(votes, key=lambda guess: -votes[guess])[: 5 * MAX_OCCURRENCES]
        return sorted({*likeliest, *self._occurrences(needle)})

    def _occurrences(self, piece: str) -> Iterator[int]:
        at = -1
        for _ in range(MAX_OCCURRENCES):
            if (at := self.letters.find(piece, at + 1)) < 0:
                return
            yield at

    def _align(self, needle: str, guess: int) -> tuple[int, int, float]:
        if guess >= 0 and self.letters.startswith(needle, guess):
            return guess, guess + len(needle), 100
        slack = 4 + len(needle) // 8
        first = max(guess - slack, 0)
        window = self.letters[first : guess + len(needle) + slack]
        found = fuzz.partial_ratio_alignment(needle, window, score_cutoff=70)
        if found is None:
            return 0, 0, 0
        # That alignment has the needle's length; a missing or added letter moves either end.
        reach = 2 + len(needle) // 20
        start, end = found.dest_start, found.dest_end
        ends = range(max(end - reach, start + 1), min(end + reach, len(window)) + 1)
        end = max(ends, key=lambda at: fuzz.ratio(needle, window[start:at]))
        starts = range(max(start - reach, 0), min(start + reach + 1, end))
        start = max(starts, key=lambda at: fuzz.ratio(needle, window[at:end]))
        return first + start, first + end, fuzz.ratio(needle, window[start:end])

    def _raw_offset(self, letter: int) -> int:
        line = bisect_right(self._letter_starts, letter) - 1
        start, end = self.line_starts[line], self.line_starts[line + 1] - 1
        wanted = letter - self._letter_starts[line]
        return start + bisect_right(range(start, end), wanted, key=lambda at: len(squash(self.raw[start : at + 1])))

    def _whole_words(self, start: int, end: int, score: float) -> TitleMatch:
        """Markup often glues a title to the next word, so a capital ends the word too."""
        raw = self.raw
        in_capitals = raw[start:end].isupper()
        while (
            start > 0
            and raw[start - 1].isalpha()
            and (raw[start].islower() or (in_capitals and raw[start - 1].isupper()))
        ):
            start -= 1
        while (
            end < len(raw) and raw[end - 1].isalpha() and (raw[end].islower() or (in_capitals and raw[end].isupper()))
        ):
            end += 1
        return TitleMatch(start, end, score)
