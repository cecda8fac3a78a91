"""The names by which people search for the symbols of a formula."""

import re
import unicodedata
from functools import cache

# A letter in a style, as \mathbb{R}, has no name of its own.
_COMMAND = re.compile(r"(?:\\ensuremath\{)?\\(?:text|var)?([A-Za-z]{2,})(?:\{\})?\}?")
_GREEK_LETTER = re.compile(r"GREEK (?:SMALL|CAPITAL) LETTER (?:FINAL )?([A-Z]+)")
_LETTER_SYMBOLS = "ℏℓℵ℘ℜℑ"
_MAX_WORDS = 2


def symbol_names(text: str) -> list[str]:
    """Each name once, in lower case: a symbol's LaTeX command, and its name in Unicode where that is short."""
    return list(
        dict.fromkeys(name for symbol in dict.fromkeys(text) if not symbol.isascii() for name in _names(symbol))
    )


def _names(symbol: str) -> list[str]:
    # A multiplication dot is often drawn with the middle dot.
    symbol = symbol.replace("·", "⋅")
    # This makes plain letters of the bold, italic and variant ones.
    plain = unicodedata.normalize("NFKD", symbol)[0]
    if letter := _GREEK_LETTER.fullmatch(unicodedata.name(plain, "")):
        return [letter[1].lower().replace("lamda", "lambda")]
    if unicodedata.category(symbol) != "Sm" and symbol not in _LETTER_SYMBOLS:
        return []
    symbol = plain if symbol > "\uffff" else symbol
    command = _COMMAND.fullmatch(_latex().get(ord(symbol), ""))
    name = unicodedata.name(symbol, "").removeprefix("N-ARY ").removesuffix(" SIGN").removesuffix(" OPERATOR")
    names = [command[1] if command else "", name if len(name.split()) <= _MAX_WORDS else ""]
    return [name.lower() for name in names if name]


@cache
def _latex() -> dict[int, str]:
    from pylatexenc.latexencode import get_builtin_uni2latex_dict

    return dict(get_builtin_uni2latex_dict())
