"""A reply has to fit into an assistant's context, so long lists come in parts and long fields are cut."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Annotated, Any

from pydantic import Field

Reply = dict[str, Any]
Offset = Annotated[int, Field(ge=0, le=10**9, description="The `next_offset` of the last reply, to get its next part")]
Limit = Annotated[int, Field(ge=1, le=100, description="The most items to return")]

PART_BYTES = 20_000
LONGEST_TEXT = 3000
LONGEST_LIST = 10
_LONGEST_IN_LIST = 500
# A model reads these and a person does not see them: control codes, overrides of direction, and Unicode's tags.
_UNSEEN = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\U000e0000-\U000e01ef]")


def brief(fields: Mapping[str, Any], longest: int = LONGEST_TEXT) -> Reply:
    """The fields that are not empty, with long ones cut and ended by "…"."""
    return {name: _cut(value, longest) for name, value in fields.items() if value not in (None, "", [], {})}


def _cut(value: Any, longest: int) -> Any:
    if isinstance(value, Mapping):
        return brief(value, min(longest, _LONGEST_IN_LIST))
    if isinstance(value, list):
        kept = [_cut(each, min(longest, _LONGEST_IN_LIST)) for each in value[:LONGEST_LIST]]
        return kept + ["…"] * (len(value) > LONGEST_LIST)
    if isinstance(value, str):
        text = _UNSEEN.sub("", value)
        return text[:longest] + "…" * (len(text) > longest)
    return value


def part(name: str, items: Iterable[Mapping[str, Any]], offset: int, total: int) -> Reply:
    """The items that fit into one reply. The first of `items` is number `offset` of the whole list."""
    kept: list[Reply] = []
    room = PART_BYTES
    for item in map(_fitted, items):
        if (room := room - _size(item)) < 0 and kept:
            break
        kept.append(item)
    end = offset + len(kept)
    return {"total": total, name: kept, "next_offset": end if kept and end < total else None}


def part_of(name: str, items: Sequence[Mapping[str, Any]], offset: int) -> Reply:
    return part(name, items[offset:], offset, len(items))


def _fitted(fields: Mapping[str, Any]) -> Reply:
    item = brief(fields)
    return item if _size(item) <= PART_BYTES else brief(fields, longest=100)


def _size(item: Reply) -> int:
    return len(json.dumps(item, ensure_ascii=False).encode())


def pieces(text: str) -> list[str]:
    """Split the text into pieces that fit into a field, at the ends of lines if possible, or else of words."""
    most = LONGEST_TEXT - 1
    return re.findall(rf"(?s).{{1,{most}}}\Z|.{{{most // 2},{most}}}\n|.{{{most // 2},{most}}} |.{{{most}}}", text)
