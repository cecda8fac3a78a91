"""The lines of a pasted list: how their labels are set apart, and how they are joined again."""

import re
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count

from pase_crawler.references import wording

_NUMBER_STYLES = (
    *wording.NUMBER_STYLES[:-1],
    re.compile(r"(?P<label>#?(?P<number>\d{1,6})(?:[.:]|[,;](?=10\.)| [-–]|\.?\)))(?: |$|(?=10\.\d{4}))"),
    re.compile(r"(?P<label>\[(?P<number>\d{1,6})\]) ?"),
    re.compile(r"(?P<label>(?P<number>\d{1,6}))(?: |$|(?=[A-Z][a-z.]))"),
)
_MARK = re.compile(
    rf"(?P<label>[{wording.BULLETS}·‣] ?|[-*+–>] (?:\[[ xX]\] )?(?![,.(]|\d{{4}}\W |[-–] )"
    r"|\[(?:[^\W\d][^\[\]\s]{0,20} ?\d\d[a-z]?|[^\[\]]{2,60},? \(?\d{4}[a-z]?\)?)\] )"
)
_PREFIXES = frozenset({"self", "non", "well", "two", "three", "high", "low", "large", "long", "real", "cross"})
_MAX_MISSING = 3
# From here on, a number at the start of a line is more likely a year.
_FIRST_YEAR = 1500


@dataclass(frozen=True, slots=True)
class PastedLine:
    number: int
    text: str
    indent: int = 0
    after_blank: bool = False
    opens_page: bool = False
    label: str = ""


def lines_of(rows: Sequence[str], first_number: int) -> list[PastedLine]:
    lines: list[PastedLine] = []
    after_blank = opens_page = False
    for number, row in enumerate(rows, first_number):
        opens_page |= "\f" in row
        row = re.sub("[\f\ufeff\u200b]", "", row).expandtabs(4)
        text = " ".join(row.split())
        if not text:
            after_blank = True
        elif not text.startswith("# ") and text != "#":
            indent = len(row) - len(row.lstrip())
            lines += [PastedLine(number, part, indent, after_blank, opens_page) for part in _run_on_entries(text)]
            after_blank = opens_page = False
    return lines


def _run_on_entries(text: str) -> Iterator[str]:
    """Some viewers copy a whole numbered list as one line."""
    start = 0
    if first := re.match(r"\[(\d{1,4})\] |(\d{1,3})\. ", text):
        for number in count(int(first[1] or first[2]) + 1):
            label = f" [{number}] " if first[1] else f". {number}. "
            at = text.find(label, start)
            following = text[at + len(label) :][:200]
            if at <= 0 or not (wording.starts_with_name(following) and wording.may_be_reference(text[start:at])):
                break
            cut = at + label.index(" ")
            yield text[start:cut]
            start = cut + 1
    yield text[start:]


def with_labels(lines: list[PastedLine]) -> list[PastedLine]:
    """Set list numbers and bullets apart. A number counts only in a series, since a title may start with one."""
    labels = max((_series(lines, style) for style in _NUMBER_STYLES), key=len)
    if len(labels) < 2 and not (0 in labels and _stands_alone(labels[0])):
        labels = {}
    marks = {at: found for at, line in enumerate(lines) if (found := _MARK.match(line.text))}
    if len(marks) > len(labels):
        labels = marks | labels
    return [
        replace(line, label=labels[at]["label"], text=line.text[labels[at].end() :]) if at in labels else line
        for at, line in enumerate(lines)
    ]


def _stands_alone(label: re.Match[str]) -> bool:
    is_first = re.fullmatch(r"\[\d+\]|\(?1[.):]", label["label"])
    return bool(is_first) or wording.is_surely_reference(label.string[label.end() :][:2000])


def _series(lines: list[PastedLine], style: re.Pattern[str]) -> dict[int, re.Match[str]]:
    """The labels in one style that count upwards, by the place of their line."""
    found = [(at, label) for at, line in enumerate(lines) if (label := style.match(line.text))]
    is_bare = style is _NUMBER_STYLES[-1]
    is_bracketed = bool(style.match("[1]"))
    labelled_lines = sum(label.end() < len(label.string) for _, label in found)
    is_on_every_line = not is_bare and len(lines) > 1 and labelled_lines > 0.9 * len(lines)
    # Brackets leave no doubt, nor does a label on every line: a selection from a longer list has gaps.
    if is_bracketed or is_on_every_line:
        return {at: label for at, label in found if int(label["number"]) < _FIRST_YEAR or len(found) > 100}
    longest_step = 1 if is_bare else 1 + _MAX_MISSING
    series: dict[int, re.Match[str]] = {}
    last = 0
    for index, (at, label) in enumerate(found):
        number = int(label["number"])
        later = [int(one["number"]) for place, one in found[index + 1 : index + 5] if place - at < 40]
        if series and last < number <= last + longest_step:
            # A page number that wraps can look like the next label, so of rivals the one before a name wins.
            has_name = wording.starts_with_name(lines[at].text[label.end() :])
            is_label = last + 1 not in later[:2] or (number == last + 1 and has_name)
        else:
            may_start = number == 1 or (not is_bare and number < _FIRST_YEAR and last + 1 not in later)
            is_label = may_start and (number + 1 in later or (at == 0 and not is_bare))
        if is_label:
            series[at], last = label, number
    return {} if is_bare and len(series) < max(len(lines) / 12, 2) else series


def words_of(lines: Iterable[PastedLine]) -> set[str]:
    return {word for line in lines for word in re.findall(r"\w+(?:-\w+)?", line.text.lower())}


def joined(lines: Sequence[PastedLine], words: Container[str]) -> str:
    """`words` are those of the whole list, by which a hyphen at a line's end is judged.

    Unlike a PDF's text, which `extraction.text` joins, a pasted list has soft hyphens, and too few words to tell
    each compound, so common prefixes keep their hyphen.
    """
    text = lines[0].text
    for line in lines[1:]:
        head, tail = text[-300:].rpartition(" ")[2], re.split(r"\W", line.text, maxsplit=1)[0]
        if not re.search(r"\w[-‐–\xad]$", head):
            text = f"{text} {line.text}".strip()
        else:
            text = (text if _keeps_hyphen(head, tail, words) else text[:-1]) + line.text
    return text


def _keeps_hyphen(head: str, tail: str, words: Container[str]) -> bool:
    stem = head[:-1].lower().lstrip('(“"')
    if "/" in head or head[-1] == "–" or not (stem[-1].isalpha() and (tail[:1].islower() or (head + tail).isupper())):
        return head[-1] != "\xad"
    is_compound = "-" in stem or f"{stem}-{tail.lower()}" in words or stem in _PREFIXES
    return is_compound and stem + tail.lower() not in words and head[-1] != "\xad"
