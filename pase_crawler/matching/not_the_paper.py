"""The vetoes, which refuse a document whatever else agrees: the title's place, the kind and the length."""

import re
from collections.abc import Callable, Iterable
from itertools import takewhile

from pase_crawler.extraction.front_matter import has_body, is_section_heading
from pase_crawler.extraction.kind import Classification, Kind
from pase_crawler.extraction.kind.vocabulary import PHRASES, known_phrases, names_supplement
from pase_crawler.matching.evidence import AGAINST, Sign
from pase_crawler.matching.heading import COLLECTION, CONTENTS, Heading, is_text
from pase_crawler.model.causes import Cause
from pase_crawler.model.similarity import squash, words
from pase_crawler.pdf.model import Document, Line, PdfPage

Fault = tuple[Cause, str]
SUPPLEMENT = Cause.SUPPLEMENT, "it is a supplement to the paper"
_VOLUME = Cause.VOLUME, "it is a whole volume, not the paper"
_KINDS: dict[Kind, Fault] = {
    Kind.SLIDES: (Cause.SLIDES, "it is a set of slides"),
    Kind.POSTER: (Cause.POSTER, "it is a poster"),
    Kind.SUPPLEMENT: SUPPLEMENT,
    Kind.CV: (Cause.NOT_A_PAPER, "it is a CV"),
    Kind.COURSE: (Cause.NOT_A_PAPER, "it is course material"),
}
_NOTICE = re.compile(
    r"(?:peer )?review (?:file|history|process file)|(?:authors? )?(?:response|reply)s?(?: to (?:the )?re\w+ers?\b.*)?"
    r"|(?:an? |authors? |publisher )?(?:errat(?:um|a)|corrigend(?:um|a)|addendum|retraction(?: not\w+)?|rejoinder"
    r"|(?:corrections?|comments?|commentary|reply|response|discussion|review|summary|referee report|notes on|rebuttal)"
    r"(?= (?:to|on|of|for)$)|correction$|book reviews?)(?: (?:to|on|of|for))?(?: the)?(?: paper| article)?"
)
_LABELS: dict[Fault, Callable[[str], object]] = {
    SUPPLEMENT: names_supplement,
    (Cause.NOTICE, "it is a correction of, comment on or review of the paper"): _NOTICE.fullmatch,
    _VOLUME: re.compile(r"\b(?:complete|full|entire|whole) (?:issue|volume|proceedings)$").search,
}
_FOR_SALE = re.compile(
    r"\b(?:(?:purchase|buy) (?:access|this article|this chapter|the full)"
    r"|end of (?:the )?preview|preview of subscription"
    r"|subscribe to (?:read|continue|access)|(?:log|sign) in to (?:read|view|access) the (?:full|rest))\b"
)
_TALK = re.compile(r"(?:talk |presentation |conference )?(?:(slides|presentation|talk)|poster)")
_ABSTRACT = re.compile(r"^\s*(?:Abstract|ABSTRACT)\s*(?:$|[.:—–-])", re.MULTILINE)
_NOTES = re.compile(r"\b(?:notes|lectures?|scribe|tutorial|(?:vorlesungs)?skript\w*|polycopie|notas|apuntes)\b")
# In cross-validation (training/kind.py) no paper or thesis reaches either. Few have the shape of slides or a poster,
# but one without an abstract can read like a supplement or a handout.
_SURE_OF_SHAPE, _SURE_OF_TEXT = 0.5, 0.8


def has_supplement_label(first: PdfPage) -> bool:
    """A supplement may be laid out just as a paper is. After a section's heading, the words only point to one."""
    front = takewhile(lambda line: not is_section_heading(line.text), first.lines[:6])
    return any(names_supplement(line.text) for line in front)


def place_fault(document: Document, heading: Heading) -> Fault | None:
    """Whether the title is only mentioned, or the lines around it or a cover make the document something else."""
    cover, after = _plain(document.pages[0].lines[:15]), " ".join(words(heading.span.after))
    front = list(takewhile(_may_be_label, heading.below[:8]))
    # Small print between a byline and an abstract only points to a supplement, as does a line with an address.
    if any(squash(line.text).startswith("abstract") for line in heading.below[:12]):
        front[1:] = [line for line in front[1:] if line.size >= 1.1 * document.body_size or line.text.isupper()]
    around = (*heading.above[:3], *heading.above[-4:], *(line for line in front if "://" not in line.text))
    labels = [" ".join(words(heading.span.before)), after, *_plain(around), *(cover[:3] if heading.page else ())]
    for fault, is_label in _LABELS.items():
        if any(map(is_label, labels)):
            return fault
    if talk := _TALK.fullmatch(after):
        return _KINDS[Kind.SLIDES if talk[1] else Kind.POSTER]
    is_own_cover = squash(heading.span.text) in squash(document.pages[0].text) and not heading.is_mention
    is_collection = not is_own_cover and any(map(COLLECTION.search, cover)) and not is_text(document.pages[0])
    if (heading.page or heading.is_mention) and (is_collection or any(map(CONTENTS.fullmatch, cover))):
        return _VOLUME
    return (Cause.MENTION, "it only mentions the title") if heading.is_mention else None


def kind_fault(found: Classification, document: Document, title: str = "") -> Fault | None:
    """What the classifier rules out. Reports, manuals, essays and lecture notes are cited too."""
    kind, needed = found.kind, _SURE_OF_SHAPE if found.kind in (Kind.SLIDES, Kind.POSTER) else _SURE_OF_TEXT
    is_excused = (
        # A title such as "Homework and Exam Anxiety" may itself be what misled it.
        not known_phrases(words(title)).isdisjoint(PHRASES.get(kind, ()))
        or (kind is Kind.COURSE and any(map(_NOTES.search, _plain(document.pages[0].lines[:6]))))
        # A bare title page looks like a slide, but upright pages of prose do not.
        or (kind is Kind.SLIDES and any(page.height > page.width and is_text(page) for page in document.pages[1:]))
    )
    return _KINDS.get(kind) if sum(found.probabilities[each] for each in _KINDS) >= needed and not is_excused else None


def length_fault(cited: int | None, document: Document) -> Fault | None:
    """Whether it is only part of the work, which has the `cited` number of pages, or holds other works too."""
    actual, first = document.page_count, document.pages[0]
    if cited and cited >= 4 and (3 * actual <= cited or (actual <= 2 and cited - actual >= 3)):
        return Cause.PREVIEW, f"it has {actual} of the {cited} cited pages"
    if actual == len(document.pages) and _FOR_SALE.search(" ".join(_plain(document.pages[-1].lines[-12:]))):
        return Cause.PREVIEW, "it is a preview that offers the rest for sale"
    # A thesis may hold papers, but does not open as one.
    has_more_papers = sum(bool(_ABSTRACT.search(text)) for text in document.later_page_starts) >= 3
    if (cited and actual > 5 * cited + 60) or (has_more_papers and _ABSTRACT.search(first.text) and has_body([first])):
        return _VOLUME
    # A short page may be a whole work, unless it calls itself an abstract or more pages are cited.
    is_abstract = is_one_short_page(cited, document) and (cited or _ABSTRACT.search(first.text))
    return AGAINST[Sign.ONE_SHORT_PAGE] if is_abstract else None


def is_one_short_page(cited: int | None, document: Document) -> bool:
    """A short document that ends where a paper's body would begin, and is not cited as one page."""
    if document.page_count != 1 or cited == 1:
        return False
    length, text = len(words(document.pages[0].text)), document.pages[0].text
    is_note = length > 200 and "references" in _plain(document.pages[0].lines) and not _ABSTRACT.search(text)
    return length < 700 and not is_note and not has_body(document.pages)


def _may_be_label(line: Line) -> bool:
    return len(plain := words(line.text)) <= 14 and plain[:1] != ["abstract"] and not is_section_heading(line.text)


def _plain(lines: Iterable[Line]) -> list[str]:
    return [" ".join(words(line.text)) for line in lines]
