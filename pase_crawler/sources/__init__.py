"""The services that give leads. A third party's source is written against these names."""

from pase_crawler.model.citation import Citation
from pase_crawler.model.leads import Lead
from pase_crawler.model.names import Name
from pase_crawler.model.questions import Clues, Hit, Query, SourceError, SourceUnusableError, Stage, Work
from pase_crawler.sources.base import Source

__all__ = [
    "Citation",
    "Clues",
    "Hit",
    "Lead",
    "Name",
    "Query",
    "Source",
    "SourceError",
    "SourceUnusableError",
    "Stage",
    "Work",
]
