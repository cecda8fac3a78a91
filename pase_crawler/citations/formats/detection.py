"""Tell a file's format by its content, and hand it to that format's reader."""

import re
from collections.abc import Callable, Iterable

from pase_crawler.citations.formats.common.entries import BadFileError, Entry, ParsedFile
from pase_crawler.citations.formats.common.text_file import LineCounter, TextFile, tidy
from pase_crawler.citations.formats.tables.delimited import read_delimited
from pase_crawler.citations.formats.tag_lines import endnote, pubmed, ris, web_of_science
from pase_crawler.citations.formats.tex import bibtex_syntax
from pase_crawler.citations.formats.tex.bbl import is_bbl, read_bbl
from pase_crawler.citations.formats.tex.bibtex import read_bibtex
from pase_crawler.citations.formats.xml_json import csl_json
from pase_crawler.decoding import is_text
from pase_crawler.model.citation import BadRecord, Citation

MAX_BYTES = 1_000_000_000
_EXPORT = "export the records as RIS or BibTeX"
_PASTE = "save its reference list as plain text, or the document as a PDF"
_UNSUPPORTED = {
    b"\xd0\xcf\x11\xe0": "is an old Excel or Word file, or has a password; save it as .xlsx, CSV or plain text",
    b"{\\rtf": f"is an RTF document; {_PASTE}",
    b"%!PS": "is PostScript; convert it to PDF",
    b"\x1f\x8b": "is compressed with gzip; unpack it first",
    b"SQLite format 3": f"is a reference manager's database; {_EXPORT}",
}
_UNSUPPORTED_ZIPS = {
    b"word/document.xml": f"is a Word document; {_PASTE}",
    b"opendocument.spreadsheet": "is an OpenDocument spreadsheet; save it as .xlsx or CSV",
    b"opendocument.text": f"is an OpenDocument text; {_PASTE}",
    b"xl/workbook.bin": "is a binary Excel workbook; save it as .xlsx or CSV",
}
# Read as a list, these would give a search for every line.
_UNSUPPORTED_TEXTS = {
    "in RefWorks' tagged format": r"RT [A-Z][\w ,/]{2,40}[\r\n]{1,3}[A-Z][A-Z0-9] ",
    "the Cochrane Library's plain text": r"Record #\d+ of \d+\s+ID: ",
    "Embase's plain text": r"RECORD \d+\s+TITLE\s",
    "CSL YAML": r"references:\s+- \w+:",
}
# Each is known by how a line of it starts.
_TAGGED: dict[str, tuple[str, Callable[[TextFile], ParsedFile]]] = {
    "BibTeX": (bibtex_syntax.SIGNATURE, read_bibtex),
    "RIS": (ris.SIGNATURE, ris.read_ris),
    "PubMed": (pubmed.SIGNATURE, pubmed.read_pubmed),
    "EndNote": (endnote.SIGNATURE, endnote.read_endnote),
    "Web of Science": (web_of_science.SIGNATURE, web_of_science.read_web_of_science),
}
_ANY_TAGGED = re.compile(rf"(?<![^\r\n\ufeff])(?:{'|'.join(signature for signature, _ in _TAGGED.values())})")
_AFTER_RECORD = r"[\r\n](?!(?<=\r)\r?\n)(?:ER  - ?|E[RF]|\})?(?:\r{0,2}\n|\r)\ufeff?"
_MARKUP = re.compile(r"\s*<(?:\?xml|!--|(?i:!doctype|html|xml|records|table|head|body|dblp|dblpperson|bht)\b)")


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
    source = TextFile.decode(data, encoding)
    if not is_text(source.text):
        raise BadFileError(f"is not a text file, an Excel workbook or a PDF; {_EXPORT}")
    return _read_text(source)


def _read_zip(data: bytes) -> ParsedFile:
    # A zip file lists its members' names at its end, and an OpenDocument file its type at its start.
    ends = data[:200] + data[-100_000:]
    if b"xl/workbook.xml" not in ends and b"xl/worksheets/sheet1.xml" not in ends:
        known = (problem for name, problem in _UNSUPPORTED_ZIPS.items() if name in ends)
        raise BadFileError(next(known, f"is a zip archive; unpack it first, or {_EXPORT}"))
    from pase_crawler.citations.formats.tables.xlsx import read_xlsx

    return read_xlsx(data, MAX_BYTES)


def _read_text(source: TextFile) -> ParsedFile:
    text = source.text
    if csl_json.START.match(text):
        return csl_json.read_json(source)
    if _MARKUP.match(text) or "<records>" in text[:1000]:
        from pase_crawler.citations.formats.xml_json import dblp_xml, endnote_xml

        is_dblp = dblp_xml.SIGNATURE.search(text, 0, 2000)
        return dblp_xml.read_dblp_xml(source) if is_dblp else endnote_xml.read_endnote_xml(source)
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
    for name, pattern in _UNSUPPORTED_TEXTS.items():
        if re.search(rf"(?<![^\r\n]){pattern}", text[:20_000]):
            raise BadFileError(f"is {name}; {_EXPORT}")
    from pase_crawler.citations.formats.plain import read_plain

    return _listed("plain text", read_plain(re.sub(r"[\x00-\x08]", "", tidy(text))))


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
