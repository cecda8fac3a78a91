"""Zenodo, CERN's general repository. Titles are searched here only where DataCite is not."""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import urlencode

from scrapy.http import TextResponse

from pase_crawler.model.questions import Clues, Query, Stage, Work
from pase_crawler.sources.base import Source
from pase_crawler.sources.fields import open_location, phrase, read_each, record, title_phrases

_RECORDS = "https://zenodo.org/api/records"
_MAX_FILES = 3
_NOT_PAPERS = ("poster", "presentation", "software", "dataset", "image", "video")


class Zenodo(Source):
    name = "zenodo"
    rate = 20 / 60

    def queries(self, clues: Clues) -> Iterator[Query]:
        own_doi, title = re.fullmatch(r"10\.5281/zenodo\.(\d+)", clues.citation.doi or ""), phrase(clues.citation.title)
        if own_doi:
            yield Query(Stage.IDENTIFIER, f"{_RECORDS}/{own_doi[1]}", own_doi[0])
        if title and not (own_doi and clues.has_sure_doi) and "datacite" not in clues.working_sources:
            parameters = {
                "q": " OR ".join(f'title:"{text}"' for text in title_phrases(clues.citation.title)),
                "size": 5,
            }
            yield Query(Stage.TITLE, f"{_RECORDS}?{urlencode(parameters)}", title)

    def parse(self, response: TextResponse, query: Query) -> Iterator[Work]:
        reply = response.json()
        items = [reply] if query.stage is Stage.IDENTIFIER else reply["hits"]["hits"]
        return filter(None, read_each(items, _work))


def _work(item: dict[str, Any]) -> Work | None:
    metadata = item["metadata"]
    if metadata.get("resource_type", {}).get("type") in _NOT_PAPERS:
        return None
    is_open = metadata.get("access_right") == "open"
    files = (item.get("files") or ()) if is_open else ()
    pdfs = [file["links"]["self"] for file in files if file["key"].lower().endswith(".pdf")][:_MAX_FILES]
    licence = (metadata.get("license") or {}).get("id")
    authors = (creator.get("name") for creator in metadata.get("creators", ()))
    return Work(
        record(metadata["title"], authors, year=metadata.get("publication_date"), doi=item.get("doi")),
        tuple(lead for pdf in pdfs for lead in open_location(pdf, None, licence=licence)),
    )
