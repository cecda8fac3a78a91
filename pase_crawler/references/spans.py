"""The labelled stretches of a reference, and repairs for the slips that the model is known to make."""

import re
from typing import NamedTuple

from pase_crawler.references.links import doi_place

_LONE_YEAR = re.compile(r"(?<![^\s(\[,])(?:19\d\d|20[0-3]\d)(?=[a-z]?(?:[)\],;:]|\.(?!\d)|\s|$))")
_CLOSERS = {"(": ")", "[": "]", "“": "”"}
_TRAILING_VOLUME = re.compile(r"(?<=[a-z)])\.? (\d{1,3})(?:\. ?(\d{1,2}))?$")
_INITIALS_ONLY = re.compile(r"(?:,|\band) ?(?:[A-Z]\.[ -]?){0,3}[A-Z]$")
_SURNAME = re.compile(r"\. ?([^\W\d]{2,}(?:-[^\W\d]+)?)\W+")


class FieldSpan(NamedTuple):
    """Offsets are in code points, and the end is exclusive."""

    start: int
    end: int
    label: str


def repaired(text: str, spans: list[FieldSpan]) -> list[FieldSpan]:
    limits = [span.start for span in spans[1:]] + [len(text)]
    spans = [_with_own_marks(text, span, limit) for span, limit in zip(spans, limits, strict=False)]
    for repair in (_with_last_surname, _with_volume, _with_doi, _with_year):
        spans = repair(text, spans)
    return spans


def _with_last_surname(text: str, spans: list[FieldSpan]) -> list[FieldSpan]:
    """Move the last surname from the title to the authors, where their list would end in an initial."""
    if [span.label for span in spans[:2]] != ["author", "title"]:
        return spans
    authors, title, *rest = spans
    names, surname = text[authors.start : authors.end], _SURNAME.match(text, authors.end)
    if re.match(r"[A-Z] ?\.", names) and _INITIALS_ONLY.search(names) and surname and surname.end() < title.end:
        return [authors._replace(end=surname.end(1)), title._replace(start=surname.end()), *rest]
    return spans


def _with_volume(text: str, spans: list[FieldSpan]) -> list[FieldSpan]:
    """The number after a journal's name is its volume, where there is no other."""
    labels = [span.label for span in spans]
    if "venue" not in labels or "volume" in labels:
        return spans
    at = labels.index("venue")
    found = _TRAILING_VOLUME.search(text, spans[at].start, spans[at].end)
    if not found or found.start() <= spans[at].start:
        return spans
    numbers = [FieldSpan(*found.span(group), label) for group, label in ((1, "volume"), (2, "issue")) if found[group]]
    return [*spans[:at], spans[at]._replace(end=found.start()), *numbers, *spans[at + 1 :]]


def _with_own_marks(text: str, span: FieldSpan, limit: int) -> FieldSpan:
    """A field ends at a word, but for the marks that belong to it: "Why?", "C++", "(ICML)"."""
    inside, end = text[span.start : span.end], span.end
    if text[end : end + 1] in " .,":
        return span
    owed = {closer for opener, closer in _CLOSERS.items() if inside.count(opener) > inside.count(closer)}
    own = {"title": "?!+#%*", "url": "/"}.get(span.label, "")
    while end < limit and (text[end] in owed or text[end] in own):
        owed.discard(text[end])
        end += 1
    return span._replace(end=end)


def _with_doi(text: str, spans: list[FieldSpan]) -> list[FieldSpan]:
    """Label a DOI by its form, unless it is part of a publisher's URL."""
    place = doi_place(text)
    touched = [span for span in spans if place and span.start < place[1] and place[0] < span.end]
    is_in_address = any(span.label == "url" and "doi.org" not in text[span.start : span.end] for span in touched)
    if not place or is_in_address or any(span.label == "doi" and span.start == place[0] for span in touched):
        return spans
    if any(span.start < place[0] and span.label not in ("doi", "url", "note") for span in touched):
        return spans
    return sorted([FieldSpan(*place, "doi"), *(span for span in spans if span not in touched)])


def _with_year(text: str, spans: list[FieldSpan]) -> list[FieldSpan]:
    """Where the model saw no date, a year that no field has claimed is the date."""
    if any(span.label == "year" for span in spans):
        return spans
    free = (year for year in _LONE_YEAR.finditer(text) if not any(a <= year.start() < b for a, b, _ in spans))
    year = next(free, None)
    return sorted([*spans, FieldSpan(*year.span(), "year")]) if year else spans
