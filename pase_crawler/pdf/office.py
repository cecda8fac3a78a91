"""Read the files that are zips: presentations, texts, workbooks and plain archives. It is for worker processes."""

import io
import posixpath
import zipfile
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager

from lxml import etree

from pase_crawler.pdf.formats import is_zip
from pase_crawler.pdf.model import EncryptedError, OversizedError, UnreadableError

MAX_UNPACKED_BYTES = 1024**3
MAX_MEMBERS = 50_000
MAX_DEPTH = 3
# Real documents and data unpack to some 5 to 20 times their size.
_MAX_RATIO, _ALWAYS_UNPACKED = 100, 20 * 1024**2
_LARGEST_PART = 32 * 1024**2
_LONGEST_SHEET = 200_000
_CHUNK = 1024**2
_MAIN_PARTS = {"ppt/presentation.xml": "pptx", "word/document.xml": "docx", "xl/workbook.xml": "xlsx"}
_OPEN_DOCUMENTS = {b"presentation": "odp", b"text": "odt", b"spreadsheet": "ods"}
# The others unpack without a limit on each step.
_BOUNDED = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
_GAPS = {"br": "\n", "cr": "\n", "line-break": "\n", "tab": " ", "s": " "}


@contextmanager
def open_zip(data: bytes) -> Iterator[zipfile.ZipFile]:
    """A damaged file raises nearly any exception in the libraries, and `UnreadableError` here."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            _check(archive, min(MAX_UNPACKED_BYTES, max(len(data) * _MAX_RATIO, _ALWAYS_UNPACKED)))
            yield archive
    except (UnreadableError, MemoryError):
        raise
    except Exception:
        raise UnreadableError("the file is damaged or cut short") from None


def _check(archive: zipfile.ZipFile, room: int, depth: int = 1) -> int:
    """Refuse a zip that unpacks to too much, nested zips included.

    Returns how many bytes may still be unpacked. A wrongly stated size fails its checksum.
    """
    members = archive.infolist()
    room -= sum(member.file_size for member in members)
    if room < 0 or len(members) > MAX_MEMBERS or depth > MAX_DEPTH:
        raise OversizedError("it is far too large when unpacked")
    if any(member.flag_bits & 1 for member in members):
        raise EncryptedError("the file needs a password")
    for member in (member for member in members if member.compress_type in _BOUNDED):
        with archive.open(member) as stream:
            chunks = iter(lambda: stream.read(_CHUNK), b"")
            if is_zip(start := next(chunks, b"")):
                room = _check_inner(io.BytesIO(b"".join([start, *chunks])), room, depth + 1)
            for _ in chunks:
                pass
    return room


def _check_inner(data: io.BytesIO, room: int, depth: int) -> int:
    if not zipfile.is_zipfile(data):
        return room
    with zipfile.ZipFile(data) as archive:
        return _check(archive, room, depth)


def extension_of(archive: zipfile.ZipFile) -> str:
    """The extension that fits the contents, whatever the file was called."""
    names = set(archive.namelist())
    if "mimetype" in names:
        stated = _part(archive, "mimetype").strip().removeprefix(b"application/vnd.oasis.opendocument.")
        return _OPEN_DOCUMENTS.get(stated, "zip")
    return next((extension for part, extension in _MAIN_PARTS.items() if part in names), "zip")


def pages_of(archive: zipfile.ZipFile) -> Iterator[str]:
    """The text of each slide, page or sheet, with a line for each paragraph. A plain archive has none."""
    reader = _READERS.get(extension_of(archive))
    for page in reader(archive) if reader else ():
        yield "\n".join(filter(None, (" ".join(line.split()) for line in page.split("\n"))))


def _part(archive: zipfile.ZipFile, name: str) -> bytes:
    member = archive.getinfo(name)
    if member.file_size > _LARGEST_PART or member.compress_type not in _BOUNDED:
        raise OversizedError("its text is too large to be read")
    with archive.open(member) as stream:
        return stream.read(_LARGEST_PART)


def _xml(archive: zipfile.ZipFile, name: str) -> etree._Element:
    parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True)
    root = etree.fromstring(_part(archive, name), parser)
    etree.strip_elements(root, etree.Entity, "{*}Fallback", "{*}instrText", "{*}delText", with_tail=False)
    return root


def _text(root: etree._Element) -> str:
    """With a form feed where a page ends. Office keeps its text in `t` elements, and OpenDocument anywhere."""
    pieces, is_office = [], "opendocument" not in root.tag
    for event, element in etree.iterwalk(root, ("start", "end")):
        name = element.tag.rpartition("}")[2]
        if event == "end":
            pieces += ["\n" * (name in ("p", "h")), "" if is_office else element.tail or ""]
        elif name in ("lastRenderedPageBreak", "soft-page-break") or (name == "br" and "page" in element.values()):
            pieces.append("\f")
        else:
            pieces.append(_GAPS.get(name) or (element.text or "" if name == "t" or not is_office else ""))
    return "".join(pieces)


def _paged(text: str) -> Iterator[str]:
    """Word marks a forced break a second time, as the place where the page ended."""
    return (page for page in text.split("\f") if page.strip())


def _slides(archive: zipfile.ZipFile) -> Iterator[str]:
    """The slides in the order of the show, which is not that of their names."""
    targets = {one.get("Id"): one.get("Target", "") for one in _xml(archive, "ppt/_rels/presentation.xml.rels")}
    for slide in _xml(archive, "ppt/presentation.xml").iterfind("{*}sldIdLst/{*}sldId"):
        key = next(str(value) for name, value in slide.items() if str(name).endswith("}id"))
        yield _text(_xml(archive, posixpath.normpath(posixpath.join("/ppt", targets[key])).lstrip("/")))


def _sheets(archive: zipfile.ZipFile) -> Iterator[str]:
    """The words of each sheet. The numbers are left out, as nobody searches for them."""
    from openpyxl import load_workbook

    assert archive.fp
    with closing(load_workbook(archive.fp, read_only=True, data_only=True, keep_links=False)) as workbook:
        for sheet in workbook.worksheets:
            sheet.reset_dimensions()
            lines, size = [], 0
            for row in sheet.iter_rows(values_only=True):
                lines.append(" ".join(cell for cell in row if isinstance(cell, str)))
                if (size := size + len(lines[-1]) + len(row) + 1) > _LONGEST_SHEET:
                    break
            yield "\n".join(lines)


def _open_document(archive: zipfile.ZipFile, page: str) -> Iterator[str]:
    return map(_text, _xml(archive, "content.xml").iterfind(f"{{*}}body/{page}"))


_READERS: dict[str, Callable[[zipfile.ZipFile], Iterator[str]]] = {
    "pptx": _slides,
    "docx": lambda archive: _paged(_text(_xml(archive, "word/document.xml"))),
    "xlsx": _sheets,
    "odp": lambda archive: _open_document(archive, "{*}presentation/{*}page"),
    "odt": lambda archive: _paged("".join(_open_document(archive, "{*}text"))),
    "ods": lambda archive: _open_document(archive, "{*}spreadsheet/{*}table"),
}
