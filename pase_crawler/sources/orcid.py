"""ORCID: the home pages of authors in every field, by the iDs that other sources give."""

from collections.abc import Iterator

from scrapy.http import TextResponse

from pase_crawler.matching.site_rules import is_profile
from pase_crawler.model.questions import Clues, Hit, Query, Stage
from pase_crawler.sources.base import Source
from pase_crawler.sources.fields import read_each

_MAX_PAGES = 3


class Orcid(Source):
    name = "orcid"
    rate, concurrency = 8, 2

    def queries(self, clues: Clues) -> Iterator[Query]:
        # The last author often leads the group. Two for each citation keep a long list within the day's 25,000 reads.
        for orcid in dict.fromkeys(clues.orcids[:1] + clues.orcids[-1:]):
            yield Query(Stage.WEB, f"https://pub.orcid.org/v3.0/{orcid}/researcher-urls", orcid)

    def is_empty(self, response: TextResponse, query: Query) -> bool:
        """A record may be unknown, locked or closed by its owner."""
        return response.status in (404, 409, 410)

    def parse(self, response: TextResponse, query: Query) -> list[Hit]:
        urls = read_each(response.json()["researcher-url"], lambda link: str(link["url"]["value"]).strip())
        pages = (url if "://" in url else f"http://{url}" for url in urls)
        return [Hit(url, is_home_page=True) for url in pages if not is_profile(f"{url}/")][:_MAX_PAGES]
