"""A list's reports for a caller, who gets an address wherever the folder's own reports have a path."""

from collections.abc import Callable
from enum import StrEnum
from pathlib import Path

from pase_crawler.errors import InputError
from pase_crawler.file_names import safe_name
from pase_crawler.model.causes import Cause
from pase_crawler.model.result import Result, companions_of, reason, unfetched
from pase_crawler.reporting.flow import new_works
from pase_crawler.reporting.reports import rows, work_rows, write_flow, write_page, write_table
from pase_crawler.reporting.views import linked_file, links_of, works_file
from pase_crawler.service.bundle import Bundle
from pase_crawler.service.served_list import ServedList

_WITHHELD = "This server hands out only the files that have an open licence."


class Download(StrEnum):
    REPORT = "report"
    TABLE = "table"
    PRISMA = "prisma"
    LINKED = "linked"
    NEW = "new"
    BUNDLE = "bundle"


def write_download(
    served: ServedList,
    what: Download,
    path: Path,
    address: Callable[[Result], Result],
    may_hand_out: Callable[[str], bool],
) -> str:
    """Returns a name for the file. `address` gives a result with addresses for its files.

    Only the files whose hashes `may_hand_out` allows are linked, pictured or bundled.
    """
    shown, stem = served.rows, safe_name(served.name)[:60] or "list"
    bibliography, folder = shown.bibliography, served.library
    allowed = {key: _with_files_allowed(result, may_hand_out) for key, result in shown.results.items()}
    results = {key: address(result) for key, result in allowed.items()}
    records = rows(bibliography.records, results, shown.access)
    match what:
        case Download.REPORT:
            works = work_rows(shown.works, results, shown.access) if served.listed.is_combined else records
            write_page(path, folder, served.name, works, shown.flow(), is_in_folder=False)
            return f"{stem}-report.html"
        case Download.TABLE:
            write_table(path, records, folder.location_of)
            return f"{stem}-report.csv"
        case Download.PRISMA:
            write_flow(path, shown.flow())
            return f"{stem}-prisma.csv"
        case Download.LINKED:
            data, extension = linked_file(bibliography, results, links_of)
            path.write_bytes(data)
            return f"{stem}-linked.{extension}"
        case Download.NEW:
            if not (new := new_works(shown.works, bibliography.file_of, served.listed.added_last)):
                raise InputError("No later export has added a work to this list.")
            path.write_bytes(works_file(bibliography, new, results, links_of))
            return f"{stem}-new.ris"
        case Download.BUNDLE:
            with path.open("wb") as file:
                Bundle(folder, served.listed, bibliography, allowed, shown.access).write(file, served.name)
            return f"{stem}-papers.zip"


def _with_files_allowed(result: Result, may_hand_out: Callable[[str], bool]) -> Result:
    """A first page's picture is found by the hash."""
    copies = [
        copy | {"file": None, "sha256": None} if copy["sha256"] and not may_hand_out(copy["sha256"]) else copy
        for copy in result["copies"]
    ]
    companions = [
        unfetched(one["kind"], one["url"], one["page"]) | {"reason": reason(Cause.NOT_CHECKED, _WITHHELD, one["url"])}
        if one["sha256"] and not may_hand_out(one["sha256"])
        else one
        for one in companions_of(result)
    ]
    return result | {"copies": copies, "companions": companions}
