"""Read BibTeX and BibLaTeX, and add `file` and `url` to their entries."""

import re
from collections.abc import Iterator, Mapping, Sequence
from urllib.parse import quote

from pase_crawler.citations.formats.common.addresses import noted_pmid
from pase_crawler.citations.formats.common.corrections import corrected_link, new_values, with_year
from pase_crawler.citations.formats.common.entries import Details, Entry, ParsedFile, RawFields, one_line, plain
from pase_crawler.citations.formats.common.markup import from_latex
from pase_crawler.citations.formats.common.people import read_name_list, read_names
from pase_crawler.citations.formats.common.text_file import Edit, TextFile
from pase_crawler.citations.formats.tex.bibtex_syntax import RawEntry, Value, scan
from pase_crawler.model.citation import MAX_TITLE_LENGTH, BadRecord, Citation, Links
from pase_crawler.model.names import Name

_NOT_WORKS = ("xdata", "set", "control", "ieeetranbstctl")
# A volume's DOI, address and pages are not its chapters'.
_INHERITED = ("author", "editor", "title", "booktitle", "journal", "journaltitle", "year", "date")
_KINDS = {"inproceedings": "conference", "incollection": "chapter", "inbook": "chapter", "online": "web"}
_MAX_ANCESTORS = 20
_IN_NOTE = re.compile(r"(?i)https?://[^\s{}]+|arxiv: ?[\w./-]+|^(?:doi:? ?)?10\.\d+/\S+$|\bPMC\d+")
# BibTeX has no way to escape these.
_UNSAFE = re.compile(r'[{}"\r\n]')
_TEX = {"\\": r"\textbackslash{}", "{": r"\textbraceleft{}", "}": r"\textbraceright{}"}
_TEX |= {"~": r"\textasciitilde{}", "^": r"\textasciicircum{}"} | {sign: f"\\{sign}" for sign in "&%$#_"}
_TEX |= {"<": r"\textless{}", ">": r"\textgreater{}"}
# Of a field's names, the first that an entry has counts.
_FIELDS = {
    "authors": ("author", "authors"),
    "year": ("year", "date"),
    "venue": ("journal", "journaltitle", "booktitle", "eventtitle", "school", "institution"),
    "issue": ("number", "issue"),
}


def read_bibtex(source: TextFile) -> ParsedFile:
    scanned = list(scan(source.text))
    by_key = {raw.key.lower(): raw for raw in reversed(scanned) if raw.key}
    works = [raw for raw in scanned if raw.kind not in _NOT_WORKS]
    entries = [_broken(raw) if raw.problem else _entry(raw, _with_inherited(raw, by_key)) for raw in works]

    def correct(corrections: Sequence[Citation | None]) -> bytes:
        pairs = zip(works, corrections, strict=True)
        return source.edited(edit for raw, new in pairs if new for edit in _corrections(source.text, raw, new))

    return ParsedFile("BibTeX", entries, "bib", lambda links: source.edited(_link_edits(source, works, links)), correct)


def _broken(raw: RawEntry) -> Entry:
    title = raw.fields["title"].text.strip().partition("\n")[0] if "title" in raw.fields else ""
    return Entry(BadRecord(one_line(raw.key), plain(from_latex(title))[:MAX_TITLE_LENGTH], raw.line, raw.problem or ""))


def _with_inherited(raw: RawEntry, by_key: Mapping[str, RawEntry]) -> dict[str, str]:
    """Add the fields of the entry's `xdata` and `crossref` parents, and of theirs. The nearest one wins."""
    fields: dict[str, str] = {}
    family = [(raw, False)]
    for member, is_container in family:
        own = {name: value.text for name, value in member.fields.items() if value.text.strip()}
        for link in ("xdata", "crossref"):
            keys = map(str.strip, own.get(link, "").lower().split(","))
            parents = [(by_key[key], is_container or link == "crossref") for key in keys if key in by_key]
            family += parents[: _MAX_ANCESTORS - len(family)]
        if is_container:
            own = {"booktitle": own.get("title", "")} | {name: own[name] for name in _INHERITED if name in own}
        if "year" in fields or "date" in fields:
            own |= {"year": "", "date": ""}
        fields = {name: text for name, text in own.items() if text} | fields
    return fields


def _entry(raw: RawEntry, fields: Mapping[str, str]) -> Entry:
    def text(*names: str) -> str:
        return from_latex(next((fields[name] for name in names if name in fields), ""))

    def verbatim(*names: str) -> list[str]:
        return [_unescaped(fields[name]) for name in names if name in fields]

    archive = text("eprinttype", "archiveprefix").lower()
    eprint = verbatim("eprint") if archive in ("", "arxiv") else []
    noted = [link.rstrip(".,;") for note in verbatim("howpublished", "note") for link in _IN_NOTE.findall(note)]
    return RawFields(
        raw.line,
        key=raw.key,
        title=text("title") or (text("booktitle") if raw.kind in ("proceedings", "book", "collection") else ""),
        authors=_names(fields.get("author") or fields.get("authors", "")),
        dates=[text("year"), text("date")],
        venue=text(*_FIELDS["venue"]),
        pages=text("pages"),
        doi="".join(verbatim("doi")),
        links=eprint + verbatim("arxiv", "arxivid", "url", "pdf", "ee", "link", "pmcid") + noted,
        volume=text("volume"),
        issue=text(*_FIELDS["issue"]),
        abstract=text("abstract"),
        pmid=text("pmid") or (text("eprint") if archive in ("pubmed", "pmid") else noted_pmid(verbatim("note"))),
        types=[text("type")],
        files=[fields[name] for name in ("file", "local-url", "localfile") if name in fields],
        details=Details(
            kind=_KINDS.get(raw.kind, raw.kind),
            publisher=text("publisher"),
            keywords=re.split("[;,]", text("keywords")),
            editors=_names(fields.get("editor", "")),
        ),
    ).entry()


def _unescaped(address: str) -> str:
    """An address is not LaTeX, but many exporters escape it as if it were."""
    address = re.sub(r"\\textasciitilde ?|\\sim\b ?", "~", address.replace(r"\textunderscore", "_"))
    address = re.sub(r"\\(?:url|href|doi) ?\{([^{}]*)\}|\\url\b", r" \1 ", address.replace("$~$", "~"))
    return re.sub(r"\\(?=[_%&#~$])|[{}]", "", address).strip()


def _names(text: str) -> list[Name]:
    parts = list(_split_at_and(" ".join(text.split())))
    # "Ada Example, Ben Sample and Cy Test" is not BibTeX's way, but is often written.
    is_prose = len(parts) == 2 and "," not in parts[1] and " " in parts[1]
    if is_prose and re.match(r"[A-Z][^\s,]* [^,]+, \S+ \w\w", parts[0]) and "{" not in parts[1][0]:
        return read_name_list(from_latex(text))
    return read_names(map(_person, parts))


def _split_at_and(text: str) -> Iterator[str]:
    depth = start = 0
    for match in re.finditer(r"(?i)[{}]|(?<= )and(?= )", text):
        depth += (match[0] == "{") - (match[0] == "}")
        if depth == 0 and match[0] not in ("{", "}"):
            yield text[start : match.start()].strip()
            start = match.end()
    yield text[start:].strip()


def _person(text: str) -> str | Name:
    if parts := dict(re.findall(r"(?:^|, ?)(family|given|prefix) ?= ?([^,]*)", text)):
        family = f"{parts.get('prefix', '')} {parts.get('family', '')}"
        return from_latex(f"{family}, {parts.get('given', '')}")
    # Braces keep an organisation, or a surname of several words, whole.
    braced = re.fullmatch(r"([^,{}]* )?\{(?!\\)((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*)\}", text)
    if braced and (family := plain(from_latex(braced[2]))) and (not braced[1] or " " in family):
        return Name(plain(from_latex(braced[1] or "")), family)
    return from_latex(text)


def _link_edits(source: TextFile, entries: Sequence[RawEntry], links: Sequence[Links | None]) -> Iterator[Edit]:
    """A broken entry stays as it is, since nobody knows where its fields end."""
    for entry, found in zip(entries, links, strict=True):
        if found and entry.last and not entry.problem:
            yield from _edits(source.text, entry, entry.last, found)


def _edits(text: str, entry: RawEntry, last: Value, links: Links) -> Iterator[Edit]:
    url = links.url and escaped_url(links.url)
    added = ""
    for name, value in (("file", links.file and attachment(links.file)), ("url", url)):
        old = entry.fields.get(name)
        if not value:
            continue
        if old is None:
            added += f",{_space_before(text, last)}{name} = {{{value}}}"
        elif not old.text.strip():
            yield Edit(old.start, old.end, f"{{{value}}}")
        elif name == "file" and not _is_attached(links.file or "", old.text):
            is_macro = text[old.end - 1] not in '}"'
            at = old.end if is_macro else old.end - 1
            yield Edit(at, at, f" # {{;{value}}}" if is_macro else f";{value}")
    yield Edit(last.end, last.end, added)


def _corrections(text: str, entry: RawEntry, correction: Citation) -> Iterator[Edit]:
    if not entry.last or entry.problem:
        return
    values = {name: as_tex(value) for name, value in new_values(correction).items()}
    values |= {"authors": " and ".join(map(as_tex_name, correction.authors)), "doi": escaped_url(correction.doi or "")}
    values |= {"pages": values.get("pages", "").replace("-", "--")}
    if "url" in entry.fields:
        values["url"] = escaped_url(corrected_link(_unescaped(entry.fields["url"].text), correction) or "")
    for field, value in values.items():
        names = _FIELDS.get(field, (field,))
        old = [entry.fields[name] for name in names if name in entry.fields]
        if value and not old:
            yield Edit(entry.last.end, entry.last.end, f",{_space_before(text, entry.last)}{names[0]} = {{{value}}}")
        elif value and field == "year":
            yield from (Edit(each.start, each.end, f"{{{as_tex(with_year(each.text, value))}}}") for each in old)
        elif value:
            # A second pair of braces keeps a title's capitals.
            yield Edit(old[0].start, old[0].end, f"{{{{{value}}}}}" if field == "title" else f"{{{value}}}")


def as_tex(text: str | None) -> str:
    return "".join(_TEX.get(character, character) for character in " ".join((text or "").split()))


def as_tex_name(name: Name) -> str:
    """Braces keep a comma or an "and" from parting the name."""
    parts = [as_tex(part) for part in (name.family, name.given) if part]
    is_risky = len(parts) == 1 or any(re.search(r"(?i),|\band\b", part) for part in parts)
    return ", ".join(f"{{{part}}}" if is_risky else part for part in parts)


def escaped_url(url: str) -> str:
    return re.sub(r'[{}"\\\s]', lambda unsafe: quote(unsafe[0]), url)


def attachment(file: str) -> str:
    """JabRef's description:path:type, which Zotero reads too."""
    return f":{_escaped(file)}:{'PostScript' if file.endswith(('.ps', '.ps.gz')) else 'PDF'}"


def _escaped(file: str) -> str:
    if _UNSAFE.search(file):
        file = ("" if "://" in file else "file://") + quote(file, safe="/:", errors="surrogateescape")
    return re.sub(r"[\\:;$]", r"\\\g<0>", file)


def _is_attached(file: str, attachments: str) -> bool:
    return f":{_escaped(file)}:" in attachments or file in attachments.split(";")


def _space_before(text: str, value: Value) -> str:
    """The line break and indent of a field, for the next one to follow."""
    space = re.search(r"(?:\r*\n|\r)[ \t]*\Z", text[max(value.name_start - 60, 0) : value.name_start])
    return space[0] if space else " "
