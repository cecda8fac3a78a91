"""Tell a title's translation from its subtitle or its next line."""

import re
import unicodedata
from collections import Counter

from pase_crawler.model.similarity import words

_ENGLISH = frozenset(words("the of and for with from on to by at under among between its"))
_ENGLISH_SPELLING = re.compile(r"(?i)\bin\b|\bth|th\b|sh|ing\b|[^aeiou ]y\b")
_FOREIGN = frozenset(
    words(
        "de del la las el los en y para por con una un le les des du et dans sur pour au aux da do das dos em na no "
        "um uma della delle di nel il der die und von im zur zum für mit bei eine einer des van het een ve ile dan"
    )
)


def is_translation(one: str, other: str) -> bool:
    """Whether they are in two scripts, or one is in English and the other plainly is not."""
    if min(sum(map(str.isalpha, text)) for text in (one, other)) < 8:
        return False
    if _script(one) != _script(other):
        return True
    return (_is_foreign(one) and _is_english(other)) or (_is_foreign(other) and _is_english(one))


def _script(text: str) -> str:
    """ "latin" or "other". Titles in every script have some Latin letters, so a third of other letters is enough."""
    if text.isascii():
        return "latin"
    scripts = Counter(unicodedata.name(letter, "?").split()[0] for letter in text if letter.isalpha())
    others = [name for name in scripts if name not in ("LATIN", "MATHEMATICAL")]
    return "other" if 3 * sum(scripts[name] for name in others) > scripts.total() else "latin"


def _is_english(text: str) -> bool:
    found = words(text)
    has_sign = _ENGLISH.intersection(found) or (text.isascii() and _ENGLISH_SPELLING.search(text))
    return bool(has_sign) and not _FOREIGN.intersection(found)


def _is_foreign(text: str) -> bool:
    """One small word is not enough, as in "de novo", nor is an accent in a name."""
    found = words(text)
    has_accent = any(word[0].islower() and not word.isascii() and word.isalpha() for word in text.split())
    signs = sum(word in _FOREIGN for word in found) + (has_accent or bool(re.search("[äöüß]", text)))
    return signs > 1 and not _ENGLISH.intersection(found)
