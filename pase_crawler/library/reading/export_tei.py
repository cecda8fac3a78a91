"""Write papers as TEI, with each thing where GROBID puts it, so that readers of its files read these."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict
from typing import Any

from lxml import etree

from pase_crawler.library.model import Part, PartKind
from pase_crawler.library.reading.full_text import FULL_TEXT_FORMAT, FullText, Section
from pase_crawler.library.text import storable

_NAMESPACE = "http://www.tei-c.org/ns/1.0"
_ID = "{http://www.w3.org/XML/1998/namespace}id"
_DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'
_Element = etree._Element
_Content = _Element | str | int | None


def tei(papers: Iterable[FullText]) -> Iterator[str]:
    """The TEI document of one paper."""
    return (_DECLARATION + _serialized(_document(paper, "")) for paper in papers)


def tei_corpus(papers: Iterable[FullText]) -> Iterator[str]:
    about = _tag(
        "fileDesc",
        _tag("titleStmt", _tag("title", "Papers of a PaSE library")),
        _tag("publicationStmt", _tag("p", "Each paper has its own licence.")),
        _tag("sourceDesc", _tag("p", "Each paper names its source.")),
    )
    yield f'{_DECLARATION}<teiCorpus xmlns="{_NAMESPACE}">\n{_serialized(_tag("teiHeader", about))}'
    # An id must be unique in the whole file.
    yield from (_serialized(_document(paper, f"w{paper.record.id}-")) for paper in papers)
    yield "</teiCorpus>\n"


def _serialized(element: _Element) -> str:
    return etree.tostring(element, encoding="unicode", pretty_print=True)


def _tag(name: str, /, *content: _Content, id: str | None = None, **attributes: object) -> _Element:
    """An element with a text, children or both. Attributes without a value are left out."""
    values = {name: storable(str(value)) for name, value in (attributes | {_ID: id}).items() if value}
    element = etree.Element(f"{{{_NAMESPACE}}}{name}", values, {None: _NAMESPACE})  # type: ignore[dict-item]
    for item in content:
        if isinstance(item, _Element):
            element.append(item)
        elif item:
            element.text = storable(str(item))
    return element


def _optional(name: str, /, *content: _Content, **attributes: Any) -> _Element | None:
    """None if it would be empty."""
    element = _tag(name, *content, **attributes)
    return element if element.text or len(element) else None


def _document(paper: FullText, prefix: str) -> _Element:
    floats = (_figure(part, f"{prefix}fig_{index}") for index, part in enumerate(paper.floats))
    formulae = (_formula(part, f"{prefix}formula_{index}") for index, part in enumerate(paper.equations))
    # The library knows an equation's page but not its paragraph, so the equations follow the sections.
    equations = _optional("div", *formulae, type="equations")
    body = _tag("body", *(list(map(_division, paper.sections)) or [_tag("div")]), equations, *floats)
    thanks = paper.acknowledgements and _tag(
        "div", _division(Section(None, "Acknowledgements", None, [paper.acknowledgements])), type="acknowledgement"
    )
    entries = (
        _tag(
            "biblStruct",
            *_work(each),
            _optional("note", each["text"], type="raw_reference"),
            id=f"{prefix}b{index}",
            n=each.get("label"),
        )
        for index, each in enumerate(paper.references)
    )
    back = _tag("back", thanks, _tag("div", _optional("listBibl", *entries), type="references"))
    return _tag("TEI", _header(paper), _tag("text", body, back), id=f"w{paper.record.id}")


def _header(paper: FullText) -> _Element:
    record, source = paper.record, paper.provenance
    published = _tag(
        "publicationStmt",
        _tag("publisher"),
        _tag("availability", _tag("licence", source.get("licence")), status=not source.get("licence") and "unknown"),
        _date(record.year),
    )
    notes = (
        record.retracted and _tag("note", "This work was retracted.", type="retracted"),
        *(_tag("note", each, type="raw_affiliation") for each in record.affiliations),
    )
    work = _tag("biblStruct", *_work(vars(record) | {"authors": list(map(asdict, record.authors))}), *notes)
    about = _tag(
        "fileDesc",
        _tag("titleStmt", _tag("title", record.title, level="a", type="main")),
        published,
        _tag("sourceDesc", work, _provenance(source)),
    )
    program = _tag("application", _tag("label", "PaSE"), ident="PaSE", version=FULL_TEXT_FORMAT)
    profile = _tag(
        "profileDesc",
        _optional("textClass", _optional("keywords", *(_tag("term", word) for word in record.keywords))),
        _optional("abstract", _optional("p", record.abstract)),
    )
    return _tag("teiHeader", about, _tag("encodingDesc", _tag("appInfo", program)), profile)


def _provenance(source: Mapping[str, Any]) -> _Element | None:
    if not source:
        return None
    return _tag(
        "bibl",
        source["url"] and _tag("ptr", target=source["url"]),
        *(_optional("date", source[name], type=name, when=source[name]) for name in ("retrieved", "added")),
        _tag("idno", source["sha256"], type="SHA-256"),
        _optional("edition", source["version"]),
        *(_optional("note", source[name], type=name) for name in ("file", "found_by", "query")),
        _optional("note", *(_tag("ptr", target=url) for url in source["trail"]), type="trail"),
        type="provenance",
    )


def _work(fields: Mapping[str, Any]) -> Iterator[_Element | None]:
    """The parts of a `biblStruct`, for the paper itself or for a reference."""
    yield _optional(
        "analytic",
        _optional("title", fields.get("title"), level="a", type="main"),
        *(_tag("author", _name(name)) for name in fields.get("authors") or ()),
        _optional("idno", fields.get("doi"), type="DOI"),
        _optional("idno", fields.get("arxiv_id") and f"arXiv:{fields['arxiv_id']}", type="arXiv"),
        fields.get("url") and _tag("ptr", target=fields["url"]),
    )
    first, _, last = (fields.get("pages") or "").partition("-")
    imprint = _tag(
        "imprint",
        _optional("publisher", fields.get("publisher")),
        *(_optional("biblScope", fields.get(unit), unit=unit) for unit in ("volume", "issue")),
        _tag("biblScope", unit="page", **{"from": first, "to": last})
        if last
        else _optional("biblScope", first, unit="page"),
        _date(fields.get("year")),
    )
    editors = (_tag("editor", _name(name)) for name in fields.get("editors") or ())
    yield _tag("monogr", _tag("title", fields.get("venue"), level="j"), *editors, imprint)


def _name(name: Mapping[str, str]) -> _Element:
    forenames = (
        _tag("forename", word, type="middle" if at else "first") for at, word in enumerate(name["given"].split())
    )
    return _tag("persName", *forenames, _tag("surname", name["family"]))


def _date(year: int | None) -> _Element:
    return _tag("date", year, type="published", when=year)


def _division(section: Section) -> _Element:
    paragraphs = (_tag("p", text) for text in section.paragraphs)
    return _tag("div", _optional("head", section.title, n=section.number), *paragraphs)


def _formula(part: Part, key: str) -> _Element:
    return _tag("formula", part.text, part.number and _tag("label", f"({part.number})"), id=key)


def _figure(part: Part, key: str) -> _Element:
    rows = (_tag("row", *(_tag("cell", cell) for cell in row)) for row in part.cells or ())
    return _tag(
        "figure",
        _tag("head", part.label),
        _optional("label", part.number),
        _optional("figDesc", part.caption),
        _optional("table", *rows),
        id=key,
        type=part.kind != PartKind.FIGURE and part.kind,
    )
