"""The REST API. FastAPI makes the OpenAPI description from these signatures and docstrings."""

import logging
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import quote

from fastapi import APIRouter, Depends, Form, HTTPException, Query, Response, UploadFile, params
from fastapi.responses import StreamingResponse
from fastapi.security import HTTPBearer
from pydantic import Field
from starlette.types import Send

from pase_crawler.collection.inputs import Input
from pase_crawler.library.model import Author, Citing, Expert, Hits, Mode, Record, Similar, Work
from pase_crawler.library.reading import search
from pase_crawler.library.reading.experts import experts as find_experts
from pase_crawler.library.reading.export import FORMATS, export, file_name
from pase_crawler.library.semantic.neighbours import similar
from pase_crawler.library.storage import persons, records
from pase_crawler.library.text import storable
from pase_crawler.locating import as_json_lines
from pase_crawler.service.missing import LastTry, find_missing, last_tries
from pase_crawler.service.searches import MAX_CITATIONS, Search, check_size
from pase_crawler.web.guard import MAX_BODY_BYTES
from pase_crawler.web.progress import Progress, progress
from pase_crawler.web.site import Id, Library, Offset, Site, ThisList, ThisSite, Typed, found

logger = logging.getLogger(__name__)
Limit = Annotated[int, Query(ge=1, le=200)]
Version = Annotated[int | None, Query(ge=0, le=10**15, description="The document whose parts and references are given")]
WITHDRAWN = "The paper has been withdrawn from this library."
_EXPORTED_AHEAD = 20
_Format = Literal["bibtex", "ris", "csl-json", "jsonl", "markdown", "text", "tei", "parquet"]


@dataclass
class Error:
    detail: str


@dataclass
class Wanted:
    """`citations` is the text of a citation file, or a list of titles, DOIs, arXiv ids, URLs and references."""

    citations: str | list[str]
    seeds: list[str] = field(default_factory=list)
    name: str = ""


@dataclass
class WantedWorks:
    works: list[Annotated[int, Field(ge=0, le=10**15)]]


@dataclass(frozen=True, kw_only=True)
class MissingWork(Work):
    last_try: LastTry | None


class _Export(StreamingResponse):
    async def stream_response(self, send: Send) -> None:
        """After an error the reply is left unfinished, so that no client takes it for whole."""
        try:
            await super().stream_response(send)
        except HTTPException as error:
            logger.error("An export broke off. %s", error.detail)


def _errors(descriptions: dict[int, str]) -> dict[int | str, dict[str, Any]]:
    return {status: {"model": Error, "description": text} for status, text in descriptions.items()}


def new_router(*dependencies: params.Depends) -> APIRouter:
    errors = _errors({400: "Bad input", 403: "A foreign Host or origin", 404: "Not found", 422: "A bad parameter"})
    return APIRouter(
        prefix="/api", generate_unique_id_function=lambda route: route.name, dependencies=dependencies, responses=errors
    )


router = new_router()
STARTS_WORK: dict[str, Any] = {
    # The guard checks the token, before the body is read. This only describes it.
    "dependencies": [Depends(HTTPBearer(auto_error=False, description="Needed if the server has a token."))],
    "responses": _errors(
        {
            401: "The token is missing or wrong",
            413: f"Over {MAX_BODY_BYTES // 1024**2} MiB, or over {MAX_CITATIONS:,} citations",
            429: "The queue is full",
        }
    ),
}


@router.post("/locate", status_code=202, **STARTS_WORK)
def locate(wanted: Wanted, site: ThisSite, response: Response) -> Search:
    """Start a search for open copies, which are added to the library. Follow it at the reply's `Location`."""
    with site.upload_slot():
        return accepted_search(site.searches.start([as_input(wanted.citations)], wanted.seeds, wanted.name), response)


@router.post("/locate/file", status_code=202, **STARTS_WORK)
def locate_file(
    file: list[UploadFile],
    site: ThisSite,
    response: Response,
    seeds: Annotated[list[str] | None, Form()] = None,
    name: Annotated[str, Form()] = "",
) -> Search:
    """The same for an uploaded citation file, for several exports as one list, or for the references of a PDF."""
    with site.upload_slot():
        sources = [Input(one.filename or "", one.file.read()) for one in file]
        return accepted_search(site.searches.start(sources, seeds or (), name), response)


def as_input(citations: str | list[str]) -> Input:
    if isinstance(citations, list):
        # Before each is parsed, which is slow.
        check_size(len(citations), 0)
        citations = as_json_lines(citations)
    return Input("citations.txt", citations.encode(errors="replace"))


def accepted_search(started: Search, response: Response) -> Search:
    response.headers["Location"] = f"/api/locate/{started.id}"
    return started


@router.get("/locate/{key}")
def locate_results(served: ThisList, site: ThisSite) -> Progress:
    """The search's state, and its results so far."""
    # Read after the state, so that a search that is done has all its papers.
    with site.reading() as database:
        return progress(served, database)


@router.post("/extract", **STARTS_WORK)
def extract(file: UploadFile, site: ThisSite) -> dict[str, Any]:
    """What `pase extract` gives for the uploaded document, which is not kept. `error` says why one gave nothing."""
    with site.upload_slot(), tempfile.TemporaryDirectory(prefix="pase-") as scratch:
        (path := Path(scratch, "upload")).write_bytes(file.file.read())
        result = site.extractor.pool.run(partial(site.extractor.extract_file, path)).result()
    return dict(storable(result | {"file": file.filename}))


@router.get("/search")
def search_library(query: Typed, database: Library, limit: Limit = 20, offset: Offset = 0) -> Hits:
    """Ranked full-text search. Without words, the newest additions."""
    return search.search(database, query, limit, offset)


@router.get("/records")
def list_records(database: Library, after: Offset = 0, limit: Limit = 50) -> list[Work]:
    """The papers in order of their ids. For the next page, give the last id as `after`."""
    return records.works(database, records.work_ids(database, held_only=True, after=after, limit=limit))


@router.get("/records/{work}", responses=_errors({410: "Withdrawn"}))
def get_record(work: Id, database: Library, version: Version = None) -> Record:
    """A work with its versions, references and parts. The id of a merged work gives its successor."""
    record = found(records.record(database, work, version), "record")
    if record.withdrawn:
        raise HTTPException(410, WITHDRAWN)
    return replace(record, versions=[replace(each, file=f"/documents/{each.id}") for each in record.versions])


@router.get("/records/{work}/cited-by")
def cited_by(work: Id, database: Library, limit: Limit = 50, offset: Offset = 0) -> list[Citing]:
    """The papers that cite the work, with the sentences in which they do."""
    return records.cited_by(database, found(records.record(database, work), "record").id, limit, offset)


@router.get("/records/{work}/similar")
def similar_papers(work: Id, database: Library, limit: Limit = 10) -> list[Similar]:
    """The papers that are nearest to the work in meaning."""
    return similar(database, found(records.record(database, work), "record"), limit)


@router.get("/authors/{person}")
def get_author(person: Id, database: Library) -> Author:
    """A person's papers and co-authors, and the others of that surname and initial."""
    return found(persons.author(database, person), "author")


@router.get("/experts")
def experts(q: str, database: Library, limit: Limit = 20, mode: Mode | None = None) -> list[Expert]:
    """The authors who best match a topic. Without a `mode`, it is hybrid if the library can be searched by meaning."""
    return find_experts(database, q, limit, mode)


@router.get("/missing")
def missing(
    site: ThisSite, database: Library, response: Response, limit: Limit = 50, offset: Offset = 0, q: str = ""
) -> list[MissingWork]:
    """The most cited works that the library lacks, with all the words of `q`. `X-Total-Count` counts them."""
    response.headers["X-Total-Count"] = str(records.count_missing(database, q)[0])
    return with_last_tries(site, records.missing(database, limit, offset, q))


def with_last_tries(site: Site, works: list[Work]) -> list[MissingWork]:
    tries = last_tries(site.searches, works, names_searches=not site.access.is_public)
    return [MissingWork(**vars(work), last_try=tries.get(work.id)) for work in works]


@router.post("/missing", status_code=202, **STARTS_WORK)
def locate_missing(wanted: WantedWorks, site: ThisSite, database: Library, response: Response) -> Search:
    """Start a search for these missing `works`. The references to each move to the copy that is found."""
    check_size(len(wanted.works), 0)
    return accepted_search(find_missing(site.searches, records.works(database, wanted.works)), response)


@router.get(
    "/export",
    response_class=StreamingResponse,
    responses={200: {"content": {each.media_type.partition(";")[0]: {} for each in FORMATS.values()}}},
)
def export_records(
    query: Typed,
    site: ThisSite,
    database: Library,
    form: Annotated[_Format, Query(alias="format")] = "bibtex",
    work: Annotated[int | None, Query(ge=0, le=10**15, description="Only this work")] = None,
) -> StreamingResponse:
    """One work, those that match a search, or all. `jsonl` is the whole dump; the last four formats have the texts."""
    if work is None:
        works = search.matching_works(database, query, with_missing=form == "jsonl")
        name = f'filename="library.{FORMATS[form].extension}"'
    else:
        record = found(records.record(database, work), "record")
        works, name = [record.id], f"filename*=utf-8''{quote(file_name(record, form))}"

    def parts() -> Iterator[bytes]:
        with site.reading() as own:
            yield from export(own, works, form, single=work is not None)

    # Once the reply has begun, its status cannot tell of a damaged library.
    rest = parts()
    # A part of a Parquet file holds many papers.
    first = list(islice(rest, 1 if form == "parquet" else _EXPORTED_AHEAD))
    return _Export(chain(first, rest), 200, {"Content-Disposition": f"attachment; {name}"}, FORMATS[form].media_type)
