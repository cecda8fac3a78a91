"""The pages."""

import json
from collections.abc import AsyncIterator
from dataclasses import asdict
from typing import Annotated

from fastapi import APIRouter, Depends, Form, Query, Request, Response
from fastapi.responses import RedirectResponse
from pydantic import Field
from starlette.datastructures import FormData, UploadFile

from pase_crawler.collection.inputs import Input
from pase_crawler.errors import InputError
from pase_crawler.library.model import WITHIN
from pase_crawler.library.offers import FROM_REFERENCES
from pase_crawler.library.reading import search
from pase_crawler.library.storage import persons, records
from pase_crawler.web.guard import MAX_BODY_BYTES
from pase_crawler.web.progress import progress
from pase_crawler.web.rendering import render
from pase_crawler.web.site import Id, Library, ThisSite, Typed, found

router = APIRouter(include_in_schema=False)
PAGE_SIZE = 20
Page = Annotated[int, Query(ge=1, le=10**9)]


@router.get("/")
def search_page(query: Typed, database: Library, page: Page = 1) -> Response:
    typed = {"q": query.text} | {name: value for name, value in asdict(query).items() if name != "text"}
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
def paper_page(work: Id, site: ThisSite, database: Library, page: Page = 1) -> Response:
    record = found(records.record(database, work), "paper")
    if record.id != work:
        return RedirectResponse(f"/papers/{record.id}", 301)
    citing = records.cited_by(database, work, PAGE_SIZE, (page - 1) * PAGE_SIZE)
    has_more = record.cited_by > page * PAGE_SIZE
    return render(
        "paper", work=record, citing=citing, page=page, has_more=has_more, needs_token=bool(site.access.token)
    )


@router.get("/authors")
def experts_page(database: Library, q: str = "") -> Response:
    return render("experts", topic=q, experts=search.experts(database, q), named=persons.persons_named(database, q))


@router.get("/authors/{person}")
def author_page(person: Id, database: Library) -> Response:
    return render("author", author=found(persons.author(database, person), "author"))


@router.get("/missing")
def missing_page(site: ThisSite, database: Library, page: Page = 1) -> Response:
    works = records.missing(database, PAGE_SIZE + 1, (page - 1) * PAGE_SIZE)
    return render(
        "missing",
        works=works[:PAGE_SIZE],
        page=page,
        has_more=len(works) > PAGE_SIZE,
        needs_token=bool(site.access.token),
    )


@router.post("/missing")
def find_missing(
    site: ThisSite,
    database: Library,
    work: Annotated[list[Annotated[int, Field(ge=0, le=10**15)]] | None, Form()] = None,
    token: Annotated[str, Form()] = "",
) -> Response:
    site.access.check_token(token)
    wanted = [each.citation for each in records.works(database, work or ()) if each.can_be_sought]
    if not wanted:
        raise InputError("Tick the works to look for.")
    text = "".join(
        json.dumps({"id": FROM_REFERENCES + citation.id} | citation.description()) + "\n" for citation in wanted
    )
    started = site.searches.start(Input("missing-works.jsonl", text.encode()))
    return RedirectResponse(f"/find/{started.id}", 303)


@router.get("/find")
def find_page(site: ThisSite) -> Response:
    """On a public server, a search is shown only to those who have its address."""
    earlier = [] if site.access.is_public else site.searches.all()[:PAGE_SIZE]
    return render("find", searches=earlier, needs_token=bool(site.access.token))


async def _large_form(request: Request) -> AsyncIterator[FormData]:
    """FastAPI's own reading of a form stops at 1 MiB a field, which a pasted bibliography can pass."""
    async with request.form(max_part_size=MAX_BODY_BYTES) as form:
        yield form


@router.post("/find")
def start_finding(site: ThisSite, form: Annotated[FormData, Depends(_large_form)]) -> Response:
    citations, seeds, token = (str(form.get(name, "")) for name in ("citations", "seeds", "token"))
    site.access.check_token(token)
    with site.upload_slot():
        sources = [Input("pasted.txt", citations.encode(errors="replace"))] if citations.strip() else []
        if isinstance(file := form.get("file"), UploadFile) and file.filename:
            sources.append(Input(file.filename, file.file.read()))
        if len(sources) != 1:
            raise InputError("Either paste citations or choose a file.")
        started = site.searches.start(sources[0], [seed.strip(",") for seed in seeds.split()])
    return RedirectResponse(f"/find/{started.id}", 303)


@router.get("/find/{key}")
def finding_page(key: str, site: ThisSite) -> Response:
    known = found(site.searches.get(key), "search")
    with site.reading() as database:
        return render("finding", search=progress(site.searches, known, database))


@router.get("/api")
def api_page(request: Request) -> Response:
    return render("api", paths=request.app.openapi()["paths"], base=str(request.base_url))
