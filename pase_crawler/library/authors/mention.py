"""What is known of one author of one paper."""

from dataclasses import dataclass

from pase_crawler.model.names import Name


@dataclass(frozen=True)
class Mention:
    """`coauthors` are the paper's other authors."""

    name: Name
    title: str = ""
    coauthors: tuple[Name, ...] = ()
    venue: str = ""
    year: int | None = None
    affiliation: str = ""
