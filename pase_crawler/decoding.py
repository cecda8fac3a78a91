"""Turn bytes into text when the encoding is missing or wrongly declared."""

import re

from charset_normalizer import from_bytes
from w3lib.encoding import read_bom

# Text that was saved from a terminal has colour codes, and one from DOS ends in a mark.
COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")
DOS_END = "\x1a"
_EASTERN = ["cp932", "euc_jp", "gb18030", "big5", "euc_kr", "cp1251", "koi8_r"]


def decode(data: bytes, declared: str | None = None) -> str:
    encoding, mark = find_encoding(data, declared)
    return data[len(mark) :].decode(encoding, "replace")


def is_text(text: str) -> bool:
    """An abstract that was copied from a PDF has a stray control character here and there."""
    sample = text[:100_000]
    return len(re.findall(r"[\x00-\x08]", sample)) <= len(sample) / 100


def find_encoding(data: bytes, declared: str | None = None) -> tuple[str, bytes]:
    """The encoding and the byte order mark.

    A mark is believed first, then valid UTF-8, then the declared encoding, then a guess.
    """
    encoding, mark = read_bom(data)
    if encoding and mark:
        return encoding, mark
    return _unmarked_utf16(data) or _unmarked(data, declared), b""


def _unmarked(data: bytes, declared: str | None) -> str:
    if declared and declared.startswith("iso2022"):
        return declared
    text = data.decode("utf-8", "replace")
    # A replacement character that the file itself holds is valid UTF-8.
    broken = text.count("\ufffd") - data.count("\ufffd".encode())
    valid_non_ascii = len(text) - len(text.encode("ascii", "ignore")) - broken
    # Other encodings hardly ever form valid UTF-8, so a few stray bytes do not outvote it.
    if broken <= valid_non_ascii:
        return "utf-8"
    if declared and not declared.startswith("utf"):
        return declared
    # Western text has few bytes beyond ASCII, and a guess would only spoil it.
    return _guess(data) if broken > len(data) / 12 else "cp1252"


def _unmarked_utf16(data: bytes) -> str | None:
    """In UTF-16, every other byte of mostly Latin text is zero."""
    head = data[:200]
    for encoding, high, low in (("utf-16-le", head[1::2], head[::2]), ("utf-16-be", head[::2], head[1::2])):
        if high.count(0) > len(high) * 0.7 and low.count(0) < len(low) * 0.1:
            return encoding
    return None


def _guess(data: bytes) -> str:
    best = from_bytes(data[:100_000], cp_isolation=["cp1252", *_EASTERN]).best() if len(data) > 200 else None
    return best.encoding if best else "cp1252"
