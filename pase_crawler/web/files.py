"""The documents, and pictures of their tables, figures and equations; and their slides and the like."""

import tempfile
from pathlib import Path, PurePosixPath

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import FileResponse
from starlette.background import BackgroundTask

from pase_crawler.file_names import file_stem
from pase_crawler.library.model import Document
from pase_crawler.library.storage import records
from pase_crawler.pdf.formats import detect_format, is_zip
from pase_crawler.pdf.model import Format, UnreadableError
from pase_crawler.web.site import Id, Library, Site, ThisSite, found

router = APIRouter(include_in_schema=False)
WITHHELD = "This server does not hand out that file: it is withdrawn, or no open licence is known of it."
_GONE = "The file was moved or deleted. Ingest it again to mend the link."


@router.get("/documents/{number}")
def document(number: Id, site: ThisSite, database: Library) -> Response:
    version, work = found(records.document(database, number), "document")
    _check_allowed(version)
    return _stored_file(site, version.file, file_stem(work.citation))


@router.get("/companions/{number}")
def companion(number: Id, site: ThisSite, database: Library) -> Response:
    part, version = found(records.part(database, number), "file")
    location, (_, work) = found(part.file, "file"), found(records.document(database, version.id), "file")
    if database.is_open_only:
        raise HTTPException(403, WITHHELD)
    return _stored_file(site, location, f"{file_stem(work.citation)}-{part.kind}")


def _stored_file(site: Site, location: str, stem: str) -> Response:
    if not site.place.files.is_remote:
        if not (path := Path(site.place.files.address(location))).is_file():
            raise HTTPException(404, _GONE)
        return document_response(path, stem)
    scratch = tempfile.TemporaryDirectory(prefix="pase-")
    (path := Path(scratch.name, PurePosixPath(location).name)).write_bytes(_read(site, location))
    response = document_response(path, stem)
    response.background = BackgroundTask(scratch.cleanup)
    return response


def document_response(path: Path, stem: str) -> Response:
    """Only a PDF is shown. Any other file is a download, whatever it holds."""
    with path.open("rb") as file:
        start = file.read(4096)
    form = found(path.suffix[1:] if is_zip(start) else detect_format(start), "document")
    return FileResponse(
        path,
        media_type="application/pdf" if form is Format.PDF else "application/octet-stream",
        filename=f"{stem}.{form}",
        content_disposition_type="inline" if form is Format.PDF else "attachment",
    )


@router.get("/parts/{number}.png")
def picture(number: Id, site: ThisSite, database: Library, request: Request) -> Response:
    """It is drawn when it is asked for, in a worker process, so the library stores no pictures."""
    part, version = found(records.part(database, number), "picture")
    _check_allowed(version)
    headers = {"ETag": f'"{version.sha256[:16]}-{number}"', "Cache-Control": "no-cache"}
    if request.headers.get("if-none-match") == headers["ETag"]:
        return Response(status_code=304, headers=headers)
    data, places = _read(site, version.file), found(part.places or None, "picture")
    try:
        png = site.extractor.pool.submit("pase_crawler.pdf.pictures:picture_from_file", data, places).result()
    except UnreadableError as error:
        raise HTTPException(404, f"The picture cannot be drawn: {error}.") from None
    return Response(png, media_type="image/png", headers=headers)


def _check_allowed(version: Document) -> None:
    if version.is_withheld:
        raise HTTPException(403, WITHHELD)


def _read(site: Site, location: str) -> bytes:
    try:
        return site.place.files.read(location)
    except OSError:
        raise HTTPException(
            *((503, "The file cannot be read from its store.") if site.place.files.is_remote else (404, _GONE))
        ) from None
