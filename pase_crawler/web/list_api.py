"""The REST calls on one list: its rows and files, and what a person decides about it."""

import tempfile
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Annotated

from fastapi import Form, HTTPException, Query, Request, Response, UploadFile
from fastapi.responses import FileResponse
from starlette.background import BackgroundTask

from pase_crawler.errors import InputError
from pase_crawler.library.storage.records import may_hand_out
from pase_crawler.reporting.flow import Flow
from pase_crawler.service.downloads import Download, write_download
from pase_crawler.service.list_rows import ListRow, RowStatus
from pase_crawler.service.queue import unavailable
from pase_crawler.service.searches import Search
from pase_crawler.service.served_list import PlacedFile, ServedList
from pase_crawler.web.api import STARTS_WORK, new_router
from pase_crawler.web.files import WITHHELD, document_response
from pase_crawler.web.progress import with_addresses
from pase_crawler.web.site import Filter, Library, Offset, ThisList, ThisSite, found, inputs_of

router = new_router()


@dataclass(frozen=True)
class Rows:
    """`total` is the number of rows that pass the filter. `counts` and `prisma` are of the whole list."""

    total: int
    counts: dict[RowStatus, int]
    prisma: Flow
    rows: list[ListRow]


@dataclass
class Named:
    name: str


@dataclass
class Chosen:
    """`citation` is a row's id, or a DOI or a title."""

    citation: str


def _served(served: ServedList, row: ListRow) -> ListRow:
    return replace(row, result=row.result and with_addresses(served.key, row.result))


def _row_now(site: ThisSite, served: ServedList, record_id: str) -> ListRow:
    fresh = site.list_named(served.key)
    return _served(fresh, fresh.rows.row_of(record_id))


@router.get("/locate")
def list_searches(site: ThisSite) -> list[Search]:
    """The list that `pase find` last ran in the folder, then the searches, newest first. A public server lists none."""
    own = site.folder_list()
    return [*([own.search] if own else []), *site.listed_searches()]


@router.get("/locate/{key}/rows")
def list_rows(
    served: ThisList, wanted: Filter, limit: Annotated[int, Query(ge=1, le=1000)] = 100, offset: Offset = 0
) -> Rows:
    """A row for every citation in the input's order, with a miss's links, and PRISMA's numbers."""
    records = served.rows.matching(wanted)
    rows = [_served(served, served.rows.row(record)) for record in records[offset : offset + limit]]
    return Rows(len(records), served.rows.counts, served.rows.flow(), rows)


@router.get("/locate/{key}/files/{sha256}", response_class=FileResponse)
def get_copy(served: ThisList, site: ThisSite, sha256: str) -> Response:
    """One of the list's copies, verified or not."""
    path = found(served.file(sha256), "file")
    if not site.may_hand_out(sha256):
        raise HTTPException(403, WITHHELD)
    return document_response(path, path.stem)


@router.get("/locate/{key}/downloads/{what}", response_class=FileResponse)
def download(served: ThisList, what: Download, database: Library, request: Request) -> Response:
    """The `report`, the `table`, `prisma`, the `linked` bibliography, what is `new`, or the `bundle`, a zip."""
    scratch = tempfile.TemporaryDirectory(prefix="pase-")
    address = partial(with_addresses, served.key, base=str(request.base_url))
    path = Path(scratch.name, "download")
    with unavailable((OSError,)):
        name = write_download(served, what, path, address, partial(may_hand_out, database))
    kind = "application/octet-stream"
    return FileResponse(path, media_type=kind, filename=name, background=BackgroundTask(scratch.cleanup))


@router.post("/locate/{key}/stop", **STARTS_WORK)
def stop(served: ThisList, site: ThisSite) -> Search:
    """Stop the search. Its results are kept."""
    served.stop()
    return site.list_named(served.key).search


@router.post("/locate/{key}/retry", status_code=202, **STARTS_WORK)
def retry(served: ThisList, site: ThisSite) -> Search:
    """Search again for all that has no verified copy. The list of `pase find` is copied to a new search for that."""
    return site.list_named(served.try_again()).search


@router.post("/locate/{key}/name", **STARTS_WORK)
def rename(served: ThisList, site: ThisSite, named: Named) -> Search:
    """Give the list another name."""
    served.rename(named.name)
    return site.list_named(served.key).search


@router.post("/locate/{key}/exports", status_code=202, **STARTS_WORK)
def add_exports(served: ThisList, site: ThisSite, file: list[UploadFile]) -> Search:
    """Add later exports to the list, and search for what is new in them."""
    with site.upload_slot():
        served.add(inputs_of(file))
    return site.list_named(served.key).search


@router.post("/locate/{key}/attach", **STARTS_WORK)
def attach(
    served: ThisList,
    site: ThisSite,
    citation: Annotated[str, Form()],
    file: UploadFile,
    force: Annotated[bool, Form()] = False,
) -> ListRow:
    """Check a PDF, and record it for the `citation`. Another paper gets 409; `force` records it as unverified."""
    with site.upload_slot():
        return _row_now(site, served, served.attach(citation, file.file, force=force)["id"])


@router.post("/locate/{key}/place", **STARTS_WORK)
def place(served: ThisList, site: ThisSite, file: list[UploadFile]) -> list[PlacedFile]:
    """Match each PDF to its citation by content."""
    if not (uploads := [(one.filename, one.file) for one in file if one.filename]):
        raise InputError("Choose the PDFs to place.")
    with site.upload_slot():
        return served.place(uploads)


@router.post("/locate/{key}/accept", **STARTS_WORK)
def accept(served: ThisList, site: ThisSite, chosen: Chosen) -> ListRow:
    """The unverified file of the `citation` is the paper."""
    with site.upload_slot():
        return _row_now(site, served, served.judge(chosen.citation, is_the_paper=True)["id"])


@router.post("/locate/{key}/reject", **STARTS_WORK)
def reject(served: ThisList, site: ThisSite, chosen: Chosen) -> ListRow:
    """The unverified copy of the `citation` is not the paper."""
    return _row_now(site, served, served.judge(chosen.citation, is_the_paper=False)["id"])
