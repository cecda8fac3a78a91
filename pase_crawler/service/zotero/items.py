"""Which items of a library lack a PDF, and those items as a list of citations."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from pase_crawler.citations.formats.common.addresses import noted_fields
from pase_crawler.collection.inputs import Input
from pase_crawler.collection.lists import CitationList
from pase_crawler.file_names import safe_name
from pase_crawler.service.zotero.api import Item, Library, choose

PDF = "application/pdf"
_KEY_LETTERS = "23456789ABCDEFGHIJKLMNPQRSTUVWXYZ"
_KEYS_FOR_AN_ITEM = 20
# A paper with the title of a film or a data set would be the wrong file, and a message's subject is private.
_NO_PAPERS = {
    *("note", "attachment", "annotation", "artwork", "audioRecording", "computerProgram", "dataset", "email", "film"),
    *("forumPost", "instantMessage", "podcast", "radioBroadcast", "tvBroadcast", "videoRecording"),
}
_VENUES = ("publicationTitle", "proceedingsTitle", "bookTitle", "conferenceName", "encyclopediaTitle")


@dataclass(frozen=True)
class Selection:
    """A library, or a collection with its subcollections."""

    name: str
    origin: str
    wanting: list[Item]
    """The items without a PDF."""
    unfinished: set[str]
    """The keys of those for which an earlier run began an upload."""
    with_pdf: int
    passed_over: int

    def as_list(self) -> CitationList:
        data = json.dumps(list(map(_as_csl, self.wanting)), indent=1).encode()
        source = Input(f"Zotero-{safe_name(self.name)[:50]}.json", data, encoding="utf-8")
        return CitationList(self.origin, (source,))


def select(library: Library, collection: str | None) -> Selection:
    name, origin = library.name, library.address
    if collection is None:
        items = library.items()
    else:
        paths = _paths(collections := library.collections())
        names = {one["key"]: one["name"] for one in collections}
        key, name = choose(
            "collection", collection, {key: "/".join(map(names.__getitem__, path)) for key, path in paths.items()}
        )
        inside = [other for other, path in paths.items() if key in path]
        items = list({item["key"]: item for other in inside for item in library.items(other)}.values())
        origin += f"/collections/{key}"
    children = defaultdict[str, list[Item]](list)
    for item in sorted(items, key=lambda item: (item.get("dateAdded", ""), item["key"])):
        children[item.get("parentItem") or ""].append(item)
    papers = [item for item in children[""] if item["itemType"] not in _NO_PAPERS]
    wanting = [item for item in papers if not has_pdf(children[item["key"]])]
    unfinished = {item["key"] for item in wanting if any(map(is_unfinished, children[item["key"]]))}
    return Selection(name, origin, wanting, unfinished, len(papers) - len(wanting), len(children[""]) - len(papers))


def _paths(collections: list[Item]) -> dict[str, list[str]]:
    """The keys from the top down to each collection, unless it or one above it is in the trash."""
    below = defaultdict[str, list[str]](list)
    for one in collections:
        if not one.get("deleted"):
            below[one.get("parentCollection") or ""].append(one["key"])
    paths = [[key] for key in below[""]]
    for path in paths:
        paths += ([*path, key] for key in below[path[-1]])
    return {path[-1]: path for path in paths}


def attachment_keys(parent: str) -> list[str]:
    """The keys that PaSE gives its attachments to an item, in turn. Libraries store them, so they must not change.

    Zotero refuses a second item with one key. So no run attaches twice, whatever became of an earlier one and
    on whichever computer it ran.
    """
    digests = (hashlib.sha256(f"PaSE {parent} {turn}".encode()).digest() for turn in range(_KEYS_FOR_AN_ITEM))
    return ["".join(_KEY_LETTERS[byte % len(_KEY_LETTERS)] for byte in digest[:8]) for digest in digests]


def is_unfinished(child: Item) -> bool:
    """An attachment of the user's own may lack a hash too: its file is then only on their computer."""
    return not (child.get("md5") or child.get("deleted")) and child["key"] in attachment_keys(child["parentItem"])


def has_pdf(children: Iterable[Item]) -> bool:
    """A stored or linked file counts, and a link to the web does not."""
    files = (one for one in children if one["itemType"] == "attachment" and one["linkMode"] != "linked_url")
    return any(_is_pdf(file) and not file.get("deleted") and not is_unfinished(file) for file in files)


def _is_pdf(file: Item) -> bool:
    return file.get("contentType") == PDF or (file.get("filename") or file.get("path") or "").lower().endswith(".pdf")


def _as_csl(item: Item) -> dict[str, object]:
    noted = noted_fields([item.get("extra", "")])
    people = defaultdict[str, list[dict[str, str]]](list)
    for person in item.get("creators", ()):
        parts = {"given": person.get("firstName", ""), "family": person.get("lastName", "")}
        people[person["creatorType"]].append({"literal": person["name"]} if "name" in person else parts)
    fields = {
        "id": item["key"],
        "type": item["itemType"],
        "title": item.get("title") or item.get("caseName") or item.get("nameOfAct"),
        "author": people["author"] or people["presenter"] or people["inventor"],
        "editor": people["editor"],
        "issued": item.get("date"),
        "container-title": next(filter(None, map(item.get, _VENUES)), None),
        "volume": item.get("volume"),
        "issue": item.get("issue"),
        "page": item.get("pages"),
        "publisher": item.get("publisher") or item.get("university") or item.get("institution"),
        "abstract": item.get("abstractNote"),
        "DOI": item.get("DOI") or noted.get("DOI"),
        "PMID": item.get("PMID") or noted.get("PMID"),
        "PMCID": item.get("PMCID") or noted.get("PMCID"),
        "URL": item.get("url"),
        "number": item.get("archiveID"),
        "arxiv_id": noted.get("arXiv"),
    }
    return {name: value for name, value in fields.items() if value}
