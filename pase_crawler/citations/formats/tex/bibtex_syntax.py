"""Split BibTeX into entries and fields, and keep the place of each so that it can be edited."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from pase_crawler.citations.formats.common.text_file import LineCounter

_OPENING = r"@[ \t]{0,9}([A-Za-z]{3,30})\s{0,9}(?:(\{)|\((?=\s{0,99}[^\s,=]{0,99}\s{0,9}[,=]))"
_WITHOUT_BRACE = r"@((?i:article|book|in(?:proceedings|collection|book)|misc|phdthesis|techreport))\b(?![.@-])"
# "@someone (2019, May 4)" starts a reference to a post.
SIGNATURE = rf"[ \t]{{0,40}}{_OPENING}(?:(?<=\{{)|(?=[^=)]{{1,200}}=))"
_NEXT = re.compile(rf"%[^\r\n]*|(?<![\w.\\])(?:{_OPENING}|{_WITHOUT_BRACE})")
# No entry runs past the next one, so a missing brace costs only its own.
_BOUNDARY = re.compile(rf"(?<=[\r\n}}\ufeff])[ \t]*+(?={_OPENING}|{_WITHOUT_BRACE})")
_KEY = re.compile(
    r"""([^=%\r\n]{0,300}),(?=[ \t]*+[\r\n])                 # alone on its line, it may even hold a comma
    |([^,=]{0,300}?)\s*+(?:,|(?=[})]\s*+(?:@|%|\Z)))         # before a comma, or the end of an entry without fields
    |([^\s,=]++)(?=[ \t]*+[\r\n]\s*+\w++\s*+=)               # without its comma""",
    re.VERBOSE,
)
_GAP = r"(?:[\s,]|%[^\r\n]*+)*+"
_NAME = re.compile(rf"{_GAP}(?:([^\s=,{{}}()\"#%][^=,{{}}\"#\r\n]{{0,80}}+)\s*+=\s*+|([}})]))")
_BARE = re.compile(r"[^\s,#{}()\"%=]*")
_JOIN = re.compile(r"\s*+#\s*+")
_STRAY_FIELD = re.compile(r"\s*+,\s*+[\w-]++\s*+=")
# BibTeX counts a brace after a backslash too, but some exporters do not expect it to.
_DELIMITERS = (re.compile(r'\\["\\]|[{}"]'), re.compile(r'\\.|[{}"]'))
_MAX_MACRO_LENGTH = 3000
_MAX_JOINED = 200


class Value(NamedTuple):
    """`start` and `end` enclose the value with its delimiters. `name_start` is where its field starts."""

    text: str
    name_start: int
    start: int
    end: int


@dataclass(slots=True)
class RawEntry:
    kind: str
    line: int
    key: str = ""
    fields: dict[str, Value] = field(default_factory=dict)
    last: Value | None = None
    problem: str | None = None


class _BrokenError(Exception):
    pass


def scan(text: str) -> Iterator[RawEntry]:
    """The entries, with macros expanded. Text between entries is a comment."""
    return _Scanner(text).entries()


class _Scanner:
    def __init__(self, text: str) -> None:
        self._text, self._macros = text, dict[str, str]()
        self._boundaries = [*(match.end() for match in _BOUNDARY.finditer(text)), len(text)]
        # The boundary that ends the entry being read.
        self._limit = len(text)
        self._delimiters = _DELIMITERS[0]
        self._comments_close = True

    def entries(self) -> Iterator[RawEntry]:
        at, lines = 0, LineCounter(self._text)
        while match := _NEXT.search(self._text, at):
            opened_kind, brace, unopened_kind = match.groups()
            at, kind = match.end(), (opened_kind or unopened_kind or "").lower()
            self._limit = self._boundaries[bisect_right(self._boundaries, match.start())]
            if kind in ("comment", "preamble"):
                at = self._after_comment(at) if brace else at
            elif unopened_kind:
                yield RawEntry(kind, lines.at(match.start()), problem="the entry has no opening brace")
            elif kind:
                entry, at = self._entry(kind, lines.at(match.start()), at)
                if kind == "string":
                    self._macros |= {name: value.text[:_MAX_MACRO_LENGTH] for name, value in entry.fields.items()}
                else:
                    yield entry

    def _after_comment(self, at: int) -> int:
        """A comment may enclose whole entries. Once one has run to the end of the file, no other gets that far."""
        limit, self._delimiters = self._limit, _DELIMITERS[0]
        self._limit = len(self._text) if self._comments_close else limit
        try:
            return self._closing(at - 1)
        except _BrokenError:
            self._comments_close = False
            return limit

    def _entry(self, kind: str, line: int, at: int) -> tuple[RawEntry, int]:
        for delimiters in _DELIMITERS:
            self._delimiters = delimiters
            entry = RawEntry(kind, line)
            try:
                return entry, self._read_fields(entry, at)
            except _BrokenError:
                entry.problem = "the entry has an unbalanced brace or quote, or text outside its fields"
        return entry, self._limit

    def _read_fields(self, entry: RawEntry, at: int) -> int:
        if key := _KEY.match(self._text, at, self._limit):
            entry.key, at = (key[1] or key[2] or key[3] or "").strip(), key.end()
        while (name := _NAME.match(self._text, at, self._limit)) and name[1]:
            entry.last = self._value(name.start(1), name.end())
            at, label = entry.last.end, name[1].strip().lower()
            # Of a repeated field the first counts, as in BibTeX.
            if label not in entry.fields or not entry.fields[label].text.strip():
                entry.fields[label] = entry.last
        if not name or _STRAY_FIELD.match(self._text, name.end(), self._limit):
            raise _BrokenError
        return name.end()

    def _value(self, name_start: int, start: int) -> Value:
        parts, at = [], start
        while True:
            if self._text.startswith(("{", '"'), at, self._limit):
                end = self._closing(at)
                parts.append(self._text[at + 1 : end - 1])
            else:
                word = bare[0] if (bare := _BARE.match(self._text, at, self._limit)) else ""
                end = at + len(word)
                parts.append(self._macros.get(word.lower(), word))
            if not (join := _JOIN.match(self._text, end, self._limit)):
                return Value("".join(parts[:_MAX_JOINED]), name_start, start, end)
            at = join.end()

    def _closing(self, start: int) -> int:
        """The offset after the brace or quote that closes the one at `start`."""
        closer, depth = '"' if self._text[start] == '"' else "}", 0
        for match in self._delimiters.finditer(self._text, start + 1, self._limit):
            if match[0] == closer and depth == 0:
                return match.end()
            depth += (match[0] == "{") - (match[0] == "}")
            if depth < 0:
                break
        raise _BrokenError
