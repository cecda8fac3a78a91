"""Tell documents by their bytes, and bring each format to PDF."""

import subprocess
import tempfile
import zlib
from pathlib import Path

from pase_crawler.pdf.model import Format, UncheckableError, UnreadableError
from pase_crawler.programs import find_ghostscript

MAX_UNPACKED_BYTES = 256 * 1024 * 1024
_GZIP = b"\x1f\x8b"


def detect_format(data: bytes) -> Format | None:
    """The format by the first bytes, since addresses and content types are often wrong."""
    if data.startswith(_GZIP):
        try:
            inner = _plain_format(_gunzip(data, 1024))
        except UnreadableError:
            return None
        return inner and Format(f"{inner}.gz")
    return _plain_format(data[:1024])


def is_zip(data: bytes) -> bool:
    """Office's and OpenDocument's files are zips too."""
    return data.startswith(b"PK\3\4")


def _plain_format(head: bytes) -> Format | None:
    if head.lstrip(b"\x04\r\n ").startswith(b"%!") or (head.startswith(b"\x1b%-12345X") and b"%!PS" in head):
        return Format.POSTSCRIPT
    before, found, _ = head.partition(b"%PDF-")
    return Format.PDF if found and b"<html" not in before.lower() else None


def as_pdf(data: bytes) -> bytes:
    if data.startswith(_GZIP):
        data = _gunzip(data, MAX_UNPACKED_BYTES)
        if len(data) == MAX_UNPACKED_BYTES:
            raise UnreadableError("the file is too large when unpacked")
    return _convert_postscript(data) if detect_format(data) is Format.POSTSCRIPT else data


def _gunzip(data: bytes, limit: int) -> bytes:
    try:
        return zlib.decompressobj(wbits=31).decompress(data, limit)
    except zlib.error:
        raise UnreadableError("the compressed file is damaged") from None


def _convert_postscript(data: bytes) -> bytes:
    ghostscript = find_ghostscript()
    if not ghostscript:
        raise UncheckableError("it is PostScript, and Ghostscript is not installed")
    with tempfile.TemporaryDirectory(prefix="pase-") as folder:
        Path(folder, "in.ps").write_bytes(data)
        command = [ghostscript, "-q", "-dSAFER", "-dBATCH", "-dNOPAUSE", "-sDEVICE=pdfwrite", "-o", "out.pdf", "in.ps"]
        silent = subprocess.DEVNULL
        run = subprocess.run(command, cwd=folder, stdin=silent, stdout=silent, stderr=silent, check=False)
        if run.returncode or not Path(folder, "out.pdf").exists():
            raise UnreadableError("Ghostscript could not read the PostScript")
        return Path(folder, "out.pdf").read_bytes()
