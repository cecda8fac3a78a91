"""Read people's names from a byline."""

import re

from pase_crawler.extraction.header import cues
from pase_crawler.model.names import Name
from pase_crawler.model.similarity import COMMON_WORDS

_SEPARATOR = re.compile(r"[^\w\s.'’‘\-‐‑\u0300-\u036f]|\d+|_|\s(?:and|AND|And|und|et|with|y(?= \w+ \w)|e(?= \w+ \w))\s")
_LEAD_IN = re.compile(r"(?i)^\W*(?:(?:written |presented )?by|authors?(?:\(s\))?\s*:|von(?= \w+ \w)|par|por)\s+")
_DEGREES = re.compile(
    r"\b(?:Ph\.? ?D|M\.?D|MSc|M\.Sc|BSc|MPH|MBA|MBBS|DPhil|DrPH|PharmD|FRCP\w*|Dr|Prof(?:essor)?|Jr|Sr|III|ID|iD"
    r"|(?:Senior |Student |Life |Graduate Student )?(?:Member|Fellow),? (?:IEEE|ACM)|IEEE)\b\.?"
    r"|(?<=, )(?:[MB]\.?[AS]|RN)\b(?!\.? ?[A-Z])"
)
_NICKNAME = re.compile(r"(?<=\w) [(“\"][A-Z]\w+[)”\"](?= [A-Z])")
_REMARK = re.compile(r"\([^()]{12,}\)")
_LETTER_MARKS = re.compile(r"(?<=\w\w) [a-h](?:, ?[a-h])*(?= ?(?:$|[^\w\s]|and ))")
# Common words that are names too.
_SHORT_NAMES = frozenset({"an", "to", "on", "im", "un", "en"})
_ABSTRACT_NOUN = re.compile(r"\w{4,}(?:tions?|ments?|\w\wity|ics|ism|ness|logy|ical|tive)")
_PARTICLES = frozenset(
    re.findall(r"\S+", "van von der den de del della di da das do dos du la le ten ter al el bin ben y e af zu op 't")
)
_NOT_NAMES = frozenset(
    re.findall(
        r"\w+",
        """abstract introduction keywords author authors anonymous given name submission paper article draft version
        received accepted published submitted revised editor editors edited corresponding correspondence contact email
        january february march july september october november december journal proceedings conference workshop
        volume chapter thesis dissertation supervisor advisor report preprint manuscript review open access original
        data learning model models analysis system systems theory study approach method methods networks evidence
        affiliation address equal contribution summary contents key words background working preliminary appendix
        supplementary material materials online figure table committee we this our""",
    )
)


def parts_of(text: str) -> list[str]:
    """The pieces of a byline between commas, marks and conjunctions."""
    text = _DEGREES.sub(",", _LEAD_IN.sub("", cues.EMAIL.sub(",", text)))
    text = _LETTER_MARKS.sub(",", _REMARK.sub(",", _NICKNAME.sub("", text)))
    parts = (" ".join(part.split()).strip(" -'’") for part in _SEPARATOR.split(f" {text} "))
    return [part for part in parts if len(part.strip(".")) > 1]


def is_name(part: str) -> bool:
    found = re.sub(r"\.(?=\w)", ". ", part).split()
    capitalised = [word for word in found if word[0].isupper() or re.match(r"(?:d|al|el)['’-][A-Z]", word)]
    if not 2 <= len(capitalised) <= 6 or not all(word in capitalised or word in _PARTICLES for word in found):
        return False
    plain = {word.lower() for word in found if len(word) > 1} - _PARTICLES - _SHORT_NAMES
    is_spelled = any(len(word.strip(".")) > 1 for word in capitalised)
    is_other = plain & _NOT_NAMES or plain & COMMON_WORDS or cues.INSTITUTION.search(part) or cues.PLACE.search(part)
    return is_spelled and not is_other and not any(map(_ABSTRACT_NOUN.fullmatch, plain))


def is_name_list(text: str) -> bool:
    parts = [] if cues.is_prose(text) else parts_of(text)
    return bool(parts) and is_name(parts[0]) and sum(map(is_name, parts)) >= 0.6 * len(parts)


def as_name(part: str) -> Name:
    """Names in capitals get their usual case."""
    found = re.sub(r"(?<=\.)(?=\w\w)", " ", re.sub(r"(?<=\w\w)\.$", "", part)).split()
    in_capitals = part.isupper()
    return Name.parse(
        " ".join(word.title() if word.isupper() and (in_capitals or len(word) > 3) else word for word in found)
    )
