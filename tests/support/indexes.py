"""Crossref, OpenAlex, Europe PMC and the registry of DOIs over a set of records, written from their contracts."""

import re
import tomllib
from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path

from pase_crawler.model.citation import Citation
from pase_crawler.model.names import Name
from pase_crawler.model.similarity import words
from tests.support.services import knowing_nothing
from tests.support.web import AUTHORITY, Reply

PUBLIC = tomllib.loads((Path(__file__).parents[1] / "public.toml").read_text(encoding="utf-8"))["checking"]
NOT_FOUND = Reply("<h1>Not found</h1>", 404)
UNHURRIED = {f"PASE_{name}_RATE": "0" for name in "CROSSREF OPENALEX EUROPEPMC DATACITE HAL ERIC DBLP ARXIV DOI".split()}  # fmt: skip  # noqa: SIM905


def _article(number, title, authors, year, journal, slug, volume, pages):
    names = tuple(map(Name.parse, authors.split(", ")))
    return Citation(f"W{number}", title, names, year, journal, f"10.5555/{slug}", pages=pages, volume=volume, issue="2")


# fmt: off
MOONS = _article(1, "Tidal heating of icy moons in resonant orbits", "Ada Example, Ben Sample", 2019, "Journal of Icy Worlds", "moons", "12", "101-119")
SOILS = _article(2, "Nitrogen cycling in thawing arctic soils", "Cleo Placeholder", 2015, "Soil Letters", "soils", "7", "33-41")
REEFS = _article(3, "Coral reef recovery after marine heatwaves", "Dan Specimen", 2020, "Reef Studies", "reefs", "3", "5-16")
SLEEP = replace(_article(4, "Sleep loss doubles memory for faces", "Eve Instance", 2016, "Mind Reports", "sleep", "9", "70-77"), is_retracted=True)
WHEAT = _article(5, "Drought tolerance of ancient wheat varieties", "Fay Model", 2018, "Crop Notes", "wheat", "21", "200-210")
# fmt: on


def variables(folder):
    """For a command that asks them through the loopback proxy."""
    AUTHORITY.cert_pem.write_to_path(folder / "ca.pem")
    return UNHURRIED | {"SSL_CERT_FILE": str(folder / "ca.pem"), "PASE_SOURCES": "default"}


@dataclass
class Indexes:
    """Each record's `id` is its key in OpenAlex. `credits` is what is left of OpenAlex's keyless allowance."""

    crossref: list[Citation] = field(default_factory=list)
    openalex: list[Citation] = field(default_factory=list)
    europepmc: list[Citation] = field(default_factory=list)
    references: dict[str, list[str]] = field(default_factory=dict)
    online: dict[str, int] = field(default_factory=dict)
    """By DOI, the year in which an article went online and its DOI was registered."""
    other_dois: set[str] = field(default_factory=set)
    credits: int = 1000

    def routes(self):
        self._words = {id(one): set(words(one.title)) for one in (*self.crossref, *self.openalex, *self.europepmc)}
        self._all_words = [
            self._words[id(one)] | {*words(f"{one.venue} {one.volume} {one.pages} {' '.join(map(str, one.authors))}")}
            for one in self.crossref
        ]
        self._rarity = Counter(word for each in self._all_words for word in each)
        self._cited = Counter(key for keys in self.references.values() for key in keys)
        return knowing_nothing() | {
            "api.crossref.org/works*": self._crossref,
            "api.openalex.org/works*": self._openalex,
            "www.ebi.ac.uk/europepmc/webservices/rest/search": self._europepmc,
            "doi.org/api/handles/*": self._registry,
        }

    def _crossref(self, seen):
        if doi := seen.place.partition("/works/")[2]:
            return next(({"message": self._item(one)} for one in self.crossref if one.doi == doi), NOT_FOUND)
        if "filter" in seen.query:
            found = [one for one in self.crossref if f"doi:{one.doi}" in seen.query["filter"].split(",")]
        else:
            # It always answers with its nearest records.
            asked = set(words(seen.query["query.bibliographic"]))
            scores = [sum(self._rarity[word] ** -0.3 for word in asked & each) for each in self._all_words]
            found = [self.crossref[at] for at in sorted(range(len(scores)), key=lambda at: -scores[at])]
        return {"message": {"items": [self._item(one) for one in found[: int(seen.query["rows"])]]}}

    def _item(self, one):
        dates = {"issued": one.year, "published-print": one.year, "created": self.online.get(one.doi)}
        return {name: {"date-parts": [[year]]} for name, year in dates.items() if year} | {
            "DOI": one.doi.upper(),
            "type": "journal-article" if one.volume else "proceedings-article",
            "title": [one.title],
            "author": [name.as_dict() if name.given else {"name": name.family} for name in one.authors],
            "container-title": [one.venue] if one.venue else [],
            "volume": one.volume,
            "issue": one.issue,
            "page": one.pages,
            "updated-by": [{"type": "retraction"}] * one.is_retracted,
        }

    def _openalex(self, seen):
        if key := seen.place.partition("/works/")[2]:
            found = (one for one in self.openalex if key in (f"doi:{one.doi}", f"pmid:{one.pmid}"))
            return next((self._node(one, seen) for one in found), NOT_FOUND)
        name, _, value = seen.query["filter"].partition(":")
        if self.credits < (cost := 10 if name == "title.search" else 1):
            return Reply({"error": "Rate limit exceeded"}, 429, {"Retry-After": "20000"})
        self.credits -= cost
        if name == "title.search":
            found = [one for one in self.openalex if set(words(value)) <= self._words[id(one)]]
        elif name == "cites":
            found = [one for one in self.openalex if value in self.references.get(one.id, ())]
        else:
            assert name == "openalex" and value.count("|") < 100
            found = [one for one in self.openalex if one.id in value.split("|")]
        if seen.query.get("sort") == "cited_by_count:desc":
            found.sort(key=lambda one: -self._cited[one.id])
        start, rows = int(seen.query.get("cursor", "*").replace("*", "0")), int(seen.query["per_page"])
        assert rows <= 100
        page = found[start : start + rows]
        meta = {"count": len(found), "next_cursor": str(start + rows) if page else None}
        return {"meta": meta, "results": [self._node(one, seen) for one in page]}

    def _node(self, one, seen):
        first, _, last = (one.pages or "").partition("-")
        abstract = (one.abstract or "").split()
        node = {
            "id": f"https://openalex.org/{one.id}",
            "doi": one.doi and f"https://doi.org/{one.doi}",
            "title": one.title,
            "type": "article",
            "publication_year": one.year and min(self.online.get(one.doi, one.year), one.year),
            "authorships": [{"author": {"display_name": str(name)}} for name in one.authors],
            "biblio": {"volume": one.volume, "issue": one.issue, "first_page": first, "last_page": last or first},
            "primary_location": {
                "source": {"display_name": one.venue, "type": "journal" if one.volume else "conference"}
            },
            "locations": [{"is_oa": True, "pdf_url": url} for url in one.urls],
            "is_retracted": one.is_retracted,
            "cited_by_count": self._cited[one.id],
            "referenced_works": [f"https://openalex.org/{key}" for key in self.references.get(one.id, ())],
            "abstract_inverted_index": {
                word: [at for at, other in enumerate(abstract) if other == word] for word in sorted(abstract)
            },
        }
        return {name: value for name, value in node.items() if name in seen.query["select"].split(",")}

    def _europepmc(self, seen):
        query = seen.query["query"]
        keys = {*re.findall(r'DOI:"([^"]*)"', query), *re.findall(r"EXT_ID:(\d+)", query)}
        phrases = [set(words(phrase)) for phrase in re.findall(r'TITLE:"([^"]*)"', query)]
        found = [
            {
                "title": f"{one.title}.",
                "authorList": {"author": [{"firstName": name.given, "lastName": name.family} for name in one.authors]},
                "journalInfo": {"journal": {"title": one.venue}, "volume": one.volume, "issue": one.issue},
                "pubYear": str(one.year),
                "pageInfo": one.pages,
                "doi": one.doi,
                "pmid": one.pmid,
            }
            for one in self.europepmc
            if keys & {one.doi, one.pmid} or any(phrase <= self._words[id(one)] for phrase in phrases)
        ]
        return {"resultList": {"result": found[: int(seen.query["pageSize"])]}}

    def _registry(self, seen):
        known = {one.doi for one in (*self.crossref, *self.openalex)} | self.other_dois
        is_known = seen.place.partition("/handles/")[2] in known
        return {"responseCode": 1} if is_known else Reply({"responseCode": 100}, 404)
