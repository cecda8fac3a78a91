"""`scrapy crawl pase -a citations=FILE`"""

import asyncio
import logging
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem

from pase_crawler.collection.retry import Attempt, standing_attempt
from pase_crawler.crawl.internals import run_pipelines
from pase_crawler.crawl.local_tasks import ListTasks, file_names, read_list
from pase_crawler.crawl.tasks import Answer, CitationTask, StoppedError, TaskSource, checked_against_files
from pase_crawler.model.causes import Cause
from pase_crawler.model.citation import BadRecord, Citation
from pase_crawler.model.result import Companion, Result, Status, for_record, reason
from pase_crawler.search.companions import Companions
from pase_crawler.search.findings import Outcome
from pase_crawler.search.interfaces import FileItem, PageItem
from pase_crawler.search.search import Search
from pase_crawler.spiders.base import SEARCH_ARGUMENTS, TaskSpider

logger = logging.getLogger(__name__)


class PaseSpider(TaskSpider):
    """Finds, checks and saves an open copy of each citation."""

    name = "pase"
    arguments: tuple[str, ...] = ("citations", "encoding", *SEARCH_ARGUMENTS, "retry")

    def own_tasks(self, crawler: Crawler, arguments: Mapping[str, Any]) -> TaskSource:
        """The citations come from a file, unless this is a worker."""
        if not (given := arguments.get("_list")):
            files = arguments.get("_files") or file_names(arguments.get("citations", ""))
            adds = bool(arguments.get("_adds"))
            given = read_list(files, arguments.get("encoding") or None, self.store.folder, adds=adds)
        return ListTasks(given, crawler, self.options, self.store, [source.name for source in self.sources])

    async def find(self, task: CitationTask) -> list[Answer]:
        """Recall what is known of a work, search for it if that is due, and answer each record that cites it."""
        if isinstance(task.citation, BadRecord):
            return [Answer(task, task.citation, None, Outcome.invalid(task.citation))]
        known = [(record, await self.recall(task, record)) for record in task.records]
        # Whoever queued a job has decided that it is due.
        due = [record for record, earlier in known if task.key or self.retry_policy.is_due(earlier, self.effort)]
        finds = (one for record, one in known if one and record not in due and one.result["status"] == Status.FOUND)
        if due and (shared := next(finds, None)):
            # A record that has just joined the list repeats a work that is found.
            inherited = replace(shared, is_inherited=True)
            known, due = [(record, inherited if record in due else earlier) for record, earlier in known], []
        rejections = (one for _, earlier in known if earlier for one in earlier.result["rejected"])
        refused = {(one["url"], one.get("sha256")): one for one in rejections if one["cause"] == Cause.REJECTED}
        outcome = await self.search(task, task.citation, list(refused.values())) if due else None
        companions = await self.companions(task, task.citation, [one.result for _, one in known if one], outcome)
        return [Answer(task, record, one, outcome if record in due else None, companions) for record, one in known]

    async def recall(self, task: CitationTask, record: Citation) -> Attempt | None:
        """An earlier find counts only while its file is whole."""
        earlier = await self.tasks.recall(task, record)
        return await checked_against_files(earlier, record, self.store.folder, self.workers, self.store.has)

    async def search(self, task: CitationTask, citation: Citation, refused: list[dict[str, str]]) -> Outcome:
        """Try the user's own files. Then ask for leads, and follow the best until a file proves to be the paper."""
        if task.set_aside:
            return Outcome(citation, Status.INCOMPLETE, reason(Cause.SET_ASIDE, task.set_aside))
        self._trust_own_links(task, citation)
        options = replace(self.options, seeds=self.options.seeds + task.seeds)
        search = Search(citation, options, self.fetcher, self.services, self.inspect)
        try:
            with self.stoppable(), self.open_searches.including(search):
                await search.run(await self.tasks.at_hand(task, citation), refused)
        except StoppedError:
            search.cut_short(Cause.INTERRUPTED, "The crawl was stopped before this search ended.")
        except Exception as error:
            logger.exception("The search for citation %s failed", citation.id)
            message = f"PaSE failed on this citation ({type(error).__name__}); the log has details."
            search.cut_short(Cause.INTERNAL_ERROR, message)
        return search.outcome()

    async def companions(
        self, task: CitationTask, citation: Citation, earlier: list[Result], outcome: Outcome | None
    ) -> Companions | None:
        """Fetch the slides, posters and supplements that are due, without repeating the search."""
        met = outcome.companions if outcome else {}
        if not met and not any(result["companions"] for result in earlier):
            return None
        companions = Companions(earlier, outcome.as_result() if outcome else None, met)
        if not (due := companions.due if self.options.companions and not task.set_aside else []):
            return companions if any(one["path"] for one in companions.entries.values()) else None
        self._trust_own_links(task, citation)
        cited = outcome.citation if outcome else _as_described(citation, earlier[0])
        try:
            with self.stoppable():
                await companions.fetch(cited, self.fetcher, self.workers, self.options.citation_timeout)
        except StoppedError:
            companions.stop(due)
        return companions

    async def inspect(self, item: PageItem | FileItem) -> None:
        """The pipelines find a page's citation block and its nearest link, or verify a file. They then drop it."""
        with suppress(DropItem):
            await run_pipelines(self.crawler, item)

    async def record(self, answer: Answer) -> Result | None:
        """The pipelines have saved the answer's files. Keep the result that stands, and give it to the feeds."""
        latest = await self._attempt(answer.outcome) if answer.outcome else None
        earlier = answer.earlier
        if answer.companions:
            entries = list(answer.companions.entries.values())
            earlier, latest = [one and await self._amended(one, entries) for one in (earlier, latest)]
        standing = standing_attempt(earlier, latest)
        result, first = standing.result, answer.task.citation
        if isinstance(answer.record, Citation):
            result = for_record(result, answer.record, None if answer.record.id == first.id else first.id)
        result = result | {"from_file": answer.task.file_of.get(result["id"])}
        return result if await self.tasks.record(answer.task, result, latest, standing) else None

    def _trust_own_links(self, task: CitationTask, citation: Citation) -> None:
        self.hosts.trust((*task.seeds, *(citation.urls if task.is_users_own else ())))

    async def _attempt(self, outcome: Outcome) -> Attempt:
        stamps = await self._stamps([find.saved_as for find in outcome.finds if find.saved_as])
        effort = replace(self.effort, heard_every_source=outcome.heard_every_source)
        return Attempt(outcome.as_result(), effort, stamps=stamps)

    async def _amended(self, attempt: Attempt, companions: list[Companion]) -> Attempt:
        if companions == attempt.result["companions"]:
            return attempt
        stamps = await self._stamps([one["path"] for one in companions if one["path"]])
        result = attempt.result | {"companions": companions}
        return replace(attempt, result=result, stamps={**attempt.stamps, **stamps}, is_amended=True)

    async def _stamps(self, files: list[str]) -> dict[str, str]:
        return await asyncio.to_thread(lambda: {file: self.store.folder.stamp(file) for file in files}) if files else {}


def _as_described(citation: Citation, result: Result) -> Citation:
    """A record that is only an identifier has the title and authors that its search learnt."""
    completed = citation.completed_by(Citation.from_fields(result.get("record") or {}))
    return replace(completed, title=completed.title or result["title"] or "")
