"""Read a reference's list of names, also as German, French, Spanish and East Asian styles write it."""

import re

from pase_crawler.model.names import Name, split_names
from pase_crawler.references.wording import CAPITAL, EAST_ASIAN

_EAST_ASIAN_LIST = re.compile(rf"[{EAST_ASIAN}\W]+")
_EAST_ASIAN_ROLE = re.compile(r"(?:[,，、 ]+(?:等|他|외|[編编著])|(?<=\w\w)(?:等|ほか|主编|编著|[編编著]))\W*$")
_OTHERS = re.compile(r"\[?\b(?:и др|та ін)\b\.?\]?")
_GIVEN_IN_BRACKETS = re.compile(rf"(?<=\w) \((?!Hrsg|Hgg?\b|[EÉ]d|Dir|Coord|Org|Comp)({CAPITAL}[a-zà-ÿ][\w -]*)\)")
# Between two names, and not inside one as in "Ortega y Gasset".
_IBERIAN_AND = re.compile(rf"(?<=[\w.,]) [ye] (?={CAPITAL}[\w.'’-]* (?:de |del |la )*{CAPITAL})")
_IBERIAN_AND_AFTER_GIVEN = re.compile(rf"(, [^,]+|\.,?) [ye] (?={CAPITAL}[\w'’-]+, )")
_SURNAME_FIRST = re.compile(rf"((?:{CAPITAL}[\w'’-]* )*?{CAPITAL}[\w'’-]{{3,}}) ({CAPITAL}[a-zà-ÿ][\w -]*)")


def read_names(text: str) -> tuple[Name, ...]:
    if _EAST_ASIAN_LIST.fullmatch(text):
        return _east_asian(text)
    text = _OTHERS.sub("", text).strip()
    if "," not in text.partition("(")[0]:
        text = _GIVEN_IN_BRACKETS.sub(r", \1", text)
    if re.search(r"\b[А-Я]\. ?[А-Я]$", text):
        text += "."
    is_iberian = bool(_IBERIAN_AND.search(text) or _IBERIAN_AND_AFTER_GIVEN.search(text))
    if is_iberian:
        text = _IBERIAN_AND_AFTER_GIVEN.sub(r"\1; ", _IBERIAN_AND.sub("; ", text))
    if "/" in text and all(re.search(r"\w[ ,.]+\w", part) for part in text.split("/")):
        text = text.replace("/", "; ")
    runs = [[part.strip() for part in run.split(",") if part.strip()] for run in text.split(";")]
    if len(runs) > 1 and all(len(run) == 2 for run in runs) and any(run[1][1:].isalpha() for run in runs):
        return tuple(name for run in runs for name in split_names(", ".join(run)))
    if is_iberian and (names := _with_two_surnames([part for run in runs for part in run])):
        return names
    return _surnames_in_capitals(text) or split_names(text)


def _east_asian(text: str) -> tuple[Name, ...]:
    """The surname comes first. In a foreign name, a dot parts the words and not the people."""
    people = re.split(r"[,，、;；]|(?<![\u30a0-\u30ff])[・·]", _EAST_ASIAN_ROLE.sub("", text))
    parts = (person.strip(" .．").partition(" ") for person in people)
    return tuple(Name(given, family) if given else Name.parse(family) for family, _, given in parts if family)


def _with_two_surnames(parts: list[str]) -> tuple[Name, ...]:
    """In "Ríos Vega, Carmen y Pablo Ortega Luna", the first name shows that each person has two surnames."""
    if len(parts) < 3 or len(parts[0].split()) < 2 or "." in parts[0] or any(" " not in part for part in parts[2:]):
        return ()
    others = [part.split() for part in parts[2:]]
    if " " in parts[1] and not (len(parts[0].split()) == 2 and all(len(words) > 2 for words in others)):
        return ()
    names = [Name(parts[1], parts[0])]
    for part in parts[2:]:
        name = Name.parse(part)
        before = Name.parse(name.given)
        has_two = before.given and len(before.family) > 1
        names.append(Name(before.given, f"{before.family} {name.family}") if has_two else name)
    return tuple(names)


def _surnames_in_capitals(text: str) -> tuple[Name, ...]:
    """French lists have "PETIT Anne et LE GOFF Jean-Luc"."""
    names = []
    for part in re.split(r"[,;&]| (?:et|and) ", text.removesuffix(" et al")):
        found = _SURNAME_FIRST.fullmatch(part.strip())
        if not (found and found[1].isupper()):
            return ()
        names.append(Name(found[2], found[1]))
    # "NASA Ames" and "ATLAS Collaboration" are organisations.
    return tuple(names) if len(names) > 1 or (len(names[0].family) > 4 and Name.parse(text).given) else ()
