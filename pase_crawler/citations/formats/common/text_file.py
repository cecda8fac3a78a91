"""A text file that can be written again with a few changes, and otherwise byte for byte."""

import codecs
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from pase_crawler.decoding import COLOUR_CODE, DOS_END, find_encoding

# A file that was converted for Windows twice ends its lines with two carriage returns.
NEWLINE = re.compile(r"\r\r\n|\r\n|\r|\n")
_SURROGATE = re.compile("[\ud800-\udfff]")
_STRAY_BYTES = {chr(0xDC00 + byte): bytes([byte]).decode("cp1252", "replace") for byte in range(128, 256)}


class Edit(NamedTuple):
    start: int
    end: int
    text: str


@dataclass(frozen=True)
class TextFile:
    """`text` holds each byte that its encoding does not allow as a surrogate, which `tidy` turns into a letter."""

    text: str
    encoding: str
    mark: bytes

    @classmethod
    def decode(cls, data: bytes, encoding: str | None = None) -> "TextFile":
        encoding, mark = find_encoding(data, encoding)
        try:
            text = data[len(mark) :].decode(encoding, "surrogateescape")
        except UnicodeError:
            text = data[len(mark) :].decode(encoding, "replace")
        return cls(COLOUR_CODE.sub("", text).rstrip(DOS_END + "\x00"), encoding, mark)

    @property
    def newline(self) -> str:
        first = NEWLINE.search(self.text)
        return first[0] if first else "\n"

    def edited(self, edits: Iterable[Edit], utf8_mark: bytes = b"") -> bytes:
        """The edited file in its own encoding, or, if an edit does not fit that, in UTF-8 after `utf8_mark`."""
        parts, done = [], 0
        for edit in sorted(edits, key=lambda edit: edit.start):
            parts += [self.text[done : edit.start], edit.text]
            done = edit.end
        text = "".join([*parts, self.text[done:]])
        try:
            return self.mark + text.encode(self.encoding, "surrogateescape")
        except UnicodeError:
            return (codecs.BOM_UTF8 if self.mark else utf8_mark) + _without_surrogates(text).encode()


class LineCounter:
    """Gives the line of each of a rising series of offsets, in one pass over the text."""

    def __init__(self, text: str) -> None:
        self._text, self._offset, self._line = text, 0, 1

    def at(self, offset: int) -> int:
        self._line += len(NEWLINE.findall(self._text, self._offset, offset))
        self._offset = offset
        return self._line


def tidy(text: str) -> str:
    """Compose accents, and read stray bytes as Windows-1252, as in a file that was pasted together."""
    return text if text.isascii() else unicodedata.normalize("NFC", _without_surrogates(text))


def _without_surrogates(text: str) -> str:
    return _SURROGATE.sub(lambda stray: _STRAY_BYTES.get(stray[0], "\ufffd"), text)
