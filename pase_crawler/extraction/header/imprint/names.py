"""Tell a venue's name from the other phrases of a margin: authors, a short title, a rubric or a publisher."""

import re
from collections.abc import Sequence

from pase_crawler.extraction.header.title import RUBRIC
from pase_crawler.model.names import Name
from pase_crawler.model.similarity import COMMON_WORDS, content_words, squash, words

PERIODICAL = re.compile(
    r"(?i)\b(?:journal|transactions|letters|annals|bulletin|quarterly|magazine|proceedings|acta|archives of|revista"
    r"|revue|rivista|zeitschrift|tijdschrift|tidsskrift|журнал|вестник)\b|\breviews? (?:of|in)\b|\w reviews?$"
    r"|^(?=.*\w\w\.)(?:\w+ )?(?:[a-z]{1,9}\. ?){2,}\w*$"
)
_NOT_NAME = re.compile(
    r"(?i)\b(?:ltd|inc|llc|gmbh|b\.v|verlag|publish\w*|press|licen[sc]e\w*|rights|reprints?|download\w*|available"
    r"|homepage|contents|authors?|editors?|edited|e-?mail|tel|fax|figure|fig|table|section|chapter|appendix|version"
    r"|subscriber|yyyy|x{2,}|received|accepted|revised|see|cf|ibid|this|is|are|was|we|our|grant|department|street|box"
    r"|lecture"
    r"|course"
    r"|keywords?|abstract|introduction|classification|supplement\w*|supporting|special issue|journal (?:name|title"
    r"|club|pre-?proofs?))\b"
    r"|\.[./]|[年月卷期]|[“”‘\"=<>\[\]{}*?]|^(?:the )?(?:journal|volume|issue|year|date|pages?|no|online|print|open"
    r"|correspondence|art[ií]\w+)$"
    r"|^(?:the )?(?:\w+ ){0,2}(?:society|association|university|institute)\b(?!.*\b(?:journal|review|bulletin|trans))"
)
_NOT_ABBREVIATION = re.compile(r"[a-z(].*\.|\w{10,}\.|.*[\d)]\.|.*[?!”\"]\W*")
_MAX_WORDS = 14


class VenueNames:
    def __init__(self, title: str, authors: Sequence[Name]) -> None:
        self._title = set(words(title))
        self._surnames = {squash(name.family) for name in authors}

    def whole(self, phrase: str) -> str | None:
        """The phrase without its rubric and its authors, if the rest is a name."""
        phrase = re.sub(
            r"(?i)^\W*(?:(?:original|research|review) (?:article|paper)|cite this:|(?-i:[a-z] (?=[A-Z]))|review (?!of"
            r"|in|for))"
            r"|: an? (?:\w+ )?journal\b.*| original (?:paper|article)\W*$",
            "",
            phrase,
        )
        parts = re.sub(r",? ?\([^)]*\)?\W*$", "", phrase).split()
        after_authors = max((at + 1 for at, part in enumerate(parts) if squash(part) in self._surnames), default=0)
        name = " ".join(parts[after_authors:]).strip(" ,;:|(-").lstrip(".) ")
        is_abbreviated = "." in name[:-1] or phrase.rstrip().endswith(".,")
        name = name if is_abbreviated else name.rstrip(".")
        return name if self._is_name(name) else None

    def ending(self, citation: str) -> str | None:
        """The name with which a citation ends before its numbers."""
        parts = citation.rstrip(" ,.(").split()
        start = max((at + 1 for at, part in enumerate(parts[:-1]) if _NOT_ABBREVIATION.fullmatch(part)), default=0)
        return self.whole(re.sub(r"^\W*In:? ", "", " ".join(citation.split()[start:])))

    def _is_name(self, name: str) -> bool:
        parts = name.split()
        if not 0 < len(parts) <= _MAX_WORDS or sum(map(str.isalpha, name)) < max(
            2, 0.6 * len(re.sub("[ .]", "", name))
        ):
            return False
        if _NOT_NAME.search(name) or RUBRIC.fullmatch(" ".join(words(name))) or parts[-1] in COMMON_WORDS:
            return False
        if PERIODICAL.search(name):
            return True
        own = content_words(name)
        is_short_title = len(own) > 2 and sum(word in self._title for word in own) > 0.7 * len(own)
        return not is_short_title and sum(part.islower() and part not in COMMON_WORDS for part in parts) < 4


def is_short_for(short: str, long: str) -> bool:
    """Whether each word of one starts a word of the other, in order, or it is the other's initials."""
    starts, whole = ([word for word in words(name) if word not in COMMON_WORDS] for name in (short, long))
    if len(starts) == 1 and len(whole) > 2:
        return starts[0] == "".join(word[0] for word in whole)
    return len(starts) == len(whole) and all(map(str.startswith, whole, starts))


def recased(name: str, text: str) -> str:
    """A name in capitals or small capitals, as it is cited. A short word that `text` lacks is taken for initials."""
    if not name.isupper() and not re.search(r"[a-z][A-Z][a-z]+(?:\b.*[a-z])?[A-Z]|[A-Z]{2}[a-z]+[A-Z]", name):
        return name

    def word(found: re.Match[str]) -> str:
        lower = found[0].lower()
        if lower in COMMON_WORDS and len(lower) > 1:
            return lower if found.start() else lower.capitalize()
        is_word = len(lower) > 4 or name[found.end() :].startswith(".") or f" {lower}" in text
        return lower.capitalize() if is_word and len(lower) > 2 else found[0]

    return re.sub(r"[^\W\d]+", word, name)
