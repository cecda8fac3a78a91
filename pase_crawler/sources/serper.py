"""Serper: Google's results through a metered API."""

import json
from collections.abc import Iterator

from scrapy.http import TextResponse

from pase_crawler.model.questions import Clues, Hit, Query, SourceError, SourceUnusableError, Stage
from pase_crawler.sources.base import Source
from pase_crawler.sources.fields import json_reply
from pase_crawler.sources.web_search import read_hits, web_queries


class Serper(Source):
    name = "serper"
    needs = key_setting = "PASE_SERPER_KEY"
    how_to_get = "a metered key from serper.dev"
    rate = 5
    concurrency = 2
    parsed_statuses = (200, 400)

    def headers(self) -> dict[str, str]:
        return super().headers() | {"X-API-KEY": self.key}

    def queries(self, clues: Clues) -> Iterator[Query]:
        return (_query(words, is_exact) for words, is_exact in web_queries(clues.citation))

    def check(self, response: TextResponse) -> None:
        super().check(response)
        if response.status == 400 and "credits" in response.text:
            raise SourceUnusableError("the account has no credits left; buy more at serper.dev")

    def parse(self, response: TextResponse, query: Query) -> Iterator[Hit | Query]:
        if response.status == 200:
            results = json_reply(response, "organic", "searchParameters").get("organic", ())
            yield from read_hits(results, "link", "snippet")
        elif "pattern not allowed" in response.text and query.is_exact:
            # Some free accounts may not use quotes.
            yield _query(query.text.strip('"'), is_exact=False)
        else:
            raise SourceError("it rejected the query")


def _query(words: str, is_exact: bool) -> Query:
    return Query(Stage.METERED, "https://google.serper.dev/search", words, json.dumps({"q": words}), is_exact)
