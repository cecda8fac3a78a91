"""The links that failed one citation's search, and which of them a web archive may be asked for."""

from collections.abc import Callable, Set
from urllib.parse import unquote

from pase_crawler.model.causes import Cause
from pase_crawler.model.leads import LIKELY
from pase_crawler.model.urls import host_of
from pase_crawler.search.frontier import Visit

MAX_DEAD_LINKS = 3


class DeadLinks:
    def __init__(self) -> None:
        self._wanted: dict[str, Visit] = {}
        self._failed: dict[str, tuple[str, Cause]] = {}
        """Where each failed address ended, and why."""

    def note(self, visit: Visit, url: str, cause: Cause) -> None:
        """An archive is asked for a likely link that is dead, and for an open copy that is behind a bot check."""
        lead, is_dead = visit.lead, cause in (Cause.DEAD_LINK, Cause.UNREACHABLE)
        self._failed |= dict.fromkeys((lead.url, url), (url, cause))
        is_likely = lead.score >= LIKELY or (visit.at_home and not visit.came_by)
        is_wanted = (is_dead and is_likely) or (lead.is_open and cause is Cause.BLOCKED)
        if is_wanted and len(self._wanted) < MAX_DEAD_LINKS:
            self._wanted[url if host_of(lead.url) == "doi.org" else lead.url] = visit

    def note_record(self, visit: Visit) -> None:
        """An index may call a link open only after it has failed."""
        if visit.lead.is_open and visit.lead.url in self._failed:
            self.note(visit, *self._failed[visit.lead.url])

    @property
    def has_open_copy(self) -> bool:
        return any(visit.lead.is_open for visit in self._wanted.values())

    def for_archive(self, doi: str | None, publisher_hosts: Set[str]) -> tuple[str, ...]:
        """An archive is never asked for a publisher's copy, unless an index calls that open."""

        def is_publishers(url: str) -> bool:
            return host_of(url) in publisher_hosts or bool(doi and doi in unquote(url).lower())

        return tuple(url for url, visit in self._wanted.items() if visit.lead.is_open or not is_publishers(url))

    def visit_to(self, original: str, is_via_doi: Callable[[Visit], bool]) -> Visit | None:
        """The visit that an archive's copy stands in for.

        An archive lists closed files too. One counts if it is from the open copy's host, or if all are open.
        """
        lost = ((url, visit) for url, visit in self._wanted.items() if visit.lead.is_open)
        fitting = (visit for url, visit in lost if host_of(url) == host_of(original) or is_via_doi(visit))
        return self._wanted.get(original) or next(fitting, None)
