"""Write records of any format as RIS."""

from collections.abc import Iterator, Sequence

from pase_crawler.citations.formats.entries import Details, Entry, one_line
from pase_crawler.citations.formats.source import NEWLINE
from pase_crawler.model.citation import BadRecord, Citation, Links
from pase_crawler.model.identifiers import arxiv_url
from pase_crawler.model.names import Name

# The first of these words in a format's own name for the kind of work decides.
_TYPES = {
    "newspaper": "NEWS", "journal": "JOUR", "chapter": "CHAP", "section": "CHAP", "conference": "CONF", "book": "BOOK",
    "thesis": "THES", "report": "RPRT", "web": "ELEC", "patent": "PAT", "dataset": "DATA",
}  # fmt: skip


def write_ris(entries: Sequence[Entry], links: Sequence[Links | None]) -> bytes:
    lines = []
    for (record, details), found in zip(entries, links, strict=True):
        own = _note(record) if isinstance(record, BadRecord) else _fields(record, details)
        fields = [(tag, one_line(value)) for tag, value in own if value]
        fields += [field for field in link_fields(found) if field not in fields]
        lines += [*(f"{tag}  - {value}" for tag, value in fields), "ER  - ", ""]
    return "\r\n".join(lines).encode(errors="surrogateescape")


def link_fields(links: Links | None) -> list[tuple[str, str]]:
    fields = (("UR", links.url), ("L1", links.file)) if links else ()
    return [(tag, NEWLINE.sub(" ", value).strip()) for tag, value in fields if value]


def _note(record: BadRecord) -> Iterator[tuple[str, str | None]]:
    note = f"PaSE could not read line {record.line}: {record.problem}. {record.title}"
    yield from (("TY", "GEN"), ("ID", record.id), ("N1", note))


def _fields(record: Citation, details: Details) -> Iterator[tuple[str, str | None]]:
    known = (code for word, code in _TYPES.items() if word in details.kind.lower())
    yield from (("TY", next(known, "JOUR" if record.venue else "GEN")), ("ID", record.id), ("TI", record.title))
    if record.authors != tuple(details.editors):
        yield from (("AU", _inverted(name)) for name in record.authors)
    yield from (("A2", _inverted(name)) for name in details.editors)
    yield from (("PY", str(record.year or "")), ("T2", record.venue), ("VL", details.volume), ("IS", details.issue))
    pages = (record.pages or "").split("-")
    if record.page_count and len(pages) == 2:
        yield from zip(("SP", "EP"), pages, strict=True)
    else:
        yield "SP", record.pages
    yield from (("PB", details.publisher), ("DO", record.doi), ("AB", details.abstract))
    yield from (("KW", keyword.strip()) for keyword in details.keywords)
    yield "UR", record.arxiv_id and arxiv_url(record.arxiv_id)
    yield from (("UR", url) for url in record.urls)


def _inverted(name: Name) -> str:
    """A comma at the end keeps an organisation's name whole."""
    return f"{name.family}, {name.given}"
