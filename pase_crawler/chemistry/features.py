"""What the tagger sees of each token."""

import re
from functools import lru_cache
from typing import NamedTuple

from pase_crawler.chemistry.elements import STATES
from pase_crawler.chemistry.formulae import formula_spans
from pase_crawler.chemistry.vocabulary import Vocabulary, key_of

_SHAPES = str.maketrans(
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789", "A" * 26 + "a" * 26 + "0" * 10
)
_REPEATS = re.compile(r"(.)\1+")
_SPELLING_STEPS = (-5, -3.5, -2, -1, 0, 1, 2.5)


class _Token(NamedTuple):
    key: str
    kind: str
    """A few classes, by its label in the vocabulary, or else by its spelling or shape."""
    own: list[str]
    as_last: list[str]
    as_next: list[str]
    is_chemical: bool


def _shape(text: str) -> str:
    return _REPEATS.sub(r"\1", text.translate(_SHAPES))


class Features:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._token = lru_cache(maxsize=20_000)(self._describe)

    def of(self, text: str, places: list[tuple[int, int]]) -> list[list[str]]:
        edge = _Token("", "edge", [], ["-1edge"], ["+1edge"], False)
        tokens = [*(self._token(text[start:end]) for start, end in places), edge, edge, edge]
        rows = []
        for at, (start, end) in enumerate(places):
            token, last, following = tokens[at], tokens[at - 1], tokens[at + 1]
            before = "_" if at == 0 or places[at - 1][1] < start else ""
            after = "_" if at + 1 == len(places) or places[at + 1][0] > end else ""
            rows.append(
                [
                    *token.own,
                    *last.as_last,
                    *following.as_next,
                    f"gaps={before}{token.kind}{after}",
                    f"-2w={tokens[at - 2].key}",
                    f"+2w={tokens[at + 2].key}",
                    f"-2k={tokens[at - 2].kind} {last.kind}",
                    f"+2k={following.kind} {tokens[at + 2].kind}",
                    f"-k={last.kind}{before}{token.kind}",
                    f"+k={token.kind}{after}{following.kind}",
                    f"-wk={last.key}{before}{token.kind}",
                    f"+wk={token.kind}{after}{following.key}",
                    f"-kw={last.kind}{before}{token.key}",
                    f"+kw={token.key}{after}{following.kind}",
                    f"-ww={last.key}{before}{token.key}",
                    f"+ww={token.key}{after}{following.key}",
                ]
            )
        self._mark_chunks(text, places, tokens, rows)
        firsts, lasts = ({place[side]: at for at, place in enumerate(places)} for side in (0, 1))
        for start, end, _ in formula_spans(text):
            if start in firsts and end in lasts:
                _mark(rows, "formula", firsts[start], lasts[end])
        for first, final in self._vocabulary.names_in([token.key for token in tokens[: len(places)]]):
            _mark(rows, "name", first, final)
        return rows

    def _mark_chunks(
        self, text: str, places: list[tuple[int, int]], tokens: list[_Token], rows: list[list[str]]
    ) -> None:
        """A chunk is what stands between spaces, as a systematic name does."""
        starts = [at for at, (start, _) in enumerate(places) if at == 0 or places[at - 1][1] < start]
        chunks = list(zip(starts, [*starts[1:], len(places)], strict=True))
        words = [" ".join(t.key for t in tokens[first:stop] if t.key.isalpha())[-20:] for first, stop in chunks]
        words.append("")
        for number, (first, stop) in enumerate(chunks):
            shape = _shape(text[places[first][0] : places[stop - 1][1]].strip(".,;()"))[:10]
            chemical = [at for at in range(first, stop) if tokens[at].is_chemical]
            for at in range(first, stop):
                rows[at] += (f"-c={words[number - 1]}", f"+c={words[number + 1]}")
                if stop - first > 1:
                    sides = f"{bool(chemical) and chemical[0] < at:d}{bool(chemical) and chemical[-1] > at:d}"
                    rows[at] += (
                        f"chunk={shape}",
                        f"chunk={words[number]}",
                        f"sides={sides}{tokens[at].kind}",
                        f"sides={sides}{min((stop - first) // 4, 4)}",
                    )

    def _describe(self, text: str) -> _Token:
        key, lower, shape = key_of(text), text.lower(), _shape(text)
        label = self._vocabulary.words.get(key, "?")
        own = [f"w={key}", f"shape={shape}", f"label={label}", f"label={label}{shape}"]
        kind, is_chemical = text if not text.isalnum() else shape, False
        if text.isalpha():
            own.append(f"size={shape}{min(len(text), 14)}")
            kind = f"{label[0]}{'A' if text.isupper() or not text[1:].islower() else ''}"
            is_chemical = label[0] == "c" and len(text) > 2
            if len(text) > 3 and text[1:].islower():
                odds = self._vocabulary.spelling(lower)
                step = sum(odds > limit for limit in _SPELLING_STEPS)
                own += [f"spelling={step}{label[0]}", *(f"over={n}{label == '?':d}" for n in range(step))]
                own += [f"end={lower[-size:]}" for size in (2, 3, 4, 5)] + [f"start={lower[:size]}" for size in (3, 4)]
                if label == "?":
                    kind, is_chemical = f"?{step // 2}", odds > 0
            else:
                own += [f"end={text[-2:]}", f"end={text[-1:]}", f"start={text[:2]}", f"lower={lower}"]
            if len(text) == 2 and STATES.get(text):
                own.append("element")
        elif text.isdigit():
            kind = f"0{min(len(text), 4)}"
            own.append(f"digits={kind}")
        shared = [f"w={key}", f"k={kind}", f"shape={shape}", f"end={lower[-3:]}"]
        return _Token(key, kind, own, [f"-1{each}" for each in shared], [f"+1{each}" for each in shared], is_chemical)


def _mark(rows: list[list[str]], feature: str, first: int, last: int) -> None:
    for at in range(first, last + 1):
        rows[at].append(f"{feature}={at == first:d}{at == last:d}")
