"""What the forests see of a pair of mentions, or of a pair of clusters of mentions."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from pase_crawler.library.authors.bags import Bags, Numbers, Table
from pase_crawler.library.authors.block import FIELDS, TRAITS, NameBlock, unit_rows

PAIR_FEATURES = (
    *(f"{field}_{measure}" for measure in ("shared", "cosine", "least") for field in FIELDS),
    *(f"{trait}_{end}" for end in ("low", "high") for trait in TRAITS),
    *("topic", "year_gap"),
)
CLUSTER_FEATURES = (
    *PAIR_FEATURES,
    *("mean_distance", "least_distance"),
    *(
        f"{trait}_{end}"
        for end in ("low", "high")
        for trait in ("size", "share", "rivals", "behind_best", "ahead_of_rivals")
    ),
)
UNKNOWN = -1
_PAIRS_AT_ONCE = 100_000


class Pairs(NamedTuple):
    one: Numbers
    other: Numbers
    features: Table


def mention_pairs(block: NameBlock) -> Iterator[Pairs]:
    """Each pair that may be one person, with its `PAIR_FEATURES`, in batches of bounded size."""
    count = len(block.years)
    step = max(_PAIRS_AT_ONCE // count, 1)
    for start in range(0, count, step):
        stop = min(start + step, count)
        one, other = np.nonzero(np.triu(~block.conflicts[start:stop], start + 1))
        shared = block.bags.products(start, stop)[one, other]
        topic = (block.topics[start:stop] @ block.topics.T)[one, other]
        one = one + start
        year_gap = np.nan_to_num(np.abs(block.years[one] - block.years[other]), nan=UNKNOWN)
        traits = _low_and_high(block.traits[one], block.traits[other])
        yield Pairs(one, other, np.column_stack([*_overlaps(block.bags, shared, one, other), *traits, topic, year_gap]))


def cluster_pairs(block: NameBlock, distances: Table, labels: Numbers) -> Iterator[Pairs]:
    """Each pair of clusters that may be one person, with its `CLUSTER_FEATURES`."""
    sizes = np.bincount(labels).astype(np.float32)
    mean = _by_cluster(np.add, _by_cluster(np.add, distances, labels).T, labels) / np.outer(sizes, sizes)
    least = _by_cluster(np.minimum, _by_cluster(np.minimum, distances, labels).T, labels)
    np.fill_diagonal(mean, np.inf)
    pooled = NameBlock(
        block.bags.pooled(labels),
        unit_rows(_by_cluster(np.add, block.topics, labels)),
        _mean_years(block.years, labels),
        _by_cluster(np.add, block.traits, labels) / sizes[:, None],
        np.isinf(mean),
    )
    rivals = (~pooled.conflicts).sum(axis=1, dtype=np.float32)
    best, usual = mean.min(axis=1), mean.sum(axis=1, where=~pooled.conflicts) / rivals.clip(1)
    traits = np.column_stack([sizes, sizes / pooled.traits[:, TRAITS.index("namesakes")], rivals])
    for one, other, features in mention_pairs(pooled):
        own = mean[one, other]
        sides = (np.column_stack([traits[side], own - best[side], usual[side] - own]) for side in (one, other))
        yield Pairs(one, other, np.column_stack([features, own, least[one, other], *_low_and_high(*sides)]))


def _low_and_high(one: Table, other: Table) -> list[Table]:
    """So that the order of a pair does not matter."""
    return [np.minimum(one, other), np.maximum(one, other)]


def _by_cluster(function: np.ufunc, table: Table, labels: Numbers) -> Table:
    sizes = np.bincount(labels)
    reduced: Table = function.reduceat(table[labels.argsort(kind="stable")], sizes.cumsum() - sizes)
    return reduced


def _mean_years(years: Table, labels: Numbers) -> Table:
    known = np.bincount(labels, ~np.isnan(years))
    return (np.bincount(labels, np.nan_to_num(years)) / np.where(known, known, np.nan)).astype(np.float32)


def _overlaps(bags: Bags, shared: Table, one: Numbers, other: Numbers) -> list[Table]:
    mine, theirs = bags.lengths[one], bags.lengths[other]
    least = np.minimum(mine, theirs)
    return [shared, np.where(least > 0, shared / (mine * theirs).clip(1e-9), UNKNOWN), least]
