"""What the pipelines share."""

from typing import Self, cast

from scrapy.crawler import Crawler

from pase_crawler.spiders.pase import PaseSpider


class Pipeline:
    """Each pipeline works on one kind of item and passes the others on."""

    def __init__(self, spider: PaseSpider) -> None:
        self.spider = spider

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(cast(PaseSpider, crawler.spider))
