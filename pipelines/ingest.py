"""Add each saved paper to the library while the crawl goes on."""

import asyncio
import logging
from collections import Counter
from concurrent.futures import CancelledError, Future
from functools import partial
from typing import TYPE_CHECKING

from pase_crawler.errors import InputError
from pase_crawler.terminal import counted, say
from pipelines.base import Pipeline

if TYPE_CHECKING:
    from pase_crawler.library.ingest import Ingested

logger = logging.getLogger(__name__)
_FEW = 5


class IngestPipeline(Pipeline):
    def open_spider(self) -> None:
        self._pending: set[Future[Ingested]] = set()
        self._actions = Counter[str]()

    async def process_item(self, item: object) -> object:
        """No search waits for it: the file is saved, and `pase ingest` can always catch up."""
        if isinstance(item, dict) and (ingester := self.spider.ingester):
            from pase_crawler.library.offers import offers_of

            for offer in offers_of(item, self.spider.store.folder):
                self._pending.add(task := ingester.extractor.pool.run(partial(ingester.ingest, offer)))
                task.add_done_callback(self._note)
        return item

    def _note(self, task: "Future[Ingested]") -> None:
        try:
            self._actions[(result := task.result()).action] += 1
            if result.detail:
                logger.warning("The library: %s %s; %s.", result.file, result.action, result.detail)
        except CancelledError:
            pass
        except Exception as error:
            logger.error("A paper was not added: %s", error, exc_info=not isinstance(error, InputError))
            self.spider.has_gaps = True
        self._pending.discard(task)

    async def close_spider(self) -> None:
        if not (ingester := self.spider.ingester):
            return
        if len(self._pending) > _FEW and not self.spider.was_cut_short:
            say(f"Adding the last {len(self._pending):,} papers to the library.")
        while self._pending and not self.spider.was_cut_short:
            await asyncio.sleep(0.05)
        left = len(self._pending)
        await asyncio.to_thread(ingester.close)
        rest = f" `pase ingest` adds the other {left:,}." if left else ""
        say(f"Library: {counted(self._actions['added'], 'document')} added.{rest}")
