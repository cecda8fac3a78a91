"""What only PostgreSQL brings: copying, several machines' writers, a store of files, and a server that is down."""

import re
import shutil
import sqlite3
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import boto3
import pytest
from click.testing import CliRunner
from moto.server import ThreadedMotoServer
from sqlalchemy import inspect

from demo import papers
from demo.articles import Article
from pase_crawler.cli import main
from pase_crawler.errors import InputError
from pase_crawler.library import curating
from pase_crawler.library.ingest import Ingester
from pase_crawler.library.offers import Offer
from pase_crawler.library.place import Place
from pase_crawler.library.storage import changes, records, schema
from pase_crawler.library.storage.database import open_library
from tests.support.commands import json_lines
from tests.support.crawling import QUICK, clean_environment, crawl, record
from tests.support.fleet import free_port
from tests.support.library import add, all_rows, held, serving, sql
from tests.support.web import Web


def run(*arguments, code=0, **environment):
    done = CliRunner().invoke(main, list(map(str, arguments)), env=environment, catch_exceptions=False)
    assert done.exit_code == code, done.stderr
    return done


@pytest.fixture
def released(tmp_path):
    with zipfile.ZipFile(Path(__file__).parent.parent / "released/abf46ea.zip") as archive:
        archive.extractall(tmp_path, [name for name in archive.namelist() if name.startswith("library/")])
    return tmp_path / "library"


def test_a_released_library_goes_to_postgresql_and_back_whole(released, postgresql, tmp_path):
    url, store = postgresql.new_url(), {"FILES_STORE": str(tmp_path / "store")}
    with closing(open_library(released)) as old:
        first, second, *_ = held(old)
        curating.merge(old, first.id, second.id)
        curating.merge(old, first.id, highest := max(records.work_ids(old, held_only=False)))
        rows = all_rows(old)
    run("copy-library", released, url, **store)
    assert "is not empty" in run("copy-library", released, url, code=2, **store).stderr
    shutil.rmtree(released)
    run("copy-library", url, tmp_path / "back", **store)

    for where in (Place(tmp_path, url), tmp_path / "back"):
        with closing(open_library(where)) as new:
            copied = all_rows(new)
            assert len(copied.pop("files")) == len(rows["files"]) and copied | {"files": rows["files"]} == rows
            assert add(new, "Tidal Heating of Icy Moons") > highest
            assert [curating.undo(new).id, curating.undo(new).id] == [2, 1] and second.id in [
                work.id for work in held(new)
            ]
    [hit] = json_lines(run("search", "untidy", "--within=tables", PASE_LIBRARY_URL=url, **store).stdout)
    assert hit["file"].startswith(store["FILES_STORE"]) and Path(hit["file"]).read_bytes().startswith(b"%PDF")


def test_a_released_library_keeps_its_oai_identifiers_and_dates(released):
    with closing(sqlite3.connect(released / "library.sqlite")) as stored:
        [(name,)] = stored.execute("SELECT name FROM about")
        works = stored.execute("SELECT id, changed FROM works WHERE document IS NOT NULL ORDER BY id").fetchall()
    with Web({}) as web, serving(released, web) as client:
        listed = client.get("/oai?verb=ListIdentifiers&metadataPrefix=oai_dc").text
    expected = [(f"oai:pase-{name}.invalid:{work}", changed) for work, changed in works]
    assert works and re.findall("<header><identifier>(.*?)</identifier><datestamp>(.*?)<", listed) == expected


def test_an_upgraded_library_has_the_tables_of_a_new_one(released, sqlite_database):
    def layout(database):
        seen = inspect(database.connection)
        columns = {name: [each["name"] for each in seen.get_columns(name)] for name in seen.get_table_names()}
        return columns, sorted(sql(database, "SELECT type, name FROM sqlite_schema WHERE sql NOT LIKE '%TABLE%'"))

    with closing(open_library(released)) as old:
        assert layout(old) == layout(sqlite_database)
        assert records.count_missing(old, "catalogues")[0] == 1
    assert json_lines(run("search", "--author=Placeholder Cleo", "--dir", released).stdout)


def test_an_upgrade_is_whole_or_not_at_all(released, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr("pase_crawler.library.storage.upgrades._index_signs", lambda _: 1 / 0)
        open_library(released)
    with closing(open_library(released)) as old:
        assert held(old)


def test_a_newer_library_is_left_alone(place, database, monkeypatch):
    monkeypatch.setattr(schema, "VERSION", schema.VERSION - 1)
    with pytest.raises(InputError, match="newer PaSE"):
        open_library(place)


def test_programs_that_start_together_make_one_library(postgresql, tmp_path):
    place = Place(tmp_path, postgresql.emptied_url())
    with ThreadPoolExecutor(4) as threads:
        opened = list(threads.map(lambda _: open_library(place, create=True), range(4)))
    assert len({changes.about(each)["name"] for each in opened}) == 1
    for each in opened:
        each.close()


def test_a_worker_goes_on_after_its_connection_was_cut(postgresql, tmp_path):
    (path := tmp_path / "paper.pdf").write_bytes(papers.PROOF.pdf())
    with closing(Ingester(Place(tmp_path, postgresql.emptied_url()), workers=1)) as ingester:
        [(process,)] = sql(ingester.database, "SELECT pg_backend_pid()")
        postgresql.execute(f"SELECT pg_terminate_backend({process}, 10000)")
        assert ingester.ingest(Offer(str(path))).action == "added"


def test_a_wrong_address_gets_one_sentence_without_the_password(postgresql, tmp_path):
    postgresql.execute("CREATE TABLE works (title text)", (taken := postgresql.new_url()).rpartition("/")[2])
    (records := tmp_path / "list.txt").write_text("Tidal Heating of Icy Moons")
    for url, command, message in [
        (f"postgresql://pase:hunter2@127.0.0.1:{free_port()}/x", ["search"], "Connection refused"),
        (postgresql.url("nowhere").replace("pase@", "pase:hunter2@"), ["search"], '"nowhere" does not exist'),
        ("mysql://pase:hunter2@127.0.0.1/x", ["search"], "must be like postgresql://"),
        (postgresql.emptied_url(), ["search"], "There is no library at postgresql://"),
        (taken, ["ingest", "--records", records], '"works" already exists'),
    ]:
        said = run(*command, "--dir", tmp_path, code=2, PASE_LIBRARY_URL=url).stderr
        assert message in said and said.count("\n") == 1 and "hunter2" not in said


@pytest.mark.slow
def test_four_writers_of_which_one_is_killed_give_what_one_gives(postgresql, tmp_path):
    cited = ["D. Specimen. From card catalogues to search engines. Sample University Press, 2009."]
    for number in range(8):
        article = Article(
            f"Sorting Networks, Part {number + 1}",
            references=[*cited, f"A. Example. Sorting Networks, Part {number}. 2020."],
        )
        (tmp_path / f"{number}.pdf").write_bytes(article.pdf())
        (tmp_path / f"{number}b.pdf").write_bytes(article.pdf() + b"\n% a second copy\n")
    files = sorted(tmp_path.glob("*.pdf"))

    def start(url, name, paths):
        command = [sys.executable, "-m", "pase_crawler", "ingest", "--workers=1", f"--dir={tmp_path / name}", *paths]
        environment = clean_environment() | {"PASE_LIBRARY_URL": url, "FILES_STORE": str(tmp_path / "store")}
        return subprocess.Popen(command, env=environment, stdout=subprocess.PIPE)

    def works(url):
        with closing(open_library(Place(tmp_path, url))) as database:
            found = (records.record(database, work) for work in records.work_ids(database, held_only=False))
            return sorted((sorted(each.sha256 for each in work.versions), work.title, work.cited_by) for work in found)

    alone, together = postgresql.new_url(), postgresql.new_url()
    # Each file is given to two of them.
    runs = [start(together, str(at), (files * 2)[4 * at : 4 * at + 8]) for at in range(4)]
    assert runs[0].stdout.readline()
    runs[0].kill()
    for each in [*runs, start(alone, "alone", files)]:
        with each:
            assert each.wait(120) == (-9 if each is runs[0] else 0)
    assert works(together) == works(alone) and sum(len(hashes) == 2 for hashes, *_ in works(alone)) == 8


@pytest.mark.slow
def test_a_crawl_ingests_into_a_bucket_and_the_server_serves_from_there(postgresql, tmp_path):
    s3 = ThreadedMotoServer("127.0.0.1", port := free_port(), verbose=False)
    keys = {
        "AWS_ACCESS_KEY_ID": "test",
        "AWS_SECRET_ACCESS_KEY": "test",
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{port}",
    }
    library = {"PASE_LIBRARY_URL": postgresql.new_url(), "FILES_STORE": "s3://papers/open/"}
    environment = keys | library | {"no_proxy": "127.0.0.1", "AWS_EC2_METADATA_DISABLED": "true"}
    s3.start()
    try:
        options = {
            "endpoint_url": keys["AWS_ENDPOINT_URL"],
            "aws_access_key_id": "test",
            "aws_secret_access_key": "test",
        }
        bucket = boto3.resource("s3", "us-east-1", **options).create_bucket(Bucket="papers")
        (own := tmp_path / "own.pdf").write_bytes(papers.MANNERS.pdf())
        with Web({"ada.test/c.pdf": (body := papers.CRAWLING.pdf())}) as web:
            cited = [record("1", papers.CRAWLING.title, url="http://ada.test/c.pdf")]
            done = crawl(tmp_path / "worker", web, cited, {"ingest": 1}, QUICK | keys | library, environment)
            assert "Library: 1 document added." in done.output
            run("ingest", own, "--refresh", "--dir", tmp_path / "desk", **environment)
            assert len(list(bucket.objects.all())) == 2 and not (tmp_path / "desk").exists()
            with serving(tmp_path / "server", web, environment=environment) as client:
                [hit] = client.get("/api/search", params={"q": "frontier", "within": "algorithms"}).json()["hits"]
                assert client.get(f"/documents/{hit['document']}").content == body
                assert client.get(f"/parts/{hit['part']['id']}.png").content.startswith(b"\x89PNG")
                postgresql.stop()
                down = client.get("/api/search")
                postgresql.start()
                assert (down.status_code, client.get("/api/search").json()["total"]) == (503, 2)
    finally:
        s3.stop()
