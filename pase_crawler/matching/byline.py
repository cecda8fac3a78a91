"""Check that a document is signed by the cited authors, and does not just name them."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from pase_crawler.matching.heading import Heading
from pase_crawler.model.names import Name
from pase_crawler.model.similarity import COMMON_WORDS, has_full_name, has_surname, squash, surname_forms, words
from pase_crawler.pdf.model import Document

MAX_CHECKED = 9
_PROSE_STARTS = re.compile(r"(?i)\W*(?:abstract|summary|(?:[1i]\W+)?introduction|references)\b")
_REFERENCES = re.compile(r"(?i)[\dIVX]{0,4}\W*(?:references|bibliography)\W*")
_CITES = re.compile(r"^(?>.*?[a-z] ).*(?:\bet al\b|\w,? \(?(?:19|20)\d\d[a-z]?\)|\w \[\d+\])")
# What follows these words on a line names people who are not its authors.
_OTHER_PEOPLE = re.compile(
    r"(?i)\b(?:thanks?|thanked|grateful|indebted|acknowledge|(?:co-?)?(?:supervis|advis)(?:[eo]rs?|ed by|ion)"
    r"|examiners?|(?:reviewed|communicated|edited|recommended) by|editors?:|dedicated to"
    r"|in (?:memory|honou?r) of)(?!\w).*"
)
_PLACE = re.compile(r"\b[A-Z]\w+ (?:University|College|Institute|Hall|Street|Road|Avenue)\b(?! of)|\bCollege Park\b")
# Bill and William, Bob or Dick and Robert or Richard, Tony and Anthony, Peggy and Margaret, Sasha and Alexander.
_NICKNAME_INITIALS = frozenset(map(frozenset, ("bw", "br", "dr", "at", "mp", "as", "be", "el", "et", "ck", "jy", "iy")))


def check_authors(cited: Sequence[Name], document: Document, heading: Heading) -> list[Name] | None:
    """The cited authors whom the document names, or None if they are too few."""
    if not cited:
        return []
    cited, byline = cited[:MAX_CHECKED], _byline(document, heading)
    named = [name for name in cited if _is_named(name, byline, document)]
    is_anonymous = not named and re.search(r"(?i)\banonym(?:ous|i[sz]ed)|double.blind", byline)
    return named if is_anonymous or len(named) >= max(len(cited) // 3, 1) else None


def _is_named(name: Name, byline: str, document: Document) -> bool:
    # "Mueller" is printed as "Müller" too.
    spellings = {name, replace(name, family=re.sub("(?<=[aouAOU])e", "\u0308", name.family))}
    has_umlaut = "\u0308" in unicodedata.normalize("NFD", byline) or "¨" in byline
    is_signed = any(_is_in_byline(each, byline) for each in (spellings if has_umlaut else [name]))
    return is_signed or _is_acronym(name, byline) or _signs_elsewhere(name, document)


def _is_acronym(name: Name, byline: str) -> bool:
    """Whether one of the two spells out the organisation that the other gives by its initials."""
    if name.family.isupper() and len(name.family) > 2 and not name.given:
        return any(squash(name.family) == _initials(part) for part in re.split(r"[,;()\n]", byline))
    initials = _initials(str(name)).upper()
    return len(initials) > 2 and not name.given and initials in re.findall(r"\w+", byline)


def _initials(text: str) -> str:
    return "".join(word[0] for word in words(text) if word not in COMMON_WORDS)


def _byline(document: Document, heading: Heading) -> str:
    """The lines around the title, up to the abstract and without those that cite other works."""
    lines = [line.text for line in document.pages[heading.page].lines]
    below = takewhile(lambda line: not _PROSE_STARTS.match(line), lines[heading.last_line + 1 : heading.last_line + 80])
    near = [*lines[max(heading.first_line - 8, 0) : heading.first_line], *below]
    return "\n".join(_OTHER_PEOPLE.sub("", line) for line in near if not _CITES.search(line) and not _is_prose(line))


def _is_prose(line: str) -> bool:
    small = [word for word in line.split() if word.isalpha() and word.islower() and word not in COMMON_WORDS]
    return len(small) >= 4 and len(small) > 0.3 * len(line.split())


def _is_in_byline(name: Name, byline: str) -> bool:
    if has_full_name(byline, name.given, name.family) and name.given:
        return True
    people = _PLACE.sub(",", byline)
    return has_surname(people, name.family) and not _is_namesake(name, people)


def _is_namesake(name: Name, byline: str) -> bool:
    """Whether the byline gives the surname only to people with quite other given names."""
    initials = {word[0] for word in words(name.given)}
    forms = surname_forms(name.family)
    people = [words(re.sub(r"\d", " ", person)) for person in re.split(r"[,;&\n]| and ", byline)]
    others = [[word for word in person if word not in forms] for person in people if forms.intersection(person)]
    if not initials or not others or not all(any(len(word) > 2 for word in given) for given in others):
        return False
    pairs = {frozenset((word[0], initial)) for given in others for word in given for initial in initials}
    return all(len(pair) == 2 and pair not in _NICKNAME_INITIALS for pair in pairs)


def _signs_elsewhere(name: Name, document: Document) -> bool:
    """Magazines sign at the end or in a footnote, so any line before the references may be a signature."""
    lines = (line.text for page in document.pages for line in page.lines)
    before_references = takewhile(lambda line: not _REFERENCES.fullmatch(line), lines)
    forms = surname_forms(name.family)
    naming = (line for line in before_references if any(form in squash(line) for form in forms))
    return any(_signs(name, _OTHER_PEOPLE.sub("", line)) for line in naming if not _CITES.search(line))


def _signs(name: Name, line: str) -> bool:
    if not has_full_name(line, name.given, name.family):
        return False
    if not _is_prose(line):
        return bool(name.given) or has_surname(_PLACE.sub(",", line), name.family)
    # In running text, a name is a signature only as the subject of a note on the author.
    subject = re.split(r" (?:is|are|was|works|received|teaches|studies) | \(|@", line)
    return len(subject) > 1 and not _is_prose(subject[0]) and has_full_name(subject[0], name.given, name.family)
