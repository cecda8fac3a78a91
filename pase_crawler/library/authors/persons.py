"""Group mentions into persons: DBSCAN finds the sure clusters, and a second forest merges them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from pase_crawler.library.authors.bags import Numbers, Table
from pase_crawler.library.authors.block import NameBlock
from pase_crawler.library.authors.clustering import average_linkage, dbscan, numbered
from pase_crawler.library.authors.features import Pairs, cluster_pairs, mention_pairs
from pase_crawler.library.authors.lexicon import FAMILY, shipped_lexicon
from pase_crawler.library.authors.mention import Mention
from pase_crawler.library.authors.names import are_compatible, block_key, spelling
from pase_crawler.library.forest import Forest, shipped_forest

PAIR_FOREST, CLUSTER_FOREST = "authors.pairs", "authors.clusters"
DBSCAN_RADIUS = 0.15
# Clusters are described anew after the safer merges.
MERGE_RADII = (0.35, 0.5)
# Time and memory grow with the square of a block, so a large one asks fewer trees, and a huge one is cut.
_MOST_TREE_VISITS = 60_000_000
_FEWEST_TREES = 8
_LARGEST_BLOCK = 6000
_MOST_BEARERS_JOINED = 3


def disambiguate(mentions: Sequence[Mention]) -> list[int]:
    """A person number for each mention, counted from 0 in order of first appearance."""
    persons = {}
    for rows in _blocks(mentions):
        labels = _cluster([mentions[row] for row in rows]) if len(rows) > 1 else [0]
        persons.update({row: (rows[0], label) for row, label in zip(rows, labels, strict=True)})
    return list(map(int, numbered(persons[row] for row in range(len(mentions)))))


def join_rare_names(mentions: Sequence[Mention], persons: Sequence[int]) -> list[int]:
    """Make one person of the few who write out one rare name alike, though their papers have nothing in common.

    The forests learnt from names that were chosen for having namesakes, and most names in a library have none.
    """
    rows_by_name, joined = defaultdict(list), list(persons)
    for row, mention in enumerate(mentions):
        if (name := spelling(mention.name)).given and FAMILY + name.family not in shipped_lexicon().counts:
            rows_by_name[name.whole].append(row)
    for rows in rows_by_name.values():
        bearers = {joined[row] for row in rows}
        members = [mention for mention, person in zip(mentions, joined, strict=True) if person in bearers]
        may_be_one = (are_compatible(a.name, b.name) and a.title != b.title for a, b in combinations(members, 2))
        if 1 < len(bearers) <= _MOST_BEARERS_JOINED and all(may_be_one):
            joined = [min(bearers) if person in bearers else person for person in joined]
    return joined


def oversized_blocks(mentions: Sequence[Mention]) -> dict[str, int]:
    """The key and size of each block that `disambiguate` cuts into parts, which it never joins."""
    sizes = Counter(block_key(mention.name) for mention in mentions)
    return {key: size for key, size in sizes.items() if size > _LARGEST_BLOCK}


def mention_distances(block: NameBlock, forest: Forest) -> Table:
    return _distances(len(block.years), mention_pairs(block), forest)


def merge_clusters(block: NameBlock, distances: Table, labels: Numbers, forest: Forest) -> Numbers:
    between: Table | None = None
    for radius in MERGE_RADII:
        sizes = np.bincount(labels)
        if len(sizes) == 1:
            break
        # After a round that merged nothing, the distances still hold.
        if between is None or len(sizes) != len(between):
            between = _distances(len(sizes), cluster_pairs(block, distances, labels), forest)
        labels = average_linkage(between, sizes, radius)[labels]
    return labels


def _blocks(mentions: Sequence[Mention]) -> Iterator[list[int]]:
    blocks = defaultdict(list)
    for row, mention in enumerate(mentions):
        blocks[block_key(mention.name)].append(row)
    for rows in blocks.values():
        rows.sort(key=lambda row: (spelling(mentions[row].name).whole, mentions[row].title))
        yield from (rows[start : start + _LARGEST_BLOCK] for start in range(0, len(rows), _LARGEST_BLOCK))


def _cluster(mentions: Sequence[Mention]) -> list[int]:
    block = NameBlock.of(mentions, shipped_lexicon())
    distances = mention_distances(block, shipped_forest(PAIR_FOREST))
    return list(merge_clusters(block, distances, dbscan(distances, DBSCAN_RADIUS), shipped_forest(CLUSTER_FOREST)))


def _distances(count: int, batches: Iterable[Pairs], forest: Forest) -> Table:
    """The chance of being two persons. Pairs that are in no batch are infinitely far apart."""
    affordable_trees = 2 * _MOST_TREE_VISITS // count**2
    forest = replace(forest, roots=forest.roots[: max(affordable_trees, _FEWEST_TREES)])
    distances = np.full((count, count), np.inf, dtype=np.float32)
    for one, other, features in batches:
        distances[one, other] = distances[other, one] = 1 - forest.predict(features)
    np.fill_diagonal(distances, 0)
    return distances
