"""Save the copies that a search ended with."""

from itemadapter import ItemAdapter

from pase_crawler.causes import Cause
from pase_crawler.crawl.outcome import Outcome, Reason, Status
from pase_crawler.file_names import file_stem
from pipelines.base import Pipeline


class DownloadPipeline(Pipeline):
    async def process_item(self, item: object) -> object:
        if isinstance(item, Outcome) and self.job.options.download:
            try:
                await self._save(item)
            except Exception as error:
                # Each store has errors of its own, and none of them may cost the citation its result.
                reason = Reason(Cause.SAVE_FAILED, f"The copy could not be saved: {error}.", item.copies[0].url)
                ItemAdapter(item).update(status=Status.INCOMPLETE, reason=reason)
        return item

    async def _save(self, outcome: Outcome) -> None:
        # Apart from the rest, so that nobody takes an unchecked file for a proven one.
        folder = "" if outcome.status is Status.FOUND else "unverified/"
        for copy in outcome.copies:
            if file := copy.file:
                stem = folder + file_stem(outcome.citation)
                copy.saved_as = await self.job.store.save(stem, file.format, file.body, file.sha256)
