"""Parse XML a record at a time, so that a broken one costs no other, and no entity declaration is ever seen."""

import re
from collections.abc import Callable, Iterator
from itertools import pairwise

from lxml import etree

from pase_crawler.citations.formats.common.entries import Entry, RawFields, plain
from pase_crawler.citations.formats.common.text_file import LineCounter, tidy
from pase_crawler.model.citation import BadRecord

Element = etree._Element
_PREFIX = r"(?:[\w.-]{1,30}:)?"
_STRAY_AMPERSAND = re.compile(
    r"(<!\[CDATA\[.*?(?:\]\]>|\Z))|&(?!(?:amp|lt|gt|quot|apos|#\d+|#x[\da-fA-F]+);)", re.DOTALL
)
_FORBIDDEN = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]|&#x0*(?:[0-8BCEFbcef]|1[\da-fA-F]);")
_USED_PREFIX = re.compile(r"(?:<|\s(?=[\w.-]{1,30}:[\w.-]{1,40}\s?=))(?!xml)([A-Za-z][\w.-]{0,29}):", re.ASCII)


def read_elements(text: str, names: str, fields: Callable[[Element, int], RawFields]) -> list[Entry]:
    """An entry for each element whose name matches the pattern `names`."""
    return [_entry(markup, line, fields) for markup, line in _records(text, names)]


def _records(text: str, names: str) -> Iterator[tuple[str, int]]:
    opening = re.compile(rf"<!--.*?(?:-->|\Z)|<({_PREFIX}(?:{names}))[\s>/]", re.DOTALL)
    lines = LineCounter(text)
    for start, following in pairwise([*(match for match in opening.finditer(text) if match[1]), None]):
        assert start
        end_tag = f"</{start[1]}>"
        markup = text[start.start() : following.start() if following else None]
        yield markup.partition(end_tag)[0] + end_tag, lines.at(start.start())


def _entry(markup: str, line: int, fields: Callable[[Element, int], RawFields]) -> Entry:
    try:
        return fields(parse_element(markup), line).entry()
    except etree.XMLSyntaxError:
        title = re.search(rf"(?i)<{_PREFIX}(?:article)?title>(?:<style[^<>]*>)?([^<>]{{1,1000}})", markup)
        return Entry(BadRecord("", plain(title[1]) if title else "", line, "the record is not well-formed XML"))


def parse_element(markup: str) -> Element:
    """Namespace prefixes are dropped, because they were declared outside the element."""
    markup = _STRAY_AMPERSAND.sub(lambda match: match[1] or "&amp;", _FORBIDDEN.sub(" ", tidy(markup)))
    declared = "".join(f' xmlns:{prefix}="urn:{prefix}"' for prefix in set(_USED_PREFIX.findall(markup)))
    parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
    element = etree.fromstring(f"<outer{declared}>{markup}</outer>", parser)[0]
    for inner in element.iter() if declared or "xmlns" in markup else ():
        inner.tag = inner.tag.rpartition("}")[2]
    return element


def texts(element: Element, *paths: str) -> list[str]:
    found = ("".join(map(str, inner.itertext())) for path in paths for inner in element.iterfind(path))
    return [one.replace("\xa0", " ") for one in map(str.strip, found) if one]


def text(element: Element, *paths: str) -> str:
    return next(iter(texts(element, *paths)), "")
