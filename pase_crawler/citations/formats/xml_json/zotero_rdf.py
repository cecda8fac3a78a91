"""Read Zotero RDF."""

import re
from collections import Counter
from collections.abc import Mapping
from typing import cast

from lxml import etree

from pase_crawler.citations.formats.common.addresses import noted_fields, noted_pmid
from pase_crawler.citations.formats.common.entries import BadFileError, Details, Entry, ParsedFile, RawFields, plain
from pase_crawler.citations.formats.common.people import read_names
from pase_crawler.citations.formats.common.text_file import NEWLINE, TextFile
from pase_crawler.citations.formats.xml_json.elements import Element, parse_element, text, texts
from pase_crawler.model.names import Name

_ROOT = re.compile(r"<rdf:RDF\b.*?(?:</rdf:RDF>|\Z)", re.DOTALL)


def read_zotero_rdf(source: TextFile) -> ParsedFile:
    """The file is parsed whole, since an item may point to a journal that is described elsewhere."""
    entries, whole = [], NEWLINE.sub("\n", source.text)
    for markup in _ROOT.finditer(whole):
        above = whole.count("\n", 0, markup.start())
        try:
            root = parse_element(markup[0])
        except etree.XMLSyntaxError as error:
            raise BadFileError(
                f"is not well-formed XML at line {above + (error.lineno or 1)}; export it again"
            ) from None
        by_address = {_attribute(element, "about"): element for element in root}
        shared = Counter(filter(None, (_attribute(part_of, "resource") for part_of in root.iter("isPartOf"))))
        # Notes, attachments, collections and journals stand beside the items.
        items = (element for element in root if text(element, "itemType") not in ("", "attachment", "note"))
        entries += [_entry(item, by_address, shared, above + cast(int, item.sourceline)) for item in items]
    return ParsedFile("Zotero RDF", entries)


def _attribute(element: Element, name: str) -> str:
    return next((str(value) for key, value in element.items() if str(key).endswith(f"}}{name}")), "")


def _entry(item: Element, by_address: Mapping[str, Element], shared: Counter[str], line: int) -> Entry:
    wholes = [inner for part_of in item.iterfind("isPartOf") for inner in part_of]
    addresses = (_attribute(part_of, "resource") for part_of in item.iterfind("isPartOf"))
    wholes += [by_address[address] for address in addresses if address and address in by_address]
    whole = next((one for one in wholes if one.tag != "Series"), item)
    # Zotero keeps an article's DOI with its journal, which is the article's own only if no other item points there.
    is_shared = shared[_attribute(whole, "about")] > 1
    ids = texts(item, "identifier") + ([] if is_shared else texts(whole, "identifier"))
    attachments = [by_address.get(_attribute(link, "resource"), link) for link in item.iterfind("link")]
    extra = texts(item, "description")
    noted = noted_fields(extra)
    return RawFields(
        line,
        key=text(item, "citationKey") or noted.get("Citation Key", ""),
        title=text(item, "title"),
        authors=_names(item, "authors"),
        dates=texts(item, "date"),
        venue=text(item, "presentedAt/*/title") if whole is item else text(whole, "title"),
        volume=text(item, "volume") or text(whole, "volume"),
        issue=text(whole, "number"),
        pages=text(item, "pages"),
        abstract=text(item, "abstract"),
        doi=next((one for one in ids if one.startswith("DOI")), noted.get("DOI", "")),
        pmid=text(item, "PMID") or noted_pmid(extra),
        links=[*texts(item, "identifier/URI/value", "PMCID"), noted.get("arXiv", ""), noted.get("PMCID", "")],
        files=[_attribute(path, "resource") for one in attachments for path in one if path.tag in ("resource", "path")],
        details=Details(
            kind=text(item, "itemType"),
            publisher=text(item, "publisher/*/name"),
            keywords=texts(item, "subject"),
            editors=_names(item, "editors"),
        ),
    ).entry()


def _names(item: Element, role: str) -> list[Name]:
    people = item.iterfind(f"{role}//Person")
    parts = ((text(person, "givenName", "givenname"), text(person, "surname")) for person in people)
    return read_names(Name(plain(given), plain(family)) for given, family in parts)
