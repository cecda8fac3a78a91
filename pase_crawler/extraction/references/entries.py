"""Make an entry from the rows between its start and the next, among which floats and footers may lie."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from pase_crawler.extraction.layout import Layout
from pase_crawler.extraction.references.rows import ListRow, blocks, is_under
from pase_crawler.references.wording import CAPTION, CLOSING_HEADING, IMPRINT, is_prose

_MAX_ROWS = 120
_FIRST_LABEL = re.compile(r"(?:\[1\]|1\.) [A-Z]")


class PrintedReference(NamedTuple):
    label: str | None
    text: str
    page: int
    last_place: int


def make_entry(
    rows: Sequence[ListRow], label: re.Pattern[str], usual_step: float, layout: Layout, is_doubtful: bool
) -> PrintedReference:
    """`is_doubtful` says that the rows may run on into other text, as those of a list's last entry do."""
    own = _own_rows(rows, usual_step, is_doubtful)
    text = " ".join(layout.join(row.line for row in own).split())
    found = label.match(text)
    return PrintedReference(
        found["label"] if found else None, text[found.end() if found else 0 :], own[0].page, own[-1].place
    )


def _own_rows(rows: Sequence[ListRow], usual_step: float, is_doubtful: bool) -> list[ListRow]:
    own, *others = blocks(rows, 1.7 * usual_step)
    for block, following in zip(others, [*others[1:], []], strict=False):
        if not _is_running_head(block, following) and _goes_on(own, block, is_doubtful):
            own += block
    ends = (at for at, row in enumerate(own) if at and (IMPRINT.match(row.text) or CLOSING_HEADING.match(row.text)))
    return own[: next(ends, _MAX_ROWS)]


def _is_running_head(block: list[ListRow], following: list[ListRow]) -> bool:
    """Whether a row stands alone above the column, as does a running head that is on too few pages to recur."""
    if len(block) > 1 or not following or following[0].page != block[0].page:
        return False
    return following[0].line.top > block[0].line.bottom and not re.search(r"\d\W*$", block[0].text)


def _goes_on(own: list[ListRow], block: list[ListRow], is_doubtful: bool) -> bool:
    """Whether a block in another column is the rest of the entry."""
    text = " ".join(row.text for row in block)
    if is_under(block[0], own[-1]) or block[0].page > own[-1].page + 3:
        return False
    if CAPTION.match(text) or _FIRST_LABEL.match(text) or is_prose(text) or _is_tabular(block):
        return False
    is_finished = own[-1].text[-1] in ".)]0123456789" and re.search(r"\d{4}", " ".join(row.text for row in own))
    is_tail = len(block) < 4 and re.search(r"\d{2}|https?:", text) and block[0].place == own[-1].place + 1
    may_be_rest = not is_finished and len(block) < 6 and not block[0].line.bold
    return not is_doubtful or bool(is_tail) or may_be_rest


def _is_tabular(block: list[ListRow]) -> bool:
    words = [word for row in block for word in row.text.split()]
    return len(block) > 2 and sum(not word[0].isalpha() for word in words) > 0.6 * len(words)
