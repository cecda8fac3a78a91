"""How common names and words are in the training papers, and what the words are about."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from io import BytesIO
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from pase_crawler.library.authors.mention import Mention
from pase_crawler.model.similarity import content_words

FAMILY, GIVEN, TITLE, VENUE, AFFILIATION = "family:", "given:", "title:", "venue:", "affiliation:"
_STEM_LENGTH = 6
_MOST_CHARACTERS = 600
_HIGHEST_COUNT = 5000


def terms(kind: str, text: str) -> list[str]:
    """Sorted, so that sums over them do not depend on the hash seed."""
    return sorted({kind + word[:_STEM_LENGTH] for word in content_words(text[:_MOST_CHARACTERS]) if not word.isdigit()})


def topic_terms(mention: Mention) -> list[str]:
    return terms(TITLE, mention.title) + terms(VENUE, mention.venue)


@dataclass(frozen=True)
class Lexicon:
    counts: dict[str, int]
    """For a name, how many different people bear it. For a word, how many have used it."""
    vector_rows: dict[str, int]
    vectors: NDArray[np.float32]

    def commonness(self, term: str) -> float:
        return math.log1p(self.counts.get(term, 0))

    def rarity(self, term: str) -> float:
        """From 1 for a term never seen, down to nearly 0."""
        return max(1 - self.commonness(term) / math.log(_HIGHEST_COUNT), 0.05)

    def topic(self, words: Iterable[str]) -> NDArray[np.float32]:
        total: NDArray[np.float32] = self.vectors[[self.vector_rows[w] for w in words if w in self.vector_rows]].sum(0)
        return total

    def save(self, path: Path) -> None:
        np.savez_compressed(
            path,
            terms=list(self.counts),
            counts=list(self.counts.values()),
            vector_terms=list(self.vector_rows),
            vectors=self.vectors.astype(np.int8),
        )


@cache
def shipped_lexicon() -> Lexicon:
    arrays = np.load(BytesIO((files("pase_crawler") / "trained" / "authors.lexicon.npz").read_bytes()))
    return Lexicon(
        dict(zip(arrays["terms"].tolist(), arrays["counts"].tolist(), strict=True)),
        {term: row for row, term in enumerate(arrays["vector_terms"].tolist())},
        arrays["vectors"].astype(np.float32),
    )
