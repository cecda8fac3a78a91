"""The library's pages: search, papers, authors and missing works."""

from collections.abc import AsyncIterator
from dataclasses import asdict
from typing import Annotated

from fastapi import APIRouter, Depends, Form, HTTPException, Query, Request, Response
from fastapi.responses import RedirectResponse
from pydantic import Field
from starlette.datastructures import FormData

from pase_crawler.errors import InputError
from pase_crawler.library.model import WITHIN
from pase_crawler.library.reading import search
from pase_crawler.library.reading.collaborators import collaborators
from pase_crawler.library.reading.experts import experts
from pase_crawler.library.semantic import UnavailableError
from pase_crawler.library.semantic.neighbours import similar
from pase_crawler.library.storage import persons, records
from pase_crawler.service.missing import find_missing
from pase_crawler.service.searches import MAX_CITATIONS
from pase_crawler.web import api
from pase_crawler.web.guard import MAX_BODY_BYTES
from pase_crawler.web.rendering import render
from pase_crawler.web.site import WITH_TOKEN, Id, Library, ThisSite, Typed, found

router = APIRouter(include_in_schema=False)
PAGE_SIZE = 20
_COLLABORATORS = 5
_SIMILAR_PAPERS = 5
Page = Annotated[int, Query(ge=1, le=10**9)]


async def _large_form(request: Request) -> AsyncIterator[FormData]:
    """FastAPI's own reading of a form stops at 1 MiB a field, which a pasted bibliography can pass."""
    async with request.form(max_part_size=MAX_BODY_BYTES) as form:
        yield form


LargeForm = Annotated[FormData, Depends(_large_form)]


@router.get("/")
def search_page(query: Typed, database: Library, page: Page = 1) -> Response:
    typed = {"q": query.text} | {name: value for name, value in asdict(query).items() if name != "text"}
    typed["mode"] = "" if query.mode == "keyword" else query.mode
    try:
        hits, problem = search.search(database, query, PAGE_SIZE, (page - 1) * PAGE_SIZE), None
    except InputError as error:
        hits, problem = None, str(error)
    counts = None if any(typed.values()) else records.counts(database)
    has_more = hits and hits.total > page * PAGE_SIZE
    return render(
        "search",
        typed=typed,
        found=hits,
        problem=problem,
        counts=counts,
        page=page,
        has_more=has_more,
        within=WITHIN,
    )


@router.get("/papers/{work}")
def paper_page(work: Id, site: ThisSite, database: Library, page: Page = 1, version: api.Version = None) -> Response:
    record = found(records.record(database, work, version), "paper")
    # A merge can be undone, so the redirect must not be cached.
    if record.id != work:
        return RedirectResponse(f"/papers/{record.id}", 301, {"Cache-Control": "no-store"})
    if record.withdrawn:
        raise HTTPException(410, api.WITHDRAWN)
    shown = next((each for each in record.versions if each.id == version), next(iter(record.versions), None))
    citing = records.cited_by(database, work, PAGE_SIZE, (page - 1) * PAGE_SIZE)
    has_more = record.cited_by > page * PAGE_SIZE
    try:
        alike, why_none = similar(database, record, _SIMILAR_PAPERS), None
    except UnavailableError as error:
        alike, why_none = [], str(error)
    return render(
        "paper",
        similar=alike,
        why_no_similar=why_none,
        work=record,
        shown=shown,
        citing=citing,
        page=page,
        has_more=has_more,
        needs_token=bool(site.access.token),
    )


@router.get("/authors")
def experts_page(database: Library, q: str = "") -> Response:
    return render("experts", topic=q, experts=experts(database, q), named=persons.persons_named(database, q))


@router.get("/authors/{person}")
def author_page(person: Id, database: Library) -> Response:
    author = found(persons.author(database, person), "author")
    return render("author", author=author, collaborators=collaborators(database, author.person.id, _COLLABORATORS))


@router.get("/missing")
def missing_page(site: ThisSite, database: Library, page: Page = 1, q: str = "", unticked: bool = False) -> Response:
    total, citations = records.count_missing(database, q)
    return render(
        "missing",
        works=api.with_last_tries(site, records.missing(database, PAGE_SIZE, (page - 1) * PAGE_SIZE, q)),
        total=total,
        citations=citations,
        most=MAX_CITATIONS,
        q=q,
        unticked=unticked,
        page=page,
        has_more=total > page * PAGE_SIZE,
        needs_token=bool(site.access.token),
    )


@router.post("/missing", dependencies=[WITH_TOKEN])
def start_finding_missing(
    site: ThisSite,
    database: Library,
    work: Annotated[list[Annotated[int, Field(ge=0, le=10**15)]] | None, Form()] = None,
    every: Annotated[bool, Form()] = False,
    q: Annotated[str, Form()] = "",
) -> Response:
    works = records.missing(database, MAX_CITATIONS, words=q) if every else records.works(database, work or ())
    return RedirectResponse(f"/find/{find_missing(site.searches, works).id}", 303)


@router.get("/api")
def api_page(request: Request) -> Response:
    return render("api", paths=request.app.openapi()["paths"], base=str(request.base_url))
