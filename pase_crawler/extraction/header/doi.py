"""Find a paper's own DOI, as against those that it cites."""

import re
from dataclasses import replace
from itertools import pairwise

from pase_crawler.extraction.front_matter import LEAST_READABLE_SIZE, is_in_margin, is_placeholder, own_dois
from pase_crawler.model.identifiers import find_dois
from pase_crawler.pdf.model import Document, Line, PdfPage

_ABOUT_DATA = re.compile(
    r"(?i)\b(?:data|code|software|materials?) (?:availability|accessibility|deposition|citation)|availability of data"
    r"|^(?:data(?: ?sets?)?|code|software)(?: doi)? ?:|\b(?:data(?: ?sets?)?|code)\b.{0,60}\b(?:are|is|been) "
    r"(?:\w+ )?(?:available|deposited|archived)"
)
# Zenodo, Dryad, figshare, OSF, Dataverse, Mendeley Data and PANGAEA.
# A paper may have one, if its head and foot give no other.
_DATA_DOI = re.compile(r"10\.(?:5281|5061|6084|17605|7910|17632|1594)/")
_PART = re.compile(r"(?:\.[gts]0\d\d|/-/.*|/\d+/[^/]+\.pdf)$")
_HOW_TO_CITE = re.compile(r"(?i)citation:|(?:how to |to |please )?cite this")
_CUT_DOI = re.compile(r"\b10\.\d{4,9}/(?:\S*[./_-])?$|doi\.org/(?:10\.)?$")
# Not a year, a page's number, or the ISSN that starts a copyright line.
_REST_OF_DOI = re.compile(r"(?!(?:19|20)\d\d\.?(?: |$)|\d{4}-\d{3}[\dX](?:[/ ]|$))(?=\S*\d)[\w./()-]{3,}(?=$|(?<=\.) )")


def find_doi(document: Document, page: int, start: float = 0) -> str | None:
    """`start` is how far down the first page the paper begins."""
    pages = [_with_own_lines(each, 0 if at else start) for at, each in enumerate(document.pages[: page + 1])]
    found = [doi for each in reversed(pages) for doi in own_dois(each) if not is_placeholder(doi)]
    margins = " ".join(line.text.lower() for line in pages[-1].lines if is_in_margin(line, pages[-1]))
    if found and _DATA_DOI.match(found[0]):
        found = [doi for doi in found if doi in margins and not _DATA_DOI.match(doi)] or found
    found = [_of_whole(doi, found) for doi in found]
    # A line break may have cut the first one short.
    return max((doi for doi in found if doi.startswith(found[0])), key=len, default=None)


def _of_whole(doi: str, others: list[str]) -> str:
    """The paper's DOI for that of one of its figures or supplements, which only adds a suffix."""
    doi = _PART.sub("", doi)
    whole = re.sub(r"\.0\d\d$|(?<=[a-z]\d{3})/\d+$", "", doi)
    return whole if whole in others else doi


def _with_own_lines(page: PdfPage, start: float) -> PdfPage:
    """The text with each DOI made whole, and without the statement of where the data are."""
    lines: list[Line] = []
    is_about_data = False
    for last, line in pairwise([*page.lines[:1], *page.lines]):
        is_next = abs(line.size - last.size) < 0.5 and 0 < line.bottom - last.bottom < 1.6 * line.size
        # The statement goes on until its sentence ends, or it has given its address.
        goes_on = is_about_data and is_next and not re.search(r"\.$|10\.\d{4,}/\w", last.text)
        goes_on |= is_about_data and is_next and bool(_DATA_DOI.search(line.text))
        is_about_data = goes_on or _is_about_data(line.text[:200])
        if is_about_data or line.size < LEAST_READABLE_SIZE or 0.08 * page.height < line.top < start:
            continue
        if lines and is_next and _CUT_DOI.search(lines[-1].text) and (rest := _REST_OF_DOI.match(line.text)):
            lines[-1] = lines[-1]._replace(text=lines[-1].text + rest[0])
        else:
            lines.append(line)
    return replace(page, lines=tuple(map(_doi_of_own_citation, lines)))


def _is_about_data(text: str) -> bool:
    """Whether it says where the data are. Testing for the words first is ten times as fast as the pattern alone."""
    lower = text.lower()
    return any(word in lower for word in ("data", "code", "software", "material")) and bool(_ABOUT_DATA.search(text))


def _doi_of_own_citation(line: Line) -> Line:
    """The DOI in a line that says how to cite the paper."""
    dois = find_dois(line.text) if _HOW_TO_CITE.match(line.text) else []
    return line._replace(text=dois[0]) if dois else line
