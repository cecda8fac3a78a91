"""Draw the first page of each copy for the report, while its bytes are at hand."""

import asyncio
from contextlib import suppress

from pase_crawler.crawl.documents import save_first_page
from pase_crawler.crawl.outcome import Outcome
from pase_crawler.pdf.model import UnreadableError
from pase_crawler.reporting.folder import write_atomically
from pipelines.base import Pipeline


class FirstPagePipeline(Pipeline):
    async def process_item(self, item: object) -> object:
        if isinstance(item, Outcome) and self.job.options.report and item.copies and (file := item.copies[0].file):
            with suppress(UnreadableError, OSError):
                if file.picture:
                    await asyncio.to_thread(write_atomically, self.job.folder.picture_path(file.sha256), file.picture)
                else:
                    await asyncio.wrap_future(
                        save_first_page(self.job.workers, file.body, file.sha256, self.job.folder)
                    )
        return item
