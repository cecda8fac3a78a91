"""Check that a document sets the cited title as its own: not in passing, and not as part of another title."""

import re
from dataclasses import dataclass

from pase_crawler.extraction.front_matter import has_body, is_cover_sheet, opens_text
from pase_crawler.matching import not_the_paper
from pase_crawler.matching.heading import Heading, find_headings, look_alikes, own_title
from pase_crawler.model.causes import Cause
from pase_crawler.model.citation import Citation
from pase_crawler.model.similarity import (
    COMMON_WORDS,
    DISTINCTIVE_TITLE_LETTERS,
    content_words,
    has_surname,
    main_title,
    names_sequel,
    same_but_garbled,
    same_title,
    squash,
    starts_subtitle,
    words,
)
from pase_crawler.pdf.model import Document, PdfPage

_UNIQUE_TITLE_LETTERS = 90
_BYLINE = re.compile(
    r"(?i:by |anonymous|abstract)|.*@|(?:\w+ )?[A-Z]\. ?[A-Z]|[A-Z]\w+ [A-Z][\w-]+\W?(?:,| and) [A-Z]\w+ [A-Z]"
    r"|[A-Z]\w+ [A-Z][\w-]+\W?\n(?i:abstract|.*(?:@|universit|department|institut|laborator))"
)
_LABEL = re.compile(
    r"(?:\d+ ?)*(?:(?:chapter|capitulo|kapitel|chapitre|article|paper|essay|lecture) ?(?:\d+|[ivx]+|\w+)?|title|titel"
    r"|(?:original |research |review |short |position |invited |technical )*(?:article|paper|communication|note|report"
    r"|review|research|letter|perspective|opinion|editorial)s?)?"
)
_PART = re.compile(r"\W*(?:(?i:part|teil|version|second part)\b|[IVX]{2,}(?:[.:] |$)|v?\d\.\d\W*$)")
_EDITION = re.compile(
    r"(?:extended|full|long|short|preliminary|draft|preprint|working|revised|technical|version|invited)"
    r"(?:$| (?:version|abstract|paper|draft|report|talk|of|and|\d+)\b)"
)
_YEAR = re.compile(r"\b(?:19|20)\d\d\b")


@dataclass(frozen=True, slots=True)
class WrongTitle:
    cause: Cause
    printed: str = ""
    """The document's own title, where that explains the cause."""


def check_title(citation: Citation, document: Document) -> Heading | WrongTitle:
    headings = [(heading, citation.title) for heading in find_headings(document, citation.title)]
    head = main_title(citation.title)
    if head and not headings and citation.authors and not names_sequel(citation.title[len(head) :]):
        found = find_headings(document, head) if len(squash(head)) >= DISTINCTIVE_TITLE_LETTERS else ()
        headings = [(heading, head) for heading in found if not squash(heading.after)]
    # The largest setting is the document's own word; a running head may repeat just part of it.
    headings.sort(key=lambda pair: (not pair[0].is_display, -pair[0].size))
    faults: list[WrongTitle] = []
    for heading, title in headings:
        fault = _heading_fault(citation, document, heading, title)
        if fault is None:
            return _later_paper(document, heading, [other for other, _ in headings]) or heading
        faults.append(fault)
        if fault.cause is not Cause.MENTION and heading.is_display:
            return fault
    return faults[0] if faults else WrongTitle(Cause.OTHER_TITLE, own_title(document.pages[0])[0])


def _heading_fault(citation: Citation, document: Document, heading: Heading, title: str) -> WrongTitle | None:
    if cause := not_the_paper.heading_fault(document, heading):
        return WrongTitle(cause)
    if heading.page > 0 and not_the_paper.opens_as_volume(document, title):
        return WrongTitle(Cause.VOLUME)
    if _is_mention(citation, document, heading):
        return WrongTitle(Cause.MENTION)
    signs = re.match(r"\+*|#?", heading.after)
    printed = heading.text + (signs[0] if signs else "")
    is_same = same_title(printed, title) or same_but_garbled(heading.text, title)
    below = next(iter(_lines_below(document, heading)), "")
    part = f" {below}" if _PART.match(below) and names_sequel(below) and not squash(heading.after) else ""
    if is_same and not part and _may_precede(citation, heading) and _may_follow(citation, heading):
        return None
    return WrongTitle(Cause.SIBLING, f"{heading.before}{heading.text}{heading.after}{part}")


def _lines_below(document: Document, heading: Heading) -> list[str]:
    return [line.text for line in document.pages[heading.page].lines[heading.last_line + 1 :]]


def _is_mention(citation: Citation, document: Document, heading: Heading) -> bool:
    if not heading.is_display or _is_list_entry(document, heading):
        return True
    below = _lines_below(document, heading)
    has_byline = any(_names_author(citation, line) for line in below[:5]) or "abstract" in map(squash, below[:30])
    if _is_outranked(document, heading):
        # Large type and a byline outweigh a larger line, which is then a magazine's name or a rubric.
        return not (heading.page == 0 and heading.size >= 1.3 * document.body_size and has_byline)
    return _follows_opening(document, heading) and not any(map(opens_text, below[:30] if has_byline else ()))


def _is_list_entry(document: Document, heading: Heading) -> bool:
    """Whether the page sets other dated titles in the same type, as a reading list or a CV does."""
    lines = document.pages[heading.page].lines
    others = look_alikes(document.pages[heading.page], heading)
    dated = [last for last in others if any(_YEAR.search(line.text) for line in lines[last : last + 3])]
    return len(dated) >= 2 and not has_body([document.pages[heading.page]]) and heading.first_line > 0


def _is_outranked(document: Document, heading: Heading) -> bool:
    """Whether the document's own title is another one, set larger here or on an earlier page of a paper."""
    for number, page in enumerate(document.pages[: heading.page + 1]):
        title, size = own_title(page)
        is_larger = size > 1.1 * heading.size and (number == heading.page or _is_prose(page))
        if is_larger and squash(title) not in squash(heading.text + heading.after) and len(words(title)) > 3:
            return True
    return False


def _is_prose(page: PdfPage) -> bool:
    return len(words(page.text)) > 250 and not is_cover_sheet(page)


def _follows_opening(document: Document, heading: Heading) -> bool:
    """Whether an abstract or introduction has begun, under larger type, before the title is first met."""
    page = document.pages[heading.page]
    top = page.lines[heading.first_line].top
    earlier = [line for before in document.pages[: heading.page] for line in before.lines]
    earlier += [line for line in page.lines[: heading.first_line] if line.bottom <= top]
    start = next((index for index, line in enumerate(earlier) if opens_text(line.text)), 0)
    front = earlier[:start]
    is_named = squash(heading.text) in squash("".join(line.text for line in front))
    return not is_named and any(line.size > heading.size and len(line.text) > 3 for line in front)


def _later_paper(document: Document, heading: Heading, matches: list[Heading]) -> WrongTitle | None:
    """Another paper may open after the title: behind a misplaced cover sheet, or further on in a volume."""
    if not_the_paper.holds_more_papers(document, heading):
        return WrongTitle(Cause.VOLUME)
    if heading.page > 0 or len(document.pages) < 2 or any(match.page > 0 for match in matches):
        return None
    cover, first = document.pages[:2]
    if not any(opens_text(line.text) for line in first.lines[2:]) or not is_cover_sheet(cover):
        return None
    title, size = own_title(first)
    is_unrelated = 2 * len(content_words(title) & content_words(cover.text)) < len(content_words(title))
    return WrongTitle(Cause.OTHER_TITLE, title) if is_unrelated and size >= 1.25 * document.body_size else None


def _may_precede(citation: Citation, heading: Heading) -> bool:
    before = " ".join(words(heading.before))
    on_own_line = heading.before.rstrip(" \"“‘'").endswith("\n")
    return bool(_LABEL.fullmatch(before) or (on_own_line and _names_author(citation, heading.before)))


def _may_follow(citation: Citation, heading: Heading) -> bool:
    """Whether what follows in the same type is a footnote mark, the authors or a subtitle, and not more title."""
    same_line, _, below = heading.after.partition("\n")
    rest = re.sub(r"^\d(?:,\d)*(?![\w.])", "", same_line) + (f"\n{below}" if below else "")
    if not squash(rest):
        return True
    if names_sequel(rest):
        return False
    if starts_subtitle(rest) or _EDITION.match(" ".join(words(rest))):
        return bool(citation.authors) or len(squash(citation.title)) >= DISTINCTIVE_TITLE_LETTERS
    # Exports cut long titles short, and no author uses so long a title twice.
    if citation.authors and len(squash(citation.title)) >= _UNIQUE_TITLE_LETTERS and len(words(rest)) <= 3:
        return not any(character.isdigit() for character in rest)
    if squash(rest.partition("\n")[0]) or words(heading.text)[-1] in COMMON_WORDS:
        return False
    return _names_author(citation, below) or bool(_BYLINE.match(below) or _LABEL.fullmatch(" ".join(words(below))))


def _names_author(citation: Citation, text: str) -> bool:
    return any(has_surname(line, name.family) for name in citation.authors for line in text.strip().split("\n")[:1])
