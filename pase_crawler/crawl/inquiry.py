"""One citation's questions to the sources, and what it learns from their answers."""

from collections.abc import Iterator
from dataclasses import replace

from pase_crawler.citations.model import Citation
from pase_crawler.crawl.findings import Findings
from pase_crawler.crawl.frontier import Origin, Visit
from pase_crawler.crawl.job import Options, Strategy
from pase_crawler.crawl.services import Service
from pase_crawler.identifiers import doi_url, find_pmcid
from pase_crawler.leads import CERTAIN, LIKELY, PROMISING, Lead
from pase_crawler.similarity import content_words, has_surname, same_surname, same_work_title
from pase_crawler.sources import Clues, Hit, Query, SourceError, Stage, Work
from pase_crawler.urls import names_document, web_url

MAX_SEEDS = 10
MAX_DEAD_LINKS = 3
_CITATION = "citation"
_SEED_SCORE = PROMISING + 10


class Inquiry:
    def __init__(self, citation: Citation, services: list[Service], options: Options, findings: Findings) -> None:
        self._services, self._options, self._findings = services, options, findings
        self.citation = citation
        """What a copy is checked against: the user's words, completed only from the record of the user's identifier."""
        self.clues = Clues(citation, pmcid=next(filter(None, map(find_pmcid, citation.urls)), None))
        """What the sources are asked: this also holds what a record with the same title says, which could be wrong."""
        self._asked: set[Query] = set()
        self._resolved_dois: set[str] = set()
        self._dead: dict[str, Visit] = {}

    def starting_points(self) -> list[Visit]:
        arxiv = [f"https://arxiv.org/abs/{self.citation.arxiv_id}"] if self.citation.arxiv_id else []
        own = [
            Lead(url, CERTAIN, names_document(url), "the citation's own link") for url in (*self.citation.urls, *arxiv)
        ]
        # Seeds wait while there is no title to look for on them.
        score = self._seed_score(LIKELY - 5) if self.citation.title else PROMISING - 1
        seeds = [Lead(url, score, names_document(url), "a seed") for url in self._options.seeds]
        return [
            *(Visit(lead, Origin(_CITATION, rank)) for rank, lead in enumerate(own, 1)),
            *(
                Visit(lead, Origin("seeds", rank), is_related=len(seeds) <= MAX_SEEDS)
                for rank, lead in enumerate(seeds, 1)
            ),
        ]

    def is_cited(self, visit: Visit) -> bool:
        """Whether the citation's own address or identifier names this very place."""
        return visit.origin.source == _CITATION and not visit.came_by

    def learn(self, work: Citation) -> None:
        """Complete the citation from the record or page of its own identifier."""
        self.citation = _completed(self.citation, replace(work, doi=None, arxiv_id=None))
        self.clues = replace(self.clues, citation=_completed(self.citation, _completed(self.clues.citation, work)))

    def description(self) -> Citation:
        """The work as its result and its file are named."""
        evidence = self._findings.verified[0].evidence if self._findings.verified else {}
        return replace(self.citation, title=self.citation.title or str(evidence.get("title", "")))

    def note_dead_link(self, visit: Visit) -> None:
        lead = visit.lead
        is_likely = lead.score >= LIKELY or (not visit.came_by and visit.is_related)
        if is_likely and len(self._dead) < MAX_DEAD_LINKS and not lead.url.startswith(doi_url("")):
            self._dead[lead.url] = visit
            self.clues = replace(self.clues, dead_links=tuple(self._dead))

    async def ask_next(self, last_stage: Stage) -> list[Visit] | None:
        """Ask the cheapest question that is still open. Returns None when there is none."""
        service, query = min(self._open_queries(), key=lambda pair: pair[1].stage, default=(None, None))
        # The indexes know where the open copies are, so the publisher's page comes after them.
        if (query is None or query.stage > Stage.IDENTIFIER) and (publisher := self._publisher_page()):
            return [publisher]
        if service is None or query is None or query.stage > last_stage:
            return None
        self._asked.add(query)
        try:
            answers = await service.ask(query)
        except SourceError as error:
            self._findings.silent_sources.setdefault(service.name, str(error))
            return []
        origins = [Origin(service.name, rank, query.text) for rank in range(1, len(answers) + 1)]
        return [
            visit for answer, origin in zip(answers, origins, strict=True) for visit in self._use(answer, origin, query)
        ]

    def _open_queries(self) -> Iterator[tuple[Service, Query]]:
        for service in self._services:
            yield from ((service, query) for query in service.source.queries(self.clues) if query not in self._asked)

    def _publisher_page(self) -> Visit | None:
        doi = self.clues.citation.doi
        if not doi or doi in self._resolved_dois or self.citation.arxiv_id:
            return None
        self._resolved_dois.add(doi)
        url = web_url(doi_url(doi))
        return (
            Visit(Lead(url, LIKELY + 5, why="the DOI"), Origin(_CITATION if self.citation.doi else "doi"))
            if url
            else None
        )

    def _use(self, answer: Work | Hit, origin: Origin, query: Query) -> Iterator[Visit]:
        if isinstance(answer, Hit):
            url = web_url(answer.url)
            if url and origin.rank <= MAX_SEEDS:
                yield self._hit_visit(replace(answer, url=url), origin, query)
        elif self._is_same_work(answer.citation, query):
            self._note_record(answer, query)
            for lead in answer.leads:
                if url := web_url(lead.url):
                    self.clues = replace(self.clues, pmcid=self.clues.pmcid or find_pmcid(url))
                    yield Visit(
                        replace(lead, url=url, why=lead.why or "a source's record"),
                        origin,
                        is_related=lead.score < LIKELY,
                    )

    def _is_same_work(self, record: Citation, query: Query) -> bool:
        mine = self.clues.citation
        if not mine.title or not record.title:
            return query.stage is Stage.IDENTIFIER
        shares_author = any(same_surname(one.family, other.family) for one in mine.authors for other in record.authors)
        return same_work_title(mine.title, record.title) and (
            shares_author or not self.citation.authors or not record.authors
        )

    def _note_record(self, work: Work, query: Query) -> None:
        if query.stage is Stage.IDENTIFIER and (self.citation.doi or self.citation.arxiv_id or not self.citation.title):
            self.learn(work.citation)
        self.clues = replace(
            self.clues, citation=_completed(self.clues.citation, work.citation), pmcid=self.clues.pmcid or work.pmcid
        )

    def _hit_visit(self, hit: Hit, origin: Origin, query: Query) -> Visit:
        if dead := self._dead.get(hit.copy_of or ""):
            lead = replace(dead.lead, url=hit.url, why="the archived copy of a dead link")
            return replace(dead, lead=lead, came_by=(*dead.came_by, dead.lead))
        citation, said = self.clues.citation, f"{hit.title} {hit.snippet} {hit.url}"
        title_words = content_words(citation.title)
        overlap = len(title_words & content_words(said)) / max(len(title_words), 1)
        names_author = any(has_surname(said, name.family) for name in citation.authors[:6])
        score = (
            (PROMISING + 16 if query.is_exact else PROMISING + 4)
            - 2 * origin.rank
            + 14 * names_author
            + 14 * overlap**2
        )
        is_document = names_document(hit.url)
        if is_document and same_work_title(hit.title.removeprefix("[PDF]"), citation.title):
            return Visit(Lead(hit.url, LIKELY + 10 - origin.rank, True, "a search result"), origin)
        return Visit(Lead(hit.url, self._seed_score(min(score, LIKELY - 1)), is_document, "a search result"), origin)

    def _seed_score(self, score: float) -> float:
        """The paper's orders treat every seed alike."""
        return score if self._options.strategy is Strategy.BEST else _SEED_SCORE


def _completed(known: Citation, other: Citation) -> Citation:
    gaps = ("title", "authors", "year", "venue", "doi", "arxiv_id", "pages")
    return replace(known, **{name: getattr(other, name) for name in gaps if not getattr(known, name)})
