"""The pages of lists. Their forms make the API's calls, and work without scripts."""

from dataclasses import asdict
from typing import Annotated
from urllib.parse import urlsplit

import fastapi
from fastapi import APIRouter, Form, Request, Response, UploadFile
from fastapi.responses import FileResponse, RedirectResponse

from pase_crawler.collection.inputs import Input
from pase_crawler.errors import InputError
from pase_crawler.library.storage import records
from pase_crawler.service.served_list import NotThePaperError, ServedList
from pase_crawler.web import list_api as api
from pase_crawler.web.guard import MAX_BODY_BYTES
from pase_crawler.web.pages import LargeForm, Page
from pase_crawler.web.rendering import render
from pase_crawler.web.site import WITH_TOKEN, Filter, ThisList, ThisSite, found, inputs_of

router = APIRouter(include_in_schema=False, prefix="/find")
forms = APIRouter(include_in_schema=False, prefix="/find/{key}", dependencies=[WITH_TOKEN])
ROWS_ON_A_PAGE = 100
Text = Annotated[str, Form()]


@router.get("")
def find_page(site: ThisSite, page: Page = 1) -> Response:
    earlier = site.listed_searches()[(page - 1) * ROWS_ON_A_PAGE :]
    return render(
        "find",
        searches=earlier[:ROWS_ON_A_PAGE],
        own=site.folder_list(),
        page=page,
        has_more=len(earlier) > ROWS_ON_A_PAGE,
        access=site.access,
    )


@router.post("")
def start_finding(site: ThisSite, form: LargeForm) -> Response:
    citations, seeds, token, name = (str(form.get(name, "")) for name in ("citations", "seeds", "token", "name"))
    site.access.check_token(token)
    with site.upload_slot():
        pasted = [Input("pasted.txt", citations.encode(errors="replace"))] if citations.strip() else []
        if not (sources := inputs_of(form.getlist("file")) + pasted):
            raise InputError("Paste citations or choose a file.")
        started = site.searches.start(sources, [url for seed in seeds.split() if (url := seed.strip(","))], name)
        if sources == pasted and not name.strip():
            site.list_named(started.id).name_after_first_row()
    return RedirectResponse(f"/find/{started.id}", 303)


@router.get("/{key}")
def list_page(served: ThisList, site: ThisSite, wanted: Filter, page: Page = 1) -> Response:
    matching = served.rows.matching(wanted)
    # Rows leave a filter while the page is open.
    page = min(page, (len(matching) - 1) // ROWS_ON_A_PAGE + 1) or 1
    rows = [served.rows.row(record) for record in matching[(page - 1) * ROWS_ON_A_PAGE : page * ROWS_ON_A_PAGE]]
    files = {row.id: copy["sha256"] for row in rows if row.result for copy in row.result["copies"][:1] if copy["file"]}
    with site.reading() as database:
        works = {key: ids[1] for key, sha256 in files.items() if (ids := records.ids_of_file(database, sha256))}
    return render(
        "list",
        served=served,
        is_stopping=site.searches.is_stopping(served.key),
        rows=rows,
        files=files,
        works=works,
        pictured={key for key, sha256 in files.items() if served.library.picture_path(sha256).exists()},
        typed=asdict(wanted),
        matches=len(matching),
        page=page,
        page_size=ROWS_ON_A_PAGE,
        access=site.access,
        largest=MAX_BODY_BYTES - 64 * 1024,
    )


@router.get("/{key}/first-pages/{sha256}.jpg")
def first_page(key: str, sha256: Annotated[str, fastapi.Path(pattern="^[0-9a-f]{64}$")], site: ThisSite) -> Response:
    path = site.list_named(key).library.picture_path(sha256)
    return FileResponse(found(path if path.is_file() and site.may_hand_out(sha256) else None, "picture"))


def _back(request: Request, served: ServedList, row: int | None = None) -> Response:
    """Redirect to the list, with the filter and the page that the caller came from."""
    path, came_from = f"/find/{served.key}", urlsplit(request.headers.get("referer", "").replace("[", ""))
    query = f"?{came_from.query}" if came_from.path == path and came_from.query else ""
    return RedirectResponse(f"{path}{query}{f'#row-{row}' if row else ''}", 303)


@forms.post("/stop")
def stop(served: ThisList, request: Request) -> Response:
    served.stop()
    return _back(request, served)


@forms.post("/retry")
def retry(served: ThisList) -> Response:
    return RedirectResponse(f"/find/{served.try_again()}", 303)


@forms.post("/name")
def rename(served: ThisList, request: Request, name: Text = "") -> Response:
    served.rename(name)
    return _back(request, served)


@forms.post("/exports")
def add_exports(served: ThisList, site: ThisSite, request: Request, file: list[UploadFile]) -> Response:
    api.add_exports(served, site, file)
    return _back(request, served)


@forms.post("/attach")
def attach(
    served: ThisList,
    site: ThisSite,
    request: Request,
    citation: Text,
    file: UploadFile,
    force: Annotated[bool, Form()] = False,
) -> Response:
    try:
        return _back(request, served, api.attach(served, site, citation, file, force).number)
    except NotThePaperError as error:
        response = render("refused", served=served, citation=citation, detail=str(error), access=site.access)
        response.status_code = 409
        return response


@forms.post("/place")
def place(served: ThisList, site: ThisSite, file: list[UploadFile]) -> Response:
    placed = api.place(served, site, file)
    nearest = {one.id: served.rows.row_of(one.id) for one in placed if one.id}
    return render("placed", served=served, placed=placed, nearest=nearest)


@forms.post("/accept")
def accept(served: ThisList, site: ThisSite, request: Request, citation: Text) -> Response:
    return _back(request, served, api.accept(served, site, api.Chosen(citation)).number)


@forms.post("/reject")
def reject(served: ThisList, site: ThisSite, request: Request, citation: Text) -> Response:
    return _back(request, served, api.reject(served, site, api.Chosen(citation)).number)
