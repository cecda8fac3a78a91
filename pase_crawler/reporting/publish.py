"""Write the linked bibliography and the reports from a folder's results."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from pase_crawler.citations.reader import Bibliography
from pase_crawler.errors import InputError
from pase_crawler.model.citation import Links
from pase_crawler.reporting.folder import Folder, Result, write_atomically
from pase_crawler.reporting.inputs import Input
from pase_crawler.reporting.page import write_page
from pase_crawler.reporting.rows import rows
from pase_crawler.reporting.table import write_table


@dataclass
class Published:
    paths: dict[str, Path] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)

    def lines(self) -> list[str]:
        return [f"{label + ':':<8} {path}" for label, path in self.paths.items()] + self.problems


def publish(folder: Folder, source: Input, bibliography: Bibliography) -> Published:
    """A file that cannot be written, such as one that is open in Excel, does not cost the others."""
    results, published = folder.results(), Published()
    in_order = list(rows(bibliography.records, results))
    writers: dict[str, Callable[[], Path]] = {
        "Report": partial(write_page, folder, source.name, in_order),
        "Table": partial(write_table, folder, in_order),
        "Linked": partial(write_back, folder, source, bibliography, results),
    }
    for label, write in writers.items():
        try:
            published.paths[label] = write()
        except (OSError, InputError) as error:
            published.problems.append(f"{label}: it could not be written ({error}).")
    return published


def _links(folder: Folder, result: Result) -> Links:
    """A reference manager shows no status, so a file that was not verified is not linked as the paper."""
    is_found = result["status"] == "found"
    file = folder.location_of(result["file"]) if is_found and result["file"] else None
    return Links(result["status"], result["url"] if is_found else None, file)


def write_back(folder: Folder, source: Input, bibliography: Bibliography, results: dict[str, Result]) -> Path:
    data, extension = bibliography.with_links({key: _links(folder, result) for key, result in results.items()})
    path = folder.linked_path(source, extension)
    write_atomically(path, data)
    return path
