"""List the chemicals that a whole paper names.

Tagging every sentence would take longer than all other extraction. So the model reads only the passage around the first
use of what looks chemical, and the names that it finds there are then counted in the whole text.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from typing import NamedTuple, TypedDict

from pase_crawler.chemistry.abbreviations import definitions
from pase_crawler.chemistry.formulae import formula_spans, plain, with_subscripts_joined
from pase_crawler.chemistry.model import Guess, shipped_model
from pase_crawler.chemistry.tagger import best_of, guesses_in, is_of_a_chemical, places_of
from pase_crawler.chemistry.vocabulary import key_of

# Stricter than for single sentences, because a paper is full of words that no abstract of pharmacology has.
_LIKELY = 0.5
_MAX_PASSAGES = 1000
_LONGEST_WORD = 300
_LONGEST_RUN = 8
# The words on each side of a run.
_CONTEXT = 2
# About the length of a title and an abstract.
_OPENING = 2000
_WORD = re.compile(r"[A-Za-z]{3,}")
_SUFFIX = re.compile(r"[A-Z][A-Z0-9]{0,2}[),;.]*")
# Shorter ones, such as gold, radon and carbon, are common outside chemistry. So are these.
_LONG_WORD = re.compile(r"[A-Za-z]{7,}")
_EVERYDAY = frozenset(
    ["alcohol", "graphite", "lithium", "mercury", "platinum", "retinal", "silicon", "titanium", "uranium"]
)
# Alone, "phenolic", "methyl" and "nitro" name no substance, and "lead" is mostly a verb.
_NO_NOUN = re.compile(r"[Ll]ead|(?![Aa]rsenic|[Ff]entanyl|[Cc]arbaryl)[A-Za-z -]+(?:ic|yl|o|oidal)")
# Other symbols are also words, names or initials, such as As, Li and N.
_SYMBOLS = frozenset(["Ag", "Ca", "Cd", "Cr", "Cu", "Fe", "Hg", "Mg", "Mn", "Na", "Ni", "Pb", "Pt", "Zn"])


class _Passage(NamedTuple):
    before: str
    run: str
    after: str


class Chemical(TypedDict):
    name: str
    count: int
    formula: str | None


def chemicals_in(text: str) -> list[Chemical]:
    """The chemicals of a text, commonest first. A text without clear signs of chemistry has none."""
    text = with_subscripts_joined(text)
    formulae = {(start, end): formula for start, end, formula in formula_spans(text)}
    if not _has_chemistry(text, [text[start:end] for start, end in formulae]):
        return []
    names = {name for passage in islice(_passages(text), _MAX_PASSAGES) for name in _names_in(passage)}
    places = _without_overlaps([*formulae, *(place for name in names for place in _places(name, text))])
    places = _without_overlaps([*places, *_abbreviations(text, places)])
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    hills = {}
    for start, end in places:
        name = text[start:end]
        key = plain(name) if (start, end) in formulae else name.lower().removesuffix("s")
        spellings[key][name] += 1
        hills[key] = formulae.get((start, end), name if name in _SYMBOLS else None)
    found = [
        Chemical(name=each.most_common(1)[0][0], count=each.total(), formula=hills[key])
        for key, each in spellings.items()
    ]
    return sorted(found, key=lambda chemical: -chemical["count"])


def _has_chemistry(text: str, formulae: list[str]) -> bool:
    """Whether there are two different signs, or one three times.

    Stray formulae of mathematics, such as N2 and PNi, do not count.
    """
    vocabulary = shipped_model().vocabulary
    signs = Counter(each for each in formulae if len(each) > 2 and (len(each) > 3 or not each.isalpha()))
    for word, count in Counter(_LONG_WORD.findall(text.lower())).items():
        if vocabulary.words.get(word, "o")[0] == "c" and word not in _EVERYDAY:
            signs[word] = count
    if len(signs) < 2:
        unknown = (word for word in _LONG_WORD.findall(text, 0, _OPENING) if word.lower() not in vocabulary.words)
        signs.update(word for word in unknown if word.islower() and vocabulary.spelling(word) > 4)
    return len(signs) > 1 or signs.total() > 2


def _passages(text: str) -> Iterator[_Passage]:
    """The first use of each run of words that look chemical."""
    words, seen = [word[:_LONGEST_WORD] for word in text.split()], set()
    chemical = set(filter(_looks_chemical, set(words)))
    stop = 0
    for first in (at for at, word in enumerate(words) if word in chemical):
        if first < stop:
            continue
        stop = first + 1
        while stop < min(first + _LONGEST_RUN, len(words)) and words[stop - 1][-1] not in ",;.":
            # A short word may end a name, as in "vitamin C".
            if words[stop] not in chemical and not _SUFFIX.fullmatch(words[stop]):
                break
            stop += 1
        run = " ".join(words[first:stop])
        if (key := run.lower().strip("(),;.")) not in seen:
            seen.add(key)
            before, after = words[max(first - _CONTEXT, 0) : first], words[stop : stop + _CONTEXT]
            yield _Passage(" ".join([*before, ""]), run, " ".join(["", *after]))


@lru_cache(maxsize=50_000)
def _looks_chemical(chunk: str) -> bool:
    vocabulary = shipped_model().vocabulary
    for word in _WORD.findall(chunk):
        label = vocabulary.words.get(key := key_of(word))
        if label[0] != "o" if label else len(key) > 4 and key.islower() and vocabulary.spelling(key) > 0:
            return True
    return chunk.strip("(),;.") in _SYMBOLS or chunk.lower() == "lead"


def _names_in(passage: _Passage) -> Iterator[str]:
    model, word = shipped_model(), passage.run.strip("(),;.").lower()
    # A well-known word needs no model, unless it may begin a longer name, as in "methylene blue".
    if len(word) > 5 and model.vocabulary.words.get(word) == "cc":
        yield word
        if word not in model.vocabulary.names:
            return
    text, first = "".join(passage), len(passage.before)
    for start, end, _ in best_of(guesses_in(text, model), _LIKELY):
        if start < first + len(passage.run) and end > first and (end - start > 2 or text[start:end] in _SYMBOLS):
            yield text[start:end]


def _places(name: str, text: str) -> list[tuple[int, int]]:
    if name in _SYMBOLS:
        return list(places_of(name, text))
    words = shipped_model().vocabulary.words
    if not re.search("[a-z]{4}", name):
        # An acronym must be a well-known one, and not be given another meaning here.
        is_redefined = any(each.short == name for each in definitions(text)) if f"({name}" in text else False
        return list(places_of(name, text)) if words.get(name) == "cc" and name.isupper() and not is_redefined else []
    if _NO_NOUN.fullmatch(name):
        return []
    lower, upper = (list(places_of(case(name[0]) + name[1:], text)) for case in (str.lower, str.upper))
    if not lower and name[0].isalpha() and not any(map(_is_surely_chemical, _WORD.findall(name.lower()))):
        # It always has a capital, as a genus, a person or a place does.
        return []
    return [(start, end) for start, end in lower + upper if not text.startswith(" et al", end)]


def _is_surely_chemical(word: str) -> bool:
    vocabulary = shipped_model().vocabulary
    return vocabulary.words[word][0] != "o" if word in vocabulary.words else vocabulary.spelling(word) > 5


def _abbreviations(text: str, places: list[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    by_end = {end: [Guess(start, end, 1)] for start, end in places}
    for short in {each.short for each in definitions(text) if is_of_a_chemical(each, by_end.get(each.end, []))}:
        yield from places_of(short, text)


def _without_overlaps(places: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """Of two that overlap, the earlier stays, or else the longer."""
    kept: list[tuple[int, int]] = []
    for start, end in sorted(places, key=lambda place: (place[0], -place[1])):
        if not kept or start >= kept[-1][1]:
            kept.append((start, end))
    return kept
