"""Read mentions from JSON Lines."""

import json
import math
import re
from pathlib import Path
from typing import Any, NamedTuple

from pase_crawler.citations.formats.common.people import read_name_list
from pase_crawler.citations.reader import describe, read_input
from pase_crawler.decoding import DOS_END, decode, is_text
from pase_crawler.errors import InputError
from pase_crawler.library.authors.mention import Mention
from pase_crawler.model.names import Name
from pase_crawler.model.similarity import squash

_WHAT = "mentions file"
_LONGEST_NAME = 300


class MentionLine(NamedTuple):
    id: str | float
    mention: Mention


class _BadLineError(Exception):
    pass


def read_mentions(path: Path) -> tuple[list[MentionLine], list[str]]:
    """The lines that can be read, and a sentence about each of the others."""
    subject = describe(path, _WHAT)
    text = re.sub(r"\r\n?", "\n", decode(read_input(path, _WHAT)).rstrip(DOS_END))
    if not text.strip():
        raise InputError(f"{subject} is empty.")
    if not is_text(text) or not re.search(r"(?m)^[^\S\n]*\{.*\}\s*$", text):
        raise InputError(f"{subject} is not JSON Lines, which has one whole object on each line.")
    lines, problems = [], []
    for number, line in enumerate(text.split("\n"), 1):
        try:
            if stripped := line.lstrip("\ufeff").strip():
                lines.append(_read_line(stripped))
        except _BadLineError as error:
            problems.append(f"{subject}, line {number}: {error}.")
    return lines, problems


def _read_line(line: str) -> MentionLine:
    try:
        record = json.loads(line)
    except (ValueError, RecursionError):
        raise _BadLineError("it is not valid JSON") from None
    if not isinstance(record, dict):
        raise _BadLineError("it is not a JSON object")
    fields = {key.lower(): value for key, value in record.items()}
    key, name = fields.get("id"), _name(fields.get("name"), "name")
    if type(key) not in (str, int, float) or (isinstance(key, float) and not math.isfinite(key)):
        raise _BadLineError('"id" must be given, as a string or a number')
    if not squash(name.family):
        raise _BadLineError('"name" is missing, or has no surname')
    title, venue, affiliation = (_text(fields.get(field), field) for field in ("title", "venue", "affiliation"))
    mention = Mention(name, title, _coauthors(fields.get("coauthors")), venue, _year(fields.get("year")), affiliation)
    return MentionLine(fields["id"], mention)


def _text(value: Any, field: str) -> str:
    parts = value if isinstance(value, list) else [value]
    if any(part is not None and type(part) not in (str, int, float) for part in parts):
        raise _BadLineError(f'"{field}" must be text')
    return "; ".join(str(part) for part in parts if part is not None)


def _name(value: Any, field: str) -> Name:
    if value is None or isinstance(value, str):
        return Name.parse((value or "")[:_LONGEST_NAME])
    if not isinstance(value, dict) or "family" not in value:
        raise _BadLineError(f'a name in "{field}" must be text, or an object with "given" and "family"')
    return Name(*(_text(value.get(part), part)[:_LONGEST_NAME].strip() for part in ("given", "family")))


def _coauthors(value: Any) -> tuple[Name, ...]:
    if isinstance(value, str):
        return tuple(read_name_list(value))
    names = (_name(each, "coauthors") for each in (value if isinstance(value, list) else [value]))
    return tuple(name for name in names if squash(name.family))


def _year(value: Any) -> int | None:
    text = "" if value is None else str(value).strip()
    if match := re.fullmatch(r"([12]\d{3})(?:\.0+|[a-z]|-\d\d(?:-\d\d)?)?", text):
        return int(match[1])
    if text not in ("", "0", "nan"):
        raise _BadLineError(f'"year" must be a year such as 2019, not {text[:30]!r}')
    return None
