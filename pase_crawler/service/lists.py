"""Open a list of the collection, to read its results or to change them."""

import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import cached_property, lru_cache

from rapidfuzz import process

from pase_crawler.citations.reader import Bibliography
from pase_crawler.citations.repeats import CitedWork
from pase_crawler.collection.folder import DiskFullError, Folder, FolderInUseError
from pase_crawler.collection.lists import CitationList
from pase_crawler.collection.opening import open_collection
from pase_crawler.collection.store import Collection
from pase_crawler.errors import InputError
from pase_crawler.model.citation import BadRecord
from pase_crawler.model.identifiers import parse_arxiv_id, parse_doi, without_version
from pase_crawler.model.result import Result
from pase_crawler.model.similarity import same_work_title, squash
from pase_crawler.reporting.access import NO_ACCESS, Access
from pase_crawler.reporting.flow import Flow, flow_of, result_of, works_of
from pase_crawler.reporting.reports import Row, rows
from pase_crawler.reporting.views import Views

_SECONDS_FOR_OTHERS = 60


@lru_cache(maxsize=4)
def parsed(listed: CitationList) -> Bibliography:
    """Cached, because a live page opens its list every second, and a watched folder for each new file."""
    return listed.parse()


class OpenList:
    """A list as it stands now. A run may be adding results to it meanwhile."""

    def __init__(self, collection: Collection, listed: CitationList, access: Access = NO_ACCESS) -> None:
        self.collection, self.listed, self.access = collection, listed, access
        self.bibliography = parsed(listed)
        self.is_changed = False
        self.problems: list[str] = []
        """The views that could not be written."""

    def results(self) -> dict[str, Result]:
        """The results by id. `file` is relative to the collection's folder if it lies inside it."""
        return {result["id"]: result for result in self.collection.results(self.listed.origin)}

    def rows(self) -> list[Row]:
        """A row for each record that has a result, in the input's order."""
        return rows(self.bibliography.records, self.results(), self.access)

    @cached_property
    def works(self) -> list[CitedWork | BadRecord]:
        return works_of(self.bibliography.records, self.results())

    def flow(self) -> Flow:
        return flow_of(self.works, self.listed.file_names, self.bibliography.file_of, self.results())

    def work(self, wanted: str) -> tuple[CitedWork, Result]:
        """The work with this id, DOI, arXiv id or title, and its result."""
        if any(work.id == wanted for work in self.works if isinstance(work, BadRecord)):
            raise InputError(f"The record {wanted!r} is invalid; mend it, and run the search again.")
        works = [work for work in self.works if isinstance(work, CitedWork)]
        results, by_id = self.results(), {record.id: work for work in works for record in work.records}
        fitting = [by_id[wanted]] if wanted in by_id else _described_by(wanted, works, results)
        if fitting[1:]:
            ids = ", ".join(work.citation.id for work in fitting[:10])
            raise InputError(f"{wanted!r} fits several citations; give one of their ids: {ids}.")
        if not fitting:
            nearest = process.extractOne(wanted, list(by_id), score_cutoff=70)
            hint = "If it is in an earlier run's file, run `pase find` on that again."
            raise InputError(f"There is no citation {wanted!r}. {f'Is it {nearest[0]!r}?' if nearest else hint}")
        if not (result := result_of(fitting[0], results)):
            raise InputError(f"The search for {wanted!r} did not end yet; wait for it, or run it again first.")
        return fitting[0], result

    def mark_changed(self, change: str) -> None:
        """Call this in the change's transaction. The mark stays in the journal until the views show the change."""
        self.collection.put_note(self._change_note, change)
        self.is_changed = True

    def resume_change(self) -> str | None:
        """The change that a kill or a full disk kept out of the views, if any. It is published at the end."""
        change: str | None = self.collection.note(self._change_note)
        self.is_changed |= bool(change)
        return change

    @property
    def _change_note(self) -> str:
        return f"unpublished {self.listed.origin}"

    def publish(self) -> None:
        """Write the results and the reports again. A run that is still searching does so when it ends."""
        views, deadline = Views(self.collection, self.listed, self.access), time.monotonic() + _SECONDS_FOR_OTHERS
        while True:
            try:
                with closing(views.folder.lock()):
                    if self.collection.find_list(self.listed.origin if self.listed.is_search else None) == self.listed:
                        views.publish(self.bibliography, views.rewrite())
                break
            except FolderInUseError:
                if len(self.results()) < len(self.bibliography.records) or time.monotonic() > deadline:
                    break
        self.problems, self.is_changed = views.problems, False
        if not self.problems:
            # If the mark cannot be taken off, the views are merely written once more.
            with suppress(DiskFullError):
                self.collection.put_note(self._change_note, None)


@contextmanager
def open_list(folder: Folder, search_id: str | None = None, access: Access = NO_ACCESS) -> Iterator[OpenList]:
    """A server's search, or else the list that the folder's reports show. A change is published at the end."""
    missing = InputError(
        f"There are no results in {folder.path}; run `pase find` first, or name its folder with --dir."
    )
    if not (search_id or folder.results_path.exists()):
        raise missing
    with closing(open_collection(folder)) as collection:
        if not (listed := collection.find_list(search_id)):
            raise InputError("There is no such list.") if search_id else missing
        opened = OpenList(collection, listed, access)
        try:
            yield opened
        finally:
            if opened.is_changed:
                opened.publish()


def _described_by(wanted: str, works: list[CitedWork], results: dict[str, Result]) -> list[CitedWork]:
    doi, arxiv_id = parse_doi(wanted), without_version(parse_arxiv_id(wanted) or "")
    by_identifier, by_title, by_like_title = [], [], []
    for work in works:
        result = result_of(work, results)
        indexed = (result and result.get("record")) or {}
        fields = [*(record.description() for record in work.records), indexed, {"title": result and result["title"]}]
        titles = [one["title"] for one in fields if one.get("title")]
        identifiers = {key for one in fields for key in (one.get("doi"), without_version(one.get("arxiv_id") or ""))}
        if identifiers & {doi, arxiv_id} - {None, ""}:
            by_identifier.append(work)
        elif squash(wanted) in map(squash, titles):
            by_title.append(work)
        elif any(same_work_title(wanted, title) for title in titles):
            by_like_title.append(work)
    return by_identifier or by_title or by_like_title
