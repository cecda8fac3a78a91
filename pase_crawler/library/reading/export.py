"""The formats of an export, and the writers of those that describe works: BibTeX, RIS, CSL-JSON and the dump."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from pase_crawler.citations.formats.common.entries import Details, Entry
from pase_crawler.citations.formats.tag_lines.ris import write_ris
from pase_crawler.citations.formats.tex.bibtex_writer import write_bibtex
from pase_crawler.collection.folder import replacing
from pase_crawler.errors import InputError
from pase_crawler.file_names import file_stem
from pase_crawler.library.model import Record, Work
from pase_crawler.library.reading.export_tei import tei, tei_corpus
from pase_crawler.library.reading.export_text import markdown, plain_text
from pase_crawler.library.reading.full_text import FullText, full_text
from pase_crawler.library.storage import records
from pase_crawler.library.storage.database import Database
from pase_crawler.model.citation import Links
from pase_crawler.model.identifiers import arxiv_url
from pase_crawler.model.similarity import squash
from pase_crawler.model.venues import read_venue


class Format(NamedTuple):
    extension: str
    media_type: str


FORMATS = {
    "bibtex": Format("bib", "application/x-bibtex; charset=utf-8"),
    "ris": Format("ris", "application/x-research-info-systems; charset=utf-8"),
    "csl-json": Format("json", "application/vnd.citationstyles.csl+json; charset=utf-8"),
    "jsonl": Format("jsonl", "application/jsonl; charset=utf-8"),
    "markdown": Format("md", "text/markdown; charset=utf-8"),
    "text": Format("txt", "text/plain; charset=utf-8"),
    "tei": Format("tei.xml", "application/tei+xml; charset=utf-8"),
    "parquet": Format("parquet", "application/vnd.apache.parquet"),
}
DUMP_FORMAT = 1
# By a work's `venue_type`, or else by the kind that its venue's name shows.
_GENRE_OF_VENUE = {"proceedings": "conference", "meeting": "conference", "book": "chapter", "preprint": "other"}
_GENRE_OF_VENUE |= {"thesis": "thesis", "report": "report"}
_CSL_TYPES = {"conference": "paper-conference", "journal": "article-journal", "other": "article"}


@dataclass(frozen=True)
class _Exported:
    record: Record
    file: str | None

    @property
    def genre(self) -> str:
        if self.record.kind == "thesis":
            return "thesis"
        if not self.record.venue:
            return "report" if self.record.venue_type == "report" else "other"
        by_name = getattr(read_venue(self.record.venue), "kind", "")
        return _GENRE_OF_VENUE.get(self.record.venue_type or by_name, "journal")

    @property
    def url(self) -> str | None:
        urls = (find["url"] for version in self.record.versions for find in version.finds)
        return next(filter(None, urls), self.record.arxiv_id and arxiv_url(self.record.arxiv_id))

    @property
    def key(self) -> str:
        """The work's id makes it unique, and the same in every export."""
        surname = re.sub("[^a-z]", "", squash(self.record.authors[0].family)) if self.record.authors else ""
        return f"{surname or 'work'}{self.record.year or ''}-{self.record.id}"


def export(
    database: Database, works: Iterable[int], form: str, folder: Path | None = None, *, single: bool = False
) -> Iterator[bytes]:
    """With `folder`, the entries link their files by absolute paths. `single` is for a file of one work alone."""
    found = filter(None, (records.record(database, work) for work in works))
    papers = (full_text(database, record) for record in found)
    texts: Iterator[str]
    if form == "parquet":
        return _parquet(papers)
    if form == "jsonl":
        texts = (_dump_line(database, record) for record in found)
    elif form in _WRITERS:
        texts = _WRITERS[form](
            _Exported(each, database.place.files.address(each.versions[0].file) if folder and each.versions else None)
            for each in found
        )
    else:
        texts = {"markdown": markdown, "text": plain_text, "tei": tei if single else tei_corpus}[form](papers)
    return (text.encode(errors="surrogateescape") for text in texts)


def export_each(database: Database, works: Iterable[int], form: str, folder: Path, target: Path) -> None:
    """A file for each work, in the folder `target`."""
    for work in works:
        with replacing(target / file_name(records.works(database, [work])[0], form)) as file:
            file.writelines(export(database, [work], form, folder, single=True))


def file_name(work: Work, form: str) -> str:
    """The id makes it unique."""
    return f"{file_stem(work.citation)}-{work.id}.{FORMATS[form].extension}"


def _parquet(papers: Iterable[FullText]) -> Iterator[bytes]:
    try:
        from pase_crawler.library.reading.export_parquet import parquet
    except ModuleNotFoundError:
        raise InputError("Parquet needs pyarrow; install it with `pip install pyarrow`.") from None
    return parquet(papers)


def _dump_line(database: Database, record: Record) -> str:
    fields = {name: value for name, value in asdict(record).items() if name not in ("parts", "references")}
    for version, own in zip(fields["versions"], record.versions, strict=True):
        version |= records.contents(database, own)
    return json.dumps({"format": DUMP_FORMAT} | fields) + "\n"


def _bibtex(items: Iterable[_Exported]) -> Iterator[str]:
    for item in items:
        entry = Entry(replace(item.record.citation, id=item.key), Details(item.genre, keywords=item.record.keywords))
        yield write_bibtex([entry], [Links("found", item.url, item.file)]).decode(errors="surrogateescape")


def _ris(items: Iterable[_Exported]) -> Iterator[str]:
    for item in items:
        entry = Entry(item.record.citation, Details(item.genre, keywords=item.record.keywords))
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
        "type": _CSL_TYPES.get(item.genre, item.genre),
        "title": record.title,
        "author": [asdict(name) if name.given else {"literal": name.family} for name in record.authors],
        "issued": record.year and {"date-parts": [[record.year]]},
        "publisher" if item.genre in ("thesis", "report") else "container-title": record.venue,
        "volume": record.volume,
        "issue": record.issue,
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
