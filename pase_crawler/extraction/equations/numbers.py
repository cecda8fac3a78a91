"""The numbers of equations: "(3)", "(2.1)", "(A.4)", "(5a)", "(Eq. 2)"."""

import re
from typing import NamedTuple

from pase_crawler.extraction.equations.columns import Column
from pase_crawler.extraction.equations.wording import RELATION, is_prose
from pase_crawler.extraction.floats.page_view import PageView
from pase_crawler.pdf.model import Line

NUMBER = r"(?:[A-Z][.\-–]?|[IVX]{2,4}\.)?(?:0(?=\.[1-9]\b)|[1-9]\d{0,2})(?:[.\-–]\d{1,3}){0,2}(?:\.?[a-z])?['′]?"
_WORD = r"(?:[Ee]qn?\.?|[Ee]quation|[Ff]ormula|[Rr]eaction) ?"
# Some publishers' fonts give "ð" and "Þ" for the brackets.
_TAG = rf"(?:{_WORD})?[(（ð\[] ?(?:{_WORD})?({NUMBER}) ?[)）Þ\]]|{_WORD}({NUMBER})"
_LAST, _FIRST = re.compile(rf"(?:{_TAG})$"), re.compile(rf"\(({NUMBER})\)(?= |$)")
_ARGUMENT = re.compile(r"[\w′'∗] ?$")
"""What follows it closely is a function's argument, as in "O (1)"."""
_LEADERS = ("…", "….", "…..", "....", "---", "___")
_ROW_OF_NUMBERS = re.compile(r"(?:^| )\([\d.]+\) \([\d.]+\) \([\d.]+\)$")
_ENDS, _END = ")）Þ]0123456789", re.compile(r"\d\.?[a-z]?['′]? ?[)）Þ\]]$|[.nea] ?\d+(?:\.\d+)?$")
"""Two cheap tests that rule out most lines before `_LAST` is tried."""
_LONGEST = 24
_LAST_COUNT = re.compile(r"(.*?)(\d+)\D*")


class Tag(NamedTuple):
    """A number as it is printed."""

    number: str
    line: Line
    is_left: bool = False


def may_have_tag(text: str) -> bool:
    if text.startswith("(") and _FIRST.match(text):
        return True
    return bool(text[-1:] in _ENDS and _END.search(text[-5:]) and _LAST.search(text[-_LONGEST:]))


def cut_tag(line: Line, column: Column, view: PageView) -> tuple[Tag, Line | None] | None:
    """The number that stands apart at either end of the line, and the rest of the line."""
    em, text = view.body.size, line.text
    if line.right > (column.left + column.right) / 2 and (found := _LAST.search(text, max(len(text) - _LONGEST, 0))):
        number, is_flush = found[1] or found[2], line.right > column.right - 0.5 * em
        if not found.start():
            return (Tag(number, line), None) if is_flush or found[0][0] != "[" else None
        rest, tag = _cut(line, line.end - len(found[0]), view)
        # A long formula leaves its number little room, or none.
        is_tight = is_flush and found[0][0] != "[" and text[found.start() - 1] in " ,." and not is_prose(rest.text)
        gap = (tag.left - rest.right) / em
        if rest.text.rstrip().endswith(_LEADERS) and RELATION.search(rest.text):
            return Tag(number, tag), rest
        if _ROW_OF_NUMBERS.search(text[-_LONGEST:]):
            return None
        if gap > 1.2 or (is_tight and (gap > 0.35 or not _ARGUMENT.search(rest.text[-4:]))):
            return Tag(number, tag), rest
    if line.left < column.left + 0.5 * em and (found := _FIRST.match(text)):
        if found.end() == len(text):
            return Tag(found[1], line, is_left=True), None
        tag, rest = _cut(line, line.start + found.end(), view)
        if rest.left - tag.right > 0.9 * em and (len(rest.text) < 4 or not is_prose(rest.text)):
            return Tag(found[1], tag, is_left=True), rest
    return None


def _cut(line: Line, at: int, view: PageView) -> tuple[Line, Line]:
    page, at = view.page, min(max(at, line.start + 1), line.end - 1)
    after = page.text(at, line.end)
    return page.part(line.start, at), page.part(min(at + len(after) - len(after.lstrip()), line.end - 1), line.end)


def neighbours(number: str) -> set[str]:
    """The numbers just before and after it."""
    found = _LAST_COUNT.fullmatch(number)
    return {f"{found[1]}{int(found[2]) + step}" for step in (-1, 1)} if found else set()
