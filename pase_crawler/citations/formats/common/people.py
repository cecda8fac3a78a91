"""Find where each name in an author field starts and ends. `model.names` reads the names themselves."""

import re
from collections.abc import Iterable

from pase_crawler.citations.formats.common.entries import plain
from pase_crawler.model.names import EASTERN_LETTER, Name, parse_names, split_list
from pase_crawler.model.similarity import squash

_MAX_LENGTH = 20_000
_NOTE = re.compile(r"\(\d+\)|\[[^\[\]]{1,30}\]|, (?:Jr|Sr|II|III|IV)\b\.?(?=,|$)")
_ROLE = (
    r"(?:(?:reprint|corresponding|first|senior|co-?) ?)?authors?|ed(?:itor)?s?\.?|inventor|translator|trans\.|compiler"
    r"|illustrator|contributor"
)
# An address, a role, an ORCID, or the mark of an affiliation.
_EXTRA = re.compile(
    rf"(?i) ?[(\[<](?:[^()\[\]<>@]{{0,80}}@[^()\[\]<>]{{1,200}}|(?:{_ROLE})(?:[,;][^()\[\]]{{1,60}})?"
    r"|(?:orcid|http)[^()\[\]]{1,50}|[\dX-]{19})[)\]>]|,? (?:e-?mail: ?)?[\w.+-]{1,64}@[\w.-]+"
    rf"|, (?:{_ROLE})\.?(?=;|$)(?<!, Ed)(?<!, Ed\.)"
    r"|(?<=[^\W\d]{2}|\w\.) ?[*†‡§+¹²³⁴⁵⁶⁷⁸⁹]+(?=[,; ]|$)|(?<=[^\W\d]{3})\d(?:,\d)*\*?(?=[,;]|$| and )"
)
_HONOUR_OR_DATES = re.compile(r"^[Bb]y:? (?=\S+ \S)|\b(?:(?:Dr|Prof)\. )+(?=\w)|, 1[5-9]\d\d-(?:\d{4})?\.?(?=[,;]|$)")
_SURE_DEGREE = r"Ph\.? ?D|D\.?Phil|MPH|[BMD]Sc|MBBS|MBChB|Pharm\.?D|DrPH|FRC[PS]C?"
# These are initials too, unless a name in the list has one of the others.
_DEGREE = re.compile(
    rf"(?:,? (?:{_SURE_DEGREE})\b\.?"
    rf"|(?:,|(?<=[a-z] [A-Z]\.)|(?<=[a-z])(?= \w+,? (?:{_SURE_DEGREE}))) (?:M\.?D|RN|MS|MA)\b\.?)"
)
_OTHER_SEPARATORS = str.maketrans("；、•", ";;;")
# A whole name has two to four characters. With only two names, "山田, 太郎" may be one.
_EASTERN_LIST = re.compile(
    rf"(?:{EASTERN_LETTER}{{2,4}}[,，、] ?){{2,}}{EASTERN_LETTER}{{2,4}}"
    rf"|{EASTERN_LETTER}{{2,4}}[，、]{EASTERN_LETTER}{{2,4}}"
)
_OTHERS = ("others", "etal", "andothers", "")
_INITIALS = re.compile(r"(?:^|\s)(?:[A-Z]\.?-?){1,3}(?:\s|$)")


def read_names(people: Iterable[str | Name], *, abbreviated: bool = False) -> list[Name]:
    """Names that the file sets apart, some perhaps in their parts already. One that is a list after all is split."""
    return list(parse_names((person for field in people for person in _people(field)), abbreviated=abbreviated))


def read_name_list(text: str) -> list[Name]:
    """All the names in one cell, with any separator."""
    text = text[:_MAX_LENGTH].strip()
    # A script has written its list as it prints.
    if re.fullmatch(r"""(?s)\[["'].*["']\]""", text):
        return read_names(re.split(r"""["'], ?["']""", text[2:-2]))
    # Where semicolons part the names, or a line ends in a comma, a line break is only a wrap.
    text = re.sub(r"(?<!\s)(?<!,)\s*\n\s*", " " if ";" in text else ";", text)
    text = _without_extras(plain(text)).translate(_OTHER_SEPARATORS).replace(" · ", ";")
    parts = re.split(r";|\||//", text.strip(";, ") if ";" in text else text)
    if len(parts) > 1 or _EASTERN_LIST.fullmatch(text):
        return read_names(parts)
    joined = parts[0].replace(" & ", " and ").split(" and ")
    if len(joined) > 1 and all(part.count(",") == 1 and not part.endswith(",") for part in joined):
        return read_names(joined)
    return list(parse_names(split_list(_NOTE.sub("", parts[0]))))


def _without_extras(text: str) -> str:
    text = _EXTRA.sub("", _HONOUR_OR_DATES.sub("", text))
    return _DEGREE.sub("", text) if re.search(rf" (?:{_SURE_DEGREE})\b", text) else text


def _people(field: str | Name) -> Iterable[str | Name]:
    if isinstance(field, Name):
        return [field]
    text = _NOTE.sub("", _without_extras(plain(field[:_MAX_LENGTH]))).replace("；", ";").strip()
    text = re.sub(r"^(?:and|&) |,? (?:and|&)$", "", text)
    if squash(text) in _OTHERS:
        return []
    family, comma, given = (part.strip() for part in text.partition(","))
    # EndNote marks an organisation with a comma at the end.
    if text.endswith(",") and not _INITIALS.search(text[:-1].rpartition(",")[2]):
        return [Name("", text[:-1].replace(",,", ","))]
    if ";" in text:
        return [person for part in text.split(";") for person in _people(part)]
    if _EASTERN_LIST.fullmatch(text):
        return re.split("[,，、] ?", text)
    is_list = "," in given.rstrip(",") or (" " in family and _INITIALS.search(family) and " " in given)
    return split_list(text) if is_list or not comma else [text]
