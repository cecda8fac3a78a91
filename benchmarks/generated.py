"""Made-up extractions for a large library. Words, surnames and citations all follow Zipf's law, as real ones do."""

import copy
import random
from itertools import accumulate, product
from typing import Any

import numpy as np

_SYLLABLES = [consonant + vowel for consonant, vowel in product("bdfgklmnprstvz", "aeiou")]
_WORDS, _SURNAMES, _GIVEN_NAMES, _GROUPS = 50_000, 20_000, 2_000, 15_000
_REFERENCES, _BODY_WORDS = 8, 260


class _Zipf:
    def __init__(self, size: int, seed: int, flatness: int = 1) -> None:
        pick = random.Random(seed)
        self.values = ["".join(pick.choices(_SYLLABLES, k=pick.randint(2, 4))) for _ in range(size)]
        self.weights = list(accumulate(1 / (rank + flatness) for rank in range(size)))

    def draw(self, pick: random.Random, count: int = 1) -> list[str]:
        return pick.choices(self.values, cum_weights=self.weights, k=count)


class Corpus:
    """Authors come in groups that write together. Half the references are to works that were cited or added before."""

    def __init__(self) -> None:
        self._pick = random.Random(1)
        self._words, self._surnames = _Zipf(_WORDS, 1), _Zipf(_SURNAMES, 2, flatness=5)
        self._given = _Zipf(_GIVEN_NAMES, 3, flatness=5)
        self._groups = [[self._name() for _ in range(6)] for _ in range(_GROUPS)]
        self._known: list[dict[str, Any]] = []
        self._titles: list[str] = []

    def copy(self) -> "Corpus":
        other = copy.copy(self)
        other._pick, other._known, other._titles = random.Random(2), list(self._known), list(self._titles)
        return other

    def paper(self) -> dict[str, Any]:
        header = self._header()
        references = [self._reference() for _ in range(_REFERENCES)]
        self._known.append(header)
        self._titles.append(header["title"])
        texts = {"abstract": self._text(40), "body": self._text(_BODY_WORDS)}
        table = {"number": "1", "caption": self._text(8), "page": 2, "box": None, "text": self._text(20)}
        return header | texts | {"kind": "paper", "pages": 8, "references": references, "tables": [table]}

    def texts(self, pick: np.random.Generator, count: int, length: int) -> list[str]:
        """Many at once, for a library that is filled in bulk."""
        weights = np.array(self._words.weights)
        drawn = np.searchsorted(weights, pick.random((count, length)) * weights[-1])
        return list(map(" ".join, np.array(self._words.values, dtype=object)[drawn].tolist()))

    def queries(self, count: int) -> dict[str, list[str]]:
        return self.word_queries(count) | {"title": self._pick.sample(self._titles, count)}

    def word_queries(self, count: int) -> dict[str, list[str]]:
        # A short word may have been made up twice, and is then as common as its first rank says.
        pick, words = self._pick, self._words.values
        rare = sorted(set(words[5000:]) - set(words[:5000]))
        return {
            "common word": pick.sample(words[10:200], count),
            "two words": [" ".join(pick.sample(words[50:1000], 2)) for _ in range(count)],
            "rare word": pick.sample(rare, count),
        }

    def _name(self) -> dict[str, str]:
        return {"given": self._given.draw(self._pick)[0].title(), "family": self._surnames.draw(self._pick)[0].title()}

    def _text(self, length: int) -> str:
        return " ".join(self._words.draw(self._pick, length)).capitalize()

    def _header(self) -> dict[str, Any]:
        authors = self._pick.sample(self._pick.choice(self._groups), 3)
        return {"title": self._text(8), "authors": authors, "year": self._pick.randint(1990, 2025)}

    def _reference(self) -> dict[str, Any]:
        cited = self._pick.choice(self._known) if self._known and self._pick.random() < 0.5 else self._header()
        # Each citation makes the next one likelier.
        self._known.append(cited)
        return cited | {"text": cited["title"], "contexts": [{"text": self._text(12), "page": 1}]}
