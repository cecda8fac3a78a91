"""What earlier harvests of a site met, and from that when the next one is due."""

import math
from dataclasses import asdict, dataclass, field
from itertools import pairwise
from statistics import mean
from typing import Any

from pase_crawler.collection.retry import DAY

HISTORY_FORMAT = 1
FIRST_INTERVAL, SHORTEST_INTERVAL, LONGEST_INTERVAL = 7 * DAY, DAY, 90 * DAY
_KEPT_VISITS = 20


@dataclass
class Address:
    """A page or a document, as it last answered."""

    fetched: float
    etag: str = ""
    modified: str = ""
    sha256: str = ""
    """Empty for a page."""
    links: list[tuple[str, float, bool, int]] = field(default_factory=list)
    """For when a page is unchanged: each link, its score, whether it names a document, and the depth that it adds."""


@dataclass
class SiteVisit:
    time: float
    requests: int
    new: int
    problem: str | None = None


@dataclass
class History:
    addresses: dict[str, Address] = field(default_factory=dict)
    kept: list[str] = field(default_factory=list)
    """The hashes of the papers that have been reported."""
    visits: list[SiteVisit] = field(default_factory=list)

    @classmethod
    def parse(cls, stored: dict[str, Any] | None) -> "History":
        data = stored or {}
        addresses = {url: Address(**fields) for url, fields in data.get("addresses", {}).items()}
        return cls(addresses, data.get("kept", []), [SiteVisit(**fields) for fields in data.get("visits", [])])

    def as_dict(self) -> dict[str, Any]:
        del self.visits[:-_KEPT_VISITS]
        return asdict(self) | {"format": HISTORY_FORMAT}

    @property
    def papers_a_request(self) -> float:
        """The site's yield."""
        return len(self.kept) / max((visit.requests for visit in self.visits), default=1) if self.kept else 0

    @property
    def changes_a_day(self) -> float | None:
        """A visit shows that there was a change, not how many. Cho and Garcia-Molina's estimator allows for that."""
        whole = [visit for visit in self.visits if not visit.problem or visit.requests > 1]
        if len(whole) < 2:
            return None
        looks, changes = len(whole) - 1, sum(visit.new > 0 for visit in whole[1:])
        days = mean(later.time - earlier.time for earlier, later in pairwise(whole)) / DAY
        return math.log((looks + 0.5) / (looks - changes + 0.5)) / max(days, 1 / 24)

    @property
    def due(self) -> float:
        """The time of the next harvest."""
        return (
            self.visits[-1].time + min(max(self._interval(), SHORTEST_INTERVAL), LONGEST_INTERVAL) if self.visits else 0
        )

    def _interval(self) -> float:
        failures = next((at for at, visit in enumerate(reversed(self.visits)) if not visit.problem), len(self.visits))
        return min(self._usual_interval(), DAY * 2.0 ** (failures - 1) if failures else math.inf)

    def _usual_interval(self) -> float:
        if not self.kept:
            return LONGEST_INTERVAL
        if rate := self.changes_a_day:
            return DAY / rate
        # No change has been seen yet, so the wait grows with the time that it has been quiet.
        return max(FIRST_INTERVAL, self.visits[-1].time - self.visits[0].time)
