"""SearXNG: web search through the user's own instance."""

from collections.abc import Iterator
from urllib.parse import unquote, urlencode, urlsplit

from scrapy.http import TextResponse
from scrapy.settings import BaseSettings
from w3lib.http import basic_auth_header

from pase_crawler.configuration import text
from pase_crawler.errors import InputError
from pase_crawler.model.questions import Clues, Hit, Query, SourceError, SourceUnusableError, Stage
from pase_crawler.model.urls import web_url
from pase_crawler.sources.base import Source
from pase_crawler.sources.web_search import read_hits, web_queries


class SearXNG(Source):
    name = "searxng"
    needs = "PASE_SEARXNG_URL"
    how_to_get = "run an instance with the settings in seeds/searxng-settings.yml"
    concurrency = 4
    # Some engine behind an instance is nearly always blocked, and then every empty reply counts as a failure.
    patience = 25

    def __init__(self, settings: BaseSettings) -> None:
        super().__init__(settings)
        url = web_url(text(settings, "PASE_SEARXNG_URL"))
        if not url:
            raise InputError("PASE_SEARXNG_URL must be an http or https address, such as http://localhost:8080.")
        parts = urlsplit(url)
        self._login = (unquote(parts.username), unquote(parts.password or "")) if parts.username else None
        self.key = parts.password or ""
        host, path = parts.netloc.rpartition("@")[2], parts.path.rstrip("/").removesuffix("/search")
        self._base = f"{parts.scheme}://{host}{path}"

    def headers(self) -> dict[str, str]:
        login = {"Authorization": basic_auth_header(*self._login, "utf-8").decode()} if self._login else {}
        return super().headers() | login

    def queries(self, clues: Clues) -> Iterator[Query]:
        for words, is_exact in web_queries(clues.citation):
            url = f"{self._base}/search?{urlencode({'q': words, 'format': 'json'})}"
            yield Query(Stage.WEB, url, words, is_exact=is_exact)

    def check(self, response: TextResponse) -> None:
        if response.status == 403:
            raise SourceUnusableError("the instance refuses JSON; list json under search.formats in its settings.yml")
        if response.status in (401, 404):
            raise SourceUnusableError(f"the instance answered HTTP {response.status}; check PASE_SEARXNG_URL")

    def quota_remedy(self) -> str:
        return "switch off server.limiter in the instance's settings.yml, or lower PASE_SEARXNG_RATE"

    def parse(self, response: TextResponse, query: Query) -> list[Hit]:
        reply = response.json()
        if not reply["results"] and reply.get("unresponsive_engines"):
            raise SourceError("the engines behind the instance are blocked")
        return read_hits(reply["results"], "url", "content")
