"""Split a printed list of authors or editors into names, whatever its style."""

import re
import unicodedata
from functools import lru_cache

from pase_crawler.model.citation import Name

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
_PARTICLE = re.compile(r"(?i)van|von|de[nrl]?|dell?a|d[aiou]s?|l[ae]|te[nr]|al|el|bin|zu[mr]?|st\.")
# Two letters stand for one in names from other alphabets.
_DIGRAPH = re.compile(r"(?:Yu|Ya|Ph|Th|Ch|Zh|Sh|Kh)\.")


def split_names(text: str) -> tuple[Name, ...]:
    """Read "A. B. Smith and C. Jones", "Smith, A. B., & Jones, C.", "Smith AB, Jones C, et al" and the like."""
    # A span ends before its last full stop, which an initial gets back where the others have one.
    if re.search(r"\b\w\.", text) and re.search(r"[ .-][A-Z]$", text):
        text += "."
    text = _OTHERS.sub(" ", " ".join(unicodedata.normalize("NFC", text).split()))
    if _ORGANISATION.search(text) and not re.search(r"[,;]|\b[A-Z]\b", text):
        return (Name("", text.strip(" .")),)
    # Initials may touch the surname that follows them.
    text = re.sub(r"(?<=\b\w\.)(?=\w\w+)", " ", re.sub(r" (?=[.,])", "", text))
    runs = [[part.strip(" :") for part in run.split(",") if re.search(r"\w", part)] for run in _CONJUNCTION.split(text)]
    runs = [run for run in runs if run]
    names = (name for run in runs for name in _names(run, is_whole_list=len(runs) == 1))
    return tuple(name for name in names if name.family)


def _names(parts: list[str], is_whole_list: bool) -> list[Name]:
    """The names among parts that commas divide, where a comma may also stand inside a name."""
    names, at = [], 0
    while at < len(parts):
        part, following = parts[at], parts[at + 1] if at + 1 < len(parts) else ""
        if following and _is_inverted(part, following, may_be_long=len(parts) == 2 and is_whole_list):
            names.append(_inverted(part, following))
            at += 2
        else:
            if not (names and _are_initials(part)):
                names.append(_whole(part))
            at += 1
    return names


def _is_inverted(part: str, following: str, may_be_long: bool) -> bool:
    """Whether the two are a surname and its given names. `may_be_long` allows a surname of several words."""
    words, next_words = part.split(), following.split()
    if _ORGANISATION.search(part) or _ORGANISATION.search(following):
        return False
    if len(words) > 1 and (_is_initial(words[0], most=1) or _is_initial(words[-1], most=2)):
        return False
    if _are_initials(following):
        return True
    is_one_surname = sum(not _PARTICLE.fullmatch(word) for word in words) <= 1
    if len(next_words) > 1 and _is_initial(next_words[-1]) and "." not in next_words[-1] and len(next_words[-1]) > 1:
        return False
    return is_one_surname or (may_be_long and (len(next_words) == 1 or _is_initial(next_words[-1])))


def _inverted(family: str, given: str) -> Name:
    """A particle may trail the given name, as in "Beethoven, L. van"."""
    words = given.split()
    while len(words) > 1 and words[-1].islower() and _PARTICLE.fullmatch(words[-1]):
        family = f"{words.pop()} {family}"
    return Name(" ".join(words), family.strip(" ."))


def _whole(text: str) -> Name:
    words = text.split()
    if _ORGANISATION.search(text) or len(words) < 2:
        return Name("", text.strip(" ."))
    is_given_first = _is_initial(words[0], most=1) or (_is_initial(words[0]) and not _is_initial(words[-1], most=2))
    if not is_given_first and _is_initial(words[-1], most=2 if words[0].isupper() else 4):
        cut = len(words) - 1
        while cut > 1 and _is_initial(words[cut - 1], most=2):
            cut -= 1
        return Name(" ".join(words[cut:]), " ".join(words[:cut]).strip("."))
    cut = len(words) - 1
    if is_given_first:
        # All that follows the initials is the surname, as in "J. Garcia Marquez".
        cut = max(at for at, word in enumerate(words[:-1]) if at == 0 or _is_initial(word, most=1)) + 1
    while cut > 0 and _PARTICLE.fullmatch(words[cut - 1]) and (cut > 1 or words[0].islower()):
        cut -= 1
    return Name(" ".join(words[:cut]), " ".join(words[cut:]).strip("."))


def _are_initials(text: str) -> bool:
    words = [word for word in text.split() if not (word.islower() and _PARTICLE.fullmatch(word))]
    return bool(words) and all(map(_is_initial, words))


@lru_cache(maxsize=4000)
def _is_initial(word: str, most: int = 3) -> bool:
    """`most` is how many capitals may stand together without a full stop."""
    pieces = [piece for piece in re.split(r"[.\-‐–]+", _DIGRAPH.sub("X.", word)) if piece]
    is_short = all(len(piece) <= (most if piece.isupper() else 1) and piece.isalpha() for piece in pieces)
    return bool(pieces) and pieces[0].isupper() and is_short
