r"""Read what follows one \bibitem. The fields that its style marks are believed, and the parser finds the others."""

import re
from dataclasses import replace

from pase_crawler.citations.formats.common.markup import from_latex
from pase_crawler.citations.formats.tex import latex
from pase_crawler.model.citation import year_in
from pase_crawler.model.names import parse_names, split_names
from pase_crawler.references.links import find_arxiv_id, find_doi, find_url
from pase_crawler.references.lists import parse_after
from pase_crawler.references.parser import ParsedReference
from pase_crawler.references.wording import SAME_AUTHORS

_MAX_LENGTH = 100_000
# Each style's commands as LaTeX that `from_latex` knows, in the order in which they are replaced.
_PRINTED = [
    (re.compile(pattern), printed)
    for pattern, printed in {
        r"\\verb([^\w\s{*])(\S{0,2000}?)\1": r"\\url{\2}",
        r"\\(?:bysame|sameauthors|BIBdash)\b|\\vrule(?: (?:height|depth|width) ?-?[\d.]+ ?\w\w)+"
        r"|\\rule(?:\[[^]]{0,20}\])?(?:\{[^{}]*\}){2}": "———",
        r"\\hskip ?[\d.]+ ?\w\w(?: (?:plus|minus) [\d.]+\w\w)*|\\(?:newline|par|q?quad|addspace)\b": " ",
        r"\\(?:bibinfo|bibfield|natexlab|BibitemShut|APACinsertmetastar|MR|MRhref|Eprint|burlalt|BIBforeignlanguage"
        r"|mciteSetBstMidEndSepPunct"
        r"|bibAnnoteFile|setlength|showISSN|showLCCN|showCODEN|showISBNx\w*) ?\{[^{}]*\}": "{}",
        r"\\href@noop|\\mn@\w+|\\(?:BibitemOpen|EOS|EndOfBibitem|BIBentry\w+|mcite\w+|leavevmode|urlprefix|noindent"
        r"|[a-zA-Z]+prefix|PrintBackRefs|CurrentBib|endbibitem|unskip|tempurl|BPB?I|bibfont|\w+skip)\b": "{}",
        r"\\(?:BBA|harvardand)\b": "&",
        r"\\(?:BCBL|BCBT|BBCOMMA)\b": ",",
        r"\\(?:etal|BOthers\w*)\b": "et al.",
        r"\\harvardyearleft ?": "(",
        r"\\harvardyearright\b": ")",
        r"\\APACrefYear(?:MonthDay)? ?\{([^{}]*)(?:\{[^{}]*\}[^{}]*)*\}(?:\{[^{}]*\}){0,2}": r" (\1). ",
        r"\\(?:enquote|bibquote) ?\{((?:[^{}]|\{[^{}]*\})*)\}": r"“\1”",
        r"\\(?:doi|DOI|showDOI|mn@doi) ?(?=\{)": " doi:",
        r"\\(?:arxiv|arXiv|doarXiv|showeprint ?\[ar[xX]iv\]) ?(?=\{)": " arXiv:",
        r"\\doibase ?": "https://doi.org/",
    }.items()
]
_TITLE_COMMANDS = "showarticletitle|APACref[ab]title|b[ac]title|bibtitle|[aA]rticle[tT]itle|ctitle|atitle"
_EMPHASIS = re.compile(r"(?=\{ ?\\(?:em|it|itshape|sl)\b)|\\(?:emph|textit|textsl) ?(?=\{)")
_SOURCE_BLOCK = re.compile(r"\\(?:bf|textbf)\b|\d[:,(] ?\d|\d-+\d+\W*$|\((?:19|20)\d\d\)\W*$|^In\b:? \W|^(?:URL|arXiv)")
# A style that prints no title for a chapter still prints that of its book.
_IN_BOOK = re.compile(r"\b[Ii]n\\? ?(?:\\href[^ ]* ?(?:\{[^{}]*\})?|\\emph|[ {}]){0,8}\\bibinfo ?\{booktitle")
_MONTH = r"(?:(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)(?:\.|uary|ruary|ch|il|e|y|ust|t\.|t?ember|ober)? )?"
_DATE_AT_END = re.compile(rf",? \(?{_MONTH}(?:1[5-9]|20)\d\d[a-z]?\)?$")


def parse_bibitem(source: str, last: ParsedReference) -> ParsedReference:
    source = re.sub(r"\\(?:~\{\}|textasciitilde(?:\{\})? ?)|\$\\sim\$(?=\w)", "~", source[:_MAX_LENGTH])
    reference = parse_after(_plain(source), last)
    blocks = [block.strip() for block in source.split(r"\newblock") if _plain(block)]
    if marked := _marked_fields(source):
        reference = _with_marked(reference, marked, source)
    elif len(blocks) > 1:
        reference = _with_blocks(reference, blocks)
    if not marked:
        reference = _with_emphasis(reference, source)
    targets = _link_targets(source)
    return replace(
        reference,
        doi=find_doi(targets) or reference.doi,
        arxiv_id=reference.arxiv_id or find_arxiv_id(targets) or _marked_arxiv_id(source),
        url=find_url(targets) or reference.url,
    )


def _link_targets(source: str) -> str:
    """Taken from the source, since a link's target is not printed."""
    unescaped = re.sub(r"\\(?=[_%&#])|\{(?=\\?_\})|(?<=_)\}", "", source)
    return " ; ".join(re.findall(r"(?:https?://|10\.\d{4,9}/)[^\s{}]+", unescaped))


def _plain(source: str) -> str:
    for pattern, printed in _PRINTED:
        source = pattern.sub(printed, source)
    return re.sub(r" (?=[,.](?: |$))", "", from_latex(source))


def _marked_fields(source: str) -> dict[str, list[str]]:
    r"""What ACM, APS, Elsevier and Nature put in \bibinfo, and Springer and apacite in commands of their own."""
    fields: dict[str, list[str]] = {}
    for name, value in latex.calls(source, "bibinfo", 2):
        fields.setdefault(name, []).append(_plain(value))
    for name, commands in (
        ("title", _TITLE_COMMANDS),
        ("booktitle", "bbtitle"),
        ("journal", "bjtitle|APACjournal\\w+"),
    ):
        if values := [_plain(value) for (value,) in latex.calls(source, commands)]:
            fields[name] = values
    return fields


def _with_marked(reference: ParsedReference, marked: dict[str, list[str]], source: str) -> ParsedReference:
    def first(*names: str) -> str | None:
        return next((marked[name][0].strip(" ,.“”") for name in names if name in marked), None)

    people = [
        _plain(person)
        for role, names in latex.calls(source, "bibfield", 2)
        if role == "author"
        for _, person in latex.calls(names, "bibinfo", 2)
    ]
    authors = parse_names(people or marked.get("author", []))
    title, venue = first("title", "chapter"), first("journal", "booktitle")
    if not title:
        title = None if _IN_BOOK.search(source) else first("booktitle")
        title = title or (None if venue else reference.title)
    return replace(
        reference,
        authors=authors or reference.authors,
        title=title,
        venue=venue if venue and venue != title else reference.venue,
        year=year_in(first("year") or "") or reference.year,
    )


def _marked_arxiv_id(source: str) -> str | None:
    ids = (find_arxiv_id(f"arXiv:{value}") for (value,) in latex.calls(source, "showeprint|eprint"))
    return next(filter(None, ids), None)


def _with_blocks(reference: ParsedReference, blocks: list[str]) -> ParsedReference:
    """Most styles print the authors in the first block and the title in the second, but some print no title."""
    head, block = _plain(blocks[0]), blocks[1]
    if re.fullmatch(r"\W*\d{4}[a-z]?\W*", _plain(block)) and len(blocks) > 2:
        block = blocks[2]
    names = _DATE_AT_END.sub("", head.rstrip(".:, "))
    authors = reference.authors if SAME_AUTHORS.match(head) else split_names(names)
    has_words = re.search(r"(?<!\S)(?!and|edit|others|van|von|de[rnl])[a-z]{3,}\b(?![-'’])", names)
    if has_words or (reference.title and reference.title in head and len(reference.title) > 15):
        return reference
    title = _title(block)
    if re.match(r"https?:|doi:", title):
        return reference
    if _SOURCE_BLOCK.search(block) and not (reference.title and title.startswith(reference.title[:20])):
        return reference
    return replace(reference, authors=authors or reference.authors, title=title)


def _with_emphasis(reference: ParsedReference, source: str) -> ParsedReference:
    """Italics show where a title ends, if the parser has found where it starts."""
    emphasis = _EMPHASIS.search(source)
    if not emphasis:
        return reference
    (inside,), _ = latex.arguments(source, emphasis.end(), 1)
    title = _plain(inside).rstrip(".,")
    is_cut_wrongly = reference.title and (
        reference.title.startswith((f"{title}, ", f"{title}. ")) or title.startswith(reference.title)
    )
    is_part = re.search(r"\b[Ii]n:?$", _plain(source[: emphasis.start()]))
    return replace(reference, title=title) if title and is_cut_wrongly and not is_part else reference


def _title(block: str) -> str:
    """A book's block goes on with its volume or edition, and the last block with the date."""
    if emphasis := _EMPHASIS.match(block):
        (inside,), end = latex.arguments(block, emphasis.end(), 1)
        if re.match(r" ?(?:[,.(]|$)", block[end:]):
            return _plain(inside).rstrip(".,")
    title = _plain(block).rstrip(".,;")
    if quoted := re.match(r"[“\"‘`](.+)[”\"’'](?:,|$)", title):
        return quoted[1].rstrip(".,")
    return re.sub(rf", {_MONTH}(?:19|20)\d\d[a-z]?$", "", title)
