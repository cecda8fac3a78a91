"""Find where a page cites the work."""

from itemadapter import ItemAdapter

from pase_crawler.concurrency import in_background
from pase_crawler.matching.blocks import find_blocks
from pase_crawler.matching.landing import is_about
from pase_crawler.search.interfaces import PageItem
from pipelines.base import Pipeline


class CitationBlockPipeline(Pipeline):
    async def process_item(self, item: object) -> object:
        if isinstance(item, PageItem) and item.citation.title:
            page, title = item.page, item.citation.title
            blocks, is_landing_page = await in_background(lambda: (find_blocks(page, title), is_about(page, title)))
            ItemAdapter(item).update(blocks=blocks, is_landing_page=is_landing_page)
        return item
