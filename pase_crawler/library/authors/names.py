"""Which spellings of a name can belong to one person."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from pase_crawler.model.names import MINOR_PARTICLE, Name
from pase_crawler.model.similarity import squash

# A prefix will not do as a rule: Jian is not Jianwei, nor Daniel Daniela. Bob and Robert are in different blocks.
_SHORT_FORMS = (
    "alex:alexander,alexandra,alexandre andy:andrew ben:benjamin chris:christopher,christian,christine,christoph "
    "dan:daniel dave:david doug:douglas ed:edward fred:frederick geoff:geoffrey greg:gregory jeff:jeffrey jim:james "
    "joe:joseph jon:jonathan josh:joshua kate:katherine ken:kenneth larry:lawrence matt:matthew mike:michael "
    "nick:nicholas pete:peter phil:philip,phillip ray:raymond rich:richard rick:richard rob:robert ron:ronald "
    "russ:russell sam:samuel steve:steven,stephen sue:susan tim:timothy tom:thomas will:william"
)
_SAME_NAMES = frozenset(
    frozenset((short, full))
    for short, fulls in (entry.split(":") for entry in _SHORT_FORMS.split())
    for full in fulls.split(",")
)
_PART = re.compile(r"([-‐‑–]?)\s*([^-‐‑–\s.,]+)")
_SPELLED_UMLAUT = re.compile("(?<=[aou])e(?=[^aeiouy])")
_MOST_PARTS = 6


class NamePart(NamedTuple):
    """A word or an initial of the given names."""

    text: str
    with_umlauts_spelled: str
    follows_hyphen: bool


class Spelling(NamedTuple):
    """A name without case, accents or punctuation."""

    key: str
    family: str
    family_with_umlauts_spelled: str
    parts: tuple[NamePart, ...]
    given: str
    """The given names joined, without initials. It is empty for "J. R. Smith"."""
    whole: str

    def fits(self, other: "Spelling") -> bool:
        return (
            self.key == other.key
            and (self.family == other.family or self.family_with_umlauts_spelled == other.family_with_umlauts_spelled)
            and _parts_agree(self.parts, other.parts)
        )


@lru_cache(maxsize=2**15)
def spelling(name: Name) -> Spelling:
    name = _cut_as_printed(name)
    family, parts = squash(name.family), _parts(name)
    key = f"{_SPELLED_UMLAUT.sub('', family)} {parts[0].text[0] if parts else ''}".strip()
    given = "".join(part.text for part in parts if not _is_initial(part))
    whole = f"{family} {''.join(part.text for part in parts)}"
    return Spelling(key, family, _spell_umlauts(name.family), parts, given, whole)


def block_key(name: Name) -> str:
    """The surname and first initial, such as "smith j". Müller and Mueller share one."""
    return spelling(name).key


def are_compatible(one: Name, other: Name) -> bool:
    """Whether the two can be spellings of one person's name. It is not transitive: J. can be John or Jane."""
    return spelling(one).fits(spelling(other))


def _cut_as_printed(name: Name) -> Name:
    """The surname must be the same in "Berg, Jan van den" and "Jan van den Berg", and so with double surnames."""
    given = name.given.split()
    if not given or not (" " in name.family or given[-1].islower()):
        return name
    cut = Name.parse(str(name))
    # Block keys are stored, and have the surname without these.
    while " " in cut.family and MINOR_PARTICLE.fullmatch(particle := cut.family.split()[0]):
        cut = Name(f"{cut.given} {particle}", cut.family.partition(" ")[2])
    return cut if cut.family and (cut.family.endswith(name.family) or name.family.endswith(cut.family)) else name


def _spell_umlauts(text: str) -> str:
    return squash(unicodedata.normalize("NFD", text).replace("\u0308", "e"))


def _parts(name: Name) -> tuple[NamePart, ...]:
    given = name.given
    # "JA" stands for two initials, but "JUN" in "JUN YU" does not.
    if re.fullmatch("[A-Z]{2,3}", given) and not (name.family.isupper() and re.search("[AEIOU]", given)):
        given = " ".join(given)
    parts = (NamePart(squash(word), _spell_umlauts(word), bool(hyphen)) for hyphen, word in _PART.findall(given))
    return tuple(part for part in parts if part.text)[:_MOST_PARTS]


def _is_initial(part: NamePart) -> bool:
    # One ideograph or one Hangul syllable is a whole name.
    return len(part.text) == 1 and part.text.islower()


def _parts_agree(one: tuple[NamePart, ...], other: tuple[NamePart, ...]) -> bool:
    """Middle names may be left out, but those that both give must agree."""
    if not one or not other:
        return True
    if _starts_joined(one, other) or _starts_joined(other, one):
        return True
    if not _same_part(one[0], other[0]):
        return False
    return not (_lacks_half(one, other) or _lacks_half(other, one)) and _parts_agree(one[1:], other[1:])


def _same_part(one: NamePart, other: NamePart) -> bool:
    if _is_initial(one) or _is_initial(other):
        return one.text[0] == other.text[0]
    return (
        one.text == other.text
        or one.with_umlauts_spelled == other.with_umlauts_spelled
        or frozenset((one.text, other.text)) in _SAME_NAMES
    )


def _starts_joined(joined: tuple[NamePart, ...], split: tuple[NamePart, ...]) -> bool:
    """Whether one name runs together what the other writes apart: Xiaoming, and Xiao Ming or X.-M."""
    if len(split) < 2:
        return False
    word, first, second = joined[0].text, split[0], split[1]
    is_abbreviated = _is_initial(first) and _is_initial(second) and word[0] == first.text and second.text in word[1:]
    return (word == first.text + second.text or is_abbreviated) and _parts_agree(joined[1:], split[2:])


def _lacks_half(short: tuple[NamePart, ...], long: tuple[NamePart, ...]) -> bool:
    """Whether a name is only half of a hyphenated one. Jae is not Jae-Ho, though J. can be."""
    return len(short) == 1 and not _is_initial(short[0]) and len(long) > 1 and long[1].follows_hyphen
