"""Give each heading its depth: by its number if it has one, and otherwise by how it is set."""

import re
from collections import Counter

from pase_crawler.extraction.headings import SectionHeading
from pase_crawler.model.similarity import squash

_MAIN = re.compile(
    r"introduction|(?:materials?and)?methods?|results(?:anddiscussions?)?|discussion|conclusions?|relatedworks?"
)
_USUAL_AT_TOP = re.compile(
    r"abstract|introduction|acknowledge?ments?|references|bibliography|literaturecited|appendi.*"
)
_Look = tuple[float, bool, bool, str]


def levels_of(headings: list[SectionHeading]) -> list[int]:
    """Each heading's level. 1 is the top."""
    numbered = _numbered_levels(headings)
    top = _top_look(headings, numbered)
    # A step or an item may have a number too, but it is set smaller.
    numbered = {at: level for at, level in numbered.items() if level > 1 or not _is_smaller(_look(headings[at]), top)}
    counted = [at for at, level in numbered.items() if level == 1 and str(headings[at].number).isdigit()]
    by_look = {_look(headings[at]): level for at, level in sorted(numbered.items(), key=lambda each: -each[1])}
    levels: list[int] = []
    # The looks of the unnumbered subsections that are open, outermost first.
    nested: list[_Look] = []
    base = 0
    for at, heading in enumerate(headings):
        look, is_amid = _look(heading), len(counted) > 2 and counted[0] < at < counted[-1]
        if at in numbered:
            base, nested = numbered[at], []
        elif not base or _USUAL_AT_TOP.fullmatch(squash(heading.title)) or (_is_as_strong(look, top) and not is_amid):
            base, nested = 1, []
        elif look in by_look:
            base, nested = min(by_look[look], base + 1), []
        else:
            nested = [*(other for other in nested if not _is_as_strong(look, other)), look]
        levels.append(base + len(nested))
    for at in _parts_of_abstract(headings):
        levels[at] = 2
    return levels


def _parts_of_abstract(headings: list[SectionHeading]) -> list[int]:
    """The places of a structured abstract's own "Methods" and "Results", which come before the introduction."""
    titles = [squash(heading.title) for heading in headings[:8]]
    if titles[:1] != ["abstract"] or "introduction" not in titles[2:]:
        return []
    parts = range(1, titles.index("introduction", 2))
    return list(parts) if any(_MAIN.fullmatch(titles[at]) for at in parts) else []


def _numbered_levels(headings: list[SectionHeading]) -> dict[int, int]:
    """Under roman numerals, letters count subsections and digits their parts. Elsewhere letters count appendices."""
    roman = next((heading for heading in headings if heading.number in ("II", "III")), None)
    levels, letter = {}, ""
    for at, heading in enumerate(headings):
        if not (number := heading.number):
            continue
        levels[at] = number.count(".") + 1
        if roman and "." not in number and (number in "ABCDEFGH" or _look(heading) != _look(roman)):
            if number.isdigit():
                levels[at] = 3 if letter else 2
            elif not re.fullmatch("[IVX]+", number) or (number, letter) == ("I", "H"):
                is_appendix = heading.lines[0].text.lower().startswith("appendix")
                levels[at], letter = 1 if is_appendix else 2, number
        letter = letter if levels[at] > 1 else ""
    return levels


def _top_look(headings: list[SectionHeading], numbered: dict[int, int]) -> _Look:
    """How top-level headings are set.

    It is the strongest style that recurs among those with one number or a usual name, or else among all.
    """
    sure = [_look(headings[at]) for at, level in numbered.items() if level == 1]
    sure += [_look(heading) for heading in headings if not heading.number and _MAIN.fullmatch(squash(heading.title))]
    counts = Counter(sure or map(_look, headings))
    return max(counts, key=lambda look: (counts[look] > 1, look), default=(0, False, False, ""))


def _look(heading: SectionHeading) -> _Look:
    line = heading.lines[0]
    return line.size, heading.title.isupper(), line.bold, line.font


def _is_smaller(look: _Look, other: _Look) -> bool:
    return look[0] < other[0] - 0.5 and not look[1]


def _is_as_strong(look: _Look, other: _Look) -> bool:
    """Whether a style is as prominent as another. Small capitals are measured at either of two sizes."""
    if look[1] and look[1:] == other[1:] and look[0] >= 0.75 * other[0]:
        return True
    if abs(look[0] - other[0]) > 0.3:
        return look[0] > other[0] and (look[1] >= other[1] or look[0] > 1.3 * other[0])
    return look[1:] == other[1:] or look[1:3] > other[1:3]
