"""`scrapy crawl pase -a citations=FILE`"""

from pase_crawler.crawl.list_job import ListJob
from pase_crawler.spiders.base import JobSpider


class PaseSpider(JobSpider):
    """Finds, checks and saves an open copy of each citation."""

    name = "pase"
    input_argument = "citations"
    own_job = ListJob
