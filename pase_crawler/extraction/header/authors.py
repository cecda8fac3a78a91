"""Find the byline: the lines near the title that are set as its first line of names is."""

import re
from dataclasses import dataclass
from itertools import pairwise, takewhile

from pase_crawler.extraction.header import cues
from pase_crawler.extraction.header.names import as_name, has_surnames_first, is_name, is_name_list, parts_of
from pase_crawler.extraction.header.rows import TAB, HeaderRow, read_row
from pase_crawler.extraction.header.title import Title
from pase_crawler.extraction.paper import Paper
from pase_crawler.model.names import Name
from pase_crawler.model.similarity import squash
from pase_crawler.pdf.model import Line

_MAX_LINES = 120
_OTHER_PEOPLE = re.compile(
    r"(?i)\W*(?:(?:\w+ )?editors?\b|(?:edited|reviewed|communicated|supervised) by|(?:co-?)?(?:supervis|advis)[eo]rs?"
    r"|(?:\w+ )?committee|examiner|betreuer|gutachter"
    r"|(?:membres du |composition du )?jury\b|rapporteu?r|direct(?:eur|rice|ora?)s?(?: de| ?:)|sous la direction"
    r"|dirig[ié]\w+ p[ao]r|orientador|tutora?\b|научный руководитель)"
)


@dataclass(frozen=True, slots=True)
class Byline:
    names: list[Name]
    lines: list[Line]
    front: list[HeaderRow]
    """Every line between the title and the text."""


def find_authors(paper: Paper, title: Title) -> Byline:
    lines = [line for line in paper.layout.pages[title.page].lines if not line.turned]
    front = [read_row(paper, title.page, line) for line in _below(lines, title)]
    rows = _author_rows([read_row(paper, title.page, line) for line in _presenter(lines)])[:1] or _author_rows(front)
    for others in (_above(lines, title), _in_margin(lines, title)):
        rows = rows or _author_rows([read_row(paper, title.page, line) for line in others])
    found = {squash(part): part for part in _parts(rows) if is_name(part)}
    surname_first = has_surnames_first(" ".join(row.text for row in rows), list(found.values()))
    names = [as_name(part, surname_first=surname_first) for part in found.values()]
    return Byline(names, [row.line for row in rows], front)


def _presenter(lines: list[Line]) -> list[Line]:
    """A thesis names its author after "présentée par" or the like, above the title or far below it."""
    if not any(cues.THESIS_WORDING.match(line.text) and line.text[:9].lower() != "submitted" for line in lines[:30]):
        return []
    at = next((at for at, line in enumerate(lines[:30]) if cues.PRESENTED_BY.match(line.text)), len(lines))
    return lines[at : at + 2]


def _below(lines: list[Line], title: Title) -> list[Line]:
    """The lines under the title, and above the abstract or the text, in whichever column they stand."""
    after = lines[lines.index(title.lines[-1]) + 1 :][:_MAX_LINES]
    ends = (
        line
        for line, following in pairwise([*after, *after[-1:]])
        if cues.ABSTRACT.match(line.text)
        or (cues.is_first_heading(line.text) and line is not after[0])
        or (cues.is_prose(line.text) and cues.is_prose(following.text) and line.top > title.lines[-1].bottom + 30)
    )
    end = next(ends, None)
    front = list(takewhile(lambda line: line is not end, after))
    beside = [line for line in after[len(front) :] if end and title.lines[-1].top < line.top < end.top - 2 * line.size]
    return front + [line for line in beside if not cues.is_prose(line.text)]


def _above(lines: list[Line], title: Title) -> list[Line]:
    near = lines[: lines.index(title.lines[0])][-3:]
    return [line for line in near if line.size >= 0.5 * title.size and line.top < title.lines[0].top]


def _in_margin(lines: list[Line], title: Title) -> list[Line]:
    first = title.lines[0]
    return [line for line in lines if line.right < first.left and first.top < line.top < first.top + 150]


def _author_rows(front: list[HeaderRow]) -> list[HeaderRow]:
    first = next((row for row in front if _opens_with_name(row) and not _follows_label(row, front)), None)
    if first is None:
        return []
    rest = front[front.index(first) :]
    ends = [row.line.top for row in rest if _OTHER_PEOPLE.match(row.text) or cues.KEYWORDS.match(row.text)]
    rest = [row for row in rest if row is first or all(row.line.top < end for end in ends)]
    # Where addresses are set as the names are, only the place of a line can tell a town from a person.
    is_shared_style = not _is_address(first) and any(_is_alike(row, first) and _is_address(row) for row in rest)
    rows = [first]
    for previous, row in pairwise(rest):
        is_next = previous is rows[-1] and not _is_address(row)
        is_apart = not 0 < row.line.bottom - previous.line.bottom < 1.6 * row.line.size or "@" in previous.text
        is_placed = is_next or is_apart or not is_shared_style or not _is_alike(previous, row)
        is_set_alike = _is_alike(row, first) or (is_next and row.size == first.size and is_name_list(row.text))
        if is_set_alike and (_opens_with_name(row) or (is_next and _runs_on(previous, row))) and is_placed:
            rows.append(row)
    return rows


def _opens_with_name(row: HeaderRow) -> bool:
    parts = parts_of(row.text)
    if not parts or _OTHER_PEOPLE.match(row.text) or cues.is_prose(row.text):
        return False
    has_note = _has_address(row) or TAB in row.text
    # A mark before the words makes them an affiliation, unless they are a list of names.
    return is_name_list(row.text) or (is_name(parts[0]) and not row.text.startswith(TAB) and has_note)


def _follows_label(row: HeaderRow, front: list[HeaderRow]) -> bool:
    index = front.index(row)
    return index > 0 and bool(_OTHER_PEOPLE.match(front[index - 1].text)) and len(front[index - 1].text.split()) < 3


def _has_address(row: HeaderRow) -> bool:
    return bool(cues.INSTITUTION.search(row.text) or cues.PLACE.search(row.text))


def _is_address(row: HeaderRow) -> bool:
    return _has_address(row) and not is_name_list(row.text)


def _is_alike(row: HeaderRow, other: HeaderRow) -> bool:
    return row.font == other.font and abs(row.size - other.size) <= 0.3


def _runs_on(previous: HeaderRow, row: HeaderRow) -> bool:
    """Whether a list of names goes on in the next line, perhaps in the middle of a name."""
    is_under = 0 < row.line.bottom - previous.line.bottom < 2.2 * row.line.size
    last = parts_of(previous.text)[-1:]
    is_listing = len(parts_of(previous.text)) > 1 and not previous.text.endswith(TAB) and not _has_address(previous)
    is_cut = (
        not all(map(is_name, last))
        or previous.text.endswith((".", "-"))
        or not is_name(next(iter(parts_of(row.text)), ""))
    )
    return is_under and is_listing and is_cut


def _parts(rows: list[HeaderRow]) -> list[str]:
    text = rows[0].text if rows else ""
    for previous, row in pairwise(rows):
        if not _runs_on(previous, row):
            text += "\n"
        elif not previous.text.endswith("-"):
            text += " "
        text += row.text
    cells = (cell for line in text.split("\n") for cell in line.split(TAB))
    return [part for cell in cells for part in _before_institution(parts_of(cell))]


def _before_institution(parts: tuple[str, ...]) -> list[str]:
    """What follows an institution is its address."""
    return list(takewhile(lambda part: not cues.INSTITUTION.search(part), parts))
