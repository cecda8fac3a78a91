"""One citation's waiting leads, in the order of the chosen strategy."""

import random
from collections.abc import Callable
from dataclasses import dataclass, replace

from pase_crawler.crawl.job import Strategy
from pase_crawler.leads import LIKELY, Lead
from pase_crawler.urls import url_key


@dataclass(frozen=True, slots=True)
class Origin:
    """Where a trail starts: a source with its query, the user's seeds, or the citation itself."""

    source: str
    rank: int = 1
    query: str | None = None


@dataclass(frozen=True, slots=True)
class Visit:
    lead: Lead
    origin: Origin
    depth: int = 0
    came_by: tuple[Lead, ...] = ()
    is_related: bool = False
    """Whether the site is known to have to do with the citation."""

    def then(self, lead: Lead, *, hops: int = 1, is_related: bool = False) -> "Visit":
        """The visit that follows a link of this one's page. A record's version and licence pass to its file."""
        if lead.score >= LIKELY:
            lead = replace(lead, version=self.lead.version, licence=self.lead.licence)
        return Visit(lead, self.origin, self.depth + hops, (*self.came_by, self.lead), is_related)


class Frontier:
    """Gives out each address once."""

    def __init__(self, strategy: Strategy, seed: str, wait_for: Callable[[str], float]) -> None:
        self._strategy, self._random, self._wait_for = strategy, random.Random(seed), wait_for
        self._waiting: dict[str, Visit] = {}
        self._taken: set[str] = set()

    def add(self, visit: Visit) -> None:
        key = url_key(visit.lead.url)
        known = self._waiting.get(key)
        if key not in self._taken and (known is None or known.lead.score < visit.lead.score):
            self._waiting[key] = visit

    def best_score(self) -> float:
        return max((visit.lead.score for visit in self._waiting.values()), default=0)

    def pop(self) -> Visit:
        best = self.best_score()
        equals = [visit for visit in self._waiting.values() if visit.lead.score == best]
        visit = self._choose(equals)
        self.mark_taken(visit.lead.url)
        return visit

    def mark_taken(self, url: str) -> bool:
        """Returns whether the address is new to this citation."""
        key = url_key(url)
        is_new = key not in self._taken
        self._waiting.pop(key, None)
        self._taken.add(key)
        return is_new

    def drop(self, unwanted: Callable[[Visit], bool]) -> int:
        count = len(self._waiting)
        self._waiting = {key: visit for key, visit in self._waiting.items() if not unwanted(visit)}
        return count - len(self._waiting)

    def _choose(self, equals: list[Visit]) -> Visit:
        """The paper's orders give every favoured link one score and every other link another, so they differ here."""
        if self._strategy is Strategy.BEST or equals[0].lead.score >= LIKELY:
            return min(equals, key=lambda visit: self._wait_for(visit.lead.url))
        if self._strategy is Strategy.RANDOM:
            return self._random.choice(equals)
        if self._strategy is Strategy.DFS:
            return max(equals, key=lambda visit: visit.depth)
        return min(equals, key=lambda visit: visit.depth)
