"""Work out a work's fields from its members and from what people decided."""

from collections.abc import Mapping
from typing import Any

from pase_crawler.library.adding import mentions
from pase_crawler.library.adding.clusters import Cluster, consensus, version_of
from pase_crawler.library.adding.works import volume_page_keys
from pase_crawler.library.claims import EDIT, PUBLICATION, RECORD, REFERENCES, settle, trust_order
from pase_crawler.library.duplicates import blocking_keys
from pase_crawler.library.model import DecisionKind, Row
from pase_crawler.library.storage import documents, works
from pase_crawler.library.storage import mentions as stored_mentions
from pase_crawler.library.storage.database import Database
from pase_crawler.library.storage.keys import add_keys
from pase_crawler.library.text import for_index
from pase_crawler.model.citation import Citation
from pase_crawler.model.filtering import letters_of
from pase_crawler.model.similarity import squash


def describe(database: Database, work: int, *, has_new_version: bool = False) -> None:
    """A work that has lost all its members is removed."""
    cluster = Cluster(database, work)
    if not (cluster.documents or cluster.references):
        works.remove(database, work)
        return
    members, stored = best_first(cluster), works.stored(database, work)
    values = _values(cluster, members)
    if not has_new_version and all(stored[name] == value for name, value in values.items()):
        return
    works.update(database, work, values)
    if values["withdrawn"] != stored["withdrawn"]:
        works.relink(database, work)
    if not members:
        return
    citation, main = Citation.from_fields(values["fields"]), members[0]
    add_keys(database, blocking_keys(citation) | volume_page_keys(citation), work)
    documents.set_header(database, main["document"], header_texts(citation, main["details"] | _edited(cluster)))
    for other in members[1:] if has_new_version else ():
        documents.set_header(database, other["document"], header_texts(version_of(other).citation, other["details"]))
    if values["withdrawn"] or not values["kind"]:
        stored_mentions.forget(database, work)
    elif has_new_version or stored["fields"] != values["fields"]:
        mentions.record_authors(cluster, citation, "; ".join(main["details"].get("affiliations") or ())[:1000])


def _values(cluster: Cluster, members: list[Row]) -> dict[str, Any]:
    cited, edits = consensus(cluster.references).description(), cluster.edits
    is_listed = bool(cluster.versions)
    claims = [claim for member in members for claim in member["claims"].items()]
    # A parsed reference is less sure than a header, so it gives a held work only what headers seldom print.
    settled = settle(
        [*claims, (REFERENCES, {name: cited.get(name) for name in PUBLICATION} if is_listed else cited)], edits
    )
    marks = (*(find for member in members for find in member["finds"]), *(fields for _, fields in claims))
    extras = {
        "retracted": any(each.get("retracted") or each.get("is_retracted") for each in marks),
        "record_id": next((fields.get("record_id") for origin, fields in claims if origin == RECORD), None),
        "edited": _edited(cluster),
    }
    withdrawn = next((each.made for each in cluster.decisions if each.action == DecisionKind.WITHDRAW), None)
    has_file = cluster.has_file and not withdrawn
    return {
        "document": members[0]["document"] if has_file else None,
        "kind": edits.get("kind", members[0]["kind"]) if is_listed else None,
        "year": settled.values["year"],
        "title_key": squash(settled.citation.title) if is_listed else None,
        "fields": settled.values | {name: value for name, value in extras.items() if value},
        "origins": settled.origins | dict.fromkeys(edits, EDIT),
        "withdrawn": withdrawn,
        "letters": None if has_file else letters_of(settled.citation),
    }


def _edited(cluster: Cluster) -> dict[str, Any]:
    """The edited abstract, and the edited licences by file: a licence does not pass to a version that comes later."""
    edits = [each for each in cluster.decisions if each.action == DecisionKind.EDIT]
    licences = {
        each.side("one")[0]: each.details["fields"]["licence"] for each in edits if "licence" in each.details["fields"]
    }
    abstract = {name: value for name, value in cluster.edits.items() if name == "abstract"}
    return abstract | ({"licences": licences} if licences else {})


def best_first(cluster: Cluster) -> list[Row]:
    """Files first; then the best attested, one that was not merged in, one with a whole header, the longest."""
    if len(cluster.documents) < 2:
        return cluster.documents
    headers = [version_of(each).citation for each in cluster.documents]
    merged_in = {one for each in cluster.decisions if each.action == DecisionKind.MERGE for one in each.side("other")}

    def rank(file: Row, header: Citation) -> tuple[int, ...]:
        fuller = (each for each in headers if len(each.authors) >= len(header.authors) and each.title != header.title)
        is_cut = any(other.title.startswith(header.title) for other in fuller)
        trust = min(map(trust_order, file["claims"]))
        return not file["location"], trust, file["sha256"] in merged_in, is_cut, -file["page_count"]

    return [file for file, _ in sorted(zip(cluster.documents, headers, strict=True), key=lambda pair: rank(*pair))]


def header_texts(citation: Citation, details: Mapping[str, Any]) -> dict[str, str]:
    """SQLite takes off accents, but leaves letters such as ø and ł, so names are also indexed without those."""
    names = ", ".join(map(str, citation.authors))
    return {
        "title": for_index(citation.title),
        "authors": for_index(names, *(squash(word) for word in names.split() if not word.isascii())),
        "abstract": for_index(details.get("abstract"), ", ".join(details.get("keywords") or ())),
    }
