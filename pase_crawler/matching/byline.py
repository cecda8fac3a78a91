"""Check that a document is signed by the cited authors, and does not just name them."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import takewhile

from pase_crawler.matching.evidence import Sign
from pase_crawler.model.citation import Citation
from pase_crawler.model.names import Name
from pase_crawler.model.similarity import COMMON_WORDS, has_full_name, has_surname, squash, surname_forms, words
from pase_crawler.pdf.model import Document, Line

Lines = Sequence[Line]
_MAX_CHECKED = 9
_PROSE_STARTS = re.compile(r"(?i)\W*(?:abstract|summary|(?:[1i]\W+)?introduction|references)\b")
_REFERENCES = re.compile(r"(?im)^[\dIVX]{0,4}[^\w\n]*(?:references|bibliography)[^\w\n]*$")
_CITES = re.compile(r"^(?>.*?[a-z] ).*(?:\bet al\b|\w,? \(?(?:19|20)\d\d[a-z]?\)|\w \[\d+\])")
# What follows these words on a line names people who are not its authors.
_OTHER_PEOPLE = re.compile(
    r"(?i)\b(?:thank(?:s|ed)?|grateful|indebted|acknowledge|(?:co-?)?(?:supervis|advis)(?:[eo]rs?|ed by|ion)|editors?:"
    r"|(?:reviewed|communicated|edited|recommended) by|examiners?|dedicated to|in (?:memory|honou?r) of)(?!\w).*"
)
_AUTHOR_NOTE = re.compile(r"(?: (?:is|are|was|works|received|teaches|studies) | \(|@).*")
_PLACE = re.compile(r"\b[A-Z]\w+ (?:University|College|Institute|Hall|Street|Road|Avenue)\b(?! of)|\bCollege Park\b")
_UMLAUT = re.compile("(?i)¨ ?([aou])|([aou]) ?[¨\u0308]")
# Bill and William, Bob or Dick and Robert or Richard, Tony and Anthony, Peggy and Margaret, Sasha and Alexander.
_NICKNAME_INITIALS = frozenset(map(frozenset, ("bw", "br", "dr", "at", "mp", "as", "be", "el", "et", "ck", "jy", "iy")))


def names_author(citation: Citation, text: str) -> bool:
    return any(has_surname(text.strip().partition("\n")[0], name.family) for name in citation.authors)


def is_prose(line: str) -> bool:
    small = [word for word in line.split() if word.isalpha() and word.islower() and word not in COMMON_WORDS]
    return len(small) >= 4 and len(small) > 0.3 * len(line.split())


def signers(citation: Citation, document: Document, above: Lines, below: Lines) -> tuple[list[Sign], list[Name]]:
    """The sign that the authors give, if any, and those who sign: around the title or, as in a magazine, elsewhere."""
    near = takewhile(lambda line: not _PROSE_STARTS.match(line.text), below[:80])
    cited, byline = citation.authors[:_MAX_CHECKED], _signatures(line.text for line in (*above[-8:], *near))
    named = [name for name in cited if _is_in_byline(name, byline) or _signs_elsewhere(name, document)]
    if len(named) >= max(len(cited) // 3, 1):
        return [Sign.MOST_AUTHORS if 2 * len(named) > len(cited) else Sign.SOME_AUTHORS], named
    is_anonymous = not named and re.search(r"(?i)\banonym(?:ous|i[sz]ed)|double.blind", byline)
    return [] if is_anonymous or not cited else [Sign.OTHER_AUTHORS], []


def _signs_elsewhere(name: Name, document: Document) -> bool:
    lines = _REFERENCES.split("\n".join(page.text for page in document.pages))[0].split("\n")
    naming = (line for line in lines if any(form in squash(line) for form in surname_forms(name.family)))
    return any(has_full_name(_PLACE.sub(",", _signatures([line])), name.given, name.family) for line in naming)


def _signatures(lines: Iterable[str]) -> str:
    """Of running text, only the subject of a note on an author. Umlauts come spelled out too, for "Mueller"."""
    own = (_OTHER_PEOPLE.sub("", line) for line in lines if not _CITES.search(line))
    subjects = (_AUTHOR_NOTE.sub("", line) if is_prose(line) else line for line in own)
    text = unicodedata.normalize("NFD", "\n".join(line for line in subjects if not is_prose(line)))
    return text + "\n" + _UMLAUT.sub(r"\1\2e", text) if _UMLAUT.search(text) else text


def _is_in_byline(name: Name, byline: str) -> bool:
    if has_full_name(byline, name.given, name.family) if name.given else _is_acronym(name.family, byline):
        return True
    people = re.split(r"[,;&\n]| and ", re.sub(r"\d", " ", _PLACE.sub(",", byline)))
    # The surname will do, unless it is given only to people with quite other given names.
    initials, forms = {word[0] for word in words(name.given)}, surname_forms(name.family)
    others = [set(words(person)) - forms for person in people if forms.intersection(words(person))]
    pairs = {frozenset((word[0], initial)) for given in others for word in given for initial in initials}
    are_spelled_out = bool(pairs) and all(any(len(word) > 2 for word in given) for given in others)
    is_namesake = are_spelled_out and all(len(pair) == 2 and pair not in _NICKNAME_INITIALS for pair in pairs)
    return has_surname(",".join(people), name.family) and not is_namesake


def _is_acronym(name: str, byline: str) -> bool:
    """Whether one of the two spells out the organisation that the other gives by its initials."""
    shorts, longs = ([name], re.split(r"[,;()\n]", byline)) if name.isupper() else (re.findall(r"\w+", byline), [name])
    initials = {"".join(word[0] for word in words(long) if word not in COMMON_WORDS) for long in longs}
    return any(len(short) > 2 and short.isupper() and squash(short) in initials for short in shorts)
