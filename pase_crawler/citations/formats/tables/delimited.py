"""Read CSV and TSV with any separator, and add columns to them."""

import codecs
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import islice
from typing import NamedTuple

from pase_crawler.citations.formats.common.addresses import is_link
from pase_crawler.citations.formats.common.entries import BadFileError, Entry, ParsedFile, plain
from pase_crawler.citations.formats.common.text_file import NEWLINE, Edit, LineCounter, TextFile
from pase_crawler.citations.formats.tables.columns import (
    ADDED_COLUMNS,
    HEADER_SEARCH_ROWS,
    NO_HEADER,
    Header,
    added_at,
    added_cells,
    find_header,
    is_sideways,
    new_columns,
)
from pase_crawler.model.citation import BadRecord, Citation, Links
from pase_crawler.spreadsheets import as_text

_SEPARATORS = ",;\t|"
# As in Vancouver's style: "Lancet. 2019 Jan 5;393:12-9."
_YEAR_AND_VOLUME = re.compile(r" (?:1[5-9]|20)\d\d[\w -]{0,10};\d")
_SAMPLE_LENGTH = 300_000
# A shorter first cell may be a list's number.
_LABEL_LENGTH = 12
_UNCLOSED = re.compile(r' *"(?:[^"]|"")*+')
_SEPARATOR_LINE = re.compile(r'"?sep=([^\w\r\n"])', re.IGNORECASE)


class _Row(NamedTuple):
    """`raw` holds the cells as they are written, with their quotes."""

    start: int
    end: int
    raw: list[str]

    @property
    def cells(self) -> list[str]:
        return [_unquoted(cell) if '"' in cell else cell for cell in self.raw]


@dataclass(frozen=True)
class _Table:
    source: TextFile
    separator: str
    header: Header

    @cached_property
    def is_quoted(self) -> bool:
        """Web of Science quotes nothing, so a quote that opens a title may not close until some rows later."""
        return not {"PT", "UT"} <= set(self.header.cells) or self.separator != "\t"

    def rows(self) -> Iterator[_Row]:
        """The header and all below it."""
        return islice(_rows(self.source.text, self.separator, self.is_quoted), self.header.row, None)

    def records(self) -> Iterator[tuple[_Row, list[str]]]:
        rows = ((row, row.cells) for row in islice(self.rows(), 1, None))
        return ((row, cells) for row, cells in rows if self.header.is_record(cells))

    @cached_property
    def added_at(self) -> int | None:
        return added_at(self.header.cells)

    @property
    def width(self) -> int:
        """The number of columns, without those that an earlier run added."""
        return self.added_at or len(self.header.cells)

    def entry(self, cells: list[str], line: int) -> Entry:
        if len(self.header.cells) == 1:
            cells = [self.separator.join(cells)]
        elif any(cell.strip() for cell in cells[len(self.header.cells) :]):
            problem = f"the row has more cells than the header; put quotes around a cell with {self.separator!r} in it"
            return Entry(BadRecord("", plain(" ".join(cells[: self.width]))[:200], line, problem))
        return self.header.entry(cells, line)

    def edits(self, links: Sequence[Links | None]) -> Iterator[Edit]:
        yield self._with_cells(next(self.rows()), ADDED_COLUMNS)
        for (row, _), found in zip(self.records(), links, strict=True):
            if found or not self.added_at:
                yield self._with_cells(row, added_cells(found) if found else ("", "", ""))

    def corrections(self, corrections: Sequence[Citation | None]) -> Iterator[Edit]:
        pairs = zip(self.records(), corrections, strict=True)
        rows = [(row, self.header.corrected(cells, new) if new else {}) for (row, cells), new in pairs]
        names, width = new_columns(changed for _, changed in rows), len(self.header.cells)
        rows.insert(0, (next(self.rows()), {name: name for name in names}))
        for row, changed in rows:
            if changed or names:
                cells = self._own_cells(row, width + len(names))
                for column, text in changed.items():
                    cells[column if isinstance(column, int) else width + names.index(column)] = self._written(text)
                yield Edit(row.start, row.end, self.separator.join(cells))

    def _with_cells(self, row: _Row, added: Sequence[str]) -> Edit:
        cells = self._own_cells(row, self.width)
        cells[self.width : self.width + (len(added) if self.added_at else 0)] = map(self._written, added)
        return Edit(row.start, row.end, self.separator.join(cells))

    def _own_cells(self, row: _Row, at_least: int) -> list[str]:
        raw = row.raw
        if len(self.header.cells) == 1 and len(raw) > 1:
            raw = [_quoted(self.separator.join(row.cells), self.separator)]
        # A quote that nothing closes would be closed by one of the new cells.
        own = [_quoted(cell, self.separator) if self.is_quoted and _UNCLOSED.fullmatch(cell) else cell for cell in raw]
        return own + [""] * (at_least - len(own))

    def _written(self, text: str) -> str:
        return _quoted(as_text(re.sub(r"[\t\r\n]", " ", text)), self.separator)


def read_delimited(source: TextFile, before: int | None = None) -> ParsedFile | None:
    """None if the text is no table. With `before`, where another format seems to start, a header must precede it."""
    table = _find_table(source, before)
    return _parsed(table) if table else None


def with_cells_emptied(source: TextFile, start: re.Pattern[str]) -> bytes:
    """The table without the text of the cells that `start` matches."""
    edits = []
    if table := _find_table(source):
        for row in _rows(source.text, table.separator, table.is_quoted):
            kept = ("" if start.match(cell) else raw for raw, cell in zip(row.raw, row.cells, strict=True))
            edits.append(Edit(row.start, row.end, table.separator.join(kept)))
    return source.edited(edits)


def _find_table(source: TextFile, before: int | None = None) -> _Table | None:
    sample = source.text[:_SAMPLE_LENGTH][:before]
    declared = _SEPARATOR_LINE.match(sample)
    samples = {
        separator: [row.cells for row in islice(_rows(sample, separator), HEADER_SEARCH_ROWS)]
        for separator in (declared[1] if declared else _SEPARATORS)
    }
    tables = [_Table(source, separator, header) for separator, rows in samples.items() if (header := _header(rows))]
    table = max(tables, key=lambda table: (table.header.known, len(table.header.cells)), default=None)
    if before is not None and (not table or len(table.header.cells) < 2 or table.header.cells[0].startswith("%")):
        return None
    if not table:
        if any(map(is_sideways, samples.values())):
            raise BadFileError("has a field on each row; export it again with a record on each row, or as RIS")
        if any(_is_grid(rows, separator) for separator, rows in samples.items()):
            raise BadFileError(f"looks like a table, but {NO_HEADER}")
    return table


def _parsed(table: _Table) -> ParsedFile:
    lines = LineCounter(table.source.text)
    entries = [table.entry(cells, lines.at(row.start)) for row, cells in table.records()]
    name = "TSV" if table.separator == "\t" else "CSV"
    # Excel takes a file without a byte order mark for Windows-1252.
    write = partial(table.source.edited, utf8_mark=codecs.BOM_UTF8)
    return ParsedFile(
        name, entries, name.lower(), lambda links: write(table.edits(links)), lambda new: write(table.corrections(new))
    )


def _header(rows: list[list[str]]) -> Header | None:
    header = find_header(rows)
    if not header or header.known > 1:
        return header
    if len(header.cells) == 1:
        # "References" heads a pasted list, and "TITLE:" may open a tagged record.
        return None if "reference" in header.columns or header.cells[0].rstrip().endswith(":") else header
    # "Title, abstract and keywords" is a title, unless the rows below have as many cells.
    below = [cells for cells in rows[header.row + 1 :] if any(cells)]
    return header if 2 * sum(len(cells) == len(header.cells) for cells in below) > len(below) else None


def _is_grid(rows: list[list[str]], separator: str) -> bool:
    """Whether the rows are cells, which read as lines would each give a search for nonsense."""
    rows = [cells for cells in rows if any(cells)]
    if len(rows) < 2 or len({len(cells) for cells in rows}) > 1:
        return False
    # A pasted list has a space after its commas, and may have a tab after its numbers.
    if separator != "\t" and any(cell.startswith(" ") for cells in rows for cell in cells):
        return False
    if separator == ";" and any(_YEAR_AND_VOLUME.search(";".join(cells)) for cells in rows):
        return False
    return all(_has_several_fields(cells, separator) for cells in rows)


def _has_several_fields(cells: list[str], separator: str) -> bool:
    has_label = separator == "\t" and len(cells[0]) < _LABEL_LENGTH
    filled = [cell for cell in (cells[1:] if has_label else cells) if cell.strip()]
    return len(filled) > 1 and not is_link(separator.join(filled)) and not all(map(is_link, filled))


def _rows(text: str, separator: str, is_quoted: bool = True) -> Iterator[_Row]:
    """Unlike the csv module this keeps each cell as it was written, and a quote left open costs no other row."""
    stop = re.escape(separator) + r"\r\n"
    inside = '[^"]' if is_quoted else f'[^"{stop}]'
    quoted = (rf' *+"(?:{inside}++|"")*+" *+', rf'"(?:[^"\\{stop}]++|\\.|{re.escape(separator)}){{0,200}}+"')
    cell = re.compile(rf"(?:\ufeff?(?:{'|'.join(quoted)})(?![^{stop}])|[^{stop}]*+)")
    at = 0
    while at < len(text):
        start, raw = at, []
        while match := cell.match(text, at):
            raw.append(match[0])
            at = match.end()
            if not text.startswith(separator, at):
                break
            at += 1
        yield _Row(start, at, raw)
        at = newline.end() if (newline := NEWLINE.match(text, at)) else len(text)


def _unquoted(cell: str) -> str:
    """Also reads ="text", which keeps a spreadsheet from changing it, and quotes that a backslash escapes."""
    inner = cell.strip(" \ufeff").removeprefix("=")
    if len(inner) < 2 or inner[0] != '"' or inner[-1] != '"':
        return cell
    inner = inner[1:-1]
    for escaped in ('""', '\\"'):
        if '"' not in inner.replace(escaped, ""):
            return inner.replace(escaped, '"')
    return cell


def _quoted(cell: str, separator: str) -> str:
    return '"' + cell.replace('"', '""') + '"' if re.search(rf'["\r\n{re.escape(separator)}]', cell) else cell
