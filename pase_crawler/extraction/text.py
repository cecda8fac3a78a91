"""Join lines into running text, and split that into sentences."""

import re
from collections.abc import Container, Iterable
from itertools import repeat

_SENTENCE_END = re.compile(
    r"(?<=[.?!])(?<!\b[A-Z]\.)(?<!\bal\.)(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\b[Ff]ig\.)(?<!\b[Ee]q\.)(?<!\bvs\.)(?<!\bcf\.)"
    r"(?<!\b[Rr]ef\.)(?<!\bpp\.)(?<!\bSec\.)\s+(?=[A-Z“\"])"
)


def vocabulary_of(texts: Iterable[str]) -> frozenset[str]:
    """The words of a document, by which a hyphen at a line's end is judged."""
    distinct = set[str]().union(*map(str.split, texts))
    return frozenset(map(str.strip, map(str.lower, distinct), repeat(".,;:()")))


def join_lines(lines: Iterable[str], vocabulary: Container[str] = (), *, is_title: bool = False) -> str:
    """Join lines and undo their hyphenation. Titles are seldom hyphenated, so there a whole word keeps its hyphen."""
    parts: list[str] = []
    for line in filter(None, map(str.strip, lines)):
        if parts and parts[-1].endswith("-") and parts[-1][-2:-1].isalpha():
            if not _keeps_hyphen(parts[-1], line, vocabulary, is_title):
                parts[-1] = parts[-1].removesuffix("-")
        elif parts and not (parts[-1].endswith(("-", "–", "/")) and parts[-1][-2:-1].strip()):
            parts.append(" ")
        parts.append(line)
    return "".join(parts)


def _keeps_hyphen(before: str, after: str, vocabulary: Container[str], is_title: bool) -> bool:
    head, tail = before.rsplit(None, 1)[-1][:-1].lstrip("("), after.split(None, 1)[0].rstrip(".,;:)")
    if f"{head}{tail}".lower() in vocabulary:
        return False
    if is_title and len(head) > 3 and head.lower() in vocabulary:
        return True
    is_other_case = not tail[:1].islower() and not (head.isupper() and tail.isupper())
    return is_other_case or "/" in head or "-" in head or f"{head}-{tail}".lower() in vocabulary


def sentences(text: str) -> list[str]:
    return _SENTENCE_END.split(text)
