"""Save the copies that a search ended with."""

import errno

from pase_crawler.crawl.tasks import Answer
from pase_crawler.errors import MAKE_ROOM
from pase_crawler.model.causes import Cause
from pase_crawler.model.result import Status, reason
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
        return item
