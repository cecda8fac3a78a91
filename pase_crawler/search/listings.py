"""Read the data file behind a list of papers (BibTeX, JSON, YAML or Markdown) as a list in its own right."""

import json
import re
from collections.abc import Container, Iterator, Mapping
from html import escape
from itertools import islice

from pase_crawler.citations.formats.common.markup import from_latex
from pase_crawler.citations.formats.tex.bibtex_syntax import scan
from pase_crawler.model.similarity import words
from pase_crawler.model.urls import file_name, names_document, web_url

_MAX_VALUES, _MAX_RECORDS, _MAX_TEMPLATES = 200_000, 10_000, 12
# YAML is slow to parse.
_MAX_YAML = 1_000_000
_KINDS = {"json": "JSON", "yml": "YAML", "yaml": "YAML"}
_BIBTEX = re.compile(r"(?m)^\s*@\w+\s*[{(]")
_TITLES = ("title", "paper_title", "papertitle", "name", "citation", "text")
_DESCRIBING = ("author", "authors", "journal", "booktitle", "venue", "conference", "year")
_LABELS = ("label", "name", "type", "text", "title")
_FILE = re.compile(r"(?i)(?:https?://\S+|[^:;{}\"<>=\n]+)\.(?:pdf|ps)(?:\.gz)?\b(?:\?[^\s\"'<>{}]*)?")
_TEMPLATE = re.compile(r"""href=["']([^"'#]*\+\w+\+[^"']*)["']""")
Record = Mapping[str, object]


class UnreadableListError(Exception):
    """The message names the cause."""


def as_html(text: str, url: str, page_html: str, base: str, linked: Container[str] = ()) -> str:
    """The entries that have links, for the page at `base`. Files whose names are `linked` there are left out."""
    if file_name(url).lower().endswith((".md", ".markdown")):
        from markdown_it import MarkdownIt

        return str(MarkdownIt().enable("table").render(text))
    templates = list(dict.fromkeys(_TEMPLATE.findall(page_html)))[:_MAX_TEMPLATES]
    entries = []
    for record in islice(_records(text, url), _MAX_RECORDS):
        links = [*_links(record), *(("", filled) for each in templates if (filled := _filled(each, record)))]
        # A script gives its page's links, but a path may also be meant from the data file's folder.
        places = {place: label for label, link in links for start in (base, url) if (place := web_url(link, start))}
        anchors = [
            f'<a href="{escape(place)}">{escape(label or "pdf")}</a>'
            for place, label in places.items()
            if file_name(place) not in linked
        ]
        if anchors:
            details = ", ".join(filter(None, (_plain(record.get(name)) for name in _DESCRIBING)))
            entries.append(f"<li><b>{escape(_title(record))}</b>. {escape(details)}. {' '.join(anchors)}</li>")
    return f"<hr><ul>{''.join(entries)}</ul>" if entries else ""


def _records(text: str, url: str) -> Iterator[Record]:
    """Only a file whose name says JSON or YAML is at fault if it is not: scripts load all kinds of text."""
    import yaml

    class Loader(yaml.composer.Composer, yaml.CBaseLoader):  # type: ignore[misc]
        """Parses in C but builds the tree in Python, as not every libyaml limits how deep the C code recurses."""

        def __init__(self, stream: str) -> None:
            yaml.CBaseLoader.__init__(self, stream)
            yaml.composer.Composer.__init__(self)

    kind = _KINDS.get(file_name(url).lower().rpartition(".")[2])
    if kind == "YAML" and len(text) > _MAX_YAML:
        raise UnreadableListError("it is a YAML list of more than 1 MB, which is not read")
    try:
        if kind == "YAML":
            yield from _titled(list(yaml.load_all(text, Loader)))
        elif kind == "JSON" or text.lstrip().startswith(("[", "{")):
            yield from _titled(json.loads(text, strict=False))
        elif _BIBTEX.search(text):
            for entry in scan(text):
                fields = {name: value.text.replace("\\url", "") for name, value in entry.fields.items()}
                plain = {name: re.sub(r"[\\{}]", "", value) for name, value in fields.items()}
                yield plain | {"title": from_latex(fields.get("title", "")), "bibtexkey": entry.key}
    except (ValueError, RecursionError, yaml.YAMLError) as error:
        line = re.search(r"line \d+", str(error))
        if kind:
            raise UnreadableListError(f"it is not valid {kind}" + (f" at {line[0]}" if line else "")) from None


def _titled(data: object) -> Iterator[Record]:
    """The innermost objects that have a title, however they are grouped. YAML's aliases can repeat without end."""
    waiting = [data]
    for value in islice(waiting, _MAX_VALUES):
        if isinstance(value, dict):
            record = {str(name).lower(): field for name, field in value.items()}
            if len(words(_title(record))) > 1 and not any(map(_holds_works, record.values())):
                yield record
                continue
            value = list(value.values())
        if isinstance(value, list) and len(waiting) < _MAX_VALUES:
            waiting += value


def _holds_works(value: object) -> bool:
    return isinstance(value, list) and any(
        isinstance(one, dict) and len(_plain(one.get("title"))) > 24 for one in value
    )


def _title(record: Record) -> str:
    return next(filter(None, (_plain(record.get(name)) for name in _TITLES)), "")


def _plain(value: object) -> str:
    values = value[:20] if isinstance(value, list) else [value]
    return re.sub(r"</?\w[^<>]*>", "", ", ".join(str(one) for one in values if isinstance(one, str | int)))[:1000]


def _links(value: object, label: str = "", depth: int = 0) -> Iterator[tuple[str, str]]:
    """Each address, with the name of its field as the label that tells a paper from its slides."""
    if isinstance(value, str):
        if re.fullmatch(r"https?://\S+", value.strip()):
            yield label, value
        elif len(value) < 1000:
            yield from ((label, found.strip(" '")) for found in _FILE.findall(value))
    elif isinstance(value, list) and depth < 3:
        for each in value[:20]:
            yield from _links(each, label, depth + 1)
    elif isinstance(value, Mapping) and depth < 3:
        named = next(filter(None, (_plain(value.get(name)) for name in _LABELS)), "") if depth else ""
        for name, each in islice(value.items(), 60):
            if not re.search("author|image|thumb|abstract", str(name)):
                is_bare = depth and name in ("url", "href", "link")
                yield from _links(each, named or (label if is_bare else str(name).replace("_", " ")), depth + 1)


def _filled(template: str, record: Record) -> str | None:
    """bibtex-js writes a field's name between plus signs."""
    parts = re.split(r"\+(\w+)\+", template)
    parts[1::2] = [_plain(record.get(name.lower())) for name in parts[1::2]]
    return "".join(parts) if all(parts[1::2]) and names_document("".join(parts)) else None
