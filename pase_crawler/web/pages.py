"""The pages."""

import json
from dataclasses import asdict
from typing import Annotated

from fastapi import APIRouter, Form, Query, Request, Response, UploadFile
from fastapi.responses import RedirectResponse
from pydantic import Field

from pase_crawler.errors import InputError
from pase_crawler.library import persons, records, search
from pase_crawler.reporting.inputs import Input
from pase_crawler.web.progress import progress
from pase_crawler.web.rendering import render
from pase_crawler.web.site import Id, Library, ThisSite, Typed, found

router = APIRouter(include_in_schema=False)
PAGE_SIZE = 20
Page = Annotated[int, Query(ge=1, le=10**9)]
Text = Annotated[str, Form()]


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
        within=search.WITHIN,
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
    return render("experts", topic=q, experts=persons.experts(database, q), named=persons.persons_named(database, q))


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
    token: Text = "",
) -> Response:
    site.access.check_token(token)
    wanted = [each.citation for each in records.works(database, work or ()) if each.can_be_sought]
    if not wanted:
        raise InputError("Tick the works to look for.")
    text = "".join(json.dumps({"id": citation.id} | citation.description()) + "\n" for citation in wanted)
    started = site.searches.start(Input("missing-works.jsonl", text.encode()))
    return RedirectResponse(f"/find/{started.id}", 303)


@router.get("/find")
def find_page(site: ThisSite) -> Response:
    """On a public server, a search is shown only to those who have its address."""
    earlier = [] if site.access.is_public else site.searches.all()[:PAGE_SIZE]
    return render("find", searches=earlier, needs_token=bool(site.access.token))


@router.post("/find")
def start_finding(
    site: ThisSite, citations: Text = "", seeds: Text = "", token: Text = "", file: UploadFile | None = None
) -> Response:
    site.access.check_token(token)
    has_file = bool(file and file.filename)
    if has_file == bool(citations.strip()):
        raise InputError(f"Paste citations or choose a file{', not both' * has_file}.")
    with site.upload_slot():
        pasted = Input("pasted.txt", citations.encode(errors="replace"))
        source = Input(file.filename, file.file.read()) if file and file.filename else pasted
        started = site.searches.start(source, [seed.strip(",") for seed in seeds.split()])
    return RedirectResponse(f"/find/{started.id}", 303)


@router.get("/find/{key}")
def finding_page(key: str, site: ThisSite) -> Response:
    known = found(site.searches.get(key), "search")
    with site.reading() as database:
        return render("finding", search=progress(site.searches, known, database))


@router.get("/api")
def api_page(request: Request) -> Response:
    return render("api", paths=request.app.openapi()["paths"], base=str(request.base_url))
