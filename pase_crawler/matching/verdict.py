"""Decide whether a document is the cited work, from its opening pages."""

import re
from dataclasses import dataclass, field
from itertools import takewhile

from pase_crawler.causes import Cause
from pase_crawler.citations.model import Citation
from pase_crawler.identifiers import find_dois, is_archive_doi, without_version
from pase_crawler.matching import kinds
from pase_crawler.matching.heading import MASTHEAD, Heading, body_size, find_headings, own_title
from pase_crawler.pdf.model import Document, PdfPage
from pase_crawler.similarity import (
    COMMON_WORDS,
    has_full_name,
    has_surname,
    main_title,
    names_sequel,
    same_but_garbled,
    same_title,
    squash,
    starts_subtitle,
    words,
)

OPENING_PAGES = 3
_MIN_LETTERS = 40
_DISTINCTIVE_TITLE_LETTERS = 25
_UNIQUE_TITLE_LETTERS = 90
_BYLINE = re.compile(
    r"(?i:by |anonymous|abstract)|.*@|(?:\w+ )?[A-Z]\. ?[A-Z]|[A-Z]\w+ [A-Z][\w-]+\W?(?:,| and) [A-Z]\w+ [A-Z]"
)
_LABEL = re.compile(
    r"(?:\d+ ?)*(?:(?:chapter|capitulo|kapitel|chapitre|article|paper|essay|lecture) ?(?:\d+|[ivx]+|\w+)?|title|titel"
    r"|(?:original |research |review |short |position |invited |technical )*(?:article|paper|communication|note|report"
    r"|review|research|letter|perspective|opinion|editorial)s?)?"
)
_PROSE_STARTS = re.compile(r"(?i)\W*(?:abstract|summary|(?:[1i]\W+)?introduction|references)\b")
_CITES = re.compile(r"[a-z] .*(?:\bet al\b|\w,? \(?(?:19|20)\d\d[a-z]?\)|\w \[\d+\])")
_PART = re.compile(r"\W*(?:(?i:part|teil)\b|[IVX]{2,}[.:] )")
_EDITION = re.compile(
    r"(?:extended|full|long|short|preliminary|draft|preprint|working|revised|technical|version|invited)\b"
)
_SENTENCES = {
    Cause.SLIDES: "it is a set of slides",
    Cause.POSTER: "it is a poster",
    Cause.SUPPLEMENT: "it is a supplement to the paper",
    Cause.NOTICE: "it is a correction of, comment on or review of the paper",
    Cause.VOLUME: "it is a whole volume, not the paper",
    Cause.MENTION: "it only mentions the title",
    Cause.ABSTRACT: "it holds only an abstract",
}


@dataclass(frozen=True, slots=True)
class Verdict:
    """With no cause, the document is the work and `evidence` says why."""

    cause: Cause | None = None
    detail: str = ""
    evidence: dict[str, object] = field(default_factory=dict)


def judge(citation: Citation, document: Document, *, at_cited_address: bool = False) -> Verdict:
    """`at_cited_address` says that the citation itself names the place that the file came from."""
    if not document.pages or not any(map(_has_text, document.pages)):
        return Verdict(Cause.NO_TEXT, "it has no text layer to check")
    verdict = _by_title(citation, document) if citation.title else _by_identifier(citation, document, at_cited_address)
    if verdict.cause in (Cause.OTHER_TITLE, Cause.MENTION) and _is_mostly_scanned(document):
        return Verdict(Cause.NO_TEXT, "it is a scan, with no text but a cover or a stamp")
    if verdict.cause:
        return verdict
    return (
        _fault(kinds.layout_fault(document))
        or _doi_fault(citation, document)
        or _length_fault(citation, document)
        or verdict
    )


def _has_text(page: PdfPage) -> bool:
    """A font without a character map gives symbols, which are no better than a scan."""
    letters = sum(map(str.isalpha, page.text))
    return letters >= _MIN_LETTERS and letters > 0.3 * len(page.text)


def _is_mostly_scanned(document: Document) -> bool:
    stamps = {re.sub(r"\d", "", page.text) for page in document.pages}
    is_only_stamped = len(document.pages) > 1 and len(stamps) == 1 and len(stamps.pop()) < 400
    return is_only_stamped or not _has_text(document.pages[0])


def _fault(cause: Cause | None) -> Verdict | None:
    return Verdict(cause, _SENTENCES[cause]) if cause else None


def _by_title(citation: Citation, document: Document) -> Verdict:
    headings = [(heading, citation.title) for heading in find_headings(document, citation.title)]
    head = main_title(citation.title)
    if head and not headings and citation.authors and not names_sequel(citation.title[len(head) :]):
        found = find_headings(document, head) if len(squash(head)) >= _DISTINCTIVE_TITLE_LETTERS else ()
        headings = [(heading, head) for heading in found if not squash(heading.after)]
    if not headings:
        title, _ = own_title(document.pages[0])
        return Verdict(Cause.OTHER_TITLE, f'its title is "{title}"' if title else "the title is not on its first pages")
    # The largest setting is the document's own word; a running head may repeat just part of it.
    headings.sort(key=lambda pair: (not pair[0].is_display, -pair[0].size))
    faults: list[Verdict] = []
    for heading, title in headings:
        fault = _heading_fault(citation, document, heading, title)
        if fault is None:
            return _by_authors(citation, document, heading)
        faults.append(fault)
        if fault.cause is not Cause.MENTION and heading.is_display:
            return fault
    return faults[0]


def _heading_fault(citation: Citation, document: Document, heading: Heading, title: str) -> Verdict | None:
    if cause := kinds.heading_fault(document, heading):
        return _fault(cause)
    if heading.page > 0 and kinds.opens_as_volume(document, title):
        return _fault(Cause.VOLUME)
    if not heading.is_display or (_is_outranked(document, heading) and not _opens_paper(citation, document, heading)):
        return _fault(Cause.MENTION)
    is_same = same_title(heading.text, title) or same_but_garbled(heading.text, title)
    below = next((line.text for line in document.pages[heading.page].lines[heading.last_line + 1 :]), "")
    part = f" {below}" if _PART.match(below) and names_sequel(below) and not squash(heading.after) else ""
    if is_same and not part and _may_precede(citation, heading) and _may_follow(citation, heading):
        return None
    whole = " ".join(f"{heading.before}{heading.text}{heading.after}{part}".split())
    return Verdict(Cause.SIBLING, f'its title is "{whole[:300]}"')


def _is_outranked(document: Document, heading: Heading) -> bool:
    """Whether the document's own title is another one, set larger here or on an earlier page of prose."""
    for number, page in enumerate(document.pages[: heading.page + 1]):
        title, size = own_title(page)
        is_prose = len(words(page.text)) > 250
        is_larger = size > 1.1 * heading.size and (number == heading.page or is_prose)
        if is_larger and squash(title) not in squash(heading.text + heading.after) and len(words(title)) > 3:
            return True
    return False


def _opens_paper(citation: Citation, document: Document, heading: Heading) -> bool:
    """Whether large type and a byline outweigh a larger line, which is then a magazine's name or a rubric."""
    below = [line.text for line in document.pages[heading.page].lines[heading.last_line + 1 :]]
    has_byline = any(_names_author(citation, line) for line in below[:5]) or "abstract" in map(squash, below[:30])
    return heading.page == 0 and heading.size >= 1.3 * body_size(document) and has_byline


def _may_precede(citation: Citation, heading: Heading) -> bool:
    before = " ".join(words(heading.before))
    on_own_line = heading.before.rstrip(" \"“‘'").endswith("\n")
    is_head = (
        MASTHEAD.search(before) and before.split()[-1] not in COMMON_WORDS and not heading.before.strip().endswith(":")
    )
    return bool(_LABEL.fullmatch(before) or (on_own_line and (is_head or _names_author(citation, heading.before))))


def _may_follow(citation: Citation, heading: Heading) -> bool:
    """Whether what follows in the same type is a footnote mark, the authors or a subtitle, and not more title."""
    same_line, _, below = heading.after.partition("\n")
    rest = re.sub(r"^\d(?:,\d)*(?![\w.])", "", same_line) + (f"\n{below}" if below else "")
    if not squash(rest):
        return True
    if names_sequel(rest):
        return False
    if starts_subtitle(rest) or _EDITION.match(" ".join(words(rest))):
        return bool(citation.authors) or len(squash(citation.title)) >= _DISTINCTIVE_TITLE_LETTERS
    # Exports cut long titles short, and no author uses so long a title twice.
    if citation.authors and len(squash(citation.title)) >= _UNIQUE_TITLE_LETTERS and len(words(rest)) <= 3:
        return not any(character.isdigit() for character in rest)
    if squash(rest.partition("\n")[0]) or words(heading.text)[-1] in COMMON_WORDS:
        return False
    return _names_author(citation, below) or bool(_BYLINE.match(below) or _LABEL.fullmatch(" ".join(words(below))))


def _names_author(citation: Citation, text: str) -> bool:
    return any(has_surname(line, name.family) for name in citation.authors for line in text.strip().split("\n")[:1])


def _by_authors(citation: Citation, document: Document, heading: Heading) -> Verdict:
    byline, elsewhere = _byline(document, heading), _before_references(document)
    cited = citation.authors[:9]
    # Magazines sign at the end or in a footnote. A bare surname there is a citation of that author.
    named = [
        name for name in cited if has_surname(byline, name.family) or has_full_name(elsewhere, name.given, name.family)
    ]
    is_anonymous = not named and re.search(r"(?i)\banonym(?:ous|i[sz]ed)|double.blind", byline)
    if cited and len(named) < max(len(cited) // 3, 1) and not is_anonymous:
        return Verdict(Cause.OTHER_AUTHORS, "it has the title, but not the cited authors")
    evidence = {
        "title": " ".join(heading.text.split()),
        "title_page": heading.page + 1,
        "authors": [str(name) for name in named],
        "pages": document.page_count,
    }
    return Verdict(evidence=evidence | ({"doi": citation.doi} if _prints_doi(citation, document) else {}))


def _byline(document: Document, heading: Heading) -> str:
    """The lines around the title, up to the abstract and without those that cite other works."""
    lines = [line.text for line in document.pages[heading.page].lines]
    below = takewhile(lambda line: not _PROSE_STARTS.match(line), lines[heading.last_line + 1 : heading.last_line + 80])
    near = [*lines[max(heading.first_line - 8, 0) : heading.first_line], *below]
    return "\n".join(line for line in near if not _CITES.search(line))


def _before_references(document: Document) -> str:
    lines = (line.text for page in document.pages for line in page.lines)
    return "\n".join(takewhile(lambda line: squash(line) not in ("references", "bibliography"), lines))


def _by_identifier(citation: Citation, document: Document, at_cited_address: bool) -> Verdict:
    """Without a title, only the document's own DOI, its arXiv stamp or its address can prove it."""
    first = document.pages[0]
    evidence: dict[str, object] = {"title": own_title(first)[0], "pages": document.page_count}
    if any(kinds.names_supplement(line.text) for line in first.lines[:6]):
        return Verdict(Cause.SUPPLEMENT, _SENTENCES[Cause.SUPPLEMENT])
    if citation.doi and _own_dois(first)[:1] == [citation.doi]:
        return Verdict(evidence=evidence | {"doi": citation.doi})
    if citation.arxiv_id:
        stamp = re.compile(rf"arXiv:{re.escape(without_version(citation.arxiv_id))}v\d+\s+(?:\[|\d+ \w+ \d{{4}})")
        if stamp.search(first.text):
            return Verdict(evidence=evidence | {"arxiv_id": citation.arxiv_id})
    if at_cited_address:
        return Verdict(evidence=evidence | {"at_cited_address": True})
    return _doi_fault(citation, document) or Verdict(Cause.NOTHING_TO_COMPARE, "no title is known to check it against")


def _prints_doi(citation: Citation, document: Document) -> bool:
    return citation.doi is not None and any(squash(citation.doi) in squash(page.text) for page in document.pages[:2])


def _own_dois(page: PdfPage) -> list[str]:
    """The DOIs that a page gives as its own: on a line to themselves, or in its head or foot."""
    dois = []
    for line in page.lines:
        if words(line.text) in (["references"], ["bibliography"]):
            break
        in_margin = line.top < 0.12 * page.height or line.bottom > 0.92 * page.height
        dois += [doi for doi in find_dois(line.text) if in_margin or len(line.text) - len(doi) < 32]
    return dois


def _doi_fault(citation: Citation, document: Document) -> Verdict | None:
    if not citation.doi or is_archive_doi(citation.doi) or _prints_doi(citation, document):
        return None
    # A DOI that a line break cut short, or a template's placeholder, conflicts with nothing.
    others = [
        doi
        for doi in _own_dois(document.pages[0])
        if not is_archive_doi(doi) and not citation.doi.startswith(doi) and not re.search(r"xxx|nnn|0{5}|1122445", doi)
    ]
    return Verdict(Cause.OTHER_DOI, f"its DOI is {others[0]}") if others else None


def _length_fault(citation: Citation, document: Document) -> Verdict | None:
    cited, actual = citation.page_count, document.page_count
    if cited and cited >= 4 and (3 * actual < cited or (actual <= 2 and cited - actual >= 3)):
        return Verdict(Cause.PREVIEW, f"it has {actual} of the {cited} cited pages")
    if cited and actual > 5 * cited + 60:
        return Verdict(Cause.VOLUME, f"it has {actual} pages, where the citation has {cited}")
    return _fault(Cause.ABSTRACT) if cited != 1 and kinds.is_abstract_only(document) else None
