"""Set the proxy and the resolver of the user's library. Nothing else of their settings is shown or changed."""

import logging
from typing import Annotated

from fastapi import APIRouter, Depends, Form, HTTPException, Response
from fastapi.responses import RedirectResponse

from pase_crawler.errors import InputError
from pase_crawler.reporting.access import Access as LibraryAccess
from pase_crawler.user_config import update_config
from pase_crawler.web.api import STARTS_WORK, new_router
from pase_crawler.web.rendering import render
from pase_crawler.web.site import WITH_TOKEN, ThisSite

logger = logging.getLogger(__name__)


def _private(site: ThisSite) -> None:
    if site.access.is_public:
        raise HTTPException(403, "A public server takes no settings from its callers; `pase config` sets them.")


api = new_router(Depends(_private))
router = APIRouter(include_in_schema=False, dependencies=[Depends(_private)])


@api.get("/my-library")
def get_my_library(site: ThisSite) -> LibraryAccess:
    """The `proxy` and the `resolver` that the links of misses lead through. Only on a private server."""
    return site.searches.access()


@api.post("/my-library", **STARTS_WORK)
def set_my_library(wanted: LibraryAccess, site: ThisSite) -> LibraryAccess:
    """Keep both in the user's settings, as `pase config` does. An empty one is taken out."""
    values = {"PASE_EZPROXY": wanted.proxy.strip(), "PASE_OPENURL": wanted.resolver.strip()}
    try:
        LibraryAccess.from_settings(values)
    except InputError:
        raise InputError(
            "The proxy and the resolver must each be an address that starts with https:// or http://."
        ) from None
    try:
        update_config({name: value or None for name, value in values.items()})
    except InputError as error:
        logger.error("%s", error)
        raise HTTPException(503, "The settings cannot be written; the server's log says why.") from None
    return site.searches.access()


@router.get("/my-library")
def my_library_page(site: ThisSite, saved: str = "") -> Response:
    return render("my_library", library=site.searches.access(), saved=saved, access=site.access)


@router.post("/my-library", dependencies=[WITH_TOKEN])
def save_my_library(
    site: ThisSite, proxy: Annotated[str, Form()] = "", resolver: Annotated[str, Form()] = ""
) -> Response:
    wanted = LibraryAccess(proxy.strip(), resolver.strip())
    return RedirectResponse(
        f"/my-library?saved={'yes' if set_my_library(wanted, site) == wanted else 'outranked'}", 303
    )
