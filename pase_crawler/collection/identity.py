"""Know a citation again: unchanged, or after its record was corrected."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

from rapidfuzz import fuzz, process

from pase_crawler.model.citation import Citation
from pase_crawler.model.same_work import have_other_dois, share_identifier, what_parts
from pase_crawler.model.similarity import same_work_title, squash, words

_LIKENESS_UNDER_ONE_ID = 75


@dataclass(frozen=True)
class Known:
    """A record that the collection has met."""

    key: str
    citation: str
    """The key of the first record of this citation, which its corrections share."""
    record: Citation


def citation_key(citation: Citation) -> str:
    """A digest of all that a search goes by, and neither the id nor the place in the file. Collections store it."""
    names = [(name.given, name.family) for name in citation.authors]
    details = (citation.year, citation.venue, citation.doi, citation.arxiv_id, citation.pages, citation.urls)
    is_bare = not (citation.title or citation.doi or citation.arxiv_id or citation.urls)
    in_pubmed = filter(None, (citation.pmid, citation.pmcid)) if is_bare else ()
    return hashlib.sha256(json.dumps([citation.title, names, *details, *in_pubmed]).encode()).hexdigest()


def part_of(citation: Citation) -> str:
    """A key suffix for the volume and issue, or "". The key lacks them, as the first release did not read them.

    So the first part that is met keeps the plain key, with all that is stored under it, and any other adds this to it.
    """
    return f" {squash(citation.volume or '')}:{squash(citation.issue or '')}".removesuffix(" :")


def fingerprint(citation: Citation) -> object:
    """A later release may divide a name differently, which does not make another citation of it."""
    return citation_key(replace(citation, authors=())), *(tuple(sorted(words(str(name)))) for name in citation.authors)


def is_unchanged(known: Known, record: Citation) -> bool:
    """The stored fields lack the addresses, which the key covers."""
    as_then = replace(record, authors=known.record.authors)
    return citation_key(as_then) == known.key and fingerprint(as_then) == fingerprint(record)


class Removed:
    """The records that have just left a list. A new one needs less proof to count as the correction of one of these."""

    def __init__(self, records: list[Known], attached_keys: set[str]) -> None:
        self._by_handle = defaultdict[str, list[Known]](list)
        for known in records:
            for handle in _handles(known.record):
                self._by_handle[handle].append(known)
        # Where ids are made from titles, a mended title leaves no handle. Only the few attached ones are compared.
        self._titles = [squash(known.record.title) for known in records if known.key in attached_keys]

    def corrected_by(self, record: Citation) -> Known | None:
        nearest = (title for title, *_ in process.extract(squash(record.title), self._titles, limit=3))
        near = (known for handle in (*_handles(record), *nearest) for known in self._by_handle.get(handle, ()))
        return next((known for known in near if _corrects(known.record, record)), None)


def _handles(record: Citation) -> Iterator[str]:
    return filter(None, (record.id and f"id {record.id}", squash(record.title), record.doi, record.arxiv_id))


def _corrects(old: Citation, new: Citation) -> bool:
    if not (old.title and new.title):
        return share_identifier(old, new)
    if old.id == new.id or share_identifier(old, new):
        is_alike = fuzz.ratio(squash(old.title), squash(new.title)) >= _LIKENESS_UNDER_ONE_ID
        return is_alike or same_work_title(old.title, new.title)
    return same_work_title(old.title, new.title) and not (have_other_dois(old, new) or what_parts(old, new))
