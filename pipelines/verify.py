"""Open each file in a worker process and decide whether it is the cited work."""

from itemadapter import ItemAdapter

from pase_crawler.matching.verdict import Verdict
from pase_crawler.model.causes import Cause
from pase_crawler.pdf.model import OverdueError
from pase_crawler.search.documents import open_file, verdict_on
from pase_crawler.search.interfaces import CLOCK, FileItem
from pipelines.base import Pipeline

_OTHER_WORDING = (Cause.OTHER_TITLE, Cause.SIBLING, Cause.MENTION, Cause.OTHER_AUTHORS, Cause.PROBABLE_VERSION)


class VerifyPipeline(Pipeline):
    async def process_item(self, item: object) -> object:
        if isinstance(item, FileItem) and self.spider.options.verify:
            ItemAdapter(item)["verdict"] = await self._verdict(item)
        return item

    async def _verdict(self, item: FileItem) -> Verdict:
        opening = await open_file(item.file, self.spider.workers, with_picture=self.spider.options.report)
        if isinstance(opening, OverdueError) and (clock := CLOCK.get()):
            clock.seconds += self.spider.options.pdf_timeout
        verdict = await verdict_on(item.citation, opening, item.route)
        # An index may spell a title or a name unlike the paper. The DOI or arXiv id that the user gave then decides.
        if verdict.cause in _OTHER_WORDING and not item.as_given.title:
            by_identifier = await verdict_on(item.as_given, opening)
            return verdict if by_identifier.cause else by_identifier
        return verdict
