"""Tell which bibliographic records describe one work."""

from collections.abc import Mapping, Sequence
from typing import TypeVar

from pase_crawler.citations.model import Citation
from pase_crawler.citations.repeats import group_repeats
from pase_crawler.similarity import squash

K = TypeVar("K")


def blocking_keys(record: Citation) -> set[str]:
    return set(filter(None, (record.doi, record.arxiv_id, squash(record.title))))


def matching_clusters(record: Citation, candidates: Mapping[K, Sequence[Citation]]) -> list[K]:
    return [key for key, members in candidates.items() if any(len(group_repeats([m, record])) == 1 for m in members)][:1]


def cluster(records: Sequence[Citation]) -> list[int]:
    works = group_repeats(records)
    numbers = {id(record): at for at, work in enumerate(works) for record in getattr(work, "records", ())}
    return [numbers[id(record)] for record in records]
