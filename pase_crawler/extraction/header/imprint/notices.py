"""Gather the texts in which a paper may say where it appeared: heads, feet, small print and "cite this" notes."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import Enum, auto

from rapidfuzz import fuzz

from pase_crawler.extraction.front_matter import LEAST_READABLE_SIZE
from pase_crawler.extraction.header import cues
from pase_crawler.extraction.header.imprint.page_numbers import heads_and_feet
from pase_crawler.extraction.header.title import Title, end_of_previous_article
from pase_crawler.extraction.paper import Paper
from pase_crawler.pdf.model import Line
from pase_crawler.references.wording import is_list_heading

_LATER_PAGES = 2
_LONGEST_CITATION = 14
_LONGEST_LINE = 300
_HOW_TO_CITE = re.compile(
    r"(?i)(?:^\W{0,2}|(?=how to cite this))(?:(?:recommended |suggested |preferred |full |original "
    r"|to link to this )?citation"
    r"(?: for (?:the )?(?:published|original) \w+(?: \(\w+\))?| information)?(?: ?:|$)"
    r"|(?:how to |to |please )?cite (?:this(?: \w+)?(?: in press)?(?: as)?|as)\b|how to cite|\w+ reference format"
    r"|(?:para|c[oó]mo) citar(?: est[ea] \w+)?|pour citer cet? \w+|source ?:|(?:originally )?published in ?:)\W*"
)
_MAY_CITE = re.compile(r"[Cc]it[ae]|CIT[AE]|[Ff]ormat|Source|ublished in")
_DATE_SIGN = re.compile(r"(?:19|20|[’'])\d\d")
_NOTE_MARK = re.compile(r"[*∗†‡§]|\[?\d\d?[.\]]? ?[A-Z][a-z.]")
_DASHES = dict.fromkeys(map(ord, "‐‑‒–—−"), "-") | dict.fromkeys(map(ord, "•●·∙⋅▪■◆"), "|")
_SPACED_ORDINAL = re.compile(r"(?<=\d) (?=(?:st|nd|rd|th)\b)")
_UNPRINTABLE = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd]")


class Place(Enum):
    CITATION = auto()
    MARGIN = auto()
    SMALL_PRINT = auto()


@dataclass(frozen=True, slots=True)
class Notice:
    text: str
    """With its line breaks, and with a bar in place of the paper's title."""
    place: Place
    page: int


def find_notices(paper: Paper, title: Title, first_number: int | None) -> Iterator[Notice]:
    for number, page in enumerate(paper.document.pages[: title.page + 1 + _LATER_PAGES]):
        page_number = first_number + number - title.page if first_number else None
        if number > title.page:
            blocks = [(Place.MARGIN, block) for block in _blocks(heads_and_feet(page))]
        else:
            blocks = list(_front_blocks(paper, title, number))
        for place, block in blocks:
            printed = "\n".join(_plain(paper.layout.mend(line.text[:_LONGEST_LINE]), page_number) for line in block)
            text = _without_title(printed, title.text)
            # What gives the paper's title, its authors and more is a citation of it, even without a label.
            is_citation = text != printed and len(text) > 50 and number <= title.page and place is Place.MARGIN
            yield Notice(text, Place.CITATION if is_citation else place, number)


def _front_blocks(paper: Paper, title: Title, number: int) -> Iterator[tuple[Place, list[Line]]]:
    page, body_size = paper.document.pages[number], paper.document.body_size
    start = 0 if number else end_of_previous_article(paper)
    of_title = {line.start for line in title.lines} if number == title.page else set()
    head = max(0.1 * page.height, min(title.lines[0].top, 0.35 * page.height) if of_title else 0)
    end = next((line for line in page.lines if len(line.text) < 20 and is_list_heading(line.text)), None)
    lines = [
        line
        for line in page.lines
        if line.start not in of_title
        and line.size > LEAST_READABLE_SIZE
        and not 0.08 * page.height < line.top < start
        and not (end and end.top <= line.top < 0.92 * page.height and line.right > end.left)
    ]
    for at, line in enumerate(lines):
        if _MAY_CITE.search(line.text) and (cue := _HOW_TO_CITE.search(line.text)):
            rest = [line._replace(text=line.text[cue.end() :]), *lines[at + 1 : at + _LONGEST_CITATION]]
            yield Place.CITATION, next(_blocks(rest if rest[0].text else rest[1:]), [])
    for block in _blocks(lines):
        if block[0].top < head or block[0].top > 0.88 * page.height or block[0].turned:
            if not _is_note(block):
                yield Place.MARGIN, block[:8]
        elif (len(block) < 5 or block[0].size < 0.95 * body_size) and _is_dated(block) and not _is_note(block):
            yield Place.SMALL_PRINT, block[:_LONGEST_CITATION]


def _is_dated(block: list[Line]) -> bool:
    return any(_DATE_SIGN.search(line.text) for line in block)


def _is_note(block: list[Line]) -> bool:
    """Whether it is a footnote or running text, which may cite other works."""
    is_footnote = _NOTE_MARK.match(block[0].text) and block[0].top > 300 and len(block) > 1
    return bool(is_footnote) or (
        len(block) > 4
        and all(cues.is_prose(line.text) for line in block[:2])
        and not any(cues.BOILERPLATE.search(line.text) for line in block)
    )


def _blocks(lines: Iterable[Line]) -> Iterator[list[Line]]:
    block: list[Line] = []
    for line in lines:
        if block and not _goes_on(block[-1], line):
            yield block
            block = []
        block.append(line)
    if block:
        yield block


def _goes_on(last: Line, line: Line) -> bool:
    step = line.bottom - last.bottom
    if abs(step) < 0.6 * line.size:
        return -line.size < line.left - last.right < 2 * line.size
    is_alike = abs(line.size - last.size) < 0.12 * line.size
    return is_alike and 0 < step < 1.75 * line.size and line.left < last.right and line.right > last.left - 200


def _plain(text: str, page_number: int | None) -> str:
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text.replace("ª", "©").replace("º", "°").replace("№", "No.")).translate(
            _DASHES
        )
    text = _SPACED_ORDINAL.sub("", " ".join(_UNPRINTABLE.sub(" ", text).split()))
    if (
        page_number
        and str(page_number) in text
        and not re.search(rf"(?i)(?:[,:]|vol\w*\.?|no\.|issue|number) {page_number}$", text)
    ):
        text = re.sub(rf"^{page_number} |(?:^| ){page_number}$", " | ", text).strip()
    return text


def _without_title(text: str, title: str) -> str:
    if len(title) < 12 or len(text) < 0.9 * len(title):
        return text
    found = fuzz.partial_ratio_alignment(title.lower(), text.lower().replace("\n", " "), score_cutoff=85)
    if not found:
        return text
    # The match may reach a little into the next sentence.
    stop = text.rfind(". ", found.dest_end - 6, found.dest_end)
    rest = re.sub(r"^\w{0,12}[.?!,”\"’]+", "", text[stop if stop > 0 else found.dest_end :])
    return f"{text[: found.dest_start]} | {rest}"
