"""Describe a pair of records by numbers that do not depend on their order, their field of study or their source."""

from collections.abc import Sequence
from itertools import compress

from rapidfuzz import fuzz, process
from rapidfuzz.distance import Indel, LCSseq, Postfix, Prefix

from pase_crawler.library.duplicates.profiles import Profile
from pase_crawler.model.venues import UNKNOWN, compare_venues

_YEARS_TO_PUBLISH = 3
_TYPO_SIMILARITY = 78


def describe(one: Profile, other: Profile) -> list[float]:
    short, long = sorted((one, other), key=lambda record: (len(record.title), record.text, record.words))
    return [
        *_letters(short, long),
        *_words(short, long),
        *_authors(short, long),
        *compare_venues(one.venue, other.venue),
        year_gap(one, other),
        one.first_page == other.first_page if one.first_page and other.first_page else UNKNOWN,
    ]


def year_gap(one: Profile, other: Profile) -> int:
    if not (one.year and other.year):
        return UNKNOWN
    gap = abs(one.year - other.year)
    return UNKNOWN if (one.is_preprint or other.is_preprint) and 0 < gap <= _YEARS_TO_PUBLISH else min(gap, 6)


def _letters(short: Profile, long: Profile) -> list[float]:
    size = len(short.title) or 1
    return [
        Indel.normalized_similarity(short.title, long.title),
        fuzz.partial_ratio(short.title, long.title, score_cutoff=60),
        LCSseq.similarity(short.title, long.title) / size,
        Prefix.similarity(short.title, long.title) / size,
        Postfix.similarity(short.title, long.title) / size,
        Indel.normalized_similarity(short.title, long.main_title),
        min(size, 50),
        size / (len(long.title) or 1),
    ]


def _words(short: Profile, long: Profile) -> list[float]:
    """Words that only one title has. At its edges they are often debris; inside they tend to change the subject."""
    lost, added = _missing(short.words, long.words, long.title), _missing(long.words, short.words, short.title)
    foreign = [_count_foreign(short, lost, long), _count_foreign(long, added, short)]
    return [
        sum(lost) / (len(lost) or 1),
        sum(added) / (len(added) or 1),
        *foreign,
        min(foreign),
        _count_inside(lost) + _count_inside(added),
        min(len(lost) - sum(lost), 8),
    ]


def _missing(wanted: Sequence[str], others: Sequence[str], text: str) -> list[bool]:
    """For each word, whether the others lack it even with a typo, and `text` does not have it run together."""
    return [
        not (
            word in others
            or ((len(word) > 2 or not word.isascii()) and word in text)
            or (len(word) > 3 and process.extractOne(word, others, scorer=fuzz.ratio, score_cutoff=_TYPO_SIMILARITY))
        )
        for word in wanted
    ]


def _count_foreign(record: Profile, missing: list[bool], other: Profile) -> int:
    """The missing words that are not in another field of `other` either."""
    return sum(len(word) < 3 or word not in other.text for word in compress(record.words, missing))


def _count_inside(missing: list[bool]) -> int:
    """The missing words between the first and the last that are found."""
    found = [at for at, is_missing in enumerate(missing) if not is_missing]
    return sum(missing[found[0] : found[-1]]) if found else 0


def _authors(one: Profile, other: Profile) -> list[float]:
    if not (one.surnames and other.surnames):
        return [UNKNOWN] * 6
    mine, theirs = surnames_found(one, other), surnames_found(other, one)
    return [
        *sorted((sum(mine) / len(mine), sum(theirs) / len(theirs))),
        mine[0] + theirs[0],
        min(max(sum(mine), sum(theirs)), 4),
        min(mine.count(False), theirs.count(False)),
        min(len(mine), len(theirs), 4),
    ]


def surnames_found(record: Profile, other: Profile) -> list[bool]:
    """For each author of `record`, whether `other` names them."""
    return [not is_missing for is_missing in _missing(record.surnames, other.surnames, other.byline + other.title)]
