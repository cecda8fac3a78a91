"""Decide whether a document is the cited work, from its opening pages."""

import re
from dataclasses import dataclass, field

from pase_crawler.extraction.front_matter import has_body, is_cover_sheet, is_placeholder, own_dois
from pase_crawler.extraction.kind import SCHOLARLY, classify
from pase_crawler.extraction.kind.vocabulary import names_supplement
from pase_crawler.matching import not_the_paper
from pase_crawler.matching.byline import check_authors
from pase_crawler.matching.heading import Heading, own_title
from pase_crawler.matching.title_check import WrongTitle, check_title
from pase_crawler.model.causes import Cause
from pase_crawler.model.citation import Citation
from pase_crawler.model.identifiers import is_archive_doi, without_version
from pase_crawler.model.similarity import squash
from pase_crawler.pdf.model import Document

OPENING_PAGES = 3
_SENTENCES = {
    Cause.SLIDES: "it is a set of slides",
    Cause.POSTER: "it is a poster",
    Cause.SUPPLEMENT: "it is a supplement to the paper",
    Cause.NOT_A_PAPER: "it is a CV or course material",
    Cause.NOTICE: "it is a correction of, comment on or review of the paper",
    Cause.VOLUME: "it is a whole volume, not the paper",
    Cause.MENTION: "it only mentions the title",
    Cause.ABSTRACT: "it holds only an abstract",
    Cause.PREVIEW: "it is a preview that offers the rest for sale",
}
_OTHER_VERSION = re.compile(
    r"(?i)\b(?:earlier|preliminary|previous|shorter|short|conference|workshop) (?:version|paper)|\bextend(?:s|ed)\b"
)


@dataclass(frozen=True, slots=True)
class Verdict:
    """With no cause, the document is the work and `evidence` says why."""

    cause: Cause | None = None
    detail: str = ""
    evidence: dict[str, object] = field(default_factory=dict)


def judge(citation: Citation, document: Document, *, at_cited_address: bool = False) -> Verdict:
    """`at_cited_address` says that the citation itself names the place that the file came from."""
    if not any(page.has_text for page in document.pages):
        return Verdict(Cause.NO_TEXT, "it has no text layer to check")
    verdict = _by_title(citation, document) if citation.title else _by_identifier(citation, document, at_cited_address)
    scan = Verdict(Cause.NO_TEXT, "it is a scan, with no text but a cover or a stamp")
    if verdict.cause in (Cause.OTHER_TITLE, Cause.MENTION) and _is_mostly_scanned(document):
        return scan
    if verdict.cause:
        return verdict
    return (
        _kind_fault(citation, document)
        or _doi_fault(citation, document)
        or _length_fault(citation, document)
        or (scan if _is_scan_behind_cover(document) else verdict)
    )


def _is_mostly_scanned(document: Document) -> bool:
    return document.is_only_stamped or not document.pages[0].has_text


def _is_scan_behind_cover(document: Document) -> bool:
    """A title page may have a blank back, but not two blank pages after it."""
    first, *rest = document.pages
    if not rest or any(page.has_text for page in rest):
        return False
    return is_cover_sheet(first) or (len(rest) > 1 and not has_body([first]))


def _fault(cause: Cause | None) -> Verdict | None:
    return Verdict(cause, _SENTENCES[cause]) if cause else None


def _kind_fault(citation: Citation, document: Document) -> Verdict | None:
    found = classify(document)
    is_wanted = citation.title and not_the_paper.is_cited_as_such(found.kind, citation.title, document.pages[0])
    return None if is_wanted else _fault(not_the_paper.kind_fault(found))


def _by_title(citation: Citation, document: Document) -> Verdict:
    found = check_title(citation, document)
    if isinstance(found, Heading):
        return _by_authors(citation, document, found)
    return Verdict(found.cause, _explain(found))


def _explain(wrong: WrongTitle) -> str:
    if wrong.printed:
        return f'its title is "{" ".join(wrong.printed.split())[:300]}"'
    return _SENTENCES.get(wrong.cause, "the title is not on its first pages")


def _by_authors(citation: Citation, document: Document, heading: Heading) -> Verdict:
    named = check_authors(citation.authors, document, heading)
    if named is None:
        return Verdict(Cause.OTHER_AUTHORS, "it has the title, but not the cited authors")
    evidence = {
        "title": " ".join(heading.text.split()),
        "title_page": heading.page + 1,
        "authors": [str(name) for name in named],
        "pages": document.page_count,
    }
    has_doi = citation.doi and _prints_doi(document, citation.doi)
    return Verdict(evidence=evidence | ({"doi": citation.doi} if has_doi else {}))


def _by_identifier(citation: Citation, document: Document, at_cited_address: bool) -> Verdict:
    """Without a title, only the document's own DOI, its arXiv stamp or, for a paper, its address can prove it."""
    first = document.pages[0]
    evidence: dict[str, object] = {"title": own_title(first)[0], "pages": document.page_count}
    if any(names_supplement(line.text) for line in first.lines[:6]):
        return Verdict(Cause.SUPPLEMENT, _SENTENCES[Cause.SUPPLEMENT])
    if citation.doi and own_dois(first)[:1] == [citation.doi]:
        return Verdict(evidence=evidence | {"doi": citation.doi})
    if citation.arxiv_id:
        stamp = re.compile(rf"arXiv:{re.escape(without_version(citation.arxiv_id))}v\d+\s+(?:\[|\d+ \w+ \d{{4}})")
        if stamp.search(first.text):
            return Verdict(evidence=evidence | {"arxiv_id": citation.arxiv_id})
    if at_cited_address and evidence["title"] and classify(document).kind in SCHOLARLY:
        return Verdict(evidence=evidence | {"at_cited_address": True})
    unknown = Verdict(Cause.NOTHING_TO_COMPARE, "no title is known to check it against")
    return _kind_fault(citation, document) or _doi_fault(citation, document) or unknown


def _doi_fault(citation: Citation, document: Document) -> Verdict | None:
    other = citation.doi and _conflicting_doi(document, citation.doi)
    return Verdict(Cause.OTHER_DOI, f"its DOI is {other}") if other else None


def _length_fault(citation: Citation, document: Document) -> Verdict | None:
    cited, actual = citation.page_count, document.page_count
    if cited and cited >= 4 and (3 * actual <= cited or (actual <= 2 and cited - actual >= 3)):
        return Verdict(Cause.PREVIEW, f"it has {actual} of the {cited} cited pages")
    if cited and actual > 5 * cited + 60:
        return Verdict(Cause.VOLUME, f"it has {actual} pages, where the citation has {cited}")
    if not_the_paper.offers_rest_for_sale(document):
        return _fault(Cause.PREVIEW)
    return _fault(Cause.ABSTRACT) if cited != 1 and not_the_paper.is_abstract_only(document) else None


def _prints_doi(document: Document, doi: str) -> bool:
    """Whether the opening has the DOI, however it is broken over lines, and not as that of an earlier version."""
    pattern = re.compile(r"[\W_]*".join(squash(doi)) + r"(?!\d)", re.IGNORECASE)
    places = ((page.text, found.start()) for page in document.pages[:2] for found in pattern.finditer(page.text))
    return any(not _OTHER_VERSION.search(text, max(start - 160, 0), start) for text, start in places)


def _conflicting_doi(document: Document, cited: str) -> str | None:
    if is_archive_doi(cited) or _prints_doi(document, cited):
        return None
    # A DOI that a line break cut short, or a template's placeholder, conflicts with nothing.
    others = (
        doi
        for doi in own_dois(document.pages[0])
        if not is_archive_doi(doi) and not cited.startswith(doi) and not is_placeholder(doi)
    )
    return next(others, None)
