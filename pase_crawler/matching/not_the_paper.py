"""The vetoes. They tell a paper from the documents that share its title, by their kind and by the title's place."""

import re
from collections.abc import Sequence

from pase_crawler.extraction.front_matter import has_body, is_cover_sheet, is_scan, is_section_heading, opens_text
from pase_crawler.extraction.kind import Classification, Kind
from pase_crawler.extraction.kind.vocabulary import PHRASES, known_phrases, names_supplement
from pase_crawler.matching.heading import YEAR, Heading, look_alikes, own_title
from pase_crawler.matching.wording import names_author
from pase_crawler.model.causes import Cause
from pase_crawler.model.citation import Citation
from pase_crawler.model.similarity import content_words, squash, words
from pase_crawler.pdf.model import Document, Line, PdfPage

_NOTICE = re.compile(
    r"^(?:peer )?review (?:file|history|process file)$"
    r"|^(?:authors? )?(?:response|reply)s?(?: to (?:the )?re\w+ers?\b.*)?$"
    r"|^(?:an? |authors? |publisher )?(?:errat(?:um|a)|corrigend(?:um|a)|addendum|retraction(?: not\w+)?|rejoinder"
    r"|(?:corrections?|comments?|commentary|reply|response|discussion|review|summary|referee report|notes on|rebuttal)"
    r"(?= (?:to|on|of|for)$)|correction$|book reviews?)(?: (?:to|on|of|for))?(?: the)?(?: paper| article)?$"
)
_VOLUME = re.compile(
    r"^(?!.*\b(?:published|appears?|appeared|presented|accepted|cite|citation)\b|in\b).*"
    r"\b(?:proceedings|edited by|editors|eds|book of abstracts|programme|tagungsband|actes|anais)\b|^contents\b"
)
_CONTENTS = re.compile(r"(?:table of )?contents|inhaltsverzeichnis|table des matieres|sumario|indice")
_WHOLE_ISSUE = re.compile(r"\b(?:complete|full|entire|whole) (?:issue|volume|proceedings)$")
_FOR_SALE = re.compile(
    r"\b(?:(?:purchase|buy) (?:access|this (?:article|chapter)|the full)|preview of subscription"
    r"|end of (?:the )?preview|subscribe to (?:read|continue|access)"
    r"|(?:log|sign) in to (?:read|view|access) the (?:full|rest))\b"
)
_TALK = re.compile(r"(?:talk |presentation |conference )?(?:(slides|presentation|talk)|poster)")
_ABSTRACT_LINE = re.compile(r"^\s*(?:Abstract|ABSTRACT)\s*(?:$|[.:—–-])", re.MULTILINE)
_CV = re.compile(r"\bcurriculum vita|^(?:cv|vita|syllabus)$|^(?:selected |list of )?publications$|\bcourse syllabus\b")
_LECTURE_NOTES = re.compile(
    r"\b(?:notes|lectures?|scribe|tutorial|skript\w*|vorlesungsskript|polycopie|notas|apuntes)\b"
)
_CAUSES = {
    Kind.SLIDES: Cause.SLIDES,
    Kind.POSTER: Cause.POSTER,
    Kind.SUPPLEMENT: Cause.SUPPLEMENT,
    Kind.CV: Cause.NOT_A_PAPER,
    Kind.COURSE: Cause.NOT_A_PAPER,
}
# In cross-validation (training/kind.py) no paper or thesis reaches either. Few have the shape of slides or a poster,
# but one without an abstract can read like a supplement or a handout.
_SURE_OF_SHAPE = 0.5
_SURE_OF_TEXT = 0.8


def kind_fault(found: Classification) -> Cause | None:
    """What the classifier rules out. Reports, manuals and essays are cited too, so `other` is no fault."""
    needed = _SURE_OF_SHAPE if found.kind in (Kind.SLIDES, Kind.POSTER) else _SURE_OF_TEXT
    return _CAUSES.get(found.kind) if sum(found.probabilities[kind] for kind in _CAUSES) >= needed else None


def is_wanted(kind: Kind, title: str, document: Document) -> bool:
    """Whether a document that bears the cited title is wanted whatever its kind seems to be.

    Lecture notes are cited. And a title such as "Homework and Exam Anxiety" may itself be what misled the classifier.
    """
    if kind is Kind.COURSE and any(map(_LECTURE_NOTES.search, _plain(document.pages[0].lines[:6]))):
        return True
    # A bare title page looks like a slide, but upright pages of prose do not.
    if kind is Kind.SLIDES and any(page.height > page.width and _is_prose(page) for page in document.pages[1:]):
        return True
    return not known_phrases(words(title)).isdisjoint(PHRASES.get(kind, ()))


def place_fault(citation: Citation, document: Document, heading: Heading, matches: list[Heading]) -> Cause | None:
    """Why a heading is not that of the work, whatever its words. `matches` are all the places of the title."""
    if cause := _label_fault(document, heading):
        return cause
    if heading.page > 0 and _opens_as_volume(document, heading.text):
        return Cause.VOLUME
    if _is_mention(citation, document, heading):
        return Cause.MENTION
    if _holds_more_papers(document, heading):
        return Cause.VOLUME
    return Cause.OTHER_TITLE if all(match.page == 0 for match in matches) and _covers_other_paper(document) else None


def may_be_offprint(citation: Citation, document: Document) -> bool:
    """Whether it has the length of the work with a book's front matter before it, and not that of the book."""
    if cited := citation.page_count:
        return bool(citation.title) and document.page_count <= cited + 16 and not has_body(document.pages[:1])
    return bool(citation.title) and len(document.pages) > 3 and document.page_count < 40


def may_hide_title(citation: Citation, document: Document) -> bool:
    """Whether the title may be on a page that cannot be read, or in a script that OCR does not know."""
    first = document.pages[0]
    if document.is_recognised:
        has_title = any(own_title(page)[1] >= 1.2 * document.body_size for page in document.pages)
        return not (has_title and squash(citation.title).isascii() and any(map(_is_prose, document.pages)))
    return document.is_only_stamped or not first.has_text or (is_cover_sheet(first) and is_scan(document))


def _is_mention(citation: Citation, document: Document, heading: Heading) -> bool:
    lines = document.pages[heading.page].lines
    below = [line.text for line in lines[heading.last_line + 1 :]]
    is_signed = any(names_author(citation, line) for line in below[:5])
    if not heading.is_display or _is_list_entry(document, heading):
        return True
    has_byline = is_signed or "abstract" in map(squash, below[:30])
    if _is_outranked(document, heading):
        # Large type and a byline outweigh a larger line, which is then a magazine's name or a rubric.
        return not (heading.page == 0 and heading.size >= 1.3 * document.body_size and has_byline)
    # Another work may end above a title that has its byline right under it.
    starts_here = (
        bool(below) and len(words(below[0])) < 12 and names_author(citation, below[0]) and not YEAR.search(below[0])
    )
    is_opening = starts_here or (has_byline and any(map(opens_text, below[:30])))
    return _follows_opening(document, heading) and not is_opening


def _is_list_entry(document: Document, heading: Heading) -> bool:
    """Whether the page sets other dated titles in the same type, as a reading list or a CV does."""
    lines = document.pages[heading.page].lines
    others = look_alikes(document.pages[heading.page], heading)
    dated = [last for last in others if any(YEAR.search(line.text) for line in lines[last : last + 3])]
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


def _covers_other_paper(document: Document) -> bool:
    """Whether a cover sheet has been put on another paper."""
    cover, *rest = document.pages
    if not rest or not any(opens_text(line.text) for line in rest[0].lines[2:]) or not is_cover_sheet(cover):
        return False
    title, size = own_title(rest[0])
    is_unrelated = 2 * len(content_words(title) & content_words(cover.text)) < len(content_words(title))
    return is_unrelated and size >= 1.25 * document.body_size


def _label_fault(document: Document, heading: Heading) -> Cause | None:
    """What the lines around the title, and the pages before it, rule out."""
    lines = document.pages[heading.page].lines
    near_above = lines[max(heading.first_line - 4, 0) : heading.first_line]
    above = _plain((*lines[: min(heading.first_line, 3)], *near_above))
    in_heading = [" ".join(words(text)) for text in (heading.before, heading.after)]
    earlier = [line for page in document.pages[: heading.page] for line in page.lines[:12]]
    below = _plain(_labels_below(lines[heading.last_line + 1 :], document.body_size))
    if any(map(names_supplement, [*above, *in_heading, *below])):
        return Cause.SUPPLEMENT
    if any(map(names_supplement, _plain(earlier[:3]))):
        return Cause.SUPPLEMENT
    if any(map(_NOTICE.search, [*above, *in_heading, *below[:1]])):
        return Cause.NOTICE
    if talk := _TALK.fullmatch(in_heading[1]):
        return Cause.SLIDES if talk[1] else Cause.POSTER
    if any(map(_WHOLE_ISSUE.search, above)) or _is_on_volume_cover(document.pages[heading.page], heading):
        return Cause.VOLUME
    if any(map(_CONTENTS.fullmatch, _plain(lines[: heading.first_line]))) and heading.size < 1.3 * document.body_size:
        return Cause.VOLUME
    if (
        any(map(_CV.search, _plain((*earlier, *lines[: heading.first_line]))))
        and heading.size < 1.3 * document.body_size
    ):
        return Cause.MENTION
    return None


def _is_on_volume_cover(page: PdfPage, heading: Heading) -> bool:
    """Whether the title is one of several under the larger name of a collection."""
    larger = _plain([line for line in page.lines[: heading.first_line] if line.size > heading.size])
    return any(map(_VOLUME.search, larger)) and len(look_alikes(page, heading)) > 1 and not has_body([page])


def _holds_more_papers(document: Document, heading: Heading) -> bool:
    """Whether a paper, and not a thesis, is followed by other papers' abstracts."""
    opening = document.pages[heading.page]
    is_paper = _ABSTRACT_LINE.search(opening.text) and has_body([opening])
    return bool(is_paper) and sum(bool(_ABSTRACT_LINE.search(text)) for text in document.later_page_starts) >= 3


def offers_rest_for_sale(document: Document) -> bool:
    is_whole = document.page_count == len(document.pages)
    return is_whole and bool(_FOR_SALE.search(" ".join(_plain(document.pages[-1].lines[-12:]))))


def _opens_as_volume(document: Document, title: str) -> bool:
    """Whether page one is the cover or the contents of a collection, and not the cover sheet of this paper."""
    first = document.pages[0]
    top = _plain(first.lines[:15])
    if squash(title) in squash(first.text):
        return any(map(_CONTENTS.fullmatch, top))
    return len(words(first.text)) < 250 and any(map(_VOLUME.search, top))


def is_abstract_only(document: Document, cited_pages: int | None) -> bool:
    """A short page may be a whole work, unless it calls itself an abstract or more pages are cited."""
    is_part = bool(cited_pages or _ABSTRACT_LINE.search(document.pages[0].text))
    return cited_pages != 1 and is_part and is_one_short_page(document)


def is_one_short_page(document: Document) -> bool:
    """A short document that ends where a paper's body would begin."""
    if document.page_count != 1:
        return False
    lines = _plain(document.pages[0].lines)
    length = sum(len(line.split()) for line in lines)
    is_note = length > 200 and "references" in lines and not _ABSTRACT_LINE.search(document.pages[0].text)
    return length < 700 and not is_note and not has_body(document.pages)


def _labels_below(lines: tuple[Line, ...], body: float) -> list[Line]:
    """The few lines under a title, up to where the abstract or other prose begins.

    Small print between a byline and an abstract only points to a supplement, as does a line with an address.
    """
    has_abstract = any(squash(line.text).startswith("abstract") for line in lines[:12])
    front: list[Line] = []
    for line in lines[:8]:
        plain = words(line.text)
        if len(plain) > 14 or plain[:1] == ["abstract"] or is_section_heading(line.text):
            break
        if "://" not in line.text and not (
            front and has_abstract and line.size < 1.1 * body and not line.text.isupper()
        ):
            front.append(line)
    return front


def _plain(lines: Sequence[Line]) -> list[str]:
    return [" ".join(words(line.text)) for line in lines]
