"""What each argument and setting does, and what a wrong one says."""

import signal
import threading
from pathlib import Path

import pytest
from pyftpdlib.authorizers import DummyAuthorizer
from pyftpdlib.handlers import FTPHandler
from pyftpdlib.servers import FTPServer
from scrapy.crawler import Crawler
from scrapy.settings import Settings

from demo.documents import paper, slides
from pase_crawler.errors import InputError
from pase_crawler.spiders.pase import PaseSpider
from tests.support.crawling import QUICK, crawl, finish, record, start
from tests.support.web import Web

TITLE = "Sorting Networks for Sparse Inputs"
OTHER = "A Field Guide to Coastal Lichens"
SEEDS = {"seeds": "http://site.test/"}
PAPER, PREPRINT = paper(TITLE), paper(TITLE, pages=3)


@pytest.fixture
def web():
    links = "".join(f"<a href={name}.pdf>pdf</a> " for name in "abcd")
    files = {"a": slides(TITLE), "b": PAPER, "c": PAPER, "d": PREPRINT}
    with Web(
        {"site.test/": f"<li>{TITLE} {links}<li>{OTHER}"}
        | {f"site.test/{name}.pdf": body for name, body in files.items()}
    ) as web:
        yield web


def test_without_verification_or_download_no_document_is_requested(tmp_path, web):
    run = crawl(tmp_path, web, [record("1", TITLE), record("2", OTHER)], SEEDS | {"verify": 0, "download": 0})
    assert (run.outcome("1"), run["1"]["url"], run["1"]["file"]) == (
        ("unverified", "not_checked"),
        "http://site.test/a.pdf",
        None,
    )
    assert run["2"]["status"] == "not_found"
    assert web.places() == ["site.test/"]


def test_the_distance_matcher_takes_a_neighbours_link(tmp_path, web):
    run = crawl(tmp_path, web, [record("2", OTHER)], SEEDS | {"verify": 0, "matcher": "distance"})
    assert (run["2"]["status"], run.saved("2")) == ("unverified", PREPRINT)


def test_without_download_a_find_leaves_no_file(tmp_path, web):
    run = crawl(tmp_path, web, [record("1", TITLE)], SEEDS | {"download": 0})
    assert (run["1"]["status"], run["1"]["file"], list(run.folder.rglob("*.pdf"))) == ("found", None, [])


def test_copies_are_distinct_files_and_none_replaces_another(tmp_path, web):
    store = tmp_path / "store"
    store.mkdir()
    taken = store / "Example-Sorting-Networks-for-Sparse-Inputs.pdf"
    taken.write_bytes(b"the user's own file")
    for _ in range(2):
        run = crawl(tmp_path, web, [record("1", TITLE)], SEEDS | {"copies": 2}, QUICK | {"FILES_STORE": store})
        assert [Path(copy["file"]).read_bytes() for copy in run["1"]["copies"]] == [PAPER, PREPRINT]
    assert taken.read_bytes() == b"the user's own file" and len(list(store.iterdir())) == 3
    assert len(run.lines) == len(list((run.folder / "earlier-results").iterdir())) == 1


def test_a_remote_files_store_gets_the_file_and_its_password_stays_out_of_results(tmp_path, web):
    class Handler(FTPHandler):
        authorizer = DummyAuthorizer()

    Handler.authorizer.add_user("user", "hunter2", str(tmp_path), perm="elrmw")
    server = FTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, kwargs={"timeout": 0.1}, daemon=True).start()
    address = f"127.0.0.1:{server.address[1]}/remote"
    run = crawl(tmp_path, web, [record("1", TITLE)], SEEDS, QUICK | {"FILES_STORE": f"ftp://user:hunter2@{address}"})
    server.close_all()
    [stored] = (tmp_path / "remote").iterdir()
    assert (stored.read_bytes(), run["1"]["file"]) == (PAPER, f"ftp://{address}/{stored.name}")


def test_a_file_that_cannot_be_saved_is_not_reported_found(tmp_path, web):
    (tmp_path / "out" / "papers").mkdir(parents=True)
    (tmp_path / "out" / "papers" / "unverified").write_text("in the way")
    run = crawl(tmp_path, web, [record("1", TITLE)], SEEDS | {"verify": 0})
    assert (run.outcome("1"), run["1"]["file"]) == (("incomplete", "save_failed"), None)


def test_a_bare_address_is_a_citation(tmp_path, web):
    web.routes["site.test/about"] = (
        f"<meta name=citation_title content='{TITLE}'><meta name=citation_pdf_url content=d.pdf>"
    )
    run = crawl(tmp_path, web, "http://site.test/b.pdf\nhttp://site.test/about\n")
    assert sorted((result["status"], result["title"], result["url"][-5:]) for result in run.lines) == [
        ("found", TITLE, "b.pdf"),
        ("found", TITLE, "d.pdf"),
    ]


def test_settings_come_from_the_environment_too(tmp_path, web):
    web.routes["site.test/*"] = "<a href=papers/>Papers</a>"
    environment = {"PASE_PAGE_BUDGET": "2", "PASE_SOURCES": "none"}
    run = crawl(
        tmp_path, web, [record("1", TITLE)], {"seeds": "http://site.test/x/"}, {"DOWNLOAD_DELAY": 0}, environment
    )
    assert run.outcome("1") == ("not_found", "page_budget")
    assert web.places() == ["site.test/x/", "site.test/x/papers/", "site.test/x/papers/papers/"]


def test_an_interrupted_crawl_still_reports_every_citation(tmp_path, web):
    reached = threading.Event()
    web.routes["site.test/"] = lambda _: reached.set() or "<a href=papers/>Papers</a>"
    web.routes["site.test/*"] = "<a href=papers/>Papers</a>"
    settings = QUICK | {"DOWNLOAD_DELAY": 1, "PASE_OPEN_CITATIONS": 1, "DEPTH_LIMIT": 0}
    process = start(tmp_path, web, [record("1", TITLE), record("2", OTHER)], SEEDS, settings)
    assert reached.wait(60)
    process.send_signal(signal.SIGINT)
    run = finish(tmp_path, process)
    assert run.exit_code == 1 and run.outcome("1") == run.outcome("2") == ("incomplete", "interrupted")


def test_bad_input_gives_one_sentence_before_any_request(tmp_path, web):
    run = crawl(tmp_path, web, "", SEEDS)
    assert (run.exit_code, run.output, web.seen) == (
        2,
        f"The citations file {tmp_path / 'citations.txt'} is empty.\n",
        [],
    )


@pytest.mark.parametrize(
    ("arguments", "settings", "words"),
    [
        ({"citations": ""}, {}, "-a citations=FILE"),
        ({"citations": "missing.txt"}, {}, "does not exist"),
        ({"citations": "."}, {}, "cannot be read"),
        ({"stratgy": "bfs"}, {}, "no argument 'stratgy'"),
        ({"strategy": "fast"}, {}, "one of best, bfs, dfs, random"),
        ({"matcher": "x"}, {}, "one of block, distance"),
        ({"verify": "2"}, {}, "verify must be 1 or 0"),
        ({"copies": "0"}, {}, "copies must be"),
        ({"seeds": "file:///etc/passwd"}, {}, "not an http or https address"),
        ({"seeds": "seeds.txt"}, {}, "seeds file seeds.txt does not exist"),
        ({}, {"PASE_PAGE_BUDGET": "many"}, "PASE_PAGE_BUDGET must be a number"),
        ({}, {"DOWNLOAD_DELAY": "slow"}, "DOWNLOAD_DELAY must be a number"),
        ({}, {"PASE_SOURCES": "google"}, "'google'"),
        ({}, {"PASE_SOURCES": "brave"}, "needs PASE_BRAVE_KEY"),
        ({}, {"PASE_SOURCES": "json.loads"}, "is not a pase_crawler.sources.Source"),
        ({}, {"PASE_SEARXNG_URL": "localhost:8080"}, "PASE_SEARXNG_URL must be"),
        ({}, {"PASE_DIR": "in.txt"}, "not a folder"),
        ({}, {"FILES_STORE": "http://host.test/"}, "FILES_STORE must be"),
    ],
)
def test_each_mistake_is_named(tmp_path, monkeypatch, arguments, settings, words):
    with pytest.raises(InputError, match=words):
        load(tmp_path, monkeypatch, arguments, settings)


def test_seeds_come_as_a_list_or_a_file(tmp_path, monkeypatch):
    (tmp_path / "seeds.txt").write_text("# sites\nhttp://a.test/x,y\n\nhttps://b.test/\n")
    for seeds in ("seeds.txt", "http://a.test/x,y,https://b.test/"):
        assert load(tmp_path, monkeypatch, {"seeds": seeds}, {"PASE_DIR": seeds[:4]}).options.seeds == (
            "http://a.test/x,y",
            "https://b.test/",
        )


def load(folder, monkeypatch, arguments, values):
    monkeypatch.chdir(folder)
    (folder / "in.txt").write_text(TITLE)
    settings = Settings()
    settings.setmodule("pase_crawler.settings")
    settings.setdict(values, "cmdline")
    return PaseSpider(Crawler(PaseSpider, settings), {"citations": "in.txt"} | arguments)
