"""Write a paper as Markdown or as plain text."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from pase_crawler.library.reading.full_text import FULL_TEXT_FORMAT, FullText

# Only what could be read as markup is escaped, so that "[12]", "p < 0.05" and "snake_case" stay as they are.
_MARKUP = re.compile(
    r"""[\\`*|~$^{] | <(?!\ ) | &(?=\#?\w+;) | (?<![^\W_])_ | _(?![^\W_]) | (?<=\])\( | \[(?=[\[@])
    | ^[-+=>:\#] | ^\[(?=.*\]:) | \#$""",
    re.VERBOSE,
)
_LIST_NUMBER = re.compile(r"^(\d+)([.)])(?= |$)")
# YAML refuses the last of these, and a viewer that knows no front matter would make HTML or a link of the first.
_UNSAFE_IN_YAML = re.compile(r"<|(?<=\])\(|[\x7f-\x9f\u2028\u2029\ufeff]")
_DEEPEST_HEADING = 6


class _Heading(NamedTuple):
    level: int
    text: str


_Cells = list[list[str]]
_Block = _Heading | str | _Cells


def markdown(papers: Iterable[FullText]) -> Iterator[str]:
    for index, paper in enumerate(papers):
        front = "".join(f"{name}: {_yaml(value)}\n" for name, value in _fields(paper).items())
        yield "\n" * bool(index) + "\n\n".join([f"---\n{front}---", *map(_as_markdown, _blocks(paper))]) + "\n"


def plain_text(papers: Iterable[FullText]) -> Iterator[str]:
    for index, paper in enumerate(papers):
        values = {name: "; ".join(each) if isinstance(each, list) else each for name, each in _fields(paper).items()}
        head = "\n".join(f"{name}: {_one_line(str(value))}" for name, value in values.items())
        yield "\f\n" * bool(index) + "\n\n".join([head, *map(_as_text, _blocks(paper))]) + "\n"


def _fields(paper: FullText) -> dict[str, Any]:
    fields = paper.description | paper.provenance | {"format": FULL_TEXT_FORMAT}
    return {name: value for name, value in fields.items() if value}


def _blocks(paper: FullText) -> Iterator[_Block]:
    yield _Heading(1, paper.record.title or "(no title)")
    yield from _under("Abstract", [paper.record.abstract])
    for section in paper.sections:
        # Without a heading of its own, the text would pass for more of the abstract.
        level = section.level or 1 + (section.number or "").count(".")
        yield _Heading(min(1 + level, _DEEPEST_HEADING), section.heading or "Text")
        yield from section.paragraphs
    yield from _under("Acknowledgements", [paper.acknowledgements])
    yield from _under(
        "Figures and tables", [block for part in paper.floats for block in (part.labelled_caption, part.cells)]
    )
    yield from _under("References", map(_reference, paper.references))


def _under(heading: str, blocks: Iterable[_Block | None]) -> list[_Block]:
    present = [block for block in blocks if block]
    return [_Heading(2, heading), *present] if present else []


def _reference(reference: dict[str, Any]) -> str:
    return f"{reference.get('label') or ''} {reference['text']}"


def _as_markdown(block: _Block) -> str:
    if isinstance(block, _Heading):
        return f"{'#' * block.level} {_escaped(block.text)}"
    if isinstance(block, str):
        return _escaped(block)
    # Cells beyond the first row's would not be shown.
    width = max(map(len, block))
    rows = [[*map(_escaped, row), *[""] * (width - len(row))] for row in block]
    return "\n".join(f"| {' | '.join(row)} |" for row in (rows[0], ["---"] * width, *rows[1:]))


def _as_text(block: _Block) -> str:
    if isinstance(block, list):
        return "\n".join("\t".join(map(_one_line, row)) for row in block)
    return _one_line(block if isinstance(block, str) else block.text)


def _escaped(text: str) -> str:
    return _LIST_NUMBER.sub(r"\1\\\2", _MARKUP.sub(r"\\\g<0>", _one_line(text)))


def _yaml(value: object) -> str:
    """JSON is YAML too."""
    return _UNSAFE_IN_YAML.sub(lambda sign: f"\\u{ord(sign[0]):04x}", json.dumps(value, ensure_ascii=False))


def _one_line(text: str) -> str:
    return " ".join(text.split())
