"""Check references against the indexes, and correct them."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from scrapy.settings import Settings

from pase_crawler.citations.reader import Bibliography
from pase_crawler.model.citation import BadRecord, Citation
from pase_crawler.references.parser import parse_reference
from pase_crawler.service.check_outcome import Checked, Outcome, fields_of, judge
from pase_crawler.service.look_up import LookUp, look_up_each


def check_references(
    records: Sequence[Citation | BadRecord], settings: Settings, report: Callable[[Checked], None]
) -> bool:
    """Report each record in their order, and say whether all were reached. It works once in a process."""
    waiting = iter(records)
    citations = (record if isinstance(record, Citation) else _without_title(record) for record in records)
    return look_up_each(citations, settings, lambda look_up: report(_checked(next(waiting), look_up)))


def corrected_copy(bibliography: Bibliography, results: Iterable[Checked]) -> tuple[bytes, str]:
    """The file with what is sure put right, and its extension."""
    changes = {each["id"]: Citation.from_fields(each["corrections"]) for each in results if each["corrections"]}
    return bibliography.with_corrections(changes)


def counts(results: Iterable[Checked]) -> dict[str, int]:
    found = Counter(result["status"] for result in results)
    return {outcome.value: found[outcome] for outcome in Outcome}


def _checked(record: Citation | BadRecord, look_up: LookUp) -> Checked:
    checked = judge(look_up)
    if isinstance(record, BadRecord):
        checked["cited"]["title"] = record.title
        if not look_up.asked:
            checked["message"] = f"Line {record.line}: {record.problem}."
        elif work := look_up.publication:
            checked["corrections"] = fields_of(work.citation)
    return checked


def _without_title(record: BadRecord) -> Citation:
    """Physics and chemistry cite an article by its authors and its place alone."""
    read = parse_reference(record.title)
    return Citation(record.id, "", read.authors, read.year, read.venue, pages=read.pages, volume=read.volume)
