"""Decide whether two documents are versions of one work, by their headers and the simhashes of their texts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product

from pase_crawler.library.adding.simhash import distance
from pase_crawler.library.duplicates import matching_clusters
from pase_crawler.model.citation import Citation
from pase_crawler.model.same_work import (
    AGREES,
    DIFFERS,
    UNKNOWN,
    Comparison,
    are_editions,
    have_other_dois,
    share_identifier,
    what_parts,
)

# In bits of simhash. Two layouts of one paper can be 18 apart, and so can, rarely, unrelated papers.
_SAME_TEXT = 6
_RELATED_TEXT = 22
_AUTHORS_COMPARED = 20


@dataclass(frozen=True)
class Version:
    citation: Citation
    kind: str
    simhash: int | None


def are_versions(one: Version, other: Version) -> bool:
    """A preprint may have another title or year than the article, and a blinded copy no authors."""
    bits, headers = _bits_apart(one, other), Comparison(one.citation, other.citation)
    if bits is None or bits > _RELATED_TEXT or headers.authors(among_first=_AUTHORS_COMPARED) is DIFFERS:
        return False
    if headers.title(subtitle_optional=True) is AGREES and not what_parts(one.citation, other.citation):
        return True
    return bits <= _SAME_TEXT and not have_other_dois(one.citation, other.citation)


def same_works(citation: Citation, candidates: Mapping[int, Sequence[Citation]]) -> list[int]:
    """The candidates that are the cited work, best first. Unlike the model, it joins a preprint to a later article."""
    works = matching_clusters(citation, candidates)
    joined = [citation, *(record for work in works for record in candidates[work])]
    for work, records in candidates.items():
        is_edition = work not in works and any(are_editions(citation, record) for record in records)
        if is_edition and not any(have_other_dois(*pair) or what_parts(*pair) for pair in product(joined, records)):
            works.append(work)
            joined += records
    return works


def rules_out(one: Version, other: Version) -> bool:
    """Whether they are two works, however alike their headers: a sequel, a thesis and its paper, two "Editorial"s."""
    bits = _bits_apart(one, other)
    if bits is not None and bits <= _RELATED_TEXT:
        return False
    if (
        bits is None
        and share_identifier(one.citation, other.citation)
        and not (one.citation.title and other.citation.title)
    ):
        return False
    headers = Comparison(one.citation, other.citation)
    is_anonymous = headers.authors(among_first=1) is UNKNOWN
    has_other_title = headers.title(subtitle_optional=True) is not AGREES
    return has_other_title or (one.kind == "thesis") != (other.kind == "thesis") or (is_anonymous and bits is not None)


def _bits_apart(one: Version, other: Version) -> int | None:
    return None if one.simhash is None or other.simhash is None else distance(one.simhash, other.simhash)
