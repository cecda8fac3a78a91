"""Open each candidate in a worker process and decide whether it is the cited work."""

import asyncio

from itemadapter import ItemAdapter

from pase_crawler.causes import Cause
from pase_crawler.crawl.background import in_background
from pase_crawler.crawl.items import Candidate
from pase_crawler.matching.verdict import OPENING_PAGES, Verdict, judge
from pase_crawler.pdf.model import UncheckableError, UnreadableError
from pase_crawler.pdf.workers import WorkerPool
from pipelines.base import Pipeline


class VerifyPipeline(Pipeline):
    def open_spider(self) -> None:
        self._workers = WorkerPool(self.job.options.pdf_workers, self.job.options.pdf_timeout)

    def close_spider(self) -> None:
        self._workers.close()

    async def process_item(self, item: object) -> object:
        if isinstance(item, Candidate) and self.job.options.verify:
            ItemAdapter(item)["verdict"] = await self._verdict(item)
        return item

    async def _verdict(self, item: Candidate) -> Verdict:
        file = item.file
        if file.opening is None:
            reading = self._workers.submit("pase_crawler.pdf.reader:read_document", file.body, OPENING_PAGES)
            file.opening = asyncio.wrap_future(reading)
        try:
            document = await asyncio.shield(file.opening)
        except UnreadableError as error:
            return Verdict(Cause.CANNOT_OPEN if isinstance(error, UncheckableError) else Cause.DAMAGED, str(error))
        return await in_background(judge, item.citation, document, at_cited_address=item.at_cited_address)
