"""The pages that check references, and that snowball."""

from collections import Counter
from itertools import accumulate
from typing import Annotated, get_args

from fastapi import APIRouter, Form, Response
from fastapi.responses import RedirectResponse
from starlette.datastructures import FormData

from pase_crawler.collection.inputs import Input
from pase_crawler.errors import InputError
from pase_crawler.service.candidates import how_reached
from pase_crawler.service.check_jobs import Direction, start_check, start_check_of_list, start_snowball
from pase_crawler.service.check_results import LABELS, Outcome, counts
from pase_crawler.service.jobs import Job
from pase_crawler.web.check_api import MinSeeds, ThisCheck, ThisJob, ThisSnowball
from pase_crawler.web.list_pages import ROWS_ON_A_PAGE
from pase_crawler.web.pages import LargeForm, Page
from pase_crawler.web.rendering import render
from pase_crawler.web.site import WITH_TOKEN, Site, ThisList, ThisSite, inputs_of

router = APIRouter(include_in_schema=False)
_THRESHOLDS = 6


def _start_page(command: str, site: Site, page: int) -> Response:
    """On a public server, a job is shown only to those who have its address."""
    jobs = [] if site.access.is_public else [job for job in site.searches.jobs.all() if job.command == command]
    shown, has_more = jobs[_rows(page)], len(jobs) > page * ROWS_ON_A_PAGE
    return render("start_job", command=command, jobs=shown, page=page, has_more=has_more, access=site.access)


def _rows(page: int) -> slice:
    return slice((page - 1) * ROWS_ON_A_PAGE, page * ROWS_ON_A_PAGE)


def _given(site: Site, form: FormData) -> Input:
    site.access.check_token(str(form.get("token", "")))
    text = str(form.get("citations", ""))
    pasted = [Input("Pasted references", text.encode(errors="replace"))] if text.strip() else []
    if len(sources := inputs_of(form.getlist("file")) + pasted) != 1:
        raise InputError(f"Paste references or choose one file{', but not both' if sources else ''}.")
    return sources[0]


def _to(job: Job) -> Response:
    return RedirectResponse(f"/{job.command}/{job.id}", 303)


@router.get("/check")
def check_form(site: ThisSite, page: Page = 1) -> Response:
    return _start_page("check", site, page)


@router.post("/check")
def check(site: ThisSite, form: LargeForm) -> Response:
    with site.upload_slot():
        return _to(start_check(site.searches.jobs, _given(site, form)))


@router.post("/find/{key}/check", dependencies=[WITH_TOKEN])
def check_list(served: ThisList, site: ThisSite) -> Response:
    with site.upload_slot():
        return _to(start_check_of_list(site.searches.jobs, served))


@router.get("/check/{key}")
def check_page(served: ThisCheck, site: ThisSite, status: Outcome | None = None, page: Page = 1) -> Response:
    matching = served.matching(status)
    return render(
        "check",
        job=served.job,
        is_stopping=site.searches.jobs.is_stopping(served.job.id),
        counts=counts(served.results),
        changed=sum(bool(each["corrections"]) for each in served.results),
        labels=LABELS,
        status=status,
        rows=matching[_rows(page)],
        page=page,
        has_more=len(matching) > page * ROWS_ON_A_PAGE,
        access=site.access,
    )


@router.get("/snowball")
def snowball_form(site: ThisSite, page: Page = 1) -> Response:
    return _start_page("snowball", site, page)


@router.post("/snowball")
def snowball(site: ThisSite, form: LargeForm) -> Response:
    with site.upload_slot():
        seeds = _given(site, form)
        if not (known := [each for each in get_args(Direction) if each == form.get("direction", "both")]):
            raise InputError("The direction is both, backward or forward.")
        return _to(start_snowball(site.searches.jobs, seeds, known[0]))


@router.post("/find/{key}/snowball", dependencies=[WITH_TOKEN])
def snowball_list(served: ThisList, site: ThisSite, direction: Annotated[Direction, Form()] = "both") -> Response:
    return _to(start_snowball(site.searches.jobs, served, direction))


@router.get("/snowball/{key}")
def snowball_page(served: ThisSnowball, site: ThisSite, min_seeds: MinSeeds = 1, page: Page = 1) -> Response:
    matching = served.matching(min_seeds)
    # The works come with the most seeds first.
    exactly = Counter(each["seeds"] for each in served.candidates)
    at_least = sorted(zip(exactly, accumulate(exactly.values()), strict=True))
    return render(
        "snowball",
        job=served.job,
        is_stopping=site.searches.jobs.is_stopping(served.job.id),
        notes=served.notes,
        total=len(served.candidates),
        thresholds=at_least[:_THRESHOLDS],
        min_seeds=min_seeds,
        matches=len(matching),
        rows=[(number, each, how_reached(each)) for number, each in list(enumerate(matching, 1))[_rows(page)]],
        page=page,
        has_more=len(matching) > page * ROWS_ON_A_PAGE,
        access=site.access,
    )


@router.post("/snowball/{key}/find", dependencies=[WITH_TOKEN])
def find(served: ThisSnowball, site: ThisSite, min_seeds: Annotated[int, Form(ge=1)] = 1) -> Response:
    with site.upload_slot():
        return RedirectResponse(f"/find/{served.find(min_seeds).id}", 303)


@router.post("/jobs/{key}/stop", dependencies=[WITH_TOKEN])
def stop(job: ThisJob, site: ThisSite) -> Response:
    site.searches.jobs.stop(job.id)
    return _to(job)


@router.post("/jobs/{key}/retry", dependencies=[WITH_TOKEN])
def retry(job: ThisJob, site: ThisSite) -> Response:
    site.searches.jobs.again(job.id)
    return _to(job)
