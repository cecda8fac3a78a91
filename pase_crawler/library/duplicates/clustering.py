"""Join records into works: a whole list at once, or one record to the works that a library has."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import NamedTuple, TypeVar

from pase_crawler.library.duplicates.blocking import candidate_pairs
from pase_crawler.library.duplicates.profiles import Profile, profile
from pase_crawler.library.duplicates.scoring import THRESHOLD, Scorer, doubt_about
from pase_crawler.model.citation import BadRecord, Citation

K = TypeVar("K")
_Scores = dict[tuple[int, int], float]

_REPRESENTATIVES = 5
_MAX_REPRESENTATIVES = 8
_PAIRS_AT_ONCE = 20_000


class Doubt(NamedTuple):
    """Two records, by their positions, that were kept apart and may yet be one work."""

    one: int
    other: int
    differs_in: str


def cluster_with_doubts(records: Sequence[Citation | BadRecord]) -> tuple[list[int], list[Doubt]]:
    """`cluster`, and for any two clusters at most one doubt, about their likeliest pair."""
    # An empty citation matches nothing.
    profiles, scorer = [profile(one if isinstance(one, Citation) else Citation()) for one in records], Scorer()
    scores = _scores(profiles, scorer)
    numbers = _join(profiles, scores, scorer, THRESHOLD)
    doubts: dict[frozenset[int], Doubt] = {}
    for (one, other), score in scores.items():
        works = frozenset((numbers[one], numbers[other]))
        if len(works) == 2 and works not in doubts and (field := doubt_about(profiles[one], profiles[other], score)):
            doubts[works] = Doubt(one, other, field)
    return numbers, sorted(doubts.values())


def cluster(records: Sequence[Citation]) -> list[int]:
    """A number for each record, counted from 0 in the order of each work's first record."""
    return cluster_profiles([profile(record) for record in records], Scorer(), THRESHOLD)


def cluster_profiles(records: Sequence[Profile], scorer: Scorer, threshold: float) -> list[int]:
    return _join(records, _scores(records, scorer), scorer, threshold)


def _join(records: Sequence[Profile], scores: _Scores, scorer: Scorer, threshold: float) -> list[int]:
    """The surest pairs come first, and each joins its two groups only if they agree as wholes."""
    parents = list(range(len(records)))
    representatives = [[record] for record in records]

    def root(at: int) -> int:
        while parents[at] != at:
            parents[at] = parents[parents[at]]
            at = parents[at]
        return at

    for pair in (pair for pair, score in scores.items() if score >= threshold):
        one, other = sorted(map(root, pair))
        if one != other and scorer.groups(representatives[one], representatives[other]) >= threshold:
            parents[other] = one
            representatives[one] = _representatives(representatives[one] + representatives[other])
    numbers: dict[int, int] = {}
    return [numbers.setdefault(root(at), len(numbers)) for at in range(len(records))]


def _scores(records: Sequence[Profile], scorer: Scorer) -> _Scores:
    """The scores of the candidate pairs, the likeliest first."""
    pairs = sorted(set(candidate_pairs(records)))
    scored: _Scores = {}
    for start in range(0, len(pairs), _PAIRS_AT_ONCE):
        batch = pairs[start : start + _PAIRS_AT_ONCE]
        scores = scorer.pairs([(records[one], records[other]) for one, other in batch])
        scored.update(zip(batch, scores, strict=True))
    return dict(sorted(scored.items(), key=lambda item: -item[1]))


def matching_clusters(record: Citation, candidates: Mapping[K, Sequence[Citation]]) -> list[K]:
    """The clusters that `record` belongs to, best first. Several are returned only if they are one work."""
    if not candidates:
        return []
    scorer, joined = Scorer(), [profile(record)]
    groups = {key: _representatives([profile(member) for member in members]) for key, members in candidates.items()}
    # One call of the model for all pairs is much quicker than one for each cluster.
    scorer.pairs([pair for group in groups.values() for pair in product(joined, group)])
    scores = {key: scorer.groups(joined, group) for key, group in groups.items()}
    matches = []
    for key in sorted(groups, key=lambda key: -scores[key]):
        if scores[key] >= THRESHOLD and scorer.groups(joined, groups[key]) >= THRESHOLD:
            matches.append(key)
            joined = _representatives(joined + groups[key])
    return matches


def _representatives(members: list[Profile]) -> list[Profile]:
    """The fullest few records of a group, and a few more that have an identifier, a label or a field that they lack."""
    if len(members) <= _REPRESENTATIVES:
        return members
    ranked = sorted(members, key=lambda one: (not one.title, not one.year, not one.surnames, not one.venue))
    chosen = ranked[:_REPRESENTATIVES]
    known = set[object]().union(*map(_distinguishing_values, chosen))
    for member in sorted(
        ranked[_REPRESENTATIVES:], key=lambda one: (not one.doi, not one.arxiv_id, not one.identifiers)
    ):
        if len(chosen) < _MAX_REPRESENTATIVES and not _distinguishing_values(member) <= known:
            chosen.append(member)
            known |= _distinguishing_values(member)
    return chosen


def _distinguishing_values(record: Profile) -> set[object]:
    given = (field for field in ("volume", "issue", "pages") if getattr(record.record, field))
    return {*record.identifiers, *record.marks.labels, *given}
