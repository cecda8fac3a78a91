"""Rules that tell a paper from the documents that share its title."""

import re

from pase_crawler.causes import Cause
from pase_crawler.matching.heading import Heading, body_size
from pase_crawler.pdf.model import Document, Line
from pase_crawler.similarity import squash, words

_SUPPLEMENT = re.compile(
    r"\b(?:suppl[ei]ment(?:ary|al)? (?:online )?"
    r"(?:materials?|information|appendi\w+|data|methods|figures?|tables?|notes?|text|files?|results|document|content)"
    r"|supporting (?:online )?(?:information|materials?)|(?:supplement|appendi\w+) (?:to|for)"
    r"|(?:online|web|internet|technical|electronic) (?:only )?(?:appendi\w+|supplement|companion))\b"
    r"|^(?:si )?(?:appendix|appendices|supplement|supplementary)(?: [a-z]?\d*)?$"
)
_HAS_SUPPLEMENT = re.compile(
    r"\b(?:with|includ\w+|available|contains?|see|and|plus|view|access\w*|found|has|online at)\b"
)
_NOTICE = re.compile(
    r"^(?:an? |authors? |publisher )?(?:errat(?:um|a)|corrigend(?:um|a)|addendum|retraction(?: not\w+)?|rejoinder"
    r"|(?:corrections?|comments?|commentary|reply|response|discussion|review|summary|referee report|notes on|rebuttal)"
    r"(?= (?:to|on|of|for)$)|correction$|book reviews?)(?: (?:to|on|of|for))?(?: the)?(?: paper| article)?$"
)
_VOLUME = re.compile(
    r"\b(?:proceedings|edited by|editors|eds|book of abstracts|contents|programme|tagungsband|actes|anais)\b"
)
_CONTENTS = re.compile(r"(?:table of )?contents|inhaltsverzeichnis|table des matieres|sumario|indice")
_CV = re.compile(r"\bcurriculum vita|^(?:cv|vita|syllabus)$|^(?:selected |list of )?publications$|\bcourse syllabus\b")
_SECTION = re.compile(r"^(?:\d|i)? ?(?:introduction|background|introduc\w+|einleitung|methods|conclusions?)$")
_A3_LONG_SIDE = 1190


def layout_fault(document: Document) -> Cause | None:
    """What the pages' shape rules out, whichever title is cited."""
    first = document.pages[0]
    lengths = [len(words(page.text)) for page in document.pages]
    # Scans of ordinary papers can have huge pages too, but they have more than one.
    if document.page_count == 1 and (max(first.width, first.height) >= _A3_LONG_SIDE or first.width > first.height):
        return Cause.POSTER
    if all(page.width > 1.1 * page.height for page in document.pages) and max(min(lengths), lengths[0]) < 200:
        return Cause.SLIDES
    if body_size(document) >= 16 and max(lengths) < 100 and document.page_count > 1:
        return Cause.SLIDES
    return None


def heading_fault(document: Document, heading: Heading) -> Cause | None:
    """What the lines around the title, and the pages before it, rule out."""
    lines = document.pages[heading.page].lines
    near_above = lines[max(heading.first_line - 4, 0) : heading.first_line]
    above = _plain((*lines[: min(heading.first_line, 3)], *near_above))
    in_heading = [" ".join(words(text)) for text in (heading.before, heading.after)]
    earlier = [line for page in document.pages[: heading.page] for line in page.lines[:12]]
    if any(map(names_supplement, [*above, *in_heading, *_plain(_front_matter(lines[heading.last_line + 1 :]))])):
        return Cause.SUPPLEMENT
    if any(map(names_supplement, _plain(earlier[:3]))):
        return Cause.SUPPLEMENT
    if any(map(_NOTICE.search, [*above, *in_heading])):
        return Cause.NOTICE
    if any(map(_CONTENTS.fullmatch, _plain(lines[: heading.first_line]))) and heading.size < 1.3 * body_size(document):
        return Cause.VOLUME
    if any(map(_CV.search, _plain((*earlier, *lines[: heading.first_line])))) and heading.size < 1.3 * body_size(
        document
    ):
        return Cause.MENTION
    return None


def opens_as_volume(document: Document, title: str) -> bool:
    """Whether page one is the cover or the contents of a collection, and not the cover sheet of this paper."""
    first = document.pages[0]
    top = _plain(first.lines[:15])
    if squash(title) in squash(first.text):
        return any(map(_CONTENTS.fullmatch, top))
    return len(words(first.text)) < 250 and any(map(_VOLUME.search, top))


def is_abstract_only(document: Document) -> bool:
    """A short document that ends where a paper's body would begin."""
    lines = _plain([line for page in document.pages for line in page.lines])
    length = sum(len(line.split()) for line in lines)
    has_body = any(map(_SECTION.match, lines))
    return document.page_count == 1 and length < 700 and not has_body


def _front_matter(lines: tuple[Line, ...]) -> list[Line]:
    """The few lines under a title, up to where the abstract or other prose begins."""
    front = []
    for line in lines[:8]:
        plain = words(line.text)
        if len(plain) > 14 or plain[:1] == ["abstract"] or _SECTION.match(" ".join(plain)):
            break
        front.append(line)
    return front


def names_supplement(line: str) -> bool:
    """Whether a line labels its document a supplement, and does not just point to one."""
    text = " ".join(words(line))
    found = _SUPPLEMENT.search(text)
    if not found or len(text[: found.start()].split()) > 2:
        return False
    names_paper = re.search(r" (?:for|to|of)\b", text[found.start() : found.end() + 4])
    return bool(names_paper or len(text.split()) < 8) and not _HAS_SUPPLEMENT.search(text[: found.end() + 25])


def _plain(lines: tuple[Line, ...] | list[Line]) -> list[str]:
    return [" ".join(words(line.text)) for line in lines]
