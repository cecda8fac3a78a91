"""A formula's text, with the symbols of fonts that do not say what their characters are."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from pase_crawler.extraction.equations.reordering import by_place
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
# Word gives the characters of the Symbol font private codes.
_SYMBOL_FONT = str.maketrans(
    _table(0xF021, "!∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_ αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼")
    | _table(0xF0A2, "′≤⁄∞ƒ    ↔←↑→↓°±″≥×∝∂•÷≠≡≈…")
    | _table(0xF0C4, "⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇   ∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨   ∑           ⟩∫           ")
)
_BRACKET_PIECES = re.compile("[\u239b-\u23ad\uf8e5-\uf8fe]")
_TALL_BAR = re.compile(r"([|‖])(?: \1){2,}")
_LEADER = re.compile(r"[….]{4,}|……|-{4,}|_{4,}")
_BY_PUBLISHERS = str.maketrans("¼ðÞþ½", "=()+[")


def text_of(parts: Sequence[Line], page: OpenPage) -> str:
    """The formula's text. It is empty if the fonts do not say which characters they draw."""
    drawn = sorted(parts, key=lambda part: part.start)
    text = by_place(drawn, page) or " ".join(page.respelled(part.start, part.end, _spelling) for part in drawn)
    text = _BRACKET_PIECES.sub("", text).translate(_SYMBOL_FONT)
    if len(UNMAPPED.findall(text)) > 0.15 * len(text):
        return ""
    if "¼" in text or "Þ" in text:
        text = text.translate(_BY_PUBLISHERS)
    text = UNMAPPED.sub(" ", _LEADER.sub(" ", text).replace("\u0338=", "≠"))
    return unicodedata.normalize("NFC", _TALL_BAR.sub(r"\1", " ".join(text.split())))


@lru_cache(maxsize=4096)
def _spelling(font: str, code: str) -> str:
    tables = (table for names, table in _ENCODINGS.items() if re.search(names, font, re.IGNORECASE))
    return next(tables, {}).get(code, code)
