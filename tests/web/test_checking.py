"""Checks and snowballs over REST, and through the pages in a real Chromium. The works are made up."""

import csv
import threading
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from demo import papers, site
from tests.support import indexes as model
from tests.support.browsing import look, visiting
from tests.support.crawling import needs
from tests.support.fleet import wait_until
from tests.support.indexes import MOONS, REEFS, SLEEP, SOILS, WHEAT, Indexes
from tests.support.library import serving
from tests.support.sample_library import MARKUP
from tests.support.web import Web

FORMULA = "=HYPERLINK(A1) in the titles of works"
SCRIPTED = replace(WHEAT, abstract=MARKUP)
WORKS = [MOONS, SOILS, REEFS, SLEEP, SCRIPTED]
REFERENCES = {MOONS.id: [REEFS.id, SLEEP.id], SOILS.id: [REEFS.id], WHEAT.id: [MOONS.id]}
PASTED = f"""1. Example A, Sample B. {MOONS.title}. J Icy Worlds. 2019;12(2):101-19.
2. Placeholder C. {SOILS.title}. Soil Lett. 2011;7:33-41.
3. Specimen D. {REEFS.title}. Reef Stud. 2020;3:5-16. doi:{WHEAT.doi}
4. Instance E. {SLEEP.title}. Mind Rep. 2016;9:70-7.
5. Token G. {MARKUP}. Parish Papers. 1921;4:1-9.
"""
STARTS = ("check", "check/file", "snowball", "snowball/file", "locate/0/check", "locate/0/snowball", "snowball/0/find")
STOPS = ("jobs/0/stop", "jobs/0/retry")


@pytest.fixture(scope="module")
def web():
    routes = Indexes(crossref=WORKS, openalex=WORKS, references=REFERENCES).routes()
    with Web(routes | {"ada.test/crawling.pdf": site.files()["crawling.pdf"]}) as web:
        yield web


@pytest.fixture(scope="module")
def server(tmp_path_factory, web):
    root = tmp_path_factory.mktemp("checking")
    flags, variables = ("--sources=openalex,crossref", "-sDOWNLOAD_DELAY=0"), {"PASE_TOKEN": "secret"}
    with serving(root / "data", web, *flags, environment=model.variables(root) | variables) as client:
        client.headers["Authorization"], client.root = "Bearer secret", root
        yield client


def ended(server, started):
    assert started.status_code == 202, started.text
    wait_until(lambda: server.get(started.headers["Location"]).json()["state"] not in ("queued", "running"))
    return server.get(started.headers["Location"]).json()


def test_a_check_gives_its_outcomes_a_copy_and_a_table_and_opens_no_path(server):
    (private := server.root / "private.tex").write_text(r"\cite{private}")
    draft = rf"""\documentclass{{article}} \input{{{private}}} \begin{{thebibliography}}{{9}}
        \bibitem{{soils}} C. Placeholder. \newblock {SOILS.title}. \newblock Soil Letters, 7:33--41, 2011.
        \bibitem{{sum}} G. Token. \newblock {FORMULA}. \newblock Parish Papers, 4:1--9, 1921.
        \end{{thebibliography}}"""
    job = ended(server, server.post("/api/check/file", files={"file": ("../é; <b>.tex", draft)}))
    assert [(each["id"], each["status"]) for each in job["results"]] == [("soils", "differs"), ("sum", "not_indexed")]
    assert (job["state"], job["total"], job["counts"]["differs"], job["counts"]["confirmed"]) == ("done", 2, 1, 0)
    here = f"/api/check/{job['id']}"
    assert [each["number"] for each in server.get(f"{here}?status=not_indexed").json()["results"]] == [2]
    copy, table = (server.get(f"{here}/downloads/{what}") for what in ("corrected", "table"))
    assert SOILS.doi in copy.text and "2015" in copy.text and "''e-b-corrected." in copy.headers["Content-Disposition"]
    assert list(csv.reader(table.text.splitlines()))[2][:3] == ["sum", "in no index", f"'{FORMULA}"]
    assert server.get(f"/api/snowball/{job['id']}").status_code == 404


def test_a_snowball_gives_ranked_works_and_ris_and_opens_no_path(server):
    (private := server.root / "private.pdf").write_bytes(site.files()["crawling.pdf"])
    seeds = "".join(f"TY  - JOUR\nDO  - {one.doi}\nL1  - {private}\nER  - \n" for one in (MOONS, SOILS))
    job = ended(server, server.post("/api/snowball", json={"citations": seeds, "direction": "backward"}))
    assert [(each["doi"], each["seeds"]) for each in job["works"]] == [(REEFS.doi, 2), (SLEEP.doi, 1)]
    here = f"/api/snowball/{job['id']}"
    ris = server.get(f"{here}/ris?min_seeds=2").text
    assert REEFS.doi in ris and SLEEP.doi not in ris
    assert server.post(f"{here}/find?min_seeds=3").json() == {"detail": "There are no such works."}


@pytest.mark.parametrize("path", [*STARTS, *STOPS])
def test_every_call_that_starts_work_keeps_the_guards(server, path):
    assert server.post(f"/api/{path}", headers={"Authorization": "Bearer wrong"}).status_code == 401
    assert server.post(f"/api/{path}", headers={"Origin": "http://elsewhere.test"}).status_code == 403
    if not path.endswith("/file"):
        form = f"/{path.replace('locate', 'find')}"
        assert server.post(form, data={"citations": MOONS.doi, "token": "wrong"}).status_code == 401
        assert server.post(form, data={"token": "secret"}, headers={"Sec-Fetch-Site": "cross-site"}).status_code == 403


@pytest.mark.parametrize("command", ["check", "snowball"])
def test_bad_and_large_input_is_refused_at_once(server, command):
    jobs = set(server.root.glob("data/jobs/*"))
    many = "".join(f"10.5555/{number}\n" for number in range(10_001))
    assert server.post(f"/api/{command}", json={"citations": many}).status_code == 413
    assert server.post(f"/api/{command}/file", files={"file": ("a.ris", bytes(51 * 1024**2))}).status_code == 413
    assert "is empty" in server.post(f"/api/{command}", json={"citations": " "}).json()["detail"]
    assert "Paste references" in server.post(f"/{command}", data={"token": "secret"}).text
    assert set(server.root.glob("data/jobs/*")) == jobs


def start(page, button):
    page.get_by_label("server's token").fill("secret")
    page.get_by_role("button", name=button, exact=True).click()


def downloaded(page, name):
    with page.expect_download() as download:
        page.get_by_role("link", name=name).click()
    return download.value.path().read_text(encoding="utf-8")


@pytest.mark.slow
@needs("chromium")
def test_a_check_in_the_browser_is_stopped_run_again_filtered_and_downloaded(browser, server, web):
    answer, asked, go_on = web.routes["api.crossref.org/works*"], threading.Event(), threading.Event()
    web.routes["api.crossref.org/works*"] = lambda seen: (asked.set(), go_on.wait(20), answer(seen))[-1]
    with visiting(browser, server.base) as page:
        page.get_by_role("link", name="Check", exact=True).click()
        page.get_by_label("Paste references").fill(PASTED)
        look(page, "check-start")
        start(page, "Check")
        assert asked.wait(60)
        start(page, "Stop")
        expect(page.get_by_role("status")).to_contain_text("Stopp")
        go_on.set()
        start(page, "Run again")
        expect(page.get_by_role("status")).to_contain_text("Done: 1 confirmed, 5 of 5")
        expect(page.locator("#rows .tag")).to_have_text(
            ["Confirmed", "Differs", "DOI of another work", "Retracted", "In no index"]
        )
        expect(page.locator("#row-2")).to_contain_text('has "2015", not "2011"')
        expect(page.locator("#row-5")).to_contain_text("<script>alert(1)</script>", timeout=1000)
        look(page, "check")
        assert MOONS.doi in downloaded(page, "Corrected copy")
        page.get_by_role("link", name="Retracted 1").click()
        expect(page.locator("#rows h3")).to_have_text([SLEEP.title])


@pytest.mark.slow
@needs("chromium")
def test_a_list_is_snowballed_in_the_browser_and_the_best_are_searched_for(browser, server):
    crawling = (
        f"TY  - JOUR\nTI  - {papers.CRAWLING.title}\nAU  - Example, Ada\nUR  - http://ada.test/crawling.pdf\nER  - \n"
    )
    seeds = "".join(f"TY  - JOUR\nDO  - {one.doi}\nER  - \n" for one in (MOONS, SOILS)) + crawling
    listed = ended(server, server.post("/api/locate", json={"citations": seeds, "name": "<i>Mine</i>"}))
    with visiting(browser, server.base) as page:
        page.goto(f"/find/{listed['id']}")
        page.locator("#snowball summary").click()
        look(page, "snowball-start")
        start(page, "Start")
        expect(page.get_by_role("status")).to_contain_text("Done: 6 new works")
        expect(page.locator("h1")).to_have_text("<i>Mine</i>")
        expect(page.locator("#rows")).to_contain_text("A census of researchers")
        expect(page.locator("#rows")).to_contain_text("<script>alert(1)</script>")
        look(page, "snowball")
        page.get_by_role("link", name="2 seeds or more 1").click()
        expect(page.locator("#rows h3")).to_have_text([REEFS.title])
        assert downloaded(page, "Download as RIS").count("TY  - JOUR") == 1
        start(page, "Find 1 paper")
        expect(page.locator("h1")).to_have_text("Snowball of <i>Mine</i>")
        expect(page.locator("#rows h3")).to_have_text([REEFS.title])
        page.locator("#check summary").click()
        start(page, "Check")
        expect(page.get_by_role("status")).to_contain_text("Done: 1 confirmed, 1 of 1 reference")
