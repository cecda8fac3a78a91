"""Read EndNote XML, which Zotero and Mendeley write too."""

import re
from itertools import pairwise

from lxml import etree

from pase_crawler.citations.formats.common.addresses import pmid_of
from pase_crawler.citations.formats.common.entries import (
    BadFileError,
    Details,
    Entry,
    ParsedFile,
    RawFields,
    plain,
)
from pase_crawler.citations.formats.common.people import read_names
from pase_crawler.citations.formats.common.text_file import LineCounter, TextFile, tidy
from pase_crawler.model.citation import BadRecord

_RECORD = re.compile(r"<!--.*?(?:-->|\Z)|(<record[\s>/])", re.DOTALL)
_STRAY_AMPERSAND = re.compile(
    r"(<!\[CDATA\[.*?(?:\]\]>|\Z))|&(?!(?:amp|lt|gt|quot|apos|#\d+|#x[\da-fA-F]+);)", re.DOTALL
)
_FORBIDDEN = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]|&#x0*(?:[0-8BCEFbcef]|1[\da-fA-F]);")


def read_endnote_xml(source: TextFile) -> ParsedFile:
    """Each record is parsed alone, so that a broken one costs no other, and no entity declaration is ever seen."""
    text = source.text
    if not re.search(r"<records[\s>/]", text) or ("<record>" in text and "<titles" not in text):
        raise BadFileError("is XML or HTML, but not EndNote XML or DBLP XML; export the records as RIS or BibTeX")
    starts = [match.start() for match in _RECORD.finditer(text) if match[1]]
    lines = LineCounter(text)
    entries = [_entry(text[start:end], lines.at(start)) for start, end in pairwise([*starts, len(text)])]
    return ParsedFile("EndNote XML", entries)


def _entry(markup: str, line: int) -> Entry:
    markup = _FORBIDDEN.sub(" ", tidy(markup.partition("</record>")[0])) + "</record>"
    markup = _STRAY_AMPERSAND.sub(lambda match: match[1] or "&amp;", markup)
    try:
        record = etree.fromstring(markup, etree.XMLParser(resolve_entities=False, remove_comments=True))
    except etree.XMLSyntaxError:
        title = re.search(r"<title>(?:<style[^<>]*>)?([^<>]{1,1000})", markup)
        return Entry(BadRecord("", plain(title[1]) if title else "", line, "the record is not well-formed XML"))
    return _fields(record, line).entry()


def _fields(record: etree._Element, line: int) -> RawFields:
    def values(*paths: str) -> list[str]:
        texts = ("".join(map(str, element.itertext())) for path in paths for element in record.iterfind(path))
        return [text for text in map(str.strip, texts) if text]

    def value(*paths: str) -> str:
        return next(iter(values(*paths)), "")

    kind = record.find("ref-type")
    return RawFields(
        line,
        key=value("rec-number"),
        title=value("titles/title", "titles/translated-title"),
        authors=read_names(values("contributors/authors/author")),
        dates=values("dates/year", "dates/pub-dates/date"),
        venue=value("titles/secondary-title", "periodical/full-title"),
        pages=value("pages"),
        doi=value("electronic-resource-num"),
        links=values("urls/*/url", "custom2"),
        volume=value("volume"),
        issue=value("number", "issue"),
        abstract=value("abstract"),
        pmid=pmid_of(value("accession-num"), values("remote-database-name", "remote-database-provider")),
        types=values("work-type"),
        details=Details(
            kind="" if kind is None else kind.get("name", ""),
            publisher=value("publisher"),
            keywords=values("keywords/keyword"),
            editors=read_names(values("contributors/secondary-authors/author")),
        ),
    )
