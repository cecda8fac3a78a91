"""Search by meaning, with the real model."""

import json
import os
import shutil

import pytest

from demo import papers
from pase_crawler.library import semantic
from pase_crawler.library.ingest import Ingester
from pase_crawler.library.model import SearchQuery
from pase_crawler.library.offers import Offer
from pase_crawler.library.reading.experts import experts
from pase_crawler.library.reading.matching import DEPTH, fused
from pase_crawler.library.reading.search import matching_works, search
from pase_crawler.library.semantic import DEFAULT_MODEL, UnavailableError, embedding
from pase_crawler.library.semantic.embedder import Embedder, load
from pase_crawler.library.semantic.neighbours import similar
from pase_crawler.library.storage import records, vectors
from pase_crawler.library.storage.database import opened
from tests.support.library import add, sql
from tests.support.web import Reply, Web

PAPERS = {
    "heart": (
        "Aspirin after myocardial infarction",
        "Ada Example",
        2019,
        "Antiplatelet drugs lower cardiac mortality.",
    ),
    "stroke": ("Anticoagulants and cerebral ischaemia", "Ada Example", 2001, "Warfarin prevents clots in patients."),
    "crawl": ("Polite web robots", "Ben Sample", 2019, "A spider waits between its requests to a site."),
    "moons": ("Tidal warming of Europa", "Dan Specimen", 2020, "Jupiter's gravity keeps an ocean liquid under ice."),
    "attack": ("Attack trees for networks", "Ben Sample", 2015, "We model how intruders break into computers."),
}
BY_DEFAULT = {"PASE_EMBEDDING_MODEL": ""}


@pytest.fixture(scope="module", autouse=True)
def model():
    try:
        return load(DEFAULT_MODEL, on_download=print)
    except UnavailableError as error:
        if os.environ.get("CI"):
            raise
        pytest.skip(str(error))


@pytest.fixture
def model_folder(tmp_path_factory):
    from huggingface_hub import hf_hub_download

    folder = tmp_path_factory.mktemp("my model")
    for name, own in (("tokenizer.json", "tokenizer.json"), ("onnx/model_quantized.onnx", "model.onnx")):
        shutil.copy(hf_hub_download(DEFAULT_MODEL, name, local_files_only=True), folder / own)
    return folder


@pytest.fixture
def listed(tmp_path):
    lines = (
        json.dumps({"id": key, "title": title, "authors": [author], "year": year, "abstract": abstract})
        for key, (title, author, year, abstract) in PAPERS.items()
    )
    (path := tmp_path / "records.jsonl").write_text("\n".join(lines))
    return path


@pytest.fixture
def works(run, listed):
    return {line["record_id"]: line["work"] for line in run("ingest", "--records", listed, **BY_DEFAULT)}


def ids(database, text, mode="semantic", limit=20, offset=0, **filters):
    return [hit.record_id for hit in search(database, SearchQuery(text, mode=mode, **filters), limit, offset).hits]


def test_meaning_finds_what_shares_no_word_and_keeps_to_the_filters(works, database, run):
    assert ids(database, "heart attack", "keyword") == ["attack"]
    assert ids(database, "heart attack")[0] == "heart"
    assert set((both := ids(database, "heart attack", "hybrid"))[:2]) == {"heart", "attack"}
    assert ids(database, "heart attack", "hybrid", 2, 1) == both[1:3]
    assert ids(database, "heart attack", year="-2010") == ["stroke"]
    assert ids(database, "heart attack", "hybrid", author="Sample") == ["attack", "crawl"]
    assert "heart" not in ids(database, "heart attack -aspirin", "hybrid")
    assert ids(database, "", "hybrid") == ids(database, "", "keyword")
    assert matching_works(database, SearchQuery("heart attack", mode="semantic"))[0] == works["heart"]
    assert len(ids(database, "a\x00\ud800 " * 5000)) == len(PAPERS)

    assert run("similar", works["heart"], "-n1", **BY_DEFAULT)[0]["record_id"] == "stroke"
    run("curate", "withdraw", works["stroke"], "--reason=asked")
    assert "stroke" not in [each["record_id"] for each in run("similar", works["heart"])] + ids(database, "clots")
    run("similar", 999, code=2)
    run("search", "ice", "--mode=hybrid", "--within=tables", code=2, **BY_DEFAULT)
    assert "goes by keywords" in run.said


def test_experts_go_by_meaning_too_but_not_by_what_is_merely_nearest(works, database, run):
    assert [str(each.person) for each in experts(database, "drugs for heart disease")] == ["Ada Example"]
    assert experts(database, "drugs for heart disease", mode="keyword") == []
    assert experts(database, "medieval poetry") == []
    assert run("experts", "polite", "robots")[0]["person"]["family"] == "Sample"


def test_embedding_goes_on_where_it_stopped_and_follows_a_correction(run, listed, database, monkeypatch):
    real = Embedder.embed

    def until_the_moons(self, text):
        if "Europa" in text:
            raise KeyboardInterrupt
        return real(self, text)

    with monkeypatch.context() as patch:
        patch.setattr(embedding, "_DOCUMENTS_AT_ONCE", 2)
        patch.setattr(Embedder, "embed", until_the_moons)
        run("ingest", "--records", listed, code=1, **BY_DEFAULT)
    found = search(database, SearchQuery("icy moons", mode="semantic"))
    assert (found.total, found.unembedded) == (2, 3)
    run("ingest", **BY_DEFAULT)
    assert "3 documents embedded" in run.said and ids(database, "icy moons")[0] == "moons"
    assert {model.partition("@")[0] for (model,) in sql(database, "SELECT model FROM vectors")} == {DEFAULT_MODEL}

    [work] = matching_works(database, SearchQuery("spider"))
    run("curate", "edit", work, "title=Sourdough", "abstract=Yeast makes a loaf rise.")
    assert ids(database, "crawling websites")[0] == "crawl"
    run("ingest", **BY_DEFAULT)
    assert "1 document embedded" in run.said and ids(database, "baking bread")[0] == "crawl"
    assert ids(database, "crawling websites")[0] != "crawl"
    run("ingest", "--rebuild", **BY_DEFAULT)
    for key, (title, *_) in PAPERS.items():
        assert key == "crawl" or run("search", title, "--mode=semantic", **BY_DEFAULT)[0]["record_id"] == key
    assert run("search", "baking bread", "--mode=semantic", **BY_DEFAULT)[0]["record_id"] == "crawl"


def test_an_ingest_loads_the_model_only_to_embed_or_if_it_has_changed(works, run, database, monkeypatch):
    run("curate", "edit", works["moons"], "authors=Cleo Placeholder")
    with monkeypatch.context() as patch:
        patch.setattr(embedding, "load", lambda *_, **__: pytest.fail("The model was loaded."))
        run("ingest", **BY_DEFAULT)
    sql(database, "UPDATE vectors SET model = model || '0'")
    run("ingest", **BY_DEFAULT)
    assert "5 documents embedded" in run.said
    sql(database, "UPDATE vectors SET model = '/gone@0'")
    run("ingest", **BY_DEFAULT)
    assert "has no model" in run.said


def test_a_folder_may_hold_the_model_and_another_model_is_never_mixed_in(works, run, database, model_folder):
    run("ingest", "--model", model_folder)
    assert "embedded" not in run.said and vectors.model_of(database).startswith(f"{model_folder}@")
    assert ids(database, "icy moons")[0] == "moons"

    other = shutil.copytree(model_folder, model_folder / "other")
    with (other / "model.onnx").open("ab") as file:
        # The field `doc_string`, which changes the file and not what it does.
        file.write(b"\x32\x01x")
    run("search", "ice", "--mode=hybrid", code=2, PASE_EMBEDDING_MODEL=str(other))
    assert "is not the chosen one" in run.said and str(model_folder) not in run.said
    run("ingest", "--model", other)
    assert "5 documents embedded" in run.said and ids(database, "icy moons")[0] == "moons"
    run("ingest", "--rebuild", **BY_DEFAULT)
    with opened(database.place) as rebuilt:
        assert embedding.stored_model(rebuilt) == str(other)


def test_a_model_that_cannot_be_used_is_named_and_no_paper_is_lost(run, listed, tmp_path, monkeypatch):
    (folder := tmp_path / "model").mkdir()
    run("ingest", "--records", listed, "--model", folder, code=2)
    assert "has no model" in run.said and len(run("search")) == len(PAPERS)
    for name in ("tokenizer.json", "model.onnx"):
        (folder / name).write_text("<html>")
    run("ingest", "--model", folder, code=2)
    assert "cannot embed a text" in run.said
    run("search", "ice", "--mode=semantic", code=2, **BY_DEFAULT)
    assert "no vectors yet" in run.said

    monkeypatch.setattr(embedding, "DEFAULT_MODEL", "not a name")
    run("ingest", **BY_DEFAULT)
    assert "could not be downloaded" in run.said and "found by their words alone" in run.said


def test_without_the_extra_one_sentence_has_the_command(run, listed, monkeypatch):
    monkeypatch.setattr(semantic, "find_spec", lambda _: None)
    run("ingest", "--records", listed, **BY_DEFAULT)
    assert "meaning" not in run.said and run("experts", "robots", **BY_DEFAULT)
    for command in (("search", "ice", "--mode=hybrid"), ("similar", 1)):
        run(*command, code=2, **BY_DEFAULT)
        assert run.said.count("\n") == 1 and "`pip install faiss-cpu" in run.said


def test_a_selective_filter_finds_papers_that_are_far_down_the_ranking(database, model, monkeypatch):
    monkeypatch.setattr("pase_crawler.library.reading.matching.DEPTH", 1)
    for number in range(25):
        add(database, f"Study {number} of glaciers", year=2000, body="Ice melts.")
    add(database, "Sourdough", year=1990, body="Yeast.")
    list(embedding.embed(database, model, vectors.pending(database), 1))
    [hit] = search(database, SearchQuery("glaciers", year="1990", mode="semantic"), 1).hits
    assert hit.title == "Sourdough"


def test_a_paper_from_a_crawl_is_embedded_at_once_and_the_pages_show_similar_ones(works, place, site, monkeypatch):
    (pdf := place.folder / "crawling.pdf").write_bytes(papers.CRAWLING.pdf())
    ingester = Ingester(place, workers=1)
    [added] = ingester.extractor.in_order(ingester.ingest, [Offer(str(pdf))])
    ingester.close()
    monkeypatch.setenv("PASE_EMBEDDING_MODEL", "")
    client = site()
    assert client.get(f"/api/records/{added.work}/similar").json()[0]["record_id"] == "crawl"
    assert "Polite web robots" in client.get(f"/papers/{added.work}").text.partition("Similar papers</h2>")[2]
    assert client.get("/api/search?q=icy+moons&mode=hybrid").json()["hits"][0]["record_id"] == "moons"
    assert "Tidal warming" in client.get("/?q=icy+moons&mode=semantic").text
    assert client.get("/api/search?q=ice&mode=other").status_code == 422


def test_a_crawl_embeds_its_own_papers_though_older_ones_have_no_vector(database):
    ids = [add(database, f"Study {number} of glaciers", body="Ice melts.") for number in range(10)]
    embedding.embed_newest(database)
    oldest, newest = records.works(database, [ids[0], ids[-1]])
    assert similar(database, newest) and search(database, SearchQuery("ice", mode="hybrid")).unembedded == 2
    with pytest.raises(UnavailableError, match="no vector yet"):
        similar(database, oldest)


@pytest.mark.parametrize("status", [403, 503])
def test_a_hub_that_refuses_is_asked_once_and_only_by_an_ingest(status, monkeypatch):
    with Web({"*": Reply("No", status)}) as web:
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        template = f"http://{web.address}/{{repo_id}}/resolve/{{revision}}/{{filename}}"
        monkeypatch.setattr("huggingface_hub.constants.HUGGINGFACE_CO_URL_TEMPLATE", template)
        with pytest.raises(UnavailableError, match="not on this machine"):
            load("some/model")
        with pytest.raises(UnavailableError, match="could not be downloaded"):
            load("some/model", on_download=print)
    assert len(web.seen) == 1


def test_a_clear_lead_in_one_ranking_outweighs_a_narrow_one_in_the_other():
    tail = dict.fromkeys(range(10, 10 + DEPTH), 0.0)
    assert list(fused({1: 0.61, 2: 0.60} | tail, {2: 30, 1: 3} | tail))[:2] == [2, 1]
    assert list(fused({1: 0.5, 2: 0.4}, {2: 1e-6})) == [2, 1]
