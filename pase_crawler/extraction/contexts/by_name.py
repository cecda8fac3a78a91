"""Citations by author and year: "Smith et al. (2003)", "(Smith and Jones, 2003a,b; Lee 2001)"."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from pase_crawler.model.similarity import squash, words

_YEAR = re.compile(r"(?=[12])(?<![\d.–-])(1[5-9]\d\d|20\d\d)([a-z](?:, ?[a-z]\b(?![ .]\w|\.)){0,5})?(?![\w])")
_REACH = 120
# What stands between the names and a year: brackets, and earlier years of the same names with their pages.
_BEFORE_YEAR = re.compile(r"(?:['’]s?)?[\s,(\[]{0,4}(?:\d{4}[a-z]?(?:, ?[a-z]\b){0,5}(?:: ?[\d–-]{1,9})?[,;] ?){0,8}$")
_OTHERS = re.compile(r",? (?:et\.? ?al\.?|and (?:colleagues|others|co-?workers)|u\. ?a\.|et coll\.)$")
_CONJUNCTIONS = frozenset({"and", "und", "et", "y", "e"})


class _Work(NamedTuple):
    at: int
    families: tuple[str, ...]
    letter: str
    """The letter after its year, as in 2003a."""


class NameIndex:
    def __init__(self, references: list[dict[str, Any]]) -> None:
        self._works: dict[str, list[_Work]] = defaultdict(list)
        for at, reference in enumerate(references):
            year, label = str(reference.get("year")), reference.get("label") or ""
            names = reference.get("authors") or reference.get("editors") or []
            families = tuple(filter(None, (squash(name["family"]) for name in names)))
            letter = re.search(rf"\b{year}([a-z])\b", f"{label} {reference.get('text')}")
            for spelling in _spellings(families, reference):
                self._works[year].append(_Work(at, spelling, letter[1] if letter else ""))

    def citations(self, text: str) -> Iterator[tuple[int, int]]:
        """The place of each citation, and the index of the reference that it cites."""
        for year in _YEAR.finditer(text):
            if works := self._works.get(year[1]):
                before = _BEFORE_YEAR.sub("", text[max(year.start() - _REACH, 0) : year.start()], count=1)
                yield from ((year.start(), work.at) for work in _cited(works, before, year[2] or ""))


def _spellings(families: tuple[str, ...], reference: dict[str, Any]) -> Iterator[tuple[str, ...]]:
    """An organisation's name is cited whole, although it may have been parsed as a person's or as a title."""
    if families:
        yield families
    opening = squash(re.split(r"[.,(\d]", reference.get("text") or "", maxsplit=1)[0])
    if len(families) < 2 and len(opening) > 2 and (opening,) != families:
        yield (opening,)
    if acronym := re.match(r"[^.,(\d]{5,90}\(([A-Z]{2,8})\)", reference.get("text") or ""):
        yield (squash(acronym[1]),)


def _cited(works: list[_Work], before: str, letters: str) -> list[_Work]:
    names, has_others = _OTHERS.subn("", before)
    plain = [word for word in words(names)[-16:] if word not in _CONJUNCTIONS]
    endings = {"".join(plain[at:]) for at in range(len(plain))}
    fits = {work: _fit(work, endings, bool(has_others)) for work in works}
    top = max(fits.values())
    best = [work for work in works if fits[work] == top > 0]
    # A co-author is often misspelt in the text or in the list.
    best = best or [work for work in works if _has_first_author(work, plain)]
    if not letters:
        return best[:1]
    wanted = re.findall("[a-z]", letters)
    # A list that prints no letters has its works in their order.
    in_order = [best[at] for letter in wanted if (at := ord(letter) - ord("a")) < len(best)]
    return [work for work in best if work.letter in wanted] or in_order


def _has_first_author(work: _Work, names: list[str]) -> bool:
    """Whether a list of three names or more, as long as the work's, starts as that does."""
    count = len(work.families)
    return count > 2 and names[-count:][:1] == [work.families[0]]


def _fit(work: _Work, endings: set[str], has_others: bool) -> int:
    """How well the words before the year name a work. More names count for more."""
    families = work.families
    if has_others:
        named = max((count for count in (1, 2, 3) if "".join(families[:count]) in endings), default=0)
        # "Et al." fits a work of three authors or more best.
        bonus = 4 if len(families) > 2 else 0
        return 2 * min(named, len(families)) + bonus if named else 0
    return 2 * len(families) if "".join(families) in endings else int(families[0] in endings)
