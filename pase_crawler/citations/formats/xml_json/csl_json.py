"""Read CSL-JSON, and JSON Lines of CSL items or of what `pase read` prints."""

import json
import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from pase_crawler.citations.formats.common.addresses import noted_pmid
from pase_crawler.citations.formats.common.corrections import corrected_link, new_values, with_year
from pase_crawler.citations.formats.common.entries import (
    BadFileError,
    Details,
    Entry,
    ParsedFile,
    RawFields,
    one_line,
    plain,
)
from pase_crawler.citations.formats.common.people import read_name_list, read_names
from pase_crawler.citations.formats.common.text_file import Edit, LineCounter, TextFile
from pase_crawler.model.citation import BadRecord, Citation
from pase_crawler.model.names import Name

_COMMENT = r"(?://|#|```)[^\r\n]*+|/\*(?s:.){0,2000}?\*/"
START = re.compile(rf"""(?:\s|{_COMMENT})*+(?:\[\s*+(?:\{{\s*+["'}}]|"[^"]*+"\s*+[,\]]|\]\s*\Z)|\{{\s*+["'}}])""")
_BETWEEN_ITEMS = re.compile(rf"(?:[\s,\[\]\ufeff\x1e]|{_COMMENT})*+")
_LISTS = ("items", "references", "records", "results", "data", "message")
# Each error costs a pass over the text.
_MAX_ERRORS = 1000
# Of a field's keys, the first that has a value counts.
_KEYS = {
    "authors": ("author", "authors", "creators"),
    "year": ("issued", "year", "publicationyear", "date", "published"),
    "venue": ("containertitle", "venue", "journal", "booktitle", "publicationtitle", "eventtitle"),
    "pages": ("page", "pages"),
}
_CSL_KEYS = {"venue": "container-title", "doi": "DOI"}


class _Place(NamedTuple):
    """An item's offsets and its value, and one work in it."""

    start: int
    end: int
    item: Any
    work: Any


def read_json(source: TextFile) -> ParsedFile:
    is_array = "[" in source.text.partition("{")[0]
    entries = [entry for entry, _ in _entries(source.text)]
    name, extension = ("CSL-JSON", "json") if is_array else ("JSON Lines", "jsonl")
    return ParsedFile(name, entries, extension, correct=partial(_corrected, source))


def _corrected(source: TextFile, corrections: Sequence[Citation | None]) -> bytes:
    """An item that changes is written anew, and the others stay as they are."""
    changed = {}
    for (_, place), correction in zip(_entries(source.text), corrections, strict=True):
        if correction and place and isinstance(place.work, dict):
            _correct(place.work, correction)
            changed[place.start] = place
    edits = []
    for start, end, item, _ in changed.values():
        indent = 2 if "\n" in source.text[start:end] else None
        text = json.dumps(item, indent=indent, ensure_ascii=source.text[start:end].isascii())
        edits.append(Edit(start, end, text.replace("\n", source.newline)))
    return source.edited(edits)


def _correct(work: dict[str, Any], correction: Citation) -> None:
    """Under the key that the item has for the field, or else under CSL's."""
    keys = _lowered({key: key for key in work})
    values: dict[str, Any] = {**new_values(correction), "authors": [name.as_dict() for name in correction.authors]}
    for field, value in values.items():
        names = _KEYS.get(field, (field,))
        key = next((keys[name] for name in names if name in keys), _CSL_KEYS.get(field, names[0]))
        if field == "year":
            dated = json.dumps(work.get(key))
            plain_year = {"date-parts": [[int(value)]]} if key == "issued" else int(value)
            work[key] = json.loads(with_year(dated, value)) if re.search(r"^[^\\]*?\d{4}", dated) else plain_year
        elif value:
            work[key] = value
    if "url" in keys and (link := corrected_link(str(work[keys["url"]]), correction)):
        work[keys["url"]] = link


def _entries(text: str) -> Iterator[tuple[Entry, _Place | None]]:
    """Items are decoded one by one, so that each has its line and a broken one costs no other."""
    decoder, lines, at, errors = json.JSONDecoder(strict=False), LineCounter(text), 0, 0
    while (gap := _BETWEEN_ITEMS.match(text, at)) and (start := gap.end()) < len(text):
        line = lines.at(start)
        try:
            item, at = decoder.raw_decode(text, start)
            if text.startswith(":", at):
                raise ValueError("a field outside any record")
            yield from [(_entry(work, line), _Place(start, at, item, work)) for work in _works(item)]
        except (ValueError, RecursionError):
            at, errors = _next_item(text, start), errors + 1
            if errors <= _MAX_ERRORS and (mended := _without_last_commas(text[start:at], line)):
                yield from ((entry, None) for entry in mended)
                continue
            if errors > _MAX_ERRORS or len(re.findall(r"""(?i)["']title["']\s*:""", text[start:at])) > 1:
                raise BadFileError(f"is not valid JSON from line {line} on; export it again") from None
            title = re.search(r'"title":\s*"([^"\r\n]{1,1000})', text[start:at])
            yield Entry(BadRecord("", plain(title[1]) if title else "", line, "the record is not valid JSON")), None


def _without_last_commas(text: str, line: int) -> list[Entry]:
    """A comma before a closing bracket is the usual slip in JSON that was edited by hand."""
    mended = re.sub(r'("(?:[^"\\]|\\.)*+"?)|,(?=\s*+[}\]])', lambda match: match[1] or "", text)
    items = mended.rstrip(",]` \t\r\n")
    try:
        return [_entry(work, line) for item in json.loads(f"[{items}]") for work in _works(item)]
    except (ValueError, RecursionError):
        return []


def _next_item(text: str, start: int) -> int:
    """Where a brace next opens a line, no further indented than the item at `start`."""
    before = text[max(start - 40, 0) : start]
    indent = len(before) - len(before.rstrip(" \t"))
    found = re.compile(rf"[\r\n][ \t]{{0,{indent}}}(?=\{{)").search(text, start)
    return found.end() if found else len(text)


def _works(item: Any) -> Iterator[Any]:
    """A list of works may be wrapped in an object, as in {"items": [...]}."""
    if isinstance(item, dict) and not {"title", "doi"} & set(map(str.lower, item)):
        inner = [item[key] for key in _LISTS if isinstance(item.get(key), list | dict)]
        inner += [value for value in item.values() if isinstance(value, list) and any(map(_has_title, value))]
        if inner:
            for work in inner[0] if isinstance(inner[0], list) else inner[:1]:
                yield from _works(work)
            return
    yield item


def _has_title(item: Any) -> bool:
    return isinstance(item, dict) and "title" in item


def _entry(item: Any, line: int) -> Entry:
    work = _lowered(item) if isinstance(item, dict) else {"title": item if isinstance(item, str) else ""}

    def values(*keys: str) -> list[str]:
        return [text for key in keys for text in _texts(work.get(key))]

    def value(*keys: str) -> str:
        return next(iter(values(*keys)), "")

    return RawFields(
        line,
        key=value("citationkey", "id", "key"),
        title=value("title"),
        authors=_names(next(filter(None, map(work.get, _KEYS["authors"])), None)),
        dates=values(*_KEYS["year"]),
        venue=value(*_KEYS["venue"]),
        pages=value(*_KEYS["pages"]),
        doi=value("doi"),
        links=values("arxivid", "url", "urls", "pmcid") + [text for text in values("number") if "arXiv" in text],
        volume=value("volume"),
        issue=value("issue"),
        abstract=value("abstract"),
        pmid=value("pmid") or noted_pmid(values("note", "extra")),
        types=["retracted"] if work.get("isretracted") is True else values("genre"),
        details=Details(
            kind=value("type"),
            publisher=value("publisher"),
            keywords=[word for text in values("keyword", "keywords") for word in re.split("[,;]", text)],
            editors=_names(work.get("editor") or work.get("editors")),
        ),
    ).entry()


def _lowered(item: dict[str, Any]) -> dict[str, Any]:
    return {re.sub("[-_ ]", "", key.lower()): value for key, value in item.items()}


def _texts(value: Any) -> list[str]:
    """The strings and numbers in a value, however it is nested, as in {"date-parts": [[2001, 5]]}."""
    if isinstance(value, dict | list):
        return [text for part in (value.values() if isinstance(value, dict) else value) for text in _texts(part)]
    return [] if value is None or value == "" or isinstance(value, bool) else [str(value)]


def _names(value: Any) -> list[Name]:
    if isinstance(value, str):
        return read_name_list(value)
    people = value if isinstance(value, list) else [value]
    return read_names(person for item in people for person in _people(item))


def _people(person: Any) -> Sequence[str | Name]:
    if not isinstance(person, dict):
        return _texts(person)
    parts = _lowered(person)

    def joined(*keys: str) -> str:
        return one_line(" ".join(text for key in keys for text in _texts(parts.get(key))))

    if family := joined("droppingparticle", "nondroppingparticle", "family", "lastname", "literal"):
        return [Name(joined("given", "firstname"), family)]
    return [joined("name", "given")]
