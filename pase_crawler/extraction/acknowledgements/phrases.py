"""Cut a sentence into its proper names and grant numbers."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from pase_crawler.extraction.acknowledgements.names import TITLES, has_head, is_acronym, is_ordinary, is_person
from pase_crawler.model.funders import is_known_funder

_TOKEN = re.compile(
    r"(?:[^\W\d_a-z]\.-?){1,4}(?![\d-])|Ph\.D\.?|(?:Dra|Drs?|Profs?|Mrs?|Ms|St|Univ|Dept|Natl|Inc|Ltd|Co|Jr|Nos?|nos?|Nr)\."
    r"|R&D|['’]s\b|\w+(?:(?:[-–‐/_+]|(?<=\d)[.:]|[.:](?=\d)|\.(?=[A-Z]+\d)|['’](?!s\b))\w+)*|\S"
)
_PARTICLE = re.compile(r"v[ao]n|de[nrl]?|della|d[aiu]|dos|l[ae]|te[nr]|bin|[ae]l")
_LINK = re.compile(
    r"(?:of|for|on|für|zur|pour|para|voor|per|de|des|del|der|do|da|du|di|em|en|à|a)(?: (?:the|la|le|el|a|o|de))?"
)
_LIST = re.compile(r",|(?:, )?(?:and|&|und|et|e|y|e a)")
_OPENING_WORDS = """
a additional additionally all also an and any are as at both by finally financial first for from funded funding further
furthermore he her here his i id in is it its last lastly many moreover my n nb no no. nos nos. nr nr. number numbers on
our part partial partially ref reference second she since some special sponsored support supported thank thanks that the
their these they this those to under we when while with without you agreement contract code
wir ich die das nous je les este esta ce cette agradecemos agradezco agradeço ringraziamo
"""
_NOT_NAME = frozenset(_OPENING_WORDS.split())
_AWARD = re.compile(r"(?i)(?:grants?|awards?|projects?)(?:/\w+)?|grants?-in-aid")
_NOT_NUMBER = re.compile(
    r"(?i)(?:FP\d/|H)?(?:19|20)\d\d(?:[-–/](?:19|20)?\d\d)?|\d+(?:st|nd|rd|th)|10\.\d{4,5}/.*|[a-z]{5,}-?(?:19|20)\d\d"
    r"|\d+\.\d\d|\d\d?[./]\d\d?[./](?:19|20)\d\d|\d{4}-\d{4}-\d{4}-\d{3}[\dX]"
)
_PREFIX = re.compile(r"[A-Z]{2,5}(?:-[A-Z]{2,5})?|\d?[A-Z]{1,2}\d\d?")
_MONEY = frozenset(["$", "€", "£", "¥", "USD", "EUR", "CHF", "GBP"])
_LONGEST = 20


@dataclass(frozen=True, slots=True)
class Phrase:
    start: int
    end: int
    """Both count tokens."""
    text: str
    is_number: bool = False


class Sentence:
    def __init__(self, text: str) -> None:
        self.text = text
        self._spans = [token.span() for token in _TOKEN.finditer(text)]
        self.tokens = [text[start:end] for start, end in self._spans]
        self._numbers = list(self._find_numbers())
        self._in_number = {at for number in self._numbers for at in range(number.start, number.end)}

    def phrases(self) -> list[Phrase]:
        return sorted([*self._numbers, *self._names()], key=lambda phrase: phrase.start)

    def between(self, start: int, end: int) -> str:
        start, end = max(start, 0), min(end, len(self.tokens))
        return self.text[self._spans[start][0] : self._spans[end - 1][1]] if start < end else ""

    def offset(self, phrase: Phrase) -> int:
        return self._spans[phrase.start][0]

    def _find_numbers(self) -> Iterator[Phrase]:
        tokens, at = self.tokens, 0
        while at < len(tokens):
            start, end = at, at + 1
            if not tokens[at].isalpha() and self._is_number(at):
                while at - start < 2 and start and self._is_prefix(start - 1):
                    start -= 1
                # A number may be set in groups, or cut by the end of a line.
                while end < len(tokens) and tokens[end][0].isdigit() and not _NOT_NUMBER.fullmatch(tokens[end]):
                    end += 1
                yield Phrase(start, end, self.between(start, end), is_number=True)
            at = end

    def _is_number(self, at: int) -> bool:
        token, before, after = self.tokens[at], self.between(at - 1, at), self.between(at + 1, at + 2)
        least = 2 if before.lower() in ("id", "no", "no.", "number") else 3
        if sum(map(str.isdigit, token)) < least or _NOT_NUMBER.fullmatch(token) or before in _MONEY:
            return False
        if re.fullmatch(r"\d{1,3},\d{3}", self.between(at - 2, at + 1)):
            return False
        # A programme may have a number for its name, as China's "973 Program" has.
        return not (len(token) == 3 and after.lower().startswith(("program", "project", "plan")))

    def _is_prefix(self, at: int) -> bool:
        """As in "IIS 1946282" or "R01 GM109110", but not the funder in "by ABC 123456"."""
        token = self.tokens[at]
        is_funder = is_known_funder(token) or self.between(at - 1, at) in ("by", "from", "the")
        return bool(_PREFIX.fullmatch(token)) and not is_funder and token.lower() not in _NOT_NAME

    def _names(self) -> Iterator[Phrase]:
        runs, at = list(self._runs()), 0
        while at < len(runs):
            last = self._abbreviated_up_to(runs, at)
            while further := self._joined(runs, at, last):
                last = further
            yield Phrase(runs[at][0], runs[last][1], self.between(runs[at][0], runs[last][1]))
            at = last + 1

    def _runs(self) -> Iterator[tuple[int, int]]:
        """Words with capitals that stand together."""
        start = None
        for at, token in enumerate([*self.tokens, ""]):
            if start is None:
                start = at if self._is_capital(at) and not self._is_award(at) else None
            elif not self._is_capital(at) and not self._is_inside(at, token):
                yield start, at
                start = None

    def _is_capital(self, at: int) -> bool:
        token = self.between(at, at + 1)
        is_capital = token[:1].isupper() or token[:2] in ("d'", "d’") or token[:3] in ("al-", "el-")
        return is_capital and at not in self._in_number and token.lower() not in _NOT_NAME and token not in TITLES

    def _is_award(self, at: int) -> bool:
        """Whether the words name an award. "Grant" can also open the name of a person or an agency."""
        is_name = self.tokens[at] == "Grant" and self._is_capital(at + 1) and not is_acronym(self.tokens[at + 1])
        return bool(_AWARD.fullmatch(self.tokens[at])) and not is_name

    def _is_inside(self, at: int, token: str) -> bool:
        if token.isdigit():
            return at not in self._in_number and (len(token) == 3 or self.tokens[at - 1] == "Horizon")
        following = at + 1 + bool(_PARTICLE.fullmatch(self.between(at + 1, at + 2)))
        return bool(_PARTICLE.fullmatch(token)) and self._is_capital(following)

    def _abbreviated_up_to(self, runs: list[tuple[int, int]], first: int) -> int:
        """An abbreviation in brackets shows which runs before it are one name."""
        for last in range(first + 1, min(first + 5, len(runs))):
            gap, end = self.between(runs[last - 1][1], runs[last][0]), runs[last][1]
            if not (_LINK.fullmatch(gap) or _LIST.fullmatch(gap)):
                break
            initials = "".join(word[0] for word in self.tokens[runs[first][0] : end] if word[0].isupper())
            if self.between(end, end + 2) == f"({initials}":
                return last
        return first

    def _joined(self, runs: list[tuple[int, int]], first: int, last: int) -> int | None:
        """The next run that belongs to the same organisation's name as those from `first` to `last`."""
        if last + 1 == len(runs) or runs[last][1] - runs[first][0] > _LONGEST:
            return None
        left, right = self.tokens[runs[first][0] : runs[last][1]], self.tokens[slice(*runs[last + 1])]
        gap = self.between(runs[last][1], runs[last + 1][0])
        if _LINK.fullmatch(gap):
            is_funder = _is_award_name(left) or (gap.endswith("the") and has_head(right) and last > first)
            is_open = has_head(left) or (gap == "of" and is_acronym(left[-1]) and not has_head(right))
            return last + 1 if is_open and not is_funder and not is_known_funder(" ".join(right)) else None
        if not _LIST.fullmatch(gap) or is_acronym(left[-1]) or is_acronym(right[0]):
            return None
        if has_head(left):
            # "Ministry of Education, Culture and Science"
            is_subject = not has_head(right) and all(map(is_ordinary, right)) and not is_known_funder(" ".join(right))
            # Few words of other languages are known to be ordinary.
            is_foreign = gap not in (",", "and", ", and") and len(right) == 1
            goes_on = is_foreign or (is_subject and is_ordinary(left[-1]))
            return last + 1 if goes_on and not has_head(left[-1:]) else None
        return self._head_of_list(runs, last) if not is_person(left) else None

    def _head_of_list(self, runs: list[tuple[int, int]], at: int) -> int | None:
        """As in "National Heart, Lung, and Blood Institute" and "Gordon and Betty Moore Foundation"."""
        for further in range(at + 1, min(at + 4, len(runs))):
            gap, words = self.between(runs[further - 1][1], runs[further][0]), self.tokens[slice(*runs[further])]
            if not _LIST.fullmatch(gap) or is_person(words):
                return None
            if gap != ",":
                is_alike = is_ordinary(self.tokens[runs[at][1] - 1]) == is_ordinary(words[0])
                return further if has_head(words[1:]) and is_alike else None
            if has_head(words):
                return None
        return None


def _is_award_name(words: list[str]) -> bool:
    return words[-1].lower().removesuffix("s") in ("fellowship", "scholarship", "grant", "award")
