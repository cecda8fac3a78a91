"""The contract of a source: clues in, queries out; a reply in, answers out. A source sends nothing itself."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum
from typing import ClassVar

from scrapy.http import TextResponse
from scrapy.settings import BaseSettings

from pase_crawler.configuration import number, text
from pase_crawler.model.citation import Citation
from pase_crawler.model.leads import Lead


class Stage(IntEnum):
    """A citation asks its questions in this order, and stops when it has its paper."""

    IDENTIFIER = 10
    """A free look-up by DOI or another id."""
    TITLE = 20
    """A free search of an index."""
    ARCHIVE = 30
    """Old copies of dead links."""
    WEB = 40
    """A free search for pages to crawl."""
    RATIONED = 50
    """A search that draws on a small daily allowance."""
    METERED = 60
    """A search that costs money."""


@dataclass(frozen=True, slots=True)
class Clues:
    """What is known so far. It grows as sources answer, and each source is then asked for its queries again."""

    citation: Citation
    pmcid: str | None = None
    dead_links: tuple[str, ...] = ()
    is_doi_cited: bool = True
    """False if the DOI, once there is one, comes from a record with the same title, which may be a reprint's."""

    @property
    def has_sure_doi(self) -> bool:
        """Whether a look-up by DOI makes a search of the same index by title needless."""
        return bool(self.citation.doi) and self.is_doi_cited


@dataclass(frozen=True, slots=True)
class Query:
    """One request to a service. Equal queries are sent once, for any number of citations."""

    stage: Stage
    url: str
    text: str
    """What was asked, for the trail. Unlike the address, it is shown to users."""
    body: str | None = None
    """JSON to POST."""
    is_exact: bool = False
    """Whether every hit must hold the title, which makes each worth a visit."""


@dataclass(frozen=True, slots=True)
class Work:
    """An index's record. Its leads are followed only if its title is the cited one."""

    citation: Citation
    leads: tuple[Lead, ...] = ()
    pmcid: str | None = None

    def __post_init__(self) -> None:
        _require_text(self.pmcid or "", *(lead.url for lead in self.leads))


@dataclass(frozen=True, slots=True)
class Hit:
    """A web search's result."""

    url: str
    title: str = ""
    snippet: str = ""
    copy_of: str | None = None
    """The dead link that this address stands in for."""

    def __post_init__(self) -> None:
        _require_text(self.url, self.title, self.snippet)


def _require_text(*values: object) -> None:
    """A reply's odd value must fail while it is parsed, and not later in some citation's search."""
    if not all(isinstance(value, str) for value in values):
        raise TypeError("a field is not text")


class SourceError(Exception):
    """The service did not answer this query. The message is shown to users."""


class SourceUnusableError(SourceError):
    """The service will answer no more queries in this run. The message gives the remedy."""


class Source(ABC):
    name: ClassVar[str]
    needs: ClassVar[str | None] = None
    """The setting that switches the source on, if it needs one."""
    runs_if_named: ClassVar[bool] = False
    """Whether `PASE_SOURCES` can switch it on without that setting."""
    key_setting: ClassVar[str | None] = None
    """The setting that holds its secret, which is kept out of logs."""
    how_to_get: ClassVar[str] = ""
    rate: float = 1
    """Requests a second; `PASE_<NAME>_RATE` overrides it."""
    concurrency: int = 1
    patience: int = 4
    """How many queries in a row may fail before the source is given up."""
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
