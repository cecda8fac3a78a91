"""DBLP's SPARQL endpoint: a paper's pages, and its authors' home pages. dblp.org itself bars programs."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any
from urllib.parse import urlencode

from scrapy.http import TextResponse

from pase_crawler.citations.formats.xml_json.dblp_xml import without_number
from pase_crawler.matching.site_rules import is_profile
from pase_crawler.model.identifiers import parse_doi
from pase_crawler.model.leads import HOME_PAGE, RECORD_PAGE, Lead
from pase_crawler.model.names import Name
from pase_crawler.model.questions import Clues, Hit, Query, Stage, Work
from pase_crawler.model.similarity import COMMON_WORDS, has_full_name
from pase_crawler.sources.base import Source
from pase_crawler.sources.fields import plain, read_each, record

_ENDPOINT = "https://sparql.dblp.org/sparql"
_PREFIXES = (
    "PREFIX dblp: <https://dblp.org/rdf/schema#> PREFIX ql: <http://qlever.cs.uni-freiburg.de/builtin-functions/>"
)
# The index has no useful rank, so the shortest texts with all the words come first.
_SEARCHES = {
    Stage.TITLE: """{ SELECT DISTINCT ?pub ?title WHERE { ?pub dblp:title ?title .
        ?text ql:contains-entity ?title . ?text ql:contains-word "%s" } ORDER BY STRLEN(?title) LIMIT 5 }""",
    Stage.WEB: """{ SELECT DISTINCT ?person ?name WHERE { ?person dblp:primaryCreatorName ?name .
        ?text ql:contains-entity ?name . ?text ql:contains-word "%s" } ORDER BY STRLEN(?name) LIMIT 50 }""",
}
_DETAILS = {
    Stage.TITLE: """SELECT ?pub ?title ?year ?doi ?page ?name ?homepage WHERE { %s
        OPTIONAL { ?pub dblp:yearOfPublication ?year }
        OPTIONAL { ?pub dblp:doi ?doi }
        OPTIONAL { ?pub dblp:documentPage ?page }
        OPTIONAL { ?pub dblp:authoredBy ?person . ?person dblp:primaryCreatorName ?name
                   OPTIONAL { ?person dblp:primaryHomepage|dblp:homepage ?homepage } } } LIMIT 10000""",
    Stage.WEB: "SELECT DISTINCT ?name ?homepage WHERE { %s ?person dblp:primaryHomepage|dblp:homepage ?homepage }",
}
_Row = dict[str, str]


class Dblp(Source):
    name = "dblp"
    records_have_home_pages = True
    # The only pace that DBLP states for this endpoint is the Crawl-delay in its robots.txt.
    rate = 1 / 10
    batch_size, longest_address = 25, 7500

    def headers(self) -> dict[str, str]:
        return {"Accept": "application/sparql-results+json"}

    def queries(self, clues: Clues) -> Iterator[Query]:
        title, authors = plain(clues.citation.title), clues.citation.authors
        if not title or not clues.may_be_in("Computer Science"):
            return
        yield _query(Stage.TITLE, title, title)
        # A surname alone, or with initials, would give every namesake's page.
        for author in dict.fromkeys(name for name in authors[:1] + authors[-1:] if re.search(r"\w[a-z]", name.given)):
            yield _query(Stage.WEB, plain(str(author)), f"{author.family}, {author.given}")

    def combine(self, queries: Sequence[Query]) -> Query:
        """Each search in a union needs a text variable of its own."""
        searches = (query.clause.replace("?text ", f"?t{number} ") for number, query in enumerate(queries))
        return Query(queries[0].stage, _address(queries[0].stage, " UNION ".join(searches)), "")

    def is_answer_to(self, query: Query, answer: Work | Hit) -> bool:
        if isinstance(answer, Hit):
            author = Name.parse(query.text)
            return has_full_name(answer.title, author.given, author.family)
        return super().is_answer_to(query, answer)

    def parse(self, response: TextResponse, query: Query) -> Iterator[Work | Hit]:
        bindings = response.json()["results"]["bindings"]
        rows = read_each(bindings, partial(_row, needed=("pub", "title") if query.stage is Stage.TITLE else ("name",)))
        if query.stage is Stage.TITLE:
            return _works(rows)
        hits = (Hit(row["homepage"], without_number(row["name"])) for row in rows if "homepage" in row)
        return (hit for hit in hits if not is_profile(hit.url) and (not query.text or self.is_answer_to(query, hit)))


def _query(stage: Stage, words: str, text: str) -> Query:
    wanted = " ".join(word for word in words.split() if len(word) > 1 and word not in COMMON_WORDS) or words
    return Query(stage, _address(stage, clause := _SEARCHES[stage] % wanted), text, clause=clause)


def _address(stage: Stage, searches: str) -> str:
    sparql = " ".join(f"{_PREFIXES} {_DETAILS[stage] % searches}".split())
    return f"{_ENDPOINT}?{urlencode({'query': sparql}, safe=':()')}"


def _row(binding: dict[str, Any], needed: tuple[str, ...]) -> _Row:
    """Raises `KeyError` if a needed column is missing."""
    return {name: str(binding[name]["value"]) for name in (*needed, *binding)}


def _works(rows: list[_Row]) -> Iterator[Work]:
    by_paper: dict[str, list[_Row]] = {}
    for row in rows:
        by_paper.setdefault(row["pub"], []).append(row)
    for paper in by_paper.values():
        first = paper[0]
        pages = [url for url in _column(paper, "page") if not is_profile(url) and not _is_same_doi(url, first)]
        homes = [url for url in _column(paper, "homepage") if not is_profile(url)]
        names = map(without_number, _column(paper, "name"))
        leads = [Lead(url, RECORD_PAGE) for url in pages]
        leads += [Lead(url, HOME_PAGE, why="an author's home page") for url in homes]
        yield Work(record(first["title"], names, year=first.get("year"), doi=first.get("doi")), tuple(leads))


def _is_same_doi(url: str, row: _Row) -> bool:
    """The crawl tries a publisher's page by itself, but arXiv's DOI leads to a file."""
    doi = parse_doi(url)
    return doi is not None and doi == parse_doi(row.get("doi", "")) and not doi.startswith("10.48550/")


def _column(rows: list[_Row], name: str) -> list[str]:
    return list(dict.fromkeys(row[name] for row in rows if name in row))
