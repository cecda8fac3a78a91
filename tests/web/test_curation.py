"""Correcting the library over REST and in the pages, and a server that hands out only open files."""

from io import BytesIO
from zipfile import ZipFile

import pytest
from playwright.sync_api import expect

from demo import papers
from tests.support.browsing import look
from tests.support.crawling import needs
from tests.support.fleet import wait_until
from tests.support.sample_library import MARKUP

TOKEN = {"Authorization": "Bearer secret"}


@pytest.fixture(scope="module")
def serve_flags():
    return ["--open-only", "-sPASE_TOKEN=secret"]


def decide(server, path, body=None):
    reply = server.post(f"/api/{path}", json=body, headers=TOKEN)
    assert reply.status_code == 200, reply.text
    return reply.json()


def undo(server, decision):
    assert decide(server, f"decisions/{decision['id']}/undo")["undone"]


def hit(server, title):
    return server.get("/api/search", params={"q": title}).json()["hits"][0]


def test_a_withdrawn_paper_is_gone_from_every_route_and_deleted_for_harvesters(server):
    record = server.get(f"/api/records/{hit(server, papers.CRAWLING.title)['id']}").json()
    routes = [
        f"/api/records/{record['id']}",
        f"/papers/{record['id']}",
        f"/documents/{record['document']}",
        f"/parts/{record['parts'][0]['id']}.png",
    ]

    def seen():
        harvested = server.get("/oai?verb=ListRecords&metadataPrefix=oai_dc").text
        return (
            [server.get(route).status_code for route in routes],
            harvested.count('status="deleted"'),
            record["abstract"][:40] in harvested,
        )

    decision = decide(server, f"records/{record['id']}/withdraw", {"reason": "A private reason"})
    assert seen() == ([410, 410, 404, 404], 1, False)
    assert server.get("/api/decisions").status_code == 401 and "private reason" not in server.get("/decisions").text
    assert server.get("/api/decisions", headers=TOKEN).json()[0]["reason"] == "A private reason"
    undo(server, decision)
    assert seen() == ([200] * 4, 0, True)


def test_a_file_without_an_open_licence_is_withheld_with_its_text_and_pictures(server):
    found = hit(server, papers.CRAWLING.title)
    part = server.get(f"/api/records/{found['id']}").json()["parts"][0]["id"]

    def seen():
        texts = (
            server.get("/api/export", params={"work": found["id"], "format": form}).text
            for form in ("markdown", "jsonl", "tei")
        )
        files = (server.get(route).status_code for route in (f"/documents/{found['document']}", f"/parts/{part}.png"))
        return *files, *(papers.CRAWLING.title in text and "Introduction" in text for text in texts)

    assert seen() == (200, 200, True, True, True)
    decision = decide(server, f"records/{found['id']}/edit", {"licence": "other-oa"})
    assert seen() == (403, 403, False, False, False)
    assert "only files that have an open licence" in server.get(f"/papers/{found['id']}").text
    undo(server, decision)


def test_a_list_hands_out_no_withheld_file_either(server):
    started = server.post("/api/locate", json={"citations": [papers.ENTRIES.title]}, headers=TOKEN).headers["Location"]
    wait_until(lambda: server.get(started).json()["state"] == "done")
    [result] = server.get(started).json()["results"]

    def seen():
        bundled = ZipFile(BytesIO(server.get(f"{started}/downloads/bundle").content)).namelist()
        return server.get(f"{started}/files/{result['copies'][0]['sha256']}").status_code, sum(
            name.endswith(".pdf") for name in bundled
        )

    assert seen() == (200, 1)
    decision = decide(server, f"records/{result['work']}/withdraw")
    assert seen() == (403, 0)
    undo(server, decision)


def test_a_hit_in_a_second_version_leads_to_a_page_that_has_its_part(server):
    one, other = (hit(server, article.title)["id"] for article in (papers.CRAWLING, papers.ENTRIES))
    decision = decide(server, f"records/{one}/merge", {"other": other})
    [found] = server.get("/api/search", params={"q": "untidy", "within": "tables"}).json()["hits"]
    link = f"/papers/{one}?version={found['version']}"
    assert (
        found["version"] != found["document"]
        and f'href="{link}#part-{found["part"]["id"]}"' in server.get("/?q=untidy&within=tables").text
    )
    assert f'id="part-{found["part"]["id"]}"' in server.get(link).text
    undo(server, decision)
    assert server.get(f"/api/records/{other}").json()["title"] == papers.ENTRIES.title


@pytest.mark.parametrize(
    ("path", "status", "message"),
    [
        ("/?q=crawling&page=9", 200, "There is no page 9."),
        ("/missing?page=9", 200, "There is no page 9."),
        ("/papers/1?page=9", 200, "There is no page 9."),
        ("/?page=0", 422, "Pages are numbered from 1."),
        ("/papers/one", 422, "should end in a number"),
        ("/authors/" + "9" * 30, 422, "There is no such page."),
        ("/papers/999/correct", 404, "There is no such paper."),
    ],
)
def test_a_page_that_is_not_there_gets_a_plain_message(server, path, status, message):
    reply = server.get(path)
    assert reply.status_code == status and message in reply.text


@pytest.mark.parametrize(
    "path",
    [
        "records/1/edit",
        "records/1/merge",
        "records/1/split",
        "records/1/withdraw",
        "authors/1/merge",
        "authors/1/split",
    ],
)
def test_every_decision_needs_the_token_and_the_servers_own_origin(server, path):
    form = "/" + path.replace("records", "papers")
    assert [
        server.post(f"/api/{path}", json={}).status_code,
        server.post(form, data={"token": "wrong"}).status_code,
    ] == [401, 401]
    assert server.post(form, data={"token": "secret"}, headers={"Origin": "http://other.test"}).status_code == 403


def test_a_bad_edit_is_named(server):
    reply = server.post("/api/records/1/edit", json={"year": 20}, headers=TOKEN)
    assert (reply.status_code, reply.json()["detail"]) == (400, "The year must be a year, such as 2019, not '20'.")
    assert server.post("/api/records/999/withdraw", headers=TOKEN).status_code == 404
    assert server.post("/decisions/undo", data={"decision": 1}).status_code == 401


@pytest.mark.slow
@needs("chromium")
def test_each_decision_is_made_and_undone_in_the_pages(page, server):
    def submit(label):
        page.locator("form", has=(button := page.get_by_role("button", name=label, exact=True))).get_by_label(
            "token"
        ).fill("secret")
        button.click()

    def correct():
        page.get_by_role("link", name="Correct", exact=True).click()

    before = server.get("/api/export").text
    page.goto(f"/papers/{hit(server, papers.CRAWLING.title)['id']}")
    correct()
    page.get_by_label("Volume").fill("12")
    page.get_by_label("Venue", exact=True).fill("<i>Robots</i> & Co")
    submit("Save the changes")
    expect(page.locator(".facts").first).to_contain_text("<i>Robots</i> & Co · 12")
    expect(page.locator("#versions")).to_contain_text("venue, volume (edited)")

    correct()
    page.get_by_label("The other work").fill("escaping titles")
    page.get_by_role("button", name="Look for it").click()
    page.get_by_label(MARKUP, exact=True).check()
    look(page, "correct-paper")
    submit("Merge")
    expect(page.locator("#versions .card")).to_have_count(2)
    correct()
    page.get_by_label("Version 2").check()
    submit("Split it off")
    expect(page.locator("#versions .card")).to_have_count(1)

    page.locator(".authors a").first.click()
    correct()
    page.get_by_label("The other name").fill("Placeholder")
    page.get_by_role("button", name="Look for it").click()
    page.get_by_role("radio").first.check()
    submit("Merge")
    correct()
    page.get_by_role("checkbox").last.check()
    look(page, "correct-author")
    submit("Split these off")
    page.locator(".works h3 a").first.click()
    correct()
    submit("Withdraw the paper")

    look(page, "decisions")
    for left in range(6, 0, -1):
        expect(open_ones := page.get_by_role("radio", disabled=False)).to_have_count(left)
        open_ones.first.check()
        submit("Undo")
    expect(page.get_by_role("radio", disabled=False)).to_have_count(0)
    assert server.get("/api/export").text == before
