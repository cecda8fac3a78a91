"""Read a line of the front matter closely, for the raised marks and gaps that part names and addresses."""

from dataclasses import dataclass
from itertools import pairwise

from pase_crawler.extraction.header import cues
from pase_crawler.extraction.paper import Paper
from pase_crawler.pdf.accents import LOOSE_ACCENT
from pase_crawler.pdf.model import Line

TAB = " | "


@dataclass(frozen=True, slots=True)
class HeaderRow:
    line: Line
    text: str
    """With `TAB` for each raised mark and wide gap, and where the font changes for an institution."""
    font: str
    size: float
    """The font and size of its first words."""


def read_row(paper: Paper, number: int, line: Line) -> HeaderRow:
    page = paper.pdf.page(number)
    runs = page.runs(line)
    worded = [run for run in runs if sum(map(str.isalpha, run.text)) > 1] or runs
    main = next(run for run in worded if run.size >= 0.75 * max(run.size for run in worded))
    marks = [run for run in runs if run.size < 0.85 * main.size and run.bottom < main.bottom - 0.2 * main.size]
    words = [word for word in page.words(line) if not LOOSE_ACCENT.fullmatch(word.text)]
    gaps = {right.start for left, right in pairwise(words) if right.left - left.right > 0.9 * main.size}
    starts = {word.start for word in words}
    gaps |= {
        run.start
        for last, run in pairwise(worded)
        if run.font != last.font and run.start in starts and cues.INSTITUTION.search(run.text)
    }
    edges = sorted({line.start, line.end, *gaps, *(edge for mark in marks for edge in (mark.start, mark.end))})
    skipped = {mark.start for mark in marks}
    pieces = ("" if start in skipped else page.text(start, end) for start, end in pairwise(edges))
    return HeaderRow(line, paper.layout.mend(TAB.join(pieces)), main.font, main.size)
