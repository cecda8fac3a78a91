"""The acknowledgements: a section, a labelled paragraph, or a note of thanks on the first pages."""

import re
from typing import Any

from pase_crawler.extraction.paper import Paper

NEEDS = ("sections",)
_NAME = r"(?:acknowledge?ments?|danksagung|remerciements|agradecimi?entos|ringraziamenti)"
_HEADING = re.compile(rf"{_NAME}\b|.{{0,30}} and {_NAME}$", re.IGNORECASE)
_LABEL = re.compile(rf"\W?(?:\d+\.? )?(?=[A-Z])(?i:{_NAME})\b[\s.:—–-]*")
_THANKS = re.compile(
    r"\b(?:(?:We|I|The authors?) (?:also |would like to |wish to |gratefully )?(?:thanks?|acknowledges?"
    r"|a(?:re|m) grateful)"
    r"|This (?:work|research|study|project) (?:was|is|has been) (?:\w+ )?(?:supported|funded))\b"
)


def extract(paper: Paper) -> dict[str, Any]:
    sections = (section["text"] for section in paper.fields["sections"] if _HEADING.match(section["title"]))
    text = next(filter(None, sections), None) or _labelled(paper) or _note(paper)
    return {"acknowledgements": text and " ".join(text.split())}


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
