"""What a document's first pages show: a cover sheet, a masthead, its own DOI, and where its text begins.

The header's extractor and the verdict on a document both go by these.
"""

import re
from collections.abc import Sequence

from pase_crawler.model.identifiers import find_dois
from pase_crawler.model.similarity import squash, words
from pase_crawler.pdf.model import Document, Line, PdfPage

# Typesetters hide their own notes in smaller type.
LEAST_READABLE_SIZE = 3
# Large text that is not a title: a journal, a publisher, a repository or an arXiv stamp.
MASTHEAD = re.compile(
    r"\b(?:arxiv|journal|proceedings|transactions|universit\w+|institute?|department|school|college|faculty|repository"
    r"|archives?|library|press|conference|workshop|symposium|letters|reviews?|annals|bulletin|revista|revue|series"
    r"|working papers?|discussion papers?|reports?|manuscript|preprint|open access|sciencedirect|issn|vol|cent(?:er|re)"
    r"|society|association|commons|www|https?|copyright|draft|download\w*|research online|article in press"
    r"|thesis|these de|dissertation|doctor\w*|et al)\b"
)
_COVER = re.compile(
    r"\b(?:repository|(?:downloaded|retrieved) from|(?:to|please|how to) cite|recommended citation|terms of use"
    r"|terms and conditions|this (?:is the|version is)|author s? accepted"
    r"|citation for published|stable url|general rights)\b"
)
_TEXT_OPENS = re.compile(r"(?i:abstract|(?:[1i]\W+)?introduction)(?:\W*$|\s*[.:—–-]\s*\w)")
_SECTION = re.compile(r"^(?:\d|i)? ?(?:introduction|background|introduc\w+|einleitung|methods|conclusions?)$")
_PLACEHOLDER = re.compile(r"xxx|\.xx$|nnn|[./]0{5,}(?!\d)|1122445")
_LABELLED = re.compile(r"^DOI:? |^[A-Z ]{15,}, pp\. |\[(?:DOI: |https?://(?:dx\.)?doi\.org/)\S+\]$")


def is_cover_sheet(page: PdfPage) -> bool:
    """Whether a page is a repository's or a publisher's note on the file."""
    return bool(_COVER.search(" ".join(words(page.text)))) and not has_body([page])


def is_scan(document: Document) -> bool:
    """Whether it has no text but a stamp or a cover. A title page may have a blank back, but not two blank pages."""
    first, *rest = document.pages
    if any(page.has_text for page in rest):
        return document.is_only_stamped
    return not first.has_text or (bool(rest) and is_cover_sheet(first)) or (len(rest) > 1 and not has_body([first]))


def opens_text(line: str) -> bool:
    """Whether a line opens an abstract or an introduction."""
    return bool(_TEXT_OPENS.match(line))


def is_section_heading(line: str) -> bool:
    return bool(_SECTION.match(" ".join(words(line))))


def has_body(pages: Sequence[PdfPage]) -> bool:
    """Whether a paper's first section has begun, under a heading of its own or one that runs into the text."""
    lines = [line for page in pages for line in page.lines]
    is_run_in = any(opens_text(line.text) and not squash(line.text).startswith("abstract") for line in lines)
    return is_run_in or any(is_section_heading(line.text) for line in lines)


def own_dois(page: PdfPage) -> list[str]:
    """The DOIs on a line to themselves, above the title, or in the page's head or foot."""
    largest = max(page.lines, key=lambda line: line.size * (len(line.text) > 10), default=None)
    head = max(0.12 * page.height, min(largest.top if largest else 0, 0.3 * page.height))
    dois = []
    for line in page.lines:
        if squash(line.text) in ("references", "bibliography"):
            break
        in_margin = line.top < head or line.bottom > 0.92 * page.height
        is_labelled = _LABELLED.search(line.text)
        dois += [doi for doi in find_dois(line.text) if in_margin or is_labelled or len(line.text) - len(doi) < 32]
    return dois


def is_placeholder(doi: str) -> bool:
    return bool(_PLACEHOLDER.search(doi))


def is_in_margin(line: Line, page: PdfPage) -> bool:
    return line.top < 0.13 * page.height or line.bottom > 0.9 * page.height or line.turned
