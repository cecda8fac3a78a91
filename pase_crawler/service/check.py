"""Check references against the indexes."""

from collections.abc import Callable, Sequence

from scrapy.settings import Settings

from pase_crawler.model.citation import BadRecord, Citation
from pase_crawler.references.parser import parse_reference
from pase_crawler.service.check_outcome import fields_of, judge
from pase_crawler.service.check_results import Checked
from pase_crawler.service.look_up import LookUp, look_up_each


def check_references(
    records: Sequence[Citation | BadRecord], settings: Settings, report: Callable[[Checked], None]
) -> bool:
    """Report each record in their order, and say whether all were reached. It works once in a process."""
    waiting = iter(records)
    citations = (record if isinstance(record, Citation) else _without_title(record) for record in records)
    return look_up_each(citations, settings, lambda look_up: report(_checked(next(waiting), look_up)))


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
