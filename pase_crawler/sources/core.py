"""CORE, which gathers the holdings of repositories."""

from collections.abc import Iterator
from typing import Any
from urllib.parse import urlencode

from scrapy.http import TextResponse

from pase_crawler.model.questions import Clues, Query, Stage, Work
from pase_crawler.sources.base import Source
from pase_crawler.sources.fields import file_or_page, plain, quoted, read_each, record

_SEARCH = "https://api.core.ac.uk/v3/search/works/"


class Core(Source):
    name = "core"
    needs = key_setting = "PASE_CORE_KEY"
    runs_if_named = True
    how_to_get = "register for a free key at core.ac.uk/services/api"

    def documented_rate(self) -> float:
        return (25 if self.key else 10) / 60

    def headers(self) -> dict[str, str]:
        return super().headers() | ({"Authorization": f"Bearer {self.key}"} if self.key else {})

    def queries(self, clues: Clues) -> Iterator[Query]:
        doi, title = clues.citation.doi, plain(clues.citation.title)
        # One query for both, because each costs a token.
        terms = list(filter(None, (doi and f"doi:{quoted(doi)}", title and f'title:"{title}"')))
        if terms:
            parameters = {"q": " OR ".join(terms), "limit": 5}
            yield Query(Stage.RATIONED, f"{_SEARCH}?{urlencode(parameters)}", title or doi or "")

    def parse(self, response: TextResponse, query: Query) -> list[Work]:
        return read_each(response.json()["results"], _work)


def _work(item: dict[str, Any]) -> Work:
    # CORE's own download address is behind a bot check, so the repository's comes first.
    urls = item.get("sourceFulltextUrls") or filter(None, [item.get("downloadUrl")])
    leads = [lead for url in urls for lead in file_or_page(url)]
    authors = (author.get("name") for author in item.get("authors") or ())
    return Work(record(item.get("title"), authors, year=item.get("yearPublished"), doi=item.get("doi")), tuple(leads))
