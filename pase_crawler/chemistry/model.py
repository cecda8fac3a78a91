"""The conditional random field that tags chemicals in one sentence."""

import gzip
import json
import threading
from functools import cache
from importlib.resources import files
from importlib.resources.abc import Traversable
from typing import NamedTuple

import pycrfsuite

from pase_crawler.chemistry.features import Features
from pase_crawler.chemistry.vocabulary import PLAIN, TOKEN, Vocabulary

# A name of this many tokens is longer than any that people write.
_MAX_TOKENS = 80
FLOOR = 0.05


class Guess(NamedTuple):
    start: int
    end: int
    chance: float


class Model:
    def __init__(self, folder: Traversable) -> None:
        words = gzip.decompress((folder / "chemicals.vocabulary.json.gz").read_bytes())
        self.vocabulary = Vocabulary(**json.loads(words))
        self._features = Features(self.vocabulary)
        # The tagger reads these bytes in place, so they must live as long as it does.
        self._weights = (folder / "chemicals.crfsuite").read_bytes()
        self._tagger, self._lock = pycrfsuite.Tagger(), threading.Lock()
        self._tagger.open_inmemory(self._weights)

    def guesses(self, text: str) -> list[Guess]:
        """Every stretch that may be a name, with the chance that it is exactly one. They may overlap."""
        # CRFsuite cannot take half a surrogate pair, which a PDF may hold.
        text = text.translate(PLAIN).encode(errors="replace").decode()
        places = [token.span() for token in TOKEN.finditer(text)]
        if not places:
            return []
        rows = self._features.of(text, places)
        found = []
        with self._lock:
            self._tagger.set(rows)
            chance_of = self._tagger.marginal
            for first, (start, end) in enumerate(places):
                if chance_of("O", first) > 1 - FLOOR:
                    continue
                found.append(Guess(start, end, chance_of("S", first)))
                # A name is no likelier than its least likely tag.
                so_far = chance_of("B", first)
                for last in range(first + 1, min(first + _MAX_TOKENS, len(places))):
                    if so_far < FLOOR:
                        break
                    found.append(Guess(start, places[last][1], min(so_far, chance_of("E", last))))
                    so_far = min(so_far, chance_of("I", last))
        return [guess for guess in found if guess.chance >= FLOOR]


@cache
def shipped_model() -> Model:
    return Model(files("pase_crawler") / "trained")
