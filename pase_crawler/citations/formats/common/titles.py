"""Take off a title what a publisher or a database has added to it."""

import re

_RETRACTED = r"retracted(?: article| publication| chapter| paper)?"
# "Retraction: …" is the notice, and a work of its own.
_RETRACTION_NOTE = re.compile(
    rf"(?i)^(?:{_RETRACTED} ?:|[\[(]{_RETRACTED}[\])]:?) ?|(?<=\S) ?\[(?:{_RETRACTED}[.:,]|retract(?:ed|ion) in\b)"
    rf"[^\[\]]{{0,300}}\]|(?<=\S) ?(?:\[{_RETRACTED}\]|\({_RETRACTED}(?:[.:,](?:[^()]|\([^()]*\)){{0,200}})?\)\.?$)"
)
_LANGUAGE = (
    "arabic|bulgarian|chinese|croatian|czech|danish|dutch|english|finnish|french|german|greek|hebrew|hungarian|italian"
    "|japanese|korean|norwegian|persian|polish|portuguese|romanian|russian|serbian|slovak|spanish|swedish|turkish"
    "|ukrainian"
)
_KNOWN_NOTE = re.compile(
    rf"(?i)(?:article )?(?:in )?(?:(?:{_LANGUAGE})(?:, )?)+|\d+ refs?|references|(?:see )?comments?|review|letter"
    r"|editorial|(?:miscellaneous )?article|miscellaneous|report|(?:conference |meeting )?abstract(?: no\W{0,2}\w+)?"
    r"|(?:ISRCTN|NCT)\d{8}|internet|electronic resource|(?:published )?(?:erratum|correction) appears? in .*"
    r"|(?:erratum|comment|update|reprint|republished|corrected and republished|expression of concern) in\b.*"
)
_MAX_LENGTH = 2000
_LANGUAGE_NOTE = re.compile(rf"(?i)(?<=[.?]) \((?:{_LANGUAGE})\)$| \(in (?:{_LANGUAGE})\)$")
_LAST_NOTE = re.compile(r"(?P<stop>\.|(?<=\]))? ?\[(?P<note>(?:[^\[\]]|\[\w{1,20}\]){1,400})\]\.?$")


def without_retraction_note(title: str) -> tuple[str, bool]:
    """The title, and whether it had such a note."""
    rest, count = _RETRACTION_NOTE.subn("", title) if "retract" in title.lower() else (title, 0)
    return (rest, True) if count and rest else (title, False)


def without_database_notes(title: str) -> str:
    """As in "Title. [Review] [42 refs]". A bracket that may name a part or translate the title stays."""
    title = _LANGUAGE_NOTE.sub("", title) if title.endswith(")") else title
    while title.endswith(("]", "].")) and len(title) < _MAX_LENGTH and (last := _LAST_NOTE.search(title, 1)):
        note = last["note"]
        is_label = last["stop"] is not None and re.fullmatch(r"(?!Part\b)[A-Z][a-z]+(?:,? [A-Z][a-z]+){0,2}", note)
        if not (is_label or _KNOWN_NOTE.fullmatch(note)):
            break
        title = title[: last.start()].rstrip()
    return title
