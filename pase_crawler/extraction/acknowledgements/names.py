"""Tell a person's name from an organisation's by its words."""

import re
from collections.abc import Sequence
from functools import lru_cache

from pase_crawler.model.similarity import squash
from pase_crawler.references.parser import usual_field

_TITLES = "Dr Drs Dra Prof Profs Professor Professors Professeur Profesor Mr Mrs Ms Miss Mme Sir Herr Herrn Frau MD Jr"
TITLES = frozenset(title + ending for title in _TITLES.split() for ending in ("", ".", ".-Ing"))
_HEAD = re.compile(
    r"(?:academ|agenc|agenz|associa|commiss|comisi|conse[ijl]h?[lo]|consiglio|coordena|depart[ae]?m|direct?orat|federa"
    r"|f[ou]+nda[tcz]|institu|laborato|minist|organi[sz]a|program|secretar|societ|socieda|universi|administrat|govern"
    r"|gobierno|consorti|corporat|fellowship|scholarship|studentship)\w*"
    r"|\w*(?:stiftung|gemeinschaft|gesellschaft|ministerium|stichting|stiftelsen?|fond(?:s|en|et|o)?|radet|zentrum)"
    r"|(?:council|fund|trust|cent(?:er|re|ro)|office|board|bureau|college|school|union|bank|committee|endowment|lab"
    r"|initiative|project|network|service|hospital|museum|library|facility|group|team|award|grant|scheme|plan|chair"
    r"|authority|alliance|partnership|charity|division|unit|survey|observatory|company|cluster)s?"
    r"|univ|dept|inc|ltd|llc|gmbh|campus|faculty|taskforce|junta|generalitat|xunta"
)
# Not Dean or Head, which are surnames too.
_POST = re.compile(
    r"(?:Vice-)?(?:Chancellor|President|Director|Principal|Chair\w+|Professor|Lecturer|Editor|Officer|Manager|Assistant"
    r"|Coordinator|Secretary|Scientist|Technician|Librarian|Registrar|Rector|Curator|Fellow|Superintendent)s?"
)
_INITIALS = re.compile(r"(?:[^\W\d_]\.?-?){1,3}(?<=\.)|[A-Z]{1,2}")
_ABSTRACT = re.compile(r"\w{3,}(?:ology|ics|tions?|ments?|ical|ities|ists|ship|ware)")
_PLACE = re.compile(r"San|Santa|Los|Las|New|North|South|East|West|Fort|Mount|Lake|St\.?|Saint|Rio")


def has_head(words: Sequence[str]) -> bool:
    """Whether one of the words says what kind of organisation or award this is."""
    return any(map(_is_head, words))


@lru_cache(maxsize=4000)
def _is_head(word: str) -> bool:
    return bool(_HEAD.fullmatch(squash(word)))


def is_acronym(word: str) -> bool:
    capitals = sum(map(str.isupper, word))
    return capitals > 1 and capitals >= sum(map(str.islower, word)) * 2 and "." not in word


@lru_cache(maxsize=4000)
def is_ordinary(word: str) -> bool:
    """Whether it is a word of the language, rather than a name."""
    field = usual_field(squash(word))
    return field in ("tit", "ven", "not", "ins") if field else bool(_ABSTRACT.fullmatch(word)) or _is_head(word)


def is_person(words: Sequence[str], *, has_title: bool = False, is_expected: bool = False) -> bool:
    """`is_expected` says that it stands where a person would, as in a list of them."""
    spelled = [word for word in words if not word.islower() and not _INITIALS.fullmatch(word)]
    if not spelled or len(spelled) > 4 or words[-1] != spelled[-1] or any(map(str.isdigit, "".join(words))):
        return False
    if not {"and", "for", "of", "&", ","}.isdisjoint(words) or _POST.fullmatch(words[-1]):
        return False
    if has_title or (len(spelled) == 1 and "." in words[0] != spelled[0] and words[0] not in ("U.S.", "U.K.")):
        return len(spelled) == 1 or not has_head(spelled[-1:])
    if len(words) < 2 or _PLACE.fullmatch(words[0]) or any(map(is_acronym, spelled)):
        return False
    if has_head(spelled[1:] if words[0] == "Grant" else spelled):
        return False
    fields = [usual_field(squash(word)) for word in spelled]
    ordinary = sum(map(is_ordinary, spelled))
    # Many a surname is an ordinary word, so one is allowed after a given name, and before a surname.
    if ordinary:
        is_likely = is_expected or (len(spelled) == 2 and "nam" in fields) or len(spelled) < len(words)
        return ordinary == 1 and len(spelled) < 4 and is_likely and not _ABSTRACT.fullmatch(spelled[-1])
    return not all(field in ("loc", "pub") for field in fields)
