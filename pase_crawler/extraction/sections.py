"""Section headings and the body text."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from pase_crawler.extraction.headings import SectionHeading, find_headings
from pase_crawler.extraction.layout import Layout, Paragraph
from pase_crawler.extraction.levels import levels_of
from pase_crawler.extraction.paper import Paper
from pase_crawler.extraction.text import join_lines
from pase_crawler.model.similarity import squash

_NOT_BODY = re.compile(r"abstract|references|bibliography|literatur\w*|referencias|workscited|(?:tableof)?contents")
_CAPTION = re.compile(r"(?i)(?:fig(?:ure)?|table|algorithm|listing)\.? ?[\dIVXS.]+(?:[.:|]| (?-i:[A-Z])|$)")


def extract(paper: Paper) -> dict[str, Any]:
    parts = list(_parts(paper.layout))
    headed = [(heading, text) for heading, text in parts if heading]
    sections = [
        {"number": heading.number, "title": heading.title, "level": level, "page": heading.page + 1, "text": text}
        for (heading, text), level in zip(headed, levels_of([heading for heading, _ in headed]), strict=True)
    ]
    body = (text for heading, text in parts if text and (not heading or is_body(heading.title)))
    return {"sections": sections, "body": "\n\n".join(body)}


def is_body(title: str) -> bool:
    """Whether the text under this heading is part of `body`."""
    return not _NOT_BODY.fullmatch(squash(title))


def _parts(layout: Layout) -> Iterator[tuple[SectionHeading | None, str]]:
    """Each heading with the text under it, after the text that comes before any."""
    headings = {(heading.page, line): heading for heading in find_headings(layout) for line in heading.lines}
    current: SectionHeading | None = None
    paragraphs: list[Paragraph] = []
    for paragraph in layout.paragraphs:
        start = 0
        for index, line in enumerate(paragraph.lines):
            if heading := headings.get((paragraph.page, line)):
                if heading is not current:
                    yield current, _text([*paragraphs, *_cut(paragraph, start, index, layout)], current, layout)
                    current, paragraphs = heading, []
                start = index + 1
        paragraphs += _cut(paragraph, start, len(paragraph.lines), layout)
    yield current, _text(paragraphs, current, layout)


def _cut(paragraph: Paragraph, start: int, end: int, layout: Layout) -> list[Paragraph]:
    lines = paragraph.lines[start:end]
    if len(lines) == len(paragraph.lines):
        return [paragraph]
    return [replace(paragraph, lines=lines, text=layout.join(lines))] if lines else []


def _text(paragraphs: list[Paragraph], heading: SectionHeading | None, layout: Layout) -> str:
    """Running text only: no captions, footnotes, formulas or cells. Closing sections are often set smaller."""
    sizes = {layout.body_size, *(paragraph.size for paragraph in paragraphs[:1] if heading)}
    texts: list[str] = []
    for paragraph in paragraphs:
        goes_on = bool(texts) and paragraph.text[:1].islower() and not texts[-1].endswith((".", "?", "!", ":"))
        own = paragraph.size
        if any(abs(own - size) <= 0.04 * size for size in sizes) and _is_text(paragraph, goes_on, heading):
            texts.append(join_lines([texts.pop(), paragraph.text]) if goes_on else paragraph.text)
    return "\n\n".join(texts)


def _is_text(paragraph: Paragraph, goes_on: bool, heading: SectionHeading | None) -> bool:
    found = paragraph.text.split()
    if not (len(found) > 6 or goes_on or paragraph.text.endswith((".", ":"))) or _CAPTION.match(paragraph.text):
        return False
    # Before the first heading stand the title, names and addresses.
    if heading is None and (len(found) < 20 or sum(map(str.islower, found)) < 0.5 * len(found)):
        return False
    return len([word for word in found if word[:2].isalpha() and len(word) > 1]) > 0.4 * len(found)
