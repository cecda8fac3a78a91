"""Find the reference list in a manuscript, whose other paragraphs must not be searched for as titles."""

import re
from itertools import pairwise

from pase_crawler.citations.formats.common.entries import BadFileError
from pase_crawler.citations.formats.plain.evidence import may_need_parsing, reads_as_reference
from pase_crawler.citations.formats.plain.links import links_in
from pase_crawler.references.wording import is_list_heading

_LABEL = re.compile(r"^\s*(?:\[\w{1,12}\]|\(?\d{1,4}[.)]?\s|\d{1,4}\.|[•*#-]+)\s*")
_NEXT_SECTION = re.compile(
    r"(?i)(?:appendi(?:x|ces)|annex|supplementa(?:ry|l)|supporting information|acknowledge?ments?|funding"
    r"|(?:figure|table)s?(?: legends?| captions?| and \w+)?$|legends?|(?:foot|end)?notes$"
    r"|author(?:s'?)? (?:contrib|biog)|about the author|conflicts? of interest|competing interests|declarations?)"
    r"[^.]{0,80}$|(?:fig(?:ure|\.)|table|appendix) [A-Z]?\d{0,2}[.:]"
)
_SMALL_WORD = re.compile(r"\b(?:is|are|was|were|has|have|been|we|that|this|these|which|it|not|be)\b")
_SAMPLE = 12


def reference_list(text: str, *, is_document: bool) -> str:
    """A manuscript with all but its references blanked, so lines keep their numbers. Other text is unchanged."""
    lines = re.split(r"\r\n|\r|\n", text)
    if not (is_document or any(map(_is_prose, lines[:200]))):
        return text
    bare = [_LABEL.sub("", line).strip() for line in lines]
    headings = [at for at, line in enumerate(bare) if is_list_heading(line) and not line.endswith((".", ","))]
    sections = [_section(bare, start + 1, end) for start, end in pairwise([*headings, len(bare)])]
    sections = [section for section in sections if _share_cited(bare[section.start : section.stop]) > 0.2]
    if sections and _share_cited(bare[: sections[0].start - 1]) <= 0.5:
        kept = {at for section in sections for at in section}
    elif not (kept := _without_heading(bare) if is_document or _is_mostly_prose(bare) else set()):
        if _is_mostly_prose(bare):
            raise BadFileError('is running text without a reference list; put the list under a heading "References"')
        return text
    return "\n".join(line if at in kept else "" for at, line in enumerate(lines))


def _without_heading(lines: list[str]) -> set[int]:
    """Among prose only what is surely a reference counts. After it, the list runs from its first reference on."""
    prose = {at for at, line in enumerate(lines) if _is_prose(line)}
    cited = [at for at, line in enumerate(lines) if at not in prose and _is_cited(line)] if prose else []
    last_prose = max(prose, default=0)
    start = next((at for at in cited if at > last_prose), len(lines))
    return {*cited, *_section(lines, start, len(lines))}


def _section(lines: list[str], start: int, end: int) -> range:
    end = next((at for at in range(start, end) if _NEXT_SECTION.match(lines[at]) and not _is_cited(lines[at])), end)
    # What follows under a heading of any other name.
    while end > start and (_is_prose(lines[end - 1]) or not _may_be_cited(lines[end - 1])):
        end -= 1
    return range(start, end)


def _is_cited(line: str) -> bool:
    return bool(links_in(line)) or reads_as_reference(line)


def _may_be_cited(line: str) -> bool:
    return may_need_parsing(line) or bool(re.search(r"\d\.?$", line))


def _share_cited(lines: list[str]) -> float:
    filled = [line for line in lines if line]
    sample = filled[:: len(filled) // _SAMPLE + 1]
    return sum(map(_is_cited, sample)) / max(len(sample), 1)


def _is_prose(line: str) -> bool:
    """Several sentences, with the small words that titles and references have few of."""
    is_long = len(line) > 150 and re.search(r"[a-z)\]]{2}[.?] [A-Z]", line)
    return bool(is_long) and (len(_SMALL_WORD.findall(line)) > 2 or len(line) > 500) and not reads_as_reference(line)


def _is_mostly_prose(lines: list[str]) -> bool:
    return 2 * sum(len(line) for line in lines[:200] if _is_prose(line)) > sum(map(len, lines[:200]))
