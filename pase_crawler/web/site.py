"""What the routes share, and how they get it."""

import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Annotated, TypeVar

import fastapi
from fastapi import Depends, HTTPException, Request
from starlette.datastructures import UploadFile

from pase_crawler.collection.inputs import Input
from pase_crawler.extraction.batch import Extractor
from pase_crawler.library.model import WITHIN, Mode, SearchQuery
from pase_crawler.library.place import Place
from pase_crawler.library.storage import records
from pase_crawler.library.storage.database import (
    DamagedLibraryError,
    Database,
    LibraryError,
    opened,
    snapshot,
)
from pase_crawler.service.list_rows import RowFilter, RowStatus
from pase_crawler.service.searches import Search, Searches
from pase_crawler.service.served_list import ServedList
from pase_crawler.web.guard import Access

MAX_UPLOADS_AT_ONCE = 4
_T = TypeVar("_T")


@dataclass(frozen=True)
class Keeper:
    """The repository's name and its administrator's address, for OAI-PMH's Identify."""

    name: str = "PaSE library"
    email: str = "not-set@pase.invalid"


@dataclass
class Site:
    place: Place
    access: Access
    searches: Searches
    extractor: Extractor
    """Its workers also draw the pictures."""
    keeper: Keeper = field(default_factory=Keeper)
    _uploads: threading.Semaphore = field(default_factory=lambda: threading.Semaphore(MAX_UPLOADS_AT_ONCE))

    @contextmanager
    def reading(self) -> Iterator[Database]:
        with self.writing() as database, snapshot(database):
            database.is_open_only = self.access.is_open_only
            yield database

    @contextmanager
    def writing(self) -> Iterator[Database]:
        """The errors name no path of this machine."""
        try:
            with opened(self.place) as database:
                yield database
        except DamagedLibraryError as error:
            raise HTTPException(
                503, "The library is damaged; `pase ingest --rebuild` with the server's --dir restores it."
            ) from error
        except LibraryError as error:
            raise HTTPException(503, "The library cannot be opened; `pase search` says why.") from error

    def may_hand_out(self, sha256: str) -> bool:
        with self.reading() as database:
            return records.may_hand_out(database, sha256)

    def list_named(self, key: str) -> ServedList:
        return found(ServedList.named(self.searches, key, with_folders=not self.access.is_public), "search")

    def folder_list(self) -> ServedList | None:
        """The list that `pase find` last ran in the folder. A public server hides it."""
        return None if self.access.is_public else ServedList.of_folder(self.searches)

    def listed_searches(self) -> list[Search]:
        """On a public server, a search is shown only to those who have its address."""
        return [] if self.access.is_public else self.searches.all()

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
    q: Annotated[
        str,
        fastapi.Query(description='Words, "a phrase", prefix*, one OR other, NOT unwanted; or a DOI or an arXiv id'),
    ] = "",
    author: Annotated[str, fastapi.Query(description="A surname, or a full name")] = "",
    year: Annotated[str, fastapi.Query(description="2019, 2015-2019, 2015- or -2019")] = "",
    kind: Annotated[str, fastapi.Query(description="paper or thesis")] = "",
    within: Annotated[str, fastapi.Query(description=", ".join(WITHIN))] = "",
    mode: Annotated[Mode, fastapi.Query(description="Go by the words, by their meaning, or by both")] = "keyword",
) -> SearchQuery:
    return SearchQuery(q, author, year, kind, within, mode)


def _list(request: Request, key: str) -> ServedList:
    return _site(request).list_named(key)


def _filter(
    status: RowStatus | None = None,
    q: Annotated[str, fastapi.Query(description="Words of the title, a name, the year or an identifier")] = "",
    new: Annotated[bool, fastapi.Query(description="Only the works that the last added exports brought")] = False,
) -> RowFilter:
    return RowFilter(status, q, new)


def _token(request: Request, token: Annotated[str, fastapi.Form()] = "") -> None:
    _site(request).access.check_token(token)


def inputs_of(uploads: Iterable[object]) -> list[Input]:
    """A form sends an empty part when no file was chosen."""
    return [Input(one.filename, one.file.read()) for one in uploads if isinstance(one, UploadFile) and one.filename]


def found(value: _T | None, what: str) -> _T:
    if value is None:
        raise HTTPException(404, f"There is no such {what}.")
    return value


ThisSite = Annotated[Site, Depends(_site)]
ThisList = Annotated[ServedList, Depends(_list)]
Filter = Annotated[RowFilter, Depends(_filter)]
WITH_TOKEN = Depends(_token)
"""For a form. The guard checks the API's token."""
Library = Annotated[Database, Depends(_library)]
Typed = Annotated[SearchQuery, Depends(_query)]
Id = Annotated[int, fastapi.Path(ge=0, le=10**15)]
Offset = Annotated[int, fastapi.Query(ge=0, le=10**15)]
