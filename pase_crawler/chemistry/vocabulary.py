"""What is known of single words: how they were labelled, and how chemical their spelling looks."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import repeat

# Digits stand apart because of "Ser473", and Greek letters because of "αtocopherol".
TOKEN = re.compile(r"[A-Za-zÀ-ÖØ-öø-ɏ]+|[0-9]+|\S")
LONGEST_NAME = 12
"""In tokens."""
# One character for one, so that places in the text stay as they are.
PLAIN = str.maketrans("₀₁₂₃₄₅₆₇₈₉⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻−‐‑–′’", "01234567890123456789+-----''")


def key_of(token: str) -> str:
    """Case tells NO from no and Ser from ser, but nothing in a longer word."""
    return token.lower() if len(token) > 3 and token[1:].islower() else token


def grams_of(word: str) -> list[str]:
    marked = f"<{word[:60]}>"
    return [marked[at : at + size] for size in (2, 3, 4, 5) for at in range(len(marked) - size + 1)]


@dataclass
class Vocabulary:
    words: dict[str, str]
    """"c" for a token that was mostly in a chemical's name, "m" if sometimes, "o" if not; doubled if it was common."""
    names: dict[str, bool]
    """Names of several tokens, joined by spaces. The beginning of a name is False."""
    grams: dict[str, float]
    """The weights of a logistic regression on the letters of a word, with its intercept under ""."""

    def __post_init__(self) -> None:
        self.spelling = lru_cache(maxsize=50_000)(self._spelling)

    def _spelling(self, word: str) -> float:
        """The log-odds that a lower-case word is a chemical's, by its letters alone."""
        return sum(map(self.grams.get, grams_of(word), repeat(0.0)), self.grams[""])

    def names_in(self, keys: list[str]) -> Iterator[tuple[int, int]]:
        """The first and last token of each known name."""
        for first, name in enumerate(keys):
            for last in range(first + 1, min(first + LONGEST_NAME, len(keys))):
                if name not in self.names:
                    break
                name = f"{name} {keys[last]}"
                if self.names.get(name):
                    yield first, last
