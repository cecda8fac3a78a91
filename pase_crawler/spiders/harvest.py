"""`scrapy crawl harvest -a seeds=FILE`"""

from pase_crawler.harvest.run import HarvestJob
from pase_crawler.spiders.base import JobSpider


class HarvestSpider(JobSpider):
    """Walks whole sites, and keeps the papers and theses that are new."""

    name = "harvest"
    input_argument = "seeds"
    own_job = HarvestJob
