"""Find the indexes' records of a reference, with no more questions than it takes."""

import asyncio
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import reduce

from scrapy.settings import Settings

from pase_crawler.concurrency import in_background
from pase_crawler.crawl.services import SourceClient
from pase_crawler.errors import InputError
from pase_crawler.model.citation import Citation
from pase_crawler.model.questions import Clues, Query, SourceError, Stage, Work
from pase_crawler.model.same_work import AGREES, Comparison, has_distinctive_title, have_other_dois
from pase_crawler.model.similarity import names_sequel, same_work_title, title_overlap
from pase_crawler.service.asking import ask_sources
from pase_crawler.service.check_fields import (
    NEAR,
    OTHER,
    SAME,
    Fit,
    are_other_venues,
    compare,
    is_notice,
    is_preprint,
    lacks_one_word,
    shares_author,
)
from pase_crawler.sources.doi_registry import DoiRegistry
from pase_crawler.sources.registry import chosen_sources

AT_ONCE = 100
"""How many look-ups are enough to fill every source's batches."""
_FULL_RECORDS = ("crossref", "openalex", "europepmc")
"""These give the volume and pages, and know of retractions. They are asked first."""
_NO_INDEXES = ("unpaywall", "doi")
"""Unpaywall has OpenAlex's data, and the registry of DOIs has no records."""
IDENTIFIERS = {"doi": "DOI", "arxiv_id": "arXiv id", "pmid": "PMID", "pmcid": "PMCID"}
_PLACE = ("venue", "volume", "pages")


class Relation(IntEnum):
    """What a record is to the reference."""

    OTHER_WORK = 0
    OTHER_VERSION = 1
    """It has the title and authors, but came out elsewhere: a meeting's paper and the journal's, or two editions."""
    PREPRINT = 2
    """One of the two is a preprint of the other."""
    CITED = 3


@dataclass(frozen=True)
class Match:
    source: str
    work: Work
    named_by: str | None
    """The reference's identifier that leads to it, such as "doi"."""
    fits: dict[str, Fit]
    relation: Relation

    @property
    def record(self) -> Citation:
        return self.work.citation

    @property
    def rank(self) -> tuple[Relation, bool, int, bool]:
        return self.relation, self.fits.get("title") is not OTHER, sum(self.fits.values()), bool(self.named_by)


class LookUp:
    def __init__(self, cited: Citation, clients: Sequence[SourceClient]) -> None:
        self.cited, self._clients = cited, [client for client in clients if client.name not in _NO_INDEXES]
        self.matches: list[Match] = []
        self.asked: dict[str, None] = {}
        self.failures: dict[str, str] = {}
        """Why each source that left a question unanswered did so."""
        self.is_registered: bool | None = None
        """What the registry says of a cited DOI that no index knows."""
        self._registry = [client for client in clients if isinstance(client.source, DoiRegistry)]
        self._sent: set[Query] = set()

    @property
    def best(self) -> Match | None:
        return max((match for match in self.matches if match.relation), key=lambda match: match.rank, default=None)

    @property
    def witnesses(self) -> list[Match]:
        """The best record, and those that other indexes have of the same publication."""
        if not (best := self.best):
            return []
        others = (match for match in self.matches if match is not best and match.relation)
        return [best, *(match for match in others if _is_same_publication(best, match))]

    @property
    def faults(self) -> list[str]:
        """The fields in which no index bears the reference out."""
        return self.fields_that_are(OTHER) if self.is_placed else []

    def fields_that_are(self, fit: Fit) -> list[str]:
        """Where the indexes disagree, the one nearest to the reference counts."""
        nearest: dict[str, Fit] = {}
        for field, each in (pair for match in self.witnesses for pair in match.fits.items()):
            nearest[field] = max(nearest.get(field, each), each)
        # An index that has one date cannot excuse a year which one that has all the dates rules out.
        if nearest.get("year") is NEAR and any(match.work.years for match in self.witnesses):
            nearest["year"] = OTHER
        return [field for field in nearest if nearest[field] is fit]

    @property
    def is_placed(self) -> bool:
        """Whether a record is that of the cited publication."""
        return bool(self.best and self.best.relation is Relation.CITED)

    @property
    def doi(self) -> str | None:
        """The DOI of the cited publication."""
        return next((match.record.doi for match in self.witnesses if match.record.doi and self.is_placed), None)

    @property
    def is_sure(self) -> bool:
        """Whether the best record is that of the cited publication beyond doubt."""
        if not (best := self.best) or not self.is_placed:
            return False
        if best.named_by:
            return True
        if any(have_other_dois(best.record, rival.record) for rival in self.matches if rival.rank == best.rank):
            return False
        same = {*self.fields_that_are(SAME)} - {"issue"}
        # It may be another paper of the same authors, or another version.
        if {"title", "venue"} & {*self.faults} and ("pages" not in same or "authors" in self.faults):
            return False
        return len(same) >= 3 + (len(self.faults) > 1) + (best.fits.get("venue") is NEAR)

    @property
    def publication(self) -> Work | None:
        """The best record if it is sure, with its gaps filled by the other indexes."""
        if not self.is_sure:
            return None
        best, *others = (match.work for match in self.witnesses)
        citation = reduce(Citation.completed_by, (other.citation for other in others), best.citation)
        genre = next((work.genre for work in (best, *others) if work.genre), "")
        return replace(best, citation=citation, genre=genre)

    async def run(self, may_spend: Callable[[], bool] = lambda: True) -> None:
        """`may_spend` is asked before a search that draws on a daily allowance."""
        cited = self.cited
        await self._by_identifier(cited, is_cited=True)
        if cited.doi and not any(match.named_by == "doi" for match in self.matches):
            await self._ask_registry()
        full = [client for client in self._clients if client.name in _FULL_RECORDS]
        rest = [client for client in self._clients if client not in full]
        # A failure in the second round may open a question, as arXiv's stand in for DataCite's.
        rounds = ((Stage.TITLE, full), (Stage.TITLE, rest), (Stage.TITLE, rest), (Stage.RATIONED, self._clients))
        for stage, clients in rounds:
            if self._is_settled(is_thorough=clients is full) or (stage is Stage.RATIONED and not may_spend()):
                break
            await self._ask(clients, Citation(title=self._search_words(), authors=cited.authors), stage, None)
            # A second opinion, and word of a retraction.
            if (best := self.best) and best.record.doi:
                await self._by_identifier(Citation(doi=best.record.doi), is_cited=False)

    def _is_settled(self, is_thorough: bool) -> bool:
        """A record that differs may be a namesake's, until more than the place itself says that it is not."""
        best = self.best
        if not best or not self._search_words():
            return not self._search_words()
        if best.relation is not Relation.CITED:
            return bool(best.named_by) and not is_thorough
        is_pinned = bool(best.named_by) or sum(best.fits.get(field) is SAME for field in _PLACE) > 1
        return not self.faults or (is_pinned and not is_thorough)

    def _search_words(self) -> str:
        """Some styles give no title, and Crossref finds such an article by its place."""
        cited = self.cited
        place = (cited.venue, cited.volume, cited.pages, str(cited.year or ""))
        return cited.title or (" ".join(filter(None, place)) if cited.authors and all(place[:3]) else "")

    async def _ask_registry(self) -> None:
        for client in self._registry:
            try:
                self.is_registered = bool(await client.ask(next(iter(client.queries(Clues(self.cited))))))
            except SourceError as error:
                self.failures["doi.org"] = str(error)

    async def _by_identifier(self, named: Citation, *, is_cited: bool) -> None:
        """Each is looked up alone, since one of them may be wrong."""
        first = [client for client in self._clients if client.name in (*_FULL_RECORDS, "datacite")]
        for clients in (first, self._clients):
            for field in (field for field in IDENTIFIERS if getattr(named, field)):
                bare = Citation(**{field: getattr(named, field)})
                await self._ask(clients, bare, Stage.IDENTIFIER, field if is_cited else None)
            if self.matches:
                return

    async def _ask(self, clients: Iterable[SourceClient], known: Citation, stage: Stage, named_by: str | None) -> None:
        working = frozenset(client.name for client in self._clients) - self.failures.keys()
        clues = Clues(known, known.pmcid, working_sources=working)
        # Of Europe PMC's two questions about a PMCID, the first is for the file.
        last = ((client, [each for each in client.queries(clues) if each.stage is stage][-1:]) for client in clients)
        open_ = [(client, query) for client, queries in last for query in queries if query not in self._sent]
        self._sent.update(query for _, query in open_)
        for matches in await asyncio.gather(*(self._answers(*each, named_by) for each in open_)):
            self.matches += matches

    async def _answers(self, client: SourceClient, query: Query, named_by: str | None) -> list[Match]:
        self.asked[client.name] = None
        try:
            answers = await client.ask(query)
        except SourceError as error:
            self.failures.setdefault(client.name, str(error))
            return []
        works = [answer for answer in answers if isinstance(answer, Work) and answer.citation.title]
        return await in_background(lambda: [match(self.cited, client.name, work, named_by) for work in works])


def look_up_each(citations: Iterable[Citation], settings: Settings, report: Callable[[LookUp], None]) -> bool:
    """Report each in their order, and say whether all were reached. It runs the reactor, so once in a process."""
    if not (sources := chosen_sources(settings)):
        raise InputError("There is no index to ask: PASE_SOURCES is none.")

    async def run_all(clients: list[SourceClient]) -> None:
        room = asyncio.Semaphore(AT_ONCE)

        async def run(citation: Citation) -> LookUp:
            async with room:
                await (look_up := LookUp(citation, clients)).run()
                return look_up

        async with asyncio.TaskGroup() as group:
            tasks = deque(group.create_task(run(citation)) for citation in citations)
            while tasks:
                report(await tasks.popleft())

    return ask_sources(settings, [*sources, DoiRegistry(settings)], run_all)


def match(cited: Citation, source: str, work: Work, named_by: str | None = None) -> Match:
    record = work.citation
    named_by = "doi" if Comparison(cited, record).doi() is AGREES else named_by
    fits, is_by_identifier = compare(cited, work), bool(named_by)
    if not _is_same_work(cited, record, fits, is_by_identifier):
        return Match(source, work, named_by, fits, Relation.OTHER_WORK)
    relation = _relation(cited, work, fits, is_by_identifier)
    if relation is Relation.CITED:
        if fits.get("venue") is OTHER and not are_other_venues(cited, work):
            fits["venue"] = NEAR
        # The same authors on the same pages, under a title with hardly a word in common, have been translated.
        is_translated = title_overlap(cited.title, record.title) < 0.3
        if fits.get("title") is OTHER and (is_translated or lacks_one_word(cited.title, record.title)):
            fits["title"] = NEAR
    return Match(source, work, named_by, fits, relation)


def _is_same_work(cited: Citation, record: Citation, fits: dict[str, Fit], is_by_identifier: bool) -> bool:
    has_author = shares_author(cited, record)
    is_same_place = fits.get("pages") is SAME and SAME in (fits.get("volume"), fits.get("venue"))
    is_elsewhere = OTHER in (fits.get("year"), fits.get("volume"), fits.get("pages"))
    if "title" not in fits:
        is_other = fits.get("authors") is OTHER and not has_author and not is_same_place
        return not is_other if is_by_identifier else has_author and is_same_place
    if fits["title"] is not OTHER:
        if is_by_identifier or is_same_place:
            return True
        if has_author:
            return has_distinctive_title(cited) or fits["title"] is SAME or not is_elsewhere
        # A book's review has the book's title, and another author.
        is_alike = not is_elsewhere and (fits.get("authors") is not OTHER or fits.get("venue") is SAME)
        is_whole = same_work_title(cited.title, record.title) and has_distinctive_title(record)
        return is_whole and has_distinctive_title(cited) and (is_alike or not (cited.authors or fits.get("venue")))
    if is_notice(cited.title) != is_notice(record.title) or names_sequel(record.title) != names_sequel(cited.title):
        return False
    overlap = title_overlap(cited.title, record.title)
    # Several abstracts by one group may share a page.
    if has_author and is_same_place and (is_by_identifier or overlap >= 0.6 or (cited.page_count or 0) > 2):
        return True
    if is_by_identifier:
        return overlap >= 0.6 and (has_author or "authors" not in fits) and not is_elsewhere
    is_alike = fits.get("authors") in (SAME, NEAR) and fits.get("year") is fits.get("venue") is SAME
    return overlap >= 0.6 and is_alike and not is_elsewhere


def _relation(cited: Citation, work: Work, fits: dict[str, Fit], is_by_identifier: bool) -> Relation:
    record = work.citation
    if is_preprint(record) != is_preprint(cited) and (cited.venue or is_preprint(cited)):
        return Relation.PREPRINT
    if is_preprint(record):
        # It may be cited by the year of any of its versions.
        return Relation.PREPRINT if fits.get("year") is OTHER else Relation.CITED
    is_numbered = fits.get("pages") is SAME or fits.get("volume") is fits.get("year") is SAME
    if is_by_identifier or is_numbered:
        return Relation.CITED
    if fits.get("venue") is OTHER:
        # Few papers come out twice in one year.
        is_misplaced = fits.get("year") is SAME and OTHER not in (fits.get("volume"), fits.get("pages"))
        return Relation.CITED if is_misplaced and are_other_venues(cited, work) else Relation.OTHER_VERSION
    if fits.get("venue") is SAME:
        # A journal prints a meeting's abstracts, and later some of them as articles.
        is_abstract = 1 in (cited.page_count, record.page_count) or not (cited.page_count and record.page_count)
        is_reprint = fits.get("volume") is OTHER and fits.get("pages") is OTHER and is_abstract
        return Relation.OTHER_VERSION if is_reprint else Relation.CITED
    return Relation.OTHER_VERSION if OTHER in map(fits.get, ("year", "volume", "pages")) else Relation.CITED


def _is_same_publication(best: Match, other: Match) -> bool:
    if best.record.doi and other.record.doi:
        return not have_other_dois(best.record, other.record) and best.relation is other.relation
    return best.relation is other.relation and is_preprint(best.record) == is_preprint(other.record)
