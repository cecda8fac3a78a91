"""Brave's web search API."""

from collections.abc import Iterator
from urllib.parse import urlencode

from scrapy.http import TextResponse

from pase_crawler.model.questions import Clues, Hit, Query, SourceUnusableError, Stage
from pase_crawler.sources.base import Source
from pase_crawler.sources.fields import json_reply
from pase_crawler.sources.web_search import read_hits, web_queries

_SEARCH = "https://api.search.brave.com/res/v1/web/search"


class Brave(Source):
    name = "brave"
    needs = key_setting = "PASE_BRAVE_KEY"
    how_to_get = "a metered key from brave.com/search/api"
    rate = 50
    concurrency = 2

    def headers(self) -> dict[str, str]:
        return super().headers() | {"X-Subscription-Token": self.key}

    def queries(self, clues: Clues) -> Iterator[Query]:
        for words, is_exact in web_queries(clues.citation):
            parameters = {"q": words[:400], "count": 10, "text_decorations": "false", "spellcheck": "false"}
            yield Query(Stage.METERED, f"{_SEARCH}?{urlencode(parameters)}", words, is_exact=is_exact)

    def check(self, response: TextResponse) -> None:
        super().check(response)
        if response.status == 422 and "SUBSCRIPTION_TOKEN_INVALID" in response.text:
            raise SourceUnusableError("it rejects the key; check PASE_BRAVE_KEY")
        if response.status == 429 and "QUOTA_LIMITED" in response.text:
            raise SourceUnusableError("the month's quota is spent; raise the plan's limit or wait for next month")
        per_second = (response.headers.get("X-RateLimit-Limit") or b"").partition(b",")[0].strip()
        if per_second.isdigit() and int(per_second):
            self.rate = min(self.rate, int(per_second))

    def parse(self, response: TextResponse, query: Query) -> list[Hit]:
        results = json_reply(response, "web", "query", "type").get("web", {}).get("results", ())
        return read_hits(results, "url", "description")
