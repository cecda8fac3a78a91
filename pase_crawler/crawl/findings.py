"""What one citation's search has met so far, and the status and reason that follow from it."""

from dataclasses import dataclass, field

from pase_crawler.crawl.frontier import Visit
from pase_crawler.crawl.middlewares.network import OFFLINE_ADVICE
from pase_crawler.crawl.outcome import Copy, Outcome, Reason, Rejection, Status
from pase_crawler.matching.companions import KINDS as COMPANION_KINDS
from pase_crawler.model.causes import OPENS_BY_HAND, PASSING, WORTH_ANOTHER_TRY, Cause
from pase_crawler.model.citation import Citation
from pase_crawler.model.leads import LIKELY, PROMISING
from pase_crawler.model.urls import host_of


@dataclass
class Findings:
    verified: list[Copy] = field(default_factory=list)
    unchecked: list[tuple[Copy, Reason]] = field(default_factory=list)
    rejected: list[Rejection] = field(default_factory=list)
    companions: dict[str, Cause] = field(default_factory=dict)
    listed_at: str | None = None
    """The first page that names the title."""
    asked: dict[str, None] = field(default_factory=dict)
    """The sources, in the order in which they were first asked."""
    pages_read: int = 0
    ran_out_of_budget: bool = False
    is_offline: bool = False
    cut_short: Reason | None = None
    silent_sources: dict[str, str] = field(default_factory=dict)
    """Why each source that left a question unanswered did so."""

    def keep_unchecked(self, copy: Copy, cause: Cause, detail: str) -> None:
        message = f"{copy.url} is likely the paper, but it was not checked: {detail}."
        self.unchecked.append((copy, Reason(cause, message, copy.url)))

    def reject(self, url: str, cause: Cause, detail: str, visit: Visit) -> None:
        self.is_offline |= cause is Cause.OFFLINE
        self.rejected.append(Rejection(url, cause, detail, visit.lead.score))
        if cause in COMPANION_KINDS:
            self.companions[url] = cause

    def has_copy(self, sha256: str) -> bool:
        copies = [*self.verified, *(copy for copy, _ in self.unchecked)]
        return any(copy.file and copy.file.sha256 == sha256 for copy in copies)

    def outcome(self, citation: Citation, wanted: int) -> Outcome:
        return Outcome(
            citation, *self._ending(wanted), self.rejected, list(self.asked), self.pages_read, self.companions
        )

    def _ending(self, wanted: int) -> tuple[Status, Reason | None, list[Copy]]:
        if self.verified:
            return Status.FOUND, None, self.verified
        if self.unchecked and not self.cut_short:
            # A file in hand is worth more than a link.
            best = sorted(self.unchecked, key=lambda pair: pair[0].file is None)[:wanted]
            return Status.UNVERIFIED, best[0][1], [copy for copy, _ in best]
        reason = self.cut_short or self._obstacle() or self._why_absent()
        status = Status.INCOMPLETE if reason.code in WORTH_ANOTHER_TRY else Status.NOT_FOUND
        return status, reason, []

    def _best_rejection(self, causes: frozenset[Cause], least_score: float) -> Rejection | None:
        fitting = [one for one in self.rejected if one.cause in causes and one.score >= least_score]
        return max(fitting, key=lambda one: one.score, default=None)

    def _obstacle(self) -> Reason | None:
        """What kept the search from a lead that mattered. Once the author's list is read, only its links do."""
        if self.is_offline:
            return Reason(Cause.OFFLINE, f"There was no network. {OFFLINE_ADVICE}", self.listed_at)
        blocked = self._best_rejection(WORTH_ANOTHER_TRY, LIKELY - 10 if self.listed_at else PROMISING)
        blocked = blocked or self._failure_on_listing_site() or self._best_rejection(OPENS_BY_HAND, PROMISING)
        if blocked and (blocked.score >= LIKELY or not self.silent_sources):
            return Reason(blocked.cause, f"{blocked.url} could not be read: {blocked.detail}.", blocked.url)
        if self.silent_sources:
            silent = "; ".join(f"{name}: {why}" for name, why in self.silent_sources.items())
            paywalled = self._best_rejection(frozenset({Cause.PAYWALL}), PROMISING)
            link = next((one.url for one in (paywalled, blocked) if one), self.listed_at)
            return Reason(Cause.SOURCE_FAILED, f"No copy was found, but not every source answered ({silent}).", link)
        return None

    def _failure_on_listing_site(self) -> Rejection | None:
        """The title may have been met in the site's news, and its list of papers have failed."""
        failures = (one for one in self.rejected if one.cause in PASSING and one.score >= PROMISING)
        return next((one for one in failures if host_of(one.url) == host_of(self.listed_at or "")), None)

    def _why_absent(self) -> Reason:
        if paywalled := self._best_rejection(frozenset({Cause.PAYWALL}), PROMISING):
            return Reason(
                Cause.PAYWALL, f"The only copy met is behind a paywall or login at {paywalled.url}.", paywalled.url
            )
        if self.ran_out_of_budget:
            message = f"No copy was found within PASE_PAGE_BUDGET; {self.pages_read} of the pages tried were readable."
            return Reason(Cause.PAGE_BUDGET, message, self.listed_at)
        if not self.pages_read and not self.rejected:
            return Reason(Cause.NO_LEADS, "No source knew an open copy or a page to start from; a seed can give one.")
        message = "None of the leads gave a copy."
        if self.listed_at:
            message += f" The title is listed at {self.listed_at}."
        if closest := self._best_rejection(frozenset(Cause), LIKELY - 15):
            message += f" The closest was {closest.url}, but {closest.detail}."
        return Reason(Cause.NO_COPY, message, self.listed_at)
