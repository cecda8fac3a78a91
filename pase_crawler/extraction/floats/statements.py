"""Recognise pseudo-code by the wording of its lines."""

import re
from collections.abc import Sequence
from functools import lru_cache

from pase_crawler.pdf.model import Line

_NAMES_ALGORITHM = re.compile(r"(?i)algorit|pseudo-? ?code|procedure|routine")
_NUMBERING = re.compile(r"(?:(?:\d{1,2}(?:\.\d{1,2}){0,3}[:.)]?|\(?(?:[a-z]|[ivx]{1,4}|\d{1,2})[.)]|[•–∗·-]) ){1,2}")
_STEP_NUMBER = re.compile(r"(?:Step )?(\d{1,3})[:.)]?(?: |$)")
_HEAD = re.compile(r"(?i:inputs?|outputs?|require|ensure|initiali[sz](?:e|ation)|eingabe|ausgabe) ?:")
_DECLARATION = re.compile(r"(?i)(?:procedure|function|algorithm) [\w-]{1,40} ?\(|step \d{1,2}\b")
_CONTROL = (
    r"(?:for|foreach|forall|while)\b.{1,90}\bdo:?$|(?:else ?)?if\b.{1,90}\bthen:?$"
    r"|for \w{1,3} ?(?:=|←|:=|∈) ?\S.{0,30}$"
    r"|(?:end ?(?:if|for|while|procedure|function|loop)?|else|repeat|loop|begin)[;:.]?$|(?-i:until|[Rr]eturn) .{1,40}$"
)
# Proofs have such lines too, but theirs end in a word: "For all x we have:".
_BLOCK_START = r"(?:for|while|if) .{1,70}(?-i:(?<![a-z]{3})):$"
_CONTROL_FLOW = re.compile(f"{_HEAD.pattern}|{_CONTROL}|{_BLOCK_START}", re.IGNORECASE)
_ASSIGNMENT = re.compile(r"^.{1,30}(?:←|:=|⟵)")
_COMMAND = re.compile(
    r"(?i)(?:set|let|initiali[sz]e|compute|update|choose|select|construct|repeat|output|return|predict|receive|add"
    r"|remove|insert|go ?to|for|if|while|sample|draw|find)\b"
)
_SOURCE_CODE = re.compile(r"[{}]$|\+\+|==|&&|^(?:def|import|int|void|public|#include|>>>) |\w\.\w+\(")
_TYPEWRITER = re.compile(r"(?i)mono(?!type)|courier|cmtt|sftt|txtt|t1xtt|consol|menlo|nimbusmon|lucidacon|typewriter")
_MIN_LINES = 4


def _statement(line: Line) -> str:
    found = _NUMBERING.match(line.text)
    return line.text[found.end() :] if found else line.text


def code_weight(line: Line) -> float:
    """How surely the line is one of pseudo-code."""
    text = _statement(line)
    if _CONTROL_FLOW.match(text) or (_ASSIGNMENT.match(text) and ":=" not in text):
        return 1
    if _ASSIGNMENT.match(text) and line.text[0].isdigit():
        return 0.5
    return 0.5 if _DECLARATION.match(text) or (text != line.text and _COMMAND.match(text)) else 0


def _has_flow(lines: Sequence[Line]) -> bool:
    """Whether there is an input, a loop or a branch. Lists of definitions or of lab steps have none."""
    return any(_CONTROL_FLOW.match(_statement(line)) for line in lines)


def is_typewritten(line: Line) -> bool:
    return _is_typewriter(line.font)


@lru_cache(maxsize=1024)
def _is_typewriter(font: str) -> bool:
    return bool(_TYPEWRITER.search(font))


def _is_source_code(lines: Sequence[Line]) -> bool:
    """In a typewriter font, only the marks that programming languages lack show pseudo-code."""
    statements = [_statement(line) for line in lines]
    if 2 * sum(map(is_typewritten, lines)) > len(lines):
        return not any(_HEAD.match(text) or _ASSIGNMENT.match(text) for text in statements)
    return sum(bool(_SOURCE_CODE.search(text)) for text in statements) >= 0.15 * len(lines)


def is_pseudocode(lines: Sequence[Line]) -> bool:
    weight = sum(map(code_weight, lines))
    is_dense = len(lines) >= _MIN_LINES and weight >= max(3, 0.2 * len(lines))
    return is_dense and _has_flow(lines) and not _is_source_code(lines)


def shows_algorithm(caption: str, lines: Sequence[Line]) -> bool:
    """Whether a figure or a table is pseudo-code. A caption that says so lowers the bar."""
    if not _NAMES_ALGORITHM.search(caption[:150]):
        return is_pseudocode(lines)
    weight = sum(code_weight(line) or (0.5 if _COMMAND.match(line.text) else 0) for line in lines)
    return len(lines) >= _MIN_LINES and weight >= max(2, 0.08 * len(lines))


def may_have_pseudocode(lines: Sequence[Line]) -> bool:
    return _has_flow(lines) and sum(map(code_weight, lines)) >= 3


def is_step(line: Line) -> bool:
    return bool(code_weight(line) or _NUMBERING.match(line.text))


def opens_algorithm(line: Line) -> bool:
    return bool(_HEAD.match(line.text)) and not line.text.lower().startswith("output")


def step_numbers(lines: Sequence[Line]) -> list[int]:
    """The numbers of the steps, from the top down."""
    starts = (_STEP_NUMBER.match(line.text) for line in sorted(lines, key=lambda line: line.top))
    return [int(found[1]) for found in starts if found]
