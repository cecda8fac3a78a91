"""Read RIS in its dialects, and add links to it."""

import re
from collections.abc import Iterator, Sequence

from pase_crawler.citations.formats.addresses import is_link
from pase_crawler.citations.formats.entries import Details, Entry, Fields, Reading
from pase_crawler.citations.formats.people import read_names
from pase_crawler.citations.formats.ris_writer import link_fields
from pase_crawler.citations.formats.source import Edit, Source
from pase_crawler.citations.formats.tag_lines import Block, Syntax, read_blocks
from pase_crawler.model.citation import Links

SIGNATURE = r"[ \t]{0,8}TY[ \t\xa0]{0,3}[-–—][ \t\xa0]|(?:TI|T1|AU|A1)  - "
_SYNTAX = Syntax(
    # The standard has two spaces before the hyphen, which do not survive a web page or a word processor.
    re.compile(r"(?:\s+(?=\w\w  -))?([A-Z][A-Z0-9]|DOI|PMC|PMID|PMCID)(?:\s\s-|\s{0,3}[-–—](?:\s|$)|(?<=ER)\s*$)"),
    start="TY",
    end="ER",
    titles=("TI", "T1"),
    content=("AU", "A1", "DO", "UR"),
)


def read_ris(source: Source) -> Reading:
    entries = [_entry(block) for block in read_blocks(source.text, _SYNTAX)]
    return Reading("RIS", entries, "ris", lambda links: source.edited(_edits(source, links)))


def _entry(block: Block) -> Entry:
    title = block.value("TI", "T1", "CT")
    if not title and block.value("TY") in ("BOOK", "EDBOOK", "UNPB"):
        title = block.value("BT")
    # Some publishers keep the DOI in a field for notes, where it counts only if it stands alone.
    notes = (note.removeprefix("doi:").strip() for note in block.values("M3", "L3", "N1"))
    return Fields(
        block.line,
        key=block.value("ID").partition("\n")[0],
        title=title or block.value("ST", "TT"),
        authors=read_names(block.lines("AU", "A1")),
        dates=block.values("PY", "Y1", "DA", "YR"),
        venue=block.value("T2", "JF", "JO", "BT", "JA", "J2", "J1"),
        pages=block.value("SP"),
        last_page=block.value("EP"),
        doi=block.value("DO", "DOI", "DI"),
        links=[*block.values("UR", "L1", "L2", "LK", "C2", "PMC", "PMCID"), *filter(is_link, notes)],
        details=Details(volume=block.value("VL"), editors=read_names(block.lines("ED", "A2") or block.lines("A3"))),
    ).entry()


def _edits(source: Source, links: Sequence[Links | None]) -> Iterator[Edit]:
    newline = source.newline
    for block, found in zip(read_blocks(source.text, _SYNTAX), links, strict=True):
        lines = (f"{newline}{tag}  - {value}" for tag, value in link_fields(found) if value not in block.lines(tag))
        yield Edit(block.end, block.end, "".join(lines))
