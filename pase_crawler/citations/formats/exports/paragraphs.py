"""Text as runs of lines with blank ones between."""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from pase_crawler.citations.formats.common.text_file import NEWLINE


class Paragraph(NamedTuple):
    line: int
    lines: list[str]

    @property
    def text(self) -> str:
        return " ".join(self.lines)


def paragraphs_of(text: str) -> Iterator[Paragraph]:
    rows = enumerate((" ".join(row.replace("\ufeff", "").split()) for row in NEWLINE.split(text)), 1)
    for is_filled, run in groupby(rows, key=lambda row: bool(row[1])):
        if is_filled:
            numbers, lines = zip(*run, strict=True)
            yield Paragraph(numbers[0], list(lines))
