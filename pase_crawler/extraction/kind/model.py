"""Tell a document's kind, by a logistic regression whose weights ship with the package."""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from functools import cache
from importlib.resources import files
from operator import mul

from pase_crawler.extraction.kind.features import Features, describe
from pase_crawler.pdf.model import Document

BIAS = "bias"
Weights = Mapping[str, Mapping[str, float]]
"""For each kind, its bias and the weight of each feature."""


class Kind(StrEnum):
    PAPER = "paper"
    THESIS = "thesis"
    SLIDES = "slides"
    POSTER = "poster"
    CV = "cv"
    COURSE = "course"
    SUPPLEMENT = "supplement"
    OTHER = "other"


SCHOLARLY = frozenset({Kind.PAPER, Kind.THESIS})


@dataclass(frozen=True, slots=True)
class Classification:
    probabilities: Mapping[Kind, float]

    @property
    def kind(self) -> Kind:
        return max(self.probabilities, key=self.probabilities.__getitem__)

    @property
    def confidence(self) -> float:
        return self.probabilities[self.kind]


def classify(document: Document) -> Classification:
    """The document may be whole or just its first pages, of which it must have one."""
    return predict(describe(document), _shipped_weights())


def predict(features: Features, weights: Weights) -> Classification:
    scores = {
        Kind(kind): row[BIAS] + sum(map(mul, map(row.__getitem__, features), features.values()))
        for kind, row in weights.items()
    }
    best = max(scores.values())
    odds = {kind: math.exp(score - best) for kind, score in scores.items()}
    total = sum(odds.values())
    return Classification({kind: value / total for kind, value in odds.items()})


@cache
def _shipped_weights() -> Weights:
    weights: Weights = json.loads((files("pase_crawler") / "trained" / "kind.json").read_bytes())
    return weights
