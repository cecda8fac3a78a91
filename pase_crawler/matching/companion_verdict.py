"""Decide whether a file is the slides, poster or supplement of the cited work, and how sure that is."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from pase_crawler.extraction.front_matter import is_section_heading, opens_text
from pase_crawler.extraction.kind import SCHOLARLY, Kind, classify
from pase_crawler.extraction.kind.vocabulary import names_supplement
from pase_crawler.matching import imprint
from pase_crawler.matching.byline import is_prose
from pase_crawler.matching.evidence import Route
from pase_crawler.matching.heading import YEAR, phrases, without_clutter
from pase_crawler.matching.not_the_paper import kind_fault
from pase_crawler.matching.titles import SearchableText
from pase_crawler.matching.verdict import Verdict, judge
from pase_crawler.matching.walls import hints_at_paywall, names_login, speaks_of_outage
from pase_crawler.model.causes import Cause
from pase_crawler.model.citation import Citation
from pase_crawler.model.similarity import (
    content_words,
    has_surname,
    main_title,
    names_sequel,
    same_title,
    squash,
    words,
)
from pase_crawler.pdf.model import Document, Line, PdfPage

THE_PAPER = Verdict(Cause.THE_PAPER, "it is the paper itself, or a version of it")
_WRONG_SHAPE = Verdict(Cause.OTHER_TITLE, "it has neither the title nor the shape of slides or a poster")
_PRESENTATIONS = ("pptx", "odp")
_HEAD_LINES = 14
_LONGEST_PAPER_SIDE = 1100
"""In points. Posters are larger, and papers smaller."""
_LABEL = re.compile(
    r"(?i)^.{0,20}?\b(?:suppl[ei]ment(?:ary|al)?|supporting|appendi\w+|electronic companion)\b"
    r"(?: (?:online|materials?|information|appendi\w+|data|document|files?)\b)*(?P<names> (?:for|to|of)\b)?\W*"
)
_PART = re.compile(
    r"(?i:\W*(?:(?:suppl\w*\.?|si|extended data) )?(?:fig(?:ure)?s?|tables?|movies?|videos?|notes?|proofs?|contents"
    r"|(?:materials and )?methods(?! (?:for|of|to|in)\b)|(?:[a-z]\.?)?\d[\d.]{0,5}|appendix [a-z])\b)"
    r"|(?:[A-I]\.|[B-H]) [A-Z]"
)
_NUMBERED_APART = re.compile(r"(?im)^(?:(?:fig(?:ure|\.)?|table) S ?\d+[.:]|suppl\w* (?:fig|table|note|method))")
_NO_TITLE = re.compile(r"(?i)@|://|www\.|\b(?:universi\w+|department|institute|conference|workshop|anonymous)\b")
_NAMES = re.compile(r"(?:(?:[A-Z][\w.'’-]* ){1,3}[A-Z][\w'’-]+[^\w,]{0,4}(?:,? and |, ?| & |$)){2}")
_RUNNING_HEAD = re.compile(r"\b[A-Z][\w-]+,? et\.? al\b")
_PRESENTER = re.compile(r"(?i)\b(?:presented by|presenters?:|discussant:?|discussion by)\s*(.{3,80})")
_ERROR = re.compile(r"(?i)\b(?:not found|access denied|forbidden|not authori[sz]ed|no longer available|error 40\d)\b")


def as_document(pages: Sequence[str], extension: str) -> Document:
    """An Office file's text as if it were set in one type, with a line for each paragraph."""
    width, height = (720, 405) if extension in _PRESENTATIONS else (612, 792)

    def page(text: str) -> PdfPage:
        # So far apart that each is a block of its own.
        rows = enumerate(text.splitlines()[:200])
        return PdfPage(width, height, tuple(Line(row, 10, False, 0, 30 * at, width, 30 * at + 10) for at, row in rows))

    return Document(tuple(map(page, pages)), len(pages))


def judge_companion(citation: Citation, kind: Cause, document: Document, *, is_linked: bool = True) -> Verdict:
    """With no cause the file's own text proves it. With one of `UNCHECKED` it rests on the link, and nothing is amiss.

    `is_linked` says that the paper's own page or entry links it. Any other file must prove itself.
    """
    verdict = _by_text(citation, kind, document)
    if not is_linked and verdict.evidence and verdict.cause:
        return Verdict(Cause.OTHER_AUTHORS, f"{verdict.detail}, and the paper's own page does not link it")
    return verdict


def _by_text(citation: Citation, kind: Cause, document: Document) -> Verdict:
    pages = [page for page in map(_lettered, document.pages) if page.lines and not page.is_garbled]
    if not pages and kind is not Cause.SUPPLEMENT and document.pages and not _is_shown(document.pages[0]):
        return _WRONG_SHAPE
    if not pages:
        return Verdict(Cause.NO_TEXT, "it has no text that can be read", {"authors": []})
    first, as_paper = pages[0], judge(citation, document, Route.LINKED)
    # A cover, or a slide with a logo, may come before the title.
    front = pages[:2] if len(words(first.text)) < 12 else pages[:1]
    text = "\n".join(page.text for page in (pages if kind is Cause.SLIDES else front))
    # "Young" and "Field" are words too.
    capitalised = " ".join(word for word in text.split() if not word.islower())
    named = [str(name) for name in citation.authors[:20] if has_surname(capitalised, name.family)]
    title, share = _printed_title(citation, front, document.body_size)
    evidence: dict[str, object] = {"authors": named} | ({"title": title} if title else {})
    if as_paper.cause in (Cause.NOTICE, Cause.VOLUME) and not _is_shown(first):
        return Verdict(as_paper.cause, as_paper.detail)
    if _reads_as_paper(document, first, as_paper):
        return THE_PAPER if title or as_paper.evidence else _other_title(_heading(citation, first))
    if citation.doi and imprint.prints_doi(replace(document, pages=(_head(first),)), citation.doi):
        return Verdict(evidence=evidence | {"doi": citation.doi})
    if citation.authors and (presenter := _PRESENTER.search(text)) and not _names_author(citation, presenter[1]):
        named = []
    if title and (named or (share == 1 and not citation.authors)) and share >= 0.7:
        return Verdict(evidence=evidence)
    if title and (named or share >= 0.7 or not citation.authors or squash(citation.title).startswith(squash(title))):
        doubt = f'its title is "{title}"' if share < 1 else "it has the title, but no author is seen to present it"
        return Verdict(Cause.PROBABLE_VERSION, doubt, evidence)
    untitled = Verdict(Cause.NOTHING_TO_COMPARE, "it has no title to check", evidence)
    return _fault_without_title(citation, kind, document, first) or untitled


def _lettered(page: PdfPage) -> PdfPage:
    """Without the numbers of pages and lines, or the marks of footnotes."""
    return replace(page, lines=tuple(line for line in without_clutter(page).lines if any(map(str.isalpha, line.text))))


def _head(page: PdfPage) -> PdfPage:
    return replace(page, lines=page.lines[:_HEAD_LINES])


def _names_author(citation: Citation, text: str) -> bool:
    return any(has_surname(text, name.family) for name in citation.authors[:20])


def _is_shown(page: PdfPage) -> bool:
    """Whether it has the shape of a slide or a poster."""
    return page.width > page.height or page.height > _LONGEST_PAPER_SIDE


def _is_labelled(page: PdfPage) -> bool:
    lines = (line.text for line in page.lines[:_HEAD_LINES])
    return any(map(names_supplement, lines)) or bool(_NUMBERED_APART.search(page.text))


def _reads_as_paper(document: Document, first: PdfPage, as_paper: Verdict) -> bool:
    if _is_shown(first) or as_paper.cause in (Cause.SLIDES, Cause.POSTER, Cause.SUPPLEMENT):
        return False
    has_abstract = any(opens_text(line.text) for line in first.lines[1:])
    if as_paper.evidence or as_paper.cause is Cause.PREVIEW:
        return has_abstract or not _is_labelled(first)
    has_title = not _PART.match(first.lines[0].text) and not opens_text(first.lines[0].text)
    return has_title and not _is_labelled(first) and (has_abstract or classify(document).kind in SCHOLARLY)


def _stems(text: str) -> set[str]:
    """So that "estimating" stands for "estimation"."""
    return {word.removesuffix("s")[:7] for word in content_words(text)}


def _printed_title(citation: Citation, front: list[PdfPage], body_size: float) -> tuple[str, float]:
    """The words that stand for the cited title, and how much of it they give. Only the very title gives 1."""
    cited, best = _stems(citation.title), ("", 0.0)
    for page in front if cited else ():
        # Further down and in small type, a title is a reference.
        is_sparse = len(words(page.text)) < 100
        lines = [
            one for at, one in enumerate(page.lines) if at < _HEAD_LINES or is_sparse or one.size > 1.3 * body_size
        ]
        head = SearchableText([line.text[:400] for line in lines])
        for found in head.find(citation.title, 92):
            rest = head.raw[found.end :].partition("\n")[0]
            printed = " ".join(head.raw[found.start : found.end].split())
            goes_on = names_sequel(rest) or (len(cited) <= 3 and len(content_words(rest)) > 1)
            if same_title(printed, citation.title) and not goes_on:
                return printed, 1
        for phrase in (headings := _headings(replace(page, lines=tuple(lines)))):
            own = _stems(phrase)
            is_main_title = squash(phrase) == squash(main_title(citation.title) or citation.title)
            is_short_form = len(own & cited) >= (2 if phrase == headings[0] else 3) and len(own - cited) <= len(own) / 4
            if is_main_title or is_short_form or (len(own) > 2 and squash(citation.title).startswith(squash(phrase))):
                best = max(best, (phrase, min(len(own & cited) / len(own | cited), 0.99)), key=lambda pair: pair[1])
    return best


def _headings(page: PdfPage) -> list[str]:
    """The largest phrases, and any title that a supplement's label gives."""
    quoted = re.findall(r'["“]([^"”]{8,300})["”]', " ".join(line.text for line in page.lines[:4]))
    return [*(_LABEL.sub("", phrase) for _, phrase in islice(phrases(page), 3)), *quoted]


def _heading(citation: Citation, page: PdfPage) -> str:
    """The largest phrase that may be a title."""
    titles = (one for one in _headings(page) if len(content_words(one)) >= 2 and not _NO_TITLE.search(one))
    return next((one for one in titles if not _names_author(citation, one) and not _is_occasion(one)), "")


def _is_occasion(phrase: str) -> bool:
    """Such as "Atlanta, 11 June 2013"."""
    return bool(YEAR.search(phrase)) and sum(map(str.isalpha, content_words(phrase))) <= 3


def _title_of_supplement(citation: Citation, page: PdfPage, body_size: float) -> str:
    """Sections have headings too. A title is named by the label, set large, or followed by a byline or the label."""
    title, size, is_announced, is_closed = list[str](), 0.0, False, False
    for line in page.lines[:_HEAD_LINES]:
        text, is_long = line.text[:400], len(content_words(" ".join(title))) >= 3
        label = None if _PART.match(text) else _LABEL.match(text)
        is_byline = _names_author(citation, text) or _NAMES.match(re.sub(r"\d", "", text)) or _NO_TITLE.search(text)
        if is_long and not (label and words(text[label.end() :])) and (label or (is_byline and not is_prose(text))):
            is_closed = True
            break
        if label:
            title, text, is_announced = [], text[label.end() :], bool(label["names"])
        elif _PART.match(text) or is_section_heading(text) or title[4:] or (is_long and line.size < 0.9 * size):
            break
        if words(text) and not is_byline:
            title, size = [*(title if line.size < 1.1 * size else ()), text], line.size
    is_title = is_announced or is_closed or size >= 1.3 * body_size
    return " ".join(title) if is_title and len(content_words(" ".join(title))) >= 3 else ""


def _fault_without_title(citation: Citation, kind: Cause, document: Document, first: PdfPage) -> Verdict | None:
    if document.page_count == 1 and len(words(text := first.text)) < 80 and not _is_labelled(first):
        if hints_at_paywall(text) or names_login(text):
            return Verdict(Cause.PAYWALL, "it only asks for a login or a payment")
        if _ERROR.search(text) or speaks_of_outage(text):
            return Verdict(Cause.NOT_A_DOCUMENT, "it is only a notice of an error")
    is_supplement = kind is Cause.SUPPLEMENT and (_is_labelled(first) or not _is_shown(first) or _is_table(first))
    title = _title_of_supplement(citation, first, document.body_size) if is_supplement else _heading(citation, first)
    if title and citation.title:
        return _other_title(title)
    # A supplement's own DOI goes on from the paper's, or is a data repository's.
    doi, cited = imprint.other_doi(document, citation.doi), citation.doi or ""
    if doi and doi.partition("/")[0] == cited.partition("/")[0] and not doi.startswith(cited):
        return Verdict(Cause.OTHER_DOI, f"it has another DOI, {doi}")
    heads = [line.text for line in first.lines[:2] if _RUNNING_HEAD.search(line.text) and not is_prose(line.text)]
    if heads and citation.authors[1:] and not _names_author(citation, heads[0]):
        return Verdict(Cause.OTHER_AUTHORS, f'it is headed "{heads[0][:100]}"')
    if not is_supplement and not _is_shown(first):
        return _WRONG_SHAPE
    if _is_labelled(first) or _is_shown(first) or _PART.match(first.lines[0].text):
        return None
    found = classify(document)
    if (veto := kind_fault(found, document)) and veto[0] is Cause.NOT_A_PAPER:
        return Verdict(*veto)
    is_essay = found.kind is not Kind.SUPPLEMENT and sum(is_prose(line.text) for line in first.lines) > 10
    return (
        Verdict(Cause.OTHER_TITLE, "it is a text with neither the title nor a sign of a supplement")
        if is_essay
        else None
    )


def _is_table(page: PdfPage) -> bool:
    """Tables and figures are often set sideways."""
    return bool(_PART.match(page.lines[0].text)) or (len(page.lines) > 20 and page.width <= _LONGEST_PAPER_SIDE)


def _other_title(title: str) -> Verdict:
    return Verdict(Cause.OTHER_TITLE, f'its title is "{title[:200]}"' if title else "it is another paper")
