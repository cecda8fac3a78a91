"""Save the copies that a search ended with."""

import errno

from itemadapter import ItemAdapter

from pase_crawler.crawl.outcome import Outcome, Reason, Status
from pase_crawler.crawl.stores import save_copies
from pase_crawler.model.causes import Cause
from pipelines.base import Pipeline

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class DownloadPipeline(Pipeline):
    async def process_item(self, item: object) -> object:
        if isinstance(item, Outcome) and self.job.options.download:
            try:
                await save_copies(item, self.job.store)
            except Exception as error:
                # Each store has errors of its own, and none of them may cost the citation its result.
                reason = Reason(Cause.SAVE_FAILED, f"The copy could not be saved: {error}.", item.copies[0].url)
                ItemAdapter(item).update(status=Status.INCOMPLETE, reason=reason)
                if isinstance(error, OSError) and error.errno in _NO_ROOM:
                    self.give_up(f"a paper could not be saved ({error.strerror})")
        return item
