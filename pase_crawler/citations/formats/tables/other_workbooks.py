"""Read .xls, .xlsb and .ods workbooks. They come back as RIS."""

import io
import json
import subprocess
import sys
from contextlib import suppress

from pase_crawler.citations.formats.common.archives import as_damaged, open_archive
from pase_crawler.citations.formats.common.entries import BadFileError, ParsedFile
from pase_crawler.citations.formats.tables.sheets import AS_CSV, MAX_COLUMNS, read_sheets

_MEMORY = 2**31
_SECONDS = 300


def read_workbook(data: bytes, max_bytes: int) -> ParsedFile:
    """calamine makes room for every cell up to the last, and aborts if it cannot. So it runs in a child process."""
    with as_damaged("workbook", AS_CSV):
        if data.startswith(b"PK"):
            open_archive(data, max_bytes, AS_CSV)
        child = subprocess.run(
            [sys.executable, "-P", "-m", __name__], input=data, capture_output=True, timeout=_SECONDS
        )
    if child.returncode:
        raise BadFileError(f"is a workbook that is damaged, has a password or is too large; {AS_CSV}")
    sheets = json.loads(child.stdout)
    return ParsedFile("a workbook", read_sheets(list(sheets), lambda name: iter(sheets[name]))[1])


def cells_of(data: bytes) -> dict[str, list[list[str]]]:
    from python_calamine import CalamineWorkbook, SheetTypeEnum

    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    names = (sheet.name for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet)
    sheets = ((name, book.get_sheet_by_name(name).to_python(skip_empty_area=False)) for name in names)
    return {name: [[_text(value) for value in row[:MAX_COLUMNS]] for row in rows] for name, rows in sheets}


def _text(value: object) -> str:
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


if __name__ == "__main__":
    with suppress(ImportError, ValueError, OSError):
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (_MEMORY, _MEMORY))
    json.dump(cells_of(sys.stdin.buffer.read()), sys.stdout)
