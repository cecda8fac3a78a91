"""Find a query's terms in a text, cut a snippet around them, and find the snippet's page."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from Stemmer import Stemmer

from pase_crawler.library.query_syntax import Term, Terms
from pase_crawler.library.text import MARK_END, MARK_START, SIGNS, split_marks
from pase_crawler.model.similarity import COMMON_WORDS, squash, words

_SNIPPET_CHARACTERS, _BEFORE_THE_MATCH = 240, 60
_MOST_SPANS = 200
"""For one term in one text."""
_BEYOND_ASCII = re.compile(r"[^\x00-\x7f]")
_WORD = re.compile(r"[^\W_]+")
_INFLECTION = re.compile(r"(?<=\w{3})(?:ies|ied|ing|es|ed|[sey])$")
# Characters before and after a match. One side may be on another page, or beyond a footnote.
_CONTEXTS = ((60, 60), (0, 40), (40, 0), (0, 12), (12, 0), (0, 0))
Stem = Callable[[str], str]


class Span(NamedTuple):
    """One occurrence of a term."""

    start: int
    end: int
    group: int
    """The position of the term's list in the query. The terms of one list are alternatives."""


def stemmer(name: str) -> Stem:
    """A new stemmer. It has state, so threads cannot share one."""
    stem: Stem = Stemmer(name).stemWord
    return stem


def uninflected(word: str) -> str:
    """Stricter than a stem: "reinforced" is "reinforce", but "reinforcement" is another word."""
    return re.sub(r"(.)\1$", r"\1", _INFLECTION.sub("", word))


class Highlighter:
    def __init__(self, terms: Terms, stem: Stem) -> None:
        self._stem = stem
        content = [each for each in terms.wanted if any(squash(term.text) not in COMMON_WORDS for term in each)]
        self._groups = content or terms.wanted
        self._patterns = [(at, term, self._pattern(term)) for at, each in enumerate(self._groups) for term in each]

    def spans(self, text: str) -> list[Span]:
        plain = _plain(text) if self._patterns else ""
        found = (Span(*ends, at) for at, term, pattern in self._patterns for ends in self._find(term, pattern, plain))
        return sorted(set(found))

    def has_all(self, spans: Sequence[Span]) -> bool:
        return len({span.group for span in spans}) == len(self._groups)

    def has_all_together(self, text: str, within: int) -> bool:
        """Whether the terms stand within so many characters for each."""
        return self.has_all(_densest(self.spans(text), within * len(self._groups)))

    def _pattern(self, term: Term) -> re.Pattern[str]:
        """A pattern that finds candidates quickly, by how their words begin."""
        starts = (_common_start(word, self._stem(word)) for word in _WORD.findall(_plain(term.text)))
        written = r"[\W_]+".join(re.escape(start[:-1] if len(start) > 2 else start) + r"[^\W_]*" for start in starts)
        return re.compile(f"{written}(?:{SIGNS})?" if written else "(?!)")

    def _find(self, term: Term, pattern: re.Pattern[str], plain: str) -> Iterator[tuple[int, int]]:
        *firsts, last = _WORD.findall(_plain(term.text)) or [""]
        count = 0
        for match in pattern.finditer(plain):
            if plain[match.start() - 1 : match.start()].isalnum():
                continue
            *its_firsts, its_last = _WORD.findall(match[0])
            is_last = self._stem(its_last) == self._stem(last) or (term.is_prefix and its_last.startswith(last))
            if is_last and list(map(self._stem, its_firsts)) == list(map(self._stem, firsts)):
                yield match.span()
                if (count := count + 1) == _MOST_SPANS:
                    return


def snippet(text: str, spans: Sequence[Span]) -> tuple[str, list[tuple[int, int]]]:
    """The passage with most of the terms, or else the start of the text, and the offsets of the matches in it."""
    shown = _densest(spans, _SNIPPET_CHARACTERS - _BEFORE_THE_MATCH)
    start = max(min(shown[0].start - _BEFORE_THE_MATCH, len(text) - _SNIPPET_CHARACTERS), 0) if shown else 0
    end = start + _SNIPPET_CHARACTERS
    # Only whole words are shown, where the script has spaces.
    if start and (space := text.find(" ", start, shown[0].start)) >= 0:
        start = space + 1
    if end < len(text) and (space := text.rfind(" ", shown[-1].end if shown else 0, end + 1)) >= 0:
        end = space
    end = max(end, shown[-1].end if shown else 0)
    pieces, at = ["…" * bool(start)], start
    for span in spans:
        if at <= span.start and span.end <= end:
            pieces += [text[at : span.start], MARK_START, text[span.start : span.end], MARK_END]
            at = span.end
    return split_marks("".join([*pieces, text[at:end], "…" * (end < len(text))]))


def page_of(pages: Sequence[str], text: str, start: int, end: int) -> int | None:
    """The first page that has `text[start:end]`, with as much of its context as any page has."""
    stretches = [text[max(start - before, 0) : end + after].strip("… ") for before, after in _CONTEXTS]
    flowing = [page.replace("\n", " ") for page in pages]
    longest_first = sorted(dict.fromkeys(stretches), key=len, reverse=True)
    return next((number for each in longest_first for number, page in enumerate(flowing, 1) if each in page), None)


def _common_start(word: str, stem: str) -> str:
    return next((word[:length] for length in range(len(stem), 1, -1) if word[:length] == stem[:length]), word[0])


def _densest(spans: Sequence[Span], width: int) -> Sequence[Span]:
    """The first window of this width that has most of the query's terms."""
    best, best_count, last = spans[:0], 0, 0
    for first, span in enumerate(spans):
        last = max(last, first + 1)
        while last < len(spans) and spans[last].end - span.start <= width:
            last += 1
        if (count := len({each.group for each in spans[first:last]})) > best_count:
            best, best_count = spans[first:last], count
    return best


def _plain(text: str) -> str:
    """The text without case or accents. Each character keeps its position."""
    return (text if text.isascii() else _BEYOND_ASCII.sub(lambda sign: _plain_sign(sign[0]), text)).lower()


@cache
def _plain_sign(sign: str) -> str:
    folded = words(sign)
    is_latin = len(folded) == 1 and (len(folded[0]) == 1 or not sign.isalpha())
    return folded[0][0] if is_latin else sign.lower()[0]
