"""Keep keys out of the log, where Scrapy prints whole addresses at its lower levels."""

import logging
from typing import Self
from urllib.parse import quote_plus

from scrapy import Spider, signals
from scrapy.crawler import Crawler


class SecretsFilter(logging.Filter):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__()
        self._secrets: set[str] = set()
        crawler.signals.connect(self._install, signals.spider_opened)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def _install(self, spider: Spider) -> None:
        values = {value for source in spider.job.sources for value in (source.key, source.email) if value}  # type: ignore[attr-defined]
        self._secrets = values | set(map(quote_plus, values))
        for handler in logging.root.handlers:
            handler.addFilter(self)

    def filter(self, record: logging.LogRecord) -> bool:
        for secret in self._secrets:
            if secret in (message := record.getMessage()):
                record.msg, record.args = message.replace(secret, "[hidden]"), ()
        return True
