"""Find where the authors work."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

from pase_crawler.extraction.header import cues
from pase_crawler.extraction.header.authors import Byline
from pase_crawler.extraction.header.names import is_name
from pase_crawler.extraction.header.rows import TAB, HeaderRow, read_row
from pase_crawler.extraction.header.title import Title
from pase_crawler.extraction.paper import Paper
from pase_crawler.extraction.text import join_lines
from pase_crawler.model.similarity import COMMON_WORDS, has_surname, squash
from pase_crawler.pdf.model import Line
from pase_crawler.references.wording import is_list_heading

_MAX_NOTE_LINES = 30
_MARK = r"[|*∗†‡§¶](?: ?\d\d? ?(?=[A-Z]))?|\[[a-z]\]"
_STREET = r"(?:\w+ ){1,2}(?:Street|St|Road|Rd|Avenue|Ave|Drive|Way)\b"
_COUNTRY_AT_END = re.compile(rf", (?:[Tt]he )?(?:{cues.COUNTRIES})(?: \d\d?)?$")
_LISTED_AT_END = re.compile(r"(?i)list of author information|affiliations (?:are listed|appear) (?:at|on)")
_LIST_HEADING = re.compile(r"(?i)(?:authors?.? (?:and )?)?affiliations?|authors?.? (?:details|addresses)")
_SENTENCE_WORD = re.compile(r"\b(?:is|are|was|were|this|that|by|to|with|an?|has|have)\b|\w{4}ed\b")
_LEAD_IN = re.compile(r"(?i)^(?:(?:present |current )?address|affiliations?): ?|^(?:from the|and) ")
_UNPRINTABLE = re.compile(r"[\x00-\x1f]")
_LONGEST = 300
_NOT_ADDRESS = re.compile(r"(?i)\b(?:e-?mail|tel|(?:tele)?phone|fax|correspond\w+|orcid|received|https?|www)\b.*")
_WORKS_AT = re.compile(r"\b(?:is|are|was|were) (?:now |also |currently )?(?:with|at|in) (?:the )?")
_IMPRINT = re.compile(
    r"(?i)\b(?:proceedings|journal|conference|published|supported|funded|funding|edited by|report|issn"
    r"|university press|grants?|thanks?|licen[sc]e|given)\b"
    r"|^(?:c|#|V ?C) |, pp\b|\b(?:springer|elsevier)\b"
)


def find_affiliations(paper: Paper, title: Title, byline: Byline) -> list[str]:
    found = list(_affiliations(byline.front, byline))
    if not found or _LISTED_AT_END.search(paper.layout.pages[title.page].text):
        found = list(_affiliations(_list_at_end(paper), byline)) or found
    if not found:
        page = paper.layout.pages[title.page]
        notes = [
            line for line in page.lines if line.top > 0.6 * page.height and line.size < 0.95 * paper.layout.body_size
        ]
        found = list(_affiliations([read_row(paper, title.page, line) for line in notes[:_MAX_NOTE_LINES]], byline))
    return list({squash(text): text for text in found}.values())


def _list_at_end(paper: Paper) -> list[HeaderRow]:
    """The lines in one type under a heading such as "Author details"."""
    for number, page in enumerate(paper.layout.pages):
        for at, line in enumerate(page.lines):
            if len(line.text) < 30 and line.text[:1] == "A" and _LIST_HEADING.fullmatch(line.text):
                listed = _in_one_type(page.lines[at + 1 : at + _MAX_NOTE_LINES])
                return [read_row(paper, number, each) for each in listed]
    return []


def _in_one_type(lines: Sequence[Line]) -> Iterator[Line]:
    return takewhile(
        lambda line: abs(line.size - lines[0].size) < 0.5 and not line.bold and not is_list_heading(line.text), lines
    )


def _with_bars_for_numbers(text: str) -> str:
    """Put a bar for each affiliation number that is not raised. They must count up from 1."""
    number, start = 1, 0
    while found := re.compile(rf"(?:^|(?<=[ |,;.(]))[(\[]?{number}[.)\]]? ?(?=[^\W\d_a-z])(?!{_STREET})").search(
        text, start
    ):
        if number == 1 and text[: found.start()].rstrip(" (")[-1:] not in ("", "|"):
            break
        text, number, start = f"{text[: found.start()]}|{text[found.end() :]}", number + 1, found.start()
    return text


def _affiliations(rows: list[HeaderRow], byline: Byline) -> Iterator[str]:
    printed = _joined(rows, byline)
    joined = _with_bars_for_numbers(printed)
    # What a raised mark under the byline points to is an affiliation, whatever its words.
    marked = [row.text for row in byline.front if row.text.startswith(TAB) and row.line not in byline.lines]

    def is_marked(text: str) -> bool:
        if any(text in row for row in marked):
            return True
        return joined != printed and ", " in text and bool(re.search(rf"\d\W*{re.escape(text)}", printed))

    for whole in filter(str.strip, re.split(_MARK, joined)):
        for piece in whole.split("; ") if len(whole) > _LONGEST else [whole]:
            text = _trimmed(piece, byline)
            is_affiliation = cues.INSTITUTION.search(text) or (_is_proper_name(text) and is_marked(text))
            if is_affiliation and len(text) < _LONGEST and not _is_sentence(text):
                yield " ".join(_UNPRINTABLE.sub(" ", text).split()).strip(" ,")


def _is_sentence(text: str) -> bool:
    is_notice = _IMPRINT.search(text) or cues.BOILERPLATE.search(text) or cues.OTHER_LABEL.match(text)
    return bool(is_notice) or (cues.is_prose(text) and len(_SENTENCE_WORD.findall(text)) > 1)


def _trimmed(piece: str, byline: Byline) -> str:
    text = _WORKS_AT.split(piece)[-1].lstrip(" ,;:.()").rstrip(" ,;:.(")
    text = text.removesuffix(")") if text.count(")") > text.count("(") else text
    text = re.sub(r"(?<=[a-zA-Z]) \d$", "", text) if _COUNTRY_AT_END.search(text) else text
    text = _LEAD_IN.sub("", text).removesuffix(" and").strip(" ,;–-")
    first, _, rest = text.partition(", ")
    return rest if is_name(first) and any(has_surname(first, name.family) for name in byline.names) else text


def _is_proper_name(text: str) -> bool:
    found = [word for word in text.split() if word.lower() not in COMMON_WORDS]
    return len(text) > 2 and text[0].isupper() and not any(map(str.islower, found)) and "contribut" not in text


def _joined(rows: list[HeaderRow], byline: Byline) -> str:
    """One text, in which a bar stands for each byline, address and gap between lines."""
    lines: list[str] = []
    for previous, row in zip([None, *rows], rows, strict=False):
        text = _NOT_ADDRESS.sub("|", cues.EMAIL.sub("|", row.text) if "@" in row.text else row.text)
        is_next = previous and 0 < row.line.bottom - previous.line.bottom < 1.7 * row.line.size
        if row.line in byline.lines:
            text = _after_names(text, byline)
        elif not previous or not is_next or previous.line in byline.lines or _is_last_line(previous.text):
            text = f"|{text}"
        elif _is_whole(previous, rows) and not text[:1].islower():
            lines[-1] += ","
        lines.append(text)
    return join_lines(lines)


def _is_last_line(text: str) -> bool:
    return bool(_COUNTRY_AT_END.search(text)) or (
        text.endswith(".") and not re.search(r"\b(?:[A-Z]|Univ|Dept?|Inst)\.$", text)
    )


def _after_names(text: str, byline: Byline) -> str:
    ends = (
        text.lower().rfind(name.family.lower()) + len(name.family)
        for name in byline.names
        if name.family.lower() in text.lower()
    )
    return "|" + text[max(ends, default=len(text)) :]


def _is_whole(row: HeaderRow, rows: list[HeaderRow]) -> bool:
    """Whether a line was ended on purpose, as those of an address are, and not by the margin."""
    width = row.line.right - row.line.left
    is_short = width < 250 or width < 0.85 * max(other.line.right - other.line.left for other in rows)
    return is_short and row.text[-1:].isalnum() and not re.search(r"\b(?:of|and|for|[Tt]he|de|in|at)$", row.text)
