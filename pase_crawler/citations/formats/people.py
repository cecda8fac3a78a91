"""Read the names in an author field."""

import re
from collections.abc import Iterable

from pase_crawler.citations.formats.entries import plain
from pase_crawler.model.citation import Name
from pase_crawler.model.names import split_names
from pase_crawler.model.similarity import squash

_MAX_LENGTH = 20_000
_NOTE = re.compile(r"\(\d+\)|\[[^\[\]]{1,30}\]|, (?:Jr|Sr|II|III|IV)\b\.?(?=,|$)")
_OTHERS = ("others", "etal", "andothers", "")
_INITIALS = re.compile(r"(?:^|\s)(?:[A-Z]\.?-?){1,3}(?:\s|$)")
_TRAILING_PARTICLES = re.compile(r"(?: (?:v[ao]n|de[nrl]?|d[aiou]s?|l[ae]|te[nr])){1,3}$")


def read_names(names: Iterable[str]) -> list[Name]:
    """Names that the file sets apart. One that is a list after all is split."""
    return [name for text in names for name in _names(plain(text[:_MAX_LENGTH])) if squash(name.family)]


def read_name_list(text: str) -> list[Name]:
    """All the names in one cell, with any separator."""
    text = text[:_MAX_LENGTH]
    parts = re.split(r";|\||//|[\r\n]", plain(text.replace("\n", ";")))
    if len(parts) > 1:
        return read_names(parts)
    joined = parts[0].split(" and ")
    if len(joined) > 1 and all(part.count(",") == 1 and not part.endswith(",") for part in joined):
        return read_names(joined)
    return [name for name in split_names(_NOTE.sub("", parts[0])) if squash(name.family)]


def _names(text: str) -> Iterable[Name]:
    text = _NOTE.sub("", text).strip()
    if squash(text) in _OTHERS:
        return ()
    family, comma, given = (part.strip() for part in text.partition(","))
    # EndNote marks an organisation with a comma at the end.
    if text.endswith(",") and not _INITIALS.search(text[:-1].rpartition(",")[2]):
        return (Name("", text[:-1].replace(",,", ",")),)
    if ";" in text:
        return read_names(text.split(";"))
    is_list = "," in given.rstrip(",") or (" " in family and _INITIALS.search(family) and " " in given)
    if not comma or is_list:
        return split_names(text)
    if particles := _TRAILING_PARTICLES.search(given):
        given, family = given[: particles.start()], f"{particles[0].strip()} {family}"
    return (Name(given.rstrip(","), family),)
