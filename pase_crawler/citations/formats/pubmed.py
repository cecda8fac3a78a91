"""Read PubMed's tagged format (.nbib, MEDLINE)."""

import re

from pase_crawler.citations.formats.entries import Details, Entry, Fields, Reading
from pase_crawler.citations.formats.people import read_names
from pase_crawler.citations.formats.source import Source
from pase_crawler.citations.formats.tag_lines import Block, Syntax, read_blocks

SIGNATURE = r"PMID ?- ?\d|OWN - |FAU - "
_SYNTAX = Syntax(
    re.compile(r"([A-Z]{2,4})\s{0,2}[-–—](?:\s|$|(?<=PMID-))"),
    start="PMID",
    titles=("TI",),
    content=("AU", "FAU", "AID"),
)


def read_pubmed(source: Source) -> Reading:
    return Reading("PubMed", [_entry(block) for block in read_blocks(source.text, _SYNTAX)])


def _entry(block: Block) -> Entry:
    dois = (value.replace("\n", "").removesuffix("[doi]") for value in block.values("AID", "LID") if "[doi]" in value)
    # A group's name is kept whole by a comma at its end.
    groups = [f"{name}," for name in block.values("CN")]
    return Fields(
        block.line,
        key=block.value("PMID").partition("\n")[0],
        title=block.value("TI", "BTI", "TT"),
        authors=read_names(block.values("FAU")) or read_names(block.values("AU") or groups, abbreviated=True),
        dates=block.values("DP", "DEP"),
        venue=block.value("JT", "TA") or (block.value("BTI") if block.value("TI") else ""),
        pages=block.value("PG"),
        doi=next(dois, ""),
        links=block.values("PMC"),
        details=Details(
            kind=block.value("PT"),
            volume=block.value("VI"),
            issue=block.value("IP"),
            publisher=block.value("PB"),
            abstract=block.value("AB"),
            keywords=block.values("OT", "MH"),
            editors=read_names(block.values("FED")) or read_names(block.values("ED"), abbreviated=True),
        ),
    ).entry()
