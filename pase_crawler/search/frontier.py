"""One citation's waiting leads, in the order of the chosen strategy and within its budgets."""

import random
from collections.abc import Callable
from dataclasses import dataclass, replace

from pase_crawler.model.causes import Cause
from pase_crawler.model.leads import LIKELY, Lead
from pase_crawler.model.result import CITATION, SEEDS, SHARED_PAGE
from pase_crawler.model.urls import host_of, url_key
from pase_crawler.search.options import Options, Strategy

MAX_CANDIDATES = 25
"""Documents and likely landing pages for each copy wanted, beside the page budget."""


@dataclass(frozen=True, slots=True)
class Origin:
    """Where a trail starts."""

    source: str
    rank: int = 1
    query: str | None = None


@dataclass(frozen=True, slots=True)
class Visit:
    lead: Lead
    origin: Origin
    depth: int = 0
    came_by: tuple[Lead, ...] = ()
    at_home: bool = False
    """Whether this is an author's own site, or one that the user pointed to."""
    referer: str | None = None
    """The last page that was read on the way."""
    companions: tuple[tuple[str, Cause], ...] = ()
    """For a copy that the library holds, the companions that were found with it."""
    is_retracted: bool = False
    """Whether the library knows that copy's work to be retracted."""

    @property
    def is_cited(self) -> bool:
        """Whether the citation's own address or identifier names this very place."""
        return self.origin.source == CITATION and not self.came_by

    @property
    def is_candidate(self) -> bool:
        return self.lead.is_document or self.lead.score >= LIKELY

    @property
    def spends_page_budget(self) -> bool:
        """The user's seeds and the pages met for other citations are fetched once for all, so they are free."""
        return not self.is_candidate and (bool(self.came_by) or self.origin.source not in (SEEDS, SHARED_PAGE))

    def then(self, lead: Lead, *, hops: int = 1, at_home: bool = False) -> "Visit":
        """The visit that follows a link of this one's page. A record's version and licence pass to its file."""
        if lead.score >= LIKELY:
            lead = replace(lead, version=self.lead.version, licence=self.lead.licence, is_open=self.lead.is_open)
        return Visit(lead, self.origin, self.depth + hops, (*self.came_by, self.lead), at_home, self.referer)


class Frontier:
    """Gives out each address once, unless it was refused."""

    def __init__(self, options: Options, seed: str, wait_for: Callable[[str], float]) -> None:
        self._options, self._random, self._wait_for = options, random.Random(seed), wait_for
        self._waiting: dict[str, Visit] = {}
        self._taken: set[str] = set()
        self._refused: dict[str, str | None] = {}
        self._candidates_left = MAX_CANDIDATES * options.copies
        self.pages_left = options.page_budget
        self.ran_out = False
        """Whether a lead was given up for want of budget."""

    def add(self, visit: Visit) -> None:
        key = url_key(visit.lead.url)
        # A page at the depth limit is still read for its paper.
        is_too_deep = 0 < self._options.max_depth < visit.depth - visit.is_candidate
        if key in self._refused and visit.is_candidate and visit.referer not in (None, self._refused[key]):
            del self._refused[key]
            self._taken.discard(key)
        if key in self._taken or is_too_deep or not self._is_affordable(visit):
            return
        known = self._waiting.get(key, visit)
        best = max(known, visit, key=lambda one: one.lead.score)
        if known is not visit:
            best = replace(best, at_home=known.at_home or visit.at_home, referer=visit.referer or known.referer)
        self._waiting[key] = best

    def note_refusal(self, visit: Visit) -> None:
        """A site may give a file only to those who come from its page, so a link there gets another try."""
        if visit.is_candidate and host_of(visit.referer or "") != host_of(visit.lead.url):
            self._refused[url_key(visit.lead.url)] = visit.referer

    def best_score(self) -> float:
        return max((visit.lead.score for visit in self._waiting.values()), default=0)

    def pop(self) -> Visit:
        best = self.best_score()
        visit = self._choose([visit for visit in self._waiting.values() if visit.lead.score == best])
        self.mark_taken(visit.lead.url)
        self._candidates_left -= visit.is_candidate
        self.pages_left -= visit.spends_page_budget
        if not self._candidates_left or not self.pages_left:
            self._waiting = {key: other for key, other in self._waiting.items() if self._is_affordable(other)}
        return visit

    def mark_taken(self, url: str) -> bool:
        """Returns whether the address is new to this citation."""
        key = url_key(url)
        is_new = key not in self._taken
        self._waiting.pop(key, None)
        self._taken.add(key)
        return is_new

    def _is_affordable(self, visit: Visit) -> bool:
        is_spent = not self._candidates_left if visit.is_candidate else visit.spends_page_budget and not self.pages_left
        self.ran_out |= is_spent
        return not is_spent

    def _choose(self, equals: list[Visit]) -> Visit:
        """Break a tie. The 2004 paper's strategies have only two scores, so this is where they differ."""
        strategy = self._options.strategy
        if strategy is Strategy.BEST or equals[0].lead.score >= LIKELY:
            return min(equals, key=lambda visit: self._wait_for(visit.lead.url))
        if strategy is Strategy.RANDOM:
            return self._random.choice(equals)
        return (max if strategy is Strategy.DFS else min)(equals, key=lambda visit: visit.depth)
