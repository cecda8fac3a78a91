"""Split the formats that start each field with a tag (RIS, PubMed, EndNote, Web of Science) into records."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from pase_crawler.citations.formats.common.text_file import NEWLINE

_LINE = re.compile(rf"\ufeff?([^\r\n]*)(?:{NEWLINE.pattern}|\Z)")


@dataclass(frozen=True)
class Syntax:
    """`tag` matches up to a line's value. Lines without `start` are a record only if they have one of `content`."""

    tag: re.Pattern[str]
    start: str
    titles: tuple[str, ...]
    content: tuple[str, ...]
    end: str | None = None


@dataclass(slots=True)
class TagRecord:
    """A record's lines. `end` is the offset at which its last value ends, and a wrapped value keeps its breaks."""

    line: int
    end: int = 0
    fields: dict[str, list[str]] = field(default_factory=dict)
    written: "list[_Field]" = field(default_factory=list)

    def written_as(self, *tags: str) -> "list[_Field]":
        """With their offsets, in the order of `values`."""
        return [item for tag in tags for item in self.written if item.tag == tag]

    def values(self, *tags: str) -> list[str]:
        return [value for tag in tags for value in self.fields.get(tag, ()) if value]

    def value(self, *tags: str) -> str:
        return next(iter(self.values(*tags)), "")

    def lines(self, *tags: str) -> list[str]:
        return [line for value in self.values(*tags) for line in value.split("\n")]


@dataclass(slots=True)
class _Field:
    tag: str
    lines: list[str]
    line: int
    start: int
    end: int
    follows_gap: bool


def read_records(text: str, syntax: Syntax) -> Iterator[TagRecord]:
    for fields in _records(text, syntax):
        record = TagRecord(fields[0].line, fields[-1].end, written=fields)
        for item in fields:
            record.fields.setdefault(item.tag, []).append("\n".join(item.lines).strip())
        if syntax.start in record.fields or record.values(*syntax.titles, *syntax.content):
            yield record


def _records(text: str, syntax: Syntax) -> Iterator[list[_Field]]:
    """A record that has lost its first or last line must not merge with its neighbour."""
    fields: list[_Field] = []
    is_started, title_at, gap_at = False, -1, 0
    for item in _fields(text, syntax):
        if item.tag == syntax.end or (item.tag == syntax.start and (is_started or item.follows_gap)):
            yield from filter(None, [fields])
            fields, is_started, title_at, gap_at = [], False, -1, 0
        if item.tag == syntax.end:
            continue
        gap_at = len(fields) if item.follows_gap else gap_at
        if item.tag in syntax.titles:
            if 0 <= title_at < gap_at and fields[title_at].tag == item.tag:
                yield fields[:gap_at]
                fields, is_started, gap_at = fields[gap_at:], False, 0
            title_at = len(fields)
        is_started = is_started or item.tag == syntax.start
        fields.append(item)
    yield from filter(None, [fields])


def _fields(text: str, syntax: Syntax) -> Iterator[_Field]:
    current, follows_gap = None, False
    for number, match in enumerate(_LINE.finditer(text), 1):
        line = match[1]
        if tag := syntax.tag.match(line):
            if current:
                yield current
            current = _Field(tag[1], [line[tag.end() :].strip()], number, match.start(1), match.end(1), follows_gap)
            follows_gap = False
        elif not line.strip():
            follows_gap = True
        # After an empty line comes an exporter's heading, such as Ovid's "2.", or a later paragraph of an abstract.
        elif current and (not follows_gap or line[0].isspace()):
            current.lines.append(line.strip())
            current.end = match.end(1)
        elif current and not line.rstrip().rstrip(".").isdigit():
            current.end = match.end(1)
    if current:
        yield current
