"""The search for one citation: follow the best lead, and ask another source when no lead is promising."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from typing import Any

from pase_crawler.crawl.background import in_background
from pase_crawler.crawl.clock import CLOCK, Clock
from pase_crawler.crawl.fetcher import Fetcher
from pase_crawler.crawl.findings import Findings
from pase_crawler.crawl.frontier import SHARED_PAGE, Frontier, Origin, Visit
from pase_crawler.crawl.inquiry import Inquiry
from pase_crawler.crawl.items import Candidate, Sighting
from pase_crawler.crawl.options import Options, Strategy
from pase_crawler.crawl.outcome import Copy, Outcome, Reason
from pase_crawler.crawl.paywalls import Paywalls
from pase_crawler.crawl.problems import Problem
from pase_crawler.crawl.renderer import Renderer
from pase_crawler.crawl.resources import FORBIDDEN, File
from pase_crawler.crawl.scoring import LinkScorer
from pase_crawler.crawl.services import Service
from pase_crawler.crawl.transport import Transport
from pase_crawler.matching.landing import describe, landing_links, offers
from pase_crawler.matching.page import Page
from pase_crawler.matching.site_rules import apply_rule, is_profile
from pase_crawler.matching.verdict import Verdict
from pase_crawler.model.causes import UNCHECKED, Cause
from pase_crawler.model.citation import Citation
from pase_crawler.model.leads import LIKELY, PROMISING, Lead
from pase_crawler.model.urls import url_key
from pase_crawler.sources import Stage

MAX_RENDERED_PAGES = 4
_UNOPENED = Verdict(Cause.NOT_CHECKED, "verification is off")


@dataclass(frozen=True)
class Tools:
    """What all the searches of a crawl share."""

    options: Options
    transport: Transport
    fetcher: Fetcher
    renderer: Renderer
    scorer: LinkScorer
    services: list[Service]
    pipelines: Callable[[Any], Awaitable[Any]]


class Search:
    def __init__(self, citation: Citation, tools: Tools) -> None:
        self._tools, self._options = tools, tools.options
        self.findings = Findings()
        self.inquiry = Inquiry(citation, tools.services, tools.options, self.findings)
        self._frontier = Frontier(tools.options, citation.id, tools.transport.wait_for)
        self._unexplored: list[tuple[Sighting, Visit]] = []
        self._unrendered: list[tuple[Page, Visit]] = []
        self._paywalls = Paywalls(self.findings)
        self._renders_left = MAX_RENDERED_PAGES

    async def run(self) -> None:
        CLOCK.set(clock := Clock())
        # A bare identifier is looked up first, for a title to check the copy against.
        while not self.inquiry.citation.title and await self._ask(Stage.IDENTIFIER):
            pass
        self._add_all(self.inquiry.starting_points())
        while not self._has_enough() and await self._step():
            if clock.seconds > self._options.citation_timeout:
                message = f"Servers took {clock.seconds:.0f} s for this citation, more than PASE_CITATION_TIMEOUT."
                self.findings.cut_short = Reason(Cause.TIMEOUT, message, self.findings.listed_at)
                return

    def tip(self, page: Page) -> None:
        """Another citation's search has met a page with this one's title."""
        lead = Lead(page.url, LIKELY - 1, why="a page met for another citation")
        self._frontier.add(Visit(lead, Origin(SHARED_PAGE)))

    def outcome(self) -> Outcome:
        self.findings.ran_out_of_budget = self._frontier.ran_out
        outcome = self.findings.outcome(self.inquiry.description(), self._options.copies)
        return replace(outcome, record=self.inquiry.given, indexed=self.inquiry.confirmed_record())

    def _has_enough(self) -> bool:
        copies = self.findings.verified if self._options.verify else self.findings.unchecked
        return len(copies) >= self._options.copies

    async def _step(self) -> bool:
        """Follow one lead, render one page or ask one question. Returns False when none is left."""
        if self._frontier.best_score() < LIKELY:
            await self._explore()
        # A browser is dear, so the promising links of the static pages go first.
        if self._frontier.best_score() < PROMISING and self._unrendered and self._renders_left:
            await self._render_best()
            return True
        last_stage = Stage.METERED if self._frontier.pages_left else Stage.ARCHIVE
        if self._frontier.best_score() < PROMISING and await self._ask(last_stage):
            return True
        # Long shots are for finding the work's entry. Once that is read, they are not worth a site's time.
        is_listed = self.findings.listed_at and self._options.strategy is Strategy.BEST
        if self._frontier.best_score() <= (PROMISING - 5 if is_listed else 0):
            return False
        await self._follow(self._frontier.pop())
        return True

    async def _ask(self, last_stage: Stage) -> bool:
        visits = await self.inquiry.ask_next(last_stage)
        self._add_all(visits or [])
        return visits is not None

    def _add_all(self, visits: list[Visit]) -> None:
        for visit in visits:
            lead = visit.lead
            ruled = apply_rule(lead.url) if lead.is_document or lead.score >= LIKELY - 10 else None
            if ruled is None or ruled[1].needs_page_first:
                self._frontier.add(visit)
                continue
            self._frontier.add(replace(visit, lead=replace(lead, url=ruled[0], is_document=True)))
            if not lead.is_document:
                # A second choice, in case the rule has gone stale.
                self._frontier.add(replace(visit, lead=replace(lead, score=PROMISING - 1)))

    async def _explore(self) -> None:
        """Score the other links of the pages read. Most searches end before they need them."""
        while self._unexplored:
            sighting, visit = self._unexplored.pop()
            self._add_all(await in_background(self._tools.scorer.onward, sighting, visit, self.inquiry.clues.citation))

    async def _follow(self, visit: Visit) -> None:
        lead = visit.lead
        if lead.is_document and not self._options.verify and (lead.score < LIKELY or not self._options.download):
            if lead.score >= LIKELY:
                self.findings.keep_unchecked(Copy(lead.url, visit), Cause.NOT_CHECKED, _UNOPENED.detail)
            return
        url, found = await self._tools.fetcher.fetch(lead.url, lead.score)
        if url_key(url) != url_key(lead.url) and not self._frontier.mark_taken(url):
            if isinstance(found, Page) and await _stands_in_for_file(found, lead):
                self._note_page_for_file(await self._look_at(found, visit), visit)
        elif isinstance(found, Page):
            self.findings.pages_read += 1
            await self._read_page(found, visit)
        elif isinstance(found, File):
            await self._check_file(found, visit)
        else:
            self._note_problem(url, found, visit)

    async def _read_page(self, page: Page, visit: Visit) -> None:
        sighting = await self._look_at(page, visit)
        if page.is_paywalled and sighting.is_landing_page:
            self._paywalls.note_page(sighting, visit, [])
            return
        if sighting.lists_title and not sighting.is_landing_page:
            self.findings.listed_at = self.findings.listed_at or page.url
        leads = sighting.leads
        if visit.lead.score >= LIKELY and not leads and not sighting.blocks:
            # A likely link may lead to a viewer or a download page that does not repeat the title.
            links = await in_background(landing_links, page)
            leads = [replace(lead, score=lead.score - 30) for lead in links[:2]]
        self._add_all([visit.then(lead) for lead in leads])
        if await _stands_in_for_file(page, visit.lead):
            self._note_page_for_file(sighting, visit)
            return
        self._paywalls.note_page(sighting, visit, leads)
        if page.scripted and visit.lead.score >= PROMISING and not any(lead.score >= LIKELY for lead in leads):
            self._unrendered.append((page, visit))
        if not sighting.is_landing_page or not page.meta.get("citation_title"):
            # The other links of a publisher's or repository's record lead only to other papers.
            self._unexplored.append((sighting, visit))

    def _note_page_for_file(self, sighting: Sighting, visit: Visit) -> None:
        if not self._paywalls.explains_page(sighting, visit):
            self.findings.reject(visit.lead.url, Cause.NOT_A_DOCUMENT, "it is a web page, not a PDF", visit)

    async def _look_at(self, page: Page, visit: Visit) -> Sighting:
        if not self.inquiry.citation.title and visit.is_cited:
            self.inquiry.learn(await in_background(describe, page))
        sighting = Sighting(self.inquiry.citation, page)
        await self._tools.pipelines(sighting)
        self.findings.companions |= sighting.companions
        return sighting

    async def _render_best(self) -> None:
        page, visit = max(self._unrendered, key=lambda pair: pair[1].lead.score)
        self._unrendered.remove((page, visit))
        rendered = await self._tools.renderer.render(page)
        self._renders_left -= rendered is not None
        if isinstance(rendered, Page):
            await self._read_page(rendered, visit)
        elif rendered:
            self.findings.reject(page.url, rendered.cause, rendered.detail, visit)

    async def _check_file(self, file: File, visit: Visit) -> None:
        if self.findings.has_copy(file.sha256):
            return
        candidate = Candidate(self.inquiry.citation, file, self.inquiry.given, visit.is_cited)
        await self._tools.pipelines(candidate)
        verdict = candidate.verdict or _UNOPENED
        if verdict.cause is None:
            self.findings.verified.append(Copy(file.url, visit, file, verdict.evidence))
        elif verdict.cause in UNCHECKED and visit.lead.score >= LIKELY:
            self.findings.keep_unchecked(Copy(file.url, visit, file), verdict.cause, verdict.detail)
        else:
            self.findings.reject(file.url, verdict.cause, verdict.detail, visit)
            if verdict.cause in (Cause.PREVIEW, Cause.ABSTRACT):
                self._paywalls.explains_failure(visit)

    def _note_problem(self, url: str, problem: Problem, visit: Visit) -> None:
        lead, cause = visit.lead, problem.cause
        is_withheld = problem is FORBIDDEN or cause in (Cause.DEAD_LINK, Cause.NOT_A_DOCUMENT)
        if is_withheld and self._paywalls.explains_failure(visit):
            return
        if cause in (Cause.ROBOTS, Cause.FOR_PEOPLE_ONLY) and lead.is_document and lead.score >= LIKELY:
            self.findings.keep_unchecked(Copy(lead.url, visit), cause, problem.detail)
        elif visit.is_candidate or (lead.score >= PROMISING and not _is_beside_the_point(url, cause, visit)):
            # A login page is of no use to the user without the link that led to it.
            self.findings.reject(lead.url if cause is Cause.PAYWALL else url, cause, problem.detail, visit)
        if cause in (Cause.DEAD_LINK, Cause.UNREACHABLE):
            self.inquiry.note_dead_link(visit)


async def _stands_in_for_file(page: Page, lead: Lead) -> bool:
    """A link whose address names no file was still one to the PDF, if the page that it redirects to says so."""
    is_redirected = url_key(page.url) != url_key(lead.url)
    return lead.is_document or (is_redirected and lead.score >= LIKELY and await in_background(offers, page, lead.url))


def _is_beside_the_point(url: str, cause: Cause, visit: Visit) -> bool:
    """A group's intranet or a profile site is closed too, but the paper is not behind it."""
    if cause is Cause.PAYWALL:
        return bool(visit.came_by) and visit.lead.score < LIKELY - 10
    return cause is Cause.FOR_PEOPLE_ONLY and is_profile(url)
