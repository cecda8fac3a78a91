"""The REST call that suggests collaborators."""

from typing import Annotated

from fastapi import Query, Response

from pase_crawler.library.reading.collaborators import Collaborator, collaborators, persons_meant
from pase_crawler.web.api import Limit, new_router
from pase_crawler.web.site import Library

router = new_router()


@router.get("/collaborators")
def suggest_collaborators(
    author: Annotated[str, Query(description="A name, or a person's id")],
    database: Library,
    response: Response,
    limit: Limit = 10,
) -> list[Collaborator]:
    """Those whom an author has not written with and might, best first.

    Of namesakes, the one with the most papers is meant. `X-Person` has that id, and `X-Namesakes` the others.
    """
    person, *namesakes = persons_meant(database, author)
    response.headers["X-Person"] = str(person.id)
    if namesakes:
        response.headers["X-Namesakes"] = ", ".join(str(each.id) for each in namesakes)
    return collaborators(database, person.id, limit)
