"""Find commands and their arguments in TeX source, which need not be well formed."""

import re
from collections.abc import Iterator

_COMMENT = re.compile(
    r"(?P<kept>\\(?:url|href|doi|path)\s?\{[^{}\s]{0,2000}\}|\\verb [^\n]*"
    r"|\\verb(?P<fence>[^\w\s{*])\S{0,2000}?(?P=fence)|https?://[^\s{}%]*(?:%[\dA-F]{2}[^\s{}%]*)*|\\.)|%[^\n]*"
)
_BRACKET = re.compile(r"\\.|[{}\]]")
_ARGUMENT_START = re.compile(r"\s*([{\[])")
# Stands where a comment was.
_JOINT = "\0"


def without_comments(source: str) -> str:
    """Lines keep their numbers. `on_one_line` joins those that a comment has joined."""
    return _COMMENT.sub(lambda found: found["kept"] or _JOINT, re.sub(r"\r\n?", "\n", source))


def on_one_line(source: str) -> str:
    # A comment also ends the name of a command.
    source = re.sub(rf"(\\[A-Za-z]+){_JOINT}", r"\1 ", source)
    return " ".join(re.sub(rf"{_JOINT}\s*", "", source).split())


def arguments(source: str, start: int, most: int) -> tuple[list[str], int]:
    """Up to `most` groups in braces from `start` on, and where they end. Options in brackets are passed over."""
    found: list[str] = []
    while len(found) < most and (opening := _ARGUMENT_START.match(source, start)):
        end = _group_end(source, opening.end(), "}" if opening[1] == "{" else "]")
        if opening[1] == "{":
            found.append(source[opening.end() : end])
        start = end + 1
    return found, start


def calls(source: str, names: str, count: int = 1) -> Iterator[list[str]]:
    """The arguments of each use of a command that the pattern `names` matches."""
    done = 0
    for command in re.finditer(rf"\\(?:{names})(?![A-Za-z])", source):
        if command.start() >= done:
            found, done = arguments(source, command.end(), count)
            if len(found) == count:
                yield found


def settings(source: str) -> list[tuple[str, str]]:
    """The pairs in "name={value}, name={value}", without those inside a value."""
    pairs, start, name = [], 0, re.compile(r"\b(\w{1,30}) ?= ?(?=\{)")
    while found := name.search(source, start):
        (value,), start = arguments(source, found.end(), 1)
        pairs.append((found[1].lower(), value))
    return pairs


def _group_end(source: str, start: int, closer: str) -> int:
    depth = 0
    for mark in _BRACKET.finditer(source, start):
        if mark[0] == closer and depth <= 0:
            return mark.start()
        depth += (mark[0] == "{") - (mark[0] == "}")
    return len(source)
