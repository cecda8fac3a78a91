"""Tell the versions of one work, by their texts as well as their headers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from pase_crawler.library.duplicates import matching_clusters
from pase_crawler.library.simhash import distance
from pase_crawler.model.citation import Citation
from pase_crawler.model.identifiers import is_archive_doi
from pase_crawler.model.similarity import DISTINCTIVE_TITLE_LETTERS, same_surname, same_work_title, squash

# In bits of simhash. Two layouts of one paper can be 18 apart, and so can, rarely, unrelated papers.
_SAME_TEXT = 6
_RELATED_TEXT = 22
_MOST_YEARS_APART = 4


@dataclass(frozen=True)
class Version:
    citation: Citation
    kind: str
    simhash: int | None


def are_versions(one: Version, other: Version) -> bool:
    """A preprint may have another title or year than the article, and a blinded copy no authors."""
    bits = _bits_apart(one, other)
    if bits is None or bits > _RELATED_TEXT or _have_other_authors(one.citation, other.citation):
        return False
    if same_work_title(one.citation.title, other.citation.title):
        return True
    return bits <= _SAME_TEXT and not have_other_dois(one.citation, other.citation)


def same_works(citation: Citation, candidates: Mapping[int, Sequence[Citation]]) -> list[int]:
    """Best first. The model parts a preprint or a conference paper from its journal version; a library joins them."""
    works = matching_clusters(citation, candidates)
    joined = [citation, *(record for work in works for record in candidates[work])]
    for work, records in candidates.items():
        is_edition = work not in works and any(_is_other_edition(citation, record) for record in records)
        if is_edition and not have_other_dois(*joined, *records):
            works.append(work)
            joined += records
    return works


def _is_other_edition(one: Citation, other: Citation) -> bool:
    title = squash(one.title)
    if len(title) < DISTINCTIVE_TITLE_LETTERS or title != squash(other.title) or not (one.authors and other.authors):
        return False
    return are_close_in_time(one, other) and same_surname(one.authors[0].family, other.authors[0].family)


def are_close_in_time(one: Citation, other: Citation) -> bool:
    return not (one.year and other.year) or abs(one.year - other.year) <= _MOST_YEARS_APART


def rules_out(one: Version, other: Version) -> bool:
    """Whether they are two works, however alike their headers: a sequel, a thesis and its paper, two "Editorial"s."""
    bits = _bits_apart(one, other)
    if bits is not None and bits <= _RELATED_TEXT:
        return False
    is_anonymous = not (one.citation.authors and other.citation.authors)
    has_other_title = not same_work_title(one.citation.title, other.citation.title)
    return has_other_title or (one.kind == "thesis") != (other.kind == "thesis") or (is_anonymous and bits is not None)


def _bits_apart(one: Version, other: Version) -> int | None:
    return None if one.simhash is None or other.simhash is None else distance(one.simhash, other.simhash)


def _have_other_authors(one: Citation, other: Citation) -> bool:
    pairs = [(mine.family, theirs.family) for mine in one.authors[:20] for theirs in other.authors[:20]]
    return bool(pairs) and not any(same_surname(*pair) for pair in pairs)


def have_other_dois(*records: Citation) -> bool:
    return len({each.doi for each in records if each.doi and not is_archive_doi(each.doi)}) > 1
