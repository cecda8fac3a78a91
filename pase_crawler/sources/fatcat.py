"""Internet Archive Scholar's catalogue: archived files of a work whose open copy cannot be reached."""

import re
from collections.abc import Iterator
from urllib.parse import quote, urlencode

from scrapy.http import TextResponse

from pase_crawler.model.questions import Clues, Hit, Query, Stage
from pase_crawler.sources.base import Source
from pase_crawler.sources.wayback import capture

_RELEASE = "https://scholar.archive.org/api/fatcat/v2/release"
_CAPTURE = re.compile(r"https?://web\.archive\.org/web/(\d{14})[a-z_]*/(https?://.+)")


class Fatcat(Source):
    name = "fatcat"
    slow_down_seconds = 60

    def queries(self, clues: Clues) -> Iterator[Query]:
        if (doi := clues.citation.doi) and clues.lost_open_copy:
            yield Query(Stage.ARCHIVE, f"{_RELEASE}/lookup?{urlencode({'id_type': 'doi', 'id_value': doi})}", doi)

    def is_empty(self, response: TextResponse, query: Query) -> bool:
        return response.status == 404

    def parse(self, response: TextResponse, query: Query) -> Iterator[Hit | Query]:
        reply = response.json()
        if "/lookup?" in query.url:
            yield Query(query.stage, f"{_RELEASE}/{quote(reply['id'], safe='')}/files", query.text)
            return
        for file in reply["items"]:
            # Only a capture says where the file came from, which decides whether it may be used.
            captures = filter(None, (_CAPTURE.fullmatch(link["url"]) for link in file.get("urls") or ()))
            if file.get("mimetype") in (None, "application/pdf"):
                yield from (capture(*found.groups()) for found in captures)
