"""Europe PMC finds an article's PMC id, and PMC's open bucket holds its PDF. Neither website admits programs."""

import re
from collections.abc import Iterable, Iterator
from typing import Any
from urllib.parse import urlencode

from scrapy.http import TextResponse

from pase_crawler.model.names import Name
from pase_crawler.model.questions import Clues, Hit, Query, SourceError, Stage, Work
from pase_crawler.model.urls import file_name
from pase_crawler.sources.batching import BooleanSearch
from pase_crawler.sources.fields import open_location, quoted, read_each, record, xml_root

_SEARCH = "https://www.ebi.ac.uk/europepmc/webservices/rest/search"
_BUCKET = "https://pmc-oa-opendata.s3.amazonaws.com"


class EuropePmc(BooleanSearch):
    name = "europepmc"
    rate = 2
    parsed_statuses = (200, 404)
    empty_statuses = ()

    def address(self, expression: str, rows: int) -> str:
        return f"{_SEARCH}?{urlencode({'query': expression, 'resultType': 'core', 'format': 'json', 'pageSize': rows})}"

    def queries(self, clues: Clues) -> Iterator[Query]:
        doi, pmid = clues.citation.doi, clues.citation.pmid
        if clues.pmcid:
            yield Query(Stage.IDENTIFIER, f"{_BUCKET}/?list-type=2&prefix={clues.pmcid}.", clues.pmcid)
            if not clues.citation.title:
                yield self.search(Stage.IDENTIFIER, f"PMCID:{clues.pmcid}", clues.pmcid)
            return
        if pmid:
            yield self.search(Stage.IDENTIFIER, f"(EXT_ID:{pmid} AND SRC:MED)", pmid)
        elif doi:
            yield self.search(Stage.IDENTIFIER, f"DOI:{quoted(doi)}", doi)
        if not clues.has_sure_doi and not pmid:
            yield from self.by_title("TITLE", clues.citation.title)

    def is_answer_to(self, query: Query, answer: Work | Hit) -> bool:
        return super().is_answer_to(query, answer) or (isinstance(answer, Work) and answer.pmcid == query.text)

    def parse(self, response: TextResponse, query: Query) -> Iterable[Work | Query]:
        if query.url.startswith(f"{_BUCKET}/metadata/"):
            return [_bucket_record(response, file_name(query.url).removesuffix(".json"))]
        if response.status == 404:
            raise SourceError("it answered HTTP 404")
        if query.url.startswith(_SEARCH):
            return read_each(response.json()["resultList"]["result"], _search_result)
        return _latest_version(response, query)


def _search_result(item: dict[str, Any]) -> Work:
    authors = [
        Name(one.get("firstName") or "", one.get("lastName") or "")
        for one in item.get("authorList", {}).get("author", ())
    ]
    elsewhere = [
        lead
        for link in item.get("fullTextUrlList", {}).get("fullTextUrl", ())
        if link.get("availabilityCode") in ("OA", "F") and "europepmc.org" not in link["url"]
        for lead in open_location(
            link["url"] if link.get("documentStyle") == "pdf" else None, link["url"], licence=item.get("license")
        )
    ]
    place = item.get("journalInfo") or {}
    journal = place.get("journal") or {}
    citation = record(
        item.get("title"),
        authors,
        year=item.get("pubYear"),
        doi=item.get("doi"),
        pages=item.get("pageInfo"),
        venue=journal.get("title"),
        volume=place.get("volume"),
        issue=place.get("issue"),
        pmid=item.get("pmid"),
        is_retracted="Retracted Publication" in (item.get("pubTypeList") or {}).get("pubType", ()),
    )
    short_names = tuple(filter(None, [journal.get("medlineAbbreviation")]))
    return Work(citation, tuple(elsewhere), item.get("pmcid"), other_venues=short_names)


def _latest_version(response: TextResponse, query: Query) -> Iterator[Query]:
    """The article is the PDF named after its folder; any other PDF there is a supplement."""
    keys = (key.text or "" for key in xml_root(response, "ListBucketResult").iterfind("{*}Contents/{*}Key"))
    versions = [match for key in keys if (match := re.fullmatch(r"(PMC\d+\.(\d+))/\1\.pdf", key))]
    if versions:
        latest = max(versions, key=lambda match: int(match[2]))[1]
        yield Query(query.stage, f"{_BUCKET}/metadata/{latest}.json", query.text)


def _bucket_record(response: TextResponse, name: str) -> Work:
    pdf = f"{_BUCKET}/{name}/{name}.pdf"
    if response.status == 404:
        # The listing has named the file. Only its version and licence stay unknown.
        return Work(record(None), tuple(open_location(pdf, None)))
    item = response.json()
    version = "accepted" if item.get("is_manuscript") else "published"
    return Work(
        record(item.get("title"), doi=item.get("doi")),
        tuple(open_location(item.get("pdf_url") and pdf, None, version, item.get("license_code"))),
    )
