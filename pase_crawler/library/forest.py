"""Evaluate a forest of decision trees that ships as plain arrays, so that no pickle is ever loaded."""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from io import BytesIO

import numpy as np
from numpy.typing import ArrayLike, NDArray

_ROWS_AT_ONCE = 2048


@dataclass(frozen=True)
class Forest:
    """The nodes of all trees are numbered through. Both children of a leaf are the leaf itself."""

    roots: NDArray[np.int32]
    feature: NDArray[np.int32]
    threshold: NDArray[np.float32]
    children: NDArray[np.int32]
    """For each node, the child for values up to the threshold, and the one for those above."""
    value: NDArray[np.float32]
    depth: NDArray[np.int32]

    def predict(self, rows: ArrayLike) -> NDArray[np.float32]:
        """For each row of features, the mean of the leaves that it reaches."""
        table = np.asarray(rows, dtype=np.float32)
        parts = [self._predict(table[start : start + _ROWS_AT_ONCE]) for start in range(0, len(table), _ROWS_AT_ONCE)]
        return np.concatenate(parts) if parts else np.zeros(0, dtype=np.float32)

    def _predict(self, table: NDArray[np.float32]) -> NDArray[np.float32]:
        nodes = np.tile(self.roots, (len(table), 1))
        values, children = table.ravel(), self.children.ravel()
        row_starts = np.arange(0, table.size, table.shape[1], dtype=np.int32)[:, None]
        for _ in range(int(self.depth)):
            is_above = values.take(row_starts + self.feature.take(nodes)) > self.threshold.take(nodes)
            nodes = children.take(2 * nodes + is_above)
        means: NDArray[np.float32] = self.value.take(nodes).mean(axis=1)
        return means


@cache
def shipped_forest(name: str) -> Forest:
    return Forest(**np.load(BytesIO((files("pase_crawler") / "trained" / f"{name}.npz").read_bytes())))
