"""One review through the REST API. The tests share its list, and run in order."""

import csv
import http.client
import io
import json
import shutil
import zipfile
from contextlib import closing

import pytest

from demo.documents import paper
from pase_crawler.service.searches import Searches
from pase_crawler.user_config import read_config, update_config
from pase_crawler.web.guard import MAX_BODY_BYTES
from tests.support.library import serving
from tests.support.review import (
    CHANGES,
    CLOSED,
    LATE,
    LATER_EXPORT,
    LICHENS,
    OTHER_SCAN,
    SCANNED,
    SITES,
    assert_guarded,
    ended,
    exports,
)
from tests.support.sample_library import MARKUP, MOONS


@pytest.fixture(scope="module")
def client(tmp_path_factory, web):
    web.routes |= SITES
    folder, files = tmp_path_factory.mktemp("data"), exports(tmp_path_factory.mktemp("own") / "lichens.pdf")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PASE_CONFIG", config := str(tmp_path_factory.mktemp("user") / "config.toml"))
        with serving(folder, web, "-sDOWNLOAD_DELAY=0", environment={"PASE_CONFIG": config}) as client:
            reply = client.post("/api/locate/file", files=[("file", file) for file in files.items()])
            client.folder, client.key, client.list = folder, reply.json()["id"], reply.headers["Location"]
            assert ended(client, client.list)["name"] == "scopus.ris, b-embase.ris"
            yield client


def rows(client, **filters):
    return client.get(f"{client.list}/rows", params=filters).json()


def test_every_citation_has_a_row_and_no_linked_path_is_opened(client):
    shown = rows(client)
    assert [(row["title"], row["status"]) for row in shown["rows"]] == [
        (MOONS, "found"),
        (CLOSED, "not_found"),
        (SCANNED, "unverified"),
        (MOONS, "duplicate"),
        (LICHENS, "not_found"),
        (OTHER_SCAN, "unverified"),
        (MARKUP, "not_found"),
    ]
    assert [shown["prisma"][name] for name in ("duplicates", "sought", "retrieved")] == [1, 6, 1]
    assert client.get(shown["rows"][2]["result"]["file"]).content == SITES["open.test/scan.pdf"]
    assert [row["number"] for row in rows(client, status="not_found", q="EXAMPLE 2020", offset=1, limit=1)["rows"]] == [
        5
    ]
    assert [search["id"] for search in client.get("/api/locate").json()] == [client.key]


def test_the_librarys_links_are_set_and_no_secret_is_shown(client):
    update_config({"PASE_CORE_KEY": "s3cret", "PASE_OPENURL": "https://me:s3cret@resolver.test/"})
    assert not any(
        "s3cret" in client.get(path).text for path in ("/my-library", "/api/my-library", f"/find/{client.key}")
    )
    assert client.post("/api/my-library", json={"proxy": "javascript:alert(1)"}).status_code == 400
    assert client.post("/api/my-library", json={"proxy": "https://proxy.test/login?url="}).ok
    assert read_config() == {"PASE_CORE_KEY": "s3cret", "PASE_EZPROXY": "https://proxy.test/login?url="}
    assert rows(client)["rows"][1]["library_link"] == "https://proxy.test/login?url=http://publisher.test/sorting"


def test_files_are_placed_refused_accepted_and_rejected(client):
    files = [("file", ("../a.pdf", paper(CLOSED))), ("file", ("b.pdf", b"text"))]
    placed = client.post(f"{client.list}/place", files=files).json()
    assert [(one["file"], one["action"]) for one in placed] == [("../a.pdf", "placed"), ("b.pdf", "unplaced")]
    assert client.post(f"{client.list}/attach", data={"citation": LICHENS}, files=files[:1]).status_code == 409
    assert client.post(f"{client.list}/accept", json={"citation": SCANNED}).json()["status"] == "found"
    assert client.post(f"{client.list}/reject", json={"citation": OTHER_SCAN}).json()["status"] == "not_found"
    # The scan has no text that the library could hold.
    assert {work["title"] for work in client.get("/api/records").json()} == {MOONS, CLOSED}


def test_a_later_export_is_added_and_no_miss_is_searched_for_again(client, web):
    assert client.post(f"{client.list}/name", json={"name": ' My "review"\r\n/ ü '}).json()["name"] == 'My "review" / ü'
    asked = len(web.places())
    assert client.post(f"{client.list}/exports", files={"file": ("scopus.ris", LATER_EXPORT)}).status_code == 202
    assert ended(client, client.list)["total"] == 9 and web.places()[asked:] == ["open.test/late.pdf"]
    assert [(row["title"], row["from_file"]) for row in rows(client, new=True)["rows"]] == [(LATE, "scopus.ris #2")]
    assert client.post(f"{client.list}/exports", files={"file": ("scopus.ris", LATER_EXPORT)}).status_code == 400


def test_downloads_lead_to_the_files_and_show_no_path(client):
    kinds = ("report", "table", "prisma", "linked", "new")
    replies = {what: client.get(f"{client.list}/downloads/{what}") for what in kinds}
    assert all(reply.ok and "My-review-u" in reply.headers["Content-Disposition"] for reply in replies.values())
    others = [client.get(path) for path in (client.list, f"{client.list}/rows", f"/find/{client.key}")]
    assert not any(bytes(client.folder) in reply.content for reply in (*replies.values(), *others))
    first = next(csv.DictReader(io.StringIO(replies["table"].content.decode("utf-8-sig"))))
    assert client.get(first["file"].removeprefix(client.base)).content == SITES["open.test/moons.pdf"]
    assert first["file"] in replies["linked"].text and f'href="{first["file"]}"' in replies["report"].text
    assert LATE in replies["new"].text and CLOSED not in replies["new"].text


def test_the_bundle_holds_its_files_or_names_the_one_that_is_lost(client):
    with zipfile.ZipFile(io.BytesIO(client.get(f"{client.list}/downloads/bundle").content)) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    results = [json.loads(line) for line in files["results.jsonl"].splitlines()]
    assert files[results[0]["file"]] == SITES["open.test/moons.pdf"]
    assert {result["file"] for result in results} - {None} == {name for name in files if "/" in name}
    assert not any(place in data for place in (bytes(client.folder), client.base.encode()) for data in files.values())
    moved = (saved := client.folder / results[0]["file"]).rename(client.folder / "moved")
    reply = client.get(f"{client.list}/downloads/bundle")
    moved.rename(saved)
    assert reply.status_code == 400 and saved.name in reply.text and str(client.folder) not in reply.text


@pytest.mark.parametrize(
    ("path", "body", "status"),
    [
        ("rows?status=lost", None, 422),
        (f"files/{'0' * 64}", None, 404),
        ("files/journal.sqlite", None, 404),
        ("downloads/crawl.log", None, 422),
        ("name", {"name": " "}, 400),
        ("accept", {"citation": MOONS}, 400),
        ("reject", {"citation": "no such citation"}, 400),
    ],
)
def test_a_bad_call_gets_one_sentence(client, path, body, status):
    reply = client.request("POST" if body else "GET", f"{client.list}/{path}", json=body)
    assert (reply.status_code, type(reply.json()["detail"])) == (status, str)


def test_the_guards_on_origin_and_size_hold(client):
    described = client.get("/api/openapi.json").json()["paths"]
    assert {
        path.rpartition("/")[2] for path in described if "/locate/{key}/" in path and "post" in described[path]
    } == {*CHANGES}
    for headers in ({"Origin": "http://other.test"}, {"Host": "other.test"}):
        assert_guarded(client, client.key, 403, headers=headers)
        assert {client.post(path, headers=headers).status_code for path in ("/my-library", "/api/my-library")} == {403}
    for path in (f"{start}/{change}" for start in (client.list, f"/find/{client.key}") for change in CHANGES):
        with closing(http.client.HTTPConnection(client.base.removeprefix("http://"))) as connection:
            connection.request("POST", path, headers={"Content-Length": str(MAX_BODY_BYTES + 1)})
            assert connection.getresponse().status == 413


def test_a_list_of_several_files_outlasts_its_journal(client, tmp_path):
    shutil.copytree(client.folder / "searches", tmp_path / "searches")
    with closing(Searches(tmp_path)) as searches:
        (search,), listed = searches.all(), searches.list_of(client.key)
        assert (search.name, len(searches.results(search)), listed.added_last) == (
            'My "review" / ü',
            9,
            ["scopus.ris #2"],
        )
    assert json.loads((tmp_path / "searches" / client.key / "search.json").read_text())["format"] == 1
