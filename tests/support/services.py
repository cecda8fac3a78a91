"""Each service's reply for one work, written from its documented contract."""

from dataclasses import dataclass
from urllib.parse import unquote_plus
from xml.sax.saxutils import escape

from tests.support.web import Reply

KEYS = {f"PASE_{name}_KEY": f"secret-{name}" for name in ("OPENALEX", "SEMANTICSCHOLAR", "CORE", "BRAVE", "SERPER")}
EMAIL = {"PASE_EMAIL": "secret-reader@mail.test"}


@dataclass
class Work:
    title: str
    slug: str

    @property
    def doi(self):
        return f"10.1000/{self.slug}"

    @property
    def pdf(self):
        return f"https://files.test/{self.slug}.pdf"


def crossref(works, seen):
    items = [
        {
            "DOI": w.doi,
            "title": [w.title],
            "author": [{"given": "Ada", "family": "Example"}],
            "issued": {"date-parts": [[2020]]},
        }
        for w in works
    ]
    return {"message": {"items": items}} if seen.query.get("rows") else single([{"message": item} for item in items])


def openalex(works, seen):
    closed = {"is_oa": False, "pdf_url": "https://files.test/closed.pdf"}
    items = [
        {
            "doi": f"https://doi.org/{w.doi}",
            "title": w.title,
            "publication_year": 2020,
            "authorships": [{"author": {"display_name": "Ada Example"}}],
            "locations": [closed, {"is_oa": True, "pdf_url": w.pdf, "version": "acceptedVersion", "license": "cc-by"}],
        }
        for w in works
    ]
    return {"results": items} if "filter" in seen.query else single(items)


def arxiv(works, _):
    entries = "".join(
        f"<entry><id>http://arxiv.org/abs/2001.01234v1</id><title>{escape(w.title)}</title>"
        "<published>2020-01-02T00:00:00Z</published><author><name>Ada Example</name></author></entry>"
        for w in works
    )
    return f'<feed xmlns="http://www.w3.org/2005/Atom">{entries}</feed>'


def europepmc(works, _):
    return {
        "resultList": {
            "result": [{"title": f"{w.title}.", "doi": w.doi, "pmid": "1234567", "pmcid": "PMC77"} for w in works]
        }
    }


def pmc_bucket(title):
    keys = ["PMC77.2/PMC77.2.pdf", "PMC77.10/supplement.pdf", "PMC77.10/PMC77.10.pdf"]
    listing = "".join(f"<Contents><Key>{key}</Key></Contents>" for key in keys)
    metadata = {"pmcid": "PMC77", "version": 10, "title": title, "license_code": "CC BY", "pdf_url": "s3://bucket/key"}
    return {
        "pmc-oa-opendata.s3.amazonaws.com/": f'<ListBucketResult xmlns="http://s3.amazonaws.com/doc/2006-03-01/">{listing}</ListBucketResult>',
        "pmc-oa-opendata.s3.amazonaws.com/metadata/PMC77.10.json": metadata,
    }


def hal(works, _):
    return {"response": {"docs": [{"title_s": ["Un titre traduit", w.title], "fileMain_s": w.pdf} for w in works]}}


def zenodo(works, _):
    table = {"key": "data.csv", "links": {"self": "https://files.test/data"}}
    hits = [
        {
            "metadata": {"title": w.title, "access_right": "open"},
            "files": [table, {"key": "a.pdf", "links": {"self": w.pdf}}],
        }
        for w in works
    ]
    return {"hits": {"hits": hits}}


def sparql(*rows):
    return {"results": {"bindings": [{name: {"value": value} for name, value in row.items()} for row in rows]}}


def dblp(works, _):
    return sparql(*({"pub": w.slug, "title": f"{w.title}.", "name": "Ada Example 0002", "page": w.pdf} for w in works))


def unpaywall(works, _):
    return single([{"title": w.title, "doi": w.doi, "oa_locations": [{"url_for_pdf": w.pdf}]} for w in works])


def semanticscholar(works, seen):
    items = [{"title": w.title, "openAccessPdf": {"url": w.pdf}} for w in works]
    if "query" in seen.query:
        return {"data": items[:1]} if items else Reply({"error": "Title match not found"}, 404)
    return single(items)


def core(works, _):
    return {
        "results": [
            {"title": w.title, "downloadUrl": "https://core.ac.uk/download/1.pdf", "sourceFulltextUrls": [w.pdf]}
            for w in works
        ]
    }


def searxng(works, _):
    return {"results": [{"url": w.pdf, "title": w.title, "content": ""} for w in works], "unresponsive_engines": []}


def brave(works, _):
    return {"web": {"results": [{"url": w.pdf, "title": w.title} for w in works]}} if works else {"type": "search"}


def serper(works, _):
    return {"organic": [{"link": w.pdf, "title": w.title} for w in works]}


def wayback(works, seen):
    if "/cdx/" in seen.url:
        return ""
    return {"archived_snapshots": {"closest": {"status": "200", "timestamp": "20200102030405"}} if works else {}}


def datacite(works, _):
    return {
        "data": [
            {"attributes": {"doi": "10.5281/zenodo.1", "url": w.pdf, "titles": [{"title": w.title}]}} for w in works
        ]
    }


def eric(works, _):
    return {"response": {"docs": [{"id": w.slug, "title": w.title, "e_fulltextauth": 1} for w in works]}}


def orcid(works, _):
    return {"researcher-url": [{"url": {"value": w.pdf}} for w in works]}


def fatcat(works, seen):
    if seen.place.endswith("/files"):
        captures = (f"https://web.archive.org/web/20200102030405/{w.pdf}" for w in works)
        return {"items": [{"mimetype": "application/pdf", "urls": [{"url": url}]} for url in captures]}
    return single([{"id": w.slug} for w in works])


def single(items):
    return items[0] if items else Reply("<h1>Not found</h1>", 404)


# Where each source asks, and how that service writes a list of works.
SERVICES = {
    "crossref": (["api.crossref.org/works*"], crossref),
    "openalex": (["api.openalex.org/works*"], openalex),
    "datacite": (["api.datacite.org/dois"], datacite),
    "eric": (["api.ies.ed.gov/eric/"], eric),
    "orcid": (["pub.orcid.org/v3.0/*"], orcid),
    "fatcat": (["scholar.archive.org/api/fatcat/v2/release/*"], fatcat),
    "arxiv": (["export.arxiv.org/api/query"], arxiv),
    "europepmc": (["www.ebi.ac.uk/europepmc/webservices/rest/search"], europepmc),
    "hal": (["api.archives-ouvertes.fr/search/"], hal),
    "zenodo": (["zenodo.org/api/records"], zenodo),
    "dblp": (["sparql.dblp.org/sparql"], dblp),
    "wayback": (["archive.org/wayback/available", "web.archive.org/cdx/search/cdx"], wayback),
    "unpaywall": (["api.unpaywall.org/v2/*"], unpaywall),
    "semanticscholar": (["api.semanticscholar.org/graph/v1/paper/*"], semanticscholar),
    "core": (["api.core.ac.uk/v3/search/works/"], core),
    "searxng": (["search.test/search"], searxng),
    "brave": (["api.search.brave.com/res/v1/web/search"], brave),
    "serper": (["google.serper.dev/search"], serper),
}


def asked(seen):
    """Everything that a request says, as text."""
    return unquote_plus(seen.url) + seen.body.decode()


def playing(name, answer):
    """Routes for one service. `answer` gives the works for a request, or a `Reply` to send as it is."""
    places, write = SERVICES[name]

    def route(seen):
        works = answer(seen)
        return works if isinstance(works, Reply) else write(works, seen)

    return dict.fromkeys(places, route)


def knowing_nothing():
    return {place: route for name in SERVICES for place, route in playing(name, lambda _: []).items()}
