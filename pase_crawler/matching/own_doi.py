"""Tell the DOI that a document gives as its own from those that it cites."""

import re

from pase_crawler.model.identifiers import find_dois, is_archive_doi
from pase_crawler.model.similarity import squash
from pase_crawler.pdf.model import Document, PdfPage

_PLACEHOLDER = re.compile(r"xxx|\.xx$|nnn|[./]0{5,}(?!\d)|1122445")
_LABELLED = re.compile(r"^DOI:? |^[A-Z ]{15,}, pp\. |\[(?:DOI: |https?://(?:dx\.)?doi\.org/)\S+\]$")
_OTHER_VERSION = re.compile(
    r"(?i)\b(?:earlier|preliminary|previous|shorter|short|conference|workshop) (?:version|paper)|\bextend(?:s|ed)\b"
)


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


def prints_doi(document: Document, doi: str) -> bool:
    """Whether the opening has the DOI, however it is broken over lines, and not as that of an earlier version."""
    pattern = re.compile(r"[\W_]*".join(squash(doi)) + r"(?!\d)", re.IGNORECASE)
    places = ((page.text, found.start()) for page in document.pages[:2] for found in pattern.finditer(page.text))
    return any(not _OTHER_VERSION.search(text, max(start - 160, 0), start) for text, start in places)


def conflicting_doi(document: Document, cited: str) -> str | None:
    if is_archive_doi(cited) or prints_doi(document, cited):
        return None
    # A DOI that a line break cut short, or a template's placeholder, conflicts with nothing.
    others = (
        doi
        for doi in own_dois(document.pages[0])
        if not is_archive_doi(doi) and not cited.startswith(doi) and not is_placeholder(doi)
    )
    return next(others, None)
