"""Keep text as text in a spreadsheet."""

import re

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_HARMLESS = re.compile(r"[+-]?[\d.,]*%?")


def as_text(cell: str) -> str:
    """Text comes from strangers' pages and papers, and a spreadsheet would run what looks like a formula."""
    return f"'{cell}" if cell.startswith(_FORMULA_STARTS) and not _HARMLESS.fullmatch(cell) else cell
