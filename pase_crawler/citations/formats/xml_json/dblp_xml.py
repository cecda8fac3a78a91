"""Read DBLP's XML, as its pages export it for a person, a venue or a record."""

import html
import re

from pase_crawler.citations.formats.common.entries import Details, Entry, ParsedFile, RawFields
from pase_crawler.citations.formats.common.text_file import LineCounter, TextFile
from pase_crawler.model.citation import BadRecord
from pase_crawler.model.names import Name, parse_names

SIGNATURE = re.compile(r"<(?:dblp|dblpperson|bht)[\s>]")
_START = re.compile(
    r"""<(article|inproceedings|proceedings|book|incollection|phdthesis|mastersthesis)\s[^<>]*?\bkey=["']([^"'<>]*)[^<>]*>"""
)
_FIELD = re.compile(r"<([a-z]+)(?:\s[^<>]*)?>((?:[^<]++|</?(?:i|sub|sup|tt)>)*+)</\1>")
_KINDS = {"article": "journal", "inproceedings": "conference", "incollection": "chapter"}


def read_dblp_xml(source: TextFile) -> ParsedFile:
    """An XML parser would need DBLP's DTD for entities such as &uuml;. The records are flat, so patterns do."""
    text, lines = source.text, LineCounter(source.text)
    starts = list(_START.finditer(text))
    ends = [*(start.start() for start in starts[1:]), len(text)]
    return ParsedFile(
        "DBLP XML",
        [
            _entry(start, text[start.end() : end], lines.at(start.start()))
            for start, end in zip(starts, ends, strict=False)
        ],
    )


def without_number(name: str) -> str:
    """DBLP numbers namesakes: "Jian Sun 0001"."""
    return re.sub(r" \d{4}$", "", name)


def _entry(start: re.Match[str], markup: str, line: int) -> Entry:
    markup, end_tag, _ = markup.partition(f"</{start[1]}>")
    fields: dict[str, list[str]] = {}
    for name, text in _FIELD.findall(markup):
        fields.setdefault(name, []).append(html.unescape(re.sub("<[^<>]*>", "", text)))

    def value(*names: str) -> str:
        return next((fields[name][0] for name in names if name in fields), "")

    def people(name: str) -> tuple[Name, ...]:
        return parse_names(map(without_number, fields.get(name, ())))

    if not end_tag:
        return Entry(BadRecord(start[2], value("title"), line, "the record has no end tag"))
    return RawFields(
        line,
        key=start[2],
        title=value("title"),
        authors=people("author"),
        dates=[value("year")],
        venue=value("journal", "booktitle", "school"),
        pages=value("pages"),
        links=fields.get("ee", ()),
        volume=value("volume"),
        issue=value("number"),
        details=Details(_KINDS.get(start[1], start[1]), editors=people("editor")),
    ).entry()
