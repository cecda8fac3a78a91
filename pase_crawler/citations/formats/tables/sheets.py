"""Read the worksheets of any workbook, given the text of their rows."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice

from pase_crawler.citations.formats.common.addresses import is_link
from pase_crawler.citations.formats.common.entries import BadFileError, Entry, RawFields
from pase_crawler.citations.formats.tables.columns import HEADER_SEARCH_ROWS, NO_HEADER, Header, find_header
from pase_crawler.model.citation import BadRecord

MAX_ROWS = 1_048_576
MAX_COLUMNS = 256
AS_CSV = "save the records as CSV"


@dataclass(frozen=True)
class Sheet:
    """`header_row` and the keys of `entries` are row numbers as Excel shows them."""

    name: str
    header_row: int
    entries: dict[int, Entry]
    header: Header


def read_sheets(names: Sequence[str], rows_of: Callable[[str], Iterator[list[str]]]) -> tuple[list[Sheet], list[Entry]]:
    """The worksheets that have a header, and all the entries."""
    sheets = [sheet for name in names if (sheet := _sheet(name, rows_of(name)))]
    if not sheets:
        return [], [entry for name in names for entry in _bare_links(rows_of(name))]
    return sheets, [_placed(entry, sheet, len(sheets)) for sheet in sheets for entry in sheet.entries.values()]


def _sheet(name: str, rows: Iterator[list[str]]) -> Sheet | None:
    top = list(islice(rows, HEADER_SEARCH_ROWS))
    if not (header := find_header(top)):
        return None
    below = enumerate(chain(top[header.row + 1 :], rows), header.row + 2)
    entries = {number: header.entry(cells, number) for number, cells in below if header.is_record(cells)}
    return Sheet(name, header.row + 1, entries, header)


def _bare_links(rows: Iterator[list[str]]) -> list[Entry]:
    """In a sheet without a header, only DOIs and addresses can be recognised."""
    cells = [(number, cell.strip()) for number, row in enumerate(rows, 1) for cell in row if cell.strip()]
    if sum(is_link(cell) for _, cell in cells) < 0.8 * len(cells):
        raise BadFileError(NO_HEADER)
    return [RawFields(number, doi=cell).entry() for number, cell in cells]


def _placed(entry: Entry, sheet: Sheet, sheet_count: int) -> Entry:
    if sheet_count == 1 or not isinstance(entry.record, BadRecord):
        return entry
    return Entry(replace(entry.record, problem=f"in the sheet {sheet.name!r}, {entry.record.problem}"))
