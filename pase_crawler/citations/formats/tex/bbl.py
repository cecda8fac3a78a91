"""Read a typeset bibliography: a .bbl file of BibTeX, BibLaTeX or amsrefs, or such a list inside a .tex file."""

import re
from collections.abc import Iterator, Sequence

from pase_crawler.citations.formats.common.markup import from_latex
from pase_crawler.citations.formats.tex import latex
from pase_crawler.citations.formats.tex.bibitem import parse_bibitem
from pase_crawler.errors import InputError
from pase_crawler.model.citation import BadRecord, Citation, year_in
from pase_crawler.model.identifiers import parse_arxiv_id
from pase_crawler.model.names import Name, parse_names
from pase_crawler.references.links import find_arxiv_id, find_doi
from pase_crawler.references.lists import as_record
from pase_crawler.references.parser import ParsedReference

_ITEM = r"\\(?P<kind>bibitem|harvarditem|(?:entry|bib)(?=\{[^{}]{1,200}\}\{\w+\}\{))(?=[\s\0]*[\[{])"
_ARGUMENT_COUNTS = {"bibitem": 1, "entry": 2, "harvarditem": 3, "bib": 3}
_ITEM_OR_END = re.compile(rf"{_ITEM}|\\end ?\{{(?:\w*bibliography|biblist|document)\}}|\\endentry")
_LIST = r"\\begin ?\{(?:\w*thebibliography|biblist)\}|\\refsection\{|\\datalist\["
_OWN_LINE = re.compile(rf"(?:^|(?<=\r))[ \t]*(?:{_LIST}|{_ITEM})", re.MULTILINE)


def is_bbl(text: str) -> bool:
    """Only a command that starts a line counts, since an abstract may quote one."""
    return "\\" in text and bool(_OWN_LINE.search(text))


def read_bbl(text: str) -> Iterator[Citation | BadRecord]:
    last, seen = ParsedReference(""), set[Citation | BadRecord]()
    for kind, line, source in _items(text):
        heads, end = latex.arguments(source, 0, _ARGUMENT_COUNTS[kind])
        key = "".join(heads[-1:] if kind == "harvarditem" else heads[:1]).strip()
        if kind == "entry" and heads[1:] == ["set"]:
            continue
        if kind == "entry":
            last = _from_fields(_biblatex_fields(source), _biblatex_names(source), key)
        elif kind == "bib":
            last = _amsrefs("".join(heads[2:]), key)
        else:
            last = parse_bibitem(source[end:], last)
        is_key_closed = end <= len(source)
        record = as_record(last, key if is_key_closed else "", line)
        # BibLaTeX prints the same entries again for each sorting and section.
        if kind != "entry" or record not in seen:
            yield record
        seen.add(record)


def _items(text: str) -> Iterator[tuple[str, int, str]]:
    """The command, the line and the source of each item."""
    source = latex.without_comments(text)
    marks = list(_ITEM_OR_END.finditer(source))
    if not any(mark["kind"] for mark in marks):
        raise InputError("The LaTeX bibliography has no entries; run BibTeX or Biber again, or give the .bib file.")
    line, counted = 1, 0
    for mark, end in zip(marks, [*(mark.start() for mark in marks[1:]), len(source)], strict=True):
        line, counted = line + source.count("\n", counted, mark.start()), mark.start()
        if mark["kind"]:
            yield mark["kind"], line, latex.on_one_line(source[mark.end() : end])


def _biblatex_fields(source: str) -> dict[str, str]:
    source = re.sub(r"\\bibrange(?:dash|sep) ?", "-", source)
    fields = {found[0]: found[1] for found in latex.calls(source, "field", 2)}
    # A long address goes on over several lines, each with a \verb of its own.
    for part in source.split(r"\endverb")[:-1]:
        name, _, value = part.rpartition(r"\verb{")[2].partition("}")
        fields[name] = value.replace(r"\verb ", "").replace(" ", "")
    return fields


def _biblatex_names(source: str) -> list[Name]:
    source = re.sub(r"\\bib(?:namedelim[a-z]|initdelim) ?", " ", source)
    lists = {role: names for role, _, _, names in latex.calls(source, "name", 4)}
    # The oldest files have no argument for options.
    lists |= {role: names for role, _, names in latex.calls(source, "name", 3) if "{" in names}
    people, _ = latex.arguments(lists.get("author") or lists.get("editor", ""), 0, len(source))
    return [_biblatex_name(person) for person in people]


def _biblatex_name(source: str) -> Name:
    groups, _ = latex.arguments(source, 0, 9)
    parts = dict(latex.settings("".join(groups[1:2])))
    # Before version 3.3, each part and its initials stood in a fixed order.
    parts = parts or dict(zip(("family", "given", "prefix"), groups[len(groups) % 2 :: 2], strict=False))
    return Name(from_latex(parts.get("given", "")), from_latex(f"{parts.get('prefix', '')} {parts.get('family', '')}"))


def _amsrefs(source: str, key: str) -> ParsedReference:
    pairs = latex.settings(source)
    names = [value for name, value in pairs if name == "author"] or [value for name, value in pairs if name == "editor"]
    fields = dict(pairs)
    book = dict(latex.settings(fields.get("book", "") or fields.get("conference", "")))
    fields = {"booktitle": book.get("title", ""), "date": book.get("date", "")} | fields
    fields["pages"] = fields.get("pages", "").replace(r"\ndash", "-")
    return _from_fields(fields, parse_names(map(_amsrefs_name, names)), key)


def _amsrefs_name(source: str) -> str | Name:
    is_group = re.fullmatch(r"\{[^{}]*\}", source)
    return Name("", from_latex(source)) if is_group else from_latex(source)


def _from_fields(fields: dict[str, str], names: Sequence[Name], key: str) -> ParsedReference:
    def first(*wanted: str) -> str:
        return from_latex(next(filter(None, map(fields.get, wanted)), ""))

    remarks = " ; ".join(first(name) for name in ("eprint", "journal", "journaltitle", "note", "howpublished"))
    return ParsedReference(
        key,
        authors=tuple(name for name in names if name.family),
        title=first("title", "booktitle", "maintitle"),
        venue=first("journaltitle", "journal", "booktitle") or None,
        year=year_in(first("year", "date")),
        volume=first("volume") or None,
        issue=first("number") or None,
        pages=re.sub(r" ?[-–]+ ?", "-", first("pages")) or None,
        doi=find_doi(fields.get("doi", "").replace("\\", "")) or find_doi(fields.get("url", "")),
        arxiv_id=parse_arxiv_id(first("eprint")) or find_arxiv_id(remarks),
        url=fields.get("url", "").replace("\\", ""),
    )
