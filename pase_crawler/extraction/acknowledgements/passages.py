"""Find where a paper gives thanks: a section, a labelled paragraph, or a note on the first pages."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from pase_crawler.extraction.layout import Layout, Paragraph
from pase_crawler.extraction.paper import Paper
from pase_crawler.extraction.text import join_lines

_NAME = r"(?:acknowledge?ments?|danksagung|remerciements|agradecimi?entos|ringraziamenti)"
_HEADING = re.compile(rf"{_NAME}\b|.{{0,30}} and {_NAME}$", re.IGNORECASE)
_LABEL = re.compile(rf"\W?(?:\d+\.? )?(?=[A-Z])(?i:{_NAME})\b[\s.:—–-]*")
_THANKS = re.compile(
    r"\b(?:(?:We|I|The authors?) (?:also |would like to |wish to |gratefully )?(?:thanks?|acknowledges?"
    r"|a(?:re|m) grateful)"
    r"|This (?:work|research|study|project) (?:was|is|has been) (?:\w+ )?(?:supported|funded))\b"
)
_FUNDING = (
    r"(?:(?:sources? of |research )?funding(?: (?:information|statement|sources?|details|and \w+))?"
    r"|financial (?:support|source|disclosure)s?(?: and sponsorship)?|grant (?:information|support|sponsors?)"
    r"|sources? of support|financement|financiaci[oó]n|financiamento|finanziamento|förderung)"
)
_FUNDING_HEADING = re.compile(rf"{_FUNDING}\W*$", re.IGNORECASE)
# A label may run into its paragraph with nothing but a change of type.
_ANY_LABEL = re.compile(rf"\W?(?:\d+\.? )?(?=[A-Z])(?i:({_FUNDING})|{_NAME})(?: ?[.:—–-] ?|$| (?=[A-Z]))")
_NEXT_LABEL = re.compile(
    r"(?i:competing (?:financial )?interests?|conflicts? of interests?|author(?:s|s?['’]s?)? contributions?"
    r"|data availability|availability of data|disclosures?|declarations?|copyright|references|received|citation"
    r"|key ?words|correspondence|(?:handling |academic )?editor|abbreviations|supplementary \w+|open access"
    r"|publisher['’]s note)(?: ?[:.]|$| [A-Z\d])|©"
)
_NOTE_MARK = re.compile(r"[*∗†‡§¶⋆★☆]")
_NOTE_WORDS = (
    "upport",
    "fund",
    "Fund",
    "financ",
    "ponsor",
    "hank",
    "grateful",
    "rant",
    "cknowl",
    "gradec",
    "emerci",
)
_MOST_PARAGRAPHS = 12


class Kind(Enum):
    THANKS = auto()
    FUNDING = auto()
    NOTE = auto()
    """Small print, of which only some sentences give thanks."""


class Passage(NamedTuple):
    kind: Kind
    text: str


def acknowledgements_of(paper: Paper) -> str | None:
    sections = (section["text"] for section in paper.fields["sections"] if _HEADING.match(section["title"]))
    text = next(filter(None, sections), None) or _labelled(paper) or _note(paper)
    return text and " ".join(text.split())


def passages_of(paper: Paper) -> Iterator[Passage]:
    """The passages that may thank someone or name a funder. They may overlap."""
    for section in paper.fields["sections"]:
        if _FUNDING_HEADING.match(section["title"]):
            yield Passage(Kind.FUNDING, _before_next_label(section["text"]))
        elif _HEADING.match(section["title"]):
            yield Passage(Kind.THANKS, _before_next_label(section["text"]))
    layout = paper.layout
    for index, paragraph in enumerate(layout.paragraphs):
        for row, line in enumerate(paragraph.lines):
            if label := _ANY_LABEL.match(line.text):
                text = _NOTE_MARK.split(_running_text(layout, index, row, goes_on=True)[label.end() :])[0]
                if ". . ." not in text and "...." not in text:
                    yield Passage(Kind.FUNDING if label[1] else Kind.THANKS, text)
        if paragraph.page < 2 and _is_note(paragraph, layout):
            yield Passage(Kind.NOTE, _running_text(layout, index, 0))


def _is_note(paragraph: Paragraph, layout: Layout) -> bool:
    is_set_apart = paragraph.size < layout.body_size or _NOTE_MARK.match(paragraph.text)
    return bool(is_set_apart or _THANKS.match(paragraph.text.lstrip("0123456789 "))) and _has_cue(paragraph.text)


def _has_cue(text: str) -> bool:
    return any(word in text for word in _NOTE_WORDS)


def _before_next_label(text: str) -> str:
    """The text up to a label such as "Competing interests:", which is not found as a section heading."""
    paragraphs = text.split("\n\n")
    return "\n".join(paragraphs[: next((at for at, each in enumerate(paragraphs) if _NEXT_LABEL.match(each)), None)])


def _running_text(layout: Layout, index: int, row: int, *, goes_on: bool = False) -> str:
    """From that line to the end of its paragraph, and on through those that finish its last sentence.

    With `goes_on`, later paragraphs in the same type belong to it while they speak of thanks or money.
    """
    first = layout.paragraphs[index]
    lines = first.lines[row:]
    labels = (at for at, line in enumerate(lines) if at and _NEXT_LABEL.match(line.text))
    end = next(labels, None) if goes_on else None
    text, size = layout.join(lines[:end]), None if _ANY_LABEL.fullmatch(first.text) else first.size
    for following in layout.paragraphs[index + 1 : index + _MOST_PARAGRAPHS]:
        is_finished = size and text.rstrip(")").endswith((".", "!")) and not text.endswith(("No.", "no.", "Dr."))
        if end or (is_finished and not (goes_on and _has_cue(following.text))):
            break
        if any(label.match(following.text) for label in (_NEXT_LABEL, _NOTE_MARK, _ANY_LABEL)):
            break
        if size and abs(following.size - size) > 0.06 * size:
            break
        text, size = join_lines([text, following.text]), following.size
    return text


def _labelled(paper: Paper) -> str | None:
    paragraphs = paper.layout.paragraphs
    for index, paragraph in enumerate(paragraphs):
        for row, line in enumerate(paragraph.lines):
            if label := _LABEL.match(line.text):
                text = paper.layout.join(paragraph.lines[row:])[label.end() :]
                text = text or "".join(following.text for following in paragraphs[index + 1 : index + 2])
                # A line of the table of contents has the label too.
                if len(text.split()) > 4 and ". . ." not in text and "...." not in text:
                    return text
    return None


def _note(paper: Paper) -> str | None:
    notes = (each for each in paper.layout.paragraphs if each.page < 2 and each.size < paper.layout.body_size)
    for note in notes:
        if thanks := _THANKS.search(note.text):
            return note.text[thanks.start() :]
    return None
