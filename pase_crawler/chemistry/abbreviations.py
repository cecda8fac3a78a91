"""Abbreviations that a text defines, as in "dimethyl sulfoxide (DMSO)"."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_DEFINED = re.compile(r" [(\[]((?=[^\s()\[\],;]{0,11}[A-Z])[^\W_][\w+-]{1,11})[)\],;]")
_REACH = 120


class Definition(NamedTuple):
    short: str
    start: int
    end: int
    """The place of the long form."""


def definitions(text: str) -> Iterator[Definition]:
    for match in _DEFINED.finditer(text):
        start = _long_form_start(match[1], text, match.start())
        if start is not None:
            yield Definition(match[1], start, match.start())


def _long_form_start(short: str, text: str, end: int) -> int | None:
    """Schwartz and Hearst's method: the letters are found from the right, and the first must begin a word."""
    letters, at = [letter.lower() for letter in short if letter.isalpha()], end
    left = len(letters)
    while left and at > max(end - _REACH, 0):
        at -= 1
        if text[at].lower() == letters[left - 1] and (left > 1 or not text[at - 1 : at].isalpha()):
            left -= 1
    return at if not left and text.count(" ", at, end) <= len(letters) + 1 else None
