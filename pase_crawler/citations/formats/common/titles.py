"""Take off a title what a publisher or a database has added to it."""

import re

_RETRACTED = r"retracted(?: article| publication| chapter| paper)?"
# "Retraction: …" is the notice, and a work of its own.
_RETRACTION_NOTE = re.compile(
    rf"(?i)^(?:{_RETRACTED} ?:|[\[(]{_RETRACTED}[\])]:?) ?|(?<=\S) ?[\[(]{_RETRACTED}(?:[.:,][^()\[\]]{{0,200}}"
    r"(?:\([^()]{0,40}\)[^()\[\]]{0,60})?)?[\])]\.?$"
)


def without_retraction_note(title: str) -> tuple[str, bool]:
    """The title, and whether it had such a note."""
    rest, count = _RETRACTION_NOTE.subn("", title) if "retracted" in title.lower() else (title, 0)
    return (rest, True) if count and rest else (title, False)
