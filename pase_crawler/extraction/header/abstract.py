"""Find the abstract and the keywords."""

import re
from collections.abc import Iterator
from itertools import takewhile

from pase_crawler.extraction.header import cues
from pase_crawler.extraction.layout import Layout, Paragraph
from pase_crawler.pdf.model import Line

_PAGES = 3
_THESIS_PAGES = 12
_MIN_WORDS = 25
_MAX_WORDS = 900
_PART = re.compile(
    r"(?i)(?:background|objectives?|aims?|purpose|context|introduction|(?:materials? (?:and|&) )?methods?"
    r"|design|setting|results?|(?:main |key |principal )?(?:findings|conclusions?|results)"
    r"|discussion|significance|motivation|methodology|interpretation|availability|trial registration)\b"
)
_KEYWORD_SEPARATORS = (r"\s*[;·•|∙⋅\x00-\x1f\ue000-\uf8ff]\s*", r"\s*,\s*", r"\s+[-–—/]\s+|\s{2,}|—|\. ")


def find_abstract(layout: Layout, page: int, last_header_line: Line | None) -> str | None:
    is_title_page = len(layout.pages[page].text) < 1200
    pages = range(page, page + (_THESIS_PAGES if is_title_page else _PAGES - 1))
    paragraphs = [paragraph for paragraph in layout.paragraphs if paragraph.page in pages]
    text = _labelled(paragraphs, layout) or _unlabelled(paragraphs, layout, last_header_line)
    return text and " ".join(re.sub(r"\s*(?:©|c○|ⓒ|\bV ?C(?= \d{4} )).{0,150}$", "", text).split())


def _labelled(paragraphs: list[Paragraph], layout: Layout) -> str | None:
    labels = [
        (label[1].lower().replace(" ", "") == "summary", index, row, label.end())
        for index, paragraph in enumerate(paragraphs)
        for row, line in enumerate(paragraph.lines)
        if (label := cues.ABSTRACT.match(line.text)) and (label[1][0].isupper() or label.end() == len(line.text) > 10)
    ]
    for is_summary, index, row, end in sorted(labels):
        if is_summary and any(cues.FIRST_SECTION.match(earlier.text) for earlier in paragraphs[:index]):
            continue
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
        if is_under and is_text and not _ends_abstract(paragraph.lines[0]):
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
        kept = list(takewhile(lambda line: not _ends_abstract(line), paragraph.lines[0 if last else 1 :]))
        yield from kept if last else [paragraph.lines[0], *kept]
        length += len(paragraph.text.split())
        if len(kept) < len(paragraph.lines) - (not last) or length > _MAX_WORDS:
            return
        last = paragraph


def _across_columns(paragraphs: list[Paragraph]) -> list[Paragraph]:
    """An abstract may fill the top of both columns, so that the text's first column comes between its halves."""
    for index, other in enumerate(paragraphs[2:10], 2):
        first = paragraphs[0]
        is_beside = other.page == first.page and other.box.left > first.box.right and other.box.top < first.box.bottom
        is_alike = (other.size, other.lines[0].font) == (first.size, first.lines[-1].font)
        if (
            is_beside
            and is_alike
            and other.text[0].islower()
            and _is_unfinished(first)
            and _is_first_heading(paragraphs[1])
        ):
            return [first, *paragraphs[index:]]
    return paragraphs


def _ends_abstract(line: Line) -> bool:
    label = cues.KEYWORDS.match(line.text) or cues.OTHER_LABEL.match(line.text)
    is_section = cues.FIRST_SECTION.match(line.text) and not line.text.lower().startswith("introduction:")
    return bool(label or is_section) and not line.text[0].islower()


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
        return (_is_unfinished(last) and len(last.lines) > 1) or (
            is_part and is_structured and paragraph.page > last.page
        )
    leading = (main.box.height - main.size) / max(len(main.lines) - 1, 1) - main.size
    is_heading = len(paragraph.lines) == 1 and _is_unfinished(paragraph) and not cues.is_prose(paragraph.text)
    is_wider = len(main.lines) > 1 and paragraph.box.left < main.box.left - main.size
    is_other_face = paragraph.lines[-1].bold != main.lines[-1].bold and len(paragraph.lines) > 1 and not is_part
    is_near = gap < 1.5 * main.size + leading or is_part
    return is_near and not (is_heading and not _is_unfinished(last)) and not is_wider and not is_other_face


def _unlabelled(paragraphs: list[Paragraph], layout: Layout, last_header_line: Line | None) -> str | None:
    """The first prose after the byline, if it is set apart from the text that follows it."""
    start = next((index for index, paragraph in enumerate(paragraphs) if last_header_line in paragraph.lines), 0)
    # A byline in small capitals may be measured as small as the abstract under it, and run into it.
    if (
        last_header_line
        and paragraphs
        and (rest := tuple(takewhile(last_header_line.__ne__, reversed(paragraphs[start].lines)))[::-1])
    ):
        paragraphs.insert(start + 1, Paragraph(paragraphs[start].page, rest, layout.join(rest)))
    for index, paragraph in list(enumerate(paragraphs))[start + 1 :]:
        if paragraph.page > paragraphs[start].page or _is_first_heading(paragraph):
            return None
        if _may_be_abstract(paragraph):
            lines = list(_lines(paragraphs[index:]))
            after = [later for later in paragraphs[index + 1 :] if later.lines[0] not in lines]
            return layout.join(lines) if _is_set_apart(paragraph, lines, after, layout) else None
    return None


def _is_first_heading(paragraph: Paragraph) -> bool:
    return bool(cues.FIRST_SECTION.match(paragraph.lines[0].text)) and not cues.INSTITUTION.search(
        paragraph.lines[0].text
    )


def _may_be_abstract(paragraph: Paragraph) -> bool:
    opening = paragraph.text[:200]
    is_note = cues.BOILERPLATE.search(paragraph.text[:-150]) or cues.BOILERPLATE.search(opening) or "@" in opening
    is_long = len(paragraph.text.split()) >= _MIN_WORDS or (_PART.match(opening) and len(paragraph.lines) > 1)
    return bool(is_long) and cues.is_prose(paragraph.text) and not is_note and not _ends_abstract(paragraph.lines[0])


def _is_set_apart(first: Paragraph, lines: list[Line], after: list[Paragraph], layout: Layout) -> bool:
    text = next((later for later in after if later.size == layout.body_size and len(later.lines) > 2), None)
    is_closed = any(_is_first_heading(later) or cues.KEYWORDS.match(later.text) for later in after[:6])
    if is_closed or text is None:
        return len(layout.join(lines).split()) < _MAX_WORDS / 2
    is_other_width = abs(first.box.width - text.box.width) > 2 * first.size
    return is_other_width or first.size != text.size or first.lines[-1].font != text.lines[-1].font


def find_keywords(layout: Layout, page: int) -> list[str]:
    lines = [line for each in layout.pages[page : page + _PAGES] for line in each.lines]
    for index, line in enumerate(lines):
        if (label := cues.KEYWORDS.match(line.text)) and not line.text[0].islower():
            listed = _keyword_lines(lines[index:], is_label_alone=label.end() == len(line.text))
            text = layout.join(listed)[label.end() if listed[:1] == [line] else 0 :].strip(" .")
            separator = next((each for each in _KEYWORD_SEPARATORS if re.search(each, text)), None)
            found = re.split(separator, text) if separator else [cues.KEYWORDS.sub("", each.text) for each in listed]
            return [keyword for keyword in (each.strip(" .,") for each in found) if 1 < len(keyword) < 200]
    return []


def _keyword_lines(lines: list[Line], *, is_label_alone: bool) -> list[Line]:
    listed = lines[is_label_alone:][:1]
    for line in lines[is_label_alone + 1 :][:10]:
        last = listed[-1]
        is_next = abs(line.size - last.size) < 0.5 and 0 < line.bottom - last.bottom < 1.7 * line.size
        if not is_next or last.text.endswith(".") or _ends_abstract(line) or cues.ABSTRACT.match(line.text):
            break
        listed.append(line)
    return listed
