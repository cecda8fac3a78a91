"""The REST API and its guards, on the real server."""

import threading
from contextlib import closing

import pytest
from fastapi import HTTPException
from openapi_spec_validator import validate

from demo import papers
from pase_crawler.collection.folder import Folder
from pase_crawler.service.queue import MAX_WAITING
from pase_crawler.service.searches import MAX_CITATIONS
from pase_crawler.web.guard import MAX_BODY_BYTES
from pase_crawler.web.site import MAX_UPLOADS_AT_ONCE, Site
from tests.support.library import pase, serving
from tests.support.review import assert_guarded, ended
from tests.support.sample_library import HOME, MARKUP, MOONS, ROUTES

STARTING_WORK = ("/api/locate", "/api/locate/file", "/api/extract", "/api/missing", "/find", "/missing")


@pytest.fixture(scope="module")
def client(folder, web):
    with serving(folder, web, "-sDOWNLOAD_DELAY=0") as client:
        yield client


def test_every_described_call_for_reading_answers(client, folder):
    validate(description := client.get("/api/openapi.json").json())
    of_lists = ("/api/locate", "/api/my-library", "/api/decisions", "/api/check", "/api/snowball")
    paths = [path for path, calls in description["paths"].items() if "get" in calls and not path.startswith(of_lists)]
    # These need vectors or thanks, and have tests of their own.
    paths = [path for path in paths if not path.endswith(("/similar", "/thanked", "/thanked/papers"))]
    paths.remove("/api/collaborators")  # These few authors have all written together.
    words = {"/api/missing": ""}
    replies = [client.get(path.format(work=1, person=1), params={"q": words.get(path, "crawling")}) for path in paths]
    assert len(replies) == 8 and all(reply.ok and "Sample" in reply.text for reply in replies)
    assert not any(str(folder) in reply.text for reply in replies)


def test_records_lead_to_files_and_citations(client):
    found = client.get("/api/search", params={"q": papers.CRAWLING.title, "limit": 1}).json()
    record = client.get(f"/api/records/{found['hits'][0]['id']}").json()
    assert client.get(record["versions"][0]["file"], headers={"Range": "bytes=0-4"}).content == b"%PDF-"
    assert [each["work"]["title"] for each in client.get(f"/api/records/{record['id']}/cited-by").json()] == [MARKUP]
    assert [
        each["title"] for each in client.get("/api/records", params={"after": record["id"], "limit": 1}).json()
    ] == [papers.ENTRIES.title]


def test_locate_finds_checks_and_adds_a_paper(client, folder):
    reply = client.post("/api/locate", json={"citations": [MOONS, "Nothing of This Name Exists"], "seeds": [HOME]})
    search = ended(client, reply.headers["Location"])
    results = {result["status"]: result for result in search["results"]}
    assert (reply.status_code, search["state"], sorted(results)) == (202, "done", ["found", "not_found"])
    assert client.get(results["found"]["file"]).content == ROUTES["ada.test/t.pdf"] and str(folder) not in str(search)
    assert client.get(f"/api/records/{results['found']['work']}").json()["title"] == MOONS


def test_a_search_for_a_missing_work_waits_is_stopped_and_is_queued_again(client, folder):
    def census():
        reply = client.get("/api/missing", params={"q": "CENSUS sample"})
        assert reply.headers["X-Total-Count"] == "1"
        return reply.json()[0]

    # As if another program's search were running.
    with closing(Folder(folder / "searches").lock()):
        search = client.post("/api/missing", json={"works": [census()["id"]]}).headers["Location"]
        assert (census()["last_try"]["status"], client.get(search).json()["name"]) == ("waiting", census()["title"])
        states = [client.post(f"{search}/{call}").json()["state"] for call in ("stop", "retry", "stop")]
    assert states == ["stopped", "queued", "stopped"] and census()["last_try"] is None


def test_extract_reads_an_upload_and_explains_a_bad_one(client):
    good, bad = (
        client.post("/api/extract", files={"file": ("../a.pdf", body)}).json()
        for body in (papers.ENTRIES.pdf(), b"text")
    )
    assert (good["title"], len(good["references"]), bad["error"]["code"]) == (papers.ENTRIES.title, 2, "not_a_document")


@pytest.mark.parametrize(
    ("path", "body", "status"),
    [
        ("/api/records/999", None, 404),
        (f"/api/records/{10**30}", None, 422),
        ("/api/search?year=soon", None, 400),
        ("/api/export?within=margins", None, 400),
        ("/api/locate/unknown", None, 404),
        ("/api/locate", {"citations": " "}, 400),
        ("/api/locate", {"citations": 7}, 422),
        ("/api/locate", {"citations": MOONS, "seeds": ["seeds/example.txt"]}, 400),
        ("/api/locate", {"citations": [MOONS] * (MAX_CITATIONS + 1)}, 413),
    ],
)
def test_a_bad_call_gets_one_sentence(client, path, body, status):
    reply = client.request("POST" if body else "GET", path, json=body)
    assert (reply.status_code, type(reply.json()["detail"])) == (status, str)


@pytest.mark.parametrize("path", STARTING_WORK)
@pytest.mark.parametrize(
    "headers",
    [{"Origin": "http://other.test"}, {"Origin": "null"}, {"Origin": "http://127.0.0.1:1"}, {"Sec-Fetch-Site": "same-site"}, {"Host": "other.test", "Origin": "http://other.test"}],
)  # fmt: skip
def test_other_origins_and_foreign_hosts_start_no_work(client, path, headers):
    assert client.post(path, headers=headers).status_code == 403
    assert client.post(path, headers={"Origin": client.base}).status_code in (400, 422)


def test_a_foreign_host_cannot_read_a_private_library(client):
    assert [client.get("/", headers={"Host": host}).status_code for host in ("other.test", "localhost:1", "[::1]")] == [
        403,
        200,
        200,
    ]


def test_a_large_body_is_refused_whether_or_not_it_says_its_size(client):
    megabytes = (b" " * 1024**2 for _ in range(MAX_BODY_BYTES // 1024**2 + 1))
    for body in (b" " * (MAX_BODY_BYTES + 1), megabytes):
        assert client.post("/api/locate", data=body, headers={"Content-Type": "application/json"}).status_code == 413


def test_a_long_pasted_list_meets_only_the_documented_limit(client):
    pasted = f"TITLE: {MOONS}{' of Jupiter' * 7}\n\n" * (MAX_CITATIONS + 1)
    assert (
        len(pasted) > 1024**2 and "10,000 citations" in client.post("/find", files={"citations": (None, pasted)}).text
    )


def test_only_a_few_uploads_are_read_at_once():
    site = Site(None, None, None, None)
    slots = [site.upload_slot() for _ in range(MAX_UPLOADS_AT_ONCE + 1)]
    with pytest.raises(HTTPException, match="429"):
        for slot in slots:
            slot.__enter__()


def test_a_public_server_needs_its_token_and_trusts_no_address(tmp_path, web):
    with serving(tmp_path, web, "--allow-host=library.test") as client:
        client.headers["Host"] = "library.test"
        token = client.server.stderr.readline().split()[-1]
        for shown in ("", "wröng"):
            refused = [
                client.post(path, data={"token": shown}, headers={"Authorization": f"Bearer {shown}"})
                for path in STARTING_WORK
            ]
            assert [reply.status_code for reply in refused] == [401] * len(STARTING_WORK)
        assert (
            'name="token"' in client.get("/find").text
            and client.post("/find", data={"token": token}).status_code == 400
        )
        wanted = {"citations": MOONS, "seeds": [f"http://{web.address}/"]}
        reply = client.post("/api/locate", json=wanted, headers={"Authorization": f"Bearer {token}"})
        assert ended(client, reply.headers["Location"])["results"][0]["rejected"][0]["cause"] == "private_address"
        key = reply.json()["id"]
        assert_guarded(client, key, 401, data={"token": "wrong"})
        assert client.get("/api/locate").json() == [] and key not in client.get("/find").text
        own = {"headers": {"Authorization": f"Bearer {token}"}, "json": {}}
        settings = [
            client.request(method, f"{api}/my-library", **own) for method in ("GET", "POST") for api in ("", "/api")
        ]
        assert [reply.status_code for reply in settings] == [403] * 4
        assert "cannot listen" in pase("serve", f"--dir={tmp_path}", f"--port={client.base.rpartition(':')[2]}").stderr


@pytest.mark.slow
def test_the_queue_is_bounded_and_goes_on_after_a_crash(tmp_path, web):
    is_asked, is_open = threading.Event(), threading.Event()
    web.routes["slow.test/t.pdf"] = lambda _: is_asked.set() or (is_open.wait(60) and ROUTES["ada.test/t.pdf"])
    with serving(tmp_path, web, "-sDOWNLOAD_DELAY=0") as client:
        upload = {"file": ("one.txt", f"TITLE: {MOONS}\nURL: http://slow.test/t.pdf\n")}
        replies = [client.post("/api/locate/file", files=upload) for _ in range(MAX_WAITING + 1)]
        assert [reply.status_code for reply in replies] == [202] * MAX_WAITING + [429] and is_asked.wait(60)
        client.server.kill()
    with serving(tmp_path, web, "-sDOWNLOAD_DELAY=0") as client:
        assert client.head("/").ok
        threading.Timer(1, is_open.set).start()
        assert ended(client, replies[0].headers["Location"])["results"][0]["work"] == 1


def test_a_comma_between_the_seeds_of_a_form_is_no_seed(client):
    reply = client.post("/find", data={"citations": MOONS, "seeds": f"{HOME} , nonsense"})
    assert reply.status_code == 400 and "nonsense" in reply.text
