"""Find the few records that are worth comparing with a record."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from zlib import crc32

from pase_crawler.library.duplicates.profiles import Profile, profile
from pase_crawler.model.citation import Citation
from pase_crawler.model.numbering import numbers_in, page_ranges

_KEY_WORDS = 3
_STEM = 5
_DISTINCTIVE_LETTERS = 28
_SHINGLE = 10
_WINDOW = 4
_MAX_BLOCK = 60
_NEIGHBOURS = 8


def blocking_keys(record: Citation) -> set[str]:
    """At most seven keys besides the identifiers and the place. Two records of one work nearly always share one."""
    return _keys(profile(record))


def _keys(record: Profile) -> set[str]:
    keys = set(record.identifiers)
    volumes, pages = numbers_in(record.record.volume), page_ranges(record.record.pages)
    if volumes and pages:
        keys.update(f"page:{surname}:{min(volumes)}:{pages[0].first}" for surname in record.surnames[:1])
    if not record.title:
        return keys
    if record.marks.is_rubric:
        return keys | {f"rubric:{record.title}:{min(record.surnames, default='')}:{record.year}"}
    # CiteSeerX's keys: the title's start, with and without its first word, and each of the first two surnames.
    stems = [word[:_STEM] for word in record.words]
    offsets = (0, 1) if len(stems) > _KEY_WORDS else (0,)
    starts = ("".join(stems[at : at + _KEY_WORDS]) for at in offsets)
    keys.update(f"name:{surname}:{start}" for start in starts for surname in record.surnames[:2])
    keys.update(f"tail:{surname}:{record.title[-_SHINGLE:]}" for surname in record.surnames[:1])
    # These two hold where the authors are missing or in another order.
    return keys | {f"start:{record.title[:_DISTINCTIVE_LETTERS]}", f"end:{record.title[-_DISTINCTIVE_LETTERS:]}"}


def candidate_pairs(records: Sequence[Profile]) -> Iterator[tuple[int, int]]:
    """The positions of likely duplicates, the lower first: a bounded number for each record, some of them twice."""
    return chain(_pairs_by_key(records), _pairs_by_fragments(records))


def _pairs_by_key(records: Sequence[Profile]) -> Iterator[tuple[int, int]]:
    for block in _blocks(records, _keys):
        # Sorting puts the likeliest side by side, so that even a huge block costs little for each record.
        block.sort(key=lambda at: (records[at].surnames[:1], records[at].year or 0, records[at].text))
        for place, at in enumerate(block):
            yield from ((min(at, near), max(at, near)) for near in block[place + 1 : place + 1 + _WINDOW])


def _pairs_by_fragments(records: Sequence[Profile]) -> Iterator[tuple[int, int]]:
    """Each record with those that share most of its rare fragments."""
    rare_blocks: list[list[list[int]]] = [[] for _ in records]
    for block in _blocks(records, _fragments):
        if len(block) <= _MAX_BLOCK:
            for at in block:
                rare_blocks[at].append(block)
    for at, blocks in enumerate(rare_blocks):
        nearest = Counter(chain.from_iterable(blocks)).most_common(_NEIGHBOURS + 1)
        yield from ((min(at, near), max(at, near)) for near, shared in nearest if near != at and shared > 1)


def _blocks(records: Sequence[Profile], keys: Callable[[Profile], Iterable[str]]) -> list[list[int]]:
    blocks = defaultdict[str, list[int]](list)
    for at, record in enumerate(records):
        for key in sorted(keys(record)):
            blocks[key].append(at)
    return [block for block in blocks.values() if len(block) > 1]


def _fragments(record: Profile) -> set[str]:
    """A fixed third of the title's runs of letters, which survive lost spaces, and its words with surnames."""
    runs = (record.title[at : at + _SHINGLE] for at in range(len(record.title) - _SHINGLE + 1))
    named = {f"{surname}:{word[:_STEM]}" for surname in record.surnames[:2] for word in record.words[:8]}
    return named | {run for run in runs if crc32(run.encode()) % 3 == 0}
