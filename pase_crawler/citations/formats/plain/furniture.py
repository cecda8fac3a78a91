"""What a pasted list brings along: headings, page numbers, running heads and the buttons of a web page."""

import re
from collections import Counter, defaultdict
from dataclasses import replace
from itertools import pairwise

from pase_crawler.citations.formats.plain.lines import PastedLine
from pase_crawler.references.wording import is_list_heading, is_surely_reference

_PAGE_NUMBER = re.compile(r"(?i)(?:page |([-–—]) ?)?(?:\d{1,4}|[xv]i{0,3})(?: ?(?:of|/) ?\d{1,4}|(?(1) ?[-–—]))?")
_SHORT_HEAD = re.compile(r"(?i)\d{1,4} \W{0,2}\D{1,40} et al\.?|\D{1,40} et al\.? (?:\| |page )?\d{1,3}(?: of \d+)?")
_BUTTONS = re.compile(
    r"(?i)(?:[\[(| ]{0,3}(?:google scholar|cross ?ref|pubmed(?: central|/ncbi)?|pmc free article|web of science"
    r"|view (?:article|pdf|in scopus)|article|cas|ads|mathscinet|math|scopus|green version)[\])]?)+"
)
_MAX_HEAD_LENGTH = 150
_MIN_PAGE_LINES = 8


def without_furniture(lines: list[PastedLine]) -> list[PastedLine]:
    dropped = {at for at in range(len(lines)) if _is_page_number(lines, at)} | _heads_with_numbers(lines)
    dropped |= _heads_beside(lines, dropped)
    kept: list[PastedLine] = []
    opens_page = after_blank = False
    for at, line in enumerate(lines):
        if at in dropped or is_heading(line):
            opens_page = True
        elif not line.label and len(line.text) < _MAX_HEAD_LENGTH and _BUTTONS.fullmatch(line.text):
            after_blank = True
        else:
            kept.append(
                replace(line, opens_page=line.opens_page or opens_page, after_blank=line.after_blank or after_blank)
            )
            opens_page = after_blank = False
    return kept


def is_heading(line: PastedLine) -> bool:
    return not line.text.endswith((".", ",")) and is_list_heading(line.text)


def _is_page_number(lines: list[PastedLine], at: int) -> bool:
    """A year or the last page of a reference may also stand alone."""
    line = lines[at]
    if line.label or not _PAGE_NUMBER.fullmatch(line.text):
        return False
    is_awaited = at > 0 and (re.search(r"\d[-–:]$", lines[at - 1].text) or re.fullmatch(r"(?:19|20)\d\d", line.text))
    return line.after_blank or line.opens_page or not is_awaited


def _may_be_head(line: PastedLine) -> bool:
    is_reference = re.search(r"(?<!\bal)[.,]$|https?:|10\.\d{4}", line.text) or is_surely_reference(line.text)
    return not line.label and 3 < len(line.text) < _MAX_HEAD_LENGTH and not is_reference


def _heads_with_numbers(lines: list[PastedLine]) -> set[int]:
    """Lines a page apart that are the same but for one number, which has grown by a page or two."""
    alike: dict[str, list[int]] = defaultdict(list)
    for at, line in enumerate(lines):
        if re.search(r"(?<!\S)\d{1,4}(?!\S)", line.text) and _may_be_head(line):
            alike[re.sub(r"\d+", "0", line.text)].append(at)
    heads = {at for at, line in enumerate(lines) if not line.label and _SHORT_HEAD.fullmatch(line.text)}
    for first, second in (pair for places in alike.values() for pair in pairwise(places)):
        numbers = zip(*(map(int, re.findall(r"\d+", lines[at].text)) for at in (first, second)), strict=True)
        steps = [later - earlier for earlier, later in numbers if later != earlier and not 1900 < later < 2100]
        if second - first >= _MIN_PAGE_LINES and steps in ([1], [2]):
            heads |= {first, second}
    return heads


def _heads_beside(lines: list[PastedLine], numbers: set[int]) -> set[int]:
    """Lines at the edge of a page that recur there, or that stand apart."""
    at_edge = [at for at, line in enumerate(lines) if line.opens_page or at - 1 in numbers or at + 1 in numbers]
    counts = Counter(lines[at].text for at in at_edge)

    def stands_apart(at: int) -> bool:
        is_gap_below = at + 1 == len(lines) or lines[at + 1].after_blank
        is_gap_above = lines[at].after_blank or lines[at].opens_page
        return (is_gap_above and (is_gap_below or at + 1 in numbers)) or lines[at].text.isupper()

    return {
        at
        for at in at_edge
        if counts[lines[at].text] > 2 or (_may_be_head(lines[at]) and (counts[lines[at].text] > 1 or stands_apart(at)))
    }
