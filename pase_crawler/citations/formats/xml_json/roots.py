"""Tell an XML format by its root element."""

import re

from pase_crawler.citations.formats.common.entries import BadFileError, ParsedFile
from pase_crawler.citations.formats.common.text_file import TextFile
from pase_crawler.citations.formats.xml_json import dblp_xml
from pase_crawler.citations.formats.xml_json.endnote_xml import read_endnote_xml
from pase_crawler.citations.formats.xml_json.mods import read_mods
from pase_crawler.citations.formats.xml_json.pubmed_xml import read_pubmed_xml
from pase_crawler.citations.formats.xml_json.word_sources import read_word_sources
from pase_crawler.citations.formats.xml_json.zotero_rdf import read_zotero_rdf

# A service's reply may wrap the records in elements of its own.
_READERS = (
    (dblp_xml.SIGNATURE.pattern, dblp_xml.read_dblp_xml),
    (r"<(?:PubmedArticle|PubmedBookArticle|MedlineCitation)(?:Set)?[\s>/]", read_pubmed_xml),
    (r"<(?:\w+:)?mods(?:Collection)?[\s>/]", read_mods),
    (r"<(?:\w+:)?Sources\s[^<>]*/bibliography", read_word_sources),
    (r"<rdf:RDF\s[^<>]*zotero\.org/namespaces/export", read_zotero_rdf),
)


def read_xml(source: TextFile) -> ParsedFile:
    text = source.text
    for signature, read in _READERS:
        if re.search(signature, text[:5000]):
            return read(source)
    if re.search(r"<records[\s>/]", text) and (not re.search(r"<record[\s>]", text) or "<titles" in text):
        return read_endnote_xml(source)
    root = re.search(r"<([A-Za-z][\w:.-]{0,60})", text)
    is_page = re.search(r"(?i)<(?:!doctype html|html|body|div|table|ol|ul|p)[\s>]", text[:200])
    kind = "HTML" if is_page else f"XML of a kind that PaSE does not read{f' (<{root[1]}>)' if root else ''}"
    raise BadFileError(f"is {kind}; export the records as RIS or BibTeX")
