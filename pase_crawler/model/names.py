"""Read people's names. `Name.parse` tells the given names from the surname, for every format and every list."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

from pase_crawler.model.similarity import squash

_OTHERS = re.compile(
    r"\b(?:et\.? ?al(?:ii|\b)|and (?:\d+ )?others|u\. ?a\.)\.?|\.\.\.|\. \. \.|…"
    r"|\((?:[Ee]ds?|[Éé]ds?|Hrsg|Hg|dir)\.?\)|\b(?:eds?|editors?)\b\.?|\b(?:Jr|Sr|2nd|3rd|III)\b\.?"
)
_CONJUNCTION = re.compile(r"&|;|\s/\s|(?<![\w-])(?:and|AND|und|et|with|и)\s|\s[ye]\s(?=[A-Z]\.)")
_ORGANISATION = re.compile(
    r"(?i)\b(?:collaborations?|consortium|committee|commission|council|group|team|organi[sz]ation|association|society"
    r"|institute|university|department|ministry|agency|administration|bureau|office|cent(?:er|re)s?|foundation|project"
    r"|initiative|network|union|nations|corporation|inc|ltd|board|academy|service|survey|programme|laboratory"
    r"|developers|contributors|community|government|world bank)\b"
)
# Some of those words are surnames too: "Robert F. Service", "Board PG".
_WORD_WITH_INITIALS = re.compile(r"(?<!\S)[A-Z]\. \w+$|^\w+ [A-Z]{1,2}$")
_SUFFIX = re.compile(r",? (?:[JjSs]r\.?|[JS]R\.|2nd|3rd|III\.?|ii+|iv)(?= ?,|$)|,? (?i:et\.? al\.?)$")
_SUFFIX_OR_INITIALS = re.compile(r",? I[IV]\.?(?=,|$)")
_PARTICLE = re.compile(r"(?i)al|el|v[ao]n|de[nrl]?|della|d[aiu]|dos|l[ae]|te[nr]")
MINOR_PARTICLE = re.compile(r"(?i)dela|d[aiu]s|do|bin|zu[mr]?|st\.")
"""With a capital most of these are names, as in "Xiao Bin Wang"."""
_SHORT_SURNAME = re.compile(
    "LI|XU|WU|YU|HU|LU|SU|GU|FU|DU|QI|XI|ZHU|LIU|LIN|KIM|LEE|LUO|GUO|GAO|SUN|HAN|TAN|PAN|CAO|CAI|XIE|YAO|CHO"
)
EASTERN_LETTER = r"[\u3005\u3041-\u3096\u3400-\u9fff\uac00-\ud7a3\uf900-\ufaff]"
"""Han, hiragana and hangul, in which the surname comes first. Katakana spells foreign names, in their own order."""
# Two letters stand for one in names from other alphabets.
_DIGRAPH = re.compile(r"(?:Yu|Ya|Ph|Th|Ch|Zh|Sh|Kh)\.")


@dataclass(frozen=True, slots=True)
class Name:
    """An organisation has only a `family`."""

    given: str
    family: str

    @classmethod
    def parse(cls, text: str, *, abbreviated: bool = False) -> "Name":
        """Read "Given Family", "Family, Given" or "Family GI".

        `abbreviated` says that the given names are known to be initials. Then "Jones LI" is not read as "Wei LI" is,
        nor "J. Garcia Marquez" as "C. Lee Giles" is.
        """
        text = " ".join(text.split())
        if "," not in text and _is_organisation(text):
            return cls("", text.strip(" ."))
        text = _SUFFIX.sub("", _without_brackets(text))
        # "II" is a suffix only beside a given name.
        if (rest := _SUFFIX_OR_INITIALS.sub("", text, count=1)) != text and _cut(rest, abbreviated)[0]:
            text = rest
        return cls(*_cut(text, abbreviated))

    def as_dict(self) -> dict[str, str]:
        return {"given": self.given, "family": self.family}

    def __str__(self) -> str:
        return f"{self.given} {self.family}".strip()


def parse_names(people: Iterable[str | Name], *, abbreviated: bool = False) -> tuple[Name, ...]:
    """The names of one list. Where some have only initials and all can be read so, that is the list's style."""
    people = list(people)
    names = _parse_each(people, abbreviated)
    if {_are_initials(name.given) for name in names if name.given} == {True, False}:
        short = _parse_each(people, abbreviated=True)
        if all(_are_initials(name.given, most=4) for name in short if name.given):
            return short
    return names


def split_names(text: str) -> tuple[Name, ...]:
    """Read a reference's "A. B. Smith and C. Jones", "Smith, A. B., & Jones, C.", "Smith AB, et al" and the like."""
    people = split_list(text)
    # Most citation styles shorten given names, so here even one name that starts with an initial shows the style.
    return parse_names(people, abbreviated=all(re.match(r"\w\.", person) for person in people))


def split_list(text: str) -> list[str]:
    """The text of each name in a printed list."""
    # A span ends before its last full stop, which an initial gets back where the others have one.
    if re.search(r"\b\w\.", text) and re.search(r"[ .-][A-Z]$", text):
        text += "."
    text = _OTHERS.sub(" ", " ".join(unicodedata.normalize("NFC", text).split()))
    if _ORGANISATION.search(text) and not re.search(r"[,;]|\b[A-Z]\b", text):
        return [text]
    text = _with_initials_apart(re.sub(r" (?=[.,])", "", text))
    runs = [[part.strip(" :") for part in run.split(",") if re.search(r"\w", part)] for run in _CONJUNCTION.split(text)]
    runs = [run for run in runs if run]
    return [person for run in runs for person in _people(run, is_whole_list=len(runs) == 1)]


def _parse_each(people: list[str | Name], abbreviated: bool) -> tuple[Name, ...]:
    names = (Name.parse(each, abbreviated=abbreviated) if isinstance(each, str) else each for each in people)
    return tuple(name for name in names if name.family.isalpha() or squash(name.family))


def _people(parts: list[str], is_whole_list: bool) -> Iterator[str]:
    """The names among parts that commas divide, where a comma may also stand inside a name."""
    at = 0
    while at < len(parts):
        part, following = parts[at], parts[at + 1] if at + 1 < len(parts) else ""
        if following and _is_inverted(part, following, may_be_long=len(parts) == 2 and is_whole_list):
            yield f"{part}, {following}"
            at += 1
        elif not (at and _are_initials(part)):
            yield part
        at += 1


def _is_inverted(part: str, following: str, may_be_long: bool) -> bool:
    """Whether the two are a surname and its given names. `may_be_long` allows a surname of several words."""
    words, next_words = part.split(), following.split()
    if _ORGANISATION.search(part) or _ORGANISATION.search(following):
        return False
    if len(words) > 1 and (_is_initial(words[0], most=1) or _is_initial(words[-1], most=2)):
        return False
    if _are_initials(following):
        return True
    is_one_surname = sum(not _may_be_particle(word) for word in words) <= 1
    if len(next_words) > 1 and _is_initial(next_words[-1]) and "." not in next_words[-1] and len(next_words[-1]) > 1:
        return False
    return is_one_surname or (may_be_long and (len(next_words) == 1 or _is_initial(next_words[-1])))


def _cut(text: str, abbreviated: bool) -> tuple[str, str]:
    """The given names and the surname."""
    if "," in text:
        return _cut_at_comma(text)
    if eastern := re.fullmatch(rf"({EASTERN_LETTER}{{1,4}}) ({EASTERN_LETTER}{{1,4}})", text):
        return eastern[2], eastern[1]
    words = [word for word in _with_initials_apart(text).split() if word.isalpha() or squash(word)]
    if initials := _count_last_initials(words, abbreviated):
        return " ".join(words[-initials:]), " ".join(words[:-initials]).strip(".")
    start = max(len(words) - 1, 0)
    if abbreviated and start and _is_initial(words[0]):
        start = max(at for at in range(start) if at == 0 or _is_initial(words[at], most=1)) + 1
    while start and _joins_surname(words[start - 1], text, is_first=start == 1):
        start -= 1
    return " ".join(words[:start]), " ".join(words[start:]).strip(".")


def _cut_at_comma(text: str) -> tuple[str, str]:
    """A particle may trail the given name, as in "Beethoven, L. van"."""
    family, _, given = text.partition(",")
    words = given.strip(" ,").split()
    while len(words) > 1 and words[-1].islower() and not text.islower() and _may_be_particle(words[-1]):
        family = f"{words.pop()} {family}"
    return " ".join(words), family.strip(" .")


def _count_last_initials(words: list[str], abbreviated: bool) -> int:
    """How many of the last words are initials that follow the surname, as in "Smith J A"."""
    if len(words) < 2:
        return 0
    first, last = words[0], words[-1]
    if _is_initial(first, most=1) or not _is_initial(last, most=2 if first.isupper() else 4):
        return 0
    if not abbreviated and (_SHORT_SURNAME.fullmatch(last) or re.fullmatch(r"(?=.*[AEIOUY])\w{4}|\w{2,}-\w{2,}", last)):
        return 0
    count = 1
    while count < len(words) - 1 and _is_initial(words[-count - 1], most=2):
        count += 1
    return count


def _joins_surname(word: str, name: str, is_first: bool) -> bool:
    """Only its small letter tells a particle from a given name, as in "Di Sample", unless it is a common one."""
    if word.islower() and not name.islower():
        return _may_be_particle(word)
    return word in ("van", "von", "de") if is_first else word == "St." or bool(_PARTICLE.fullmatch(word))


def _may_be_particle(word: str) -> bool:
    return bool(_PARTICLE.fullmatch(word) or MINOR_PARTICLE.fullmatch(word))


def _is_organisation(text: str) -> bool:
    return bool(_ORGANISATION.search(text)) and not _WORD_WITH_INITIALS.search(text)


def _without_brackets(name: str) -> str:
    """Drop a nickname or a second spelling, and keep the spelling in Latin letters."""
    inside = re.search(r"[(（]([^()（）]*)[)）]", name)
    if not inside:
        return name
    # A French style sets the initials so: "Dupont (J.-P.)".
    kept = inside[1] if name.endswith(inside[0]) and _are_initials(inside[1], most=1) else ""
    outside = " ".join(name.replace(inside[0], f" {kept}").split())
    return outside if re.search("[a-z]", squash(outside)) or not squash(inside[1]) else inside[1]


def _with_initials_apart(text: str) -> str:
    """Separate initials that touch the surname after them, as in "A.Smith"."""
    return re.sub(r"(?<=\b\w\.)(?=\w\w)", " ", text) if "." in text else text


@lru_cache(maxsize=4000)
def _are_initials(text: str, most: int = 3) -> bool:
    words = [word for word in text.split() if not (word.islower() and _may_be_particle(word))]
    return bool(words) and all(_is_initial(word, most) for word in words)


@lru_cache(maxsize=4000)
def _is_initial(word: str, most: int = 3) -> bool:
    """`most` is how many capitals may stand together without a full stop."""
    pieces = [piece for piece in re.split(r"[.\-‐–]+", _DIGRAPH.sub("X.", word)) if piece]
    is_short = all(len(piece) <= (most if piece.isupper() else 1) and piece.isalpha() for piece in pieces)
    return bool(pieces) and pieces[0].isupper() and is_short
