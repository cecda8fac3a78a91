"""Read the rows of the `files` table out of a damaged library, page by page.

SQLite gives up on a table when its root or the schema is lost, though the pages with the rows are whole.
The layout is that of https://www.sqlite.org/fileformat2.html.
"""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from pase_crawler.library.claims import Provenance
from pase_crawler.library.storage.notes import Note

_PAGE_SIZE = 4096
"""SQLite's default, which PaSE never changes. The header that says so may be lost."""
_TABLE_LEAF = b"\x0d"
_MOST_IN_PAGE, _LEAST_IN_PAGE = _PAGE_SIZE - 35, (_PAGE_SIZE - 12) * 32 // 255 - 23
# The serial types of the first two columns: a row id, and a text of 64 bytes.
_FILES_ROW = b"\x00\x81\x0d"
_NUMBER_SIZES = (0, 1, 2, 3, 4, 6, 8, 8, 0, 0, 0, 0)
_ReadPage = Callable[[int], bytes]


def salvaged_notes(path: Path) -> list[Note]:
    """A freed page may hold an earlier state of a row, so the one that says most is taken."""
    with path.open("rb", buffering=0) as file:
        count = -(-path.stat().st_size // _PAGE_SIZE)

        def read_page(number: int) -> bytes:
            with suppress(OSError):
                if 1 <= number <= count:
                    file.seek((number - 1) * _PAGE_SIZE)
                    return file.read(_PAGE_SIZE)
            return b""

        found = [note for number in range(count) for note in _notes_on(read_page(number + 1), read_page)]
    found.sort(key=lambda note: (len(note.provenance.claims), len(note.provenance.finds)))
    return list({note.sha256: note for note in found}.values())


def _notes_on(page: bytes, read_page: _ReadPage) -> Iterator[Note]:
    if not page.startswith(_TABLE_LEAF) or _FILES_ROW not in page:
        return
    for index in range(int.from_bytes(page[3:5])):
        with suppress(ValueError, IndexError):
            size, at = _varint(page, int.from_bytes(page[8 + 2 * index : 10 + 2 * index]))
            _, at = _varint(page, at)
            if page.startswith(_FILES_ROW, at + 1):
                _, sha256, location, _, _, _, added, claims, finds, _ = _columns(_record(page, at, size, read_page))
                if re.fullmatch(b"[0-9a-f]{64}", sha256):
                    provenance = Provenance(_json_or(claims, {}), _json_or(finds, []))
                    yield Note(sha256.decode(), location.decode(), added.decode(), provenance)


def _record(page: bytes, at: int, size: int, read_page: _ReadPage) -> bytes:
    """As much of it as is left. A long one goes on in a chain of pages, each of which starts with the next's number."""
    if size <= _MOST_IN_PAGE:
        return page[at : at + size]
    in_page = _LEAST_IN_PAGE + (size - _LEAST_IN_PAGE) % (_PAGE_SIZE - 4)
    end = at + (in_page if in_page <= _MOST_IN_PAGE else _LEAST_IN_PAGE)
    record, following, seen = page[at:end], int.from_bytes(page[end : end + 4]), set()
    while len(record) < size and following not in seen and (page := read_page(following)):
        seen.add(following)
        record, following = record + page[4:], int.from_bytes(page[:4])
    return record[:size]


def _columns(record: bytes) -> Iterator[bytes]:
    header_size, at = _varint(record, 0)
    start = header_size
    while at < header_size:
        serial_type, at = _varint(record, at)
        size = _NUMBER_SIZES[serial_type] if serial_type < 12 else (serial_type - 12) // 2
        yield record[start : start + size]
        start += size


def _varint(data: bytes, start: int) -> tuple[int, int]:
    """The number, and where it ends."""
    value = 0
    for at in range(start, start + 8):
        value = value << 7 | data[at] & 0x7F
        if data[at] < 0x80:
            return value, at + 1
    raise ValueError("No size or row id of a library is that long.")


def _json_or(text: bytes, default: Any) -> Any:
    try:
        value = json.loads(text)
    except ValueError:
        return default
    return value if isinstance(value, type(default)) else default
