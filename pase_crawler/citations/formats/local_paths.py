"""Take out of a bibliography what links files on this computer, so that it can be passed on."""

import io
import re
from collections.abc import Iterator

from pase_crawler.citations.formats.common.text_file import Edit, TextFile
from pase_crawler.citations.formats.tables.delimited import with_cells_emptied
from pase_crawler.citations.formats.tex.bibtex_syntax import scan

_WHOLE_PATH = r"(?:file:[/\\]|internal-pdf:|[a-z]\\?:[/\\]|\\\\[\w.$-]+\\|~?/[^\s/][^/\r\n]*/)"
# BibTeX's form has a colon before the path.
_PATH = re.compile(rf"(?i)\s*:?{_WHOLE_PATH}")
_FILE_FIELD = re.compile(r"file|pdf|local-?url|localfile|local-zo-url-\d+|bdsk-file-\d+")
_WEB = r"(?:https?|ftp)://"
_JABREF_FOLDER = re.compile(r"(?i)@comment\{jabref-meta: ?file\w*directory[^{}]*\}")
# In an entry that is broken or commented out, or in a repeated field.
_UNREAD_VALUE = re.compile(
    rf'(?i)(?:(?<==[{{"])|(?<== [{{"]))(?:[^:{{}}"\r\n]{{0,200}}:(?!//))?{_WHOLE_PATH}[^{{}}"\r\n]*'
)
_COMMA = re.compile(r"\s*,?\s*")
_RIS_FIELD = re.compile(
    rf"(?i)(?<=[\r\n])[ \t]*(?:L[14] *- ++(?!{_WEB})|\w\w *- +{_WHOLE_PATH})[^\r\n]*+[\r\n]*"
    r"(?:(?!\s*\w\w\s*-)[^\r\n]*\.(?:pdf|ps|gz)[ \t]*[\r\n]+)*"
)


def without_local_paths(data: bytes, extension: str, encoding: str | None = None) -> bytes:
    """`data` and `extension` are what `Bibliography.with_links` gives."""
    if extension == "xlsx":
        return _workbook(data)
    source = TextFile.decode(data, encoding)
    if extension in ("csv", "tsv"):
        return with_cells_emptied(source, _PATH)
    if extension == "ris":
        return source.edited(_removals(_RIS_FIELD, source.text))
    rest = TextFile.decode(source.edited(_bibtex_edits(source.text)), source.encoding)
    return rest.edited(_removals(_UNREAD_VALUE, rest.text))


def _removals(pattern: re.Pattern[str], text: str) -> Iterator[Edit]:
    return (Edit(*found.span(), "") for found in pattern.finditer(text))


def _bibtex_edits(text: str) -> Iterator[Edit]:
    yield from _removals(_JABREF_FOLDER, text)
    for entry in scan(text):
        for name, value in entry.fields.items():
            if (_FILE_FIELD.fullmatch(name) and not re.match(_WEB, value.text)) or _PATH.match(value.text):
                comma = _COMMA.match(text, value.end)
                yield Edit(value.name_start, comma.end() if comma else value.end, "")


def _workbook(data: bytes) -> bytes:
    import openpyxl

    book, output = openpyxl.load_workbook(io.BytesIO(data), rich_text=True, keep_links=False), io.BytesIO()
    for sheet in book.worksheets:
        # iter_rows would create every cell up to the last formatted one.
        for cell in sheet._cells.values():
            if _PATH.match(str(cell.value).removeprefix('=HYPERLINK("')):
                cell.value = None
            if cell.hyperlink and _PATH.match(cell.hyperlink.target or ""):
                cell.hyperlink = None
    book.save(output)
    return output.getvalue()
