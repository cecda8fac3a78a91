"""A library of the demo's papers and one whose title is markup, and a site with a paper that it lacks."""

from contextlib import closing
from dataclasses import replace
from hashlib import sha256

from demo import papers
from demo.documents import paper
from pase_crawler.library.claims import Provenance
from pase_crawler.library.ingest import Ingester
from pase_crawler.library.offers import Offer

MARKUP = 'Escaping <script>alert(1)</script> & <img src=x onerror="alert(2)"> in Titles'
MOONS = "Tidal Heating of Icy Moons"
HOME = "http://ada.test/"
ROUTES = {
    "ada.test/": f'<ul><li>{papers.MANNERS.title} <a href="m.pdf">pdf</a><li>{MOONS} <a href="t.pdf">pdf</a></ul>',
    "ada.test/m.pdf": papers.MANNERS.pdf(),
    "ada.test/t.pdf": paper(MOONS),
}
FIND = {
    "url": "javascript:alert(3)",
    "date": "2026-01-01T00:00:00+00:00",
    "version": None,
    "licence": "cc-by",
    "trail": {"source": "seeds", "query": None, "rank": 1, "steps": [{"url": HOME, "via": "<i>a link</i>"}]},
    "evidence": {"title_page": 1},
    "companions": [{"kind": "slides", "url": HOME + "talk.pdf"}],
}


def fill(folder):
    hostile = replace(papers.PROOF, title=MARKUP, abstract="We study <b>bold</b> markup in robots' titles. " * 6)
    with closing(Ingester(folder, workers=1)) as ingester:
        for number, article in enumerate((papers.CRAWLING, papers.ENTRIES, hostile)):
            (path := folder / f"{number}.pdf").write_bytes(body := article.pdf())
            known = Provenance({"citation": {"title": article.title, "year": 2019 + number}}, [FIND])
            assert ingester.ingest(Offer(str(path), sha256(body).hexdigest(), known)).action == "added"
    return folder
