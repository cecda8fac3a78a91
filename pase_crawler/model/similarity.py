"""Normalise and compare titles and names. Every comparison of either goes through this module."""

import re
import unicodedata
from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import lru_cache

from rapidfuzz import fuzz
from rapidfuzz.distance import OSA

_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho sigma sigma tau "
    "upsilon phi chi psi omega"
)
# Letters that Unicode does not decompose.
_SPELLED = {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "þ": "th", "æ": "ae", "œ": "oe", "ı": "i", "ȷ": "j"} | {
    chr(ord("α") + offset): name for offset, name in enumerate(_GREEK.split())
}
# Marks that stand inside a word: apostrophes, accents that a PDF sets apart, and trade marks.
_SILENT = frozenset("'’‘`´¨ˆ˜¯˘˙˚¸˝˛ˇʼ™")
_IDEOGRAPHS = re.compile("[\u3040-\u30ff\u3400-\u9fff]")
_LIGATURES = re.compile("ff[il]?|f[ilt]|t[tif]|^th")
_STRANGE = re.compile("[^\\x00-\\x7f\u0370-\u03ff]+")
_NUMERAL = re.compile(r"\d+|[ivx]{1,4}")
_SIGNS = re.compile(r"\w ?\+ ?\+|\b[A-Z]#")
# Titles less alike than this need no closer look.
_LEAST_LIKENESS = 65
_KEYBOARD = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
# Letters that are put for each other by ear, by a foreign spelling or by a scanner.
_CONFUSED = frozenset(map(frozenset, ("ae", "ei", "iy", "sz", "cs", "ck", "ct", "il", "ce", "ao")))
_ARTICLES = frozenset({"a", "an", "the", "and"})
# One letter apart, and opposite in meaning.
_CONTRASTS = (("micro", "macro"), ("absor", "adsor"), ("affer", "effer"), ("homeo", "homo"), ("alkane", "alkene"))
_SUBTITLE = re.compile(r"(?<!\s)\s*(?:[:：—]|\s[-–]{1,3}\s|(?<=[?!])\s|(?<=\w{4})\.\s)\s*")
_COMMON = (
    "a about an and are as at be between by can do does for from how in into is it its not of on or over the "
    "their through to toward towards under using via we what when why with without "
    "das de del dem den der des die du e el em en et fur im la las le les los mit para por pour sur un und une von y zu"
)
COMMON_WORDS = frozenset(_COMMON.split())
DISTINCTIVE_TITLE_LETTERS = 25
"""From this length on, two works seldom share a title."""


class _Folded(dict[int, str]):
    """A table for `str.translate` that works out each character the first time it is met."""

    def __missing__(self, code: int) -> str:
        self[code] = _fold_character(chr(code))
        return self[code]


def _fold_character(character: str) -> str:
    if character in _SILENT or unicodedata.category(character) in ("Cf", "Mn"):
        return ""
    parts = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", character).casefold())
    plain = (_SPELLED.get(part, part) for part in parts if not unicodedata.combining(part))
    folded = "".join(part if part.isalnum() else " " for part in plain)
    return f" {folded} " if _IDEOGRAPHS.match(folded) else folded


_FOLDED = _Folded()
_BEYOND_ASCII = re.compile(r"[^\x00-\x7f]+")
_ASCII_FOLDED = bytes(ord(_fold_character(chr(code)) or " ") if code < 128 else code for code in range(256))
_ASCII_FOLDED_BUT_NEWLINE = _ASCII_FOLDED[: ord("\n")] + b"\n" + _ASCII_FOLDED[ord("\n") + 1 :]
_ASCII_SILENT = "".join(filter(str.isascii, _SILENT)).encode()


def _fold(text: str, ascii_table: bytes = _ASCII_FOLDED) -> str:
    """Most text is ASCII, which as bytes is translated ten times as fast."""
    if not text.isascii():
        text = _BEYOND_ASCII.sub(lambda run: run[0].translate(_FOLDED), text)
    return text.encode().translate(ascii_table, _ASCII_SILENT).decode()


def words(text: str) -> list[str]:
    """The words of `text` without case, accents, ligatures or punctuation. An ideograph counts as a word."""
    return _fold(text).split()


def squash(text: str) -> str:
    """`words` joined without spaces, which PDFs and markup often put in the wrong places."""
    return _fold(text).replace(" ", "")


def squash_each(lines: Sequence[str]) -> list[str]:
    """`squash` for many lines in one pass, unless one of them holds a line break of its own."""
    squashed = _fold("\n".join(lines), _ASCII_FOLDED_BUT_NEWLINE).replace(" ", "").split("\n")
    return squashed if len(squashed) == len(lines) else list(map(squash, lines))


@lru_cache(maxsize=4096)
def content_words(text: str) -> frozenset[str]:
    """The words that say what a title is about."""
    return frozenset(word for word in words(text) if word not in COMMON_WORDS)


def title_overlap(one: str, other: str) -> float:
    """The share of the shorter title's words that the other has too."""
    mine, theirs = content_words(one) or frozenset(words(one)), content_words(other) or frozenset(words(other))
    return len(mine & theirs) / max(min(len(mine), len(theirs)), 1)


@lru_cache(maxsize=4096)
def main_title(title: str) -> str | None:
    """What stands before the subtitle, if the title has one."""
    head, *rest = _SUBTITLE.split(title, maxsplit=1)
    return head if rest and squash(rest[0]) and squash(head) else None


def starts_subtitle(text: str) -> bool:
    """Whether `text`, which follows some words of a title, sets off a subtitle."""
    return bool(re.match(r"""["”’')]*\s*(?:[:：—–?!.(]|-+\s)""", text))


def same_title(one: str, other: str) -> bool:
    """Whether two titles differ only by spelling, articles or typos. Another word or number makes another title."""
    left, right = words(one), words(other)
    letters = "".join(left), "".join(right)
    has_room_for_typos = min(map(len, letters)) >= 12
    if (has_room_for_typos and fuzz.ratio(*letters) < _LEAST_LIKENESS) or _signs_differ(one, other):
        return False
    if letters[0] == letters[1]:
        return bool(left)
    allowed = 1 + len(left) // 6 if has_room_for_typos else 0
    for kind, left_from, left_to, right_from, right_to in SequenceMatcher(None, left, right, False).get_opcodes():
        mine, theirs = left[left_from:left_to], right[right_from:right_to]
        if kind == "equal" or same_letters("".join(mine), "".join(theirs)):
            continue
        # A last "A" is a label, as in "Vitamin A".
        if set(mine + theirs) <= _ARTICLES and left_from < len(left) and right_from < len(right):
            allowed -= mine + theirs != ["and"]
        elif len(mine) == len(theirs) and all(map(_is_typo, mine, theirs)):
            allowed -= len(mine)
        elif not any(map(_NUMERAL.fullmatch, mine + theirs)) and _is_typo("".join(mine), "".join(theirs)):
            allowed -= 1
        else:
            return False
    return allowed >= 0


def _signs_differ(one: str, other: str) -> bool:
    """C is not C++, unless it comes from a title that was stripped of case and punctuation."""
    plainer, signed = sorted((one, other), key=lambda title: len(_SIGNS.findall(title)))
    return len(_SIGNS.findall(plainer)) < len(_SIGNS.findall(signed)) and plainer != " ".join(words(plainer))


def same_work_title(one: str, other: str) -> bool:
    """`same_title`, where one of the two may lack the other's subtitle."""
    return same_title(one, other) or _adds_subtitle(one, other) or _adds_subtitle(other, one)


def _adds_subtitle(long: str, short: str) -> bool:
    head = main_title(long)
    return head is not None and same_title(head, short) and not names_sequel(long[len(head) :])


def names_sequel(subtitle: str) -> bool:
    """Whether a subtitle makes another work of the title: a later part, a new version or a reply."""
    plain = " ".join(words(subtitle))
    later = r"(?:[2-9]|ii+|iv|vi*|ix|two|three|four|[b-d])\b"
    return bool(
        re.search(rf"^(?:ii+|iv|vi+|ix|v?[2-9] \d|v[2-9])\b|^[2-9]$|\b(?:part|parte|teil|volume|vol) {later}", plain)
        or re.match(r"(?:an? )?(?:comment|reply|rejoinder|response|discussion|addendum)(?:$| to\b| on\b)", plain)
        or re.match(r"(?:the )?(?:version [2-9]|(?:second|third|fourth) (?:part|generation))\b", plain)
        or re.fullmatch(
            r"(?:an? |the |authors? )?(?:revisited|redux|reloaded|update|continued|sequel|replication(?: study)?"
            r"|retrospective|commentary|response|reply|follow up(?: study)?"
            r"|\w+ (?:years?|decades?) (?:later|on|after))",
            plain,
        )
    )


def same_letters(one: str, other: str) -> bool:
    """Equal but for the ligatures that some PDF fonts give no text for."""
    short, long = sorted((one, other), key=len)
    if one == other or len(short) < 3 or len(long) - len(short) > 6 or len(long) > 60:
        return one == other
    return bool(re.fullmatch(_LIGATURES.sub(lambda ligature: f"(?:{ligature[0]}|{ligature[0][2:]})?", long), short))


def same_but_garbled(printed: str, title: str) -> bool:
    """Whether `printed` is the title with wrong characters, as a faulty font gives, for some accents or ligatures."""
    sound = [squash(part) for part in _STRANGE.split(printed)]
    if not 1 < len(sound) <= 12 or sum(map(len, sound)) < 0.8 * len(squash(title)):
        return False
    return bool(re.fullmatch(".{0,3}".join(sound), squash(title)))


def _is_typo(one: str, other: str) -> bool:
    short, long = sorted((one, other), key=len)
    if len(long) < 4 or re.findall(r"\d+", one) != re.findall(r"\d+", other):
        return False
    if _NUMERAL.fullmatch(one) or _NUMERAL.fullmatch(other) or long == "a" + short:
        return False
    if any((a in one and b in other) or (b in one and a in other) for a, b in _CONTRASTS):
        return False
    # Among short words another letter makes another word: "cats", "rats".
    if len(one) == len(other) and sorted(one) != sorted(other):
        changed = [(mine, theirs) for mine, theirs in zip(one, other, strict=True) if mine != theirs]
        return len(one) >= 6 and len(changed) == 1 and _is_slip(*changed[0])
    return OSA.distance(one, other, score_cutoff=1) <= 1


def _is_slip(one: str, other: str) -> bool:
    """Whether two words differ by a typing slip. Other changes make another word: "Iceland", "Ireland"."""
    are_neighbours = any(one + other in row or other + one in row for row in _KEYBOARD)
    return are_neighbours or frozenset((one, other)) in _CONFUSED


@lru_cache(maxsize=4096)
def surname_forms(family: str) -> frozenset[str]:
    """How a surname may be printed: whole, by each long part, and with umlauts spelled out."""
    spelled = unicodedata.normalize("NFD", family).replace("\u0308", "e")
    parts = [word for word in words(family) if len(word) > 3 and word not in COMMON_WORDS]
    return frozenset({squash(family), squash(spelled), *parts} - {""})


def has_surname(text: str, family: str) -> bool:
    """Whether `text` prints the surname, perhaps with an affiliation mark stuck to it."""
    plain = " ".join(words(text))
    for form in surname_forms(family):
        if form in plain.replace(" ", ""):
            letters = " ?".join(map(re.escape, form))
            # A short name must stand alone: "Li" is in too many words.
            if len(form) >= 7 or re.search(rf"(?<![a-z]){letters}[a-h]?(?![a-z])", plain):
                return True
    return False


def has_full_name(text: str, given: str, family: str) -> bool:
    """Whether `text` prints the surname after the given name or its initial."""
    first, plain = next(iter(words(given)), ""), " ".join(words(text))
    before = rf"\b{re.escape(first[:1])}(?:{re.escape(first[1:]) or '[a-z]*'})? (?:[a-z]+ ){{0,2}}" if first else r"\b"
    return any(re.search(before + re.escape(form), plain) for form in surname_forms(family) if form in plain)


def same_surname(one: str, other: str) -> bool:
    return bool(surname_forms(one) & surname_forms(other))
