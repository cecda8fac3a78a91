"""Turn scikit-learn's forests into the arrays that ship."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pase_crawler.library.forest import Forest

_MODELS = Path(__file__).parents[1] / "pase_crawler" / "trained"


def as_forest(classifier: Any) -> Forest:
    """A fitted forest of two classes. The result predicts the probability of the second."""
    trees = [estimator.tree_ for estimator in classifier.estimators_]
    roots = np.cumsum([0, *(tree.node_count for tree in trees[:-1])])
    children = []
    for root, tree in zip(roots, trees, strict=True):
        own = np.stack([tree.children_left, tree.children_right], axis=1)
        children.append(root + np.where(own < 0, np.arange(tree.node_count)[:, None], own))
    shares = np.concatenate([tree.value[:, 0, :] for tree in trees])
    return Forest(
        roots=roots.astype(np.int32),
        feature=np.concatenate([tree.feature for tree in trees]).clip(0).astype(np.int32),
        threshold=_rounded_down(np.concatenate([tree.threshold for tree in trees])),
        children=np.concatenate(children).astype(np.int32),
        value=(shares[:, 1] / shares.sum(axis=1)).astype(np.float32),
        depth=np.array(max(tree.max_depth for tree in trees), dtype=np.int32),
    )


def _rounded_down(thresholds: NDArray[np.float64]) -> NDArray[np.float32]:
    """A threshold between two neighbouring 32-bit values must not be rounded onto the upper one."""
    nearest = thresholds.astype(np.float32)
    return np.where(nearest > thresholds, np.nextafter(nearest, np.float32(-np.inf)), nearest)


def save_forest(forest: Forest, name: str) -> Path:
    np.savez_compressed(path := _MODELS / f"{name}.npz", **asdict(forest))
    return path
