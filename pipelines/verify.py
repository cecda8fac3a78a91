"""Open each candidate in a worker process and decide whether it is the cited work."""

import asyncio

from itemadapter import ItemAdapter

from pase_crawler.crawl.background import in_background
from pase_crawler.crawl.clock import CLOCK
from pase_crawler.crawl.documents import read_opening, verdict_on_error
from pase_crawler.crawl.items import Candidate
from pase_crawler.matching.verdict import Verdict, judge
from pase_crawler.model.causes import Cause
from pase_crawler.pdf.model import OverdueError, UnreadableError
from pipelines.base import Pipeline

_OTHER_WORDING = (Cause.OTHER_TITLE, Cause.SIBLING, Cause.MENTION, Cause.OTHER_AUTHORS)


class VerifyPipeline(Pipeline):
    async def process_item(self, item: object) -> object:
        if isinstance(item, Candidate) and self.job.options.verify:
            ItemAdapter(item)["verdict"] = await self._verdict(item)
        return item

    async def _verdict(self, item: Candidate) -> Verdict:
        file = item.file
        if file.opening is None:
            reading = read_opening(self.job.workers, file, with_picture=self.job.options.report)
            file.opening = asyncio.wrap_future(reading)
            # If the crawl is stopped, nobody may be left to hear of an error.
            file.opening.add_done_callback(lambda done: done.cancelled() or done.exception())
        try:
            document = await asyncio.shield(file.opening)
        except UnreadableError as error:
            if isinstance(error, OverdueError) and (clock := CLOCK.get()):
                clock.seconds += self.job.options.pdf_timeout
            return verdict_on_error(error)
        verdict = await in_background(judge, item.citation, document, at_cited_address=item.at_cited_address)
        # An index may spell a title or a name unlike the paper. The DOI or arXiv id that the user gave then decides.
        if verdict.cause in _OTHER_WORDING and not item.as_given.title:
            by_identifier = await in_background(judge, item.as_given, document)
            return verdict if by_identifier.cause else by_identifier
        return verdict
