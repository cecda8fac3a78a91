"""Check references against the indexes, and correct them."""

import asyncio
from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from scrapy.settings import Settings

from pase_crawler.citations.reader import Bibliography
from pase_crawler.crawl.services import SourceClient
from pase_crawler.errors import InputError
from pase_crawler.model.citation import BadRecord, Citation
from pase_crawler.references.parser import parse_reference
from pase_crawler.service.asking import ask_sources
from pase_crawler.service.check_outcome import Checked, Outcome, fields_of, judge
from pase_crawler.service.look_up import AT_ONCE, LookUp
from pase_crawler.sources.doi_registry import DoiRegistry
from pase_crawler.sources.registry import chosen_sources


def check_references(
    records: Sequence[Citation | BadRecord], settings: Settings, report: Callable[[Checked], None]
) -> bool:
    """Report each record in their order, and say whether all were reached. It works once in a process."""
    if not (sources := chosen_sources(settings)):
        raise InputError("There is no index to ask: PASE_SOURCES is none.")

    async def check_all(clients: list[SourceClient]) -> None:
        room = asyncio.Semaphore(AT_ONCE)

        async def check(record: Citation | BadRecord) -> Checked:
            async with room:
                return await _check(record, clients)

        async with asyncio.TaskGroup() as group:
            for task in [group.create_task(check(record)) for record in records]:
                report(await task)

    return ask_sources(settings, [*sources, DoiRegistry(settings)], check_all)


def corrected_copy(bibliography: Bibliography, results: Iterable[Checked]) -> tuple[bytes, str]:
    """The file with what is sure put right, and its extension."""
    changes = {each["id"]: Citation.from_fields(each["corrections"]) for each in results if each["corrections"]}
    return bibliography.with_corrections(changes)


def counts(results: Iterable[Checked]) -> dict[str, int]:
    found = Counter(result["status"] for result in results)
    return {outcome.value: found[outcome] for outcome in Outcome}


async def _check(record: Citation | BadRecord, clients: list[SourceClient]) -> Checked:
    look_up = LookUp(record if isinstance(record, Citation) else _without_title(record), clients)
    await look_up.run()
    checked = judge(look_up)
    if isinstance(record, BadRecord):
        checked["cited"]["title"] = record.title
        if not look_up.asked:
            checked["message"] = f"Line {record.line}: {record.problem}."
        elif look_up.is_sure and look_up.best:
            checked["corrections"] = fields_of(look_up.best.record)
    return checked


def _without_title(record: BadRecord) -> Citation:
    """Physics and chemistry cite an article by its authors and its place alone."""
    read = parse_reference(record.title)
    return Citation(record.id, "", read.authors, read.year, read.venue, pages=read.pages, volume=read.volume)
