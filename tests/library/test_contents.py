"""Sentences, formulae, equations, thanks and companions: how the library keeps them, finds them and shows them."""

import hashlib
from contextlib import closing

import pytest

from demo import papers
from demo.documents import slides
from pase_crawler.collection.folder import Folder
from pase_crawler.library.adding import documents
from pase_crawler.library.copying import copy_library
from pase_crawler.library.ingest import Ingester
from pase_crawler.library.model import SearchQuery, Thanked
from pase_crawler.library.offers import offers_of
from pase_crawler.library.place import Place
from pase_crawler.library.reading.search import matching_works, search
from pase_crawler.library.storage import records, schema
from pase_crawler.library.storage.database import open_library, opened
from pase_crawler.library.storage.thanks import most_thanked
from tests.support import office
from tests.support.library import add, prose, sql


def titles(database, text, **filters):
    return [hit.title for hit in search(database, SearchQuery(text, **filters)).hits]


def test_a_sentence_is_ranked_by_its_rare_words_though_a_long_text_has_them_all(database, site):
    for number in range(12):
        add(database, f"Cells study {number}", abstract="Cells grow, and growth of cells is increased in cells.")
    add(database, "Quorum sensing", abstract="Autoinducers make biofilms thicker.")
    add(database, "A thesis", body=f"{prose(1, 9000)} the growth of cells in biofilms is increased by autoinducers")
    sentence = "The growth of cells in biofilms is increased by autoinducers."
    found = search(database, SearchQuery(sentence))
    assert not found.has_all_words and {hit.title for hit in found.hits[:2]} == {"Quorum sensing", "A thesis"}
    for strict in (
        "growth cells biofilms increased autoinducers",
        f'"{sentence}"',
        sentence.replace(" by ", " AND "),
    ):
        assert titles(database, strict) == ["A thesis"]
    assert len(matching_works(database, SearchQuery(sentence))) == 1
    assert "Export the 1 with all the words" in site().get("/", params={"q": sentence}).text
    add(database, title := "On the growth of cells in thick biofilms: a review")
    assert titles(database, "the growth of cells in thick biofilms") == [title]


@pytest.mark.parametrize("typed", ["H2SO4", "H₂SO₄", "SO4H2", "h2so4", "O4SH2,", "acid (HO)2SO2"])
def test_a_formula_is_found_however_it_and_the_query_are_written(database, typed):
    for title, written in (("Plain", "H2SO4"), ("Lowered", "H₂SO₄"), ("Turned", "SO4H2"), ("Other", "H2SO3")):
        add(database, title, body=f"We boiled it in the acid {written} for an hour. {prose(title)}")
    hits = search(database, SearchQuery(typed)).hits
    marked = {hit.title: hit.snippet[slice(*hit.marks[-1])] for hit in hits}
    assert marked == {"Plain": "H2SO4", "Lowered": "H2SO4", "Turned": "SO4H2"}


def test_quotes_keep_a_formula_as_it_is_and_an_acronym_is_no_formula(database):
    add(database, "Ethanol", abstract="C2H5OH, and HIV.")
    add(database, "Ether", abstract="CH3OCH3, and VIH.")
    assert (len(titles(database, "C2H6O")), titles(database, '"C2H5OH"')) == (2, ["Ethanol"])
    add(database, "Apart", abstract="Grains of TiO 2 were used.")
    add(database, "Issue", abstract="See Vol. 7, No. 2, where n = 2.")
    assert (titles(database, "TiO₂"), titles(database, "NO2 OR N2")) == (["Apart"], [])
    assert (titles(database, "HIV"), titles(database, "and -C2H6O")) == (["Ethanol"], [])


def test_a_library_of_version_3_gets_the_new_tables_and_its_formulae(place, database):
    add(database, "Turned", abstract="In SO4H2.")
    for statement in (
        "DROP INDEX parts_by_kind",
        *(f"DROP TABLE {name}" for name in ("vectors", "formulae", "thanks")),
    ):
        sql(database, statement)
    sql(database, "UPDATE pase_version SET version = 3" if place.url else "PRAGMA user_version = 3")
    with opened(place) as upgraded:
        assert titles(upgraded, "H2SO4") == ["Turned"]
        assert upgraded.backend.version(upgraded.connection) == schema.VERSION
        add(upgraded, "Thankful", thanked={"people": ["Ada Example"], "funders": [], "grants": []})


def equation(number, text, *mentions):
    return {"number": number, "page": 2, "box": [100, 200, 300, 220], "text": text, "mentions": list(mentions)}


def test_equations_are_found_by_symbol_name_command_and_mention(database, site):
    own = [equation("1", "y = 𝛼x + ϵ", "By (1), the <b>yield</b> is linear."), equation(None, "∑ p · log q ≠ 1")]
    work = add(database, "Lines", equations=own, chemicals=[{"name": "NaCl", "count": 3, "formula": "ClNa"}])
    for typed, number in {
        "alpha": "1", r"\alpha": "1", "α": "1", r"\varepsilon": "1", "ε": "1", r"$\alpha + \epsilon$": "1",
        "yield": "1", r"\sum": None, "∑": None, "summation": None, r"\ne": None, r"\cdot": None,
        r"\href \frac \log": None,
    }.items():  # fmt: skip
        found = search(database, SearchQuery(typed, within="equations"))
        assert [(hit.part.number, hit.page) for hit in found.hits] == [(number, 2)] and found.has_all_words, typed
    assert titles(database, "beta", within="equations") == titles(database, "alpha", within="tables") == []
    page = site().get(f"/papers/{work}").text
    assert 'alt="y = 𝛼x + ϵ"' in page and "the &lt;b&gt;yield" in page and 'href="/?q=NaCl"' in page
    withheld = site(is_open_only=True).get(f"/api/records/{work}").json()
    assert [(part["text"], part["mentions"]) for part in withheld["parts"]] == [(None, [])] * 2


def thanks(*people, funder=None, grant=None):
    funders = [{"name": funder, "grants": [grant] * bool(grant)}] * bool(funder)
    return {"people": list(people), "funders": funders, "grants": [grant] * bool(grant)}


def test_the_most_thanked_count_each_work_once_under_any_spelling(database, run, site):
    one = add(
        database,
        "Glaciers in retreat across the Alps",
        "Ada Example",
        thanked=thanks("Jo K. Sample", funder="NSF", grant="AB-123"),
    )
    add(
        database,
        "Glaciers in retreat across the Alps",
        "Ada Example",
        pages=9,
        thanked=thanks(funder="NSF", grant="AB-123"),
    )
    add(database, "Two", year=2020, thanked=thanks("Jo Sample", funder="National Science Foundation"))
    last = add(database, "Three", thanked=thanks("<i>Al</i> Test", funder="Swiss National Science Foundation"))
    assert most_thanked(database, "funders", 9) == [Thanked("NSF", 2), Thanked("Swiss National Science Foundation", 1)]
    assert run("thanked", "--kind=people", "-n1") == [{"name": "Jo K. Sample", "papers": 2}]
    assert [each["id"] for each in run("thanked", "ab 123", "--kind=grants")] == [one]
    assert len(titles(database, "AB-123", within="acknowledgements")) == 1

    client = site()
    assert client.get("/api/thanked?limit=1&offset=1").json() == [
        {"name": "Swiss National Science Foundation", "papers": 1}
    ]
    assert client.get("/api/thanked/papers?name=national science foundation").json()[0]["title"] == "Two"
    assert "&lt;i&gt;Al" in client.get("/thanked?kind=people").text
    assert (
        "Glaciers" in client.get("/thanked?name=NSF").text
        and "kind=grants&amp;name=AB-123" in client.get(f"/papers/{one}").text
    )

    run("curate", "withdraw", last, "--reason=asked")
    run("thanked", "Swiss National Science Foundation", code=1)
    for version in records.record(database, one).versions:
        documents.refresh_document(database, version.sha256, {"title": "Glaciers", "kind": "paper", "pages": 8})
    assert run("thanked") == [{"name": "National Science Foundation", "papers": 1}]


def saved(folder, name, data):
    (path := folder / "papers" / name).parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    return f"papers/{name}", hashlib.sha256(data).hexdigest()


def result_with(folder, **files):
    file, sha256 = saved(folder, "paper.pdf", papers.MANNERS.pdf())
    companions = [{"kind": "poster", "url": "http://example.test/poster.pdf"}]
    for kind, (name, data) in files.items():
        path, own = saved(folder, name, data)
        companions.append(
            {"kind": kind, "url": f"http://example.test/{name}", "path": path, "sha256": own, "status": "found"}
        )
    copy = {
        "file": file,
        "sha256": sha256,
        "url": "http://example.test/paper.pdf",
        "trail": {"source": "seed", "query": None, "steps": []},
    }
    return {"id": "a", "title": papers.MANNERS.title, "status": "found", "copies": [copy], "companions": companions}


def ingest(place, line, crawl):
    with closing(Ingester(place, workers=1)) as ingester:
        [result] = ingester.extractor.in_order(ingester.ingest, offers_of(line, Folder(crawl)))
    return result


def test_kept_companions_are_searched_served_copied_and_outlast_the_crawl(place, run, site, tmp_path_factory):
    crawl, deck = tmp_path_factory.mktemp("crawl"), office.pptx(["Manners"], ["The zebra rule"])
    work = ingest(place, result_with(crawl), crawl).work
    line = result_with(crawl, slides=("paper-slides.pptx", deck), supplement=("paper-more.pdf", slides("Quagga data")))
    (crawl / "papers/paper-more.pdf").write_bytes(b"changed")
    result = ingest(place, line, crawl)
    assert result.action == "updated" and "paper-more.pdf was not added beside it: the file is gone" in result.detail
    saved(crawl, "paper-more.pdf", slides("Quagga data"))
    assert [(each.action, each.detail) for each in (ingest(place, line, crawl) for _ in "12")] == [
        ("updated", None),
        ("unchanged", None),
    ]
    for path in (crawl / "papers").iterdir():
        path.unlink()

    client = site()
    poster, kept, _ = client.get(f"/api/records/{work}").json()["companions"]
    assert (poster["part"], client.get(address := f"/companions/{kept['part']}").content) == (None, deck)
    assert client.get(address).headers["Content-Disposition"].startswith("attachment")
    assert address in client.get(f"/papers/{work}").text and f"{address}#page=2" in client.get("/?q=zebra").text
    open_only = site(is_open_only=True)
    assert open_only.get(address).status_code == 403 and kept["url"] in open_only.get("/?q=zebra").text

    copy_library(place, copy := Place(tmp_path_factory.mktemp("copy")))
    with closing(open_library(copy)) as database:
        assert copy.files.read(search(database, SearchQuery("zebra")).hits[0].part.file) == deck
    for flag in ("--refresh", "--rebuild"):
        run("ingest", flag)
        [hit] = run("search", "zebra")
        assert (hit["part"]["kind"], hit["page"], hit["snippet"]) == ("slides", 2, "Manners The zebra rule")
        assert hit["file"].endswith(".pptx") and run("search", "quagga", "--within=supplements")
    assert run("search", "manners")[0]["part"] is None
    run("search", "zebra", "--within=posters", code=1)
    run("curate", "withdraw", hit["id"], "--reason=asked")
    assert client.get(f"/companions/{hit['part']['id']}").status_code == 404
    with opened(place) as database:
        assert not records.may_hand_out(database, hashlib.sha256(deck).hexdigest())
