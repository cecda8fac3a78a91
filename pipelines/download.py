"""Save the copies that a search ended with, and the companions that passed their check."""

import errno

from pase_crawler.crawl.tasks import Answer
from pase_crawler.errors import MAKE_ROOM
from pase_crawler.model.causes import Cause
from pase_crawler.model.citation import Citation
from pase_crawler.model.result import Status, reason
from pase_crawler.search.companions import Companions
from pipelines.base import Pipeline

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class DownloadPipeline(Pipeline):
    async def process_item(self, item: object) -> object:
        if isinstance(item, Answer) and (outcome := item.outcome) and self.spider.options.download:
            try:
                await self.spider.store.save_finds(outcome)
            except Exception as error:
                # Each store has errors of its own, and none of them may cost the citation its result.
                outcome.status = Status.INCOMPLETE
                # A server's callers read this, so it leaves out the path.
                message = f"The copy could not be saved: {getattr(error, 'strerror', None) or error}."
                outcome.reason = reason(Cause.SAVE_FAILED, message, outcome.finds[0].url)
                if isinstance(error, OSError) and error.errno in _NO_ROOM:
                    self.spider.give_up(f"A paper could not be saved ({error.strerror}). {MAKE_ROOM}")
        if isinstance(item, Answer) and item.companions and isinstance(item.record, Citation):
            async with item.companions.saving:
                await self._save_companions(item.companions, self._stem(item, item.record))
        return item

    def _stem(self, answer: Answer, record: Citation) -> str:
        outcome, earlier = answer.outcome, answer.earlier
        saved = next((find.saved_as for find in outcome.finds), None) if outcome else None
        old_stands = earlier and earlier.result["status"] == Status.FOUND and outcome and outcome.status != Status.FOUND
        file = earlier.result["file"] if earlier and (old_stands or not saved) else saved
        return self.spider.store.stem_beside(file, outcome.citation if outcome else record)

    async def _save_companions(self, companions: Companions, stem: str) -> None:
        for url, file in list(companions.to_save.items()):
            try:
                name = f"{stem}-{companions.entries[url]['kind']}"
                companions.note_saved(url, companions.path_of(file) or await self.spider.store.save(name, file))
            except Exception as error:
                companions.note_unsaved(url, str(getattr(error, "strerror", None) or error))
