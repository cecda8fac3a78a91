"""Read PubMed's tagged format (.nbib, MEDLINE)."""

import re
from functools import partial

from pase_crawler.citations.formats.common.entries import Details, Entry, ParsedFile, RawFields
from pase_crawler.citations.formats.common.people import read_names
from pase_crawler.citations.formats.common.text_file import TextFile
from pase_crawler.citations.formats.tag_lines.correcting import Corrector
from pase_crawler.citations.formats.tag_lines.records import Syntax, TagRecord, read_records

SIGNATURE = r"PMID ?- ?\d|OWN - |FAU - "
_SYNTAX = Syntax(
    re.compile(r"([A-Z]{2,4})\s{0,2}[-–—](?:\s|$|(?<=PMID-))"),
    start="PMID",
    titles=("TI",),
    content=("AU", "FAU", "AID"),
)
_CORRECT = Corrector(_SYNTAX, "{:4}- {}", {
    "title": "TI", "authors": "FAU AU", "year": "DP", "venue": "JT TA", "volume": "VI", "issue": "IP", "pages": "PG",
    "doi": "AID LID",
}, doi_mark=" [doi]")  # fmt: skip


def read_pubmed(source: TextFile) -> ParsedFile:
    entries = [_entry(record) for record in read_records(source.text, _SYNTAX)]
    return ParsedFile("PubMed", entries, "nbib", correct=partial(_CORRECT, source))


def _entry(record: TagRecord) -> Entry:
    dois = (value.replace("\n", "").removesuffix("[doi]") for value in record.values("AID", "LID") if "[doi]" in value)
    # A group's name is kept whole by a comma at its end.
    groups = [f"{name}," for name in record.values("CN")]
    return RawFields(
        record.line,
        key=record.value("PMID").partition("\n")[0],
        title=record.value("TI", "BTI", "TT"),
        authors=read_names(record.values("FAU")) or read_names(record.values("AU") or groups, abbreviated=True),
        dates=record.values("DP", "DEP"),
        venue=record.value("JT", "TA") or (record.value("BTI") if record.value("TI") else ""),
        pages=record.value("PG"),
        doi=next(dois, ""),
        links=record.values("PMC"),
        volume=record.value("VI"),
        issue=record.value("IP"),
        abstract=record.value("AB"),
        pmid=record.value("PMID").partition("\n")[0],
        types=record.values("PT"),
        details=Details(
            kind=record.value("PT"),
            publisher=record.value("PB"),
            keywords=record.values("OT", "MH"),
            editors=read_names(record.values("FED")) or read_names(record.values("ED"), abbreviated=True),
        ),
    ).entry()
