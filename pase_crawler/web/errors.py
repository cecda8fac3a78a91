"""Errors as one sentence: in JSON for the API, and as a page for people."""

from collections.abc import Mapping
from http import HTTPStatus

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from pase_crawler.library.curating import NotFoundError
from pase_crawler.library.text import storable
from pase_crawler.service.queue import BusyError, TooLargeError, UnavailableError
from pase_crawler.service.served_list import NotThePaperError
from pase_crawler.web.rendering import render

_STATUSES: dict[type, int] = {
    NotFoundError: 404,
    NotThePaperError: 409,
    TooLargeError: 413,
    BusyError: 429,
    UnavailableError: 503,
}
_HEADINGS = {410: "Withdrawn", 422: "Not understood"}


def error_response(request: Request, error: Exception) -> Response:
    status, detail = _STATUSES.get(type(error), 400), str(error)
    is_api = request.scope["path"].startswith("/api/")
    headers: Mapping[str, str] | None = {"Retry-After": "60"} if isinstance(error, BusyError) else None
    if isinstance(error, HTTPException):
        status, detail, headers = error.status_code, error.detail, error.headers
    elif isinstance(error, RequestValidationError):
        last = error.errors()[-1]
        name = next((part for part in last["loc"][1:2] if isinstance(part, str)), "The body")
        status, detail = 422, f"{name}: {last['msg']}."
        if not is_api and last["loc"][0] == "path":
            detail = "There is no such page. Its address should end in a number."
        elif not is_api and name == "page":
            detail = "There is no such page. Pages are numbered from 1."
    if is_api:
        return JSONResponse({"detail": storable(detail)}, status, headers)
    response = render("error", heading=_HEADINGS.get(status) or HTTPStatus(status).phrase, detail=storable(detail))
    response.status_code = status
    response.headers.update(headers or {})
    return response
