"""The search for one citation: follow the best lead, and ask another source when no lead is promising."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from typing import Any

from pase_crawler.causes import UNCHECKED, Cause
from pase_crawler.citations.model import Citation
from pase_crawler.crawl.background import in_background
from pase_crawler.crawl.fetcher import Fetcher
from pase_crawler.crawl.findings import Findings
from pase_crawler.crawl.frontier import Frontier, Origin, Visit
from pase_crawler.crawl.inquiry import Inquiry
from pase_crawler.crawl.items import Candidate, Sighting
from pase_crawler.crawl.job import Options, Strategy
from pase_crawler.crawl.outcome import Copy, Outcome, Reason, Rejection
from pase_crawler.crawl.resources import File
from pase_crawler.crawl.scoring import LinkScorer
from pase_crawler.crawl.services import Service
from pase_crawler.crawl.transport import Problem, Transport
from pase_crawler.leads import LIKELY, PROMISING, Lead
from pase_crawler.matching.landing import describe, landing_links
from pase_crawler.matching.page import Page
from pase_crawler.matching.site_rules import apply_rule
from pase_crawler.sources import Stage
from pase_crawler.urls import url_key

MAX_CANDIDATES = 25
"""Documents and landing pages for each copy wanted, beside the page budget."""
_SHARED_PAGE = "shared_page"


@dataclass(frozen=True)
class Tools:
    """What all the searches of a crawl share."""

    options: Options
    transport: Transport
    fetcher: Fetcher
    scorer: LinkScorer
    services: list[Service]
    pipelines: Callable[[Any], Awaitable[Any]]


class Search:
    def __init__(self, citation: Citation, tools: Tools) -> None:
        self._tools, self._options = tools, tools.options
        self.findings = Findings()
        self.inquiry = Inquiry(citation, tools.services, tools.options, self.findings)
        self._frontier = Frontier(tools.options.strategy, citation.id, tools.transport.wait_for)
        self._unexplored: list[tuple[Page, Visit, bool]] = []
        self._candidates_left = MAX_CANDIDATES * tools.options.copies
        self._pages_left = tools.options.page_budget

    async def run(self) -> None:
        self._add_all(self.inquiry.starting_points())
        while not self._has_enough():
            if self._frontier.best_score() < LIKELY:
                await self._explore()
            self._enforce_budgets()
            score = self._frontier.best_score()
            last_stage = Stage.METERED if self._pages_left else Stage.ARCHIVE
            if score < PROMISING and (visits := await self.inquiry.ask_next(last_stage)) is not None:
                self._add_all(visits)
            elif score > self._least_score():
                await self._follow(self._frontier.pop())
            else:
                return

    def tip(self, page: Page) -> None:
        """Another citation's search has met a page with this one's title."""
        self._frontier.add(
            Visit(Lead(page.url, LIKELY - 1, why="a page met for another citation"), Origin(_SHARED_PAGE))
        )

    def outcome(self) -> Outcome:
        return self.findings.outcome(self.inquiry.description(), self._options.copies)

    def _least_score(self) -> float:
        """Long shots are for finding the work's entry. Once that is read, they are not worth a site's time."""
        return PROMISING - 5 if self.findings.listed_at and self._options.strategy is Strategy.BEST else 0

    def _has_enough(self) -> bool:
        copies = self.findings.verified if self._options.verify else self.findings.unchecked
        return len(copies) >= self._options.copies

    def _add_all(self, visits: list[Visit]) -> None:
        for visit in visits:
            lead = visit.lead
            ruled = apply_rule(lead.url) if lead.is_document or lead.score >= LIKELY - 10 else None
            if ruled and not ruled[1].needs_page_first:
                self._frontier.add(replace(visit, lead=replace(lead, url=ruled[0], is_document=True)))
                # The page stays as a second choice, in case the rule has gone stale.
                if not lead.is_document and url_key(ruled[0]) != url_key(lead.url):
                    self._frontier.add(replace(visit, lead=replace(lead, score=PROMISING - 1)))
            else:
                self._frontier.add(visit)

    async def _explore(self) -> None:
        """Score the other links of the pages read. Most searches end before they need them."""
        while self._unexplored:
            page, visit, lists_title = self._unexplored.pop()
            onward = await in_background(
                self._tools.scorer.onward, page, visit, self.inquiry.clues.citation, lists_title=lists_title
            )
            limit = self._options.max_depth
            self._add_all([step for step in onward if not limit or step.depth <= limit])

    def _enforce_budgets(self) -> None:
        if not self._pages_left and self._frontier.drop(_spends_page_budget):
            self.findings.ran_out_of_budget = True
        if not self._candidates_left and self._frontier.drop(_is_candidate):
            self.findings.ran_out_of_budget = True

    async def _follow(self, visit: Visit) -> None:
        lead = visit.lead
        if lead.is_document and not self._options.verify:
            if lead.score < LIKELY:
                return None
            if not self._options.download:
                return self._keep_unchecked(Copy(lead.url, visit), Cause.NOT_CHECKED, "verification is off")
        self._candidates_left -= _is_candidate(visit)
        self._pages_left -= _spends_page_budget(visit)
        url, found = await self._tools.fetcher.fetch(lead.url, lead.score)
        if url_key(url) != url_key(lead.url) and not self._frontier.mark_taken(url):
            return None
        if isinstance(found, Page):
            await self._read_page(found, visit)
        elif isinstance(found, File):
            await self._check_file(found, visit)
        else:
            self._note_problem(url, found, visit)

    async def _read_page(self, page: Page, visit: Visit) -> None:
        self.findings.pages_read += 1
        if (
            not self.inquiry.citation.title
            and self.inquiry.is_cited(visit)
            and (page.is_paywalled or landing_links(page))
        ):
            self.inquiry.learn(describe(page))
        sighting = Sighting(self.inquiry.citation, page)
        await self._tools.pipelines(sighting)
        lists_title = sighting.is_landing_page or any(block.exact for block in sighting.blocks)
        if page.is_paywalled and (sighting.is_landing_page or visit.lead.score >= LIKELY) and not visit.is_related:
            return self._reject(page.url, Cause.PAYWALL, "it is for subscribers", visit)
        if visit.lead.is_document:
            self._reject(visit.lead.url, Cause.NOT_A_DOCUMENT, "it is a web page, not a PDF", visit)
        if lists_title:
            self.findings.listed_at = self.findings.listed_at or page.url
        self._add_all([visit.then(lead) for lead in sighting.leads + self._expected_links(sighting, visit)])
        if not visit.lead.is_document:
            self._unexplored.append((page, visit, lists_title))

    def _expected_links(self, sighting: Sighting, visit: Visit) -> list[Lead]:
        """A likely link may lead to a viewer or a download page that does not repeat the title."""
        if visit.lead.score < LIKELY or sighting.is_landing_page or sighting.blocks:
            return []
        return [replace(lead, score=lead.score - 30) for lead in landing_links(sighting.page)[:2]]

    async def _check_file(self, file: File, visit: Visit) -> None:
        if self.findings.has_copy(file.sha256):
            return
        candidate = Candidate(self.inquiry.citation, file, self.inquiry.is_cited(visit))
        await self._tools.pipelines(candidate)
        verdict = candidate.verdict
        if verdict and verdict.cause is None:
            self.findings.verified.append(Copy(file.url, visit, file, verdict.evidence))
            return
        cause, detail = (
            (verdict.cause, verdict.detail) if verdict and verdict.cause else (Cause.NOT_CHECKED, "verification is off")
        )
        if cause in UNCHECKED and visit.lead.score >= LIKELY:
            self._keep_unchecked(Copy(file.url, visit, file), cause, detail)
        else:
            self._reject(file.url, cause, detail, visit)

    def _note_problem(self, url: str, problem: Problem, visit: Visit) -> None:
        lead = visit.lead
        if problem.cause in (Cause.ROBOTS, Cause.FOR_PEOPLE_ONLY) and lead.is_document and lead.score >= LIKELY:
            return self._keep_unchecked(Copy(lead.url, visit), problem.cause, problem.detail)
        if lead.is_document or lead.score >= PROMISING:
            self._reject(url, problem.cause, problem.detail, visit)
        if problem.cause in (Cause.DEAD_LINK, Cause.UNREACHABLE):
            self.inquiry.note_dead_link(visit)

    def _keep_unchecked(self, copy: Copy, cause: Cause, detail: str) -> None:
        reason = Reason(cause, f"{copy.url} is likely the paper, but it was not checked: {detail}.", copy.url)
        self.findings.unchecked.append((copy, reason))

    def _reject(self, url: str, cause: Cause, detail: str, visit: Visit) -> None:
        self.findings.rejected.append(Rejection(url, cause, detail, visit.lead.score))


def _is_candidate(visit: Visit) -> bool:
    return visit.lead.is_document or visit.lead.score >= LIKELY


def _spends_page_budget(visit: Visit) -> bool:
    """The user's seeds and pages met for other citations are fetched once for all, so they are free."""
    is_shared = not visit.came_by and visit.origin.source in ("seeds", _SHARED_PAGE)
    return not _is_candidate(visit) and not is_shared
