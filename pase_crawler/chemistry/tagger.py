"""Find the chemicals in texts: the model's guesses, the formulae, and the abbreviations that stand for either."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from pase_crawler.chemistry.abbreviations import Definition, definitions
from pase_crawler.chemistry.formulae import formula_spans, plausible
from pase_crawler.chemistry.model import Guess, Model, shipped_model

# Chosen on held-out sentences. It is low because the model underrates names that it has not seen.
LIKELY = 0.2
# The probability given to a match by rule, so that a longer name of which the model is sure still wins.
_BY_RULE = 0.5
# For how many sentences after its last use an abbreviation is remembered.
_MEMORY = 30
# Text without full stops is cut as well, to bound the work on one piece.
_SENTENCE = re.compile(r"\S.{0,1500}?(?:[a-z)]{2}[.?!](?=\s+[A-Z])|$)|\S.{0,1500}(?=\s)|\S{1,1500}", re.DOTALL)


class _Meaning(NamedTuple):
    is_chemical: bool
    last_use: int


class Tagger:
    """Reads texts in order, so that an abbreviation keeps the meaning that an earlier one gave it."""

    def __init__(self, model: Model | None = None) -> None:
        self._model = model or shipped_model()
        self._meanings: dict[str, _Meaning] = {}
        self._count = 0

    def spans(self, text: str) -> list[tuple[int, int]]:
        return [
            (sentence.start() + start, sentence.start() + end)
            for sentence in _SENTENCE.finditer(text)
            for start, end, _ in self._in_sentence(sentence[0])
        ]

    def _in_sentence(self, text: str) -> list[Guess]:
        self._count += 1
        guesses = guesses_in(text, self._model)
        likely = best_of(guesses, LIKELY)
        meanings = {short: each for short, each in self._meanings.items() if self._count - each.last_use <= _MEMORY}
        meanings |= {each.short: _Meaning(is_of_a_chemical(each, likely), self._count) for each in definitions(text)}
        for short, (is_chemical, _) in meanings.items():
            for place in places_of(short, text):
                meanings[short] = _Meaning(is_chemical, self._count)
                if is_chemical:
                    guesses.append(Guess(*place, _BY_RULE))
                elif not plausible(short):
                    guesses = [guess for guess in guesses if guess[:2] != place]
        self._meanings = meanings
        return best_of(guesses, LIKELY)


def guesses_in(text: str, model: Model) -> list[Guess]:
    formulae = list(formula_spans(text))
    # The model may stop inside a long formula, or take the Ca of Ca(OH)2 alone.
    inside = {at for start, end, _ in formulae for at in range(start + 1, end)}
    guesses = [
        guess
        for guess in model.guesses(text)
        if inside.isdisjoint(guess[:2]) and _has_paired_brackets(text[guess.start : guess.end])
    ]
    return guesses + [Guess(start, end, _BY_RULE) for start, end, _ in formulae]


def best_of(guesses: Iterable[Guess], least: float) -> list[Guess]:
    """The likeliest guesses that do not overlap, in the order of the text."""
    chosen: list[Guess] = []
    for guess in sorted(guesses, key=lambda guess: -guess.chance):
        if guess.chance >= least and all(guess.end <= other.start or guess.start >= other.end for other in chosen):
            chosen.append(guess)
    return sorted(chosen)


def is_of_a_chemical(definition: Definition, chemicals: Iterable[Guess]) -> bool:
    """Whether a chemical's name is most of the long form, and its end: "glutathione peroxidase" is a protein."""
    _, start, end = definition
    return any(each.end == end and each.start <= start + 0.3 * (end - start) for each in chemicals)


def places_of(name: str, text: str) -> Iterator[tuple[int, int]]:
    """Where the name stands as a whole word."""
    at = text.find(name)
    while at >= 0:
        end = at + len(name)
        if not text[at - 1 : at].isalnum() and not text[end : end + 1].isalnum():
            yield at, end
        at = text.find(name, end)


def _has_paired_brackets(name: str) -> bool:
    return all(name.count(left) == name.count(right) for left, right in ("()", "[]", "{}"))
