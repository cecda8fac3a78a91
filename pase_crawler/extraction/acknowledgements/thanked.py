"""Read who is thanked, and for what. The wording around a name says whether it helped, paid, or is an author's."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from pase_crawler.extraction.acknowledgements.names import TITLES, has_head, is_acronym, is_ordinary, is_person
from pase_crawler.extraction.acknowledgements.passages import Kind, Passage
from pase_crawler.extraction.acknowledgements.phrases import Phrase, Sentence
from pase_crawler.model.funders import count_before_scheme, funder_key, is_known_funder, is_scheme
from pase_crawler.model.similarity import squash

_SENTENCE_END = re.compile(
    r"\n|(?<=[.!?])(?<!\b[A-Z]\.)(?<!\b[DMNSJ][rst]\.)(?<!\b[Nn]o\.)(?<!\b[Nn]os\.)(?<!\b[DM]r[sa]\.)(?<!Prof\.)"
    r"(?<!Profs\.)(?<!Univ\.)(?<!Dept\.)(?<![Rr]ef\.)(?<!\bnr\.)(?<!Ing\.) (?=[^\W\da-z])|(?<=\.) (?=(?:We|The|This) )"
    r"|[*∗†‡§¶]"
)
_ADDRESS = re.compile(r"(?:https?://|www\.)[^\s;,)]*(?:(?<=[./]) [a-z]+[./][^\s;,)]*)?|(?<![\w.-])[\w.-]+@[\w.-]+")
_CUT_NUMBER = re.compile(r"(?<=[A-Z\d][-/]) (?=\d)")
_CUE = re.compile(
    r"(?i)\b(?:(?P<money>(?:co-?)?(?:funded|financ\w+|finanzi\w+|sponsor\w*|supported)|funding|funds|funders?|gefördert"
    r"|soutenue?s?|subvencion\w+|apoi\w+|apoyad\w+|made possible|recipient|(?-i:grants?|fellowships?|scholarships?"
    r"|awards?|stipends?|contracts?|gifts?|Grants? (?=N[ou]|[A-Z]*-?\d)))"
    r"|(?P<support>(?<!technical )(?<!computational )(?<!administrative )(?<!moral )support)"
    r"|thank\w*|grateful\w*|gratitude|indebted|acknowledg\w+|appreciat\w+|\w*dank\w*|remerci\w+|agrade[cz]\w+"
    r"|ringrazi\w+)\b"
)
_FOR_MONEY = re.compile(
    r"(?i)[^;]{0,120}?\bfor (?:[\w-]+ ){0,4}?(?:financ|funding|sponsor|supporting|grant|fellowship|scholarship"
    r"|support (?:this|of this|through|under|to ))|[^;]{0,40}? (?:funded|financed|provided (?:the )?(?:fund|financ))"
)
_IS_NOTE = re.compile(
    r"\b(?:(?:work|[Rr]esearch|study|project|paper|article|material|authors?|[A-Z]\.|[A-Z]{2,3}|I)\b.{0,60}?"
    r"\b(?:supported|funded|financed|sponsored)|Supported|Funded|Sponsored|(?:[Pp]art(?:ial)?ly) (?:supported|funded)"
    r"|(?:was|is) supported in part|[Ff]inancial support|[Ff]unding (?:from|by|for this)|[Tt]hanks (?:also|are|go)"
    r"|(?:^|any |pecial )[Tt]hanks to|thank|grateful|acknowledges?|acknowledged|[Aa]grade\w+|remerci\w+"
    r"|financi?(?:ad|é)|made possible (?:by|through)|[Gg]rant(?: agreement)? (?:[Nn]o\b|[Nn]umber)|funded by)"
)
_DISCLAIMER = re.compile(
    r"(?i)\bno (?:role|influence|involvement|specific|external|funding)|not (?:necessarily|receive|be interpreted)"
    r"|(?:opinions|views)\b.{0,80}(?:expressed|contained)|solely the responsib|authorized to reproduce"
    r"|(?:conflicts? of|competing) interest"
)
_AUTHOR_GOES_ON = re.compile(
    r"(?:['’]s? \w+ )?(?:(?:is|was|are|were|has|have|been|also|would|like|wish(?:es)?|to|\w+ly|in part) ){0,5}"
    r"(?:thanks?|acknowledges?|grateful|(?:supported|funded)(?! th)|received?s?|holds?|an? [A-Z]|a visit|the recipient)"
)
_BEFORE_PERSON = re.compile(r"(?i)(?:thank|(?:grateful|thanks|indebted) to|agrade\w+ a|danken|remerci\w+)$")
_BEFORE_THING = re.compile(r"(?i)(?:^|\s)(?:the|at|in|an?|on|[“\"‘])$")
_BEFORE_TITLE = re.compile(r"(?i)(?:\b(?:at|in|to|projects?|entitled|titled|PI|acronym)(?: the)?|[“\"‘])[ :]*$")
_BEFORE_FUNDER = re.compile(r"\)? ?(?:(?:awarded|funded|provided) )?(?:from|of|by)(?: the)?")
_AFTER_FUNDER = re.compile(r"(?i)[ (,]*(?:\w+ )?(?:grant|award|fellowship|scholarship|contract)")
_AFTER_SCHEME = re.compile(r"(?: \([^()]{0,40}\))? (?:from|of|by|funded by) (?:the )?[A-Z]")
_AFTER_ADJECTIVE = re.compile(
    r" (?!(?:and|for|through|under|via|with|to|in|as|at|on|project|program\w*|research)\b)[a-z]"
)
_SUBUNIT = ("Directorate", "Division", "Office")
_HOSTED = re.compile(r"Cent(?:er|re)|Department|Faculty|Institute of|Laboratory|School")
_HELP = re.compile(r"\b(?:gave|provided|helped|offered)\b.{0,40}\b(?:feedback|comments|advice|assistance)")
_LONGEST_SENTENCE = 3000


@dataclass
class _Funder:
    name: str
    grants: list[str] = field(default_factory=list)


def thanked_in(passages: Iterable[Passage]) -> dict[str, Any]:
    people: dict[str, str] = {}
    funders: dict[str, _Funder] = {}
    grants: dict[str, str] = {}
    abbreviated: dict[str, str] = {}
    for text, kind in _sentences(passages).items():
        thanks = _Thanks(text, kind)
        for person in thanks.people:
            people.setdefault(squash(person), person)
        for funder in thanks.funders:
            key = abbreviated.get(funder.name) or funder_key(funder.name)
            abbreviated |= dict.fromkeys(re.findall(r"\((.*)\)", funder.name), key)
            known = funders.setdefault(key, _Funder(funder.name))
            known.grants += funder.grants
        for grant in thanks.grants:
            grants.setdefault(squash(grant), grant)
    return {
        "people": list(people.values()),
        "funders": [
            {"name": funder.name, "grants": list(dict.fromkeys(grants[squash(grant)] for grant in funder.grants))}
            for funder in funders.values()
        ],
        "grants": list(grants.values()),
    }


def _sentences(passages: Iterable[Passage]) -> dict[str, Kind]:
    """The distinct sentences, without those that a page's end has cut short and that also stand whole."""
    found: dict[str, Kind] = {}
    for kind, text in passages:
        for sentence in _SENTENCE_END.split(text):
            sentence = " ".join(_ADDRESS.sub("", sentence[:_LONGEST_SENTENCE]).split())
            sentence = _CUT_NUMBER.sub("", sentence)
            gives_thanks = kind is not Kind.NOTE or _IS_NOTE.search(sentence) or _HELP.search(sentence)
            if gives_thanks and not _DISCLAIMER.search(sentence):
                found.setdefault(sentence, kind)
    ordered = sorted(found)
    cut = {one for one, other in pairwise(ordered) if other.startswith(one)}
    return {sentence: kind for sentence, kind in found.items() if sentence and sentence not in cut}


class _Thanks:
    """The people, funders and grants of one sentence."""

    def __init__(self, text: str, kind: Kind) -> None:
        self._sentence, self._kind = Sentence(text), kind
        self._cues = list(_CUE.finditer(text))
        self._cue_ends = [cue.end() for cue in self._cues]
        self.people: list[str] = []
        self.funders: list[_Funder] = []
        self.grants: list[str] = []
        self._last_funder: _Funder | None = None
        self._last_end = self._person_end = -2
        self._waiting: list[str] = []
        phrases = self._sentence.phrases()
        for at, phrase in enumerate(phrases):
            if phrase.is_number:
                self._read_number(phrase, phrases[at + 1 :])
            elif self._is_thanked_person(phrase):
                self.people.append(phrase.text)
                self._person_end = phrase.end
            elif self._is_funder(phrase):
                self._add_funder(phrase)

    def _before(self, phrase: Phrase, tokens: int = 2) -> str:
        return self._sentence.between(phrase.start - tokens, phrase.start)

    def _after(self, phrase: Phrase) -> str:
        return self._sentence.text[self._sentence.offset(phrase) + len(phrase.text) :]

    def _words(self, phrase: Phrase) -> list[str]:
        return self._sentence.tokens[phrase.start : phrase.end]

    def _cue(self, phrase: Phrase) -> str | None:
        """What the last cue before the phrase speaks of: money, support or thanks."""
        at = bisect_right(self._cue_ends, self._sentence.offset(phrase))
        return (self._cues[at - 1].lastgroup or "thanks") if at else None

    def _is_in_brackets(self, phrase: Phrase) -> bool:
        before = self._sentence.text[: self._sentence.offset(phrase)]
        return before.rfind("(") > before.rfind(")") or before.rfind("[") > before.rfind("]")

    def _is_author(self, phrase: Phrase) -> bool:
        """The subject of "thanks" or "was supported", alone or in a list."""
        rest = re.sub(r"^(?:,? (?:and|[^\W\da-z][\w.-]*))* ?", "", self._after(phrase))
        return not self._cue(phrase) and bool(_AUTHOR_GOES_ON.match(rest))

    def _is_thanked_for_other_help(self, phrase: Phrase) -> bool:
        """Whether the thanks are not for money, as B's in "We thank A for funding, and B for the maps"."""
        before, after = self._sentence.text[: self._sentence.offset(phrase)], self._after(phrase)
        return "thank" in before and " for " in before and after.startswith(" for ") and not _FOR_MONEY.match(after)

    def _is_thanked_person(self, phrase: Phrase) -> bool:
        has_title, cue = self._before(phrase, 1) in TITLES, self._cue(phrase)
        gap = self._sentence.between(self._person_end, phrase.start) if self.people else None
        is_listed = gap in (",", "and", ", and") or bool(_BEFORE_PERSON.search(self._before(phrase)))
        is_expected = is_listed and not _FOR_MONEY.match(self._after(phrase))
        if not is_person(self._words(phrase), has_title=has_title, is_expected=is_expected) or self._is_author(phrase):
            return False
        if cue == "money" and not self._is_thanked_for_other_help(phrase):
            return False
        if not cue and self._kind is not Kind.THANKS and not _HELP.search(self._sentence.text):
            return False
        is_thing = (not is_listed and _BEFORE_THING.search(self._before(phrase))) or _AFTER_FUNDER.match(
            self._after(phrase)
        )
        is_address = self._is_in_brackets(phrase) and "." not in phrase.text
        return has_title or not (is_thing or is_address)

    def _is_funder(self, phrase: Phrase) -> bool:
        words, after, cue = self._words(phrase), self._after(phrase), self._cue(phrase)
        is_known = is_known_funder(phrase.text)
        is_body = is_known or (has_head(words) and len(words) > 1)
        before = self._before(phrase, 3)
        is_title = _BEFORE_TITLE.search(before) and not (re.search(r"(?i)\bto\b", before) and _FOR_MONEY.match(after))
        if not is_known and (is_title or self._is_author(phrase)):
            return False
        # Brackets after a funder hold its abbreviation, place or parts, unless they say otherwise.
        if self._last_funder and self._is_in_brackets(phrase) and not re.search(r"\b(?:by|from)(?: the)?$", before):
            return False
        # What the money came "through" is a programme of the funder before it.
        if self._last_funder and not is_known and re.search(r"\bthrough (?:the|its)$", before):
            return False
        if all(is_scheme(word) or word.endswith(".") for word in words):
            return False
        # Of "a Curie Fellowship from the European Union", the funder is the union.
        if (is_scheme(words[-1]) or words[-1].startswith("Program")) and not is_known and _AFTER_SCHEME.match(after):
            return False
        if not is_body and not self._may_be_company(phrase):
            return False
        if self._is_thanked_for_other_help(phrase):
            return False
        if cue == "money" or self._kind is Kind.FUNDING or _AFTER_FUNDER.match(after):
            return bool(cue) or is_body or is_acronym(words[0])
        return (cue == "support" and (is_body or is_acronym(words[0]))) or bool(_FOR_MONEY.match(after))

    def _may_be_company(self, phrase: Phrase) -> bool:
        """Whether a name with no word like "Foundation" stands where a funder would, and is no country or title."""
        words, before = self._words(phrase), self._before(phrase)
        if len(phrase.text) < 3 or phrase.text in ("USA", "APC"):
            return False
        if is_person(words, has_title=self._before(phrase, 1) in TITLES):
            return False
        after = self._after(phrase)
        if not is_acronym(words[0]) and _AFTER_ADJECTIVE.match(after) and not _AFTER_FUNDER.match(after):
            return False
        if is_acronym(words[0]) and _AFTER_FUNDER.match(after):
            return True
        if re.search(r"\b(?:by|from|of|thanks?|par|por|pel[ao])(?: the| an?)?$", before):
            return True
        is_listed = not before or re.search(r"(?:\band|\bthe|\ban?|[;:]|\) ?,)$", before)
        if re.search(r"\bto \S+(?: \S+)? (?:and|,)$", self._before(phrase, 4)):
            return False
        return (
            is_acronym(words[0])
            if before.endswith(",") and not is_listed
            else bool(is_listed) and (len(words) > 1 or not is_ordinary(words[0]) or self._last_end >= phrase.start - 2)
        )

    def _add_funder(self, phrase: Phrase) -> None:
        # The funder is the first in "NASA's Mars Program", "DOE, Office of Science" and "Tide Centre, Lund University".
        gap = self._sentence.between(self._last_end, phrase.start) if self._last_funder else None
        is_unit = phrase.text.startswith(_SUBUNIT) and not is_known_funder(phrase.text)
        is_host = "Universi" in phrase.text and bool(self._last_funder and _HOSTED.search(self._last_funder.name))
        is_part = gap in ("'s", "’s") or (gap == "," and (is_unit or is_host))
        self._last_end = phrase.end
        if is_part:
            return
        name = _funder_of_award(self._words(phrase)) or phrase.text
        if (short := re.match(r" ?\(([^\W\d_][\w&-]{1,11})[),;]", self._after(phrase))) and name == phrase.text:
            name += f" ({short[1]})" if is_acronym(short[1]) and short[1].isalpha() and " " in name else ""
        funder = _Funder(name, self._waiting)
        self.funders.append(funder)
        self._waiting = []
        # A grant "of the council under the union's programme" is the council's.
        if not (
            self._last_funder and not self._last_funder.grants and re.search(r"\bunder(?: the)?$", self._before(phrase))
        ):
            self._last_funder = funder

    def _read_number(self, number: Phrase, following: list[Phrase]) -> None:
        is_money = self._cue(number) in ("money", "support") or self._kind is Kind.FUNDING or self._last_funder
        is_labelled = re.search(r"(?i)\b(?:grant|project|award|contract)", self._before(number, 3))
        if not (is_money or is_labelled) or re.search(r"(?i)contribution|publication|permit", self._before(number)):
            return
        self.grants.append(number.text)
        prefix = re.split(r"[-/ ]", number.text)[0]
        if is_known_funder(prefix) and not (self._last_funder and self._last_end >= number.start - 4):
            self._last_funder = _Funder(prefix)
            self.funders.append(self._last_funder)
        is_before_funder = any(_BEFORE_FUNDER.fullmatch(gap) for gap in self._gap_to_name(number, following))
        if self._last_funder and not (
            is_before_funder and (self._last_funder.grants or self._last_end < number.start - 2)
        ):
            self._last_funder.grants.append(number.text)
        else:
            self._waiting.append(number.text)

    def _gap_to_name(self, number: Phrase, following: list[Phrase]) -> Iterator[str]:
        """The words between a list of numbers and the name after it, if there is one."""
        for phrase in following:
            if not phrase.is_number:
                yield self._sentence.between(number.end, phrase.start)
                return
            number = phrase


def _funder_of_award(words: list[str]) -> str | None:
    """The funder in the name of an award: "NSF" of "NSF CAREER Award", but nothing of "Marie Curie Fellowship"."""
    kept = count_before_scheme(words)
    is_body = is_acronym(words[kept - 1]) or has_head(words[kept - 1 : kept])
    if kept < len(words) and (is_body or words[-1].startswith("Grant")):
        return " ".join(words[:kept])
    if is_known_funder(" ".join(words)):
        return None
    starts = (" ".join(words[:end]) for end in range(len(words) - 1, 0, -1) if words[end][0].isupper())
    return next(filter(is_known_funder, starts), None)
