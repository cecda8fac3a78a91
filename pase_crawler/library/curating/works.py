"""Edit, withdraw, merge and split works."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

from pase_crawler.errors import InputError
from pase_crawler.library.adding import documents as adding
from pase_crawler.library.adding import works as placing
from pase_crawler.library.adding.clusters import Cluster, version_of, wording
from pase_crawler.library.adding.describing import best_first, describe
from pase_crawler.library.adding.versions import same_works
from pase_crawler.library.claims import REFERENCES
from pase_crawler.library.curating.deciding import NotFoundError, deciding, existing_work, named
from pase_crawler.library.curating.fields import read_fields
from pase_crawler.library.model import Decision, DecisionKind, Row, Work
from pase_crawler.library.storage import decisions, documents, works
from pase_crawler.library.storage.database import Database
from pase_crawler.library.storage.keys import add_keys
from pase_crawler.library.text import storable
from pase_crawler.model.citation import Citation

_LONGEST_REASON = 1000


def edit(database: Database, number: int, typed: Mapping[str, str]) -> Decision:
    if not (fields := read_fields(typed)):
        raise InputError("No field was changed.")
    with deciding(database):
        work = existing_work(database, number)
        if "licence" in fields and not work.document:
            raise InputError("Only a paper that has a file has a licence.")
        if not work.kind and fields.keys() & {"kind", "abstract"}:
            raise InputError("A work that is only cited has no kind and no abstract.")
        details = {"one": _side(_members(database, work)[:1]), "fields": fields}
        latest = Cluster(database, work.id).decisions[-1:]
        if latest and latest[0].details == details:
            # The same edit again, as after a kill, would otherwise need two undos.
            return latest[0]
        decision = decisions.add(database, DecisionKind.EDIT, f"Edited {', '.join(fields)} of {named(work)}", details)
        describe_again(database, decision)
    return decision


def withdraw(database: Database, number: int, reason: str = "") -> Decision:
    if len(reason) > _LONGEST_REASON:
        raise InputError(f"The reason is longer than {_LONGEST_REASON:,} characters.")
    with deciding(database):
        work = existing_work(database, number)
        details = {"one": _side(_members(database, work)), "reason": " ".join(storable(reason).split()) or None}
        decision = decisions.add(database, DecisionKind.WITHDRAW, f"Withdrew {named(work)}", details)
        describe_again(database, decision)
    return decision


def merge(database: Database, number: int, other_number: int) -> Decision:
    with deciding(database):
        both = [existing_work(database, each) for each in (number, other_number)]
        if both[0].id == both[1].id:
            raise InputError("These are one work already.")
        kept, other = sorted(both, key=lambda work: placing.merge_priority(Cluster(database, work.id)))
        cited_as = {wording(Citation.from_fields(row["fields"])) for row in works.references_to(database, other.id)}
        sides = {"one": _side(_members(database, kept)), "other": _side(_members(database, other))}
        details = sides | {"work": other.id, "wordings": sorted(cited_as)}
        decision = decisions.add(database, DecisionKind.MERGE, f"Merged {named(other)} into {named(kept)}", details)
        placing.merge(database, other.id, kept.id)
        describe(database, kept.id, has_new_version=True)
    return decision


def split(database: Database, number: int, document: int | None = None, citing: int | None = None) -> Decision:
    """Make a work of its own of one of the work's documents, or of what the paper `citing` cites as it."""
    with deciding(database):
        work = existing_work(database, number)
        if document and not citing:
            return _split_version(database, work, document)
        if citing and not document:
            return _split_reference(database, work, existing_work(database, citing))
        raise InputError("Name either the document or the citing paper that is to be split off.")


def _split_version(database: Database, work: Work, document: int) -> Decision:
    """The references that fit the version better move with it."""
    members = _members(database, work)
    if not (leaving := [each for each in members if each["document"] == document and each["kind"]]):
        raise NotFoundError(f"Paper {work.id} has no document {document}.")
    if not any(each["kind"] for each in members if each not in leaving):
        raise InputError(f"Document {document} is the only version of its work.")
    details = {"one": _side(each for each in members if each not in leaving), "other": _side(leaving)}
    decision = decisions.add(database, DecisionKind.SPLIT, f"Split a version from {named(work)}", details)
    _separate(database, work.id, leaving)
    return decision


def _split_reference(database: Database, work: Work, citing: Work) -> Decision:
    """Every reference with the same wording moves to the new work too."""
    if not (own := [row for row in works.references_to(database, work.id) if row["citing"] == citing.id]):
        raise NotFoundError(f"Paper {citing.id} does not cite paper {work.id}.")
    cited = Citation.from_fields(own[0]["fields"])
    if wording(cited) == wording(work.citation):
        raise InputError("That reference has the work's own title, first author and year; edit the work first.")
    note = adding.note_of_record(REFERENCES, cited.description() | {"is_exact": True})
    rest = [each for each in _members(database, work) if each["sha256"] != note.sha256]
    details = {"one": _side(rest), "other": [{"sha256": note.sha256}]}
    summary = f"Split the reference in {named(citing)} from {named(work)}"
    decision = decisions.add(database, DecisionKind.SPLIT, summary, details)
    adding.add_record(database, note, work.id)
    _separate(database, work.id, _files(database, [note.sha256]), [wording(cited)])
    return decision


def describe_again(database: Database, decision: Decision) -> None:
    for work in {file["work"] for file in _files(database, decision.files)}:
        describe(database, work, has_new_version=True)


def undo_merge(database: Database, decision: Decision) -> None:
    staying = {file["work"] for file in _files(database, decision.side("one"))}
    if leaving := [file for file in _files(database, decision.side("other")) if file["work"] in staying]:
        _separate(database, leaving[0]["work"], leaving, decision.details["wordings"], decision.details["work"])


def undo_split(database: Database, decision: Decision) -> None:
    parted = (Cluster(database, work) for work in {file["work"] for file in _files(database, decision.files)})
    kept, *others = [cluster.work for cluster in sorted(parted, key=placing.merge_priority)] or [0]
    for other in others:
        placing.merge(database, other, kept)
        describe(database, kept, has_new_version=True)


def remove_placeholders(database: Database, decision: Decision) -> None:
    """Remove the placeholders that no decision names any more, or a paper could get their fields."""
    for file in _files(database, decision.files):
        if not (file["kind"] or decisions.in_force(database, [file["sha256"]])):
            adding.remove_record(database, file)


def _members(database: Database, work: Work) -> list[Row]:
    """The main version first. A work that is only cited gets a placeholder, so that a decision can name it."""
    if not documents.files_of(database, work.id):
        note = adding.note_of_record(REFERENCES, work.citation.description())
        if adding.add_record(database, note, work.id).work != work.id:
            raise InputError(f"Paper {work.id} has the very words of another; ingest a record of it first.")
    return best_first(Cluster(database, work.id))


def _side(files: Iterable[Row]) -> list[dict[str, Any]]:
    return [{"sha256": file["sha256"]} for file in files]


def _files(database: Database, hashes: Iterable[str]) -> list[Row]:
    """The stored files with these hashes. A rebuild may have lost some."""
    return [file for sha256 in hashes if (file := documents.stored_file(database, sha256))]


def _separate(
    database: Database, work: int, leaving: list[Row], wordings: Collection[str] | None = None, old_id: int = 0
) -> None:
    """Move files to a new work, with the references that have these `wordings`, or else that fit them better."""
    new = works.revive(database, old_id, work) or works.new_work(database)
    works.move(database, new, [file["document"] for file in leaving], [])
    headers = {each: [version.citation for version in Cluster(database, each).versions] for each in (work, new)}

    def goes_along(cited: Citation) -> bool:
        return same_works(cited, headers)[:1] == [new] if wordings is None else wording(cited) in wordings

    references = works.references_to(database, work)
    works.move(database, new, [], [row["id"] for row in references if goes_along(Citation.from_fields(row["fields"]))])
    for file in leaving:
        add_keys(database, placing.keys_of(version_of(file)), new)
    for each in (work, new):
        works.relink(database, each)
        describe(database, each, has_new_version=True)
