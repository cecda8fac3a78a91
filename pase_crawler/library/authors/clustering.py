"""Cluster over a matrix of distances. Two rows at an infinite distance never share a cluster, even through others."""

from collections.abc import Callable, Hashable, Iterable

import numpy as np

from pase_crawler.library.authors.bags import Numbers, Table

_Linkage = Callable[[Table, Table, float], Table]


def numbered(labels: Iterable[Hashable]) -> Numbers:
    """Number the labels from 0, in order of first appearance."""
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(label, len(numbers)) for label in labels], dtype=np.intp)


def dbscan(distances: Table, radius: float) -> Numbers:
    """DBSCAN in which every point is a core point, since one paper is enough to make an author.

    The nearest neighbours join first, so a "J. Smith" within reach of both John and Jane goes to the nearer.
    """
    return _agglomerate(distances, np.ones(len(distances)), radius, _nearest)


def average_linkage(distances: Table, sizes: Numbers, radius: float) -> Numbers:
    return _agglomerate(distances, sizes, radius, lambda one, other, share: share * one + (1 - share) * other)


def _nearest(one: Table, other: Table, _share: float) -> Table:
    return np.where(np.isinf(one + other), np.inf, np.minimum(one, other))


def _agglomerate(distances: Table, sizes: Iterable[float], radius: float, linkage: _Linkage) -> Numbers:
    """Follow nearest neighbours until two are each other's, and join those. It takes quadratic time."""
    distances, weights = distances.copy(), [float(size) for size in sizes]
    np.fill_diagonal(distances, np.inf)
    labels, waiting, chain = np.arange(len(distances)), list(range(len(distances))), list[int]()
    while chain or waiting:
        chain = chain or [waiting.pop()]
        last = chain[-1]
        nearest = int(distances[last].argmin())
        if distances[last, nearest] > radius:
            chain.pop()
        elif len(chain) > 1 and distances[last, chain[-2]] <= distances[last, nearest]:
            gone, kept = chain.pop(), chain.pop()
            weights[kept] += weights[gone]
            joined = linkage(distances[gone], distances[kept], weights[gone] / weights[kept])
            distances[kept] = distances[:, kept] = joined
            distances[gone] = distances[:, gone] = np.inf
            labels[labels == gone] = kept
            waiting.append(kept)
        else:
            chain.append(nearest)
    return numbered(labels.tolist())
