"""What one citation's search has met, the status and reason that follow from it, and the result that users read."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field, replace

from pase_crawler.matching.companions import KINDS as COMPANION_KINDS
from pase_crawler.matching.companions import MOST_LISTED
from pase_crawler.matching.verdict import Verdict
from pase_crawler.model.causes import BARS_PROGRAMS, OPENS_BY_HAND, TRANSIENT, UNCHECKED, WORTH_ANOTHER_TRY, Cause
from pase_crawler.model.citation import BadRecord, Citation
from pase_crawler.model.leads import LIKELY, NEAR_MISS, PLAUSIBLE, PROMISING
from pase_crawler.model.questions import NoNetworkError, QuotaSpentError, SourceError
from pase_crawler.model.result import RESULT_FORMAT, Copy, Reason, Result, Status, Trail, reason, unfetched
from pase_crawler.model.tokens import lasting_address, without_tokens
from pase_crawler.model.urls import host_of
from pase_crawler.search.documents import File
from pase_crawler.search.frontier import Visit

OFFLINE_ADVICE = "Check the connection and any proxy; `pase doctor --live` shows which sources answer."


@dataclass(frozen=True, slots=True)
class Rejection:
    url: str
    cause: Cause
    detail: str
    score: float


@dataclass(frozen=True, slots=True)
class CompanionLink:
    kind: Cause
    page: str | None = None
    """The paper's own page, or the list with its entry, if that links it."""
    file: File | None = None
    """If the search has downloaded it."""


@dataclass
class Find:
    """A copy of the paper, or a likely link to one, and the way that led to it."""

    url: str
    visit: Visit
    file: File | None = None
    evidence: dict[str, object] = field(default_factory=dict)
    saved_as: str | None = None

    def as_copy(self) -> Copy:
        lead, origin, file = self.visit.lead, self.visit.origin, self.file
        steps = [{"url": step.url, "via": step.why} for step in (*self.visit.came_by, lead) if step.url]
        return Copy(
            url=lasting_address(self.url, *(step["url"] for step in reversed(steps))) or None,
            file=self.saved_as,
            sha256=file.sha256 if file else None,
            date=file.fetched.isoformat(timespec="seconds") if file else None,
            version=lead.version,
            licence=lead.licence,
            trail=Trail(source=origin.source, query=origin.query, rank=origin.rank, steps=steps),
            evidence=self.evidence,
        )


@dataclass
class Outcome:
    citation: Citation
    status: Status
    reason: Reason | None = None
    finds: list[Find] = field(default_factory=list)
    rejected: list[Rejection] = field(default_factory=list)
    pages_read: int = 0
    companions: dict[str, CompanionLink] = field(default_factory=dict)
    asked: list[str] = field(default_factory=list)
    heard_every_source: bool = True
    is_retracted: bool = False
    refused: Sequence[Mapping[str, str]] = ()
    indexed: tuple[str, Citation] | None = None
    """A source's name and its record of the work. For a find, the copy must bear it out."""

    @classmethod
    def invalid(cls, record: BadRecord) -> "Outcome":
        message = f"The record cannot be read at line {record.line}: {record.problem}."
        return cls(
            Citation(record.id, record.title), Status.INVALID, reason(Cause.BAD_RECORD, message, line=record.line)
        )

    def as_result(self) -> Result:
        copies = [find.as_copy() for find in self.finds]
        rejected = ({"url": one.url, "cause": one.cause.value, "detail": one.detail} for one in self.rejected)
        others = ((url, link) for url, link in self.companions.items() if all(url != one.url for one in self.finds))
        result = Result(
            id=self.citation.id,
            title=self.citation.title or None,
            status=self.status.value,
            url=copies[0]["url"] if copies else None,
            file=copies[0]["file"] if copies else None,
            copies=copies,
            reason=self.reason,
            rejected=[*map(dict, self.refused), *rejected],
            asked=self.asked,
            pages_read=self.pages_read,
            same_as=None,
            cited=None,
            record={"source": self.indexed[0], **self.indexed[1].description()} if self.indexed else None,
            companions=[unfetched(link.kind.value, url, link.page) for url, link in others][:MOST_LISTED],
            retracted=self.is_retracted,
            from_file=None,
            format=RESULT_FORMAT,
        )
        return without_tokens(result)


def ending_by_hand(verdict: Verdict) -> tuple[Status, Reason | None]:
    """The status and reason for a file that the user attached, which is kept whatever the verdict."""
    if verdict.cause is None:
        return Status.FOUND, None
    code = verdict.cause if verdict.cause in UNCHECKED else Cause.NOT_CHECKED
    return Status.UNVERIFIED, reason(code, f"The file was attached by hand, and is not verified: {verdict.detail}.")


@dataclass
class Findings:
    verified: list[Find] = field(default_factory=list)
    unchecked: list[tuple[Find, Reason]] = field(default_factory=list)
    rejected: list[Rejection] = field(default_factory=list)
    companions: dict[str, CompanionLink] = field(default_factory=dict)
    listed_at: str | None = None
    """The first page that names the title."""
    pages_read: int = 0
    ran_out_of_budget: bool = False
    doi_fault: Rejection | None = None
    cut_short: Reason | None = None
    refused: Sequence[Mapping[str, str]] = ()
    """The copies that the user has rejected, as an earlier result lists them."""

    def keep_unchecked(self, find: Find, cause: Cause, detail: str) -> None:
        if not find.file and any(one["url"] == find.url for one in self.refused):
            return
        name = find.url or (find.file and find.file.name)
        message = f"{name} is likely the paper, but it was not checked: {detail}."
        if cause is Cause.PROBABLE_VERSION:
            message = f"{name} is probably another version of the paper: {detail}."
        self.unchecked.append((find, reason(cause, message, find.url or None)))

    def reject(self, url: str, cause: Cause, detail: str, visit: Visit) -> None:
        same = [one for one in self.rejected if (one.url, one.cause, one.detail) == (url, cause, detail)]
        self.rejected = [one for one in self.rejected if one not in same]
        self.rejected.append(Rejection(url, cause, detail, max([visit.lead.score, *(one.score for one in same)])))

    def note_companions(self, kinds: Mapping[str, Cause], page: str | None = None) -> None:
        for url, kind in kinds.items():
            known = self.companions.get(url, CompanionLink(kind))
            self.companions[url] = replace(known, page=known.page or page)

    def reject_file(self, file: File, verdict: Verdict, visit: Visit) -> None:
        """A file that is a companion is kept, under the address that its page links even after a redirect."""
        assert verdict.cause
        self.reject(url := file.url or file.name, verdict.cause, verdict.detail, visit)
        url = visit.lead.url if visit.lead.url in self.companions else url
        if known := self.companions.get(url):
            kind = verdict.cause if verdict.cause in COMPANION_KINDS else known.kind
            self.companions[url] = replace(known, kind=kind, file=file)
        elif verdict.cause in COMPANION_KINDS:
            is_own_link = visit.came_by and visit.lead.score >= LIKELY
            self.companions[url] = CompanionLink(verdict.cause, visit.referer if is_own_link else None, file)

    def take_refusals_for_paywall(self, publisher_hosts: Set[str]) -> None:
        """For a work that an index calls closed, report its publisher's bot check as a paywall."""
        refusals = {Cause.BLOCKED, *BARS_PROGRAMS}
        detail = "an index calls it closed, and its publisher refuses programs"
        for find, why in list(self.unchecked):
            if why["code"] in refusals and host_of(find.url) in publisher_hosts:
                self.unchecked.remove((find, why))
                self.reject(find.url, Cause.PAYWALL, detail, find.visit)
        for at, one in enumerate(self.rejected):
            if one.cause in refusals and host_of(one.url) in publisher_hosts:
                self.rejected[at] = replace(one, cause=Cause.PAYWALL, detail=detail)

    def is_settled(self, sha256: str) -> bool:
        """Whether the file is among the finds already, or the user has rejected it."""
        finds = [*self.verified, *(find for find, _ in self.unchecked)]
        is_refused = any(one.get("sha256") == sha256 for one in self.refused)
        return is_refused or any(find.file and find.file.sha256 == sha256 for find in finds)

    def ending(
        self, wanted: int, silent_sources: Mapping[str, SourceError]
    ) -> tuple[Status, Reason | None, list[Find]]:
        if self.verified:
            return Status.FOUND, None, self.verified
        if self.unchecked and not self.cut_short:
            # A file in hand is worth more than a link, and one that has been read more than one that has not.
            best = sorted(self.unchecked, key=lambda pair: (pair[0].file is None, not pair[0].evidence))[:wanted]
            return Status.UNVERIFIED, best[0][1], [find for find, _ in best]
        why = self.cut_short or self._obstacle(silent_sources) or self._why_absent()
        if fault := self.doi_fault:
            why = {**why, "message": f"{why['message']} Note that {fault.detail}."}
        return Status.INCOMPLETE if why["code"] in WORTH_ANOTHER_TRY else Status.NOT_FOUND, why, []

    def _best_rejection(self, causes: Set[Cause], least_score: float) -> Rejection | None:
        fitting = [one for one in self.rejected if one.cause in causes and one.score >= least_score]
        return max(fitting, key=lambda one: one.score, default=None)

    def _obstacle(self, silent_sources: Mapping[str, SourceError]) -> Reason | None:
        """What kept the search from a lead that mattered. Once the author's list is read, only its links do."""
        is_offline = any(isinstance(error, NoNetworkError) for error in silent_sources.values())
        if is_offline or self._best_rejection({Cause.OFFLINE}, 0):
            return reason(Cause.OFFLINE, f"There was no network. {OFFLINE_ADVICE}", self.listed_at)
        paywalled = self._best_rejection({Cause.PAYWALL}, PROMISING)
        if paywalled:
            # A spent allowance casts no doubt on a paywall that was seen.
            silent_sources = {name: why for name, why in silent_sources.items() if not isinstance(why, QuotaSpentError)}
        blocked = self._best_rejection(WORTH_ANOTHER_TRY, PLAUSIBLE if self.listed_at else PROMISING)
        blocked = blocked or self._failure_on_listing_site() or self._best_rejection(OPENS_BY_HAND, PROMISING)
        if blocked and (blocked.score >= LIKELY or not silent_sources):
            return reason(blocked.cause, f"{blocked.url} could not be read: {blocked.detail}.", blocked.url)
        if silent_sources:
            silent = "; ".join(f"{name}: {why}" for name, why in silent_sources.items())
            link = next((one.url for one in (paywalled, blocked) if one), self.listed_at)
            return reason(Cause.SOURCE_FAILED, f"No copy was found, but not every source answered ({silent}).", link)
        return None

    def _failure_on_listing_site(self) -> Rejection | None:
        """The title may have been met in the site's news, and its list of papers have failed."""
        failures = (one for one in self.rejected if one.cause in TRANSIENT and one.score >= PROMISING)
        return next((one for one in failures if host_of(one.url) == host_of(self.listed_at or "")), None)

    def _why_absent(self) -> Reason:
        if wall := self._best_rejection({Cause.PAYWALL}, PROMISING):
            return reason(Cause.PAYWALL, f"The only known copy is behind a paywall or login at {wall.url}.", wall.url)
        if self.ran_out_of_budget:
            message = (
                "No copy was found in as many pages as may be tried for one paper (see PASE_PAGE_BUDGET); "
                f"{self.pages_read} of them could be read."
            )
            return reason(Cause.PAGE_BUDGET, message, self.listed_at)
        if self.refused:
            return reason(Cause.REJECTED, "You rejected the only copy that was found.", self.listed_at)
        if not self.pages_read and not self.rejected:
            return reason(Cause.NO_LEADS, "No open copy is known, and there was no page to start from.")
        message = "None of the pages and links that were tried gave a copy."
        if self.listed_at:
            message += f" The title is listed at {self.listed_at}."
        if cut := self._best_rejection({Cause.TOO_LARGE}, 0):
            message += f" It may be at {cut.url}, but {cut.detail}."
        if closest := self._best_rejection(set(Cause) - {Cause.TOO_LARGE}, NEAR_MISS):
            message += f" The closest was {closest.url}, but {closest.detail}."
        return reason(Cause.NO_COPY, message, self.listed_at)
