"""One citation's questions to the sources, and what it learns from their answers."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from urllib.parse import unquote

from pase_crawler.matching.evidence import Route
from pase_crawler.model.causes import Cause
from pase_crawler.model.citation import Citation
from pase_crawler.model.identifiers import arxiv_url, doi_url, find_pmcid, without_version
from pase_crawler.model.leads import CERTAIN, HOME_PAGE, LIKELY, PUBLISHER_PAGE, Lead
from pase_crawler.model.questions import Clues, Hit, Query, SourceError, Stage, Work
from pase_crawler.model.result import CITATION
from pase_crawler.model.same_work import DIFFERS, Comparison, have_other_dois, is_record_of
from pase_crawler.model.similarity import has_surname, same_title, same_work_title, title_overlap, words
from pase_crawler.model.urls import host_of, names_document, web_url
from pase_crawler.search.dead_links import DeadLinks
from pase_crawler.search.findings import Find, Rejection
from pase_crawler.search.frontier import Origin, Visit
from pase_crawler.search.interfaces import Service
from pase_crawler.search.links import hit_visit, seed_visits
from pase_crawler.search.options import Options

MAX_HITS = 10
_ENGLISH = frozenset({"and", "for", "from", "in", "of", "on", "the", "to", "with"})
_SHORT_WAIT = 3
_HANDICAPS = {Stage.IDENTIFIER: 0, Stage.TITLE: 2, Stage.ARCHIVE: 3, Stage.WEB: 4, Stage.RATIONED: 60}
"""The seconds of waiting that a later stage must save to go first. One that costs money never does."""


class Inquiry:
    def __init__(self, citation: Citation, services: Sequence[Service], options: Options) -> None:
        self._services, self._options = services, options
        self.given = citation
        self.citation = citation
        """What a copy is checked against: the user's words, completed only from the record of the user's identifier."""
        pmcid = citation.pmcid or next(filter(None, map(find_pmcid, citation.urls)), None)
        names = frozenset(service.name for service in services)
        self.clues = Clues(citation, pmcid, is_doi_cited=bool(citation.doi), working_sources=names)
        """What the sources are asked. It also holds what a record with the same title says, which could be wrong."""
        self._own_dois = {citation.doi}
        """The cited DOI, and those of the records that it has been merged into."""
        self.asked: dict[str, None] = {}
        """The sources, in the order in which they were first asked."""
        self.silent_sources: dict[str, SourceError] = {}
        """Why each source that left a question unanswered did so."""
        self.is_closed = self.is_retracted = False
        self.doi_fault: Rejection | None = None
        self.publisher_hosts: set[str] = set()
        self._sent: set[Query] = set()
        self._has_tried_publisher = False
        self._dead_links = DeadLinks()
        self._of_cited_doi: set[Origin] = set()
        self.records: list[tuple[str, Citation]] = []

    def starting_points(self) -> list[Visit]:
        own = [Lead(url, CERTAIN, names_document(url), "the citation's own link") for url in self.given.urls]
        if arxiv_id := self.given.arxiv_id:
            own.append(Lead(arxiv_url(arxiv_id), CERTAIN, why="the arXiv id", version="submitted"))
        visits = [Visit(lead, Origin(CITATION, rank), at_home=True) for rank, lead in enumerate(own, 1)]
        return visits + seed_visits(self._options, has_title=bool(self.citation.title))

    def learn(self, work: Citation) -> None:
        """Complete the citation from the record or page of its own identifier."""
        self.citation = self.citation.completed_by(replace(work, doi=None, arxiv_id=None))
        self.clues = replace(self.clues, citation=self.clues.citation.completed_by(work))

    def description(self, verified: Find) -> Citation:
        """The work as its result and its file are named. An index's record is used if the copy has its author."""
        guess = self.clues.citation
        named = self.citation.completed_by(guess) if _prints_first_author(verified, guess) else self.citation
        return replace(named, title=named.title or str(verified.evidence["title"]))

    def confirmed_record(self, verified: Find) -> tuple[str, Citation] | None:
        """The first source whose record has the title and the first author that the copy prints, and that record."""
        same = (pair for pair in self.records if same_work_title(pair[1].title, str(verified.evidence["title"])))
        return next((pair for pair in same if _prints_first_author(verified, pair[1])), None)

    def route(self, visit: Visit) -> Route:
        is_tied = visit.lead.score >= LIKELY
        if is_tied and visit.origin in self._of_cited_doi and all(step.score >= LIKELY for step in visit.came_by):
            return Route.INDEXED
        return Route.CITED if visit.is_cited else Route.LINKED if is_tied else Route.LOOSE

    def is_via_doi(self, visit: Visit) -> bool:
        """Whether the visit is to the publisher's page for the work, or to what that page offers."""
        doi = self.clues.citation.doi
        has_doi = (unquote(lead.url).lower().endswith(f"doi.org/{doi}") for lead in (*visit.came_by, visit.lead))
        return bool(doi) and visit.lead.score >= LIKELY and any(has_doi)

    def note_arrival(self, visit: Visit, url: str) -> None:
        if self.is_via_doi(visit) and host_of(url) != "doi.org":
            self.publisher_hosts.add(host_of(url))
            self._list_dead_links()

    def note_failure(self, visit: Visit, url: str, cause: Cause) -> None:
        if host_of(url) != "doi.org":
            self._dead_links.note(visit, url, cause)
            self._list_dead_links()
        elif cause is Cause.DEAD_LINK and visit.is_cited and self.is_via_doi(visit) and not self.records:
            self._disown_doi(Cause.DEAD_DOI, "the cited DOI is not registered")

    def _list_dead_links(self) -> None:
        links = self._dead_links.for_archive(self.clues.citation.doi, self.publisher_hosts)
        self.clues = replace(self.clues, dead_links=links, lost_open_copy=self._dead_links.has_open_copy)

    def check_cited_doi(self, record: Citation) -> None:
        """`record` is what the cited DOI names. The same authors under a title in another language are no fault."""
        cited = self.given
        if cited.doi and cited.title and record.title and title_overlap(cited.title, record.title) < 0.5:
            is_one_language = _ENGLISH.isdisjoint(words(cited.title)) == _ENGLISH.isdisjoint(words(record.title))
            if is_one_language or Comparison(cited, record).authors() is DIFFERS:
                self._disown_doi(Cause.WRONG_DOI, f'the cited DOI is that of another work, "{record.title[:200]}"')

    def _disown_doi(self, cause: Cause, detail: str) -> None:
        """The search goes on by title, if there is one."""
        if doi := self.given.doi:
            self.doi_fault = Rejection(doi_url(doi), cause, detail, 0)
        if self.given.title:
            self.given, self.citation = replace(self.given, doi=None), replace(self.citation, doi=None)
            self.clues = replace(self.clues, citation=replace(self.clues.citation, doi=None), is_doi_cited=False)
            self._has_tried_publisher, self.publisher_hosts = False, set()

    async def latest_version(self, arxiv_id: str) -> str:
        """The id with its version, if it names one or a source knows it."""
        if arxiv_id != without_version(arxiv_id):
            return arxiv_id
        for service in (one for one in self._services if one.knows_arxiv_versions):
            for query in service.queries(Clues(Citation(arxiv_id=arxiv_id))):
                with suppress(SourceError):
                    for work in await service.ask(query):
                        return (isinstance(work, Work) and work.citation.arxiv_id) or arxiv_id
        return arxiv_id

    async def ask_next(self, last_stage: Stage) -> list[Visit] | None:
        """Ask the cheapest question that is still open. Returns None when there is none."""
        allowed = (pair for pair in self._open_queries() if pair[1].stage <= last_stage)
        service, query = min(allowed, key=lambda pair: _cost(*pair), default=(None, None))
        # The indexes know where the open copies are, so the publisher's page comes after them.
        if (query is None or query.stage > Stage.IDENTIFIER) and (publisher := self._publisher_page()):
            return [publisher]
        if service is None or query is None:
            return None
        self._sent.add(query)
        self.asked[service.name] = None
        try:
            answers = await service.ask(query)
        except SourceError as error:
            self.silent_sources.setdefault(service.name, error)
            self.clues = replace(self.clues, working_sources=self.clues.working_sources - {service.name})
            return []
        ranked = [(answer, Origin(service.name, rank, query.text)) for rank, answer in enumerate(answers, 1)]
        # The first fitting record supplies the DOI, so one with the very title goes before one with a subtitle more.
        ranked.sort(
            key=lambda pair: isinstance(pair[0], Work) and not same_title(pair[0].citation.title, self.citation.title)
        )
        return [visit for answer, origin in ranked for visit in self._use(answer, origin, query)]

    def _open_queries(self) -> Iterator[tuple[Service, Query]]:
        for service in self._services:
            gave_home_pages = service.records_have_home_pages and service.name in dict(self.records)
            for query in service.queries(self.clues):
                if query not in self._sent and not (gave_home_pages and query.stage is Stage.WEB):
                    yield service, query

    def _publisher_page(self) -> Visit | None:
        doi = self.clues.citation.doi
        if not doi or self._has_tried_publisher or doi.startswith("10.48550/") or not (url := web_url(doi_url(doi))):
            return None
        self._has_tried_publisher = True
        return Visit(Lead(url, PUBLISHER_PAGE, why="the DOI"), Origin(CITATION if self.given.doi else "doi"))

    def _use(self, answer: Work | Hit, origin: Origin, query: Query) -> Iterator[Visit]:
        if isinstance(answer, Work):
            yield from self._use_record(answer, origin, query)
        elif (url := web_url(answer.url)) and answer.copy_of:
            if dead := self._dead_links.visit_to(answer.copy_of, self.is_via_doi):
                lead = replace(dead.lead, url=url, why="the archived copy of a link that failed", is_open=False)
                yield replace(dead, lead=lead, came_by=(*dead.came_by, dead.lead))
        elif url and answer.is_home_page:
            yield Visit(Lead(url, HOME_PAGE, names_document(url), "an author's home page"), origin, at_home=True)
        elif url and origin.rank <= MAX_HITS:
            yield hit_visit(replace(answer, url=url), origin, query, self.clues.citation, self._options)

    def _use_record(self, work: Work, origin: Origin, query: Query) -> Iterator[Visit]:
        if query.stage is Stage.IDENTIFIER and query.text == self.given.doi:
            self._own_dois.add(work.citation.doi)
            if not self.records:
                self.check_cited_doi(work.citation)
        if not self._is_cited_work(work.citation, query):
            return
        if self.given.doi and work.citation.doi and work.citation.doi in self._own_dois:
            self._of_cited_doi.add(origin)
        self.records.append((origin.source, work.citation))
        is_cited = self.given.doi or self.given.arxiv_id or self.given.pmid
        if query.stage is Stage.IDENTIFIER and (is_cited or not self.citation.title):
            self.learn(work.citation)
        leads = [
            replace(lead, url=url, why=lead.why or "its record") for lead in work.leads if (url := web_url(lead.url))
        ]
        pmcids = [self.clues.pmcid, work.pmcid, *(find_pmcid(lead.url) for lead in leads)]
        known = self.clues.citation.completed_by(work.citation)
        self.clues = replace(
            self.clues,
            citation=known,
            pmcid=next(filter(None, pmcids), None),
            orcids=self.clues.orcids or work.orcids,
            fields=self.clues.fields | work.fields,
        )
        # A namesake, such as a republished version, may be neither closed nor retracted.
        if work.citation.doi in (known.doi, *self._own_dois):
            self.is_closed |= work.is_closed
            self.is_retracted |= work.citation.is_retracted
        for lead in leads:
            self._dead_links.note_record(Visit(lead, origin))
        self._list_dead_links()
        # What a record links besides copies of the work are its authors' home pages.
        yield from (Visit(lead, origin, at_home=lead.score < LIKELY) for lead in leads)

    def _is_cited_work(self, record: Citation, query: Query) -> bool:
        # Only the user's DOI rules a record out.
        if record.doi not in self._own_dois and have_other_dois(self.given, record):
            return False
        if not self.citation.title or not record.title:
            return query.stage is Stage.IDENTIFIER
        return is_record_of(self.citation, record)


def _prints_first_author(find: Find, record: Citation) -> bool:
    return bool(find.file and record.authors and has_surname(find.file.first_page, record.authors[0].family))


def _cost(service: Service, query: Query) -> float:
    """The stages keep their order until a queue forms at a slow source."""
    return max(service.wait_for(query), _SHORT_WAIT) + _HANDICAPS.get(query.stage, math.inf)
