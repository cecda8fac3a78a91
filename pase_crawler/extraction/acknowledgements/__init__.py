"""The acknowledgements, and the people, funders and grants that a paper thanks."""

from typing import Any

from pase_crawler.extraction.acknowledgements.passages import acknowledgements_of, passages_of
from pase_crawler.extraction.acknowledgements.thanked import thanked_in
from pase_crawler.extraction.paper import Paper

NEEDS = ("sections",)


def extract(paper: Paper) -> dict[str, Any]:
    return {"acknowledgements": acknowledgements_of(paper), "thanked": thanked_in(passages_of(paper))}
