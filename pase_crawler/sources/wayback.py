"""The Wayback Machine: the last good copy of a likely link that is dead."""

import re
from collections.abc import Iterator
from urllib.parse import urlencode

from scrapy.http import TextResponse

from pase_crawler.model.questions import Clues, Hit, Query, Stage
from pase_crawler.model.urls import host_of, names_document
from pase_crawler.sources.base import Source

_AVAILABLE = "https://archive.org/wayback/available"
_CDX = "https://web.archive.org/cdx/search/cdx"


class Wayback(Source):
    name = "wayback"
    rate = 30 / 60
    slow_down_seconds = 60

    def queries(self, clues: Clues) -> Iterator[Query]:
        for url in clues.dead_links:
            if host_of(url).split(".")[-2:] != ["archive", "org"]:
                yield Query(Stage.ARCHIVE, f"{_AVAILABLE}?{urlencode({'url': url})}", url)

    def check(self, response: TextResponse) -> None:
        """There is no key to be wrong."""

    def is_empty(self, response: TextResponse, query: Query) -> bool:
        """403 says that a site's owner had it taken out of the archive."""
        return response.status == 403

    def parse(self, response: TextResponse, query: Query) -> Iterator[Hit | Query]:
        if query.url.startswith(_CDX):
            yield from _last_capture(response.text, query.text)
            return
        closest = response.json()["archived_snapshots"].get("closest")
        if closest and str(closest.get("status")) == "200":
            yield capture(closest["timestamp"], query.text)
        else:
            # The quick API misses captures that the full index has.
            parameters = {"url": query.text, "filter": "statuscode:200", "limit": -20}
            yield Query(query.stage, f"{_CDX}?{urlencode(parameters)}", query.text)


def _last_capture(rows: str, url: str) -> Iterator[Hit]:
    captures = re.findall(r"^\S+ (\d{14}) \S+ (\S+) (\S+) ", rows, re.MULTILINE)
    if rows.strip() and not captures:
        raise ValueError("not a list of captures")
    # A dead PDF's last captures are often error pages sent with status 200.
    good = [time for time, kind, status in captures if status == "200" and not (names_document(url) and "html" in kind)]
    if good:
        yield capture(max(good), url)


def capture(timestamp: str, url: str) -> Hit:
    return Hit(f"https://web.archive.org/web/{timestamp}id_/{url}", copy_of=url)
