"""Read EndNote XML, which Zotero and Mendeley write too."""

from functools import partial

from pase_crawler.citations.formats.common.addresses import pmid_of
from pase_crawler.citations.formats.common.entries import (
    Details,
    ParsedFile,
    RawFields,
)
from pase_crawler.citations.formats.common.people import read_names
from pase_crawler.citations.formats.common.text_file import TextFile
from pase_crawler.citations.formats.xml_json.elements import Element, read_elements, text, texts


def read_endnote_xml(source: TextFile) -> ParsedFile:
    return ParsedFile("EndNote XML", read_elements(source.text, "record", _fields))


def _fields(record: Element, line: int) -> RawFields:
    values, value = partial(texts, record), partial(text, record)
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
