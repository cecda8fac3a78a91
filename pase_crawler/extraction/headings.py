"""Find section headings: first the sure ones, by name or number, then the other lines that are set as they are."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from pase_crawler.extraction.layout import Layout
from pase_crawler.model.similarity import squash
from pase_crawler.pdf.model import Line

_NUMBER = re.compile(
    r"(?:§ ?|Chapter |Appendix )?((?:\d\d?|[IVX]{1,4}|[A-H])(?:\.\d\d?){0,3}) ?[.:)]?\s+(?:\|\s+)?(?=[^\W\d_a-z])"
)
_SPACED_NUMERAL = re.compile(r"^[IVX](?: ?[IVX]){1,3}(?= ?\.)")
_USUAL = re.compile(
    r"abstract|introduction|background|relatedworks?|preliminaries|(?:materials?and)?methods?|methodology|experiments"
    r"|results(?:anddiscussions?)?|discussion|conclusions?|concludingremarks|summary|acknowledge?ments?|references"
    r"|bibliography|appendix|einleitung|literatur|introduccion|introducao|conclusiones|referencias"
)
_NOT_HEADING = re.compile(
    r"(?i)(?:fig(?:ure)?s?|tab(?:le)?|algorithm|listing|theorem|lemma|proposition|corollary|definition|remark|example"
    r"|assumption|claim)\.? ?#?[\dIVX]|proof\b|\([a-z]|key ?words|.*[=<>≤≥∈@]|.*(?:\. ?){4}|.* \d+$"
)
_SENTENCE = re.compile(r"[a-z]{2}\. [A-Z]|[,;-]$")
_MAX_WORDS = 16
_Style = tuple[str, float, bool]


@dataclass(frozen=True, slots=True)
class SectionHeading:
    page: int
    lines: tuple[Line, ...]
    number: str | None
    title: str


def find_headings(layout: Layout) -> list[SectionHeading]:
    fonts = Counter(line.font for page in layout.pages for line in page.lines if line.size == layout.body_size)
    body_font = max(fonts, key=lambda font: fonts[font], default="")
    found = list(_without_references(_candidates(layout, body_font), layout.body_size))
    sure = [heading for heading in found if _is_sure(heading, layout.body_size)]
    found = found[found.index(sure[0]) :] if sure else found
    opening_text = Counter(_style(heading) for heading in found if _opens_text(heading, layout))
    numbered = {_style(heading) for heading in sure if heading.number}
    plain = {_style(heading) for heading in sure if not heading.number}
    recurring = {style for style, count in opening_text.items() if count > 2}
    return [
        heading
        for heading in found
        if _USUAL.fullmatch(squash(heading.title))
        or _style(heading) in (numbered | plain if heading.number else plain)
        or (heading.number and heading.lines[0].bold and any(size == heading.lines[0].size for _, size, _ in numbered))
        or (_style(heading) in recurring and _opens_text(heading, layout))
    ]


def _without_references(headings: Iterable[SectionHeading], body_size: float) -> Iterator[SectionHeading]:
    """Drop the small print after the references' heading, which has numbers and changes of font too."""
    is_past = False
    for heading in headings:
        line = heading.lines[0]
        if not is_past or line.bold or line.size >= body_size or line.text.isupper():
            yield heading
        is_past = is_past or squash(heading.title) in ("references", "bibliography", "literaturecited")


def _opens_text(heading: SectionHeading, layout: Layout) -> bool:
    """Whether a new sentence of running text starts under it."""
    lines, last = layout.pages[heading.page].lines, heading.lines[-1]
    below = next(iter(lines[lines.index(last) + 1 :]), None)
    if below is None or below.size != layout.body_size or below.font == last.font or last.text.endswith((".", ":")):
        return False
    return (
        below.text[:1].isupper()
        and len(below.text) > max(35, len(last.text))
        and below.top - last.bottom < 2 * last.size
    )


def _candidates(layout: Layout, body_font: str) -> Iterator[SectionHeading]:
    for number, page in enumerate(layout.pages):
        for index, line in enumerate(page.lines):
            if not _stands_out(line, layout.body_size, body_font):
                continue
            above = page.lines[index - 1] if index else None
            is_apart = not (above and _is_next(above, line) and above.size == line.size)
            changes_font = above is not None and above.font != line.font
            if (is_apart or (changes_font and _NUMBER.match(line.text))) and _may_open(line):
                lines = _whole_heading(page.lines[index : index + 3])
                text = _SPACED_NUMERAL.sub(lambda found: found[0].replace(" ", ""), layout.join(lines))
                found = _NUMBER.match(text)
                title = text[found.end() if found else 0 :].rstrip(" .:").lstrip("■ ")
                if _reads_as_heading(title):
                    yield SectionHeading(number, lines, found and found[1], title)


def _reads_as_heading(title: str) -> bool:
    # Letter-spaced capitals are read as many short words.
    is_short = len(title.split()) <= _MAX_WORDS or title.isupper()
    is_words = sum(map(str.isalpha, title)) > max(2, 0.7 * len(title.replace(" ", "")))
    return is_short and is_words and not _SENTENCE.search(title)


def _may_open(line: Line) -> bool:
    return (
        not line.turned and not line.text[:1].islower() and len(line.text) < 110 and not _NOT_HEADING.match(line.text)
    )


def _is_next(above: Line, line: Line) -> bool:
    """Whether a line follows another with no more room than lines of text have."""
    return 0 < line.bottom - above.bottom < 1.32 * line.size


def _whole_heading(lines: tuple[Line, ...]) -> tuple[Line, ...]:
    first = lines[0]
    for count, line in enumerate(lines[1:], 1):
        is_alike = (line.font, line.size, line.text.isupper()) == (first.font, first.size, first.text.isupper())
        if not (is_alike and _is_next(lines[count - 1], line)) or _NUMBER.match(line.text):
            return lines[:count]
    return lines


def _stands_out(line: Line, body_size: float, body_font: str) -> bool:
    is_other_type = line.font != body_font or _is_emphatic(line, body_size)
    return is_other_type and line.size >= (0.65 if line.text.isupper() else 0.88) * body_size


def _is_emphatic(line: Line, body_size: float) -> bool:
    return line.bold or line.size > 1.08 * body_size or line.text.isupper()


def _is_sure(heading: SectionHeading, body_size: float) -> bool:
    line, number = heading.lines[0], heading.number or ""
    is_strong = _is_emphatic(line, body_size) or (number.isdigit() and line.size > body_size)
    is_first = number in ("1", "I") and line.size >= 0.88 * body_size and "," not in heading.title
    is_numeral = number.isdigit() or number.startswith(("I", "V", "X"))
    is_numbered = "." in number or (is_strong and is_numeral and (heading.page > 0 or is_first))
    is_lettered = re.match(r"[AB]\. ", line.text) and heading.page > 0 and line.size >= body_size
    return bool(is_numbered or is_lettered or _USUAL.fullmatch(squash(heading.title)))


def _style(heading: SectionHeading) -> _Style:
    """The font, size and case. Capitals get no size, because small capitals are measured at either of two."""
    line = heading.lines[0]
    return line.font, 0 if line.text.isupper() else line.size, line.text.isupper()
