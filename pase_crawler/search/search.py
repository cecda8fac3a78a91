"""The search for one citation: follow the best lead, and ask another source when no lead is promising."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace

from pase_crawler.concurrency import in_background
from pase_crawler.matching.evidence import Route
from pase_crawler.matching.index import TitleIndex
from pase_crawler.matching.landing import describe, landing_links, offers
from pase_crawler.matching.page import Page
from pase_crawler.matching.site_rules import apply_rule, is_profile
from pase_crawler.matching.verdict import Verdict
from pase_crawler.model.causes import UNCHECKED, Cause
from pase_crawler.model.citation import Citation
from pase_crawler.model.identifiers import arxiv_bucket_url, parse_arxiv_id
from pase_crawler.model.leads import BEST_GUESS, FALLBACK, LIKELY, PLAUSIBLE, PROMISING, Lead
from pase_crawler.model.questions import Stage
from pase_crawler.model.result import SHARED_PAGE, reason
from pase_crawler.model.similarity import words
from pase_crawler.model.urls import host_of, url_key
from pase_crawler.search.documents import File
from pase_crawler.search.findings import Find, Findings, Outcome
from pase_crawler.search.frontier import Frontier, Origin, Visit
from pase_crawler.search.inquiry import Inquiry
from pase_crawler.search.interfaces import CLOCK, FORBIDDEN, Clock, FileItem, Inspect, PageItem, Problem, Service, Web
from pase_crawler.search.links import link_scorer
from pase_crawler.search.options import Options, Strategy
from pase_crawler.search.paywalls import FOR_SUBSCRIBERS, speaks_of_sale, wall_for_file

MAX_RENDERED_PAGES = 4
_UNTITLED_PAGE_PENALTY = 30
_SAME_TITLE_SCORE = 95
_UNOPENED = Verdict(Cause.NOT_CHECKED, "verification is off")


class Search:
    def __init__(
        self, citation: Citation, options: Options, web: Web, services: Sequence[Service], inspect: Inspect
    ) -> None:
        self._options, self._web, self._inspect = options, web, inspect
        self.inquiry, self._findings = Inquiry(citation, services, options), Findings()
        self._frontier = Frontier(options, citation.id, web.wait_for)
        self._unexplored: list[tuple[PageItem, Visit]] = []
        self._unrendered: list[tuple[Page, Visit]] = []
        self._for_sale: dict[Lead, str] = {}
        """The address of each page that speaks of a sale, by the lead to it, while its PDF is being tried."""
        self._renders_left = MAX_RENDERED_PAGES

    async def run(self, at_hand: Sequence[tuple[File, Visit]] = (), refused: Sequence[Mapping[str, str]] = ()) -> None:
        """`at_hand` are files that the user has, and `refused` the copies that they have rejected."""
        CLOCK.set(clock := Clock())
        await self._start_from(at_hand, refused)
        if not self.inquiry.citation.title and not self._has_enough():
            # A bare identifier is looked up first, for a title to check the copy against.
            while not self.inquiry.citation.title and await self._ask(Stage.IDENTIFIER):
                pass
            await self._start_from(at_hand, refused)
        self._add_all(self.inquiry.starting_points())
        while not self._has_enough() and await self._step():
            if clock.seconds > self._options.citation_timeout:
                message = f"Slow sites took {clock.seconds:.0f} s, too long for one paper (see PASE_CITATION_TIMEOUT)."
                self.cut_short(Cause.TIMEOUT, message, self._findings.listed_at)
                return

    async def _start_from(self, at_hand: Sequence[tuple[File, Visit]], refused: Sequence[Mapping[str, str]]) -> None:
        self._findings = Findings(refused=refused)
        for file, visit in at_hand:
            if not self._has_enough():
                await self._check_file(file, visit)
        for find in self._findings.verified:
            self._findings.note_companions(dict(find.visit.companions))

    def cut_short(self, cause: Cause, message: str, url: str | None = None) -> None:
        self._findings.cut_short = reason(cause, message, url)

    def add_shared_page(self, page: Page) -> None:
        lead = Lead(page.url, BEST_GUESS, why="a page met for another citation")
        self._frontier.add(Visit(lead, Origin(SHARED_PAGE)))

    def outcome(self) -> Outcome:
        met, inquiry = self._findings, self.inquiry
        met.ran_out_of_budget, met.doi_fault = self._frontier.ran_out, inquiry.doi_fault
        if inquiry.is_closed:
            met.take_refusals_for_paywall(inquiry.publisher_hosts)
        ending = met.ending(self._options.copies, inquiry.silent_sources)
        outcome = Outcome(inquiry.citation, *ending, met.rejected, met.pages_read, met.companions, list(inquiry.asked))
        outcome.rejected, outcome.refused = [*filter(None, [inquiry.doi_fault]), *met.rejected], met.refused
        outcome.heard_every_source, outcome.is_retracted = not inquiry.silent_sources, inquiry.is_retracted
        outcome.indexed = next((pair for pair in inquiry.records if pair[1].title), None)
        for best in met.verified[:1]:
            outcome.citation, outcome.indexed = inquiry.description(best), inquiry.confirmed_record(best)
            outcome.is_retracted |= best.visit.is_retracted
        return outcome

    def _has_enough(self) -> bool:
        copies = self._findings.verified if self._options.verify else self._findings.unchecked
        return len(copies) >= self._options.copies

    async def _step(self) -> bool:
        """Follow one lead, render one page or ask one question. Returns False when none is left."""
        if self._frontier.best_score() < LIKELY:
            await self._explore()
        # A browser is slow, so the promising links of the static pages go first.
        if self._frontier.best_score() < PROMISING and self._unrendered and self._renders_left:
            await self._render_best()
            return True
        last_stage = Stage.METERED if self._frontier.pages_left else Stage.ARCHIVE
        if self._frontier.best_score() < PROMISING and await self._ask(last_stage):
            return True
        # Links that promise nothing are followed only to find the work's entry, and not once that has been read.
        is_listed = self._findings.listed_at and self._options.strategy is Strategy.BEST
        best = self._frontier.best_score()
        if best <= 0 or (is_listed and best < FALLBACK):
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
            ruled = apply_rule(lead.url) if lead.is_document or lead.score >= PLAUSIBLE else None
            if ruled is None or ruled[1].needs_page_first:
                self._frontier.add(visit)
                continue
            self._frontier.add(replace(visit, lead=replace(lead, url=ruled[0], is_document=True)))
            if not lead.is_document and not ruled[1].is_documented:
                # A second choice, in case the rule has gone stale.
                self._frontier.add(replace(visit, lead=replace(lead, score=FALLBACK)))

    async def _explore(self) -> None:
        """Score the other links of the pages read. Most searches end before they need them."""
        scorer = link_scorer(self._options.link_words)
        while self._unexplored:
            item, visit = self._unexplored.pop()
            self._add_all(await in_background(scorer.onward, item, visit, self.inquiry.clues.citation, self._options))

    async def _follow(self, visit: Visit) -> None:
        lead = visit.lead
        if lead.is_document and not self._options.verify and (lead.score < LIKELY or not self._options.download):
            if lead.score >= LIKELY:
                self._findings.keep_unchecked(Find(lead.url, visit), Cause.NOT_CHECKED, _UNOPENED.detail)
            return
        if await self._found_in_arxiv_bucket(visit):
            return
        url, found = await self._web.fetch(lead.url, lead.score, visit.referer)
        self.inquiry.note_arrival(visit, url)
        if url_key(url) != url_key(lead.url) and not self._frontier.mark_taken(url):
            if isinstance(found, Page) and await _stands_in_for_file(found, lead):
                self._note_page_for_file(await self._look_at(found, visit), visit)
        elif isinstance(found, Page):
            self._findings.pages_read += 1
            await self._read_page(found, replace(visit, referer=found.url))
        elif isinstance(found, File):
            await self._check_file(found, visit)
        else:
            self._note_problem(url, found, visit)
        if found is FORBIDDEN or (isinstance(found, Page) and lead.is_document):
            self._frontier.note_refusal(visit)

    async def _found_in_arxiv_bucket(self, visit: Visit) -> bool:
        """Whether the bucket had the file that arxiv.org would give. The result links to arXiv all the same."""
        url = visit.lead.url
        if host_of(url) == "arxiv.org" and visit.lead.is_document and (arxiv_id := parse_arxiv_id(url)):
            stored = arxiv_bucket_url(await self.inquiry.latest_version(arxiv_id))
            if stored and isinstance(file := (await self._web.fetch(stored, visit.lead.score))[1], File):
                await self._check_file(replace(file, url=url), visit)
                return True
        return False

    async def _read_page(self, page: Page, visit: Visit) -> None:
        if visit.is_cited and self.inquiry.is_via_doi(visit) and page.meta.get("citation_title"):
            if not self.inquiry.records:
                self.inquiry.check_cited_doi(await in_background(describe, page))
            if not self.inquiry.is_via_doi(visit):
                return
        item = await self._look_at(page, visit)
        if page.is_paywalled and item.is_landing_page:
            self._findings.reject(page.url, Cause.PAYWALL, FOR_SUBSCRIBERS, visit)
            return
        if page.cut:
            self._findings.reject(page.url, Cause.TOO_LARGE, page.cut, visit)
        if item.lists_title and not item.is_landing_page:
            self._findings.listed_at = self._findings.listed_at or page.url
        leads = item.leads
        if visit.lead.score >= LIKELY and not leads and not item.blocks:
            # A likely link may lead to a viewer or a download page that does not repeat the title.
            links = await in_background(landing_links, page)
            leads = [replace(lead, score=lead.score - _UNTITLED_PAGE_PENALTY) for lead in links[:2]]
        if not item.lists_title and "citation_title" in page.meta and self.inquiry.route(visit) is Route.INDEXED:
            # The page of a preprint whose title has changed since.
            leads = await in_background(landing_links, page)
        self._add_all([visit.then(lead) for lead in leads])
        if await _stands_in_for_file(page, visit.lead):
            self._note_page_for_file(item, visit)
            return
        if speaks_of_sale(item, visit):
            if any(lead.is_document or lead.score >= LIKELY for lead in leads):
                self._for_sale[visit.lead] = page.url
            else:
                self._findings.reject(page.url, Cause.PAYWALL, FOR_SUBSCRIBERS, visit)
        if page.scripted and visit.lead.score >= PROMISING and not any(lead.score >= LIKELY for lead in leads):
            self._unrendered.append((page, visit))
        if not item.is_landing_page or not page.meta.get("citation_title"):
            # The other links of a publisher's or repository's record lead only to other papers.
            self._unexplored.append((item, visit))

    def _note_page_for_file(self, item: PageItem, visit: Visit) -> None:
        if wall := wall_for_file(item, visit):
            self._findings.reject(wall[0], Cause.PAYWALL, wall[1], visit)
        elif not self._note_sale_behind(visit):
            self._findings.reject(visit.lead.url, Cause.NOT_A_DOCUMENT, "it is a web page, not a PDF", visit)

    def _note_sale_behind(self, visit: Visit) -> bool:
        """Whether the link that failed is from a page that speaks of a sale. If so, that page is reported."""
        url = self._for_sale.get(visit.came_by[-1]) if visit.came_by and visit.is_candidate else None
        if url:
            self._findings.reject(url, Cause.PAYWALL, FOR_SUBSCRIBERS, visit)
        return bool(url)

    async def _look_at(self, page: Page, visit: Visit) -> PageItem:
        if not self.inquiry.citation.title and visit.is_cited:
            self.inquiry.learn(await in_background(describe, page))
        item = PageItem(self.inquiry.citation, page)
        await self._inspect(item)
        self._findings.note_companions(item.companions, page.url)
        return item

    async def _render_best(self) -> None:
        page, visit = max(self._unrendered, key=lambda pair: pair[1].lead.score)
        self._unrendered.remove((page, visit))
        rendered = await self._web.render(page)
        self._renders_left -= rendered is not None
        for url, fault in page.unread_lists.items():
            self._findings.reject(url, Cause.DAMAGED, fault, visit)
        if isinstance(rendered, Page):
            await self._read_page(rendered, visit)
        elif rendered:
            self._findings.reject(page.url, rendered.cause, rendered.detail, visit)

    async def _check_file(self, file: File, visit: Visit) -> None:
        if self._findings.is_settled(file.sha256):
            return
        item = FileItem(self.inquiry.citation, file, self.inquiry.given, self.inquiry.route(visit))
        await self._inspect(item)
        verdict = item.verdict or _UNOPENED
        if verdict.cause is None:
            self._findings.verified.append(Find(file.url, visit, file, verdict.evidence))
        elif verdict.cause in UNCHECKED and visit.lead.score >= LIKELY:
            self._findings.keep_unchecked(Find(file.url, visit, file, verdict.evidence), verdict.cause, verdict.detail)
        else:
            self._findings.reject_file(file, verdict, visit)
            if verdict.cause in (Cause.PREVIEW, Cause.ABSTRACT):
                self._note_sale_behind(visit)

    def _note_problem(self, url: str, problem: Problem, visit: Visit) -> None:
        lead, cause = visit.lead, problem.cause
        is_withheld = problem is FORBIDDEN or cause in (Cause.DEAD_LINK, Cause.NOT_A_DOCUMENT)
        if is_withheld and self._note_sale_behind(visit):
            return
        if cause in (Cause.ROBOTS, Cause.FOR_PEOPLE_ONLY) and lead.is_document and lead.score >= LIKELY:
            self._findings.keep_unchecked(Find(lead.url, visit), cause, problem.detail)
        elif visit.is_candidate or (lead.score >= PROMISING and not _is_beside_the_point(url, cause, visit)):
            # A login page is of no use to the user without the link that led to it.
            self._findings.reject(lead.url if cause is Cause.PAYWALL else url, cause, problem.detail, visit)
        self.inquiry.note_failure(visit, url, cause)


class OpenSearches:
    """The searches that are under way, so that a page met for one of them can answer the others."""

    def __init__(self) -> None:
        self._titles = TitleIndex[Search]()

    @contextmanager
    def including(self, search: Search) -> Iterator[None]:
        self._titles.add(search, search.inquiry.citation.title)
        try:
            yield
        finally:
            self._titles.remove(search)

    async def share(self, page: Page) -> None:
        searches = self._titles.candidates(await in_background(lambda: set(words(page.text.raw))))
        named = (one for one in searches if page.text.find(one.inquiry.citation.title, _SAME_TITLE_SCORE))
        for search in await in_background(lambda: list(named)) if searches else ():
            search.add_shared_page(page)


async def _stands_in_for_file(page: Page, lead: Lead) -> bool:
    """A link whose address names no file was still one to the PDF, if the page that it redirects to says so."""
    is_redirected = url_key(page.url) != url_key(lead.url)
    return lead.is_document or (is_redirected and lead.score >= LIKELY and await in_background(offers, page, lead.url))


def _is_beside_the_point(url: str, cause: Cause, visit: Visit) -> bool:
    """A group's intranet or a profile site is closed too, but the paper is not behind it."""
    if cause is Cause.PAYWALL:
        return bool(visit.came_by) and visit.lead.score < PLAUSIBLE
    return cause is Cause.FOR_PEOPLE_ONLY and is_profile(url)
