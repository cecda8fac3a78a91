"""Read EndNote's tagged format (.enw, Refer)."""

import re

from pase_crawler.citations.formats.entries import Details, Entry, Fields, Reading
from pase_crawler.citations.formats.people import read_names
from pase_crawler.citations.formats.source import Source
from pase_crawler.citations.formats.tag_lines import Block, Syntax, read_blocks

SIGNATURE = r"%0[ \t]+[A-Za-z]|%[AT] [^\r\n]{1,1000}[\r\n]{1,3}%[A-Z] "
_SYNTAX = Syntax(re.compile(r"%(\S)(?:\s|$)"), start="0", titles=("T",), content=("A", "R", "U"))


def read_endnote(source: Source) -> Reading:
    return Reading("EndNote", [_entry(block) for block in read_blocks(source.text, _SYNTAX)])


def _entry(block: Block) -> Entry:
    return Fields(
        block.line,
        key=block.value("F"),
        title=block.value("T", "Q"),
        authors=read_names(block.lines("A")),
        dates=block.values("D", "8"),
        venue=block.value("J", "B"),
        pages=block.value("P"),
        doi=block.value("R"),
        links=block.values("U", ">", "2"),
        details=Details(
            kind=block.value("0"),
            volume=block.value("V"),
            issue=block.value("N"),
            publisher=block.value("I"),
            abstract=block.value("X"),
            keywords=block.lines("K"),
            editors=read_names(block.lines("E")),
        ),
    ).entry()
