"""Read works, their documents and their citations. Nothing of a withdrawn paper's content is given."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import islice
from typing import Any

from sqlalchemy import ColumnElement, bindparam, func, select

from pase_crawler.library.claims import RECORD
from pase_crawler.library.model import (
    Chemical,
    Citing,
    Companion,
    Context,
    Document,
    ListedRecord,
    Part,
    Record,
    Reference,
    Row,
    Work,
)
from pase_crawler.library.storage import documents as stored
from pase_crawler.library.storage import schema
from pase_crawler.library.storage.database import Database
from pase_crawler.library.storage.schema import (
    IS_LISTED,
    IS_MISSING,
    WITHDRAWN_WORKS,
    document_text,
    documents,
    links,
    mentions,
    merged_works,
    parts,
    refs,
)
from pase_crawler.library.text import from_index
from pase_crawler.model.filtering import wanted_words
from pase_crawler.model.statements import is_open_licence

_works = schema.works
_IDS: Any = bindparam("ids", expanding=True)
_WORKS = _works.select().where(_works.c.id.in_(_IDS))
_MERGED = merged_works.select().where(merged_works.c.id.in_(_IDS))
_IDS_AT_ONCE = 500
# A work that only a withdrawn paper cites is part of that paper's content.
_IS_KNOWN = (_works.c.cited_by > 0) | _works.c.kind.is_not(None)
_WITHDRAWN_DOCUMENTS = select(documents.c.id).where(documents.c.work.in_(WITHDRAWN_WORKS))
_PERSONS = select(mentions.c.person).where(mentions.c.work == bindparam("work")).order_by(mentions.c.position)
_PARTS = parts.select().where(parts.c.document == bindparam("document"), ~stored.IS_COMPANION).order_by(parts.c.id)
_REFERENCES = (
    select(*refs.c["work", "fields"], _works.c.document)
    .outerjoin_from(refs, _works, _works.c.id == refs.c.work)
    .where(refs.c.document == bindparam("document"))
    .order_by(refs.c.id)
)


def counts(database: Database) -> dict[str, int]:
    return {
        "works": database.value(select(func.count()).where(IS_LISTED)),
        "authors": database.value(select(func.count(mentions.c.person.distinct()))),
    }


def work_ids(database: Database, *, held_only: bool, after: int = 0, limit: int | None = None) -> list[int]:
    """`held_only` leaves out those that are only cited, and the withdrawn."""
    statement = select(_works.c.id).where(_works.c.id > after).order_by(_works.c.id).limit(limit)
    return database.column(statement.where(IS_LISTED if held_only else _IS_KNOWN))


def works(database: Database, ids: Iterable[int]) -> list[Work]:
    """The id of a work that was merged leads to its successor, and an unknown one to nothing."""
    rest, found = iter(ids), []
    while some := list(islice(rest, _IDS_AT_ONCE)):
        rows = {row["id"]: row for row in database.rows(_WORKS, ids=some)}
        for merged in database.rows(_MERGED, ids=some) if len(rows) < len(some) else ():
            rows[merged["id"]] = database.rows(_WORKS, ids=[merged["successor"]])[0]
        found += [Work.from_row(rows[work]) for work in some if work in rows]
    return found


def record(database: Database, work: int, version: int | None = None) -> Record | None:
    """Its `parts` and `references` are those of the main version, or of the document `version`."""
    if not (found := next(iter(works(database, [work])), None)):
        return None
    members = [] if found.withdrawn else stored.files_of(database, found.id)
    members.sort(key=lambda row: (row["document"] != found.document, not row["location"]))
    edited = _edited(database, found.id)
    versions = [_document(database, row, edited) for row in members if row["location"]]
    shown = sorted(versions, key=lambda each: each.id != version)
    details = [row["details"] for row in members]
    described = ("abstract", "keywords", "affiliations")
    return Record(
        **vars(found),
        **{name: each[name] for each in reversed(details) for name in described if each.get(name)}
        | {name: edited[name] for name in described if name in edited and members},
        persons=database.column(_PERSONS, work=found.id),
        versions=versions,
        records=[_listed(row) for row in members if row["kind"] and not row["location"]],
        companions=_companions(database, versions),
        chemicals=[Chemical(each["name"], each["count"], each["formula"]) for each in _first(details, "chemicals", [])],
        thanked=_first(details, "thanked", {}),
        parts=_parts(database, shown[0]) if shown else [],
        references=next(filter(None, (references(database, each.id) for each in shown)), []),
    )


def _first(details: list[dict[str, Any]], name: str, default: Any) -> Any:
    return next((each[name] for each in details if each.get(name)), default)


def _companions(database: Database, versions: list[Document]) -> list[Companion]:
    """The licence of a paper is not that of its slides, so a server for open files only links to them."""
    links = (link for each in versions for find in each.finds for link in find["companions"])
    found = {link["url"]: Companion(link["kind"], link["url"]) for link in links}
    if found and not database.is_open_only:
        for row in stored.companions_of(database, [each.id for each in versions]):
            url = row["fields"]["url"]
            found[url] = Companion(row["kind"], url, row["id"], row["fields"]["status"])
    return list(found.values())


def _listed(row: Row) -> ListedRecord:
    return ListedRecord(row["document"], row["claims"][RECORD].get("record_id"), row["claims"])


def _edited(database: Database, work: int) -> dict[str, Any]:
    """What a person wrote of the fields that are otherwise the files' own."""
    return dict(database.value(select(_works.c.fields).where(_works.c.id == work)).get("edited", {}))


def _document(database: Database, row: Row, edited: dict[str, Any]) -> Document:
    given = (*(find.get("licence") for find in row["finds"]), row["details"].get("licence"))
    licence = edited.get("licences", {}).get(
        row["sha256"], max(given, key=lambda one: (is_open_licence(one), bool(one)))
    )
    is_withheld = database.is_open_only and not is_open_licence(licence)
    names = ("document", "sha256", "location", "kind", "page_count", "added", "finds", "claims")
    return Document(*(row[name] for name in names), licence, is_withheld)  # type: ignore[call-arg]


def _parts(database: Database, version: Document) -> list[Part]:
    found = map(Part.from_row, database.rows(_PARTS, document=version.id))
    return [part.without_content() if version.is_withheld else part for part in found]


def document(database: Database, number: int) -> tuple[Document, Work] | None:
    row = stored.file_of_document(database, number)
    if not (row and row["location"]) or (work := works(database, [row["work"]])[0]).withdrawn:
        return None
    return _document(database, row, _edited(database, work.id)), work


def may_hand_out(database: Database, sha256: str) -> bool:
    """Whether a file is neither withdrawn nor withheld. A file that the library lacks has no known licence."""
    if not (row := stored.stored_file(database, sha256)):
        beside_withdrawn = stored.companions_of(database, database.column(_WITHDRAWN_DOCUMENTS))
        return not (database.is_open_only or any(row["fields"]["sha256"] == sha256 for row in beside_withdrawn))
    held = document(database, row["document"])
    return bool(held and not held[0].is_withheld)


def part(database: Database, number: int) -> tuple[Part, Document] | None:
    row = database.row(parts.select().where(parts.c.id == number))
    held = document(database, row["document"]) if row else None
    return (Part.from_row(row), held[0]) if row and held else None


def ids_of_file(database: Database, sha256: str) -> tuple[int, int] | None:
    """The ids of the file's document and work."""
    return (row["document"], row["work"]) if (row := stored.stored_file(database, sha256)) else None


def contents(database: Database, version: Document) -> dict[str, Any]:
    """What one document holds, for the dump. A withheld file gives only its abstract and references."""
    text = database.rows(select(document_text.c.body).where(document_text.c.rowid == version.id))[0]["body"]
    details = database.value(select(schema.files.c.details).where(schema.files.c.document == version.id))
    cited = [row["fields"] | {"work": row["work"]} for row in stored.references_in(database, version.id)]
    own = [{"id": row["id"], "kind": row["kind"]} | row["fields"] for row in database.rows(_PARTS, document=version.id)]
    found = {**details, "licence": version.licence, "text": from_index(text), "references": cited, "parts": own}
    return found | {"text": "", "first_page": None, "outline": [], "parts": []} if version.is_withheld else found


def references(database: Database, number: int) -> list[Reference]:
    rows = ((row["work"], row["fields"], row["document"]) for row in database.rows(_REFERENCES, document=number))
    return [
        Reference(fields.get("label"), fields["text"], work, bool(file), _contexts(fields))
        for work, fields, file in rows
    ]


def _contexts(reference: dict[str, Any]) -> list[Context]:
    return [Context(context["text"], context.get("page")) for context in reference.get("contexts") or ()]


def cited_by(database: Database, work: int, limit: int, offset: int = 0) -> list[Citing]:
    """The most cited first, each with the sentences in which one of its versions cites the work."""
    order = (_works.c.cited_by.desc(), _works.c.year.desc().nulls_last(), _works.c.id)
    citing = _works.select().join(links, links.c.citing == _works.c.id).where(links.c.cited == work).order_by(*order)
    found = list(map(Work.from_row, database.rows(citing.limit(limit).offset(offset))))
    # The + keeps both planners from reading every reference to a much cited work.
    cites = select(documents.c.work, *refs.c["document", "fields"]).where(refs.c.work + 0 == work)
    cites = cites.where(refs.c.document == documents.c.id, documents.c.work.in_([each.id for each in found]))
    contexts = {each.id: defaultdict[int, list[Context]](list) for each in found}
    for row in database.rows(cites.order_by(refs.c.id)):
        contexts[row["work"]][row["document"]] += _contexts(row["fields"])
    fullest = {
        number: sorted(versions.values(), key=len, reverse=True) or [[]] for number, versions in contexts.items()
    }
    return [Citing(each, list(dict.fromkeys(fullest[each.id][0]))) for each in found]


def missing(database: Database, limit: int, offset: int = 0, words: str = "") -> list[Work]:
    """The most cited works of which the library has no file, and whose fields have all the `words`."""
    statement = _works.select().where(*_is_missing(words)).order_by(_works.c.cited_by.desc(), _works.c.id)
    return list(map(Work.from_row, database.rows(statement.limit(limit).offset(offset))))


def count_missing(database: Database, words: str = "") -> tuple[int, int]:
    """How many such works there are, and how often they are cited."""
    totals = select(func.count().label("works"), func.sum(_works.c.cited_by).label("citations"))
    [row] = database.rows(totals.where(*_is_missing(words)))
    return row["works"], int(row["citations"] or 0)


def _is_missing(words: str) -> list[ColumnElement[bool]]:
    return [IS_MISSING, _IS_KNOWN, *(_works.c.letters.contains(word) for word in wanted_words(words))]
