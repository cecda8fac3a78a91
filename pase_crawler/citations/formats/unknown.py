"""Refuse the text formats that have no reader. Read as a list, they would give a search for every line."""

import re
from collections.abc import Sequence

from pase_crawler.citations.formats.common.entries import BadFileError

EXPORT = "export the records as RIS or BibTeX"
# Each is known by how a line of it starts.
_KNOWN = {
    "CSL YAML": r"references:\s+- \w+:",
    "a CITATION.cff file": r"cff-version:",
    "YAML": r"(?:- [a-z][\w-]{0,30}: .{0,300}|[\w-]{1,80}: ?)[\r\n]{1,2} +(?:id|type|title|authors?):\s",
    "MARC": r"=?LDR\s+[\d\\ ]{5}[a-z]|\d{5}[a-z]{3}[ a]{2}22\d{5}",
    "in Biblioscape's tagged format": r"--(?:TI|AU|RT)-- ",
    "in NoteExpress's format": r"\{Reference Type\}:",
    "ProQuest's text export": r"ProQuest document (?:ID:|link)",
    "RDF in Turtle": r"@prefix \w*: <",
    "a RePEc template": r"(?i:Template-Type: ReDIF)",
}
_FIELDS = (
    r"(?i:title|authors?|author\(s\)|creators?|source|journal|abstract|year|date|volume|issue|pages?|keywords?|subjects?"
    r"|publisher|language|issn|isbn|type|descriptors|accession number|database|(?:publication|document) \w+)"
)
_LABELLED = re.compile(rf"[\s-]{{0,12}}(?:({_FIELDS})(?:-\w+)? ?[:=]|([A-Z][A-Z\d])\s{{0,3}}[-:~]?(?:\s|$))")
_CORE = frozenset({"title", "author", "authors", "author(s)", "ti", "t1", "au", "a1"})


def refuse_known_format(text: str) -> None:
    for name, pattern in _KNOWN.items():
        if re.search(rf"(?<![^\r\n])(?:{pattern})", text[:20_000]):
            raise BadFileError(f"is {name}; {EXPORT}")


def refuse_labelled_lines(rows: Sequence[str], *, has_records: bool) -> None:
    """`rows` are what no tagged record holds. A title may start as a field does, but not with several fields' names."""
    filled = [row for row in rows if row.strip()]
    labels = [found[1] or found[2] for row in filled if (found := _LABELLED.match(row))]
    names = list(dict.fromkeys(labels))
    if len(names) > 2 and 4 * len(labels) > len(filled) and (has_records or _CORE & set(map(str.lower, names))):
        raise BadFileError(f"has fields ({', '.join(names[:4])}) in a format that PaSE does not read; {EXPORT}")
