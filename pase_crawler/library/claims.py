"""What a file, a citation, an index or a person claims of a work, and which claim settles each field."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from rapidfuzz import fuzz

from pase_crawler.library.text import storable
from pase_crawler.model.citation import DESCRIPTIVE_FIELDS, Citation
from pase_crawler.model.names import Name
from pase_crawler.model.same_work import AGREES, DIFFERS, UNKNOWN, Agreement, Comparison, are_close_in_time
from pase_crawler.model.similarity import (
    same_but_garbled,
    same_letters,
    same_surname,
    same_title,
    same_work_title,
    squash,
    words,
)
from pase_crawler.model.venues import read_venue

_MOST_TRUSTED_FIRST = ("edit", "metadata_file", "citation", "record", "source", "harvest", "extracted", "references")
EDIT, METADATA_FILE, CITATION, RECORD, SOURCE, HARVEST, EXTRACTED, REFERENCES = _MOST_TRUSTED_FIRST
_TYPED = (CITATION, RECORD, HARVEST)
"""People typed these, so they may have mistakes."""
PUBLICATION = ("year", "venue", "volume", "issue", "pages", "venue_type")
"""These say where one edition appeared, and so are taken together."""
_EXTRA_FIELDS = ("venue_type", "is_ocr", "cites_until", "is_exact", "record_id", "abstract", "keywords", "is_retracted")
_TYPO_SIMILARITY = 90
Claims = dict[str, dict[str, Any]]
"""For each origin, the fields that it gives. A source's origin is "source:" and its name.

A file may have been found for several references, so the second is "references:2", and so on.
"""


def claim_of(fields: Mapping[str, Any]) -> dict[str, Any]:
    """The fields in the form in which a claim is stored."""
    extras = {name: fields[name] for name in _EXTRA_FIELDS if fields.get(name)}
    return dict(storable(Citation.from_fields(storable(dict(fields))).description() | extras))


def completed(claim: Mapping[str, Any], other: Mapping[str, Any]) -> dict[str, Any]:
    """The claim with its gaps filled from another. The venue and pages of another edition are not taken."""
    fits = _is_same_publication(Citation.from_fields(claim), Citation.from_fields(other))
    gaps = {name: value for name, value in other.items() if not claim.get(name) and (fits or name not in PUBLICATION)}
    return claim_of({**claim, **gaps})


def found_for(claims: Claims) -> list[Citation]:
    """The references against which the file was verified."""
    return [Citation.from_fields(fields) for origin, fields in claims.items() if origin.startswith(REFERENCES)]


@dataclass(frozen=True)
class Provenance:
    """What is known of a file apart from its bytes."""

    claims: Claims = field(default_factory=dict)
    finds: list[dict[str, Any]] = field(default_factory=list)
    """How it was found, once for each address."""

    def joined_with(self, later: "Provenance") -> "Provenance":
        """Add later knowledge. Earlier values are kept, so that ingesting the same input again changes nothing."""
        claims = dict(self.claims)
        for origin, fields in later.claims.items():
            claim = claim_of(fields)
            if not origin.startswith(REFERENCES):
                known = claims.get(origin, {})
                claims[origin] = known if (whole := completed(known, claim)) == claim_of(known) and known else whole
            elif Citation.from_fields(claim) not in (cited := found_for(claims)):
                claims[f"{REFERENCES}:{len(cited) + 1}" if cited else REFERENCES] = claim
        finds: dict[str | None, dict[str, Any]] = {}
        for find in (*self.finds, *later.finds):
            # A later find can still add a retraction,
            mark = {"retracted": True} if find.get("retracted") else {}
            first = finds.get(find["url"], find)
            # or a companion that its run kept.
            kept = {each["url"]: each for each in find.get("companions", ()) if each.get("file")}
            beside = {each["url"]: each for each in first.get("companions", ())} | kept
            finds[find["url"]] = first | mark | ({"companions": list(beside.values())} if kept else {})
        return Provenance(storable(claims), storable(list(finds.values())))


@dataclass(frozen=True)
class Settled:
    values: dict[str, Any]
    origins: dict[str, str]

    @property
    def citation(self) -> Citation:
        return Citation.from_fields(self.values)


class _Claim(NamedTuple):
    origin: str
    fields: Mapping[str, Any]
    record: Citation

    @property
    def kind(self) -> str:
        """The origin without a source's name or a reference's number."""
        return self.origin.partition(":")[0]


def trust_order(origin: str) -> int:
    return _MOST_TRUSTED_FIRST.index(origin.partition(":")[0])


def settle(claims: Iterable[tuple[str, Mapping[str, Any]]], edits: Mapping[str, Any] | None = None) -> Settled:
    """Choose each field's value.

    The most trusted claim wins, unless the file shows it to be wrong or another claim has the same value more fully.
    """
    ranked = [_Claim(origin, fields, Citation.from_fields(fields)) for origin, fields in claims]
    ranked.sort(key=lambda claim: trust_order(claim.origin))
    chosen = dict.fromkeys(PUBLICATION, None) | _publication(ranked)
    for name, aspect in _ASPECTS.items():
        chosen[name] = _fullest(
            name, _without_refuted([claim for claim in ranked if getattr(claim.record, name)], aspect)
        )
    names = (*DESCRIPTIVE_FIELDS, "venue_type")
    values = {name: claim.fields[name] if (claim := chosen[name]) else None for name in names}
    origins = {name: claim.origin if claim.kind == SOURCE else claim.kind for name in names if (claim := chosen[name])}
    edited = {name: edits[name] for name in names if edits and name in edits}
    values |= edited
    return Settled(values | {"authors": values["authors"] or []}, origins | dict.fromkeys(edited, EDIT))


class _Aspect(NamedTuple):
    """Something on which two claims can agree."""

    compare: Callable[[Citation, Citation], Agreement]
    is_slip: Callable[[Citation, _Claim], bool]
    """Whether the first, which was typed, is a mistake for the second, which is printed."""
    confirms: Callable[[Citation], bool] = lambda _: True
    """Whether an index's record can confirm what the file prints."""


def _without_refuted(claims: Sequence[_Claim], aspect: _Aspect) -> list[_Claim]:
    """The claims, without those that contradict both a file and an index, or that misspell what a file prints."""
    printed = [claim for claim in claims if claim.kind == EXTRACTED]
    indexed = [claim for claim in claims if claim.kind in (SOURCE, METADATA_FILE)]
    if len(claims) < 2 or not printed:
        return list(claims)

    def fits(claim: _Claim, others: Iterable[_Claim]) -> bool:
        return any(aspect.compare(claim.record, other.record) is AGREES for other in others)

    confirmed = [
        claim.record for claim in printed if fits(claim, (each for each in indexed if aspect.confirms(each.record)))
    ]
    not_scanned = [claim for claim in printed if not claim.fields.get("is_ocr")]

    def is_refuted(claim: _Claim) -> bool:
        if confirmed:
            return all(aspect.compare(claim.record, each) is DIFFERS for each in confirmed)
        is_unchecked = claim.kind in _TYPED and not fits(claim, indexed)
        return is_unchecked and any(aspect.is_slip(claim.record, each) for each in not_scanned)

    # A value that any version prints is never refuted.
    return [claim for claim in claims if claim.kind == EXTRACTED or fits(claim, printed) or not is_refuted(claim)]


def _publication(ranked: Sequence[_Claim]) -> dict[str, _Claim | None]:
    """The year, venue, volume and pages of the best claim, with gaps filled from claims of the same edition."""
    giving = [claim for claim in ranked if any(claim.fields.get(name) for name in PUBLICATION)]
    kept = _without_refuted(giving, _Aspect(_compare_publications, _is_slip_of_year, _is_of_publication))
    # A preprint's year must not hide the journal. A parsed reference is the least sure of all.
    kept.sort(key=lambda claim: (claim.kind == REFERENCES, not _names_venue(claim.record)))
    chosen: dict[str, _Claim | None] = {}
    held: dict[str, Any] = {}
    for claim in kept:
        if _is_same_publication(Citation.from_fields(held), claim.record):
            gaps = {name: claim.fields[name] for name in PUBLICATION if claim.fields.get(name) and name not in held}
            held, chosen = held | gaps, chosen | dict.fromkeys(gaps, claim)
    return chosen


def _names_venue(record: Citation) -> bool:
    return bool(record.venue) and getattr(read_venue(record.venue or ""), "kind", "") != "preprint"


def _is_of_publication(record: Citation) -> bool:
    """Whether a claim describes the published work. A preprint's says nothing against the cited article."""
    return _names_venue(record) or not (record.venue or record.arxiv_id)


def _agreements(one: Citation, other: Citation) -> set[Agreement]:
    compared = Comparison(one, other)
    numbers = {compared.volume(), compared.first_page()}
    # A journal has many names, so its numbers count for more.
    return {compared.year(), *numbers, UNKNOWN if AGREES in numbers else compared.venue()}


def _compare_publications(one: Citation, other: Citation) -> Agreement:
    found = _agreements(one, other)
    return next(each for each in (DIFFERS, AGREES, UNKNOWN) if each in found or each is UNKNOWN)


def _is_same_publication(one: Citation, other: Citation) -> bool:
    """Numbers are joined to another claim's year or venue only where something ties the two claims."""
    if (agreement := _compare_publications(one, other)) is not UNKNOWN:
        return agreement is AGREES
    is_numbered = any(each.volume or each.issue or each.pages for each in (one, other))
    return not (is_numbered and all(each.year or each.venue or each.volume or each.pages for each in (one, other)))


def _is_slip_of_year(typed: Citation, printed: _Claim) -> bool:
    """A preprint or an online-first copy is older than the article that is cited, and a reprint is newer."""
    compared = Comparison(typed, printed.record)
    if compared.year() is not DIFFERS:
        return False
    is_same_venue = _names_venue(printed.record) and compared.venue() is not DIFFERS
    if is_same_venue and (compared.volume() is AGREES or not (typed.volume or typed.pages)):
        return True
    may_be_reprint = (printed.fields.get("cites_until") or 9999) <= (typed.year or 0) < (printed.record.year or 0)
    return not (may_be_reprint or are_close_in_time(typed, printed.record))


def _compare_titles(one: Citation, other: Citation) -> Agreement:
    """Whether two titles agree letter for letter. One may leave out the subtitle."""
    short, long = sorted((words(one.title), words(other.title)), key=len)
    is_same = squash(one.title) == squash(other.title) or (
        long[: len(short)] == short and same_work_title(one.title, other.title)
    )
    return AGREES if is_same else DIFFERS


def _is_slip_of_title(typed: Citation, header: _Claim) -> bool:
    """Extraction has faults of its own: a title cut short, a footnote's mark at its end, or lost ligatures."""
    printed = header.record
    mine, theirs = squash(typed.title), squash(printed.title)
    has_other_words = len(words(typed.title)) != len(words(printed.title))
    is_cut = (has_other_words or theirs[-1:].isdigit()) and (mine in theirs or theirs in mine)
    is_misread = is_cut or same_letters(mine, theirs) or same_but_garbled(printed.title, typed.title)
    return not is_misread and fuzz.ratio(mine, theirs) >= _TYPO_SIMILARITY


def _compare_authors(one: Citation, other: Citation) -> Agreement:
    pairs = zip(one.authors, other.authors, strict=False)
    if not all(same_surname(mine.family, theirs.family) for mine, theirs in pairs):
        return DIFFERS
    return AGREES if len(one.authors) == len(other.authors) else UNKNOWN


def _is_slip_of_authors(typed: Citation, header: _Claim) -> bool:
    """A misspelt surname. One that is only longer or shorter in print may have an affiliation's mark on it."""
    printed = header.record
    pairs = [(squash(a.family), squash(b.family)) for a, b in zip(typed.authors, printed.authors, strict=False)]
    differing = [(mine, theirs) for mine, theirs in pairs if mine != theirs]
    is_misspelt = (
        mine not in theirs and theirs not in mine and fuzz.ratio(mine, theirs) >= 75 for mine, theirs in differing
    )
    return bool(differing) and len(typed.authors) <= len(printed.authors) and all(is_misspelt)


_ASPECTS = {
    "title": _Aspect(_compare_titles, _is_slip_of_title),
    "authors": _Aspect(_compare_authors, _is_slip_of_authors),
    "doi": _Aspect(lambda one, other: Comparison(one, other).doi(), lambda *_: False),
    "arxiv_id": _Aspect(lambda one, other: Comparison(one, other).arxiv_id(any_version=True), lambda *_: False),
}


def _fullest(name: str, claims: Sequence[_Claim]) -> _Claim | None:
    held = next(iter(claims), None)
    for claim in claims[1:]:
        assert held
        value, known, may_be_cut = getattr(claim.record, name), getattr(held.record, name), held.kind in _TYPED
        if name == "authors" and _are_fuller_names(value, known, may_be_cut=may_be_cut):
            held = claim
        if name == "title" and _is_fuller_title(value, known, may_be_cut=may_be_cut):
            held = claim
    return held


def _is_fuller_title(title: str, held: str, *, may_be_cut: bool) -> bool:
    """Whether it is the same title with more detail. People cite without capitals and without the subtitle."""
    if not _has_both_cases(title):
        return False
    if same_title(title, held):
        return not _has_both_cases(held)
    return may_be_cut and len(title) > len(held) and same_work_title(title, held)


def _has_both_cases(text: str) -> bool:
    return text not in (text.lower(), text.upper())


def _are_fuller_names(names: tuple[Name, ...], held: tuple[Name, ...], *, may_be_cut: bool) -> bool:
    """Whether they are the same authors with more detail. People cite with initials, and leave authors out."""
    if len(names) > len(held):
        return may_be_cut and all(any(_may_stand_for(cited, name) for name in names) for cited in held)
    return len(names) == len(held) and all(map(_may_stand_for, held, names)) and _detail(names) > _detail(held)


def _may_stand_for(short: Name, long: Name) -> bool:
    first, other = squash(short.given), squash(long.given)
    is_initials = len(first) < 4 and first[:1] == other[:1]
    return same_surname(short.family, long.family) and (is_initials or other.startswith(first))


def _detail(names: tuple[Name, ...]) -> tuple[int, bool]:
    return sum(len(squash(str(name))) for name in names), all(_has_both_cases(name.family) for name in names)
