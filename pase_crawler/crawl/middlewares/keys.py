"""Send a source's key with the requests for the files that it stores, and with no others."""

from typing import Any

from scrapy import Request

from pase_crawler.crawl.hosts import Middleware


class StoredFilesMiddleware(Middleware):
    def process_request(self, request: Request) -> None:
        """Such an address is a documented endpoint, like the source's own. Each hop of a redirect is a new request."""
        spider: Any = self.crawler.spider
        for source in spider.sources:
            if source.stored_files and source.key and request.url.startswith(source.stored_files):
                request.headers.update(source.headers() | {"Accept": "application/pdf"})
                request.meta["dont_obey_robotstxt"] = True
