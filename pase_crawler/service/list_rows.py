"""A list as its callers see it: a row for every citation, whether or not it has a result yet."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import Any

from pase_crawler.citations.reader import Bibliography
from pase_crawler.citations.repeats import CitedWork
from pase_crawler.collection.lists import CitationList
from pase_crawler.model.causes import Cause
from pase_crawler.model.citation import BadRecord, Citation
from pase_crawler.model.filtering import has_words
from pase_crawler.model.result import Result, code_of
from pase_crawler.reporting.access import Access
from pase_crawler.reporting.flow import Flow, flow_of, result_of, works_of
from pase_crawler.reporting.reports import Row

_SETTING_HINT = re.compile(r" \(see PASE_\w+\)")


class RowStatus(StrEnum):
    """A result's status, or why the row has none of its own."""

    FOUND = "found"
    UNVERIFIED = "unverified"
    NOT_FOUND = "not_found"
    INCOMPLETE = "incomplete"
    INVALID = "invalid"
    WAITING = "waiting"
    DUPLICATE = "duplicate"


@dataclass(frozen=True)
class RowFilter:
    status: RowStatus | None = None
    q: str = ""
    new: bool = False


@dataclass(frozen=True)
class ListRow:
    """`number` counts from 1, and `duplicate_of` is the number of the work's first row."""

    number: int
    id: str
    status: RowStatus
    title: str
    cited: dict[str, Any]
    from_file: str | None
    is_new: bool
    duplicate_of: int | None = None
    explanation: str | None = None
    link_to_open: str | None = None
    library_link: str | None = None
    request_link: str | None = None
    result: dict[str, Any] | None = None


def plainly(message: str) -> str:
    """The message without the name of any setting, since a caller cannot change one."""
    return _SETTING_HINT.sub("", message)


class ListRows:
    def __init__(
        self, listed: CitationList, bibliography: Bibliography, results: Mapping[str, Result], access: Access
    ) -> None:
        self.listed, self.bibliography, self.results, self.access = listed, bibliography, results, access
        self.works = works_of(bibliography.records, results)
        cited = (work for work in self.works if isinstance(work, CitedWork))
        self._work_of = {record.id: work for work in cited for record in work.records}
        self._numbers = {record.id: number for number, record in enumerate(bibliography.records, 1)}
        self._added_last = listed.added_last

    def flow(self) -> Flow:
        return flow_of(self.works, self.listed.file_names, self.bibliography.file_of, self.results)

    @cached_property
    def counts(self) -> dict[RowStatus, int]:
        counts = Counter(map(self._status, self.bibliography.records))
        return {status: counts[status] for status in RowStatus}

    @cached_property
    def new_count(self) -> int:
        return sum(map(self._is_new, self.bibliography.records))

    def matching(self, wanted: RowFilter) -> list[Citation | BadRecord]:
        fits = has_words(wanted.q)
        return [
            record
            for record in self.bibliography.records
            if wanted.status in (None, self._status(record))
            and (not wanted.new or self._is_new(record))
            and (not wanted.q or fits(self._described(record)))
        ]

    def row_of(self, record_id: str) -> ListRow:
        return self.row(self.bibliography.records[self._numbers[record_id] - 1])

    def row(self, record: Citation | BadRecord) -> ListRow:
        status, cited, result = self._status(record), self._described(record), self._result(record)
        identifiers = (cited.doi, cited.arxiv_id, cited.pmid and f"PMID {cited.pmid}", cited.pmcid, *cited.urls)
        title = next(filter(None, (cited.title, *identifiers)), "(no title)")
        from_file = self.bibliography.file_of.get(record.id)
        own = (self._numbers[record.id], record.id, status, title, cited.description(), from_file, self._is_new(record))
        if status is RowStatus.DUPLICATE:
            return ListRow(*own, duplicate_of=self._numbers[self._work_of[record.id].citation.id])
        if not result or status is RowStatus.WAITING:
            return ListRow(*own)
        work = self._work_of.get(record.id)
        row = Row(work.citation if work else cited, result, self.access)
        explanation = result["reason"] and plainly(result["reason"]["message"])
        return ListRow(*own, None, explanation, row.best_link, row.library_link, row.request, {**result})

    def _result(self, record: Citation | BadRecord) -> Result | None:
        work = self._work_of.get(record.id)
        return result_of(work, self.results) if work else self.results.get(record.id)

    def _status(self, record: Citation | BadRecord) -> RowStatus:
        if isinstance(record, BadRecord):
            return RowStatus.INVALID
        if self._work_of[record.id].citation.id != record.id:
            return RowStatus.DUPLICATE
        result = self._result(record)
        return RowStatus(result["status"]) if result and code_of(result) != Cause.INTERRUPTED else RowStatus.WAITING

    def _is_new(self, record: Citation | BadRecord) -> bool:
        """Whether it is the first record of a work that only the last added files have."""
        is_added = self.bibliography.file_of.get(record.id) in self._added_last
        return is_added and self._status(record) not in (RowStatus.DUPLICATE, RowStatus.INVALID)

    def _described(self, record: Citation | BadRecord) -> Citation:
        """A record that is only an identifier gets what the search learnt."""
        if isinstance(record, BadRecord):
            return Citation(record.id, record.title)
        if record.title or not (result := self._result(record)):
            return record
        return record.completed_by(Citation.from_fields((result.get("record") or {}) | {"title": result["title"]}))
