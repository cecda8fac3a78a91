"""What a search asks of the sources, and what they answer. `pase_crawler.sources` exports these."""

from dataclasses import dataclass
from enum import IntEnum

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
    orcids: tuple[str, ...] = ()
    """The iDs of those authors that have one, in their order."""
    fields: frozenset[str] = frozenset()
    """The fields of research that the work is in, by OpenAlex's names."""
    lost_open_copy: bool = False
    """Whether a copy that an index calls open is dead or behind a bot check."""
    working_sources: frozenset[str] = frozenset()
    """The names of the run's sources that have not failed this citation, for one that another makes needless."""

    def may_be_in(self, *fields: str) -> bool:
        return not self.fields or not self.fields.isdisjoint(fields)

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
    clause: str = ""
    """Its part of a combined query. Only queries that have one, and are of one stage, go to `Source.combine`."""
    most: int = 0
    """The size of a combined query's page. If it comes back full, the batch is asked again in halves."""


@dataclass(frozen=True, slots=True)
class Work:
    """An index's record. Its leads are followed only if its title is the cited one."""

    citation: Citation
    leads: tuple[Lead, ...] = ()
    pmcid: str | None = None
    orcids: tuple[str, ...] = ()
    fields: frozenset[str] = frozenset()
    is_closed: bool = False
    """Whether the index tracks open access, and says that the publisher's copy is not open."""
    years: frozenset[int] = frozenset()
    """From when it was online to when it was in print, if the index knows both."""
    other_venues: tuple[str, ...] = ()
    """Other names of its venue: an abbreviation, the series, the meeting."""
    genre: str = ""
    """Where the index says: journal, conference, chapter, book, thesis, report or preprint."""

    def __post_init__(self) -> None:
        _require_text(self.pmcid or "", *self.fields, *self.other_venues, *(lead.url for lead in self.leads))


@dataclass(frozen=True, slots=True)
class Hit:
    """A web search's result."""

    url: str
    title: str = ""
    snippet: str = ""
    copy_of: str | None = None
    """The dead link that this address stands in for."""
    is_home_page: bool = False
    """Whether an author names it as their own."""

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


class QuotaSpentError(SourceError):
    """The service will answer again when the user's allowance is renewed."""


class NoNetworkError(SourceError):
    """No fault of the source's, and reported elsewhere."""
