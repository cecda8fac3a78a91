"""The members of a work: its files and records, and the references to it."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Any

from pase_crawler.library.adding.versions import Version
from pase_crawler.library.claims import REFERENCES, claim_of, completed, found_for, settle
from pase_crawler.library.model import Decision, DecisionKind, Row
from pase_crawler.library.storage import decisions, documents, works
from pase_crawler.library.storage.database import Database
from pase_crawler.model.citation import Citation
from pase_crawler.model.similarity import squash

_SAMPLED_REFERENCES = 5


@dataclass
class Cluster:
    """A work's members, read on first use. Only its first few references are read, as a sample of the rest."""

    database: Database
    work: int

    @cached_property
    def documents(self) -> list[Row]:
        return documents.files_of(self.database, self.work)

    @cached_property
    def references(self) -> list[Citation]:
        return list(map(Citation.from_fields, works.first_references(self.database, self.work, _SAMPLED_REFERENCES)))

    @cached_property
    def decisions(self) -> list[Decision]:
        return decisions.in_force(self.database, self.hashes)

    @cached_property
    def versions(self) -> list[Version]:
        return [version_of(each, self.edits) for each in self.documents if each["kind"]]

    @property
    def hashes(self) -> set[str]:
        return {each["sha256"] for each in self.documents}

    @property
    def has_file(self) -> bool:
        return any(each["location"] for each in self.documents)

    @property
    def found_for(self) -> list[Citation]:
        return [reference for each in self.documents for reference in found_for(each["claims"])]

    @property
    def edits(self) -> dict[str, Any]:
        edits = (each.details["fields"] for each in self.decisions if each.action == DecisionKind.EDIT)
        return {name: value for fields in edits for name, value in fields.items()}

    @property
    def records(self) -> list[Citation]:
        """The citations that a new record is compared with."""
        headers = self.versions or [version_of(each, self.edits) for each in self.documents]
        return list(dict.fromkeys([*(version.citation for version in headers), *self.references]))

    @property
    def is_split_reference(self) -> bool:
        """Whether the work is only a reference that a user split off. It takes none but those of the same wording."""
        return bool(self.documents) and all(
            each["claims"].get(REFERENCES, {}).get("is_exact") for each in self.documents
        )

    def is_apart_from(self, hashes: Collection[str]) -> bool:
        return latest_merge_or_split(self.decisions, self.hashes, hashes) == DecisionKind.SPLIT


def version_of(file: Mapping[str, Any], edits: Mapping[str, Any] | None = None) -> Version:
    return Version(settle(file["claims"].items(), edits).citation, file["kind"], file["simhash"])


def latest_merge_or_split(decided: list[Decision], some: Collection[str], others: Collection[str]) -> str | None:
    """The latest merge or split that has some of these files on one side, and of the others on the other."""

    def sets_against(one: list[str], other: list[str]) -> bool:
        return not (set(one).isdisjoint(some) or set(other).isdisjoint(others))

    for decision in reversed(decided):
        one, other = decision.side("one"), decision.side("other")
        is_of_works = decision.action in (DecisionKind.MERGE, DecisionKind.SPLIT)
        if is_of_works and (sets_against(one, other) or sets_against(other, one)):
            return decision.action
    return None


def wording(citation: Citation) -> str:
    """An exact key for a reference. Two references with one key cite the same work, whatever the model says."""
    first_author = "".join(squash(name.family) for name in citation.authors[:1])
    title = squash(citation.title) or f"{citation.volume} {citation.pages}"
    return f"{title} {first_author} {citation.year} {citation.doi} {citation.arxiv_id}"


def consensus(references: list[Citation]) -> Citation:
    """A citation from the commonest wording, so that one misread reference does not name the work."""
    counts = Counter(squash(reference.title) for reference in references)
    ranked = sorted(
        dict.fromkeys(references), key=lambda one: (not one.title, -counts[squash(one.title)], -len(one.authors))
    )
    first, *others = [each.description() for each in ranked] or [claim_of({})]
    return Citation.from_fields(reduce(completed, others, first))
