"""The items that a search sends through the pipelines. Only an `Outcome` goes on to the feeds, as a result."""

from dataclasses import dataclass, field

from pase_crawler.crawl.resources import File
from pase_crawler.matching.blocks import CitationBlock
from pase_crawler.matching.page import Page
from pase_crawler.matching.verdict import Verdict
from pase_crawler.model.causes import Cause
from pase_crawler.model.citation import Citation
from pase_crawler.model.leads import Lead


@dataclass
class Sighting:
    """A page to search for a citation. The pipelines fill in the rest."""

    citation: Citation
    page: Page
    blocks: list[CitationBlock] = field(default_factory=list)
    is_landing_page: bool = False
    leads: list[Lead] = field(default_factory=list)
    companions: dict[str, Cause] = field(default_factory=dict)

    @property
    def lists_title(self) -> bool:
        return self.is_landing_page or any(block.exact for block in self.blocks)


@dataclass
class Candidate:
    """A file that may be the cited work. The pipelines fill in the verdict."""

    citation: Citation
    file: File
    as_given: Citation
    """The citation before any record completed it."""
    at_cited_address: bool
    verdict: Verdict | None = None
