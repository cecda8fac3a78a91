"""A formula's text, with the symbols of fonts that do not say what their characters are."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from pase_crawler.extraction.equations.wording import UNMAPPED
from pase_crawler.pdf.model import Line
from pase_crawler.pdf.page import OpenPage


def _table(first: int, symbols: str) -> dict[str, str]:
    """A space stands for a character that is left out."""
    return {chr(code): symbol.strip() for code, symbol in enumerate(symbols, first)}


# TeX's encodings for mathematics, as far as PDFium does not know the names of their glyphs.
_EXTENSION = (
    _table(0x00, "()[]⌊⌋⌈⌉{}⟨⟩|‖/\\()()[]⌊⌋⌈⌉{}⟨⟩/\\")
    | _table(0x20, "()[]⌊⌋⌈⌉{}⟨⟩/\\/\\()[]    {}      ")
    | _table(0x40, "    ⟨⟩⊔⊔∮∮⊙⊙⊕⊕⊗⊗∑∏∫∪∩⊎∧∨∑∏∫∪∩⊎∧∨")
    | _table(0x60, "∐∐^^^~~~[]⌊⌋⌈⌉{}√√√√√           ")
)
_SYMBOLS = (
    _table(0x00, "−·×∗÷⋄±∓⊕⊖⊗⊘⊙○∘•≍≡⊆⊇≤≥⪯⪰∼≈⊂⊃≪≫≺≻")
    | _table(0x27, "≃")
    | _table(0x30, "′∞∈∋△▽\u0338 ∀∃¬∅ℜℑ⊤⊥")
    | _table(0x5D, "⊎∧∨⊢⊣⌊⌋⌈⌉")
    | _table(0x68, "⟨⟩|‖")
    | _table(0x74, "⊔⊓⊑⊒")
)
_ENCODINGS = {
    "cmex|mathextension|[tp]xex$|mtex": _EXTENSION,
    "cmb?sy|mathsymbols|[tp]xsy$": _SYMBOLS,
    "cmmi|mathitalic": {"\x0f": "ϵ", "%": "ϱ", "$": "ϖ", "`": "ℓ", "?": "⋆"},
    "msam": {"6": "⩽", ">": "⩾", ",": "≜", ".": "≲", "&": "≳"},
}
_BY_PUBLISHERS = str.maketrans("¼ðÞþ½", "=()+[")


def text_of(parts: Sequence[Line], page: OpenPage) -> str:
    """In the order of drawing, which is that of the source. It is empty where the fonts give nothing to go by."""
    drawn = sorted(parts, key=lambda part: part.start)
    text = " ".join(page.respelled(part.start, part.end, _encoding) for part in drawn)
    if len(UNMAPPED.findall(text)) > 0.15 * len(text):
        return ""
    if "¼" in text or "Þ" in text:
        text = text.translate(_BY_PUBLISHERS)
    return unicodedata.normalize("NFC", " ".join(UNMAPPED.sub(" ", text.replace("\u0338=", "≠")).split()))


@lru_cache(maxsize=256)
def _encoding(font: str) -> dict[str, str]:
    return next((table for names, table in _ENCODINGS.items() if re.search(names, font, re.IGNORECASE)), {})
