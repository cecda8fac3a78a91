"""DataCite, which registers the DOIs of arXiv, Zenodo and many repositories, and answers faster than any of them."""

from collections.abc import Iterator
from typing import Any
from urllib.parse import urlencode

from scrapy.http import TextResponse

from pase_crawler.model.identifiers import parse_arxiv_id, without_version
from pase_crawler.model.names import Name
from pase_crawler.model.questions import Clues, Query, Stage, Work
from pase_crawler.sources.batching import BooleanSearch
from pase_crawler.sources.fields import arxiv_location, file_or_page, quoted, read_each, record

_DOIS = "https://api.datacite.org/dois"
_FIELDS = "doi,url,titles,creators,publicationYear,version,types"
# These often bear the title of the paper that they belong to.
_NOT_PAPERS = ("Audiovisual", "Collection", "Dataset", "Image", "Poster", "Presentation", "Software")


class DataCite(BooleanSearch):
    name = "datacite"
    knows_arxiv_versions = True
    rate = 480 / 300
    empty_statuses = ()

    def address(self, expression: str, rows: int) -> str:
        return f"{_DOIS}?{urlencode({'query': expression, 'page[size]': rows, 'fields[dois]': _FIELDS})}"

    def queries(self, clues: Clues) -> Iterator[Query]:
        arxiv_id = without_version(clues.citation.arxiv_id or "")
        if not arxiv_id:
            yield from self.by_title("titles.title", clues.citation.title)
        elif not clues.citation.title:
            yield self.search(Stage.IDENTIFIER, f"doi:{quoted(f'10.48550/arxiv.{arxiv_id}')}", arxiv_id)

    def parse(self, response: TextResponse, query: Query) -> list[Work]:
        return read_each(response.json()["data"], lambda item: _work(item["attributes"]))


def _work(item: dict[str, Any]) -> Work:
    """A repository's DOI is not the journal's, so the record goes by its title."""
    kind = item.get("types") or {}
    if kind.get("resourceTypeGeneral") in _NOT_PAPERS or kind.get("resourceType") in _NOT_PAPERS:
        return Work(record(None))
    arxiv_id, version = parse_arxiv_id(item["doi"]), str(item.get("version") or "")
    arxiv_id = f"{arxiv_id}v{version}" if arxiv_id and version.isdecimal() else arxiv_id
    authors = (
        Name(one.get("givenName") or "", one["familyName"]) if one.get("familyName") else one.get("name")
        for one in item.get("creators") or ()
    )
    citation = record(item["titles"][0]["title"], authors, year=item.get("publicationYear"), arxiv_id=arxiv_id)
    # DataCite does not say whether a deposit is open.
    return Work(citation, tuple(arxiv_location(arxiv_id) if arxiv_id else file_or_page(item.get("url"), is_open=False)))
