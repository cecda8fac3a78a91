"""When a citation is searched for again, and which result then stands. Local runs and workers go by the same rules."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any

from pase_crawler.model.causes import BARS_PROGRAMS, TRANSIENT
from pase_crawler.model.result import Result, Status, code_of, is_attached

DAY = 24 * 3600


class Retry(StrEnum):
    """Which citations are searched for again, besides those that always are."""

    INCOMPLETE = "incomplete"
    NOT_FOUND = "not_found"
    ALL = "all"


@dataclass(frozen=True)
class Effort:
    """How thoroughly a search was made."""

    verify: bool = True
    download: bool = True
    copies: int = 1
    reach: str = ""
    """A digest of where it could look."""
    obeys_robots: bool = True
    longest_crawl_delay: float = 60
    heard_every_source: bool = True

    @classmethod
    def stored(cls, fields: Mapping[str, Any] | None, result: Result) -> "Effort":
        """If no effort was stored, assume only what the result proves."""
        return cls(**fields) if fields else cls(result["status"] != Status.UNVERIFIED, bool(result["file"]))


@dataclass(frozen=True)
class Attempt:
    result: Result
    effort: Effort = Effort()
    recorded: float = field(default_factory=time.time)
    stamps: Mapping[str, str] = field(default_factory=dict)
    """Of its files, when they were saved."""
    is_inherited: bool = False
    """Whether it was made for the citation's record as that was before a correction."""
    is_outdated: bool = False
    """Whether a correction, or the loss of one of its files, calls for a new search."""
    is_amended: bool = False
    """Whether its companions have changed since it was stored."""

    @property
    def was_hindered(self) -> bool:
        """Whether something stood in its way that may have gone by now. A site's rule against programs has not."""
        status = self.result["status"]
        if status == Status.INCOMPLETE and code_of(self.result) not in BARS_PROGRAMS:
            return True
        met_failure = any(one["cause"] in TRANSIENT for one in self.result["rejected"])
        return status in (Status.INCOMPLETE, Status.UNVERIFIED) and (met_failure or not self.effort.heard_every_source)


@dataclass(frozen=True)
class RetryPolicy:
    retry: Retry
    after_days: float

    def is_due(self, attempt: Attempt | None, now: Effort | None = None) -> bool:
        """`now` is the effort that a new search would make. Whoever fills a queue does not know the workers'."""
        if attempt is None or attempt.is_outdated:
            return True
        result, then = attempt.result, attempt.effort
        if is_attached(result) or result["status"] == Status.INVALID:
            return False
        now = now or then
        wants_files = bool(result["copies"]) and (now.download > then.download or now.copies > then.copies)
        if self.retry is Retry.ALL or attempt.was_hindered or now.verify > then.verify or wants_files:
            return True
        is_old = time.time() - attempt.recorded >= self.after_days * DAY
        is_bolder = now.obeys_robots < then.obeys_robots or now.longest_crawl_delay > then.longest_crawl_delay
        has_new_ways = is_bolder or now.reach != then.reach
        return result["status"] != Status.FOUND and (self.retry is Retry.NOT_FOUND or is_old or has_new_ways)


def standing_attempt(earlier: Attempt | None, latest: Attempt | None) -> Attempt:
    """The one whose result stands. A blocked search, or a link that has died since, takes nothing away."""
    if not (earlier and latest):
        return next(filter(None, (earlier, latest)))
    old, new = earlier.result, latest.result
    if old["status"] == Status.FOUND:
        says_less = new["status"] != Status.FOUND or is_attached(old) or (old["file"] and not new["file"])
    elif is_attached(old):
        says_less = new["status"] != Status.FOUND
    else:
        says_less = new["status"] == Status.INCOMPLETE != old["status"]
    if not says_less:
        return latest
    if latest.was_hindered:
        return earlier
    # The search was made all the same, so it is not due again at once.
    effort = replace(latest.effort, verify=earlier.effort.verify or latest.effort.verify)
    effort = replace(effort, download=earlier.effort.download or latest.effort.download)
    return replace(earlier, recorded=latest.recorded, effort=effort, is_outdated=False)
