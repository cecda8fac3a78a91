"""Record each answer as a result. Nothing but results and harvested documents gets past this pipeline."""

from scrapy.exceptions import DropItem

from pase_crawler.crawl.tasks import Answer
from pase_crawler.errors import InputError
from pase_crawler.search.interfaces import FileItem, PageItem
from pipelines.base import Pipeline


class ResultsPipeline(Pipeline):
    async def process_item(self, item: object) -> object:
        if isinstance(item, PageItem | FileItem):
            raise DropItem("It has been inspected.")
        if not isinstance(item, Answer):
            return item
        try:
            if result := await self.spider.record(item):
                return result
        except InputError as error:
            self.spider.give_up(str(error))
        raise DropItem("It was not recorded, and is left to a later run or another worker.", log_level="DEBUG")
