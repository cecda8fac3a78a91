"""Write files and records into the library. Each call is one transaction, and keeps the document's note up to date."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from pase_crawler.extraction.sections import is_body
from pase_crawler.library.adding import works
from pase_crawler.library.adding.clusters import Cluster, version_of, wording
from pase_crawler.library.adding.describing import describe, header_texts
from pase_crawler.library.adding.simhash import simhash
from pase_crawler.library.claims import EXTRACTED, RECORD, Provenance, claim_of
from pase_crawler.library.model import DecisionKind, Row
from pase_crawler.library.storage import decisions, documents, notes
from pase_crawler.library.storage import works as stored_works
from pase_crawler.library.storage.database import Database, now, transaction
from pase_crawler.library.storage.notes import Note
from pase_crawler.library.storage.thanks import add_thanks, names_in
from pase_crawler.library.text import for_index, from_index, storable
from pase_crawler.model.citation import Citation
from pase_crawler.model.same_work import has_distinctive_title
from pase_crawler.model.similarity import squash
from pase_crawler.model.symbols import symbol_names

_FLOATS = {"table": "tables", "figure": "figures", "algorithm": "algorithms"}
_DETAILS = ("abstract", "keywords", "affiliations", "first_page", "failed", "licence", "chemicals", "thanked")


class AddedRecord(NamedTuple):
    work: int
    is_new: bool
    has_changed: bool


def add_document(
    database: Database,
    sha256: str,
    location: str,
    extracted: Mapping[str, Any],
    provenance: Provenance,
    added: str = "",
) -> int | None:
    """Returns the document's work, or None if another program has just added the file."""
    paper = storable(dict(extracted))
    provenance = Provenance({EXTRACTED: _header(paper)}).joined_with(provenance)
    with transaction(database):
        if documents.stored_file(database, sha256):
            return None
        return _add(database, Note(sha256, location, added or now(), provenance), paper)


def note_of_record(origin: str, fields: Mapping[str, Any]) -> Note:
    """Ids such as "1" come back in every file, so a record is known by its title too, or by all its wording."""
    record = Citation.from_fields(claim := claim_of(fields))
    said = squash(record.title) if origin == RECORD and has_distinctive_title(record) else wording(record)
    identity = (origin, claim.get("record_id"), claim.get("is_exact"), said)
    return Note(hashlib.sha256(ascii(identity).encode()).hexdigest(), "", now(), Provenance({origin: claim}))


def add_record(database: Database, note: Note, work: int | None = None) -> AddedRecord:
    """Add or update a document without a file. A new one goes into `work`, or else where it fits."""
    claim = note.provenance.claims.get(RECORD)
    kind = "" if claim is None else "thesis" if claim.get("venue_type") == "thesis" else "paper"
    paper = {**(claim or {}), "kind": kind, "pages": 0}
    with transaction(database):
        if not (row := documents.stored_file(database, note.sha256)):
            return AddedRecord(_add(database, note, paper, work), is_new=True, has_changed=True)
        if has_changed := claim not in (None, row["claims"].get(RECORD)):
            _replace(database, row, RECORD, claim or {}, paper)
            row = _stored(database, note.sha256)
        return AddedRecord(row["work"], is_new=False, has_changed=has_changed)


def remove_record(database: Database, file: Row) -> None:
    """Remove a placeholder, which is a record that only stands for a work's references."""
    documents.remove_file(database, file["document"])
    describe(database, file["work"], has_new_version=True)
    notes.path_of(database.place.notes_folder, file["sha256"]).unlink(missing_ok=True)


def refresh_document(database: Database, sha256: str, extracted: Mapping[str, Any]) -> int:
    """Put a new extraction of a stored file in the place of the old. Returns its work."""
    paper = storable(dict(extracted))
    with transaction(database):
        _replace(database, _stored(database, sha256), EXTRACTED, _header(paper), paper)
        return int(_stored(database, sha256)["work"])


def amend_document(database: Database, sha256: str, provenance: Provenance, location: str | None = None) -> bool:
    """Add to what is known of a stored file, which may have a new `location`. Returns whether anything changed."""
    with transaction(database):
        known = Note.from_row(row := _stored(database, sha256))
        provenance = known.provenance.joined_with(provenance)
        has_changed = _update(database, row, replace(known, location=location or known.location, provenance=provenance))
        work = _stored(database, sha256)["work"]
        if has_moved := works.take_references(database, work, provenance.claims):
            describe(database, work)
        return has_changed or has_moved or bool(location)


def replace_claim(database: Database, sha256: str, origin: str, record: Citation, venue_type: str = "") -> bool:
    """Returns whether anything changed."""
    with transaction(database):
        row, claim = _stored(database, sha256), claim_of(record.description() | {"venue_type": venue_type})
        return claim != claim_of(row["claims"].get(origin, {})) and _update(database, row, _with(row, origin, claim))


def _header(paper: Mapping[str, Any]) -> dict[str, Any]:
    """The claim of the file's own header. An extraction's `pages` is a count, so `page_range` takes its place."""
    years = sorted(each["year"] for each in paper.get("references") or () if each.get("year"))
    # The latest year may be misread, so the second latest is taken.
    latest = years[-2:][0] if years else None
    return claim_of(
        {**paper, "pages": paper.get("page_range"), "abstract": None, "keywords": None, "cites_until": latest}
    )


def _stored(database: Database, sha256: str) -> Row:
    row = documents.stored_file(database, sha256)
    assert row
    return row


def _with(row: Row, origin: str, claim: dict[str, Any]) -> Note:
    return replace(Note.from_row(row), provenance=Provenance(row["claims"] | {origin: claim}, row["finds"]))


def _noted_values(note: Note) -> dict[str, Any]:
    return {"sha256": note.sha256, "location": note.location, "added": note.added, **vars(note.provenance)}


def _extracted_values(paper: Mapping[str, Any]) -> dict[str, Any]:
    details = {name: paper.get(name) for name in _DETAILS} | {"outline": _outline(paper)}
    return {
        "kind": paper["kind"],
        "page_count": paper["pages"],
        "simhash": simhash(paper.get("body") or ""),
        "details": details,
    }


def _add(database: Database, note: Note, paper: Mapping[str, Any], work: int | None = None) -> int:
    file = _noted_values(note) | _extracted_values(paper)
    work = work or works.place_version(database, version_of(file), note.sha256)
    document = documents.add_file(database, work, file)
    _add_contents(database, document, file, paper)
    works.take_references(database, work, note.provenance.claims)
    describe(database, work, has_new_version=True)
    cited = _add_references(database, document, paper.get("references") or ())
    if stored_works.stored(database, work)["withdrawn"]:
        _withdraw_too(database, work, note.sha256)
    else:
        stored_works.add_links(database, work, cited)
    _write_note(database, note)
    return work


def _withdraw_too(database: Database, work: int, sha256: str) -> None:
    """Add the file to the withdrawal, so that the work stays withdrawn if its other files are removed."""
    for decision in Cluster(database, work).decisions:
        if decision.action == DecisionKind.WITHDRAW and sha256 not in decision.files:
            decisions.extend(database, decision, sha256)
            if database.backend.keeps_notes:
                decisions.note(database)


def _replace(database: Database, row: Row, origin: str, claim: dict[str, Any], paper: Mapping[str, Any]) -> None:
    note, document = _with(row, origin, claim), row["document"]
    file = _noted_values(note) | _extracted_values(paper)
    documents.update_file(database, document, file)
    documents.clear_text(database, document)
    _add_contents(database, document, file, paper)
    work = works.place_version(database, version_of(file), note.sha256, row["work"])
    # The old references stay until the new ones are placed, so that the works they cite keep their ids.
    old = documents.references_in(database, document)
    _add_references(database, document, paper.get("references") or ())
    documents.remove_references(database, [reference["id"] for reference in old])
    stored_works.relink(database, work)
    for cited in sorted({reference["work"] for reference in old} - {None, work}):
        describe(database, cited)
    describe(database, work, has_new_version=True)
    _write_note(database, note)


def _update(database: Database, row: Row, note: Note) -> bool:
    if note == (known := Note.from_row(row)):
        return False
    documents.update_file(database, row["document"], file := _noted_values(note))
    if note.provenance != known.provenance:
        version = version_of({**row, **file})
        describe(database, works.place_version(database, version, note.sha256, row["work"]), has_new_version=True)
    _write_note(database, note)
    return True


def _write_note(database: Database, note: Note) -> None:
    if database.backend.keeps_notes:
        notes.write(database.folder, note)


def _outline(paper: Mapping[str, Any]) -> list[dict[str, Any]]:
    """How many of the body's paragraphs stand under each heading, after those before the first."""

    def entry(section: Mapping[str, Any], text: str | None) -> dict[str, Any]:
        paragraphs = len(text.split("\n\n")) if text else 0
        return {name: section.get(name) for name in ("number", "title", "page", "level")} | {"paragraphs": paragraphs}

    headed = [entry(each, each.get("text")) for each in paper.get("sections") or () if is_body(each["title"])]
    front = entry({}, paper.get("body"))
    front["paragraphs"] -= sum(each["paragraphs"] for each in headed)
    return [front, *headed]


def _add_contents(database: Database, document: int, file: Mapping[str, Any], paper: Mapping[str, Any]) -> None:
    if not file["kind"]:
        return
    floats = [(kind, item) for kind, name in _FLOATS.items() for item in paper.get(name) or ()]
    headings = [section["title"] for section in paper.get("sections") or ()]
    body = for_index(paper.get("body"), *headings, *(item["caption"] for _, item in floats))
    documents.add_text(database, document, header_texts(version_of(file).citation, paper) | {"body": body})
    # They are normalised as the index's text is, so that a snippet can be found in them.
    documents.add_pages(database, document, (from_index(for_index(text)) for text in paper.get("page_texts") or ()))
    with_texts = ((kind, item, item.get("caption"), item.get("text")) for kind, item in floats)
    for kind, item, caption, text in (*with_texts, *_other_parts(paper)):
        documents.add_part(database, document, kind, item, {"caption": for_index(caption), "body": for_index(text)})
    add_thanks(database, document, paper.get("thanked") or {})


def _other_parts(paper: Mapping[str, Any]) -> Iterator[tuple[str, Mapping[str, Any], str, str]]:
    """The equations and acknowledgements: each one's kind, its fields, and the index's `caption` and `body`."""
    for equation in paper.get("equations") or ():
        names = ", ".join(symbol_names(text := equation["text"]))
        yield "equation", equation, f"{text} ({names})" if names else text, "\n".join(equation["mentions"])
    # A funder may be named elsewhere, as in a note on the first page.
    text = paper.get("acknowledgements") or ""
    others = [name for names in names_in(paper.get("thanked") or {}).values() for name in names if name not in text]
    if text or others:
        yield "acknowledgements", {"text": text or None}, "", "\n".join([text, ", ".join(others)]).strip()


def _add_references(database: Database, document: int, references: Iterable[Mapping[str, Any]]) -> set[int]:
    """Returns the works that they cite."""
    found = set()
    for reference in references:
        documents.add_reference(database, document, cited := works.place_reference(database, reference), reference)
        if cited:
            describe(database, cited)
            found.add(cited)
    return found
