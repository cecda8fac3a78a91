"""Turn the bytes of a user's file into text."""

import re

from w3lib.encoding import read_bom

# Text that was saved from a terminal has colour codes, and one from DOS ends in a mark.
COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")
DOS_END = "\x1a"


def decode(data: bytes, encoding: str | None = None) -> str:
    encoding, mark = find_encoding(data, encoding)
    return data[len(mark) :].decode(encoding, "replace")


def is_text(text: str) -> bool:
    """An abstract that was copied from a PDF has a stray control character here and there."""
    sample = text[:100_000]
    return len(re.findall(r"[\x00-\x08]", sample)) <= len(sample) / 100


def find_encoding(data: bytes, given: str | None = None) -> tuple[str, bytes]:
    """The encoding and the byte order mark, which a copy of the file keeps. A mark outranks the user's word."""
    marked, mark = read_bom(data)
    return marked or given or _detected(data), mark or b""


def _detected(data: bytes) -> str:
    import chardet

    # With the DOS and Macintosh code pages among the candidates, a few accents are often taken for one of those.
    # HZ is spelled in ASCII, and TeX's "~{" opens it.
    found = chardet.detect(
        data,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        exclude_encodings=["hz", "utf-7"],
        max_bytes=len(data) + 1,
        prefer_superset=False,
    )
    return found["encoding"] or "utf-8"
