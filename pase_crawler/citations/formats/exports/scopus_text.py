"""Read Scopus's plain text: the authors, the title, "(year) source", and then fields with labels."""

import re
from collections.abc import Iterator

from pase_crawler.citations.formats.common.entries import Details, Entry, ParsedFile, RawFields
from pase_crawler.citations.formats.common.people import read_name_list
from pase_crawler.citations.formats.common.text_file import TextFile
from pase_crawler.citations.formats.exports.paragraphs import Paragraph, paragraphs_of

_SIGNATURE = re.compile(r"(?<![^\r\n])(?:Scopus\s+EXPORT DATE:|(?:SOURCE|Source):\sScopus[ \t]*(?![^\r\n]))")
_SOURCE = re.compile(r"\(\d{4}\)(?: |$)")
_FIELD = re.compile(r"([A-Z][A-Z /\d]{1,40}|Document Type|Publication Stage|Access Type|Source): ?(.*)")
_LINES_BEFORE_SOURCE = 5


def is_scopus_text(text: str) -> bool:
    return bool(_SIGNATURE.search(text, 0, 200_000) and re.search(r"[\r\n]\(\d{4}\)\s", text[:200_000]))


def read_scopus_text(source: TextFile) -> ParsedFile:
    return ParsedFile("Scopus text", [_entry(record) for record in _records(source.text)])


def _source_at(lines: list[str]) -> int:
    """Or 0 if there is none."""
    return next((at for at, line in enumerate(lines[: _LINES_BEFORE_SOURCE + 1]) if at and _SOURCE.match(line)), 0)


def _records(text: str) -> Iterator[Paragraph]:
    record, is_closed = None, True
    for line, lines in paragraphs_of(text):
        lines = [one for one in lines if one != "Scopus" and not one.startswith("EXPORT DATE:")]
        if lines and (is_closed or _source_at(lines)) and not (record and _FIELD.match(lines[0])):
            yield from filter(None, [record])
            record, is_closed = Paragraph(line, []), False
        if record:
            record.lines.extend(lines)
            is_closed = is_closed or "SOURCE: SCOPUS" in map(str.upper, lines)
    yield from filter(None, [record])


def _entry(record: Paragraph) -> Entry:
    lines, at = record.lines, _source_at(record.lines)
    # A title may start with a word in capitals and a colon.
    others = lines[: max(at - 1, 0)] + lines[at:]
    fields = {found[1].upper(): found[2] for line in reversed(others) if (found := _FIELD.match(line))}
    return RawFields(
        record.line,
        key=fields.get("EID", ""),
        title=lines[at - 1] if at else "",
        authors=read_name_list(fields.get("AUTHOR FULL NAMES") or (lines[0] if at > 1 else "")),
        source=lines[at] if at else "",
        abstract=fields.get("ABSTRACT", ""),
        doi=fields.get("DOI", ""),
        pmid=fields.get("PUBMED ID", ""),
        details=Details(
            kind=fields.get("DOCUMENT TYPE", ""),
            publisher=fields.get("PUBLISHER", ""),
            keywords=fields.get("AUTHOR KEYWORDS", "").split(";"),
        ),
    ).entry()
