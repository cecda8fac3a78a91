"""The files that show one list of the collection: its results, its reports and its linked bibliography."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from pase_crawler.citations.reader import Bibliography
from pase_crawler.collection.folder import append_line, json_line, replacing, write_atomically
from pase_crawler.collection.store import CitationList, Collection
from pase_crawler.errors import InputError
from pase_crawler.model.citation import Links
from pase_crawler.model.result import Result, Status
from pase_crawler.reporting.reports import rows, write_page, write_table


class Views:
    """Those of a server's search are in a folder of their own, and so name each file by its whole path."""

    def __init__(self, collection: Collection, listed: CitationList) -> None:
        self._collection, self._list = collection, listed
        self.folder = listed.folder_in(collection.folder)
        self.lines: list[str] = []
        """What to tell the user of the files that were written, as `problems` does of the others."""
        self.problems: list[str] = []

    def start(self, bibliography: Bibliography, *, trusts_input: bool = True) -> None:
        """Make this the folder's list, with no results yet."""
        self.folder.start_anew(self.folder.results_path)
        self._collection.begin(self._list, bibliography.records, is_apart=self._list.is_search and not trusts_input)

    def append(self, result: Result) -> None:
        append_line(self.folder.results_path, self._shown(result))

    def rewrite(self) -> None:
        with replacing(self.folder.results_path) as file:
            file.writelines(map(json_line, self.results().values()))

    def results(self) -> dict[str, Result]:
        return {result["id"]: self._shown(result) for result in self._collection.results(self._list.origin)}

    def publish(self, bibliography: Bibliography, results: Mapping[str, Result]) -> None:
        folder, in_order = self._collection.folder, rows(bibliography.records, results)
        with self._writing("Report"):
            self._tell("Report", write_page(self.folder.path / "report.html", folder, self._list.source.name, in_order))
        with self._writing("Table"):
            self._tell("Table", write_table(self.folder.path / "report.csv", folder, in_order))
        self.write_back("Linked", self._list, bibliography, results)

    def write_back(
        self, label: str, listed: CitationList, records: Bibliography, results: Mapping[str, Result]
    ) -> None:
        """Two lists may have one name, so the copy of another list is set aside and not replaced."""
        with self._writing(label):
            data, extension = records.with_links({key: self._links(result) for key, result in results.items()})
            path = self.folder.path / f"{Path(listed.source.name).stem[:60]}-linked.{extension}"
            note = f"linked {path.relative_to(self._collection.folder.path).as_posix()}"
            owner = self._collection.note(note) or "an earlier run"
            if owner != listed.origin and path.is_file() and path.read_bytes() != data:
                self.lines.append(f"The linked copy of {owner} had this name, and is now {self.folder.set_aside(path)}")
            self._collection.put_note(note, listed.origin)
            write_atomically(path, data)
            self._tell(label, path)

    @contextmanager
    def _writing(self, label: str) -> Iterator[None]:
        """A file that cannot be written, such as one that is open in Excel, does not cost the others."""
        try:
            yield
        except (OSError, InputError) as error:
            self.problems.append(f"{label}: it could not be written ({error}).")

    def _tell(self, label: str, path: Path) -> None:
        self.lines.append(f"{label + ':':<8} {path}")

    def _shown(self, result: Result) -> Result:
        return self._collection.folder.with_locations(result) if self._list.is_search else result

    def _links(self, result: Result) -> Links:
        """A reference manager shows no status, so a file that was not verified is not linked as the paper."""
        if result["status"] != Status.FOUND:
            return Links(result["status"], None, None)
        return Links(result["status"], result["url"], self._collection.folder.with_locations(result)["file"])
