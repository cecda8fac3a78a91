"""Read what no structured format claims: tagged records, titles, links and pasted reference lists."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from pase_crawler.citations.formats.plain.correcting import Placed
from pase_crawler.citations.formats.plain.evidence import is_reference, may_need_parsing, reads_as_reference
from pase_crawler.citations.formats.plain.furniture import is_heading, without_furniture
from pase_crawler.citations.formats.plain.grouping import ends_firmly, group_lines, is_wrapped
from pase_crawler.citations.formats.plain.lines import PastedLine, joined, lines_of, with_labels, words_of
from pase_crawler.citations.formats.plain.links import links_in, title_and_link
from pase_crawler.citations.formats.plain.notes import with_notes
from pase_crawler.citations.formats.plain.tagged import read_line, tagged_records
from pase_crawler.citations.formats.unknown import refuse_labelled_lines
from pase_crawler.model.citation import BadRecord, Citation
from pase_crawler.references.lists import as_record, id_of, parse_after
from pase_crawler.references.parser import ParsedReference

_EMPHASIS = re.compile(r"(?<![\w*/])(\*{1,2}|_)(?=\w)([^*_]{1,400})\1(?![\w*])")
_COLUMN_NAME = re.compile(r"(?i)\W?(?:doi|url|link|arxiv(?: id)?)s?\W?")
_NUMBERS = re.compile(r"(?:PMIDs?:? ?)?(?:[1-9][0-9]{0,7}\b[,; ]*)+")
_NUMBER_FIRST = re.compile(r"(\[\d{1,4}\]|\(?\d{1,3}[.)]|\d{1,3}(?= \S+,? [A-Z]{1,3}[,.])) ?(?=[^\W\d])")
_SAMPLE_ENTRIES, _SAMPLE_LINES = 200, 3000
# Shares of the entries that read as references.
_SOME, _MOSTLY = 0.1, 0.4


def read_plain(text: str) -> Iterator[Placed]:
    rows, done = re.split(r"\r\n|\r|\n", text), 0
    tagged = list(tagged_records(text))
    held = {at for first, last, _ in tagged[:_SAMPLE_LINES] for at in range(first - 1, last)}
    refuse_labelled_lines(
        [row for at, row in enumerate(rows[:_SAMPLE_LINES]) if at not in held], has_records=bool(tagged)
    )
    for first, last, record in tagged:
        yield from _read_list(lines_of(rows[done : first - 1], done + 1))
        yield record, range(0)
        done = last
    yield from _read_list(lines_of(rows[done:], done + 1))


def _read_list(lines: list[PastedLine]) -> Iterator[Placed]:
    if not lines:
        return
    lines = _with_pmids_labelled(lines)
    words, last = words_of(lines), ParsedReference("")
    groups, among_references = _entries(with_labels(lines), words)
    for group in groups:
        text, label = _text(group, words), group[0].label
        numbers = range(group[0].number, group[-1].number + 1)
        # A reference that was copied from a numbered list brings its number, which is in no series here.
        if not label and (number := _NUMBER_FIRST.match(text)) and reads_as_reference(text[number.end() :]):
            text, label = text[number.end() :], number[1]
        if reference := _reference(text, last, among_references):
            last = reference
            yield with_notes(as_record(reference, id_of(label), group[0].number), reference.text), numbers
        else:
            yield from ((record, numbers) for record in _read_other(joined(group, words), group[0]))


def _with_pmids_labelled(lines: list[PastedLine]) -> list[PastedLine]:
    """PubMed saves PMIDs as bare numbers. Short ones, and any among titles, are more likely years or row numbers."""
    if not all(_NUMBERS.fullmatch(line.text) or links_in(line.text) for line in lines):
        return lines
    numbers = [re.findall(r"\d+", line.text) if _NUMBERS.fullmatch(line.text) else [] for line in lines]
    if sum(1 if len(number) > 5 else -1 for row in numbers for number in row) <= 0:
        return lines
    texts = ([f"PMID: {number}" for number in row] or [line.text] for line, row in zip(lines, numbers, strict=True))
    return [replace(line, text=text) for line, row in zip(lines, texts, strict=True) for text in row]


def _entries(lines: list[PastedLine], words: set[str]) -> tuple[list[list[PastedLine]], bool]:
    """The lines of each entry, and whether the list is one of references on the whole."""
    body = without_furniture(lines)
    if is_wrapped(body) and _share_of_references(body, words, wrapped=True) > (_SOME if body[0].label else _MOSTLY):
        return group_lines(body, wrapped=True), True
    if (share := _share_of_references(body, words, wrapped=False)) > _SOME:
        return group_lines(body, wrapped=False), share > _MOSTLY
    # Among bare titles, "Bibliography" and "1984" are no page furniture, and no line goes on in the next.
    is_named = is_heading(lines[0]) or _COLUMN_NAME.fullmatch(lines[0].text)
    has_heading = is_named and len(lines) > 1 and (lines[1].label or links_in(lines[1].text))
    return group_lines(lines[1:] if has_heading else lines, wrapped=False), False


def _share_of_references(lines: list[PastedLine], words: set[str], wrapped: bool) -> float:
    groups = group_lines(lines[:_SAMPLE_LINES], wrapped)
    verdicts = []
    for group in groups[:: len(groups) // _SAMPLE_ENTRIES + 1]:
        text, first, last = _text(group, words), group[0], group[-1]
        is_laid_out = len(group) == 1 or first.label or first.after_blank or first.indent != last.indent
        if not links_in(text):
            verdicts.append(bool(is_laid_out or ends_firmly(text)) and reads_as_reference(text))
    return sum(verdicts) / max(len(verdicts), 1)


def _text(group: Sequence[PastedLine], words: set[str]) -> str:
    return _EMPHASIS.sub(r"\2", joined(group, words))


def _reference(text: str, last: ParsedReference, among_references: bool) -> ParsedReference | None:
    if not may_need_parsing(text) or links_in(text):
        return None
    reference = parse_after(text, last)
    return reference if is_reference(reference, among_references) else None


def _read_other(text: str, line: PastedLine) -> Iterator[Citation | BadRecord]:
    """Links, a title, or a title with its link."""
    if links := links_in(text):
        records = [read_line(link, line.number) for link in links]
    elif parts := title_and_link(text):
        record = read_line(parts[1], line.number)
        records = [replace(record, title=parts[0] or record.title)]
    else:
        records = [read_line(text or line.label, line.number)]
    return (replace(record, id=id_of(line.label)) for record in records)
