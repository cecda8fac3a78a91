"""A paper as a corpus holds it: its record, where its file came from, and its text in sections."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from pase_crawler.library.model import FLOATS, Part, PartKind, Record
from pase_crawler.library.storage import records
from pase_crawler.library.storage.database import Database
from pase_crawler.model.similarity import squash

FULL_TEXT_FORMAT = 1
_DESCRIPTION = (
    "id", "title", "authors", "year", "venue", "volume", "issue", "pages", "doi", "arxiv_id", "kind", "keywords",
    "retracted",
)  # fmt: skip


@dataclass(frozen=True)
class Section:
    """The text before the first heading has no title."""

    number: str | None
    title: str | None
    page: int | None
    paragraphs: list[str]
    level: int | None = None

    @property
    def heading(self) -> str:
        return " ".join(filter(None, (self.number, self.title)))


@dataclass(frozen=True)
class FullText:
    """All of it is of the work's main version, and a work that is only cited has only its `record`."""

    record: Record
    sections: list[Section] = field(default_factory=list)
    references: list[dict[str, Any]] = field(default_factory=list)

    @property
    def floats(self) -> list[Part]:
        return [part for part in self.record.parts if part.kind in FLOATS]

    @property
    def equations(self) -> list[Part]:
        return [part for part in self.record.parts if part.kind == PartKind.EQUATION and (part.text or part.number)]

    @property
    def acknowledgements(self) -> str | None:
        return _acknowledgements(self.record)

    @property
    def description(self) -> dict[str, Any]:
        fields = {name: getattr(self.record, name) for name in _DESCRIPTION}
        return fields | {"authors": list(map(str, self.record.authors))}

    @property
    def provenance(self) -> dict[str, Any]:
        """A file that the user brought has no find, and so only `sha256`, `file` and `added`."""
        if not self.record.versions:
            return {}
        document = self.record.versions[0]
        find = min(document.finds, key=lambda find: not find["url"], default={})
        trail = find.get("trail") or {}
        return {
            "url": find.get("url"),
            "retrieved": find.get("date"),
            "sha256": document.sha256,
            "licence": document.licence,
            "version": find.get("version"),
            "found_by": trail.get("source"),
            "query": trail.get("query"),
            "trail": [step["url"] for step in trail.get("steps", ()) if step["url"]],
            "file": document.file,
            "added": document.added,
        }


def full_text(database: Database, record: Record) -> FullText:
    if not record.versions:
        return FullText(record)
    contents = records.contents(database, record.versions[0])
    thanks = squash(_acknowledgements(record) or "")
    sections = _sections(contents["text"], contents.get("outline"))
    own = [section for section in sections if not thanks or squash("".join(section.paragraphs)) != thanks]
    return FullText(record, own, contents["references"])


def _sections(indexed: str, outline: list[dict[str, Any]] | None) -> Iterator[Section]:
    """The index has the paragraphs, and then a line for each heading and caption. Early libraries kept no outline."""
    *texts, last = indexed.split("\n\n")
    paragraphs = filter(None, [*texts, last.partition("\n")[0]])
    for entry in outline or [{"number": None, "title": None, "page": None, "paragraphs": None}]:
        own = list(islice(paragraphs, entry["paragraphs"]))
        if own or entry["title"]:
            yield Section(entry["number"], entry["title"], entry["page"], own, entry.get("level"))


def _acknowledgements(record: Record) -> str | None:
    return next((part.text for part in record.parts if part.kind == PartKind.ACKNOWLEDGEMENTS), None)
