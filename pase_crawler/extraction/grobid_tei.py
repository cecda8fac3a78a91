"""Read GROBID's TEI into the fields that PaSE's own extractors give."""

import re
from collections import defaultdict
from typing import Any

from lxml import etree

from pase_crawler.extraction.text import sentences
from pase_crawler.model.identifiers import parse_arxiv_id, parse_doi
from pase_crawler.references.parser import ParsedReference

_NAMESPACES = {"t": "http://www.tei-c.org/ns/1.0"}
_ID = "{http://www.w3.org/XML/1998/namespace}id"
_Element = Any


def parse(data: bytes) -> _Element:
    root = etree.fromstring(data, etree.XMLParser(resolve_entities=False, no_network=True, recover=True))
    if root is None or root.tag != f"{{{_NAMESPACES['t']}}}TEI":
        raise ValueError("the server's answer is not TEI")
    return root


def header(root: _Element) -> dict[str, Any]:
    work = "t:teiHeader//t:sourceDesc/t:biblStruct"
    parts = (_texts(each, "t:orgName | t:address/*") for each in _all(root, f"{work}//t:affiliation"))
    return {
        "title": _text(root, "t:teiHeader//t:titleStmt/t:title"),
        "authors": _names(root, f"{work}/t:analytic/t:author"),
        "affiliations": list(dict.fromkeys(", ".join(dict.fromkeys(each)) for each in parts if each)),
        "emails": [text for text in _texts(root, f"{work}//t:email") if "@" in text],
        "abstract": " ".join(_texts(root, "t:teiHeader//t:abstract//*[self::t:head or self::t:p]")),
        "keywords": _texts(root, "t:teiHeader//t:keywords/t:term"),
        "doi": parse_doi(_text(root, f"{work}//t:idno[@type='DOI']") or ""),
        "year": _year(root, work),
    }


def references(root: _Element, *, with_contexts: bool) -> list[dict[str, Any]]:
    contexts = _contexts(root)
    return [
        _reference(entry) | ({"contexts": contexts[f"#{entry.get(_ID)}"]} if with_contexts else {})
        for entry in _all(root, "t:text//t:listBibl/t:biblStruct")
    ]


def _reference(entry: _Element) -> dict[str, Any]:
    title, holder = _text(entry, "t:analytic/t:title"), _text(entry, "t:monogr/t:title")
    pages = "t:monogr//t:biblScope[@unit='page']"
    fields = {
        "label": None,
        "text": _text(entry, "t:note[@type='raw_reference']") or " ".join(" ".join(entry.itertext()).split()),
        "title": title or _text(entry, "t:monogr/t:title[not(@level='j')]"),
        "authors": _names(entry, "*/t:author"),
        "editors": _names(entry, "*/t:editor"),
        "year": _year(entry, "."),
        "venue": holder if title else _text(entry, "t:monogr/t:title[@level='j']"),
        "volume": _text(entry, "t:monogr//t:biblScope[@unit='volume']"),
        "issue": _text(entry, "t:monogr//t:biblScope[@unit='issue']"),
        "pages": "-".join(_all(entry, f"{pages}/@from | {pages}/@to")) or _text(entry, pages),
        "publisher": _text(entry, "t:monogr//t:publisher"),
        "doi": parse_doi(_text(entry, ".//t:idno[@type='DOI']") or ""),
        "arxiv_id": parse_arxiv_id(_text(entry, ".//t:idno[@type='arXiv']") or ""),
        "url": next(map(str, _all(entry, ".//t:ptr/@target")), None),
        "page": None,
    }
    return {name: None for name in ParsedReference("").as_dict() if name != "spans"} | fields


def _contexts(root: _Element) -> dict[str, list[dict[str, Any]]]:
    found: dict[str, list[dict[str, Any]]] = defaultdict(list)
    for paragraph in _all(root, "t:text//t:p[t:ref[@type='bibr']]"):
        parts = sentences(_text_of(paragraph))
        for mention in _all(paragraph, "t:ref[@type='bibr'][@target]"):
            before = "".join(_all(mention, "preceding-sibling::node()/descendant-or-self::text()"))
            at = len(sentences(" ".join(f"{before}{''.join(mention.itertext())}".split()))) - 1
            context = {"text": parts[min(at, len(parts) - 1)], "page": None}
            if context not in found[mention.get("target")]:
                found[mention.get("target")].append(context)
    return found


def _names(element: _Element, path: str) -> list[dict[str, str]]:
    return [
        {"given": " ".join(_texts(name, "t:forename")), "family": family}
        for name in _all(element, f"{path}/t:persName")
        if (family := _text(name, "t:surname"))
    ]


def _year(element: _Element, path: str) -> int | None:
    return next((int(when[:4]) for when in _all(element, f"{path}//t:date/@when") if re.match(r"\d{4}", when)), None)


def _all(element: _Element, path: str) -> list[Any]:
    return list(element.xpath(path, namespaces=_NAMESPACES))


def _texts(element: _Element, path: str) -> list[str]:
    return [text for each in _all(element, path) if (text := _text_of(each))]


def _text_of(element: _Element) -> str:
    return " ".join("".join(element.itertext()).split())


def _text(element: _Element, path: str) -> str | None:
    return next(iter(_texts(element, path)), None)
