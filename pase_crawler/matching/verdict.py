"""Decide whether a document is the cited work, from its opening pages: a few vetoes, then the weight of evidence."""

from dataclasses import dataclass, field, replace

from pase_crawler.extraction.front_matter import has_body, is_cover_sheet, is_scan
from pase_crawler.extraction.kind import SCHOLARLY, Kind, classify
from pase_crawler.matching import imprint
from pase_crawler.matching.byline import signers
from pase_crawler.matching.evidence import AGAINST, POINTS, PROBABLE, SURE, Points, Route, Sign
from pase_crawler.matching.heading import find_heading, is_text, own_title, without_clutter
from pase_crawler.matching.not_the_paper import (
    SUPPLEMENT,
    has_supplement_label,
    is_one_short_page,
    kind_fault,
    length_fault,
    place_fault,
)
from pase_crawler.matching.wording import compare
from pase_crawler.model.causes import Cause
from pase_crawler.model.citation import Citation
from pase_crawler.model.similarity import squash
from pase_crawler.pdf.model import Document

OPENING_PAGES = 3


@dataclass(frozen=True, slots=True)
class Verdict:
    """With no cause, the document is the work and `evidence` says why. A probable version has both."""

    cause: Cause | None = None
    detail: str = ""
    evidence: dict[str, object] = field(default_factory=dict)


def judge(citation: Citation, document: Document, route: Route = Route.LOOSE, points: Points = POINTS) -> Verdict:
    if not any(page.has_text for page in document.pages):
        return Verdict(Cause.NO_TEXT, "it has no text layer that can be read")
    opening = _opening(document, 0)
    if citation.title:
        verdict = _by_title(citation, opening, route, points)
    else:
        verdict = _by_identifier(citation, opening, route)
    if verdict.cause in (Cause.OTHER_TITLE, Cause.MENTION, Cause.VOLUME) and _may_be_offprint(citation, document):
        for start in range(1, len(document.pages)):
            later = _by_title(citation, _opening(document, start), route, points)
            if not later.cause and later.evidence["title_page"] == 1:
                return Verdict(evidence=later.evidence | {"title_page": start + 1, "pages": document.page_count})
    if _may_be_misread(citation, opening, verdict.cause):
        return Verdict(Cause.NO_TEXT, "it is a scan or has a garbled text, and its title or authors cannot be read")
    return verdict


def _opening(whole: Document, start: int) -> Document:
    return replace(whole, pages=whole.pages[start : start + OPENING_PAGES], page_count=whole.page_count - start)


def _by_title(citation: Citation, as_read: Document, route: Route, points: Points) -> Verdict:
    document = replace(as_read, pages=tuple(map(without_clutter, as_read.pages)))
    if not (heading := find_heading(citation, document)):
        own = own_title(document.pages[0])[0]
        return Verdict(Cause.OTHER_TITLE, f'its title is "{own}"' if own else "the title is not on its first pages")
    if veto := place_fault(document, heading):
        return Verdict(*veto)
    title = compare(citation, span := heading.span)
    printed = " ".join((span.text if title is Sign.SAME_TITLE else span.before + span.text + span.after[:300]).split())
    if not title:
        return _refusal(Sign.CHANGED_TITLE, title=printed)
    if veto := kind_fault(kind := classify(as_read), as_read, citation.title):
        return Verdict(*veto)
    authors, named = signers(citation, document, heading.above, heading.below)
    shown = {
        # A wrong link must not make up for missing authors.
        Sign.OWN_LINK: named and route >= Route.LINKED,
        Sign.INDEXED_VERSION: named and route is Route.INDEXED and title is Sign.CHANGED_TITLE,
        Sign.THESIS: kind.kind is Kind.THESIS and imprint.is_thesis_for_article(citation, document, len(named)),
        Sign.ONE_SHORT_PAGE: is_one_short_page(citation.page_count, document),
    }
    signs = [title, *authors, *filter(shown.get, shown), *imprint.signs(citation, document, heading)]
    total = sum(points[sign] for sign in signs)
    if total < (PROBABLE if title is Sign.CHANGED_TITLE and Sign.OWN_LINK in signs else SURE):
        worst = next(sign for sign in AGAINST if sign in signs)
        return _refusal(worst, title=printed, doi=imprint.other_doi(document, citation.doi))
    if veto := length_fault(citation.page_count, as_read):
        return Verdict(*veto)
    found: dict[str, object] = {
        "title": printed,
        "title_page": heading.page + 1,
        "authors": list(map(str, named)),
        "pages": document.page_count,
        **({"doi": citation.doi} if citation.doi and imprint.prints_doi(document, citation.doi) else {}),
        **({"ocr": True} if document.is_recognised else {}),
        "points": {sign.value: points[sign] for sign in signs},
    }
    probable = Verdict(Cause.PROBABLE_VERSION, f'its title is "{printed}", not "{citation.title}"', found)
    return probable if total < SURE else Verdict(evidence=found)


def _by_identifier(citation: Citation, document: Document, route: Route) -> Verdict:
    """Without a title, only the document's own DOI, its arXiv stamp or, for a paper, its address can prove it."""
    first, kind = document.pages[0], classify(document)
    title, proof = own_title(first)[0], imprint.own_identifier(citation, first)
    if not proof and route is Route.CITED and title and kind.kind in SCHOLARLY:
        proof = {"at_cited_address": True}
    if veto := SUPPLEMENT if has_supplement_label(first) else kind_fault(kind, document):
        return Verdict(*veto)
    if doi := imprint.other_doi(document, citation.doi):
        return _refusal(Sign.OTHER_DOI, doi=doi)
    if not proof:
        return Verdict(Cause.NOTHING_TO_COMPARE, "no title is known to check it against")
    if is_one_short_page(citation.page_count, document):
        return _refusal(Sign.ONE_SHORT_PAGE)
    veto = length_fault(citation.page_count, document)
    return Verdict(*veto) if veto else Verdict(evidence={"title": title, "pages": document.page_count} | proof)


def _refusal(sign: Sign, **facts: str | None) -> Verdict:
    cause, sentence = AGAINST[sign]
    return Verdict(cause, sentence.format(**facts))


def _may_be_offprint(citation: Citation, document: Document) -> bool:
    """Whether it has the length of the work with a book's front matter before it, and not that of the book."""
    if cited := citation.page_count:
        return document.page_count <= cited + 16 and not has_body(document.pages[:1])
    return len(document.pages) > OPENING_PAGES and document.page_count < 40


def _may_be_misread(citation: Citation, document: Document, cause: Cause | None) -> bool:
    """Whether the verdict rests on a scan's cover or stamp, or on what OCR may have missed."""
    first, is_title_unseen = document.pages[0], cause in (Cause.OTHER_TITLE, Cause.MENTION)
    if not document.is_recognised and is_title_unseen:
        return not first.has_text or (is_scan(document) and (document.is_only_stamped or is_cover_sheet(first)))
    if not document.is_recognised:
        return not cause and is_scan(document)
    has_title = any(own_title(page)[1] >= 1.2 * document.body_size for page in document.pages)
    is_well_read = has_title and squash(citation.title).isascii() and any(map(is_text, document.pages))
    return cause is Cause.OTHER_AUTHORS or (is_title_unseen and not is_well_read)
