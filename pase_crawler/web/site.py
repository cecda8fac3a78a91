"""What the routes share, and how they get it."""

import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, TypeVar

import fastapi
from fastapi import Depends, HTTPException, Request

from pase_crawler.extraction.batch import Extractor
from pase_crawler.library.model import SearchQuery
from pase_crawler.library.storage.database import (
    DamagedLibraryError,
    Database,
    LibraryError,
    explained,
    open_library,
    snapshot,
)
from pase_crawler.service.searches import Searches
from pase_crawler.web.guard import Access

MAX_UPLOADS_AT_ONCE = 4
_T = TypeVar("_T")


@dataclass(frozen=True)
class Keeper:
    """What harvesters are told of the library."""

    name: str = "PaSE library"
    email: str = "not-set@pase.invalid"


@dataclass
class Site:
    folder: Path
    access: Access
    searches: Searches
    extractor: Extractor
    """Its workers also draw the pictures."""
    keeper: Keeper = field(default_factory=Keeper)
    _uploads: threading.Semaphore = field(default_factory=lambda: threading.Semaphore(MAX_UPLOADS_AT_ONCE))

    @contextmanager
    def reading(self) -> Iterator[Database]:
        """The errors name no path of this machine."""
        try:
            with explained(self.folder), closing(open_library(self.folder)) as database, snapshot(database):
                yield database
        except DamagedLibraryError as error:
            raise HTTPException(
                503, "The library is damaged; `pase ingest --rebuild` with the server's --dir restores it."
            ) from error
        except LibraryError as error:
            raise HTTPException(503, "The library cannot be opened; `pase search` says why.") from error

    @contextmanager
    def upload_slot(self) -> Iterator[None]:
        if not self._uploads.acquire(blocking=False):
            raise HTTPException(429, "The server is busy with other uploads; try again soon.", {"Retry-After": "5"})
        try:
            yield
        finally:
            self._uploads.release()


def _site(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


def _library(request: Request) -> Iterator[Database]:
    with _site(request).reading() as database:
        yield database


def _query(
    q: Annotated[str, fastapi.Query(description='Words, "a phrase", prefix*, one OR other, -unwanted')] = "",
    author: Annotated[str, fastapi.Query(description="A surname, or a full name")] = "",
    year: Annotated[str, fastapi.Query(description="2019, 2015-2019, 2015- or -2019")] = "",
    kind: Annotated[str, fastapi.Query(description="paper or thesis")] = "",
    within: Annotated[str, fastapi.Query(description="tables, figures, algorithms or acknowledgements")] = "",
) -> SearchQuery:
    return SearchQuery(q, author, year, kind, within)


def found(value: _T | None, what: str) -> _T:
    if value is None:
        raise HTTPException(404, f"There is no such {what}.")
    return value


ThisSite = Annotated[Site, Depends(_site)]
Library = Annotated[Database, Depends(_library)]
Typed = Annotated[SearchQuery, Depends(_query)]
Id = Annotated[int, fastapi.Path(ge=0, le=10**15)]
Offset = Annotated[int, fastapi.Query(ge=0, le=10**15)]
