"""Tell a file's format by its content, and hand it to that format's reader."""

import logging
import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial

from pase_crawler.citations.formats.common.entries import BadFileError, Entry, ParsedFile
from pase_crawler.citations.formats.common.text_file import LineCounter, TextFile, tidy
from pase_crawler.citations.formats.exports.pubmed_text import is_pubmed_text, read_pubmed_text
from pase_crawler.citations.formats.exports.scopus_text import is_scopus_text, read_scopus_text
from pase_crawler.citations.formats.tables.delimited import read_delimited
from pase_crawler.citations.formats.tables.other_workbooks import read_workbook
from pase_crawler.citations.formats.tag_lines import endnote, pubmed, ris, web_of_science
from pase_crawler.citations.formats.tag_lines.databases import DIALECTS
from pase_crawler.citations.formats.tex import bibtex_syntax, draft
from pase_crawler.citations.formats.tex.bbl import is_bbl, read_bbl
from pase_crawler.citations.formats.tex.bibtex import read_bibtex
from pase_crawler.citations.formats.unknown import EXPORT, refuse_known_format
from pase_crawler.citations.formats.xml_json import csl_json
from pase_crawler.decoding import is_text
from pase_crawler.model.citation import BadRecord, Citation

logger = logging.getLogger(__name__)
_GUESSED = "The input is not valid UTF-8, and was read as %s. If letters are wrong, name the right one with --encoding."
MAX_BYTES = 1_000_000_000
_UNSUPPORTED = {
    b"%!PS": "is PostScript; convert it to PDF",
    b"\x1f\x8b": "is compressed with gzip; unpack it first",
    b"SQLite format 3": f"is a reference manager's database; {EXPORT}",
}
# Each is known by how a line of it starts.
_TAGGED: dict[str, tuple[str, Callable[[TextFile], ParsedFile]]] = {
    **{dialect.name: (dialect.signature, dialect.read) for dialect in DIALECTS},
    "BibTeX": (bibtex_syntax.SIGNATURE, read_bibtex),
    "RIS": (ris.SIGNATURE, ris.read_ris),
    "PubMed": (pubmed.SIGNATURE, pubmed.read_pubmed),
    "EndNote": (endnote.SIGNATURE, endnote.read_endnote),
    "Web of Science": (web_of_science.SIGNATURE, web_of_science.read_web_of_science),
}
_ANY_TAGGED = re.compile(rf"(?<![^\r\n\ufeff])(?:{'|'.join(signature for signature, _ in _TAGGED.values())})")
_AFTER_RECORD = r"[\r\n](?!(?<=\r)\r?\n)(?:ER  - ?|E[RF]|\})?(?:\r{0,2}\n|\r)\ufeff?"
# A list may start with "<i>Species</i> in …" or with an address in angle brackets.
_MARKUP = re.compile(
    r"\s*<(?:\?xml|!--|(?i:!doctype|html|xml|records|table|head|body|dblp|dblpperson|bht)\b"
    r"|(?!(?:i|b|u|em|strong|su[bp]|span|italic|scp?|mml:\w+)\b)([A-Za-z][\w:.-]{0,60})"
    r"(?:\s+[\w:.-]+\s?=|\s*>(?=\s*<|(?s:.){0,5000}?</\1>)))"
)


def read_any(data: bytes, encoding: str | None = None) -> ParsedFile:
    """The readers that need a heavy library are imported only when their format is met."""
    if re.match(rb"[^@]{0,1000}?%PDF-\d\.\d[\r\n %]|%PDF-", data[:1100]):
        from pase_crawler.citations.formats.paper import read_paper

        return _listed("PDF", read_paper(data))
    for start, problem in _UNSUPPORTED.items():
        if data.startswith(start):
            raise BadFileError(problem)
    if data.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return _read_zip(data)
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        if "WordDocument".encode("utf-16-le") in data and "Workbook".encode("utf-16-le") not in data:
            raise BadFileError("is an old Word document; save it as .docx")
        return read_workbook(data, MAX_BYTES)
    if re.match(rb"(?:\xef\xbb\xbf)?\s*\{\\rtf", data[:100]):
        from pase_crawler.citations.formats.documents.text import rtf_text

        return _read_document(rtf_text(data[data.index(b"{") :]))
    source = TextFile.decode(data, encoding)
    if not is_text(source.text):
        raise BadFileError(f"is not a text file, a document, a workbook or a PDF; {EXPORT}")
    if not (encoding or source.mark or source.encoding.lower() in ("ascii", "utf-8")):
        # One stray byte in UTF-8 is enough for another guess, which garbles every accent.
        logger.warning(_GUESSED, source.encoding)
    return _read_text(source)


def _read_zip(data: bytes) -> ParsedFile:
    # A zip file lists its members' names at its end, and an OpenDocument file its type at its start.
    ends = data[:200] + data[-100_000:]
    if b"word/document.xml" in ends or b"opendocument.text" in ends:
        from pase_crawler.citations.formats.documents.text import zipped_text

        return _read_document(zipped_text(data, MAX_BYTES))
    if b"xl/workbook.xml" in ends or b"xl/worksheets/sheet1.xml" in ends:
        from pase_crawler.citations.formats.tables.xlsx import read_xlsx

        return read_xlsx(data, MAX_BYTES)
    if b"xl/workbook.bin" in ends or b"opendocument.spreadsheet" in ends or b"META-INF/manifest.xml" in ends:
        return read_workbook(data, MAX_BYTES)
    raise BadFileError(f"is a zip archive; unpack it first, or {EXPORT}")


def _read_document(text: str) -> ParsedFile:
    """A document may hold any text format, as Ovid's export for Word does. A manuscript's tables are ignored."""
    from pase_crawler.citations.formats.documents.manuscript import reference_list

    text = tidy(text)
    if not _ANY_TAGGED.search(text) and (listed := reference_list(text, is_document=True)) != text:
        return _read_plain(TextFile(text, "utf-8", b""), listed)
    return _read_text(TextFile(text, "utf-8", b""))


def _read_text(source: TextFile) -> ParsedFile:
    text = source.text
    if csl_json.START.match(text):
        return csl_json.read_json(source)
    if _MARKUP.match(text) or "<records>" in text[:1000]:
        from pase_crawler.citations.formats.xml_json.roots import read_xml

        return read_xml(source)
    if draft.starts_as_draft(text):
        return draft.read_draft(source)
    tagged = _ANY_TAGGED.search(text)
    # A table's cell may hold a whole BibTeX entry.
    if table := read_delimited(source, tagged.start() if tagged else None):
        return table
    if tagged:
        name = _tagged_at(text, tagged.start())
        _refuse_mixture(text, name)
        return _TAGGED[name][1](source)
    if is_bbl(text):
        return _listed("LaTeX bibliography", read_bbl(tidy(text)))
    if is_scopus_text(text):
        return read_scopus_text(source)
    if is_pubmed_text(text):
        return read_pubmed_text(source)
    if draft.has_commands(text):
        return draft.read_draft(source)
    refuse_known_format(text)
    from pase_crawler.citations.formats.documents.manuscript import reference_list

    return _read_plain(source, reference_list(tidy(text), is_document=False))


def _read_plain(source: TextFile, listed: str) -> ParsedFile:
    """`listed` has the lines of `source`, with those outside the list left empty."""
    from pase_crawler.citations.formats.plain import correcting, read_plain

    placed = list(read_plain(re.sub(r"[\x00-\x08]", "", listed)))
    parsed = _listed("plain text", (record for record, _ in placed))
    if not correcting.can_be_corrected(placed):
        return parsed
    return replace(parsed, extension="txt", correct=partial(correcting.corrected_list, source, placed))


def _refuse_mixture(text: str, name: str) -> None:
    """One format's reader would pass over another's records in silence."""
    others = "|".join(signature for other, (signature, _) in _TAGGED.items() if other != name)
    for found in re.finditer(f"{_AFTER_RECORD}(?={others})", text):
        other = _tagged_at(text, found.end())
        # PubMed and RIS share some tags.
        if other != "RIS" or "TY" in text[found.end() : found.end() + 10]:
            line = LineCounter(text).at(found.end())
            raise BadFileError(f"holds {name}, and from line {line} {other}; give each format a file of its own")


def _tagged_at(text: str, at: int) -> str:
    return next(name for name, (signature, _) in _TAGGED.items() if re.compile(signature).match(text, at))


def _listed(name: str, records: Iterable[Citation | BadRecord]) -> ParsedFile:
    return ParsedFile(name, [Entry(record) for record in records])
