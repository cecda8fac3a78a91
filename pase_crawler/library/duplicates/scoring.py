"""How likely two records, or two groups of records, are to be one work."""

from collections.abc import Iterable, Sequence
from itertools import product
from statistics import fmean

from rapidfuzz import fuzz

from pase_crawler.library.duplicates.features import describe, surnames_found, year_gap
from pase_crawler.library.duplicates.marks import are_opposites
from pase_crawler.library.duplicates.profiles import Profile
from pase_crawler.library.duplicates.venues import compare_venues
from pase_crawler.library.forest import Forest, shipped_forest

THRESHOLD = 0.35
# Above any probability, so that identifiers are followed first.
_IDENTIFIED = 2.0
_MIN_TITLE_LIKENESS = 55

Pair = tuple[Profile, Profile]


class Scorer:
    """Remembers the pairs that it has judged."""

    def __init__(self, forest: Forest | None = None) -> None:
        self._forest = forest or shipped_forest("duplicates")
        self._known: dict[Pair, float] = {}

    def pairs(self, pairs: Sequence[Pair]) -> list[float]:
        ruled = {pair: _by_rule(*pair) for pair in pairs if pair not in self._known}
        self._known.update((pair, score) for pair, score in ruled.items() if score is not None)
        if open_pairs := [pair for pair, score in ruled.items() if score is None]:
            scores = self._forest.predict([describe(*pair) for pair in open_pairs])
            self._known.update(zip(open_pairs, scores.tolist(), strict=True))
        return [self._known[pair] for pair in pairs]

    def groups(self, one: Sequence[Profile], other: Sequence[Profile]) -> float:
        """The mean over pairs. Those that both give a year, or authors, must agree by themselves.

        Otherwise vague records, which fit any version of a work, would outvote the ones that tell versions apart.
        """
        pairs = list(product(one, other))
        if any(_identifiers_differ(*pair) or _share_only_a_volume(*pair) for pair in pairs):
            return 0
        if any(a.identifiers & b.identifiers for a, b in pairs):
            return _IDENTIFIED
        if any(a.marks.labels_differ(b.marks) and _differ_little(a, b) for a, b in pairs):
            return 0
        titled = [(a, b) for a, b in pairs if a.title and b.title]
        scored = list(zip(titled, self.pairs(titled), strict=True))
        panels = (
            [score for _, score in scored],
            [score for (a, b), score in scored if a.year and b.year],
            [score for (a, b), score in scored if a.surnames and b.surnames],
        )
        return min(map(fmean, filter(None, panels)), default=0)


def needs_model(one: Profile, other: Profile) -> bool:
    return _by_rule(one, other) is None


def _by_rule(one: Profile, other: Profile) -> float | None:
    """None where no rule decides."""
    if _identifiers_differ(one, other) or _share_only_a_volume(one, other):
        return 0
    if one.identifiers & other.identifiers:
        return _IDENTIFIED
    if not _titles_resemble(one, other) or _titles_contradict(one, other):
        return 0
    if _are_by_other_people(one, other):
        return 0
    if (one.marks.is_rubric or other.marks.is_rubric) and not _is_same_item(one, other):
        return 0
    return None


def _identifiers_differ(one: Profile, other: Profile) -> bool:
    return _any_differ(((one.doi, other.doi), (one.arxiv_id, other.arxiv_id)))


def _share_only_a_volume(one: Profile, other: Profile) -> bool:
    """The chapters of a book, and the abstracts of a meeting, are often all given its DOI."""
    if not (one.identifiers & other.identifiers and one.title and other.title) or _titles_resemble(one, other):
        return False
    are_strangers = one.surnames and other.surnames and not any(surnames_found(one, other))
    return bool(are_strangers) or _any_differ([(one.first_page, other.first_page)])


def _any_differ(values: Iterable[tuple[str | None, str | None]]) -> bool:
    return any(mine and theirs and mine != theirs for mine, theirs in values)


def _titles_resemble(one: Profile, other: Profile) -> bool:
    if not (one.title and other.title):
        return False
    return (
        fuzz.ratio(one.title, other.title) >= _MIN_TITLE_LIKENESS
        or 2 * len(set(one.words).intersection(other.words)) > min(len(one.words), len(other.words))
        or one.title[:20] in other.title
        or other.title[:20] in one.title
    )


def _titles_contradict(one: Profile, other: Profile) -> bool:
    return one.title != other.title and (one.marks.contradict(other.marks) or are_opposites(one.words, other.words))


def _differ_little(one: Profile, other: Profile) -> bool:
    """Then a number that differs is meant, and is not debris such as a page."""
    return len(set(one.words).symmetric_difference(other.words)) <= 2


def _are_by_other_people(one: Profile, other: Profile) -> bool:
    """A lone name may be a parser's debris, so it counts only where the years differ too."""
    if min(len(one.surnames), len(other.surnames)) < (1 if year_gap(one, other) > 0 else 2):
        return False
    return not any(surnames_found(one, other) + surnames_found(other, one))


def _is_same_item(one: Profile, other: Profile) -> bool:
    """A title such as "Editorial" says nothing, so all else must be there and agree."""
    if not (one.year and one.year == other.year and one.surnames and other.surnames):
        return False
    return (
        all(surnames_found(one, other) + surnames_found(other, one))
        and compare_venues(one.venue, other.venue).high > 0.5
        and not _any_differ([(one.first_page, other.first_page)])
    )
