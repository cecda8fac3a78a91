"""What a release stored opens whole. make.py says what the archive holds.

These tests use only the commands and the HTTP API, so that they hold however the stores are kept or migrated.
"""

import json
import zipfile
from pathlib import Path

import pytest

from tests.support.commands import HOME, Commands, json_lines
from tests.support.crawling import needs
from tests.support.fleet import Redis, wait_until
from tests.support.library import serving
from tests.support.releases import STORED_ROOT, relocate, sites

ARCHIVE = Path(__file__).with_name("abf46ea.zip")


@pytest.fixture
def user(tmp_path):
    with zipfile.ZipFile(ARCHIVE) as archive:
        archive.extractall(tmp_path)
    relocate(tmp_path, STORED_ROOT, str(tmp_path))
    with sites(tmp_path) as web:
        # Or else the stored misses would fall due, a month after they were made.
        yield Commands(tmp_path, web, environment={"PASE_RETRY_AFTER_DAYS": "36500"})


def without_additions(value, stored):
    """`value` less the fields that `stored` lacks, as fields may be added."""
    if isinstance(value, dict) and isinstance(stored, dict):
        return {name: without_additions(each, stored[name]) for name, each in value.items() if name in stored}
    if isinstance(value, list) and isinstance(stored, list) and len(value) == len(stored):
        return list(map(without_additions, value, stored))
    return value


def by(field, lines):
    indexed = {line[field]: line for line in lines}
    assert len(indexed) == len(lines)
    return indexed


def assert_same(lines, stored, key="id"):
    assert without_additions(by(key, lines), by(key, stored)) == by(key, stored)
    assert len(lines) == len(stored)


def content(user, *parts):
    return user.root.joinpath(*parts).read_bytes()


def assert_only_asked_for_changes(web):
    """As a harvest does that knows the site. It always reads so bare a home page, which could become a redirect."""
    asked = [seen for seen in web.requests("ada.test") if seen.place not in ("ada.test/", "ada.test/robots.txt")]
    assert asked and all("if-none-match" in seen.headers for seen in asked)


@pytest.mark.parametrize("names", [("thesis.bib", "grant.ris"), ("grant.ris", "thesis.bib")], ids=" then ".join)
def test_each_file_gives_its_results_again_with_no_request(user, names):
    for name in names:
        user.find(f"inputs/{name}", "crawl")
        assert_same(user.read("crawl/results.jsonl"), user.read(f"expected/{name}.jsonl"))
    assert not user.web.requests()


def test_the_copy_attached_in_an_earlier_run_outlasts_a_new_search(user):
    result = by("id", user.find("inputs/thesis.bib", "crawl", "--retry=all"))["lichens"]
    assert user.web.requests()
    assert (result["status"], result["copies"][0]["trail"]["source"]) == ("found", "attached")
    assert content(user, result["file"]) == content(user, "inputs/lichens.pdf")


def test_a_copy_is_attached_with_no_run_before_it(user):
    user.pase("attach", "sorting", "inputs/sorting.pdf", "--dir=crawl")
    results, stored = (by("id", user.read(name)) for name in ("crawl/results.jsonl", "expected/grant.ris.jsonl"))
    attached, missed = results.pop("sorting"), stored.pop("sorting")
    assert (missed["status"], attached["status"]) == ("not_found", "found")
    assert content(user, "crawl", attached["file"]) == content(user, "inputs/sorting.pdf")
    assert_same(results.values(), stored.values())
    linked = content(user, "crawl/grant-linked.ris").decode()
    assert all(Path(result["file"]).name in linked for result in (attached, *results.values()))
    assert not user.web.requests()


def test_ingest_takes_the_files_of_both_runs_and_the_harvest(user):
    user.pase("ingest", "--dir=crawl")
    works = json_lines(user.pase("export", "--format=jsonl", "--dir=crawl").stdout)
    versions = by("sha256", [version for work in works for version in work["versions"]])
    results = user.read("expected/thesis.bib.jsonl") + user.read("expected/grant.ris.jsonl")
    cited = {result["copies"][0]["sha256"] for result in results if result["status"] == "found"}
    harvested = {line["sha256"] for line in user.read("expected/harvest.jsonl")}
    assert set(versions) == cited | harvested
    assert {sha256 for sha256, version in versions.items() if "citation" in version["claims"]} == cited


def test_a_second_harvest_asks_only_for_changes_and_reports_nothing(user):
    assert user.harvest("crawl") == []
    assert_only_asked_for_changes(user.web)


def test_the_library_gives_every_work(user):
    stored = user.read("expected/dump.jsonl")
    assert_same(json_lines(user.pase("export", "--format=jsonl", "--dir=library").stdout), stored)
    held = {work["id"]: work["title"] for work in stored if work["versions"]}
    listed = json_lines(user.pase("search", "--dir=library").stdout)
    assert {hit["id"]: hit["title"] for hit in listed} == held
    assert all(content(user, "library", hit["file"]).startswith(b"%PDF") for hit in listed)
    [hit] = json_lines(user.pase("search", "untidy", "--within=tables", "--dir=library").stdout)
    assert hit["title"].startswith("Where Does a Citation End?")


def test_the_server_gives_the_finished_search_and_resumes_the_other(user):
    stored = json.loads(content(user, "expected/searches.json"))
    finished, unfinished = (f"/api/locate/{stored[name]['id']}" for name in ("finished", "unfinished"))
    with serving(user.root / "server", user.web, "-sDOWNLOAD_DELAY=0") as client:
        reply = client.get(finished).json()
        assert_same(reply.pop("results"), stored["finished"].pop("results"))
        assert_same([reply], [stored["finished"]])

        wait_until(lambda: client.get(unfinished).json()["state"] in ("done", "failed"))
        reply = client.get(unfinished).json()
        results = by("id", reply["results"])
        assert reply["state"] == "done"
        assert client.get(results.pop("moons")["file"]).content == content(user, "sites/colleague.test/moons.pdf")
        assert_same(results.values(), stored["unfinished"]["results"])
        assert client.get(results["proof"]["file"]).content == content(user, "sites/ada.test/proof.pdf")
        assert all(search["id"] in client.get("/find").text for search in stored.values())
    assert not user.web.requests("ada.test")


@needs("redis-server")
def test_a_redis_run_goes_on_from_where_it_was(user):
    with Redis(user.root) as server:
        for command in json.loads(content(user, "redis.json")):
            server.client.execute_command(*command)
        redis = f"--redis={server.url}"
        user.pase("enqueue", "inputs/thesis.bib", f"--seed={HOME}", redis)
        user.pase("enqueue", "inputs/late.ris", redis)
        counts = {"queued": 1, "running": 0, "finished": 6, "sites": 1, "harvested": 5}
        assert without_additions(json.loads(user.pase("status", redis).stdout), counts) == counts
        server.client.lpush("pase:start_urls", json.dumps({"site": HOME}))
        user.pase("worker", "--drain", "--dir=workers", "-sDOWNLOAD_DELAY=0", redis)
        user.pase("collect", "--dir=collected", redis)
    results = by("id", user.read("collected/results.jsonl"))
    assert content(user, results.pop("moons")["file"]) == content(user, "sites/colleague.test/moons.pdf")
    assert_same(results.values(), user.read("expected/collected-results.jsonl"))
    assert_same(user.read("collected/harvest.jsonl"), user.read("expected/collected-harvest.jsonl"), key="url")
    assert_only_asked_for_changes(user.web)
