"""Say what the indexes' records show about a reference."""

from typing import Any

from pase_crawler.model.citation import Citation
from pase_crawler.model.same_work import have_other_dois
from pase_crawler.model.similarity import same_work_title
from pase_crawler.service.check_fields import NEAR, OTHER, SAME, Fit, is_notice
from pase_crawler.service.check_results import CHECK_FORMAT, Checked, Difference, Outcome
from pase_crawler.service.look_up import IDENTIFIERS, LookUp, Match, Relation


def judge(look_up: LookUp) -> Checked:
    cited, best = look_up.cited, look_up.best
    faults = [*_identifier_faults(look_up), *(_difference(look_up, field, OTHER) for field in look_up.faults)]
    status, message = _outcome(look_up, [sentence for _, sentence in faults])
    near = look_up.fields_that_are(NEAR) if look_up.is_placed else []
    return Checked(
        id=cited.id,
        status=status.value,
        message=message,
        differences=[] if status is Outcome.UNCHECKED else [difference for difference, _ in faults],
        variants=[_difference(look_up, field, NEAR)[0] for field in near],
        corrections=_corrections(look_up),
        cited=fields_of(cited),
        record={"source": best.source, **fields_of(best.record)} if best else None,
        asked=list(look_up.asked),
        failed=look_up.failures,
        format=CHECK_FORMAT,
    )


def fields_of(citation: Citation) -> dict[str, Any]:
    return citation.description() | {"volume": citation.volume, "issue": citation.issue}


def _outcome(look_up: LookUp, faults: list[str]) -> tuple[Outcome, str]:
    cited, best, strangers = look_up.cited, look_up.best, _strangers(look_up)
    retracted = next((match for match in look_up.witnesses if match.record.is_retracted), None)
    # Indexes also flag the notice itself.
    if (retracted and not is_notice(cited.title)) or cited.is_retracted:
        subject = "the work" if not retracted or look_up.is_placed else f"its version in {_place(retracted.record)}"
        who = retracted.source if retracted else "the reference itself"
        return Outcome.RETRACTED, " ".join([f"According to {who}, {subject} was retracted.", *faults])
    if strangers or look_up.is_registered is False:
        status = Outcome.WRONG_DOI if "doi" in strangers else Outcome.DIFFERS
        return status, " ".join(faults if best or not cited.title else [*faults, _not_found(look_up)])
    # A source that failed might have had the very record.
    is_borne_out = bool(best and best.named_by) or look_up.is_sure or (look_up.is_placed and not faults)
    if look_up.failures and not is_borne_out:
        return Outcome.UNCHECKED, _not_found(look_up)
    if faults:
        return Outcome.DIFFERS, " ".join(faults)
    if best and cited.doi and not any(match.named_by == "doi" for match in look_up.matches):
        known = f" under the DOI {look_up.doi}" if look_up.doi else ""
        why = _not_found(look_up) if look_up.failures else "It is registered, but no index describes it."
        return Outcome.UNCHECKED, f"The work is in {best.source}{known}, but the cited DOI could not be checked. {why}"
    if not best:
        is_web_page = cited.urls and not (cited.doi or cited.volume or cited.pages)
        if is_web_page or not look_up.asked:
            return Outcome.UNCHECKED, "No index that was asked has it, and a check opens no address."
        return Outcome.NOT_INDEXED, ("Its DOI is registered. " if look_up.is_registered else "") + _not_found(look_up)
    if best.relation is Relation.OTHER_VERSION:
        return Outcome.UNCHECKED, f"Only another version or edition was found: {_place(best.record)}."
    if best.relation is Relation.PREPRINT:
        return Outcome.CONFIRMED, f"Found in {best.source} as another version: {_place(best.record)}."
    same = ", ".join(look_up.fields_that_are(SAME))
    return Outcome.CONFIRMED, f"Found in {best.source}" + (f", with the same {same}." if same else ".")


def _not_found(look_up: LookUp) -> str:
    if look_up.failures:
        return " ".join(f"No answer from {name}: {why}." for name, why in look_up.failures.items())
    return (
        f"It was not found in {', '.join(look_up.asked)}. "
        "Many books, reports, theses and older works are in no index, so look for it by hand."
    )


def _strangers(look_up: LookUp) -> dict[str, Match]:
    """For each identifier in the reference that names another work, the record of that work."""
    cited, best = look_up.cited, look_up.best

    def is_other(match: Match) -> bool:
        # A chapter is often cited with its book's DOI.
        is_its_book = best and (best.record.doi or "").startswith((f"{match.record.doi}_", f"{match.record.doi}."))
        if is_its_book or same_work_title(cited.venue or "", match.record.title):
            return False
        is_outdone = best and best.fits.get("title") is not OTHER and have_other_dois(best.record, match.record)
        return not match.relation or bool(is_outdone and OTHER in match.fits.values() and look_up.is_placed)

    named = {field: [match for match in look_up.matches if match.named_by == field] for field in IDENTIFIERS}
    return {field: matches[0] for field, matches in named.items() if matches and all(map(is_other, matches))}


def _identifier_faults(look_up: LookUp) -> list[tuple[Difference, str]]:
    cited, doi = look_up.cited, look_up.doi
    faults = {
        field: (match.source, f'is that of "{match.record.title[:200]}", {_place(match.record)}')
        for field, match in _strangers(look_up).items()
    }
    if look_up.is_registered is False:
        faults["doi"] = "doi.org", "is not registered"
    differences = []
    for field, (source, fault) in faults.items():
        own, right = getattr(cited, field), doi if field == "doi" else None
        sentence = f"The {IDENTIFIERS[field]} {own} {fault}." + (f" The cited work has {right}." if right else "")
        differences.append((Difference(field=field, cited=own, index=right, source=source), sentence))
    return differences


def _corrections(look_up: LookUp) -> dict[str, Any]:
    if not look_up.is_sure:
        return {}
    corrections = {field: fields_of(_witness(look_up, field, OTHER).record)[field] for field in look_up.faults}
    needs_doi = not look_up.cited.doi or look_up.is_registered is False or "doi" in _strangers(look_up)
    return corrections | ({"doi": look_up.doi} if needs_doi and look_up.doi else {})


def _witness(look_up: LookUp, field: str, fit: Fit) -> Match:
    return next(match for match in look_up.witnesses if match.fits.get(field) is fit)


def _difference(look_up: LookUp, field: str, fit: Fit) -> tuple[Difference, str]:
    match = _witness(look_up, field, fit)
    cited, index = _shown(look_up.cited, field), _shown(match.record, field)
    sentence = f'{field.capitalize()}: {match.source} has "{index}", not "{cited}".'
    return Difference(field=field, cited=cited, index=index, source=match.source), sentence


def _shown(citation: Citation, field: str) -> str:
    if field != "authors":
        return str(getattr(citation, field))
    return ", ".join(map(str, citation.authors[:20])) + (" and others" if citation.authors[20:] else "")


def _place(record: Citation) -> str:
    venue = record.venue or (record.arxiv_id and f"arXiv:{record.arxiv_id}") or record.doi
    return ", ".join(str(part) for part in (venue, record.volume, record.pages, record.year) if part) or "undated"
