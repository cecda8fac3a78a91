"""Draw the first page of each copy for the report, while its bytes are at hand."""

from pase_crawler.crawl.tasks import Answer
from pase_crawler.search.documents import save_picture
from pipelines.base import Pipeline


class FirstPagePipeline(Pipeline):
    async def process_item(self, item: object) -> object:
        finds = item.outcome.finds if isinstance(item, Answer) and item.outcome else ()
        if self.spider.options.report and finds and (file := finds[0].file):
            await save_picture(file, self.spider.workers, self.spider.store.folder)
        return item
