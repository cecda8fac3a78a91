"""Read EndNote's tagged format (.enw, Refer)."""

import re
from functools import partial

from pase_crawler.citations.formats.common.addresses import pmid_of
from pase_crawler.citations.formats.common.entries import Details, Entry, ParsedFile, RawFields
from pase_crawler.citations.formats.common.people import read_names
from pase_crawler.citations.formats.common.text_file import TextFile
from pase_crawler.citations.formats.tag_lines.correcting import Corrector
from pase_crawler.citations.formats.tag_lines.records import Syntax, TagRecord, read_records

SIGNATURE = r"%0[ \t]+[A-Za-z]|%[AT] [^\r\n]{1,1000}[\r\n]{1,3}%[A-Z] "
_SYNTAX = Syntax(re.compile(r"%(\S)(?:\s|$)"), start="0", titles=("T",), content=("A", "R", "U"))
_CORRECT = Corrector(_SYNTAX, "%{} {}", {
    "title": "T", "authors": "A", "year": "D 8", "venue": "J B", "volume": "V", "issue": "N", "pages": "P", "doi": "R",
    "links": "U",
})  # fmt: skip


def read_endnote(source: TextFile) -> ParsedFile:
    entries = [_entry(record) for record in read_records(source.text, _SYNTAX)]
    return ParsedFile("EndNote", entries, "enw", correct=partial(_CORRECT, source))


def _entry(record: TagRecord) -> Entry:
    return RawFields(
        record.line,
        key=record.value("F"),
        title=record.value("T", "Q"),
        authors=read_names(record.lines("A")),
        dates=record.values("D", "8"),
        venue=record.value("J", "B"),
        pages=record.value("P"),
        doi=record.value("R"),
        links=record.values("U", ">", "2"),
        volume=record.value("V"),
        issue=record.value("N"),
        abstract=record.value("X"),
        pmid=pmid_of(record.value("M"), record.values("~", "W")),
        types=record.values("9"),
        details=Details(
            kind=record.value("0"),
            publisher=record.value("I"),
            keywords=record.lines("K"),
            editors=read_names(record.lines("E")),
        ),
    ).entry()
