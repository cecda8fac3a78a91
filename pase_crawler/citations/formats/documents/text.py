"""The text of a Word, OpenDocument or RTF document, with a line for each paragraph or table row."""

import re
from collections.abc import Iterator

from lxml import etree
from striprtf.striprtf import rtf_to_text

from pase_crawler.citations.formats.common.archives import as_damaged, open_archive

_FIX = "save its reference list as plain text"
# Word and OpenDocument differ little in the names that matter here.
_SIGNS = {"tab": "\t", "br": "\n", "cr": "\n", "line-break": "\n", "s": " ", "noBreakHyphen": "-"}
_PARAGRAPHS, _ROWS = ("p", "h"), ("tr", "table-row")
# Formatting, deleted text, the codes of fields, notes, comments and drawings.
_UNSEEN = frozenset(
    {"pPr", "del", "moveFrom", "instrText", "drawing", "pict", "Fallback", "rt"}
    | {"tracked-changes", "note", "annotation", "frame", "bibliography-source", "table-of-content"}
)


def zipped_text(data: bytes, max_bytes: int) -> str:
    """python-docx passes over content controls and tracked insertions, and a bibliography is often in one of those."""
    with as_damaged("document", _FIX):
        archive = open_archive(data, max_bytes, _FIX)
        is_word = "content.xml" not in archive.namelist()
        markup = archive.read("word/document.xml" if is_word else "content.xml")
        root = etree.fromstring(markup, etree.XMLParser(resolve_entities=False))
        return "".join(_pieces(next(root.iter("{*}body")), is_word))


def _pieces(element: etree._Element, is_word: bool, in_paragraph: bool = False) -> Iterator[str]:
    name = element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""
    if not name or name in _UNSEEN:
        return
    in_paragraph = in_paragraph or name in _PARAGRAPHS
    has_text = name == "t" if is_word else in_paragraph
    pieces = [_SIGNS.get(name, ""), _flowed(element.text) if has_text else ""]
    for child in element:
        pieces += [*_pieces(child, is_word, in_paragraph), _flowed(child.tail) if has_text else ""]
    if name in _ROWS and len(element.findall("{*}tc") or element) > 1:
        # Word lays out a numbered bibliography as a table.
        yield "".join(pieces).strip().replace("\n", "\t") + "\n"
    else:
        yield from (*pieces, "\n" if name in _PARAGRAPHS else "")


def _flowed(text: str | None) -> str:
    return (text or "").replace("\n", " ")


def rtf_text(data: bytes) -> str:
    with as_damaged("RTF document", _FIX):
        text = str(rtf_to_text(data.decode("cp1252", "replace"), errors="replace"))  # type: ignore[no-untyped-call]
    # striprtf adds each link's target to its text, ends each cell with a bar, and leaves surrogates in pairs.
    text = re.sub(
        r'\("[^"\n]*"\)(?<!\(""\))', lambda found: "" if re.match(r'\("(?:\w+:|#|_)', found[0]) else found[0], text
    )
    text = re.sub(r"(?m)^.*\|$", lambda row: row[0][:-1].replace("|", "\t"), text)
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
