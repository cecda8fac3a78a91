"""Charikar's simhash: 64 bits of a text, of which a small change to the text changes few."""

from hashlib import blake2b
from itertools import pairwise

import numpy as np

from pase_crawler.model.similarity import COMMON_WORDS, words

_FEWEST_PAIRS = 200
_BAND_BITS = 16


def simhash(text: str) -> int | None:
    """Signed, as SQLite stores it. None for a short text, which may be all boilerplate."""
    pairs = set(map(" ".join, pairwise(word for word in words(text) if len(word) > 2 and word not in COMMON_WORDS)))
    if len(pairs) < _FEWEST_PAIRS:
        return None
    digests = b"".join(blake2b(pair.encode(), digest_size=8).digest() for pair in pairs)
    ones = np.unpackbits(np.frombuffer(digests, np.uint8)).reshape(-1, 64).sum(axis=0)
    return int.from_bytes(np.packbits(2 * ones > len(pairs)).tobytes(), signed=True)


def distance(one: int, other: int) -> int:
    """Unrelated texts are about 32 bits apart."""
    return ((one ^ other) % 2**64).bit_count()


def bands(value: int) -> set[str]:
    """Keys of which two hashes share one if they are up to 3 bits apart, and most often if they are up to 6."""
    return {f"simhash {shift} {(value >> shift) % 2**_BAND_BITS}" for shift in range(0, 64, _BAND_BITS)}
