"""Put the server together, and run it."""

import asyncio
import signal
import socket
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import uvicorn
from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from pase_crawler import __version__
from pase_crawler.errors import InputError
from pase_crawler.extraction.batch import Extractor
from pase_crawler.extraction.options import Options
from pase_crawler.library.place import Place
from pase_crawler.library.storage.database import explained, open_library
from pase_crawler.service.searches import Searches
from pase_crawler.web import (
    api,
    check_api,
    check_pages,
    collaborators,
    curation,
    files,
    list_api,
    list_pages,
    my_library,
    oai,
    pages,
    thanks,
)
from pase_crawler.web.errors import error_response
from pase_crawler.web.guard import Access, GuardMiddleware
from pase_crawler.web.site import Keeper, Site

API_ROUTERS = (
    api.router,
    thanks.api,
    collaborators.router,
    list_api.router,
    check_api.router,
    my_library.api,
    curation.api,
)


def create_app(folder: Path, access: Access, crawl_flags: Sequence[str], keeper: Keeper) -> FastAPI:
    open_library(place := Place.of(folder), create=True).close()
    # With PostgreSQL nothing has made the folder, and the lists are kept there.
    with explained(place):
        folder.mkdir(parents=True, exist_ok=True)
    # Those who call from elsewhere must not lead the crawl into this machine's network.
    flags = [*crawl_flags, "--set=PASE_TRUST_INPUT=0"] if access.is_public else crawl_flags
    site = Site(place, access, Searches(folder, flags), Extractor(Options(workers=2)), keeper)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        site.searches.resume()
        yield
        await asyncio.to_thread(site.searches.close)
        await asyncio.to_thread(site.extractor.close)

    # FastAPI's own pages for the description load their scripts from a CDN.
    app = FastAPI(
        title="PaSE",
        version=__version__,
        summary="Locate, extract, search and read scholarly papers.",
        openapi_url="/api/openapi.json",
        docs_url=None,
        redoc_url=None,
        lifespan=lifespan,
    )
    app.state.site = site
    for router in (pages.router, list_pages.router, list_pages.forms, my_library.router, files.router, oai.router):
        app.include_router(router)
    for router in (thanks.pages, check_pages.router, curation.pages, curation.forms, *API_ROUTERS):
        app.include_router(router)
    app.mount("/static", StaticFiles(packages=[(__package__, "static")]))
    for error in (HTTPException, RequestValidationError, InputError):
        app.add_exception_handler(error, error_response)
    app.add_middleware(GuardMiddleware, access=access)
    return app


def listen(host: str, port: int) -> socket.socket:
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        return socket.create_server(address, family=family)
    except (OSError, UnicodeError) as error:
        cause = str(getattr(error, "strerror", error)).partition(" (")[0]
        raise InputError(f"The server cannot listen on {host} port {port}: {cause}. See --host and --port.") from None


def run(app: FastAPI, listener: socket.socket) -> None:
    """Until Ctrl-C or SIGTERM, or until its terminal is closed."""
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) is signal.SIG_DFL:
        signal.signal(signal.SIGHUP, lambda *_: signal.raise_signal(signal.SIGTERM))
    config = uvicorn.Config(app, log_level="warning", server_header=False, timeout_graceful_shutdown=5)
    with suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])
