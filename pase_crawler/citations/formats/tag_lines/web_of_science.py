"""Read Web of Science's tagged plain text. Its tab-delimited export is a table like any other."""

import re
from functools import partial

from pase_crawler.citations.formats.common.entries import Details, Entry, ParsedFile, RawFields
from pase_crawler.citations.formats.common.people import read_names
from pase_crawler.citations.formats.common.text_file import TextFile
from pase_crawler.citations.formats.tag_lines.correcting import Corrector
from pase_crawler.citations.formats.tag_lines.records import Syntax, TagRecord, read_records

SIGNATURE = r"PT [A-Z][ \t]{0,9}[\r\n]{1,6}[A-Z][A-Z0-9] |FN (?:Clarivate|Thomson|ISI) "
_SYNTAX = Syntax(re.compile(r"([A-Z][A-Z0-9])(?:\s|$)"), start="PT", end="ER", titles=("TI",), content=("AU", "DI"))
_KINDS = {"J": "journal", "B": "book", "C": "conference", "P": "patent"}
_CORRECT = Corrector(_SYNTAX, "{} {}", {
    "title": "TI", "authors": "AU AF", "year": "PY", "venue": "SO", "volume": "VL", "issue": "IS", "pages": "BP",
    "last_page": "EP", "doi": "DI",
})  # fmt: skip


def read_web_of_science(source: TextFile) -> ParsedFile:
    entries = [_entry(record) for record in read_records(source.text, _SYNTAX)]
    return ParsedFile("Web of Science", entries, "txt", correct=partial(_CORRECT, source))


def _entry(record: TagRecord) -> Entry:
    groups = [f"{name}," for name in record.lines("CA", "GP")]
    return RawFields(
        record.line,
        key=record.value("UT"),
        title=record.value("TI"),
        authors=read_names(record.lines("AF") or record.lines("AU") or record.lines("BF") or groups),
        dates=record.values("PY", "PD", "EA"),
        venue=record.value("SO"),
        pages=record.value("BP"),
        last_page=record.value("EP"),
        doi=record.value("DI").replace("\n", ""),
        volume=record.value("VL"),
        issue=record.value("IS"),
        abstract=record.value("AB"),
        pmid=record.value("PM"),
        types=record.values("DT"),
        details=Details(
            kind=_KINDS.get(record.value("PT"), ""),
            publisher=record.value("PU"),
            keywords=record.value("DE").split(";"),
            editors=read_names(record.lines("BE")),
        ),
    ).entry()
