"""Text on its way into and out of the full-text index."""

import re
import unicodedata
from typing import Any

from pase_crawler.chemistry.formulae import formulae_in, with_subscripts_joined

MARK_START, MARK_END = "\x02", "\x03"
PAGE_BREAK = "\f"
_GAP = "\u200b"
SIGNS = f"{_GAP}[+#]+"
# An index drops signs, so those of C++ and C# are preceded by letters that stand for them.
_SIGNED = re.compile(r"(?<=[^\W\d_])\+\+(?![^\W\d]|\+)|(?<=\b[A-Za-z])#(?![\w#])")
_LETTERS_FOR_SIGNS = {"++": "\u01c2\u01c2", "#": "\u01c1"}
_STAND_IN = re.compile(f"(?:\u01c2\u01c2|\u01c1)(?={SIGNS})|{_GAP}")
_IDEOGRAPH = re.compile("[\u3040-\u30ff\u3400-\u9fff]")
_UNSTORABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\ud800-\udfff\ufffe\uffff]")


def storable(value: Any) -> Any:
    """A JSON value without the characters that a database or XML refuse, and so without the marks of a snippet."""
    if isinstance(value, dict):
        return {name: storable(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [storable(item) for item in value]
    return _UNSTORABLE.sub(" ", value) if isinstance(value, str) else value


def for_index(*texts: str | None) -> str:
    """The texts as the index keeps them: normalised, with "H 2 SO 4" joined and the signs of C++ spelled out.

    An index would take a whole Chinese or Japanese sentence for one word, so each sign is set apart.
    """
    text = unicodedata.normalize("NFKC", "\n".join(filter(None, texts)))
    text = with_subscripts_joined(text)
    if "++" in text or "#" in text:
        text = _SIGNED.sub(lambda signs: f"{_LETTERS_FOR_SIGNS[signs[0]]}{_GAP}{signs[0]}", text)
    return text if text.isascii() else _IDEOGRAPH.sub(f"{_GAP}\\g<0>{_GAP}", text)


def formula_spellings(text: str) -> set[tuple[str, str]]:
    """The Hill formula of each chemical formula in the text, and how the index has it."""
    return {(hill, for_index(written).lower()) for written, hill in formulae_in(text).items()}


def from_index(text: str) -> str:
    return _STAND_IN.sub("", text) if _GAP in text else text


def split_marks(marked: str) -> tuple[str, list[tuple[int, int]]]:
    """A snippet's text, and the start and end of each match in it."""
    text, spans = "", []
    for index, piece in enumerate(re.split(f"[{MARK_START}{MARK_END}]", " ".join(from_index(marked).split()))):
        if index % 2:
            spans.append((len(text), len(text) + len(piece)))
        text += piece
    return text, spans
