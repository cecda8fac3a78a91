"""Choose the links of a page that may lead to the cited work."""

from itemadapter import ItemAdapter

from pase_crawler.concurrency import in_background
from pase_crawler.matching.companions import companion_links
from pase_crawler.matching.landing import landing_links
from pase_crawler.matching.nearest import nearest_by_distance, rank_links
from pase_crawler.model.causes import Cause
from pase_crawler.model.leads import Lead, best_of_each
from pase_crawler.search.interfaces import PageItem
from pase_crawler.search.options import Matcher
from pipelines.base import Pipeline


class NearestLinkPipeline(Pipeline):
    async def process_item(self, item: object) -> object:
        if isinstance(item, PageItem) and (item.blocks or item.is_landing_page):
            leads, companions = await in_background(lambda: (self._leads(item), _companions(item)))
            ItemAdapter(item).update(leads=leads, companions=companions)
        return item

    def _leads(self, item: PageItem) -> list[Lead]:
        options = self.spider.options
        if options.matcher is Matcher.DISTANCE:
            return nearest_by_distance(item.page, item.blocks, options.max_link_distance)
        leads = rank_links(item.page, item.blocks, item.citation.title, options.max_link_distance)
        return best_of_each(leads + landing_links(item.page)) if item.is_landing_page else leads


def _companions(item: PageItem) -> dict[str, Cause]:
    return companion_links(item.page, item.blocks, item.citation.title, is_landing_page=item.is_landing_page)
