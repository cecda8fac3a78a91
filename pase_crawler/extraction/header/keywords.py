"""Find the keywords that a paper lists under a label."""

import re

from pase_crawler.extraction.header import cues
from pase_crawler.extraction.layout import Layout
from pase_crawler.pdf.model import Line

_PAGES = 3
_MAX_LINES = 11
# The surest first: where there are semicolons, a comma is part of a keyword.
_SEPARATORS = (r"\s*[;·•|∙⋅\x00-\x1f\ue000-\uf8ff]\s*", r"\s*,\s*", r"\s+[-–—/]\s+|\s{2,}|—|\. ")


def find_keywords(layout: Layout, page: int) -> list[str]:
    lines = [line for each in layout.pages[page : page + _PAGES] for line in each.lines]
    for index, line in enumerate(lines):
        if (label := cues.KEYWORDS.match(line.text)) and not line.text[0].islower():
            is_label_alone = label.end() == len(line.text)
            listed = _listed_lines(lines[index + 1 if is_label_alone else index :])
            text = layout.join(listed)[0 if is_label_alone else label.end() :]
            return _split(text.strip(" ."), listed)
    return []


def _listed_lines(lines: list[Line]) -> list[Line]:
    listed = lines[:1]
    for line in lines[1:_MAX_LINES]:
        last = listed[-1]
        is_next = abs(line.size - last.size) < 0.5 and 0 < line.bottom - last.bottom < 1.7 * line.size
        if not is_next or last.text.endswith(".") or cues.ends_abstract(line.text):
            break
        listed.append(line)
    return listed


def _split(text: str, lines: list[Line]) -> list[str]:
    """Without a separator, each line is a keyword."""
    separator = next((each for each in _SEPARATORS if re.search(each, text)), None)
    found = re.split(separator, text) if separator else [cues.KEYWORDS.sub("", line.text) for line in lines]
    return [keyword for keyword in (each.strip(" .,") for each in found) if 1 < len(keyword) < 200]
