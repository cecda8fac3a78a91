"""What an entry or a file says of the copy's version and licence."""

import re

_VERSIONS = {
    "accepted": r"accepted (?:author )?(?:manuscript|version)|author'?’?s'? (?:accepted|final) \w+|\bpost-?print\b",
    "submitted": r"(?<!arxiv )\bpre-?print\b|submitted (?:version|manuscript)|arxiv:\S+v\d+ +\[",
    "published": r"(?:this is the|[\[(]) ?(?:final )?(?:published version|publisher'?’?s version|version of record)",
}
_TERMS = {"nc": r"\bnc\b|non-? ?commercial", "nd": r"\bnd\b|no-? ?deriv", "sa": r"\bsa\b|share-? ?alike"}
_ATTRIBUTION = re.compile(
    r"creativecommons\.org/ ?licenses/ ?by[a-z-]*|\bcc[ -]by\b(?:[ -](?:nc|nd|sa)\b)*"
    r"|creative commons attribution(?:[\s,–-]*(?:non-? ?commercial|no-? ?deriv\w*|share-? ?alike))*"
)
_OF_OTHER_THING = re.compile(r"\b(?:data ?sets?|data|code|software|corpus)\b[^.]{0,60}$")
_OPEN = re.compile(r"^cc[-_ ]?(?:by|0|zero)\b|creativecommons\.org/(?:licenses|publicdomain)/|^public.domain$|^pd$")


def stated_version(text: str) -> str | None:
    plain = " ".join(text.lower().split())
    return next((version for version, pattern in _VERSIONS.items() if re.search(pattern, plain)), None)


def stated_licence(text: str) -> str | None:
    """A Creative Commons licence, named as the indexes name it: "cc-by-nc"."""
    plain = " ".join(text.lower().replace("-\n", "-").split())
    if "all rights reserved" in plain:
        return None
    of_paper = (each for each in _ATTRIBUTION.finditer(plain) if not _OF_OTHER_THING.search(plain, 0, each.start()))
    if found := next(of_paper, None):
        return "-".join(["cc-by", *(term for term, pattern in _TERMS.items() if re.search(pattern, found[0]))])
    return "cc0" if "creativecommons.org/publicdomain/zero" in plain else None


def is_open_licence(licence: str | None) -> bool:
    """Whether it lets anybody hand the file on. "Free to read", as in "other-oa", does not."""
    return bool(licence and _OPEN.search(licence.strip().lower()))
