"""Read Excel workbooks, and add columns to them."""

import io
import warnings
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from copy import copy
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import Any

import openpyxl
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

from pase_crawler.citations.formats.common.addresses import is_link
from pase_crawler.citations.formats.common.entries import BadFileError, Entry, ParsedFile, RawFields
from pase_crawler.citations.formats.common.text_file import tidy
from pase_crawler.citations.formats.tables.columns import (
    ADDED_COLUMNS,
    HEADER_SEARCH_ROWS,
    NO_HEADER,
    added_at,
    added_cells,
    find_header,
)
from pase_crawler.model.citation import BadRecord, Links

_MAX_ROWS = 1_048_576
_MAX_COLUMNS = 256
# Real workbooks unpack to some 5 to 20 times their size.
_MAX_RATIO = 100
_ALWAYS_UNPACKED = 20_000_000


@dataclass(frozen=True)
class _Sheet:
    """`header_row` and the keys of `entries` are row numbers as Excel shows them."""

    name: str
    header_row: int
    entries: dict[int, Entry]


def read_xlsx(data: bytes, max_bytes: int) -> ParsedFile:
    """Every worksheet that has a header is read."""
    with _as_unreadable():
        unpacked = sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(data)).infolist())
        if unpacked > min(max_bytes, max(len(data) * _MAX_RATIO, _ALWAYS_UNPACKED)):
            raise BadFileError(f"unpacks to {unpacked // 10**6:,} MB, which is too much; save the records as CSV")
        with closing(openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)) as book:
            sheets = [sheet for sheet in map(_sheet, book.worksheets) if sheet]
            if not sheets:
                return ParsedFile("Excel", [entry for worksheet in book.worksheets for entry in _bare_links(worksheet)])
    entries = [_placed(entry, sheet, len(sheets)) for sheet in sheets for entry in sheet.entries.values()]
    return ParsedFile("Excel", entries, "xlsx", lambda links: _with_links(data, sheets, links))


@contextmanager
def _as_unreadable() -> Iterator[None]:
    """openpyxl warns of each feature that it lacks, and a damaged file raises nearly any exception in it."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except BadFileError:
        raise
    except Exception as error:
        raise BadFileError("is a damaged Excel workbook; open it and save it again, or save it as CSV") from error


def _rows(worksheet: Any) -> Iterator[list[str]]:
    # Some programs declare a wrong size.
    worksheet.reset_dimensions()
    for values in islice(worksheet.iter_rows(values_only=True, max_col=_MAX_COLUMNS), _MAX_ROWS):
        is_empty = values.count(None) == len(values)
        yield [] if is_empty else ["" if value is None else str(value).replace("_x000D_", "") for value in values]


def _sheet(worksheet: Any) -> _Sheet | None:
    rows = _rows(worksheet)
    top = list(islice(rows, HEADER_SEARCH_ROWS))
    if not (header := find_header(top)):
        return None
    below = enumerate(chain(top[header.row + 1 :], rows), header.row + 2)
    entries = {number: header.entry(cells, number) for number, cells in below if header.is_record(cells)}
    return _Sheet(worksheet.title, header.row + 1, entries)


def _bare_links(worksheet: Any) -> list[Entry]:
    """Without a header, only DOIs and addresses are known for what they are."""
    cells = [(number, cell.strip()) for number, row in enumerate(_rows(worksheet), 1) for cell in row if cell.strip()]
    if sum(is_link(cell) for _, cell in cells) < 0.8 * len(cells):
        raise BadFileError(NO_HEADER)
    return [RawFields(number, doi=cell).entry() for number, cell in cells]


def _placed(entry: Entry, sheet: _Sheet, sheet_count: int) -> Entry:
    if sheet_count == 1 or not isinstance(entry.record, BadRecord):
        return entry
    return Entry(replace(entry.record, problem=f"in the sheet {sheet.name!r}, {entry.record.problem}"))


def _with_links(data: bytes, sheets: list[_Sheet], links: Sequence[Links | None]) -> bytes:
    remaining, output = iter(links), io.BytesIO()
    with _as_unreadable():
        book = openpyxl.load_workbook(io.BytesIO(data), rich_text=True)
        for sheet in sheets:
            worksheet = book[sheet.name]
            first = _add_header(worksheet, sheet.header_row)
            for row, found in zip(sheet.entries, remaining, strict=False):
                for column, text in enumerate(added_cells(found) if found else (), first):
                    cell = worksheet.cell(row, column)
                    cell.value = ILLEGAL_CHARACTERS_RE.sub("", tidy(text)) or None
                    # Text that starts with "=" must not become a formula.
                    cell.data_type = "s"
        book.save(output)
    return output.getvalue()


def _add_header(worksheet: Any, row: int) -> int:
    """The number of the first added column."""
    if (earlier := added_at([cell.value for cell in worksheet[row]])) is not None:
        return earlier + 1
    # iter_rows would create every cell up to the last formatted one, which may be billions.
    used = [column for (_, column), cell in worksheet._cells.items() if cell.value is not None]
    last = max([1, *used, *(merged.max_col for merged in worksheet.merged_cells.ranges)])
    for column, name in enumerate(ADDED_COLUMNS, last + 1):
        worksheet.cell(row, column, name)._style = copy(worksheet.cell(row, last)._style)
    return int(last + 1)
