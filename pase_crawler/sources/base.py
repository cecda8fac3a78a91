"""The contract of a source: clues in, queries out; a reply in, answers out. A source sends nothing itself."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import ClassVar

from scrapy.http import TextResponse
from scrapy.settings import BaseSettings

from pase_crawler.configuration import number, text
from pase_crawler.model.identifiers import without_version
from pase_crawler.model.questions import Clues, Hit, Query, SourceError, SourceUnusableError, Stage, Work
from pase_crawler.model.similarity import title_overlap


class Source(ABC):
    name: ClassVar[str]
    needs: ClassVar[str | None] = None
    """The setting that switches the source on, if it needs one."""
    runs_if_named: ClassVar[bool] = False
    """Whether `PASE_SOURCES` can switch it on without that setting."""
    key_setting: ClassVar[str | None] = None
    """The setting that holds its secret, which is kept out of logs."""
    how_to_get: ClassVar[str] = ""
    knows_arxiv_versions: ClassVar[bool] = False
    """Whether it is quick enough to be asked for the latest version of every arXiv paper, by the id alone."""
    records_have_home_pages: ClassVar[bool] = False
    """If so, it is not searched for pages to crawl once it has given the work's record."""
    rate: float = 1
    """Requests a second; `PASE_<NAME>_RATE` overrides it."""
    concurrency: int = 1
    batch_size: int = 1
    """How many queries `combine` can make one of."""
    longest_address: int = 3500
    stored_files: ClassVar[str | None] = None
    """How the addresses start of files that the service keeps. They are fetched with its `headers`, if it has a key."""
    patience: int = 4
    """How many queries in a row may fail before the source is rested."""
    parsed_statuses: tuple[int, ...] = (200,)
    empty_statuses: tuple[int, ...] = (404,)
    """To a look-up by identifier, these say that the service knows nothing of the work."""
    slow_down_statuses: tuple[int, ...] = (429,)
    slow_down_seconds: float | None = None
    """How long to wait when told to slow down without a `Retry-After`, if the service's documents say."""

    def __init__(self, settings: BaseSettings) -> None:
        self.email = text(settings, "PASE_EMAIL")
        self.key = text(settings, self.key_setting) if self.key_setting else ""
        self.rate = number(settings, f"PASE_{self.name.upper()}_RATE", self.documented_rate())

    def documented_rate(self) -> float:
        """Override where the rate depends on the key or the e-mail address."""
        return type(self).rate

    @abstractmethod
    def queries(self, clues: Clues) -> Iterable[Query]:
        """Every query that these clues allow. The crawl picks the cheapest that it has not yet asked."""

    @abstractmethod
    def parse(self, response: TextResponse, query: Query) -> Iterable[Work | Hit | Query]:
        """The answers in a reply. A `Query` among them is sent at once, and its answers are added."""

    def combine(self, queries: Sequence[Query]) -> Query:
        """One query that asks all of these. `parse` reads its reply, and `is_answer_to` shares the answers out."""
        raise NotImplementedError

    def is_answer_to(self, query: Query, answer: Work | Hit) -> bool:
        """By the query's `text`. It may be loose with titles, as each search compares them again."""
        if not isinstance(answer, Work):
            return False
        found = answer.citation
        if query.stage is Stage.IDENTIFIER:
            return query.text in (found.doi, found.pmid, without_version(found.arxiv_id or ""))
        return title_overlap(query.text, found.title) > 0.5

    def headers(self) -> dict[str, str]:
        """Sent to this service alone."""
        return {"Accept": "application/json"}

    def check(self, response: TextResponse) -> None:
        """Raise for a reply that says more than its status does. This sees every reply first."""
        if response.status in (401, 403):
            refusal = f"it refused access (HTTP {response.status})"
            # With no key to be wrong, a firewall may have disliked just this query.
            raise SourceUnusableError(f"{refusal}; check {self.key_setting}") if self.key else SourceError(refusal)

    def is_empty(self, response: TextResponse, query: Query) -> bool:
        """Whether an error status means "no such work". From a search, a 404 means that the endpoint is gone."""
        return query.stage is Stage.IDENTIFIER and response.status in self.empty_statuses

    def quota_remedy(self) -> str:
        if self.key_setting and not self.key:
            return f"try again later, or set {self.key_setting} for a larger allowance"
        return "try again later"
