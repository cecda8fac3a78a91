"""The items that a search sends through the pipelines. Only an `Outcome` goes on to the feeds, as a result."""

from dataclasses import dataclass, field

from pase_crawler.citations.model import Citation
from pase_crawler.crawl.resources import File
from pase_crawler.leads import Lead
from pase_crawler.matching.blocks import Block
from pase_crawler.matching.page import Page
from pase_crawler.matching.verdict import Verdict


@dataclass
class Sighting:
    """A page to search for a citation. The pipelines fill in the rest."""

    citation: Citation
    page: Page
    blocks: list[Block] = field(default_factory=list)
    is_landing_page: bool = False
    leads: list[Lead] = field(default_factory=list)


@dataclass
class Candidate:
    """A file that may be the cited work. The pipelines fill in the verdict."""

    citation: Citation
    file: File
    at_cited_address: bool = False
    verdict: Verdict | None = None
