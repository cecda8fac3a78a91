"""The documents, and pictures of their tables, figures and algorithms."""

from pathlib import Path

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import FileResponse

from pase_crawler.file_names import file_stem
from pase_crawler.library.storage import records
from pase_crawler.pdf.formats import detect_format
from pase_crawler.pdf.model import Format, UnreadableError
from pase_crawler.web.site import Id, Library, Site, ThisSite, found

router = APIRouter(include_in_schema=False)


@router.get("/documents/{number}")
def document(number: Id, site: ThisSite, database: Library) -> Response:
    version, work = found(records.document(database, number), "document")
    return document_response(_path(site, version.file), file_stem(work.citation))


def document_response(path: Path, stem: str) -> Response:
    with path.open("rb") as file:
        form = found(detect_format(file.read(4096)), "document")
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
    headers = {"ETag": f'"{version.sha256[:16]}-{number}"', "Cache-Control": "no-cache"}
    if request.headers.get("if-none-match") == headers["ETag"]:
        return Response(status_code=304, headers=headers)
    data, places = _path(site, version.file).read_bytes(), found(part.places or None, "picture")
    try:
        png = site.extractor.pool.submit("pase_crawler.pdf.pictures:picture_from_file", data, places).result()
    except UnreadableError as error:
        raise HTTPException(404, f"The picture cannot be drawn: {error}.") from None
    return Response(png, media_type="image/png", headers=headers)


def _path(site: Site, location: str) -> Path:
    if not (path := site.folder / location).is_file():
        raise HTTPException(404, "The file was moved or deleted. Ingest it again to mend the link.")
    return path
