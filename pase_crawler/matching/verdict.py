"""Decide whether a document is the cited work, from its opening pages: a few vetoes, then the weight of evidence."""

from dataclasses import dataclass, field, replace

from pase_crawler.extraction.front_matter import is_scan
from pase_crawler.extraction.kind import SCHOLARLY, Classification, classify
from pase_crawler.extraction.kind.vocabulary import names_supplement
from pase_crawler.matching import evidence, imprint, not_the_paper, wording
from pase_crawler.matching.byline import check_authors
from pase_crawler.matching.evidence import PROBABLE, SURE, Route, Sign
from pase_crawler.matching.heading import Heading, find_headings, largest_headings, own_title, without_clutter
from pase_crawler.matching.wording import Wording
from pase_crawler.model.causes import Cause
from pase_crawler.model.citation import Citation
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
    Cause.OTHER_TITLE: "the title is not on its first pages",
}
_TITLE_UNSEEN = (Cause.OTHER_TITLE, Cause.MENTION)


@dataclass(frozen=True, slots=True)
class Verdict:
    """With no cause, the document is the work and `evidence` says why. A probable version has both."""

    cause: Cause | None = None
    detail: str = ""
    evidence: dict[str, object] = field(default_factory=dict)


def judge(citation: Citation, document: Document, route: Route = Route.LOOSE) -> Verdict:
    if not any(page.has_text for page in document.pages):
        return Verdict(Cause.NO_TEXT, "it has no text layer that can be read")
    opening = replace(document, pages=document.pages[:OPENING_PAGES])
    verdict = _by_title(citation, opening, route) if citation.title else _by_identifier(citation, opening, route)
    if verdict.cause in (*_TITLE_UNSEEN, Cause.VOLUME) and not_the_paper.may_be_offprint(citation, document):
        verdict = _after_front_matter(citation, document, route) or verdict
    if document.is_recognised and verdict.cause is Cause.OTHER_AUTHORS:
        return Verdict(Cause.NO_TEXT, "it is a scan with the title, in which OCR did not find the cited authors")
    if not document.is_recognised and verdict.cause is None and is_scan(opening):
        return Verdict(Cause.NO_TEXT, "it is a scan, with no text but a cover or a stamp")
    if verdict.cause in _TITLE_UNSEEN and not_the_paper.may_hide_title(citation, opening):
        return Verdict(Cause.NO_TEXT, "it is a scan or has a garbled text, and its title cannot be read")
    return verdict


def _after_front_matter(citation: Citation, document: Document, route: Route) -> Verdict | None:
    for start in range(1, len(document.pages)):
        pages = document.pages[start : start + OPENING_PAGES]
        rest = replace(document, pages=pages, page_count=document.page_count - start)
        verdict = _by_title(citation, rest, route) if pages[0].has_text else None
        if verdict and not verdict.cause and verdict.evidence["title_page"] == 1:
            return Verdict(evidence=verdict.evidence | {"title_page": start + 1, "pages": document.page_count})
    return None


def _by_title(citation: Citation, as_read: Document, route: Route) -> Verdict:
    """The largest setting is the document's own word; a running head may repeat just part of it."""
    document, refusal = without_clutter(as_read), None
    forms = wording.title_forms(citation.title)
    spans = [(heading, form) for form in forms for heading in find_headings(document, form)]
    spans += [
        (heading, head)
        for head in wording.short_forms(citation)
        for heading in find_headings(document, head)
        if not squash(heading.after) or wording.names_author(citation, heading.after)
    ]
    compared = [(heading, _wording(citation, form, document, heading)) for heading, form in spans]
    compared.sort(key=lambda pair: (not pair[0].is_display, -pair[0].size, -pair[1]))
    for heading, likeness in compared:
        cause = not_the_paper.place_fault(citation, document, heading, [span for span, _ in spans])
        if cause is None:
            return _weigh(citation, as_read, document, heading, likeness, route)
        refusal = refusal or cause
        if cause is not Cause.MENTION and heading.is_display:
            return _fault(cause)
    for heading in largest_headings(document):
        likeness = max(_wording(citation, form, document, heading) for form in forms)
        if likeness >= Wording.CHANGED and not not_the_paper.place_fault(citation, document, heading, [heading]):
            return _weigh(citation, as_read, document, heading, likeness, route)
    return _fault(refusal) if refusal else _titled(Cause.OTHER_TITLE, own_title(document.pages[0])[0])


def _wording(citation: Citation, form: str, document: Document, heading: Heading) -> Wording:
    below = document.pages[heading.page].lines[heading.last_line + 1 : heading.last_line + 2]
    return wording.compare(citation, form, heading, below[0].text if below else "")


def _weigh(
    citation: Citation, as_read: Document, document: Document, heading: Heading, likeness: Wording, route: Route
) -> Verdict:
    if likeness < Wording.CHANGED:
        return _titled(Cause.SIBLING, heading.whole)
    kind, named = classify(as_read), check_authors(citation.authors, document, heading)
    signs = [
        *evidence.of_work(citation, likeness, named, route),
        *evidence.of_publication(citation, document, heading, kind.kind, len(named or ())),
    ]
    points, worst = sum(sign.points for sign in signs), min(signs, key=lambda sign: (not sign.cause, sign.points))
    is_probable = points >= PROBABLE and worst is Sign.CHANGED_TITLE and Sign.OWN_LINK in signs
    veto = _kind_fault(citation, as_read, kind) or _length_fault(citation, as_read)
    if points < SURE and not is_probable:
        if likeness is not Wording.SAME and (worst.points >= 0 or worst is Sign.OTHER_AUTHORS):
            return _titled(Cause.SIBLING, heading.whole)
        if veto and worst is not Sign.OTHER_AUTHORS and worst is not Sign.THESIS:
            return veto
        return (worst.cause is Cause.OTHER_DOI and _doi_fault(citation, document)) or Verdict(worst.cause, worst.words)
    printed = " ".join((heading.text if likeness is Wording.SAME else heading.whole).split())
    found: dict[str, object] = {
        "title": printed,
        "title_page": heading.page + 1,
        "authors": [str(name) for name in named or ()],
        "pages": document.page_count,
        **({"doi": citation.doi} if citation.doi and imprint.prints_doi(document, citation.doi) else {}),
        **({"ocr": True} if document.is_recognised else {}),
        "points": {sign.name.lower(): sign.points for sign in signs},
    }
    if points < SURE:
        return veto or Verdict(Cause.PROBABLE_VERSION, f'its title is "{printed}", not "{citation.title}"', found)
    return veto or Verdict(evidence=found)


def _by_identifier(citation: Citation, document: Document, route: Route) -> Verdict:
    """Without a title, only the document's own DOI, its arXiv stamp or, for a paper, its address can prove it."""
    first, kind = document.pages[0], classify(document)
    if any(names_supplement(line.text) for line in first.lines[:6]):
        return _fault(Cause.SUPPLEMENT)
    title, proof = own_title(first)[0], imprint.own_identifier(citation, first)
    if not proof and route is Route.CITED and title and kind.kind in SCHOLARLY:
        proof = {"at_cited_address": True}
    if veto := _kind_fault(citation, document, kind) or _doi_fault(citation, document):
        return veto
    if not proof:
        return Verdict(Cause.NOTHING_TO_COMPARE, "no title is known to check it against")
    if citation.page_count != 1 and not_the_paper.is_one_short_page(document):
        return _length_fault(citation, document) or _fault(Cause.ABSTRACT)
    return _length_fault(citation, document) or Verdict(evidence={"title": title, "pages": document.page_count} | proof)


def _fault(cause: Cause) -> Verdict:
    return Verdict(cause, _SENTENCES[cause])


def _titled(cause: Cause, printed: str) -> Verdict:
    return Verdict(cause, f'its title is "{" ".join(printed.split())[:300]}"') if printed else _fault(cause)


def _kind_fault(citation: Citation, document: Document, found: Classification) -> Verdict | None:
    cause = not_the_paper.kind_fault(found)
    return _fault(cause) if cause and not not_the_paper.is_wanted(found.kind, citation.title, document) else None


def _doi_fault(citation: Citation, document: Document) -> Verdict | None:
    other = imprint.other_doi(document, citation.doi)
    return Verdict(Cause.OTHER_DOI, f"its DOI is {other}") if other else None


def _length_fault(citation: Citation, document: Document) -> Verdict | None:
    cited, actual = citation.page_count, document.page_count
    if cited and cited >= 4 and (3 * actual <= cited or (actual <= 2 and cited - actual >= 3)):
        return Verdict(Cause.PREVIEW, f"it has {actual} of the {cited} cited pages")
    if cited and actual > 5 * cited + 60:
        return Verdict(Cause.VOLUME, f"it has {actual} pages, where the citation has {cited}")
    if not_the_paper.offers_rest_for_sale(document):
        return _fault(Cause.PREVIEW)
    return _fault(Cause.ABSTRACT) if not_the_paper.is_abstract_only(document, cited) else None
