"""Repair PDFium's lines: sideways text, hidden text, and captions that it ran together."""

from collections.abc import Sequence
from itertools import pairwise

from pase_crawler.extraction.floats.geometry import shared_height
from pase_crawler.extraction.floats.labels import MENTION, read_label
from pase_crawler.extraction.floats.upright_page import UprightPage
from pase_crawler.pdf.model import Line


def turned_lines(view: UprightPage, lines: Sequence[Line]) -> list[Line]:
    """PDFium breaks turned text at odd places or not at all, so its lines are made anew."""
    rows: list[list[Line]] = []
    for word in (word for line in lines for word in view.words(line)):
        last = rows[-1][-1] if rows else None
        if last and shared_height(last, word) > 0.4 * word.size and word.left > last.left:
            rows[-1].append(word)
        else:
            rows.append([word])
    return [view.line_of(row) for row in rows]


def without_hidden(view: UprightPage, lines: list[Line]) -> list[Line]:
    """Drop hidden text. Some publishers place a figure by embedding a whole page and cropping the rest away."""
    page = view.page
    if not page.has_hidden_text:
        return lines
    kept = []
    for line in lines:
        if not any(map(page.is_hidden, (*range(line.start, line.end, 12), line.end - 1))):
            kept.append(line)
        elif words := [word for word in view.words(line) if not page.is_hidden(word.start)]:
            kept.append(view.line_of(words))
    return kept


def cut_at_labels(view: UprightPage, line: Line) -> list[Line]:
    """PDFium runs captions together that stand side by side, and mixes a label with hidden text under it."""
    if not MENTION.search(line.text, 1):
        return [line]
    words = view.words(line)
    starts = [0]
    for index in range(1, len(words) - 1):
        last, word = words[index - 1], words[index]
        if not MENTION.match(f"{word.text} {words[index + 1].text}"):
            continue
        if word.left < last.left and shared_height(last, word) > 0:
            return [view.line_of(words[index : index + 2])]
        if word.left - last.right > line.size and read_label(line.text):
            starts.append(index)
    if len(starts) == 1:
        return [line]
    return [view.line_of(words[start:end]) for start, end in pairwise([*starts, len(words)])]
