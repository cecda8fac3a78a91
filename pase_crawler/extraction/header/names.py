"""Read people's names from a byline."""

import re
from functools import lru_cache

from pase_crawler.extraction.header import cues
from pase_crawler.model.names import Name
from pase_crawler.model.similarity import COMMON_WORDS, words
from pase_crawler.references.wording import EAST_ASIAN

_SEPARATOR = re.compile(
    r"[^\w\s.'’‘\-‐‑\u0300-\u036f]|\d+|_|\s(?:and|AND|And|und|et|with|и|y(?= \w+ \w)|e(?= \w+ \w))\s"
)
_LEAD_IN = re.compile(
    r"(?i)^\W*(?:(?:written |presented )?by|(?:author|auteure?|autor(?:a|in)?)s?(?:\(s\))?\s*:"
    r"|von(?= \w+ \w)|par|por|\d{4} ?[гр]\.)\s+"
)
_DEGREES = re.compile(
    r"\b(?:Dr|Dipl)\.[ -]?(?:(?:med|dent|vet|rer|nat|pol|phil|habil|sc|Ing|Biol|Psych|Inf|Phys|Chem)\. ?)+|\(Hons\.?\)"
    r"|\b(?:Ph\.? ?D|M\.?D|MSc|M\.Sc|BSc|MPH|MBA|MBBS|DPhil|DrPH|PharmD|FRCP\w*|Dr|Prof(?:essor)?|Jr|Sr|III|ID|iD"
    r"|(?:Senior |Student |Life |Graduate Student )?(?:Member|Fellow),? (?:IEEE|ACM)|IEEE)\b\.?"
    r"|(?<=, )(?:[MB]\.?[AS]|RN)\b(?!\.? ?[A-Z])"
    # After a comma and before no surname, dotted capitals are a degree, unless they are a state.
    r"|(?<=, )(?!U\.[SK]|N\.[YJ]\.|D\.C\.)(?:[A-Z][a-z]{0,4}\. ?){1,5}[A-Z][a-z]{0,4}\.?"
    r"(?= *(?:$|[^\w\s.]|\d|and ))"
    r"|(?<=[a-z]{2} )(?:[BMD]\.(?:[A-Z][a-z]?\.){2,})(?= *(?:$|,))"
    # Without a comma, two capitals could be initials.
    r"|(?:(?<=, )|(?<= )(?=\w{3}|RN\b))(?:[BM](?:S[NWc]|HSc?|Ed|Phil|Eng|Pharm|Res|Med|DS)|MB ?(?:ChB|BCh|BChir)"
    r"|MSPH|MSCE|MPP|MPA"
    r"|D(?:DS|MD|VM|NP|PT|Sc|O)|(?:Sc|Ed|Psy|J)D"
    r"|F(?:AC|RC|RAC|AA)[A-Z]{1,2}|MRC[A-Z]\w*"
    r"|APRN|CRN[AP]|RDN?|NP|PT|OTR|RN)(?= *(?:$|[^\w\s.]|\d|and |[A-Z]{2,5}\b))"
)
_NATIVE_NAME = re.compile(
    rf"(?<=[A-Za-z]) ?(?:\| )*[(（][\W\d]*[{EAST_ASIAN}\u0400-\u06ff][^()（）A-Za-z]*[)）]"
    rf"|(?<=[a-z]) [{EAST_ASIAN}]{{2,5}}(?!\w)"
)
_EAST_ASIAN_NAME = re.compile(r"[\u3400-\u9fff]{1,3} ?[\u3400-\u9fff]{1,3}|[\uac00-\ud7a3]{3}")
_EAST_ASIAN_OTHER = re.compile(
    r"[学學院所部系省市県室科]$|大学|研究|摘 ?要|要 ?旨|概 ?要|[关關][键鍵]|引 ?言|作者|論文|论文|中国|[학과원록약론]$"
)
_EAST_ASIAN_SURNAMES = frozenset(
    words(
        "wang li zhang liu chen yang huang zhao wu zhou xu sun ma zhu hu guo he gao lin luo zheng liang xie song tang "
        "han feng deng cao peng zeng xiao tian dong pan yuan cai jiang yu du ye cheng su lu ding shen kim lee park choi"
    )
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


@lru_cache(maxsize=256)
def parts_of(text: str) -> tuple[str, ...]:
    """The pieces of a byline between commas, marks and conjunctions."""
    if presented := cues.PRESENTED_BY.match(text):
        text = text[presented.end() :]
    text = text if text.isascii() else _NATIVE_NAME.sub(",", text)
    text = _DEGREES.sub(",", _LEAD_IN.sub("", cues.EMAIL.sub(",", text) if "@" in text else text))
    text = _LETTER_MARKS.sub(",", _REMARK.sub(",", _NICKNAME.sub("", text)))
    parts = (" ".join(part.split()).strip(" -'’") for part in _SEPARATOR.split(f" {text} "))
    return tuple(part for part in parts if len(part.strip(".")) > 1)


def is_name(part: str) -> bool:
    if _EAST_ASIAN_NAME.fullmatch(part):
        return (" " in part or len(part) < 5) and not _EAST_ASIAN_OTHER.search(part)
    found = re.sub(r"\.(?=\w)", ". ", part).split()
    capitalised = [word for word in found if word[0].isupper() or re.match(r"(?:d|al|el)['’-][A-Z]", word)]
    if not 2 <= len(capitalised) <= 6 or not all(word in capitalised or word in _PARTICLES for word in found):
        return False
    plain = {word.lower() for word in found if len(word) > 1} - _PARTICLES - _SHORT_NAMES
    is_spelled = any(len(word.strip(".")) > 1 for word in capitalised)
    is_other = plain & _NOT_NAMES or plain & COMMON_WORDS or cues.INSTITUTION.search(part) or cues.PLACE.search(part)
    return is_spelled and not is_other and not any(map(_ABSTRACT_NOUN.fullmatch, plain))


@lru_cache(maxsize=256)
def is_name_list(text: str) -> bool:
    parts = () if cues.is_prose(text) else parts_of(text)
    return bool(parts) and is_name(parts[0]) and sum(map(is_name, parts)) >= 0.6 * len(parts)


def has_surnames_first(byline: str, parts: list[str]) -> bool:
    """Chinese and Korean journals may print "Wang Xiao-Ming", beside the name in its own script or in capitals."""
    ends = [(part.split()[0], part.split()[-1]) for part in parts if " " in part]
    is_marked = any(
        first.isupper() and not last.isupper() and len(first) > 1 and first.isalpha() for first, last in ends
    )
    if not (is_marked or re.search(f"[{EAST_ASIAN}]", byline)):
        return False
    firsts = sum((first.lower() in _EAST_ASIAN_SURNAMES) + ("-" in last) for first, last in ends)
    return firsts > sum((last.lower() in _EAST_ASIAN_SURNAMES) + ("-" in first) for first, last in ends)


def as_name(part: str, *, surname_first: bool = False) -> Name:
    """Names in capitals get their usual case."""
    if " " in part and (surname_first or _EAST_ASIAN_NAME.fullmatch(part)):
        family, given = part.split(maxsplit=1)
        return Name(given.title() if given.isupper() else given, family.title())
    found = re.sub(r"(?<=\.)(?=\w\w)", " ", re.sub(r"(?<=\w\w)\.$", "", part)).split()
    in_capitals = part.isupper()
    return Name.parse(
        " ".join(word.title() if word.isupper() and (in_capitals or len(word) > 3) else word for word in found)
    )
