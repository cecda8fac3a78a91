"""Put raised citation numbers into square brackets, since plain text would run them into the word before."""

import re

from pase_crawler.extraction.paper import Paper
from pase_crawler.pdf.model import Line

_NUMBERS = r"\d{1,3}(?: ?[,–−-] ?\d{1,3}){0,15}"
_DIGIT = re.compile(r"\d")
_CANDIDATE = re.compile(
    rf"(?:(?<=[^\W\d][^\W\d])|(?<=[.,;:)”’\"%])(?<!\d[.,])|(?<=\d\d[.,])) ?({_NUMBERS})(?![\w%])\)?"
)
_NOT_CITING = re.compile(
    r"(?:\b|\d)(?:[cdkmnµμ]m|ft|sin|cos|log|Fig\.|Figure|Table|the|of|and|to|at|in|for|with|was|were|from|than)$"
)
_PROSE = re.compile(r"\b[a-z]{2,}\b(?<!\band)")


def with_superscripts_bracketed(line: Line, paper: Paper, page: int) -> Line:
    """Asking for a character's type is slow, so only digits that stand where a citation could are looked at."""
    candidates = _CANDIDATE.finditer(line.text) if _DIGIT.search(line.text) else ()
    marks = [mark for mark in candidates if not _NOT_CITING.search(line.text[: mark.start()][-7:])]
    # In a byline the raised numbers are affiliations.
    if not marks or line.turned or (page == 0 and not _PROSE.search(line.text)):
        return line
    open_page = paper.pdf.page(page)
    # Mending has moved the line's characters, but its digits are the same and in the same order.
    places = [
        word.end - len(word.text) + digit.start()
        for word in open_page.words(line)
        for digit in _DIGIT.finditer(word.text)
    ]
    text = line.text
    for mark in reversed(marks):
        at = sum(map(str.isdecimal, line.text[: mark.start(1)]))
        if at < len(places) and _is_raised(open_page.part(places[at], places[at] + 1), line):
            text = f"{text[: mark.start()]}[{mark[1]}]{text[mark.end(1) :]}"
    return line._replace(text=text)


def _is_raised(digit: Line, line: Line) -> bool:
    return digit.size < 0.86 * line.size and digit.bottom < line.bottom - 0.2 * line.size
