"""Find where each name in an author field starts and ends. `model.names` reads the names themselves."""

import re
from collections.abc import Iterable

from pase_crawler.citations.formats.common.entries import plain
from pase_crawler.model.names import Name, parse_names, split_list
from pase_crawler.model.similarity import squash

_MAX_LENGTH = 20_000
_NOTE = re.compile(r"\(\d+\)|\[[^\[\]]{1,30}\]|, (?:Jr|Sr|II|III|IV)\b\.?(?=,|$)")
_OTHERS = ("others", "etal", "andothers", "")
_INITIALS = re.compile(r"(?:^|\s)(?:[A-Z]\.?-?){1,3}(?:\s|$)")


def read_names(people: Iterable[str | Name], *, abbreviated: bool = False) -> list[Name]:
    """Names that the file sets apart, some perhaps in their parts already. One that is a list after all is split."""
    return list(parse_names((person for field in people for person in _people(field)), abbreviated=abbreviated))


def read_name_list(text: str) -> list[Name]:
    """All the names in one cell, with any separator."""
    text = text[:_MAX_LENGTH]
    parts = re.split(r";|\||//|[\r\n]", plain(text.replace("\n", ";")))
    if len(parts) > 1:
        return read_names(parts)
    joined = parts[0].split(" and ")
    if len(joined) > 1 and all(part.count(",") == 1 and not part.endswith(",") for part in joined):
        return read_names(joined)
    return list(parse_names(split_list(_NOTE.sub("", parts[0]))))


def _people(field: str | Name) -> Iterable[str | Name]:
    if isinstance(field, Name):
        return [field]
    text = _NOTE.sub("", plain(field[:_MAX_LENGTH])).strip()
    if squash(text) in _OTHERS:
        return []
    family, comma, given = (part.strip() for part in text.partition(","))
    # EndNote marks an organisation with a comma at the end.
    if text.endswith(",") and not _INITIALS.search(text[:-1].rpartition(",")[2]):
        return [Name("", text[:-1].replace(",,", ","))]
    if ";" in text:
        return [person for part in text.split(";") for person in _people(part)]
    is_list = "," in given.rstrip(",") or (" " in family and _INITIALS.search(family) and " " in given)
    return split_list(text) if is_list or not comma else [text]
