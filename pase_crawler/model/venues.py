"""Compare the names of journals and conferences, however they are abbreviated."""

import re
from functools import lru_cache
from typing import NamedTuple

from pase_crawler.model.similarity import COMMON_WORDS, squash, words

_KINDS = {
    "preprint": r"arxiv|corr|biorxiv|medrxiv|chemrxiv|ssrn|preprints?",
    "thesis": r"thesis|dissertation|phd",
    "report": r"tech\w* rep\w*|research report|working paper|memo|tr|manuscript",
    "meeting": r"conf|conference|workshop|symp|symposium|congress|meeting|colloquium",
    "journal": r"journal|j|trans|transactions|letters|lett|annals|review|rev|magazine|bulletin|quarterly",
    "proceedings": r"proc|proceedings",
}
_KIND = re.compile("|".join(rf"\b(?P<{kind}>{cues})\b" for kind, cues in _KINDS.items()))
_FILLER = COMMON_WORDS | {"proc", "proceedings", "annual", "vol", "volume", "pp", "pages", "no", "appear"}
_GENERAL = frozenset({"international", "int", "intl", "conference", "conf", "journal", "j", "acm", "ieee"})
_MAX_WORDS = 16
_SHARE_OF_ONE_NAME = 0.75
UNKNOWN = -1
_SAME_KIND, _NO_KINDS, _ONE_KIND, OTHER_KIND = range(4)


class Venue(NamedTuple):
    kind: str
    """Empty where the name does not tell."""
    words: tuple[str, ...]
    initials: str


class Likeness(NamedTuple):
    """The lesser and the greater share of one name's words that the other has, and how their kinds agree."""

    low: float = UNKNOWN
    high: float = UNKNOWN
    kinds: int = UNKNOWN


@lru_cache(maxsize=20_000)
def read_venue(name: str) -> Venue | None:
    plain = words(name)
    kinds = {found.lastgroup for found in _KIND.finditer(" ".join(plain))}
    kind = next((kind for kind in _KINDS if kind in kinds), "").replace("proceedings", "meeting")
    unnumbered = (word.rstrip("0123456789") for word in plain if not word[0].isdigit())
    kept = [word for word in unnumbered if word not in _FILLER][:_MAX_WORDS]
    telling = tuple(word for word in kept if word not in _GENERAL)
    return Venue(kind, telling, "".join(word[0] for word in kept)) if kind or telling else None


@lru_cache(maxsize=20_000)
def compare_venues(one: Venue | None, other: Venue | None) -> Likeness:
    if not (one and other):
        return Likeness()
    if one.kind and other.kind:
        kinds = _SAME_KIND if one.kind == other.kind else OTHER_KIND
    else:
        kinds = _ONE_KIND if one.kind or other.kind else _NO_KINDS
    if not (one.words and other.words):
        return Likeness(kinds=kinds)
    low, high = sorted((_share_found(one, other), _share_found(other, one)))
    return Likeness(low, high, kinds)


def _share_found(venue: Venue, other: Venue) -> float:
    def is_found(word: str) -> bool:
        is_acronym = 1 < len(word) < 7 and word in other.initials
        return is_acronym or any(word.startswith(its) or its.startswith(word) for its in other.words)

    return sum(map(is_found, venue.words)) / len(venue.words)


def same_venue(one: str, other: str) -> bool | None:
    """One name may add words, as "Chest: the official journal of..." does. None if the names do not tell."""
    share = compare_venues(read_venue(one), read_venue(other)).high
    if share >= _SHARE_OF_ONE_NAME:
        return True
    return None if share == UNKNOWN or _may_shorten(one, other) or _may_shorten(other, one) else False


def _may_shorten(short: str, long: str) -> bool:
    """Whether `short` has an acronym such as "NeurIPS", or is run together, with letters that `long` has in order."""
    acronyms = [word for word in re.findall(r"[^\W\d]+", short) if len(word) > 2 and not word[1:].islower()]
    is_run_together = len(short) > 12 and short.isalpha()
    for word in [short] if is_run_together else acronyms[:3] * (len(short.split()) <= 5):
        letters = iter(squash(long))
        if word.lower() not in _GENERAL and all(letter in letters for letter in squash(word)):
            return True
    return False
