"""Find the captions on a page, and tell them from sentences that merely start with a label."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from pase_crawler.extraction.floats.geometry import centre, middle, shared_width
from pase_crawler.extraction.floats.labels import USUAL_SERIES, FloatKind, Label, is_pointer, read_label, says_continued
from pase_crawler.extraction.floats.page_view import PageView
from pase_crawler.extraction.floats.statements import code_weight
from pase_crawler.pdf.model import Box, Line

_GOES_ON = re.compile(
    r"[,;)\]&]|\(?[a-zA-Z]\)? shows?\b"
    r"|(?:and|or|to|in|of|for|is|are|was|has|can|also|we|with|[a-z]{3,}s)\b(?!\()"
)
_PAGE_NUMBER = re.compile(r"[ .]\d{1,4}$")
_LEADERS = re.compile(r"(?:[.·…] ?){4}\s?\d{1,4}$")
_LIST_HEADING = re.compile(
    r"(?i)(?:(?:list|index|table) of (?:figures|tables|algorithms|illustrations)|(?:abbildungs|tabellen)verzeichnis"
    r"|(?:liste|table) des (?:figures|tableaux)|(?:lista|índice) de (?:figuras|tablas|tabelas))(?: and \w+)?"
)
_MAX_LINES = 40
_MAX_CAPTIONS = 24


@dataclass(frozen=True, eq=False)
class Caption:
    view: PageView
    label: Label
    lines: tuple[Line, ...]
    text: str
    is_plain: bool
    """Whether it is set like running text, so that only a float beside it shows it to be a caption."""

    @cached_property
    def box(self) -> Box:
        return Box.around(line.box for line in self.lines)

    @property
    def size(self) -> float:
        return max(line.size for line in self.lines)

    @property
    def is_continuation(self) -> bool:
        return says_continued(self.text)


def find_captions(view: PageView) -> Iterator[Caption]:
    labelled = [(line, label) for line in view.lines if (label := read_label(line.text))]
    if not labelled or _is_list_of_floats(view, len(labelled)):
        return
    for line, label in labelled:
        if _is_lettering(view, line, label) or _is_sentence(view, line, label):
            continue
        lines = _caption_lines(view, line, label)
        if not any(_LEADERS.search(line.text) for line in lines):
            whole = read_label(view.join(lines))
            rest = whole.rest if whole and label.rest else view.join(lines[1:])
            is_plain = label.mark not in (":", "|") and not _stands_out(view, line)
            yield Caption(view, label, tuple(lines), rest.lstrip(":|–— "), is_plain)


def _is_list_of_floats(view: PageView, labels: int) -> bool:
    """Whether the page is a list of figures or tables: by its heading, or by entries that end in page numbers."""
    if any(_LIST_HEADING.fullmatch(line.text) for line in view.lines[:3]):
        return True
    if labels <= 2:
        return False
    paged = sum(bool(_PAGE_NUMBER.search(line.text[-8:])) for line in view.lines)
    led = sum(bool(_LEADERS.search(line.text)) for line in view.lines)
    is_dense = labels > max(3, 0.25 * len(view.lines)) and paged > 0.7 * labels
    return is_dense or led > 2 or labels > _MAX_CAPTIONS


def _is_lettering(view: PageView, line: Line, label: Label) -> bool:
    """Words in a diagram or in a table's head, such as "Program A", can look like a label."""
    number, scale = label.number or "", line.size / view.body.size
    if scale < 0.5:
        return True
    if label.mark:
        return False
    if number[:1].isalpha() and number.strip("IVX"):
        return number.isalpha() or (label.kind is FloatKind.ALGORITHM and view.has_gap(line))
    return label.series not in USUAL_SERIES and scale < 0.7


def _is_sentence(view: PageView, line: Line, label: Label) -> bool:
    if is_pointer(label.rest):
        return False
    if label.kind is FloatKind.ALGORITHM and _has_rule_above(view, line):
        return False
    if not label.mark and _GOES_ON.match(label.rest):
        return True
    if not label.mark and label.rest[:1].islower() and not _stands_out(view, line):
        return True
    above = next((other for other in view.lines if view.follows(other, line)), None)
    if above is None or len(above.text) < 25 or above.left > line.left + 3 * line.size or view.has_gap(above):
        return False
    # In the middle of a paragraph, a label can only be the end of a sentence.
    is_cut_off = not above.text.endswith((".", ")")) and above.right > line.right - 4 * line.size
    is_marked = label.mark in (":", "|") or (label.rest and _stands_out(view, line) and line.size != view.body.size)
    return is_cut_off and not (is_marked and above not in view.prose) and not _has_rule_above(view, line)


def _stands_out(view: PageView, line: Line) -> bool:
    if abs(line.size - view.body.size) > 0.04 * line.size or line.bold or line.text[:3].isupper():
        return True
    words = view.words(line)
    return len(words) > 2 and view.page.part(words[0].start, words[0].start + 1).font != line.font


def _has_rule_above(view: PageView, line: Line) -> bool:
    return any(
        -2 < line.top - rule.top < 0.9 * line.size and shared_width(rule, line) > 0.9 * (line.right - line.left)
        for rule in view.rules
    )


def _caption_lines(view: PageView, first: Line, label: Label) -> list[Line]:
    lines = [first]
    if not label.rest and (beside := _text_beside(view, first)):
        lines.append(beside)
    while len(lines) < _MAX_LINES and (line := _line_under(view, lines)):
        is_title = len(lines) == 1 and not label.rest
        if read_label(line.text) or _is_ruled_off(view, lines[-1], line):
            break
        if label.kind is FloatKind.ALGORITHM and code_weight(line):
            break
        if not (_is_title(view, first, line) if is_title else _goes_on(view, lines, line)):
            break
        lines.append(line)
    return lines


def _text_beside(view: PageView, label: Line) -> Line | None:
    level = (line for line in view.lines if label.top < middle(line) < label.bottom)
    return next((line for line in level if 0 < line.left - label.right < 4 * label.size), None)


def _line_under(view: PageView, lines: list[Line]) -> Line | None:
    last, box = lines[-1], Box.around(line.box for line in lines)
    under = [line for line in view.lines if middle(line) > last.bottom and shared_width(line, box) > 0]
    top = min((line.bottom for line in under), default=0)
    return max((line for line in under if line.top < top - 2), key=lambda line: len(line.text), default=None)


def _is_ruled_off(view: PageView, last: Line, line: Line) -> bool:
    width = 0.9 * max(last.right - last.left, line.right - line.left)
    return any(
        middle(last) < rule.top < middle(line) and rule.width > width and shared_width(rule, line) > 0
        for rule in view.rules
    )


def _is_title(view: PageView, label: Line, line: Line) -> bool:
    """Whether the line gives the text for a label that stands alone."""
    is_aligned = abs(line.left - label.left) < 2 * label.size or abs(centre(line) - centre(label)) < 2 * label.size
    is_near = line.top - label.bottom < max(1.5, view.body.leading) * label.size
    return is_aligned and is_near and not view.has_gap(line)


def _goes_on(view: PageView, lines: list[Line], line: Line) -> bool:
    last, box, size = lines[-1], Box.around(line.box for line in lines), max(lines[-1].size, line.size)
    step = line.bottom - last.bottom
    usual = last.bottom - lines[-2].bottom if len(lines) > 2 else max(view.body.leading, 1.3) * size
    # Small capitals and formulas make a line's size uncertain.
    slack = 0.25 if line.text.isupper() or line.text[:1].islower() or not last.text.endswith(".") else 0.07
    if step > max(usual, 1.1 * size) + 0.3 * size or abs(line.size - last.size) > slack * size:
        return False
    is_centred = abs(centre(line) - centre(box)) < size
    if not (is_centred or -3 * size < line.left - box.left < 7 * size):
        return False
    words = view.words(line)
    is_full = last.right + (words[0].right - words[0].left) + 2 * size > max(box.right, line.right)
    if view.has_gap(line) and not (abs(line.right - box.right) < 1 and line.text[:1].islower()):
        return False
    reads_on = line.text[:1].islower() or (is_centred and line.text.isupper())
    return is_full or (reads_on and not last.text.endswith("."))
