"""Weighted sets of terms, a row for each mention or cluster, and their overlaps. Memory grows with the terms held."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.intp]
Table = NDArray[np.float32]


@dataclass(frozen=True)
class Bags:
    """An entry for each term of each row, sorted by term. Each term belongs to one field, such as the title."""

    row_count: int
    field_count: int
    terms: Numbers
    rows: Numbers
    fields: Numbers
    weights: NDArray[np.float64]

    @classmethod
    def of(cls, rows: Sequence[Sequence[Mapping[str, float]]]) -> "Bags":
        """Each row has, for each field, the weights of its terms."""
        numbers: dict[tuple[int, str], int] = {}
        entries = [
            (numbers.setdefault((field, term), len(numbers)), row, field, weight)
            for row, bags in enumerate(rows)
            for field, bag in enumerate(bags)
            for term, weight in bag.items()
        ]
        table = np.array(entries, dtype=np.float64).reshape(-1, 4)
        table = table[table[:, 0].argsort(kind="stable")]
        terms, owners, fields = table[:, :3].T.astype(np.intp)
        return cls(len(rows), len(rows[0]), terms, owners, fields, table[:, 3])

    def pooled(self, labels: Numbers) -> "Bags":
        """A row for each label. A term that recurs gains weight, but less each time."""
        count = int(labels.max()) + 1
        keys, first, repeats = np.unique(self.terms * count + labels[self.rows], return_index=True, return_counts=True)
        weights = self.weights[first] * (1 + np.log(repeats))
        return Bags(count, self.field_count, keys // count, keys % count, self.fields[first], weights)

    @cached_property
    def lengths(self) -> Table:
        """By row and field."""
        squares = np.bincount(
            self.rows * self.field_count + self.fields, self.weights**2, self.row_count * self.field_count
        )
        return np.sqrt(squares).reshape(self.row_count, self.field_count).astype(np.float32)

    def products(self, start: int, stop: int) -> Table:
        """The dot products of these rows with every later row: by row, other row and field."""
        mine = np.flatnonzero((self.rows >= start) & (self.rows < stop))
        # Each entry meets those that follow it with the same term, which are of later rows.
        counts = self.terms.searchsorted(self.terms[mine], "right") - mine - 1
        theirs = np.repeat(mine + 1 - (counts.cumsum() - counts), counts) + np.arange(counts.sum())
        mine = np.repeat(mine, counts)
        cells = ((self.rows[mine] - start) * self.row_count + self.rows[theirs]) * self.field_count + self.fields[mine]
        shape = (stop - start, self.row_count, self.field_count)
        sums = np.bincount(cells, self.weights[mine] * self.weights[theirs], shape[0] * shape[1] * shape[2])
        return sums.reshape(shape).astype(np.float32)
