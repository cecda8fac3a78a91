"""The most thanked people, funders and grants: their page and their calls."""

from typing import get_args

from fastapi import APIRouter, Response

from pase_crawler.library.model import Thanked, ThankedKind, Work
from pase_crawler.library.storage.thanks import most_thanked, works_thanking
from pase_crawler.web.api import Limit, new_router
from pase_crawler.web.pages import PAGE_SIZE, Page
from pase_crawler.web.rendering import render
from pase_crawler.web.site import Library, Offset

api, pages = new_router(), APIRouter(include_in_schema=False)
_NAMES_ON_A_PAGE = 60


@api.get("/thanked")
def thanked(database: Library, kind: ThankedKind = "funders", limit: Limit = 20, offset: Offset = 0) -> list[Thanked]:
    """Those whom the most papers thank."""
    return most_thanked(database, kind, limit, offset)


@api.get("/thanked/papers")
def papers_thanking(
    name: str, database: Library, kind: ThankedKind = "funders", limit: Limit = 50, offset: Offset = 0
) -> list[Work]:
    """The papers that thank a funder, a person or a grant, in any spelling of the name. The newest come first."""
    return works_thanking(database, kind, name, limit, offset)


@pages.get("/thanked")
def thanked_page(database: Library, kind: ThankedKind = "funders", name: str = "", page: Page = 1) -> Response:
    size = PAGE_SIZE if (name := name.strip()) else _NAMES_ON_A_PAGE
    span = (size + 1, (page - 1) * size)
    rows = works_thanking(database, kind, name, *span) if name else most_thanked(database, kind, *span)
    shown = {"rows": rows[:size], "page": page, "has_more": len(rows) > size}
    return render("thanked", kinds=get_args(ThankedKind), kind=kind, name=name, **shown)
