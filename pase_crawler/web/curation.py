"""Correcting the library: the REST calls, and the pages whose forms make them."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Form, Request, Response
from fastapi.responses import RedirectResponse
from pydantic import Field

from pase_crawler.errors import InputError
from pase_crawler.extraction.kind import Kind
from pase_crawler.library import curating
from pase_crawler.library.curating.fields import as_typed
from pase_crawler.library.model import VENUE_TYPES, SearchQuery, ShownDecision
from pase_crawler.library.reading import search
from pase_crawler.library.storage import persons, records
from pase_crawler.web.api import STARTS_WORK, Limit, new_router
from pase_crawler.web.pages import PAGE_SIZE, LargeForm, Page
from pase_crawler.web.rendering import render
from pase_crawler.web.site import WITH_TOKEN, Id, Library, Offset, ThisSite, found

api = new_router()
pages = APIRouter(include_in_schema=False)
forms = APIRouter(include_in_schema=False, dependencies=[WITH_TOKEN])
Number = Annotated[int, Field(ge=1, le=10**15)]
_CANDIDATES = 8


@dataclass
class Other:
    other: Number


@dataclass
class Leaving:
    """One of the two: a version's `document`, or the work `citing` whose reference means another work."""

    document: Number | None = None
    citing: Number | None = None


@dataclass
class Papers:
    works: Annotated[list[Number], Field(max_length=10_000)]


@dataclass
class Reason:
    reason: str = ""


@api.post("/records/{work}/edit", **STARTS_WORK)
def edit(work: Id, fields: dict[str, str | int | list[str] | None], site: ThisSite) -> ShownDecision:
    """Set fields, such as {"year": 2013, "authors": ["Ada Example"]}. Null clears one. An edit wins over all else."""
    typed = {name: "; ".join(value) if isinstance(value, list) else str(value or "") for name, value in fields.items()}
    with site.writing() as database:
        return curating.edit(database, work, typed).shown


@api.post("/records/{work}/merge", **STARTS_WORK)
def merge(work: Id, chosen: Other, site: ThisSite) -> ShownDecision:
    """Make one work of this and the `other`."""
    with site.writing() as database:
        return curating.merge(database, work, chosen.other).shown


@api.post("/records/{work}/split", **STARTS_WORK)
def split(work: Id, leaving: Leaving, site: ThisSite) -> ShownDecision:
    """Make a work of its own of one version, or of a reference."""
    with site.writing() as database:
        return curating.split(database, work, leaving.document, leaving.citing).shown


@api.post("/records/{work}/withdraw", **STARTS_WORK)
def withdraw(work: Id, site: ThisSite, given: Reason | None = None) -> ShownDecision:
    """Stop serving the paper's text and files. OAI-PMH then calls it deleted."""
    with site.writing() as database:
        return curating.withdraw(database, work, given.reason if given else "").shown


@api.post("/authors/{person}/merge", **STARTS_WORK)
def merge_persons(person: Id, chosen: Other, site: ThisSite) -> ShownDecision:
    """Merge the `other` person into this one."""
    with site.writing() as database:
        return curating.merge_persons(database, person, chosen.other).shown


@api.post("/authors/{person}/split", **STARTS_WORK)
def split_person(person: Id, papers: Papers, site: ThisSite) -> ShownDecision:
    """Give these `works` to a namesake."""
    with site.writing() as database:
        return curating.split_person(database, person, papers.works).shown


@api.get("/decisions", **STARTS_WORK)
def list_decisions(
    site: ThisSite, database: Library, request: Request, limit: Limit = 50, offset: Offset = 0
) -> list[ShownDecision]:
    """The decisions, newest first. It needs the token, as a reason may be private."""
    site.access.check_bearer(request)
    return [each.shown for each in curating.history(database)[offset : offset + limit]]


@api.post("/decisions/{decision}/undo", **STARTS_WORK)
def undo(decision: Id, site: ThisSite) -> ShownDecision:
    """Take a decision back."""
    with site.writing() as database:
        return curating.undo(database, decision).shown


@pages.get("/papers/{work}/correct")
def correct_paper(work: Id, site: ThisSite, database: Library, q: str = "") -> Response:
    record = found(records.record(database, work), "paper")
    if record.withdrawn or record.id != work:
        return RedirectResponse(f"/papers/{record.id}", 303)
    if q.strip().isdecimal() and len(q) < 16:
        alike = records.works(database, [int(q)])
    else:
        words = q.strip() or record.title or ""
        hits = search.search(database, SearchQuery(words), _CANDIDATES).hits if words else []
        alike = [*hits, *(records.missing(database, _CANDIDATES, words=words) if q.strip() else ())]
    return render(
        "correct_paper",
        work=record,
        typed=as_typed(record),
        choices={"venue_type": ["", *VENUE_TYPES], "kind": list(Kind)},
        q=q,
        alike=list({each.id: each for each in alike if each.id != work and not each.withdrawn}.values()),
        citing=records.cited_by(database, work, PAGE_SIZE),
        needs_token=bool(site.access.token),
    )


@pages.get("/authors/{person}/correct")
def correct_author(person: Id, site: ThisSite, database: Library, q: str = "") -> Response:
    author = found(persons.author(database, person), "author")
    named = persons.persons_named(database, q.strip() or author.person.family)
    alike = [(each, count) for each, count in named if each.id != author.person.id]
    return render("correct_author", author=author, alike=alike, q=q, needs_token=bool(site.access.token))


@pages.get("/decisions")
def decisions_page(site: ThisSite, database: Library, page: Page = 1) -> Response:
    made = curating.history(database)[(page - 1) * PAGE_SIZE :]
    return render(
        "decisions",
        decisions=[each.shown for each in made[:PAGE_SIZE]],
        page=page,
        has_more=len(made) > PAGE_SIZE,
        needs_token=bool(site.access.token),
    )


def _to(path: str) -> Response:
    return RedirectResponse(path, 303)


@pages.post("/papers/{work}/edit")
def edit_form(work: Id, site: ThisSite, form: LargeForm) -> Response:
    """Only what differs from the form as it was shown is an edit; the rest still follows the claims."""
    site.access.check_token(str(form.get("token", "")))
    names = (name for name in form if f"was-{name}" in form)
    changed = {name: str(form[name]) for name in names if str(form[name]).split() != str(form[f"was-{name}"]).split()}
    edit(work, {**changed}, site)
    return _to(f"/papers/{work}")


@forms.post("/papers/{work}/merge")
def merge_form(work: Id, site: ThisSite, other: Annotated[Number | None, Form()] = None) -> Response:
    merge(work, Other(_chosen(other)), site)
    return _to(f"/papers/{work}")


@forms.post("/papers/{work}/split")
def split_form(
    work: Id, site: ThisSite, leaving: Annotated[str, Form(pattern=r"^((document|citing) [1-9][0-9]{0,14})?$")] = ""
) -> Response:
    what, _, number = leaving.partition(" ")
    split(work, Leaving(**{what: _chosen(int(number or 0))}), site)
    return _to(f"/papers/{work}")


@forms.post("/papers/{work}/withdraw")
def withdraw_form(work: Id, site: ThisSite, reason: Annotated[str, Form()] = "") -> Response:
    withdraw(work, site, Reason(reason))
    return _to("/decisions")


@forms.post("/authors/{person}/merge")
def merge_persons_form(person: Id, site: ThisSite, other: Annotated[Number | None, Form()] = None) -> Response:
    merge_persons(person, Other(_chosen(other)), site)
    return _to(f"/authors/{person}")


@forms.post("/authors/{person}/split")
def split_person_form(person: Id, site: ThisSite, work: Annotated[list[Number] | None, Form()] = None) -> Response:
    split_person(person, Papers(work or []), site)
    return _to(f"/authors/{person}")


@forms.post("/decisions/undo")
def undo_form(site: ThisSite, decision: Annotated[Number | None, Form()] = None) -> Response:
    undo(_chosen(decision), site)
    return _to("/decisions")


def _chosen(number: int | None) -> int:
    if not number:
        raise InputError("Choose one from the list first.")
    return number
