"""The library's vectors in a Faiss index. It is kept in memory, and is the same for both databases.

It compares the query with every vector, so it misses nothing, and there is no file to keep in step with the database.
"""

import threading
from collections.abc import Collection, Sequence
from functools import lru_cache
from itertools import chain
from typing import Any

import faiss
import numpy as np

from pase_crawler.library.semantic.embedder import SPREAD
from pase_crawler.library.storage import vectors
from pase_crawler.library.storage.database import Database


class VectorIndex:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._index: Any = None
        self._last: tuple[int, bytes] | None = None
        self._counted: tuple[object, int] = None, 0

    def count_unembedded(self, database: Database) -> int:
        """Counting reads every document, so the count is kept until a document or a vector is added."""
        if (counted := self._counted)[0] != (state := vectors.state(database)):
            self._counted = counted = state, vectors.count_unembedded(database)
        return counted[1]

    def nearest(
        self, database: Database, vector: bytes, count: int, among: Collection[int] | None = None
    ) -> dict[int, float]:
        """The vectors' ids and cosines, nearest first. Some may have been deleted since they were read."""
        # One query keeps one thread busy, and the others would only spin. The setting is each thread's own.
        faiss.omp_set_num_threads(1)
        options: Any = faiss.SearchParameters()
        if among is not None:
            options.sel = faiss.IDSelectorBatch(np.fromiter(among, np.int64))
        with self._lock:
            self._catch_up(database)
            products, ids = self._index.search(_as_rows([vector]), count, params=options)
        cosines = (products[0] / (SPREAD**2 * len(vector))).clip(max=1)
        return {number: cosine for number, cosine in zip(ids[0].tolist(), cosines.tolist(), strict=True) if number >= 0}

    def _catch_up(self, database: Database) -> None:
        """If the last vector that was read is gone, the library may be another, so all are read again."""
        batches = vectors.from_id(database, self._last[0] if self._last else 0)
        first = next(batches, [])
        if self._last and first[:1] != [self._last]:
            self._index = self._last = None
            self._catch_up(database)
            return
        for batch in filter(None, chain([first[bool(self._last) :]], batches)):
            ids, codes = zip(*batch, strict=True)
            self._index = self._index or _new_index(len(codes[0]))
            self._index.add_with_ids(_as_rows(codes), np.array(ids, np.int64))
            self._last = batch[-1]


def index_of(database: Database) -> VectorIndex:
    return _index_at(database.place.url or str(database.folder), vectors.state(database)[0])


@lru_cache(maxsize=2)
def _index_at(_address: str, _name: str) -> VectorIndex:
    return VectorIndex()


def _new_index(size: int) -> Any:
    as_they_are = faiss.ScalarQuantizer.QT_8bit_direct_signed
    return faiss.IndexIDMap(faiss.IndexScalarQuantizer(size, as_they_are, faiss.METRIC_INNER_PRODUCT))


def _as_rows(codes: Sequence[bytes]) -> Any:
    return np.frombuffer(b"".join(codes), np.int8).reshape(len(codes), -1).astype(np.float32)
