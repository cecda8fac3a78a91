"""Accents that a PDF draws as characters of their own."""

import re
import unicodedata

_COMBINING = dict(
    zip("´`¨ˆ˜¯˘˙˚˝ˇ¸˛", "\u0301\u0300\u0308\u0302\u0303\u0304\u0306\u0307\u030a\u030b\u030c\u0327\u0328", strict=True)
)
LOOSE_ACCENT = re.compile(f"[{''.join(_COMBINING)}]")


def with_accent(letter: str, accent: str) -> str:
    return unicodedata.normalize("NFC", letter.replace("ı", "i") + _COMBINING[accent])
