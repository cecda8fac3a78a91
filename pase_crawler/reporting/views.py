"""The files that show one list of the collection: its results, its reports and its linked bibliography."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from pase_crawler.citations.reader import Bibliography
from pase_crawler.citations.repeats import CitedWork
from pase_crawler.collection.folder import append_line, is_disk_full, json_line, replacing, write_atomically
from pase_crawler.collection.lists import CitationList
from pase_crawler.collection.store import Collection
from pase_crawler.errors import MAKE_ROOM, InputError
from pase_crawler.model.citation import BadRecord, Links
from pase_crawler.model.result import Result, Status
from pase_crawler.reporting.access import NO_ACCESS, Access
from pase_crawler.reporting.flow import flow_of, new_works, result_of, works_of
from pase_crawler.reporting.reports import rows, work_rows, write_flow, write_page, write_table

_FLOW, _NEW = "prisma.csv", "combined-new.ris"
VIEW_NAMES = ("results.jsonl", "report.html", "report.csv", _FLOW, _NEW)
"""The files that a run replaces with no copy kept."""


class Views:
    """Writes the views of one list. A server's search has its own folder for them, so they give absolute paths."""

    def __init__(self, collection: Collection, listed: CitationList, access: Access = NO_ACCESS) -> None:
        self._collection, self._list, self._access = collection, listed, access
        self.folder = listed.folder_in(collection.folder)
        self.lines: list[str] = []
        """A line for the user about each file that was written."""
        self.problems: list[str] = []
        """The same for the files that could not be written."""
        self._appended: dict[str, object] = {}

    def start(self, bibliography: Bibliography, *, trusts_input: bool = True) -> None:
        """Make this the folder's list, with no results yet."""
        self.folder.start_anew(self.folder.results_path)
        self._collection.begin(self._list, bibliography.records, is_apart=self._list.is_search and not trusts_input)

    def append(self, result: Result) -> None:
        append_line(self.folder.results_path, self._shown(result))
        self._appended[result["id"]] = _state(result)

    def rewrite(self) -> dict[str, Result]:
        """Write `results.jsonl` anew from the collection, and return the results."""
        results = self.results()
        with self._writing("Results"), replacing(self.folder.results_path) as file:
            file.writelines(map(json_line, results.values()))
        return results

    def finish(self) -> dict[str, Result]:
        """The run's results. The user may have changed some since they were appended."""
        results = self.results()
        is_changed = any(self._appended.get(key) != _state(result) for key, result in results.items())
        return self.rewrite() if is_changed else results

    def results(self) -> dict[str, Result]:
        return {result["id"]: self._shown(result) for result in self._collection.results(self._list.origin)}

    def publish(self, bibliography: Bibliography, results: Mapping[str, Result]) -> None:
        listed, folder, own = self._list, self._collection.folder, self.folder.path
        works = works_of(bibliography.records, results)
        flow = flow_of(works, listed.file_names, bibliography.file_of, results)
        in_order = rows(bibliography.records, results, self._access)
        # The page of a review shows each work once. The table has every record, so that each is accounted for.
        shown = work_rows(works, results, self._access) if listed.is_combined else in_order
        with self._writing("Report"):
            self._tell("Report", write_page(own / "report.html", folder, listed.name, shown, flow))
        with self._writing("Table"):
            self._tell("Table", write_table(own / "report.csv", in_order, folder.location_of))
        with self._writing("PRISMA"):
            for stale in (_FLOW, _NEW):
                (own / stale).unlink(missing_ok=True)
            if listed.is_combined:
                self._tell("PRISMA", write_flow(own / _FLOW, flow))
        self.write_back("Linked", listed, bibliography, results)
        if new := new_works(works, bibliography.file_of, listed.added_last):
            with self._writing("New"):
                write_atomically(path := own / _NEW, works_file(bibliography, new, results, self._links))
                self._tell("New", path)

    def write_back(
        self, label: str, listed: CitationList, records: Bibliography, results: Mapping[str, Result]
    ) -> None:
        """Two lists may have one name, so the copy of another list is set aside and not replaced."""
        with self._writing(label):
            data, extension = linked_file(records, results, self._links)
            path = self.folder.path / f"{listed.stem}-linked.{extension}"
            note = f"linked {path.relative_to(self._collection.folder.path).as_posix()}"
            owner = self._collection.note(note) or "an earlier run"
            if owner != listed.origin and path.is_file() and path.read_bytes() != data:
                self.lines.append(f"The linked copy of {owner} had this name, and is now {self.folder.set_aside(path)}")
            if owner != listed.origin:
                self._collection.put_note(note, listed.origin)
            write_atomically(path, data)
            self._tell(label, path)

    @contextmanager
    def _writing(self, label: str) -> Iterator[None]:
        """A file that cannot be written, such as one that is open in Excel, does not cost the others."""
        try:
            yield
        except (OSError, InputError) as error:
            problem = f"{label}: it could not be written ({error})."
            if is_disk_full(error):
                problem = f"The disk is full, so the reports in {self.folder.path} are not up to date. {MAKE_ROOM}"
            if problem not in self.problems:
                self.problems.append(problem)

    def _tell(self, label: str, path: Path) -> None:
        self.lines.append(f"{label + ':':<8} {path}")

    def _shown(self, result: Result) -> Result:
        return self._collection.folder.with_locations(result) if self._list.is_search else result

    def _links(self, result: Result) -> Links:
        return links_of(self._collection.folder.with_locations(result))


def links_of(result: Result) -> Links:
    """A reference manager shows no status, so a file that was not verified is not linked as the paper."""
    if result["status"] != Status.FOUND:
        return Links(result["status"], None, None)
    return Links(result["status"], result["url"], result["file"])


def _state(result: Result) -> object:
    return result["status"], *(copy["sha256"] for copy in result["copies"])


def linked_file(
    bibliography: Bibliography, results: Mapping[str, Result], links_of: Callable[[Result], Links]
) -> tuple[bytes, str]:
    """The user's file with its links, and its extension. Several files give one, with a record for each work."""
    if bibliography.file_of:
        return works_file(bibliography, works_of(bibliography.records, results), results, links_of), "ris"
    return bibliography.with_links({key: links_of(result) for key, result in results.items()})


def works_file(
    bibliography: Bibliography,
    works: Sequence[CitedWork | BadRecord],
    results: Mapping[str, Result],
    links_of: Callable[[Result], Links],
) -> bytes:
    return bibliography.works_as_ris(works, work_links(works, results, links_of))


def work_links(
    works: Sequence[CitedWork | BadRecord], results: Mapping[str, Result], links_of: Callable[[Result], Links]
) -> dict[str, Links]:
    best = ((work.citation.id, result_of(work, results)) for work in works if isinstance(work, CitedWork))
    return {key: links_of(result) for key, result in best if result}
