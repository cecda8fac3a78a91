"""Put documents and references into works, and merge the works that turn out to be one."""

import re
from collections.abc import Mapping
from typing import Any

from pase_crawler.library.adding.clusters import Cluster, consensus, latest_merge_or_split, wording
from pase_crawler.library.adding.simhash import bands
from pase_crawler.library.adding.versions import Version, are_versions, rules_out, same_works
from pase_crawler.library.claims import Claims, found_for
from pase_crawler.library.duplicates import blocking_keys
from pase_crawler.library.model import DecisionKind
from pase_crawler.library.storage import decisions, documents, mentions, works
from pase_crawler.library.storage.database import Database
from pase_crawler.library.storage.keys import add_keys, works_with
from pase_crawler.model.citation import Citation
from pase_crawler.model.similarity import squash

_CANDIDATES = 6


def place_version(database: Database, version: Version, sha256: str, own_work: int | None = None) -> int:
    """The work of a new or corrected document. All the works that it turns out to be are merged."""
    keys = keys_of(version)
    near = [Cluster(database, work) for work in works_with(database, keys, 2 * _CANDIDATES) if work != own_work]
    possible = {each.work: each.records for each in near if not any(rules_out(version, one) for one in each.versions)}
    # A placeholder for references has no kind, and takes only the references with its exact wording.
    alike = same_works(version.citation, possible) if version.kind else []
    same = [each for each in near if each.work in alike or any(are_versions(version, one) for one in each.versions)]
    joined = {work: Cluster(database, work) for work in filter(None, (own_work, *_merged_with(database, sha256)))}
    for cluster in same:
        if not cluster.is_apart_from({sha256, *(each for known in joined.values() for each in known.hashes)}):
            joined[cluster.work] = cluster
    work, *others = sorted(joined, key=lambda work: merge_priority(joined[work])) or [works.new_work(database)]
    for other in others:
        merge(database, other, work)
    add_keys(database, keys, work)
    return work


def keys_of(version: Version) -> set[str]:
    return blocking_keys(version.citation) | (set() if version.simhash is None else bands(version.simhash))


def merge_priority(cluster: Cluster) -> tuple[bool, int]:
    """A sort key. In a merge, the oldest work with a document keeps its id, which people may have linked."""
    return not cluster.versions, cluster.work


def _merged_with(database: Database, sha256: str) -> list[int]:
    """The works of the files that a person joined this one to."""
    decided = decisions.in_force(database, [sha256])
    others = sorted({other for decision in decided for other in decision.files} - {sha256})
    joined = (other for other in others if latest_merge_or_split(decided, [sha256], [other]) == DecisionKind.MERGE)
    return [file["work"] for other in joined if (file := documents.stored_file(database, other))]


def merge(database: Database, old: int, work: int) -> None:
    mentions.forget(database, old)
    works.merge(database, old, work)


def take_references(database: Database, work: int, claims: Claims) -> bool:
    """Give a file's work the references that it was found for, however its header reads. Returns whether any moved."""
    moved = False
    for reference in found_for(claims):
        keys, own = blocking_keys(reference), Cluster(database, work)
        near = (Cluster(database, other) for other in works_with(database, keys, 2 * _CANDIDATES) if other != work)
        free = {each.work: each.records for each in near if not (each.has_file or each.is_apart_from(own.hashes))}
        worded = [other for other, cited in free.items() if wording(consensus(cited)) == wording(reference)]
        for other in dict.fromkeys([*worded, *(same_works(reference, free) if own.has_file else ())]):
            merge(database, other, work)
            moved = True
        add_keys(database, keys | volume_page_keys(reference), work)
    return moved


def place_reference(database: Database, reference: Mapping[str, Any]) -> int | None:
    """The work that a reference cites, or None if it says too little to tell. A reference never merges works."""
    citation = Citation.from_fields(reference)
    keys, exact = blocking_keys(citation), volume_page_keys(citation)
    if not (keys or exact):
        return None
    near = [Cluster(database, work) for work in works_with(database, keys, _CANDIDATES)]
    # The model may not match a vague reference even with itself, so a file that was found for this wording comes first.
    worded = [each for each in near if wording(citation) in map(wording, each.found_for)]
    open_to_all = [each for each in near if not each.is_split_reference]
    known = (
        [each.work for each in sorted(worded, key=lambda each: not each.is_split_reference)]
        or same_works(citation, {each.work: each.records for each in open_to_all})
        or [each.work for each in open_to_all if any(same_works(citation, {0: [one]}) for one in each.found_for)]
        or works_with(database, exact, 1)
    )
    work = known[0] if known else works.new_work(database)
    add_keys(database, keys | exact, work)
    return work


def volume_page_keys(citation: Citation) -> set[str]:
    """Physicists and chemists cite without a title, but an author, a year, a volume and a page name one work."""
    page = re.match(r"\w+", citation.pages or "")
    if not (citation.authors and citation.year and citation.volume and page):
        return set()
    return {f"place {squash(citation.authors[0].family)} {citation.year} {squash(citation.volume)} {page[0]}"}
