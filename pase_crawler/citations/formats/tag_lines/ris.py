"""Read RIS in its dialects, add links to it, and write the records of any format as RIS."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

from pase_crawler.citations.formats.common.addresses import first_url, is_link, noted_pmid, pmid_of
from pase_crawler.citations.formats.common.entries import Details, Entry, ParsedFile, RawFields, one_line
from pase_crawler.citations.formats.common.people import read_names
from pase_crawler.citations.formats.common.text_file import NEWLINE, Edit, TextFile
from pase_crawler.citations.formats.tag_lines.correcting import Corrector
from pase_crawler.citations.formats.tag_lines.records import Syntax, TagRecord, read_records
from pase_crawler.model.citation import BadRecord, Citation, Links
from pase_crawler.model.identifiers import arxiv_url
from pase_crawler.model.names import Name

SIGNATURE = r"[ \t]{0,8}TY[ \t\xa0]{0,3}[-–—][ \t\xa0]|(?:TI|T1|AU|A1)  - "
_SYNTAX = Syntax(
    # The standard has two spaces before the hyphen, which do not survive a web page or a word processor.
    re.compile(r"(?:\s+(?=\w\w  -))?([A-Z][A-Z0-9]|DOI|PMC|PMID|PMCID)(?:\s\s-|\s{0,3}[-–—](?:\s|$)|(?<=ER)\s*$)"),
    start="TY",
    end="ER",
    titles=("TI", "T1"),
    content=("AU", "A1", "DO", "UR"),
)
# Zotero keeps a record's first `UR`, and JabRef the last of these. So any further address is written as a note.
_URL_TAGS = ("UR", "L2", "LK")
_CORRECT = Corrector(_SYNTAX, "{}  - {}", {
    "title": "TI T1 CT", "authors": "AU A1", "year": "PY Y1 DA YR", "venue": "T2 JF JO BT JA J2 J1", "volume": "VL",
    "issue": "IS", "pages": "SP", "last_page": "EP", "doi": "DO DOI DI", "links": "UR",
})  # fmt: skip
_PMID_TAGS = {"scopus": "C2", "embase": "C5", "ovid medline": "ID"}
# The first of these words in a format's own name for the kind of work decides.
_TYPES = {
    "newspaper": "NEWS", "journal": "JOUR", "chapter": "CHAP", "section": "CHAP", "incollection": "CHAP",
    "conference": "CONF", "proceeding": "CONF", "book": "BOOK", "thesis": "THES", "dissertation": "THES",
    "report": "RPRT", "web": "ELEC", "patent": "PAT", "dataset": "DATA",
}  # fmt: skip


def read_ris(source: TextFile) -> ParsedFile:
    entries = [_entry(record) for record in read_records(source.text, _SYNTAX)]
    return ParsedFile(
        "RIS", entries, "ris", lambda links: source.edited(_edits(source, links)), partial(_CORRECT, source)
    )


def _entry(record: TagRecord) -> Entry:
    title = record.value("TI", "T1", "CT")
    if not title and record.value("TY") in ("BOOK", "EDBOOK", "UNPB"):
        title = record.value("BT")
    # Some publishers keep the DOI in a field for notes, where it counts only if it stands alone.
    notes = (note.removeprefix("doi:").strip() for note in record.values("M3", "L3", "N1"))
    return RawFields(
        record.line,
        key=record.value("ID").partition("\n")[0],
        title=title or record.value("ST", "TT"),
        authors=read_names(record.lines("AU", "A1")),
        dates=record.values("PY", "Y1", "DA", "YR"),
        venue=record.value("T2", "JF", "JO", "BT", "JA", "J2", "J1"),
        pages=record.value("SP"),
        last_page=record.value("EP"),
        doi=record.value("DO", "DOI", "DI"),
        links=[*record.values("UR", "L1", "L2", "LK", "C2", "PMC", "PMCID"), *filter(is_link, notes)],
        source=record.value("SO"),
        volume=record.value("VL"),
        issue=record.value("IS"),
        abstract=" ".join(record.values("AB")) or record.value("N2"),
        pmid=_pmid(record),
        types=record.values("M3", "PT"),
        files=record.values("L4"),
        details=Details(
            kind=record.value("TY"),
            publisher=record.value("PB"),
            keywords=record.lines("KW"),
            editors=read_names(record.lines("ED", "A2") or record.lines("A3")),
        ),
    ).entry()


def _pmid(record: TagRecord) -> str:
    """RIS has no tag for it, so each database has chosen its own."""
    databases = record.values("DB", "DP")
    own = (tag for name, tag in _PMID_TAGS.items() if any(database.lower().startswith(name) for database in databases))
    return record.value("PMID", "PM", *own) or pmid_of(record.value("AN"), databases) or noted_pmid(record.values("N1"))


def _edits(source: TextFile, links: Sequence[Links | None]) -> Iterator[Edit]:
    newline = source.newline
    for record, found in zip(read_records(source.text, _SYNTAX), links, strict=True):
        fields = _link_fields(found, record.lines(*_URL_TAGS), record.lines("N1", "L1"))
        yield Edit(record.end, record.end, "".join(f"{newline}{tag}  - {value}" for tag, value in fields))


def write_ris(entries: Sequence[Entry], links: Sequence[Links | None]) -> bytes:
    lines = []
    for (record, details), found in zip(entries, links, strict=True):
        own = _note(record) if isinstance(record, BadRecord) else _fields(record, details)
        fields = [(tag, one_line(value)) for tag, value in own if value]
        fields += _link_fields(found, [value for tag, value in fields if tag == "UR"], [value for _, value in fields])
        lines += [*(f"{tag}  - {value}" for tag, value in fields), "ER  - ", ""]
    return "\r\n".join(lines).encode(errors="surrogateescape")


def _link_fields(links: Links | None, own_urls: list[str], others: list[str]) -> list[tuple[str, str]]:
    """The links that are not yet among a record's `own_urls` and `others`."""
    fields = (("N1" if own_urls else "UR", links.url), ("L1", links.file)) if links else ()
    lines = ((tag, NEWLINE.sub(" ", value).strip()) for tag, value in fields if value)
    return [(tag, value) for tag, value in lines if value not in own_urls + others]


def _note(record: BadRecord) -> Iterator[tuple[str, str | None]]:
    note = f"PaSE could not read line {record.line}: {record.problem}. {record.title}"
    yield from (("TY", "GEN"), ("ID", record.id), ("N1", note))


def type_of(record: Citation, details: Details) -> str:
    return ris_type(details.kind) or ("JOUR" if record.venue else "GEN")


def ris_type(kind: str) -> str:
    """The RIS code for any format's name for a kind of work, or "" if the name is unknown."""
    if re.fullmatch("[A-Z]{3,7}", kind) and kind.lower() not in _TYPES:
        return kind
    return next((code for word, code in _TYPES.items() if word in kind.lower()), "")


def _fields(record: Citation, details: Details) -> Iterator[tuple[str, str | None]]:
    yield from (("TY", type_of(record, details)), ("ID", record.id), ("TI", record.title))
    if record.authors != tuple(details.editors):
        yield from (("AU", _inverted(name)) for name in record.authors)
    yield from (("A2", _inverted(name)) for name in details.editors)
    yield from (("PY", str(record.year or "")), ("T2", record.venue), ("VL", record.volume), ("IS", record.issue))
    pages = (record.pages or "").split("-")
    if record.page_count and len(pages) == 2:
        yield from zip(("SP", "EP"), pages, strict=True)
    else:
        yield "SP", record.pages
    yield from (("PB", details.publisher), ("DO", record.doi), ("AB", record.abstract))
    yield "DB", details.database
    yield "AN", record.pmid and f"PMID:{record.pmid}"
    yield "M3", "Retracted Publication" if record.is_retracted else None
    yield from (("KW", keyword.strip()) for keyword in details.keywords)
    yield from (("N1", note) for note in details.notes)
    urls = filter(None, (first_url(details.links), *record.urls, record.arxiv_id and arxiv_url(record.arxiv_id)))
    yield from (("N1" if index else "UR", url) for index, url in enumerate(dict.fromkeys(urls)))


def _inverted(name: Name) -> str:
    """A comma at the end keeps an organisation's name whole."""
    return f"{name.family}, {name.given}"
