"""`scrapy crawl harvest -a seeds=FILE`"""

from collections.abc import Mapping
from typing import Any

from scrapy.crawler import Crawler

from pase_crawler.crawl.local_tasks import SiteTasks
from pase_crawler.crawl.tasks import TaskSource
from pase_crawler.spiders.pase import PaseSpider


class HarvestSpider(PaseSpider):
    """Walks whole sites, and keeps the papers and theses that are new. As a worker it finds citations too."""

    name = "harvest"
    arguments = ("seeds", "blocklist", "ingest")

    def own_tasks(self, crawler: Crawler, arguments: Mapping[str, Any]) -> TaskSource:
        return SiteTasks(self.options.seeds, self.store)
