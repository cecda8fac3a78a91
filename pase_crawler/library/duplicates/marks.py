"""The small words that make two works of nearly one title: parts, numbers, errata and replies."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from pase_crawler.model.similarity import COMMON_WORDS, main_title, names_sequel, words

_ROMAN = "i ii iii iv v vi vii viii ix x xi xii xiii xiv xv xvi xvii xviii xix xx"
_SPELLED = "one two three four five six seven eight nine ten"
_ORDINAL = "first second third fourth fifth sixth seventh eighth ninth tenth"
_NUMBERS = {word: str(n) for row in (_ROMAN, _SPELLED, _ORDINAL) for n, word in enumerate(row.split(), 1)}
_NUMBER = re.compile(r"(\d+)(?:st|nd|rd|th)?")
_NUMBERED_WORD = re.compile(r"([a-z]+)(\d{1,4})")
_LATER_PART = re.compile(r"\b(?:part|pt|parte|partie|teil|часть) (?:[2-9]|1\d|[b-d])\b")
_LATER_ROMAN = re.compile(r"(?i)\w\W+(?:ii|iii|iv|vi{1,3})\W*(?:$|[:.(]|\s[-–—])")
_PREFIX = re.compile(r"^(?:un|non|anti|semi|dis|m[ia]cro|int(?:er|ra)|hyp(?:er|o)|pre|post|homo|hetero)(?=.{4})")
_NOTICES = {
    "erratum": r"errat(?:um|a)|corrigend(?:um|a)|(?:author |publisher )?corrections?|addend(?:um|a)",
    "retraction": r"retraction(?: note| notice)?|expression of concern",
    "comment": r"comments?|commentary|discussion|remarks?|re|book review|^review",
    "reply": r"(?:author\W{0,3}s?\W{0,2} )?(?:reply|response)|rejoinder|rebuttal",
    "supplement": r"supplement(?:ary|al)?(?: materials?| information)?|appendix",
}
_NOTICE_PATTERNS = {
    kind: re.compile(
        rf"(?i)^\W*(?:an? )?(?:{cue})(?:\s*[:.]|\s+[-–—]| (?:to|on|for)\b| of\s*[\"“'‘`])"
        rf"|(?:[:.(\[?—–]|\s-)\s*(?:an? )?(?:{cue})(?:\W*$| (?:to|on)\b)"
    )
    for kind, cue in _NOTICES.items()
}
# Web of Science adds these words with no mark before them.
_REPLY_AT_END = re.compile(
    r"(?:(?i:authors?['’]?s? (?:reply|response|respond)|in reply)|[a-z] (?:Reply|REPLY|RESPONSE))\W*$"
)
_ANY_NOTICE = re.compile(rf"(?i)\b(?:{'|'.join(_NOTICES.values())})\b")
_RUBRIC = (
    "editorial editorials editor editors guest preface foreword introduction conclusion conclusions note notes letter "
    "letters message chair chairs president presidents book books review reviews column news announcement "
    "announcements keynote address invited talk erratum errata correction corrigendum reply response rejoinder comment "
    "comments commentary discussion obituary memoriam index contents table front back matter cover board abstract "
    "abstracts special issue section welcome call papers acknowledgments acknowledgements reviewers authors author "
    "report annual summary overview appendix references bibliography correspondence chief s vorwort einleitung "
    "treasurer secretary director presentacion prefacio avant propos personal private communication "
    "предисловие введение"
)
_RUBRIC_WORDS = frozenset(_RUBRIC.split()) | COMMON_WORDS


class Marks(NamedTuple):
    labels: frozenset[tuple[str, str]]
    """Each number or lone letter with the word before it, as in "type 2" and "vitamin D"."""
    roles: frozenset[str]
    """What the title is to another work: a later part, an erratum, a reply."""
    is_rubric: bool
    """Whether the title only names a section of a journal, as "Editorial" does."""

    def contradict(self, other: "Marks") -> bool:
        return self.roles != other.roles or self.labels_differ(other)

    def labels_differ(self, other: "Marks") -> bool:
        """Whether one word is followed by different numbers, or by different letters."""
        mine, theirs = self.labels - other.labels, other.labels - self.labels
        return any(
            word == their_word and label.isdigit() == their_label.isdigit()
            for word, label in mine
            for their_word, their_label in theirs
        )


def plain_numbers(title_words: list[str]) -> list[str]:
    """The text with "II", "two", "second" and "2nd" all written as "2"."""
    return [found[1] if (found := _NUMBER.fullmatch(word)) else _NUMBERS.get(word, word) for word in title_words]


def find_marks(title: str) -> Marks:
    plain = plain_numbers(words(title))
    labels = {(before, word) for before, word in pairwise(["", *plain]) if word.isdigit()}
    labels |= {(before, word) for before, word in pairwise(["", *words(title)]) if _is_label(before, word)}
    labels |= {(found[1], found[2]) for word in plain if (found := _NUMBERED_WORD.fullmatch(word))}
    roles = set[str]()
    if _ANY_NOTICE.search(title):
        roles = {kind for kind, pattern in _NOTICE_PATTERNS.items() if pattern.search(title)}
    if _REPLY_AT_END.search(title):
        roles.add("reply")
    head = main_title(title)
    if _LATER_PART.search(" ".join(plain)) or _LATER_ROMAN.search(title) or _is_sequel(title[len(head or title) :]):
        roles.add("sequel")
    return Marks(frozenset(labels), frozenset(roles), _RUBRIC_WORDS.issuperset(plain))


def are_opposites(one: Sequence[str], other: Sequence[str]) -> bool:
    """Whether a word differs only by a prefix that turns its sense, which would otherwise pass for a typo."""
    return not _stems(one, other).isdisjoint(_stems(other, one))


def _stems(title: Sequence[str], other: Sequence[str]) -> set[str]:
    """The stems of the words that the other title lacks, however it is spaced."""
    own = set(title).difference(other, map("".join, pairwise(other)))
    own.difference_update(*(pair for pair in pairwise(title) if "".join(pair) in other))
    return {_PREFIX.sub("", word) for word in own}


def _is_label(before: str, word: str) -> bool:
    is_article = word == "a" and (not before or before in COMMON_WORDS)
    return len(word) == 1 and "a" <= word <= "z" and not is_article


def _is_sequel(subtitle: str) -> bool:
    return bool(subtitle) and names_sequel(subtitle)
