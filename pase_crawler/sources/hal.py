"""HAL, France's open archive."""

from collections.abc import Iterator
from urllib.parse import urlencode

from scrapy.http import TextResponse

from pase_crawler.sources.base import Clues, Query, Source, Stage, Work
from pase_crawler.sources.fields import open_location, plain, quoted, record

_SEARCH = "https://api.archives-ouvertes.fr/search/"
_FIELDS = "halId_s,title_s,authFullName_s,doiId_s,publicationDateY_i,uri_s,fileMain_s,licence_s"


class Hal(Source):
    name = "hal"

    def queries(self, clues: Clues) -> Iterator[Query]:
        doi, title = clues.citation.doi, plain(clues.citation.title)
        if doi:
            yield _search(Stage.IDENTIFIER, f"doiId_s:{quoted(doi)}", doi)
        # Authors often deposit before there is a DOI.
        if title:
            yield _search(Stage.TITLE, f'title_t:"{title}"', title)

    def parse(self, response: TextResponse, query: Query) -> Iterator[Work]:
        for item in response.json()["response"]["docs"]:
            pdf = item.get("fileMain_s")
            leads = tuple(open_location(pdf, pdf and item.get("uri_s"), licence=item.get("licence_s")))
            # A record may have its title in several languages.
            for title in item["title_s"]:
                authors = item.get("authFullName_s", ())
                yield Work(record(title, authors, year=item.get("publicationDateY_i"), doi=item.get("doiId_s")), leads)


def _search(stage: Stage, expression: str, text: str) -> Query:
    return Query(stage, f"{_SEARCH}?{urlencode({'q': expression, 'wt': 'json', 'rows': 5, 'fl': _FIELDS})}", text)
