"""The three things that a search needs done: fetch an address, ask a source, and inspect what came back."""

from collections.abc import Awaitable, Callable, Iterable
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Protocol

from pase_crawler.matching.blocks import CitationBlock
from pase_crawler.matching.evidence import Route
from pase_crawler.matching.page import Page
from pase_crawler.matching.verdict import Verdict
from pase_crawler.model.causes import Cause
from pase_crawler.model.citation import Citation
from pase_crawler.model.leads import Lead
from pase_crawler.model.questions import Clues, Hit, Query, Work
from pase_crawler.search.documents import Body, File


@dataclass
class PageItem:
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
class FileItem:
    """A file that may be the cited work. The pipelines fill in the verdict."""

    citation: Citation
    file: File
    as_given: Citation
    """The citation before any record completed it."""
    route: Route
    verdict: Verdict | None = None


@dataclass(frozen=True, slots=True)
class Problem:
    """Why an address gave nothing."""

    cause: Cause
    detail: str


@dataclass(frozen=True, slots=True)
class Zip(Problem):
    """No paper, but perhaps its slides or its supplement. Office's files are zips too."""

    body: Body


FORBIDDEN = Problem(Cause.BLOCKED, "the server refused the crawler (HTTP 403)")


class Web(Protocol):
    async def fetch(self, url: str, priority: float, referer: str | None = None) -> tuple[str, Page | File | Problem]:
        """The address after any redirects, and what is there. `referer` is the page that has the link."""

    async def render(self, page: Page) -> Page | Problem | None:
        """The page once its scripts have run, or None if they are gone and there is nothing to run."""

    def wait_for(self, url: str) -> float:
        """About how many seconds a request would wait for its turn."""


class Service(Protocol):
    """A source as a search sees it. `Source` explains the attributes."""

    name: str
    knows_arxiv_versions: bool
    records_have_home_pages: bool

    def queries(self, clues: Clues) -> Iterable[Query]: ...

    def wait_for(self, query: Query) -> float: ...

    async def ask(self, query: Query) -> list[Work | Hit]:
        """Raises `SourceError` if the question stays unanswered."""


Inspect = Callable[[PageItem | FileItem], Awaitable[None]]
"""The item pipelines fill in the open fields. These items never reach a feed, or a pipeline above 500."""


@dataclass
class Clock:
    """The time that servers and parsers have taken for one citation. Waiting for a turn is not on it."""

    seconds: float = 0


CLOCK: ContextVar[Clock | None] = ContextVar("clock", default=None)
"""That of the search that is running. Work that searches share is charged to the one that started it."""
