"""Put back the accents that TeX draws apart from their letters. PDFium may give one words later, between spaces."""

import re
import unicodedata

from pase_crawler.pdf.characters import Characters

_COMBINING = dict(
    zip("´`¨ˆ˜¯˘˙˚˝ˇ¸˛", "\u0301\u0300\u0308\u0302\u0303\u0304\u0306\u0307\u030a\u030b\u030c\u0327\u0328", strict=True)
)
LOOSE_ACCENT = re.compile(f"[{''.join(_COMBINING)}]")


def with_accents(characters: Characters, start: int, end: int) -> str:
    """The text from `start` to `end`."""
    text = dict(enumerate(characters.text[start:end], start))
    for accent in LOOSE_ACCENT.finditer(characters.text, start, end):
        letter = characters.neighbour(accent.start(), above=accent[0] in "¸˛")
        if start <= letter < end and characters.text[letter].isalpha():
            text[letter] = unicodedata.normalize("NFC", text[letter].replace("ı", "i") + _COMBINING[accent[0]])
            text[accent.start()] = ""
            _close_gap(characters, text, accent.start())
    return "".join(text.values())


def _close_gap(characters: Characters, text: dict[int, str], at: int) -> None:
    """Keep a space where an accent stood only if the letters on either side are apart."""
    before, after = at, at
    while before in text and not text[before].strip():
        before -= 1
    while after in text and not text[after].strip():
        after += 1
    if not LOOSE_ACCENT.match(text.get(after, "")):
        text |= dict.fromkeys(range(before + 1, after), "")
        if before in text and after in text:
            gap = characters.box(after).left - characters.box(before).right
            text[at] = " " if gap > 0.13 * characters.size(before) else ""
