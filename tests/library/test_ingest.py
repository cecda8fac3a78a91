"""`pase ingest`, `search` and `export`, and ingesting during a crawl."""

import json
import shutil
import subprocess
import sys
from contextlib import closing

import pytest

from demo import papers
from demo.articles import Article
from demo.documents import scan, slides
from pase_crawler.library.storage import records
from pase_crawler.library.storage.database import open_library
from tests.support.crawling import QUICK, ROOT, clean_environment, crawl, record
from tests.support.library import held, pase
from tests.support.web import Web

DBLP = """<?xml version="1.0"?><dblpperson name="Cleo Placeholder"><person key="homepages/1"><author>Cleo Placeholder</author></person>
<r><article key="journals/s/P15" mdate="2020-01-01"><author pid="1">Cl&eacute;o Placeholder 0002</author>
<title>Good Manners for <i>Web</i> Robots.</title><pages>20-31</pages><year>2015</year><journal>J. Sample Stud.</journal>
<ee type="oa">https://doi.org/10.1234/Manners</ee></article></r><r><article key="cut"><title>Cut Short</title></dblpperson>"""


def lines(run):
    return list(map(json.loads, run.stdout.splitlines()))


def everything(folder):
    with closing(open_library(folder)) as database:
        return [records.record(database, work.id) for work in held(database)]


def test_own_files_are_filtered_copied_corrected_and_never_added_twice(tmp_path):
    (own := tmp_path / "my papers").mkdir()
    manners = papers.MANNERS.pdf()
    files = {
        "a": manners,
        "b copy": manners,
        "c": papers.CRAWLING.pdf(),
        "d": slides(papers.CRAWLING.title),
        "e": scan(),
        "f": b"<html>",
    }
    for name, body in files.items():
        (own / f"{name}.pdf").write_bytes(body)
    (own / "papers/unverified").mkdir(parents=True)
    (own / "papers/unverified/g.pdf").write_bytes(papers.PROOF.pdf())
    first = pase("ingest", own, "--workers=1", cwd=tmp_path)
    assert [line["action"] for line in lines(first)] == ["added", "unchanged", "added", "skipped", "failed", "failed"]
    assert first.returncode == 1 and "e.pdf: failed; it has no text layer" in first.stderr
    before = everything(tmp_path / "pase-data")
    again = pase("ingest", *sorted(own.iterdir())[:4], cwd=tmp_path)
    assert (again.returncode, everything(tmp_path / "pase-data")) == (0, before)

    (tmp_path / "pase-data" / before[0].versions[0].file).write_bytes(b"overwritten")
    assert lines(pase("ingest", own / "a.pdf", cwd=tmp_path))[0]["action"] == "updated"
    shutil.rmtree(own)
    (tmp_path / "dblp.xml").write_text(DBLP)
    corrected = pase("ingest", "--metadata=dblp.xml", cwd=tmp_path).stderr
    assert "corrected 1 document." in corrected and "dblp.xml, line 4: the record has no end tag" in corrected
    [hit] = lines(pase("search", "robot", "--author=Cleo Placeholder", "--year=2015", cwd=tmp_path))
    assert (hit["authors"][0]["given"], hit["doi"], hit["origins"]["doi"], hit["cited_by"]) == (
        "Cléo",
        "10.1234/manners",
        "metadata_file",
        1,
    )
    assert (tmp_path / hit["file"]).read_bytes() == manners
    [step] = lines(pase("search", "frontier", "--within=algorithms", cwd=tmp_path))
    assert step["part"]["caption"] == "Best-first crawling"
    assert pase("export", "--format=ris", "crawling", cwd=tmp_path).stdout.count("TY  - ") == 1
    assert pase("search", "unicorns", cwd=tmp_path).returncode == 1


@pytest.mark.slow
def test_killed_and_simultaneous_runs_end_in_a_whole_library(tmp_path):
    cited = ["D. Specimen. From card catalogues to search engines. Sample University Press, 2009."] * 3
    for number in range(12):
        (tmp_path / f"{number}.pdf").write_bytes(
            Article(f"Sorting Networks, Part {number + 1}", references=cited).pdf()
        )
    command = [sys.executable, "-m", "pase_crawler", "ingest", "--workers=1", *tmp_path.glob("*.pdf")]

    def start():
        return subprocess.Popen(command, cwd=tmp_path, env=clean_environment(), stdout=subprocess.PIPE)

    for lines_before_kill in (1, 4):
        with start() as run:
            assert all(run.stdout.readline() for _ in range(lines_before_kill))
            run.kill()
    with start() as one, start() as other:
        assert (one.wait(60), other.wait(60)) == (0, 0)
    assert [len(work.references) for work in everything(tmp_path / "pase-data")] == [3] * 12
    with closing(open_library(tmp_path / "pase-data")) as database:
        assert [work.cited_by for work in records.missing(database, 9)] == [12]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["search", "x"], "There is no library"),
        (["ingest"], "No crawl has saved"),
        (["ingest", "nowhere"], "nowhere does not exist"),
        (["serve", "-sPASE_DIR=other"], "name that with --dir"),
        (["export", "--dir=damaged"], "damaged/library.sqlite is damaged; run `pase ingest --rebuild --dir "),
    ],
)
def test_bad_input_gets_one_sentence(tmp_path, arguments, message):
    (tmp_path / "damaged").mkdir()
    (tmp_path / "damaged/library.sqlite").write_text("no database " * 100)
    run = pase(*arguments, cwd=tmp_path)
    assert run.returncode == 2 and message in run.stderr and not (tmp_path / "pase-data").exists()


def test_help_and_search_do_not_import_scrapy_or_a_driver(sqlite_database, tmp_path):
    for arguments in (["--help"], ["search", f"--dir={tmp_path}", "x"]):
        imported = pase(*arguments, environment={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
        assert (
            "click" in imported and "scrapy" not in imported and "numpy" not in imported and "psycopg" not in imported
        )


ROUTES = {
    "ada.test/": f"""<ul><li>{papers.CRAWLING.title} <a href="t.pdf">slides</a> <a href="c.pdf">pdf</a> <a href="http://films.test/1">talk</a>
        <li>{papers.ENTRIES.title} <a href="e.pdf">pdf</a> <a href="p.pdf">poster</a><li>Old Notes on Indexes <a href="n.pdf">pdf</a></ul>""",
    "ada.test/c.pdf": papers.CRAWLING.pdf(),
    "ada.test/e.pdf": papers.ENTRIES.pdf(),
    "ada.test/n.pdf": scan(),
    "api.crossref.org/*": {
        "message": {"items": [{"title": [papers.CRAWLING.title], "DOI": "10.1234/c", "container-title": ["Sample Studies"], "type": "journal-article",
            "author": [{"given": "Ada", "family": "Example"}], "link": []}]}
    },
    "doi.org/10.1234/c": f'<meta name="citation_title" content="{papers.CRAWLING.title}"><meta name="citation_pdf_url" content="http://ada.test/c.pdf">',
}  # fmt: skip


def test_a_crawl_ingests_its_verified_papers_with_what_it_knows(tmp_path):
    citations = [record("1", papers.CRAWLING.title, year=2021), record("2", "Old Notes on Indexes")]
    with Web(ROUTES) as web:
        run = crawl(tmp_path, web, citations, {"seeds": "http://ada.test/", "ingest": 1})
        assert run.exit_code == 0 and "Library: 1 document added." in run.output
        [work] = everything(run.folder)
        assert [(each.kind, each.url) for each in work.companions] == [("slides", "http://ada.test/t.pdf")]
        assert (work.year, work.origins["year"], work.versions[0].file) == (2021, "citation", run["1"]["file"])
        assert work.versions[0].finds[0]["trail"]["steps"][-1]["url"] == "http://ada.test/c.pdf"

        # In the same folder it would take the library's copy, and ask no source.
        cited = [record("3", papers.CRAWLING.title)]
        later = crawl(tmp_path / "later", web, cited, settings=QUICK | {"PASE_SOURCES": "crossref"})
        harvest = [
            sys.executable,
            "-m",
            "scrapy",
            "crawl",
            "harvest",
            "-aseeds=http://ada.test/",
            "-aingest=1",
            "-sDOWNLOAD_DELAY=0",
        ]
        proxy = dict.fromkeys(("http_proxy", "https_proxy"), f"http://{web.address}")
        subprocess.run(
            [*harvest, f"-sPASE_DIR={run.folder}"], cwd=ROOT, env=clean_environment() | proxy, check=True, timeout=100
        )
    assert [line["action"] for line in lines(pase("ingest", later.folder, f"--dir={run.folder}"))] == ["updated"]
    assert [line["action"] for line in lines(pase("ingest", f"--dir={run.folder}"))] == ["unchanged", "unchanged"]
    crawling, entries = everything(run.folder)
    assert (crawling.venue, crawling.origins["venue"], crawling.year) == ("Sample Studies", "source:crossref", 2021)
    assert (entries.versions[0].finds[0]["trail"]["source"], entries.companions[0].kind, entries.cited_by) == (
        "harvest",
        "poster",
        1,
    )
