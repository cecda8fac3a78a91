"""Spell out ligatures, also where a font gives them meaningless codes."""

import re
import unicodedata
from collections import defaultdict
from itertools import filterfalse

_PLAIN = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)} | {0xA0: " ", 0xAD: "-"}
# Adobe's fonts give small capitals and old-style digits private codes, at a fixed distance from the plain ones.
_PLAIN |= {0xF700 + code: chr(code) for code in (*range(ord("0"), ord("9") + 1), *range(ord("a"), ord("z") + 1))}
# Word gives a ligature's letters with their two bytes swapped, which makes ideographs of "f", "i", "l" and "t".
_SWAPPED = re.compile("(?<=[A-Za-z])[\u6600\u6900\u6c00\u7400]+|[\u6600\u6900\u6c00\u7400]+(?=[a-z])")
_UNKNOWN_IN_WORD = re.compile(r"([A-Za-z]{0,7})([\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ue000-\uf8ff])([a-z]{0,7})")
_TO_MEND = re.compile("[\ufb00-\ufb06\u6600\u6900\u6c00\u7400]")
# Some files have a space after each ligature. Few words end in "fi" or "fl", but many do in "ff".
_GAP = re.compile(
    r"([a-z]f[il]|\b[Ff]l|\b(?i:eff|aff|diff|suff|coeff|ineff|insuff)|\b(?i:off|buff)(?= (?:er|ic|set))"
    r"|\bfi(?= (?:rst|eld|n[adegi]|g|l[lmt]|x|ve|sh|b|re|t))) (?=[a-z]+\b)(?<!-fi )(?!(?:of|is|in|and|to|the)\b)"
)
_SIGN_OF_GAP = re.compile(r"f(?:i (?:rst|eld|ca|cie|ned|ndi)|f (?:ect|eren|ort)|l (?:uen|ow|ect|ex|uid|y\b))")
# Common words around each ligature, which stands at the underscore.
_LIGATURE_WORDS = {
    "fi": r"\b_(?:rst|nd|eld|x|gur|nal|nit|ve)|(?:de|con|re)_n|(?:speci|signi|classi|identi|scienti)_",
    "ff": r"di_er|\b[ae]_(?:ect|ort)|\b(?:o|su|bu)_er",
    "fl": r"(?:in|con|re)_(?:uen|ict|ect|at)|\b_(?:ow|ex|uid|oat)",
    "ffi": r"(?:e|su|coe)_ci|di_cul|tra_c|\bo_c",
    "ft": r"\ba_er|\bo_en|so_wa",
    "tt": r"(?:be|pa|la|ma)_er|se_ing|wri_en|\ba_(?:emp|ent|ack|rib)",
    "ti": r"(?:a|c|u)_on|(?:a|c)_ve",
    "Th": r"\b_(?:e|is|us|ese|ere)\b",
}


class Ligatures:
    """Which ligature each unknown code of a document stands for, worked out from the words that it is used in."""

    def __init__(self, text: str) -> None:
        uses: dict[str, list[str]] = defaultdict(list)
        for line in filterfalse(str.isprintable, text.split("\n")):
            for before, unknown, after in _UNKNOWN_IN_WORD.findall(line):
                if after:
                    uses[unknown].append(f"{before}_{after}")
        self._has_gaps = bool(_SIGN_OF_GAP.search(text))
        self._letters = {unknown: _guess(found[:200]) for unknown, found in uses.items()}

    def spell_out(self, text: str) -> str:
        if not text.isprintable() or (not text.isascii() and _TO_MEND.search(text)):
            text = _SWAPPED.sub(_unswapped, text.translate(_PLAIN))
            text = _UNKNOWN_IN_WORD.sub(self._word, text) if self._letters else text
        return _GAP.sub(r"\1", text) if self._has_gaps and "f" in text else text

    def _word(self, found: re.Match[str]) -> str:
        """Spell out one word. A known word overrides the code's usual letters, which may differ between fonts."""
        before, unknown, after = found.groups()
        usual = self._letters.get(unknown) if before or after else None
        if not usual:
            return found[0]
        return before + (_guess([f"{before}_{after}"]) or usual) + after


def _unswapped(found: re.Match[str]) -> str:
    return found[0].encode("utf-16-le").decode("utf-16-be")


def _guess(uses: list[str]) -> str | None:
    sample = " ".join(uses).lower()
    votes, letters = max((len(re.findall(known, sample)), letters) for letters, known in _LIGATURE_WORDS.items())
    return letters if votes > 0.15 * len(uses) else None
