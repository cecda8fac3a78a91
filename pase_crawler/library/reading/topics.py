"""Compare what people write on, by the words of their titles and abstracts."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from pase_crawler.library.storage.coauthors import Text
from pase_crawler.model.similarity import COMMON_WORDS, words

Profile = dict[str, float]
"""The weight of each stem, scaled to a length of 1."""
_STEM_LETTERS = 6
_LONGEST_TEXT = 2000
_OF_ANY_FIELD = """
also analysis approach based been both but case each effect effects has have however method methods more new not novel
one other our paper present propose proposed results show some studies study such than that them there these they this
those two use used was were which while will within
"""
_STOP_WORDS = COMMON_WORDS | set(_OF_ANY_FIELD.split())


def topic_words(text: str) -> list[str]:
    """The words that can name a topic. Each Chinese or Japanese sign counts as a word."""
    found = dict.fromkeys(words(text[:_LONGEST_TEXT]))
    return [word for word in found if (len(word) > 2 or not word.isascii()) and word not in _STOP_WORDS]


class Topics:
    """TF-IDF vectors of a few works. The IDF is smoothed, so a word that they all have keeps a small weight."""

    def __init__(self, texts: Mapping[int, Text]) -> None:
        self._texts = texts
        stems = {
            work: dict.fromkeys(word[:_STEM_LETTERS] for word in topic_words(" ".join(text)))
            for work, text in texts.items()
        }
        counts = Counter(stem for each in stems.values() for stem in each)
        rarity = {stem: math.log1p(len(texts) / count) for stem, count in counts.items()}
        self.of_work = {work: _scaled({stem: rarity[stem] for stem in each}) for work, each in stems.items()}

    def profile(self, weights: Mapping[int, float]) -> Profile:
        """The weighted sum of several works' vectors."""
        total = defaultdict[str, float](float)
        for work, weight in weights.items():
            for stem, value in self.of_work[work].items():
                total[stem] += weight * value
        return _scaled(total)

    def shared_words(self, works: Mapping[int, float], others: Mapping[int, float]) -> list[str]:
        """The words that both sets have, weightiest first. Titles name topics, so those in both sets' titles lead."""
        one, other = self.profile(works), self.profile(others)
        titled, other_titled = self._in_titles(works), self._in_titles(others)
        printed = titled | other_titled
        shared = sorted(printed.keys() & one.keys() & other.keys(), key=lambda stem: (-one[stem] * other[stem], stem))
        return [
            printed[stem] for stem in sorted(shared, key=lambda stem: stem not in titled or stem not in other_titled)
        ]

    def _in_titles(self, works: Iterable[int]) -> dict[str, str]:
        """A word for each stem."""
        return {word[:_STEM_LETTERS]: word for work in works for word in topic_words(self._texts[work].title)}


def cosine(one: Profile, other: Profile) -> float:
    """From 0 to 1. Profiles have length 1, so it is their dot product."""
    return sum(value * other.get(stem, 0) for stem, value in one.items())


def _scaled(weights: Mapping[str, float]) -> Profile:
    length = math.hypot(*weights.values()) or 1
    return {stem: value / length for stem, value in weights.items()}
