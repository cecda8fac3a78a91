"""The REST calls that check references, and that snowball."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal
from urllib.parse import quote

from fastapi import Depends, Form, Query, Response, UploadFile

from pase_crawler.collection.inputs import Input
from pase_crawler.service.check_jobs import (
    Direction,
    ServedCheck,
    ServedSnowball,
    start_check,
    start_check_of_list,
    start_snowball,
)
from pase_crawler.service.check_results import Outcome, counts
from pase_crawler.service.jobs import Job
from pase_crawler.service.queue import State
from pase_crawler.service.searches import Search
from pase_crawler.web.api import STARTS_WORK, accepted_search, as_input, new_router
from pase_crawler.web.site import Offset, ThisList, ThisSite, found

router = new_router()
Limit = Annotated[int, Query(ge=1, le=1000)]
MinSeeds = Annotated[int, Query(ge=1, description="Only the works that so many seeds lead to")]


@dataclass
class References:
    """`citations` is the text of a citation file, or a list of titles, DOIs and references."""

    citations: str | list[str]


@dataclass
class Seeds(References):
    direction: Direction = "both"


@dataclass(frozen=True)
class Begun:
    """`command` is check or snowball."""

    id: str
    command: str
    name: str
    created: str
    state: State
    problem: str | None


@dataclass(frozen=True)
class CheckProgress(Begun):
    """`counts` are of the references that have been checked so far, out of `total`."""

    total: int
    counts: dict[str, int]
    results: list[dict[str, Any]]


@dataclass(frozen=True)
class SnowballProgress(Begun):
    """The `works` come at the end. `total` is how many pass the filter, and `notes` say what was left out."""

    total: int
    notes: list[str]
    works: list[dict[str, Any]]


def _job(site: ThisSite, key: str) -> Job:
    return found(site.searches.jobs.get(key), "check or snowball")


ThisJob = Annotated[Job, Depends(_job)]


def _check(site: ThisSite, job: ThisJob) -> ServedCheck:
    return ServedCheck(site.searches.jobs, found(job if job.command == "check" else None, "check"))


def _snowball(site: ThisSite, job: ThisJob) -> ServedSnowball:
    return ServedSnowball(site.searches, found(job if job.command == "snowball" else None, "snowball"))


ThisCheck = Annotated[ServedCheck, Depends(_check)]
ThisSnowball = Annotated[ServedSnowball, Depends(_snowball)]


def _begun(job: Job) -> Begun:
    return Begun(job.id, job.command, job.name, job.created, job.state, job.problem)


def _accepted(job: Job, response: Response) -> Begun:
    response.headers["Location"] = f"/api/{job.command}/{job.id}"
    return _begun(job)


def _uploaded(file: UploadFile) -> Input:
    return Input(file.filename or "citations.txt", file.file.read())


def _attachment(data: bytes, name: str) -> Response:
    headers = {"Content-Disposition": f"attachment; filename*=utf-8''{quote(name)}"}
    return Response(data, media_type="application/octet-stream", headers=headers)


@router.post("/check", status_code=202, **STARTS_WORK)
def check(wanted: References, site: ThisSite, response: Response) -> Begun:
    """Check each reference against the indexes. Follow it at the reply's `Location`."""
    with site.upload_slot():
        return _accepted(start_check(site.searches.jobs, as_input(wanted.citations)), response)


@router.post("/check/file", status_code=202, **STARTS_WORK)
def check_file(file: UploadFile, site: ThisSite, response: Response) -> Begun:
    """The same for an uploaded bibliography or draft."""
    with site.upload_slot():
        return _accepted(start_check(site.searches.jobs, _uploaded(file)), response)


@router.post("/locate/{key}/check", status_code=202, **STARTS_WORK)
def check_list(served: ThisList, site: ThisSite, response: Response) -> Begun:
    """The same for a list's citations."""
    with site.upload_slot():
        return _accepted(start_check_of_list(site.searches.jobs, served), response)


@router.get("/check/{key}")
def check_results(
    served: ThisCheck, status: Outcome | None = None, limit: Limit = 1000, offset: Offset = 0
) -> CheckProgress:
    """The check's state, and its results so far in the input's order."""
    results = [{"number": number, **each} for number, each in served.matching(status)[offset : offset + limit]]
    return CheckProgress(
        **vars(_begun(served.job)), total=served.job.total, counts=counts(served.results), results=results
    )


@router.get("/check/{key}/downloads/{what}", response_class=Response)
def download_check(served: ThisCheck, what: Literal["corrected", "table"]) -> Response:
    """The `corrected` copy with DOIs added, or the outcomes as a `table`."""
    return _attachment(*(served.corrected() if what == "corrected" else served.table()))


@router.post("/snowball", status_code=202, **STARTS_WORK)
def snowball(seeds: Seeds, site: ThisSite, response: Response) -> Begun:
    """List the works that these cite, and that cite them. Follow it at the reply's `Location`."""
    with site.upload_slot():
        return _accepted(start_snowball(site.searches.jobs, as_input(seeds.citations), seeds.direction), response)


@router.post("/snowball/file", status_code=202, **STARTS_WORK)
def snowball_file(
    file: UploadFile, site: ThisSite, response: Response, direction: Annotated[Direction, Form()] = "both"
) -> Begun:
    """The same for an uploaded bibliography."""
    with site.upload_slot():
        return _accepted(start_snowball(site.searches.jobs, _uploaded(file), direction), response)


@router.post("/locate/{key}/snowball", status_code=202, **STARTS_WORK)
def snowball_list(served: ThisList, site: ThisSite, response: Response, direction: Direction = "both") -> Begun:
    """The same for a list, whose PDFs are read too."""
    return _accepted(start_snowball(site.searches.jobs, served, direction), response)


@router.get("/snowball/{key}")
def snowball_results(
    served: ThisSnowball, min_seeds: MinSeeds = 1, limit: Limit = 1000, offset: Offset = 0
) -> SnowballProgress:
    """The snowball's state, and the new works. Those that most seeds lead to come first."""
    works = served.matching(min_seeds)
    return SnowballProgress(
        **vars(_begun(served.job)), total=len(works), notes=served.notes, works=works[offset : offset + limit]
    )


@router.get("/snowball/{key}/ris", response_class=Response)
def download_snowball(served: ThisSnowball, min_seeds: MinSeeds = 1) -> Response:
    """The new works as RIS, with abstracts."""
    return _attachment(*served.ris(min_seeds))


@router.post("/snowball/{key}/find", status_code=202, **STARTS_WORK)
def find_snowballed(served: ThisSnowball, site: ThisSite, response: Response, min_seeds: MinSeeds = 1) -> Search:
    """Start a search for the new works."""
    with site.upload_slot():
        return accepted_search(served.find(min_seeds), response)


@router.post("/jobs/{key}/stop", **STARTS_WORK)
def stop_job(job: ThisJob, site: ThisSite) -> Begun:
    """Stop a check or a snowball. What it has done is kept."""
    site.searches.jobs.stop(job.id)
    return _begun(_job(site, job.id))


@router.post("/jobs/{key}/retry", status_code=202, **STARTS_WORK)
def retry_job(job: ThisJob, site: ThisSite) -> Begun:
    """Run a check or a snowball anew."""
    site.searches.jobs.again(job.id)
    return _begun(_job(site, job.id))
