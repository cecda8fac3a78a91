"""Read Excel workbooks, and add columns to them."""

import io
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from copy import copy
from functools import partial
from itertools import islice
from typing import Any

import openpyxl
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

from pase_crawler.citations.formats.common.archives import as_damaged, open_archive
from pase_crawler.citations.formats.common.entries import ParsedFile
from pase_crawler.citations.formats.common.text_file import tidy
from pase_crawler.citations.formats.tables.columns import (
    ADDED_COLUMNS,
    added_at,
    added_cells,
    new_columns,
)
from pase_crawler.citations.formats.tables.sheets import AS_CSV, MAX_COLUMNS, MAX_ROWS, Sheet, read_sheets
from pase_crawler.model.citation import Citation, Links


def read_xlsx(data: bytes, max_bytes: int) -> ParsedFile:
    """Every worksheet that has a header is read."""
    with as_damaged("Excel workbook", AS_CSV):
        open_archive(data, max_bytes, AS_CSV)
        with closing(openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)) as book:
            sheets, entries = read_sheets([sheet.title for sheet in book.worksheets], lambda name: _rows(book[name]))
    if not sheets:
        return ParsedFile("Excel", entries)
    return ParsedFile("Excel", entries, "xlsx", partial(_with_links, data, sheets), partial(_corrected, data, sheets))


def _rows(worksheet: Any) -> Iterator[list[str]]:
    # Some programs declare a wrong size.
    worksheet.reset_dimensions()
    for values in islice(worksheet.iter_rows(values_only=True, max_col=MAX_COLUMNS), MAX_ROWS):
        is_empty = values.count(None) == len(values)
        yield [] if is_empty else ["" if value is None else str(value).replace("_x000D_", "") for value in values]


def _with_links(data: bytes, sheets: list[Sheet], links: Sequence[Links | None]) -> bytes:
    remaining = iter(links)

    def edit(worksheet: Any, sheet: Sheet) -> None:
        earlier = added_at([cell.value for cell in worksheet[sheet.header_row]])
        first = _add_columns(worksheet, sheet.header_row, ADDED_COLUMNS) if earlier is None else earlier + 1
        for row, found in zip(sheet.entries, remaining, strict=False):
            for column, text in enumerate(added_cells(found) if found else (), first):
                _write(worksheet.cell(row, column), text)

    return _edited(data, sheets, edit)


def _corrected(data: bytes, sheets: list[Sheet], corrections: Sequence[Citation | None]) -> bytes:
    remaining = iter(corrections)

    def edit(worksheet: Any, sheet: Sheet) -> None:
        width, changes = min(len(sheet.header.cells), worksheet.max_column), {}
        for row, new in zip(sheet.entries, remaining, strict=False):
            if new:
                cells = [str(worksheet.cell(row, at + 1).value or "") for at in range(width)]
                changes[row] = sheet.header.corrected(cells, new)
        names = new_columns(changes.values())
        first = _add_columns(worksheet, sheet.header_row, names)
        for row, changed in changes.items():
            for column, text in changed.items():
                _write(
                    worksheet.cell(row, column + 1 if isinstance(column, int) else first + names.index(column)), text
                )

    return _edited(data, sheets, edit)


def _edited(data: bytes, sheets: list[Sheet], edit: Callable[[Any, Sheet], None]) -> bytes:
    output = io.BytesIO()
    with as_damaged("Excel workbook", AS_CSV):
        book = openpyxl.load_workbook(io.BytesIO(data), rich_text=True)
        for sheet in sheets:
            edit(book[sheet.name], sheet)
        book.save(output)
    return output.getvalue()


def _write(cell: Any, text: str) -> None:
    cell.value = ILLEGAL_CHARACTERS_RE.sub("", tidy(text)) or None
    # Text that starts with "=" must not become a formula.
    cell.data_type = "s"


def _add_columns(worksheet: Any, row: int, names: Sequence[str]) -> int:
    """The number of the first added column."""
    # iter_rows would create every cell up to the last formatted one, which may be billions.
    used = [column for (_, column), cell in worksheet._cells.items() if cell.value is not None]
    last = max([1, *used, *(merged.max_col for merged in worksheet.merged_cells.ranges)])
    for column, name in enumerate(names, last + 1):
        worksheet.cell(row, column, name)._style = copy(worksheet.cell(row, last)._style)
    return int(last + 1)
