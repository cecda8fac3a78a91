"""Write works as BibTeX, RIS, CSL-JSON or JSON Lines."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from pase_crawler.citations.formats.common.entries import Details, Entry
from pase_crawler.citations.formats.tag_lines.ris import write_ris
from pase_crawler.citations.formats.tex.bibtex import attachment, escaped_url
from pase_crawler.library.model import Record
from pase_crawler.library.storage import records
from pase_crawler.library.storage.database import Database
from pase_crawler.model.citation import Links
from pase_crawler.model.identifiers import arxiv_url
from pase_crawler.model.names import Name
from pase_crawler.model.similarity import squash

DUMP_FORMAT = 1
_MEETING = re.compile(r"(?i)\b(?:proc|proceedings|conf|conference|workshop|symposium|symp|congress)\b")
_TEX = {"\\": r"\textbackslash{}", "{": r"\textbraceleft{}", "}": r"\textbraceright{}"}
_TEX |= {"~": r"\textasciitilde{}", "^": r"\textasciicircum{}"} | {sign: f"\\{sign}" for sign in "&%$#_"}
_TEX |= {"<": r"\textless{}", ">": r"\textgreater{}"}
# For each genre: BibTeX's type, its field for the venue, and CSL's type.
_GENRES = {
    "thesis": ("phdthesis", "school", "thesis"),
    "conference": ("inproceedings", "booktitle", "paper-conference"),
    "journal": ("article", "journal", "article-journal"),
    "other": ("misc", "howpublished", "article"),
}


@dataclass(frozen=True)
class _Exported:
    record: Record
    file: str | None

    @property
    def genre(self) -> str:
        if self.record.kind == "thesis":
            return "thesis"
        if not self.record.venue:
            return "other"
        return "conference" if _MEETING.search(self.record.venue) else "journal"

    @property
    def url(self) -> str | None:
        urls = (find["url"] for version in self.record.versions for find in version.finds)
        return next(filter(None, urls), self.record.arxiv_id and arxiv_url(self.record.arxiv_id))

    @property
    def key(self) -> str:
        """The work's id makes it unique, and the same in every export."""
        surname = re.sub("[^a-z]", "", squash(self.record.authors[0].family)) if self.record.authors else ""
        return f"{surname or 'work'}{self.record.year or ''}-{self.record.id}"


def export(database: Database, works: Iterable[int], form: str, folder: Path | None = None) -> Iterator[str]:
    """With `folder`, the entries link their files by absolute paths."""
    found = filter(None, (records.record(database, work) for work in works))
    if form == "jsonl":
        return (_dump_line(database, record) for record in found)
    items = (
        _Exported(each, str(folder / each.versions[0].file) if folder and each.versions else None) for each in found
    )
    return _WRITERS[form](items)


def _dump_line(database: Database, record: Record) -> str:
    fields = {name: value for name, value in asdict(record).items() if name not in ("parts", "references")}
    for version in fields["versions"]:
        version |= records.contents(database, version["id"])
    return json.dumps({"format": DUMP_FORMAT} | fields) + "\n"


def _bibtex(items: Iterable[_Exported]) -> Iterator[str]:
    for item in items:
        record, (entry_type, venue_field, _) = item.record, _GENRES[item.genre]
        fields = {
            "title": record.title and f"{{{_tex(record.title)}}}",
            "author": " and ".join(map(_tex_name, record.authors)),
            "year": record.year,
            venue_field: _tex(record.venue),
            "pages": _tex(record.pages).replace("-", "--"),
            "doi": record.doi and escaped_url(record.doi),
            "eprint": record.arxiv_id and escaped_url(record.arxiv_id),
            "archiveprefix": record.arxiv_id and "arXiv",
            "abstract": _tex(record.abstract),
            "keywords": _tex(", ".join(record.keywords)),
            "url": item.url and escaped_url(item.url),
            "file": item.file and attachment(item.file),
        }
        lines = "".join(f",\n  {name} = {{{value}}}" for name, value in fields.items() if value)
        yield f"@{entry_type}{{{item.key}{lines}\n}}\n\n"


def _tex(text: str | None) -> str:
    return "".join(_TEX.get(character, character) for character in " ".join((text or "").split()))


def _tex_name(name: Name) -> str:
    """Braces keep a comma or an "and" from parting the name."""
    parts = [_tex(part) for part in (name.family, name.given) if part]
    is_risky = len(parts) == 1 or any(re.search(r"(?i),|\band\b", part) for part in parts)
    return ", ".join(f"{{{part}}}" if is_risky else part for part in parts)


def _ris(items: Iterable[_Exported]) -> Iterator[str]:
    for item in items:
        record = item.record
        entry = Entry(record.citation, Details(item.genre, keywords=record.keywords))
        yield write_ris([entry], [Links("found", item.url, item.file)]).decode(errors="surrogateescape") + "\r\n"


def _csl_json(items: Iterable[_Exported]) -> Iterator[str]:
    yield "["
    for index, item in enumerate(items):
        yield f"{',' if index else ''}\n{json.dumps(_csl_item(item), ensure_ascii=False)}"
    yield "\n]\n"


def _csl_item(item: _Exported) -> dict[str, Any]:
    record = item.record
    fields = {
        "id": item.key,
        "type": _GENRES[item.genre][2],
        "title": record.title,
        "author": [asdict(name) if name.given else {"literal": name.family} for name in record.authors],
        "issued": record.year and {"date-parts": [[record.year]]},
        "publisher" if item.genre == "thesis" else "container-title": record.venue,
        "page": record.pages,
        "DOI": record.doi,
        "number": record.arxiv_id and f"arXiv:{record.arxiv_id}",
        "URL": item.url,
        "abstract": record.abstract,
        "keyword": ", ".join(record.keywords),
    }
    return {name: value for name, value in fields.items() if value}


_WRITERS: dict[str, Callable[[Iterable[_Exported]], Iterator[str]]] = {
    "bibtex": _bibtex,
    "ris": _ris,
    "csl-json": _csl_json,
}
