"""Read Web of Science's tagged plain text. Its tab-delimited export is a table like any other."""

import re

from pase_crawler.citations.formats.entries import Details, Entry, Fields, Reading
from pase_crawler.citations.formats.people import read_names
from pase_crawler.citations.formats.source import Source
from pase_crawler.citations.formats.tag_lines import Block, Syntax, read_blocks

SIGNATURE = r"PT [A-Z][ \t]{0,9}[\r\n]{1,6}[A-Z][A-Z0-9] |FN (?:Clarivate|Thomson|ISI) "
_SYNTAX = Syntax(re.compile(r"([A-Z][A-Z0-9])(?:\s|$)"), start="PT", end="ER", titles=("TI",), content=("AU", "DI"))
_KINDS = {"J": "journal", "B": "book", "C": "conference", "P": "patent"}


def read_web_of_science(source: Source) -> Reading:
    return Reading("Web of Science", [_entry(block) for block in read_blocks(source.text, _SYNTAX)])


def _entry(block: Block) -> Entry:
    groups = [f"{name}," for name in block.lines("CA", "GP")]
    return Fields(
        block.line,
        key=block.value("UT"),
        title=block.value("TI"),
        authors=read_names(block.lines("AF") or block.lines("AU") or block.lines("BF") or groups),
        dates=block.values("PY", "PD", "EA"),
        venue=block.value("SO"),
        pages=block.value("BP"),
        last_page=block.value("EP"),
        doi=block.value("DI").replace("\n", ""),
        details=Details(
            kind=_KINDS.get(block.value("PT"), ""),
            volume=block.value("VL"),
            issue=block.value("IS"),
            publisher=block.value("PU"),
            abstract=block.value("AB"),
            keywords=block.value("DE").split(";"),
            editors=read_names(block.lines("BE")),
        ),
    ).entry()
