"""How likely two records, or two groups of records, are to be one work."""

from collections.abc import Iterable, Sequence
from itertools import product
from statistics import fmean

from rapidfuzz import fuzz

from pase_crawler.library.duplicates.features import describe, surnames_found, year_gap
from pase_crawler.library.duplicates.marks import are_opposites
from pase_crawler.library.duplicates.profiles import Profile
from pase_crawler.library.forest import Forest, shipped_forest
from pase_crawler.model.same_work import (
    AGREES,
    Comparison,
    fill_same_pages,
    has_distinctive_title,
    is_placed,
    share_place,
    what_parts,
)
from pase_crawler.model.venues import compare_venues

THRESHOLD = 0.35
_DOUBTFUL = 0.25
# Above any probability, so that identifiers are followed first.
_IDENTIFIED = 2.0
_SAME_PRINT = 1.5
_MIN_TITLE_SIMILARITY = 55
_SURE_TITLE_SIMILARITY = 90

Pair = tuple[Profile, Profile]


class Scorer:
    """Scores pairs and groups by rules and by the forest, and caches the scores of pairs."""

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
        if shared := [(a, b) for a, b in pairs if a.identifiers & b.identifiers]:
            return 0 if all(what_parts(a.record, b.record) for a, b in shared) else _IDENTIFIED
        if any(what_parts(a.record, b.record) for a, b in pairs):
            return 0
        if any(a.marks.labels_differ(b.marks) and _differ_little(a, b) for a, b in pairs):
            return 0
        if any(_is_same_print(*pair) for pair in pairs):
            return _SAME_PRINT
        if all(_has_unsure_title(*pair) for pair in pairs):
            return 0
        titled = [(a, b) for a, b in pairs if a.title and b.title]
        scored = list(zip(titled, self.pairs(titled), strict=True))
        subsets = (
            [score for _, score in scored],
            [score for (a, b), score in scored if a.year and b.year],
            [score for (a, b), score in scored if a.surnames and b.surnames],
        )
        return min(map(fmean, filter(None, subsets)), default=0)


def doubt_about(one: Profile, other: Profile, score: float) -> str | None:
    """For records that were kept apart: the field that a person should look at, if they may yet be one work."""
    if _identifiers_differ(one, other):
        is_alike = one.title and one.title == other.title and not one.marks.is_rubric
        field = "doi" if _any_differ([(one.doi, other.doi)]) else "arxiv_id"
        return field if is_alike and not _are_by_other_people(one, other) else None
    if score >= _DOUBTFUL or share_place(one.record, other.record):
        return what_parts(one.record, other.record) or ("title" if one.title != other.title else "details")
    return None


def needs_model(one: Profile, other: Profile) -> bool:
    return _by_rule(one, other) is None


def _by_rule(one: Profile, other: Profile) -> float | None:
    """The score that a fixed rule gives the pair, or None if the model must decide."""
    if _identifiers_differ(one, other) or _share_only_a_volume(one, other):
        return 0
    if one.identifiers & other.identifiers:
        return _IDENTIFIED
    if _is_same_print(one, other):
        return _SAME_PRINT
    if not _titles_resemble(one, other) or _titles_contradict(one, other):
        return 0
    if _are_by_other_people(one, other):
        return 0
    if (one.marks.is_rubric or other.marks.is_rubric) and not _is_same_item(one, other):
        return 0
    return None


def _is_same_print(one: Profile, other: Profile) -> bool:
    """One place in a journal makes up for a translated title, or for garbled names."""
    if not share_place(one.record, other.record):
        return False
    if one.title == other.title:
        compared = Comparison(one.record, other.record)
        return AGREES in (compared.authors(among_first=1), compared.page_range())
    return fill_same_pages(one.record, other.record) and one.marks.roles - {"sequel"} == other.marks.roles - {"sequel"}


def _has_unsure_title(one: Profile, other: Profile) -> bool:
    """A database copies titles faithfully, so other words mean another work, unless the pages show that they do not.

    Records without a place are left to the model: they are mostly parsed references, whose titles are full of debris.
    """
    short, long = sorted((one, other), key=lambda each: len(each.title))
    compared = Comparison(short.record, long.record)
    is_anonymous = not (one.surnames or other.surnames or one.venue or other.venue)
    if not short.title or not (is_anonymous or is_placed(one.record) or is_placed(other.record)):
        return False
    if compared.page_range() is AGREES or compared.title(subtitle_optional=not is_anonymous) is AGREES:
        return False
    if has_distinctive_title(short.record) and short.title in long.title:
        return not (long.title.startswith(short.title) or compared.first_page() is AGREES)
    least = _SURE_TITLE_SIMILARITY - 10 * (compared.first_page() is AGREES)
    return is_anonymous or fuzz.ratio(one.title, other.title) < least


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
        fuzz.ratio(one.title, other.title) >= _MIN_TITLE_SIMILARITY
        or 2 * len(set(one.words).intersection(other.words)) > min(len(one.words), len(other.words))
        or one.title[:20] in other.title
        or other.title[:20] in one.title
    )


def _titles_contradict(one: Profile, other: Profile) -> bool:
    return one.title != other.title and (one.marks.contradict(other.marks) or are_opposites(one.words, other.words))


def _differ_little(one: Profile, other: Profile) -> bool:
    """Whether the titles are nearly equal. A number that then differs is part of them, and no stray page."""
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
