"""Group the lines of a pasted reference list. The wording suggests where entries start, and layout adds its vote."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from pase_crawler.citations.formats.plain.evidence import reads_as_reference
from pase_crawler.citations.formats.plain.lines import PastedLine
from pase_crawler.citations.formats.plain.links import links_in
from pase_crawler.references import wording

_DATE = re.compile(r"(?<![\d/])(?<!\d\.)(?:1[5-9]|20)\d\d(?![\d/]|\.\d\d)|n\.d\.|in press|forthcoming|arXiv")
_LINK = re.compile(r"https?:|www\.|\b10\.\d{4,9}/")
_LINK_AT_END = re.compile(rf"(?:{_LINK.pattern})\S*$")
_FIRM_END = re.compile(
    rf"\.$|(?<!\d{{4}})[–-]\d+$|\d[:,] ?e?\d+(?:[–-]\d+)?$|\d \(\d{{4}}\)$|\]$"
    rf"|{_LINK.pattern}|arXiv|\. [A-Z][^,:.]+[,:] [A-Z][^.]+$"
)
_NUMBERS_AT_END = re.compile(r"(?:\d[a-z]?\)?|\])\.?$")
_DATE_AFTER_NAMES = re.compile(r"\D{3,200}[ (](?:1[5-9]|20)\d\d[a-z]?(?:\)[.,:]?|[.:])(?= [^\d\s]|$)")
_ONLY_NAMES_AND_DATE = re.compile(r"[^\d:“\"]{3,2000}(?: \(|\.,? )(?:1[5-9]|20)\d\d[a-z]?\)?[.,:]?")
_PERSON = re.compile(r"[^.]{0,30}?(?:\b[A-Z]\.|\w,? [A-Z]{1,3}[,.:; ]|\bet al\b)|[\w'’-]+, [A-Z]\w+(?: \w+)?[.,] \S")
_TAIL = re.compile(
    r"(?i:(?:doi|url|pmid|pmcid|isbn|issn|epub|arxiv)\b|https?:|www\.|(?:pp|vol)\.|retrieved (?:from|on|\w+ \d)"
    r"|accessed\b|available (?:at|from|online))|In:? [A-Z]|[(\[\d]"
)
_SAMPLE_ENTRIES = 60
_MAX_LINES = 400
_MAX_WIDTH = 200
_INDENT_VOTE, _BLANK_LINE_VOTE = 7, 5
# Only so much of an entry is searched for how it ends.
_END = 300


def is_wrapped(lines: Sequence[PastedLine]) -> bool:
    """Whether references go on over several lines: a good share of those near the start are whole only so."""
    broken = whole = 0
    for at in [at for at, line in enumerate(lines) if line.label or wording.starts_with_name(line.text)][
        :_SAMPLE_ENTRIES
    ]:
        if _is_full(lines, at) and _goes_on(lines[at : at + 10]):
            broken += 1
        else:
            whole += reads_as_reference(lines[at].text)
    return broken > whole / 4


def _is_full(lines: Sequence[PastedLine], at: int) -> bool:
    """A line that wrapped is about as long as the longest near it, leaving aside an address or a running head."""
    near = sorted(len(line.text) for line in lines[max(at - 15, 0) : at + 15])
    return not lines[at].text or 0.7 * near[-1 - len(near) // 12] <= len(lines[at].text) < _MAX_WIDTH


def _goes_on(lines: Sequence[PastedLine]) -> bool:
    text = lines[0].text
    for last, line in pairwise(lines):
        has_name = wording.starts_with_name(line.text)
        is_tail = (
            not has_name and re.search(r"[\d)] ?[,:;–-] ?\d|\d\.$|\w\. .*\.$", line.text) and not links_in(line.text)
        )
        is_in_names = wording.is_unfinished(last.text) and not _DATE.search(text)
        is_other = line.label or (has_name and not is_in_names and reads_as_reference(line.text))
        if is_other or (_is_complete(text) and not is_tail and line.indent <= lines[0].indent):
            return False
        if last.text and len(last.text) < 0.7 * max(len(line.text), len(lines[0].text)):
            return False
        text = f"{text} {line.text}".strip()
        if _is_complete(text) and ends_firmly(text) and reads_as_reference(text):
            return True
    return False


def ends_firmly(text: str) -> bool:
    """Whether the text ends as a reference does. A bare title in a list of titles does not."""
    return bool(_FIRM_END.search(text[-_END:]))


def _is_closed(text: str) -> bool:
    has_ending = text.endswith((".", ")", "]", *"0123456789")) or bool(_LINK_AT_END.search(text[-_END:]))
    return has_ending and not wording.is_unfinished(text)


def _is_complete(text: str) -> bool:
    return _is_closed(text) and bool(_DATE.search(text))


class _Signs(NamedTuple):
    """What the rest of the list says of one line."""

    vote: float
    """Of the indents and blank lines: above 0 for the start of an entry, below for its rest."""
    follows_short_line: bool
    is_between_labels: bool
    has_links: bool
    has_link_lines: bool


def group_lines(lines: Sequence[PastedLine], wrapped: bool) -> list[list[PastedLine]]:
    groups: list[list[PastedLine]] = []
    text = ""
    for line, signs in zip(lines, _signs(lines), strict=True):
        if not groups or line.label or len(groups[-1]) > _MAX_LINES:
            is_start = True
        elif not text or _is_other_link(text, line):
            is_start = bool(text)
        elif wrapped:
            is_start = _starts_entry(text, line, signs)
        else:
            is_start = not _is_rest_of(groups[-1][0], line, signs) and not _completes(text, line, signs)
        if is_start:
            groups.append([])
        groups[-1].append(line)
        text = line.text if is_start else f"{text} {line.text}".strip()
    return groups


def _signs(lines: Sequence[PastedLine]) -> Iterator[_Signs]:
    labelled = [at for at, line in enumerate(lines) if line.label]
    is_numbered = labelled and labelled[-1] - labelled[0] < 12 * len(labelled)
    between_labels = range(labelled[0], labelled[-1]) if is_numbered else range(0)
    dated = [at for at, line in enumerate(lines) if _DATE.search(line.text) and not links_in(line.text)]
    has_links = sum(bool(_LINK.search(line.text)) for line in lines) > 0.3 * len(dated)
    # Some styles give every reference's link a line of its own.
    below = [lines[at + 1].text for at in dated if at + 1 < len(lines)]
    has_link_lines = sum(text[:3].lower() in ("htt", "doi") for text in below) > max(0.8 * len(dated), 1)
    for at, (vote, is_short) in enumerate(zip(_layout_votes(lines), [True, *_ends_short(lines)], strict=False)):
        yield _Signs(vote, is_short, at in between_labels, has_links, has_link_lines)


def _starts_entry(text: str, line: PastedLine, signs: _Signs) -> bool:
    score = _opening(line.text, signs.has_links) + _ending(text, line.text) + signs.vote
    score += 3.2 if signs.follows_short_line else -0.4
    if signs.is_between_labels:
        return line.after_blank and score > 4
    return score > 0


def _is_other_link(text: str, line: PastedLine) -> bool:
    """A link is a work of its own after another one, or after a reference that has a different DOI."""
    if not links_in(line.text) or text.endswith(("-", "/")):
        return False
    has_other_doi = all(re.search(r"\b10\.\d{4,9}/\S", one) for one in (text, line.text))
    return bool(links_in(text)) or (has_other_doi and line.text.lower().rstrip(".")[-8:] not in text.lower())


def _is_rest_of(head: PastedLine, line: PastedLine, signs: _Signs) -> bool:
    """In a list with one entry a line, only the layout can show that a line continues the one before."""
    if line.after_blank or links_in(head.text):
        return False
    if head.label and line.indent > head.indent:
        return True
    is_lower = line.text[0].islower() and not head.text[:1].islower()
    if signs.is_between_labels and (is_lower or _TAIL.match(line.text)):
        return True
    return (signs.vote < 0 or signs.has_link_lines) and bool(links_in(line.text))


def _completes(text: str, line: PastedLine, signs: _Signs) -> bool:
    """Where most references fit on a line, the few longer ones still wrap."""
    if line.after_blank or not _PERSON.match(text):
        return False
    if signs.is_between_labels or signs.vote < 0:
        return not _is_complete(text) or not (line.text[0].isalpha() or links_in(line.text))
    is_numbers = re.search(r"\d\W{0,2}$", line.text) and len(re.findall(r"[^\W\d]{2,}", line.text)) < 3
    return wording.is_unfinished(text) and bool(is_numbers) and _opening(line.text, has_links=False) < 1


def _ends_short(lines: Sequence[PastedLine]) -> list[bool]:
    """Whether the next line's first word would have fitted on each line. Near lines tell how wide a full one is."""
    lengths = [len(line.label + line.text) for line in lines]
    short = []
    for at, following in enumerate(lines[1:]):
        near = sorted(lengths[max(at - 15, 0) : at + 15])
        short.append(lengths[at] + len(following.text.partition(" ")[0]) < 0.82 * near[len(near) * 4 // 5])
    return short


def _opening(text: str, has_links: bool) -> float:
    """How much a line reads as the start of an entry. This and the other scores add up to more than 0 at one."""
    if wording.SAME_AUTHORS.match(text) and text[0] != ",":
        return 3
    if wording.starts_with_name(text):
        date = _DATE_AFTER_NAMES.match(text)
        is_dated = date and (date.end() < len(text) or "(" in text)
        return (1.5 if _PERSON.match(text) else 0) + (1.5 if is_dated else 0)
    if text[0].isdigit() and not has_links and links_in(text):
        return 1.5
    if _TAIL.match(text):
        return -5 if has_links and not text[0].isdigit() else -3
    return -3 if text[0].islower() else -1.5


def _ending(text: str, following: str) -> float:
    """How much the entry so far reads as finished."""
    end = text[-_END:]
    if _LINK_AT_END.search(end):
        if wording.starts_with_name(following):
            return 1
        return -3 if end.endswith(("-", "/", "_")) else -1
    if not _DATE.search(text):
        return -5 if wording.is_unfinished(end) else -3 if wording.starts_with_name(text) else -1
    if _ONLY_NAMES_AND_DATE.fullmatch(text) and not re.search(r" (?!and|van|von|de[rnl])[a-z]{3}", text):
        return -2
    if _NUMBERS_AT_END.search(end):
        return 1
    if wording.is_unfinished(end):
        return -5
    # After a title's full stop, a journal such as "J. Sample Res." reads as a name.
    is_journal = re.match(r"(?:[A-Z][a-z]{0,15}\.? ){2,6}\d{1,3}[,:( ]", following)
    return -2 if is_journal or end[-1] != "." else 0.3


def _layout_votes(lines: Sequence[PastedLine]) -> list[float]:
    """What the indents and blank lines say of each line, if they agree with the wording on the whole."""
    reads_as_start = [
        not at or bool(line.label) or (wording.starts_with_name(line.text) and _is_closed(lines[at - 1].text))
        for at, line in enumerate(lines)
    ]
    indented = _indented(lines)
    hanging = [None if sign is None else not sign for sign in indented]
    spaced = [None if line.opens_page else line.after_blank or not at for at, line in enumerate(lines)]

    def agreement(signs: Sequence[bool | None]) -> float:
        """A smoothed F1 of these signs against the wording."""
        told = [(sign, reads) for sign, reads in zip(signs, reads_as_start, strict=True) if sign is not None]
        return 2 * sum(sign and reads for sign, reads in told) / (0.5 + sum(sign + reads for sign, reads in told))

    # With a blank line after every line, or after none, they say nothing.
    is_parted = any(spaced[1:]) and spaced.count(False) > len(lines) / 10
    ways = [(max(hanging, indented, key=agreement), _INDENT_VOTE)]
    if is_parted:
        ways.append((spaced, _BLANK_LINE_VOTE))
    ways = [(signs, weight) for signs, weight in ways if agreement(signs) > 0.55]
    return [
        sum(weight if signs[at] else -weight for signs, weight in ways if signs[at] is not None)
        for at in range(len(lines))
    ]


def _indented(lines: Sequence[PastedLine]) -> list[bool | None]:
    """Each page has a margin of its own. Where nearly all its lines are flush, they tell nothing."""
    signs: list[bool | None] = []
    starts = [at for at, line in enumerate(lines) if line.opens_page or not at]
    for start, end in pairwise([*starts, len(lines)]):
        indents = [line.indent for line in lines[start:end]]
        margin = min(indents)
        is_telling = indents.count(margin) < len(indents) * 7 / 8
        signs += [indent > margin if is_telling else None for indent in indents]
    return signs
