"""Put documents and references into works, merge works, and keep each work's description up to date."""

import json
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Any

from pase_crawler.library.adding import mentions
from pase_crawler.library.adding.simhash import bands
from pase_crawler.library.adding.versions import Version, are_versions, rules_out, same_works
from pase_crawler.library.claims import REFERENCES, Claims, found_for, settle, trust_order
from pase_crawler.library.duplicates import blocking_keys
from pase_crawler.library.storage.database import Database, now
from pase_crawler.library.storage.keys import add_keys, works_with
from pase_crawler.model.citation import Citation
from pase_crawler.model.similarity import squash

_CANDIDATES = 6
_SAMPLED_REFERENCES = 5
_FROM_REFERENCES = ("year", "venue", "pages")


@dataclass
class _Cluster:
    """A work's documents, and its first few references, which stand for the rest."""

    database: Database
    work: int

    @cached_property
    def files(self) -> list[dict[str, Any]]:
        query = """SELECT document, kind, page_count, simhash, claims, finds FROM documents JOIN files ON document = id
            WHERE work = ? ORDER BY id"""
        rows = self.database.execute(query, (self.work,))
        return [dict(row) | {"claims": json.loads(row["claims"])} for row in rows]

    @cached_property
    def versions(self) -> list[Version]:
        return [version_of(file["claims"], file["kind"], file["simhash"]) for file in self.files]

    @cached_property
    def references(self) -> list[Citation]:
        query = "SELECT fields FROM refs WHERE work = ? ORDER BY id LIMIT ?"
        rows = self.database.execute(query, (self.work, _SAMPLED_REFERENCES))
        return [Citation.from_fields(json.loads(fields)) for (fields,) in rows]

    @property
    def found_for(self) -> list[Citation]:
        return [reference for file in self.files for reference in found_for(file["claims"])]

    @property
    def records(self) -> list[Citation]:
        return list(dict.fromkeys([*(version.citation for version in self.versions), *self.references]))


def version_of(claims: Claims, kind: str, simhash: int | None) -> Version:
    return Version(settle(claims.items()).citation, kind, simhash)


def place_version(database: Database, version: Version, own_work: int | None = None) -> int:
    """The work of a new or corrected document. All the works that it turns out to be are merged."""
    keys = blocking_keys(version.citation) | (set() if version.simhash is None else bands(version.simhash))
    near = [_Cluster(database, work) for work in works_with(database, keys, 2 * _CANDIDATES) if work != own_work]
    possible = {each.work: each.records for each in near if not any(rules_out(version, one) for one in each.versions)}
    same = {each.work for each in near if any(are_versions(version, other) for other in each.versions)}
    same |= set(same_works(version.citation, possible))
    # The oldest work with a file keeps its id, which people may have linked.
    held = {each.work for each in near if each.files} | {own_work}
    works = sorted(same | ({own_work} if own_work else set()), key=lambda work: (work not in held, work))
    work, *others = works or [_new_work(database)]
    for other in others:
        _merge(database, other, work)
    add_keys(database, keys, work)
    return work


def take_references(database: Database, work: int, claims: Claims) -> bool:
    """Give a file's work the references that it was found for, however its header reads. Returns whether any moved."""
    moved = False
    for reference in found_for(claims):
        keys = blocking_keys(reference)
        near = (_Cluster(database, other) for other in works_with(database, keys, 2 * _CANDIDATES) if other != work)
        for other in _cited_alike(reference, {each.work: each.references for each in near if not each.files}):
            _merge(database, other, work)
            moved = True
        add_keys(database, keys, work)
    return moved


def _cited_alike(citation: Citation, candidates: Mapping[int, list[Citation]]) -> list[int]:
    """The model doubts a vague reference even beside itself, but one wording leads to one file."""
    worded = [work for work, cited in candidates.items() if _wording(_most_usual(cited)) == _wording(citation)]
    return list(dict.fromkeys([*worded, *same_works(citation, candidates)]))


def _wording(citation: Citation) -> object:
    names = [squash(name.family) for name in citation.authors[:1]]
    return squash(citation.title), names, citation.year, citation.doi, citation.arxiv_id


def place_reference(database: Database, reference: Mapping[str, Any]) -> int | None:
    """The work that a reference cites, or None if it says too little to tell. A reference never merges works."""
    citation = Citation.from_fields(reference)
    exact = _place_keys(citation, reference)
    keys = blocking_keys(citation)
    if not (keys or exact):
        return None
    near = [_Cluster(database, work) for work in works_with(database, keys, _CANDIDATES)]
    known = (
        same_works(citation, {each.work: each.records for each in near})
        or [each.work for each in near if any(_cited_alike(citation, {0: [one]}) for one in each.found_for)]
        or works_with(database, exact, 1)
    )
    work = known[0] if known else _new_work(database)
    add_keys(database, keys | exact, work)
    return work


def _place_keys(citation: Citation, reference: Mapping[str, Any]) -> set[str]:
    """Physicists and chemists cite without a title, but an author, a year, a volume and a page name one work."""
    page = re.match(r"\w+", citation.pages or "")
    if not (citation.authors and citation.year and reference.get("volume") and page):
        return set()
    return {f"place {squash(citation.authors[0].family)} {citation.year} {squash(reference['volume'])} {page[0]}"}


def _new_work(database: Database) -> int:
    return int(database.execute("INSERT INTO works DEFAULT VALUES").lastrowid or 0)


def _merge(database: Database, old: int, work: int) -> None:
    mentions.forget_authors(database, old)
    for statement in (
        "UPDATE documents SET work = :work WHERE work = :old",
        "UPDATE refs SET work = :work WHERE work = :old",
        "INSERT OR IGNORE INTO links SELECT :work, citing FROM links WHERE cited = :old AND citing != :work",
        "INSERT OR IGNORE INTO links SELECT cited, :work FROM links WHERE citing = :old AND cited != :work",
        "DELETE FROM links WHERE cited = :old OR citing = :old",
        "UPDATE merged_works SET successor = :work WHERE successor = :old",
        "INSERT INTO merged_works SELECT id, :work, kind, :now FROM works WHERE id = :old",
        "DELETE FROM works WHERE id = :old",
    ):
        database.execute(statement, {"old": old, "work": work, "now": now()})


def describe(database: Database, work: int, *, has_new_version: bool = False) -> None:
    """Work its fields out again from its members."""
    cluster = _Cluster(database, work)
    cited = _most_usual(cluster.references).description()
    files = _best_first(cluster)
    claims = [claim for file in files for claim in file["claims"].items()]
    # A parsed reference is less sure than a header, so it gives a held work only what headers seldom print.
    settled = settle([*claims, (REFERENCES, {name: cited[name] for name in _FROM_REFERENCES} if files else cited)])
    citation, best = settled.citation, files[0] if files else {}
    is_retracted = any(find.get("retracted") for file in files for find in json.loads(file["finds"]))
    retracted = {"retracted": True} if is_retracted else {}
    values = {
        "document": best.get("document"),
        "kind": best.get("kind"),
        "year": citation.year,
        "title_key": squash(citation.title) if files else None,
        "fields": json.dumps(citation.description() | retracted, ensure_ascii=False),
        "origins": json.dumps(settled.origins),
    }
    stored = database.execute("SELECT * FROM works WHERE id = ?", (work,)).fetchone()
    if has_new_version or any(stored[name] != value for name, value in values.items()):
        assignments = ", ".join(f"{name} = :{name}" for name in values)
        update = f"UPDATE works SET {assignments}, changed = :now WHERE id = :work"
        database.execute(update, values | {"now": now(), "work": work})
    if files and stored["fields"] != values["fields"]:
        mentions.record_authors(database, work, citation, _affiliation(database, best["document"]))


def _best_first(cluster: _Cluster) -> list[dict[str, Any]]:
    """The best attested, then one whose header was not cut short, then the longest."""
    headers = [version.citation for version in cluster.versions]

    def rank(file: dict[str, Any], header: Citation) -> tuple[int, bool, int]:
        fuller = (
            other for other in headers if len(other.authors) >= len(header.authors) and other.title != header.title
        )
        is_cut = any(other.title.startswith(header.title) for other in fuller)
        return min(map(trust_order, file["claims"])), is_cut, -file["page_count"]

    return [file for file, _ in sorted(zip(cluster.files, headers, strict=True), key=lambda pair: rank(*pair))]


def _most_usual(references: list[Citation]) -> Citation:
    """So that one misread reference does not name the work."""
    counts = Counter(squash(reference.title) for reference in references)
    ranked = sorted(references, key=lambda one: (not one.title, -counts[squash(one.title)], -len(one.authors)))
    return reduce(Citation.completed_by, ranked, Citation())


def _affiliation(database: Database, document: int) -> str:
    (details,) = database.execute("SELECT details FROM files WHERE document = ?", (document,)).fetchone()
    return "; ".join(json.loads(details)["affiliations"] or ())[:1000]
