"""Find the records that cite one work, so that it is searched for once."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from pase_crawler.model.citation import BadRecord, Citation
from pase_crawler.model.similarity import DISTINCTIVE_TITLE_LETTERS, same_surname, same_title, same_work_title, squash

_MAX_NAMESAKES = 20


@dataclass(slots=True)
class Work:
    citation: Citation
    """All that its records say, under the first one's id."""
    records: list[Citation]


def group_repeats(records: Iterable[Citation | BadRecord]) -> list[Work | BadRecord]:
    """In the order of each work's first record. In doubt, two records stay apart."""
    groups: list[Work | BadRecord] = []
    by_key = defaultdict[object, list[Work]](list)
    for record in records:
        if isinstance(record, BadRecord):
            groups.append(record)
            continue
        keys = list(_keys(record))
        known = (work for key in keys for work in by_key.get(key, [])[-_MAX_NAMESAKES:])
        work = next((work for work in known if _is_same_work(work.citation, record)), None)
        if work is None:
            groups.append(work := Work(record, []))
        work.records.append(record)
        work.citation = _merged(work.citation, record)
        for key in keys:
            if not any(other is work for other in by_key[key][-_MAX_NAMESAKES:]):
                by_key[key].append(work)
    return groups


def _keys(citation: Citation) -> Iterator[object]:
    yield from filter(None, (citation.doi, citation.arxiv_id, squash(citation.title)))
    if not (citation.title or citation.doi or citation.arxiv_id):
        yield citation.urls


def _is_same_work(one: Citation, other: Citation) -> bool:
    identifiers = [pair for pair in ((one.doi, other.doi), (one.arxiv_id, other.arxiv_id)) if all(pair)]
    if identifiers:
        # The chapters of a book are often given the book's DOI.
        titles_agree = not (one.title and other.title) or same_work_title(one.title, other.title)
        return titles_agree and all(mine == theirs for mine, theirs in identifiers)
    if replace(one, id=other.id) == other:
        return True
    details = ((one.year, other.year), (one.page_count, other.page_count))
    if not same_title(one.title, other.title) or any(mine and theirs and mine != theirs for mine, theirs in details):
        return False
    if one.authors and other.authors:
        return same_surname(one.authors[0].family, other.authors[0].family)
    return len(squash(one.title)) >= DISTINCTIVE_TITLE_LETTERS


def _merged(known: Citation, other: Citation) -> Citation:
    if known is other:
        return known
    return replace(known.completed_by(other), urls=tuple(dict.fromkeys(known.urls + other.urls)))
