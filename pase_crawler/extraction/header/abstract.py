"""Find the abstract."""

import re
from collections.abc import Iterator
from itertools import takewhile

from pase_crawler.extraction.header import cues
from pase_crawler.extraction.layout import Layout, Paragraph
from pase_crawler.pdf.model import Line

_PAGES = 2
_THESIS_PAGES = 12
_MIN_WORDS = 25
_MAX_WORDS = 900
_PART = re.compile(
    r"(?i)(?:background|objectives?|aims?|purpose|context|introduction|(?:materials? (?:and|&) )?methods?"
    r"|design|setting|results?|(?:main |key |principal )?(?:findings|conclusions?|results)"
    r"|discussion|significance|motivation|methodology|interpretation|availability|trial registration)\b"
)


def find_abstract(layout: Layout, page: int, last_header_line: Line | None) -> str | None:
    is_title_page = len(layout.pages[page].text) < 1200
    pages = range(page, page + (_THESIS_PAGES if is_title_page else _PAGES))
    paragraphs = [paragraph for paragraph in layout.paragraphs if paragraph.page in pages]
    text = _labelled(paragraphs, layout) or _unlabelled(paragraphs, layout, last_header_line)
    return text and " ".join(text.split())


def _labelled(paragraphs: list[Paragraph], layout: Layout) -> str | None:
    """A "Summary" counts only after every other label."""
    labels = [
        (label[1].lower().replace(" ", "") == "summary", index, row, label.end())
        for index, paragraph in enumerate(paragraphs)
        for row, line in enumerate(paragraph.lines)
        if (label := cues.ABSTRACT.match(line.text)) and (label[1][0].isupper() or label.end() == len(line.text) > 10)
    ]
    for _, index, row, end in sorted(labels):
        opening = paragraphs[index]
        rest = Paragraph(opening.page, opening.lines[row:], opening.text)
        is_alone = len(rest.lines) == 1 and len(rest.lines[0].text) - end < 20
        following = _from_first_prose(paragraphs[index + 1 :], rest) if is_alone else [rest, *paragraphs[index + 1 :]]
        text = layout.join(_lines(following))[0 if is_alone else end :]
        if len(text.split()) >= _MIN_WORDS / 2:
            return text
    return None


def _from_first_prose(paragraphs: list[Paragraph], label: Paragraph) -> list[Paragraph]:
    """Skip a box of dates or keywords that stands between the label and its text."""
    for index, paragraph in enumerate(paragraphs[:12]):
        is_under = paragraph.page > label.page or paragraph.box.right > label.box.left
        is_text = cues.is_prose(paragraph.text) or _PART.match(paragraph.text)
        if is_under and is_text and not cues.ends_abstract(paragraph.lines[0].text):
            return paragraphs[index:]
    return []


def _lines(paragraphs: list[Paragraph]) -> Iterator[Line]:
    """The lines from the first paragraph on, as long as they are set as it is."""
    main = next((paragraph for paragraph in paragraphs[:3] if len(paragraph.lines) > 1), None)
    is_structured = any(_PART.match(cues.ABSTRACT.sub("", paragraph.text, 1)) for paragraph in paragraphs[:1])
    last: Paragraph | None = None
    length = 0
    for paragraph in _across_columns(paragraphs):
        if last and not _goes_on(paragraph, last, main or last, is_structured):
            if _is_unfinished(last) and _may_interrupt(paragraph, last):
                continue
            return
        # The very first line is the abstract's, whatever it starts with.
        kept = [] if last else [paragraph.lines[0]]
        kept += takewhile(lambda line: not cues.ends_abstract(line.text), paragraph.lines[len(kept) :])
        yield from kept
        length += len(paragraph.text.split())
        if len(kept) < len(paragraph.lines) or length > _MAX_WORDS:
            return
        last = paragraph


def _across_columns(paragraphs: list[Paragraph]) -> list[Paragraph]:
    """An abstract may fill the top of both columns, so that the text's first column comes between its halves."""
    for index, other in enumerate(paragraphs[2:10], 2):
        first = paragraphs[0]
        is_beside = other.page == first.page and other.box.left > first.box.right and other.box.top < first.box.bottom
        is_alike = (other.size, other.lines[0].font) == (first.size, first.lines[-1].font)
        ends_sentence = other.text[0].islower() and _is_unfinished(first)
        if is_beside and is_alike and ends_sentence and cues.is_first_heading(paragraphs[1].lines[0].text):
            return [first, *paragraphs[index:]]
    return paragraphs


def _is_unfinished(paragraph: Paragraph) -> bool:
    return not re.search(r"[.?!]\W{0,2}\d{0,2}$|://\S+$|\.\w+/\S+$", paragraph.text)


def _may_interrupt(paragraph: Paragraph, last: Paragraph) -> bool:
    """Footnotes and sidebars come between the parts of an abstract that runs over a column or a page."""
    return paragraph.size < 0.95 * last.size and paragraph.page <= last.page + 1


def _goes_on(paragraph: Paragraph, last: Paragraph, main: Paragraph, is_structured: bool) -> bool:
    is_part = bool(_PART.match(paragraph.text))
    is_same_type = abs(paragraph.size - main.size) <= 0.04 * main.size
    gap = paragraph.box.top - last.box.bottom
    is_under = paragraph.page == last.page and gap > -main.size and paragraph.box.left < main.box.right
    if is_part and len(paragraph.text) < 40:
        return (
            is_under
            and is_structured
            and gap < 2.5 * main.size
            and paragraph.size < 1.3 * main.size
            and paragraph.box.left >= main.box.left - 2
        )
    if not is_same_type:
        return False
    if not is_under:
        is_cut_off = _is_unfinished(last) and len(last.lines) > 1
        return is_cut_off or (is_part and is_structured and paragraph.page > last.page)
    leading = (main.box.height - main.size) / max(len(main.lines) - 1, 1) - main.size
    is_heading = len(paragraph.lines) == 1 and _is_unfinished(paragraph) and not cues.is_prose(paragraph.text)
    is_wider = len(main.lines) > 1 and paragraph.box.left < main.box.left - main.size
    is_other_face = paragraph.lines[-1].bold != main.lines[-1].bold and len(paragraph.lines) > 1 and not is_part
    is_near = gap < 1.5 * main.size + leading or is_part
    return is_near and not (is_heading and not _is_unfinished(last)) and not is_wider and not is_other_face


def _unlabelled(paragraphs: list[Paragraph], layout: Layout, last_header_line: Line | None) -> str | None:
    """The first prose after the byline, if it is set apart from the text that follows it."""
    start = next((index for index, paragraph in enumerate(paragraphs) if last_header_line in paragraph.lines), 0)
    if last_header_line and paragraphs:
        # A byline in small capitals may be measured as small as the abstract under it, and run into it.
        own = paragraphs[start]
        rest = own.lines[own.lines.index(last_header_line) + 1 :] if last_header_line in own.lines else own.lines
        if rest:
            paragraphs.insert(start + 1, Paragraph(own.page, rest, layout.join(rest)))
    for index, paragraph in enumerate(paragraphs[start + 1 :], start + 1):
        if paragraph.page > paragraphs[start].page or cues.is_first_heading(paragraph.lines[0].text):
            return None
        if _may_be_abstract(paragraph):
            lines = list(_lines(paragraphs[index:]))
            after = [later for later in paragraphs[index + 1 :] if later.lines[0] not in lines]
            return layout.join(lines) if _is_set_apart(paragraph, lines, after, layout) else None
    return None


def _may_be_abstract(paragraph: Paragraph) -> bool:
    opening = paragraph.text[:200]
    is_note = cues.BOILERPLATE.search(paragraph.text[:-150]) or cues.BOILERPLATE.search(opening) or "@" in opening
    is_long = len(paragraph.text.split()) >= _MIN_WORDS or (_PART.match(opening) and len(paragraph.lines) > 1)
    is_other = is_note or cues.ends_abstract(paragraph.lines[0].text)
    return bool(is_long) and cues.is_prose(paragraph.text) and not is_other


def _is_set_apart(first: Paragraph, lines: list[Line], after: list[Paragraph], layout: Layout) -> bool:
    text = next((later for later in after if later.size == layout.body_size and len(later.lines) > 2), None)
    is_closed = any(
        cues.is_first_heading(later.lines[0].text) or cues.KEYWORDS.match(later.text) for later in after[:6]
    )
    if is_closed or text is None:
        return len(layout.join(lines).split()) < _MAX_WORDS / 2
    is_other_width = abs(first.box.width - text.box.width) > 2 * first.size
    return is_other_width or first.size != text.size or first.lines[-1].font != text.lines[-1].font
