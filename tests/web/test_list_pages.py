"""A review from its exports to its PDFs, through the pages in a real Chromium. The last test ends the server."""

import threading
import zipfile

import pytest
from playwright.sync_api import expect

from demo.documents import paper
from pase_crawler.web.guard import MAX_BODY_BYTES
from tests.support.browsing import drop, look, visiting
from tests.support.commands import Commands
from tests.support.crawling import needs
from tests.support.library import serving
from tests.support.review import CLOSED, LATE, LATER_EXPORT, LICHENS, SITES, exports, ris
from tests.support.sample_library import MARKUP, MOONS

pytestmark = [needs("chromium"), pytest.mark.slow]
DUNES, REEFS, MOSSES, RIVERS = (
    "Wind and the Shape of Desert Dunes",
    "Recovery of Coral Reefs After Storms",
    "Mosses as Recorders of Air Pollution",
    "Sediment Budgets of Braided Rivers",
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("data")


@pytest.fixture(scope="module")
def server(folder, web, tmp_path_factory):
    web.routes |= SITES
    environment = {"PASE_CONFIG": str(tmp_path_factory.mktemp("user") / "config.toml")}
    with serving(folder, web, "-sDOWNLOAD_DELAY=0", environment=environment) as client:
        yield client


def chosen(files):
    return [{"name": name, "mimeType": "application/octet-stream", "buffer": data} for name, data in files.items()]


def saved(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return [folder / name for name in files]


def press(within, name):
    within.get_by_role("button", name=name, exact=True).click()


def downloaded(page, name):
    with page.expect_download() as download:
        page.get_by_role("link", name=name, exact=True).click()
    return download.value.path()


def forgive(page, *words):
    """Chromium logs each request that fails."""
    assert any(words[0] in fault for fault in page.faults)
    page.faults[:] = [fault for fault in page.faults if not any(word in fault for word in words)]


def test_a_review(page, tmp_path):
    def row(number):
        return page.locator(f"#row-{number}")

    status, said = page.get_by_role("status"), page.locator("#said")
    page.goto("/find")
    page.get_by_label("Or upload").set_input_files(chosen(exports(tmp_path / "lichens.pdf")))
    page.get_by_label("A name for the list").fill("Moons <i>and</i> more")
    press(page, "Find")
    expect(status).to_contain_text("Done: 1 found, 7 of 7")
    expect(page.locator("#filters a")).to_have_text(["All 7", "Found 1", "Unverified 2", "Not found 3", "Duplicate 1"])
    expect(row(7).locator("h3")).to_have_text(MARKUP)
    expect(row(2)).to_contain_text("behind a paywall or login at publisher.test/sorting.")
    assert row(2).get_by_role("link", name="Ask the author").get_attribute("href").startswith("mailto:?subject=")

    page.get_by_role("link", name="Set up links through your library").click()
    page.get_by_label("Proxy prefix").fill("https://proxy.test/login?url=")
    press(page, "Save")
    look(page, "my-library")
    page.get_by_role("link", name="Back to your lists").click()
    look(page, "find")
    page.get_by_role("link", name="Moons <i>and</i> more").click()
    through = row(2).get_by_role("link", name="Open through my library")
    expect(through).to_have_attribute("href", "https://proxy.test/login?url=http://publisher.test/sorting")
    page.get_by_text("PRISMA numbers").click()
    expect(page.get_by_role("row", name="Duplicates removed")).to_contain_text("1")
    expect(page.get_by_role("row", name="no open copy known")).to_contain_text("2")
    look(page, "list")

    viewed = row(3).get_by_role("link", name="View the file").get_attribute("href")
    assert page.request.get(viewed).body() == SITES["open.test/scan.pdf"]
    press(row(3), "Accept")
    expect(row(3).get_by_role("link", name="Open the PDF")).to_be_visible()
    expect(row(3)).to_be_focused()
    press(row(6), "Reject")
    expect(row(6)).to_contain_text("You rejected")

    drop(row(7), *saved(tmp_path, {"huge.pdf": bytes(MAX_BODY_BYTES)}))
    expect(said).to_have_text("It is larger than the server takes.")
    drop(row(7), *saved(tmp_path, {"other.pdf": paper(DUNES)}))
    expect(said).to_contain_text("That is not the paper")
    expect(page.get_by_role("button", name="Close")).to_be_focused()
    forgive(page, "409")
    look(page, "refused")
    press(said, "Keep it as unverified")
    expect(row(7).locator(".tag")).to_have_text("Unverified")

    page.get_by_role("link", name="Not found").click()
    with page.expect_file_chooser() as chooser:
        row(2).get_by_text("Attach a PDF").click()
    chooser.value.set_files(chosen({"download.pdf": paper(CLOSED)}))
    expect(page.locator("#rows > li")).to_have_count(2)
    expect(row(5)).to_be_focused()

    files = {"deeper/1.pdf": paper(LICHENS), "2.pdf": SITES["open.test/moons.pdf"], "&lt;3.pdf": paper(LATE)}
    saved(tmp_path / "downloads", files | {"notes.txt": b"No paper."})
    drop(row(6), tmp_path / "downloads")
    expect(said).to_contain_text("Placed 1 of 3. The list had 1 already. Not placed:")
    expect(said.locator("li")).to_have_text(["&lt;3.pdf: No citation of the list has its title."])
    look(page, "placed")
    press(page, "Close")

    page.get_by_text("Rename").click()
    page.get_by_label("Name", exact=True).fill("Second round")
    press(page, "Save")
    expect(page).to_have_title("Second round · PaSE")
    page.get_by_text("Add a later export").click()
    page.get_by_label("Choose exports").set_input_files(chosen({"update.ris": LATER_EXPORT}))
    expect(status).to_contain_text("Done: 5 found, 9 of 9")
    page.get_by_role("link", name="New 1").click()
    expect(page.locator("#rows h3")).to_have_text([LATE])
    look(page, "new")
    assert LATE in downloaded(page, "What is new").read_text()
    assert all(MOONS in downloaded(page, name).read_text() for name in ("Report", "Table", "Linked bibliography"))
    with zipfile.ZipFile(downloaded(page, "Everything as a zip")) as bundle:
        assert SITES["open.test/moons.pdf"] in map(bundle.read, bundle.namelist())
    page.goto("/?q=lichens")
    expect(page.get_by_role("link", name=LICHENS)).to_be_visible()


def test_the_folders_own_list_is_worked_on_without_scripts(browser, server, folder, web, tmp_path):
    own, *_ = saved(tmp_path, {"own.pdf": paper(DUNES)})
    (tmp_path / "thesis.ris").write_text(ris(DUNES, L1=own) + ris(REEFS, "publisher.test/reefs") + ris(MOSSES))
    (tmp_path / "more.ris").write_text(ris(RIVERS) + ris(REEFS))
    proxy = "-sPASE_EZPROXY=https://proxy.test/login?url="
    Commands(tmp_path, web).pase("find", "thesis.ris", "more.ris", f"--dir={folder}", proxy, code=3)
    with visiting(browser, server.base, java_script_enabled=False) as page:
        page.goto("/find")
        page.get_by_role("link", name="thesis.ris").click()
        expect(page.get_by_role("status")).to_contain_text("Done: 1 found, 5 of 5")
        replies = [page.url.replace("/find/", "/api/locate/") + end for end in ("", "/rows", "/downloads/report")]
        assert not any(str(tmp_path.parent) in page.request.get(url).text() for url in replies)
        look(page, "no-scripts")
        page.get_by_label("Filter by words").fill("mosses")
        press(page, "Filter")
        page.get_by_label("Attach a PDF").set_input_files(chosen({"a.pdf": paper(MOSSES)}))
        press(page.locator("#rows"), "Send")
        expect(page.locator("#rows .tag")).to_have_text(["Found"])
        files = {"b.pdf": paper(RIVERS), "<b>.pdf": paper(f"{REEFS}: Part II")}
        page.get_by_label("Choose PDFs").set_input_files(chosen(files))
        press(page.locator("#drop"), "Send")
        expect(page.locator("#outcome li")).to_contain_text(["<b>.pdf: "])
        expect(page.locator("#outcome")).to_contain_text(f"The nearest is number 2, {REEFS}")
        page.get_by_role("link", name="Back to thesis.ris").click()
        expect(page.get_by_role("status")).to_contain_text("Done: 3 found")

        page.goto((folder / "report.html").as_uri())
        page.faults.remove(page.url)
        expect(page.get_by_role("row", name="Reports retrieved")).to_contain_text("3")
        expect(page.get_by_role("link", name="Draft a request to the author")).to_have_count(1)
        look(page, "report")


def test_a_search_outlasts_the_server_stops_and_is_tried_again(page, server, folder, web, tmp_path):
    slow, closed, is_open = "Dating Old Timber by Its Rings", "Counting Owls at Night", threading.Event()
    web.routes["slow.test/timber.pdf"] = lambda _: is_open.wait(120) and paper(slow)
    page.goto("/find")
    text = ris(slow, "slow.test/timber.pdf") + ris(MOONS, "open.test/moons.pdf") + ris(closed, "publisher.test/owls")
    page.get_by_label("Paste citations").fill(text)
    press(page, "Find")
    status, gone, words = page.get_by_role("status"), page.locator("#gone"), page.get_by_label("Filter by words")
    expect(page.locator("h1")).to_have_text(f"{slow} and 2 more")
    expect(page.locator("#rows h3")).to_have_text([slow, MOONS, closed])
    words.fill("half a wo")
    expect(status).to_contain_text("Searching: 1 found, 2 of 3")
    expect(words).to_be_focused()
    drop(page.locator("h1"), *saved(tmp_path, {"early.pdf": paper(slow)}))
    expect(page.locator("#said li")).to_contain_text("The search has not come to its citation yet")
    press(page, "Close")
    page.locator("#row-3 summary").click()
    page.evaluate("""() => {
        const status = document.querySelector("[role=status]"), all = {subtree: true, characterData: true, childList: true};
        window.statuses = [];
        new MutationObserver(() => statuses.push(status.textContent)).observe(status, all);
    }""")

    server.server.terminate()
    expect(gone).to_contain_text("The server does not answer")
    look(page, "gone")
    server.server.wait(60)
    asked, port = len(web.places("slow.test")), server.base.rpartition(":")[2]
    with serving(folder, web, "-sDOWNLOAD_DELAY=0", f"--port={port}", environment={"PASE_TOKEN": "secret"}):
        expect(gone).to_be_hidden()
        while len(web.places("slow.test")) == asked:
            page.wait_for_timeout(100)
        assert page.evaluate("statuses") == []
        expect(page.locator("#row-3 details")).to_have_attribute("open", "")
        expect(page.locator("#row-3 summary")).to_be_focused()
        expect(words).to_have_value("half a wo")

        press(page, "Stop")
        expect(page.locator("#said")).to_have_text("This needs the server's token.")
        page.keyboard.type("secret")
        press(page, "Stop")
        expect(status).to_contain_text("Stopped: 1 found, 2 of 3")
        expect(page.locator("#row-1 .tag")).to_have_text("Not searched")
        look(page, "stopped")
        is_open.set()
        page.get_by_role("link", name="Not searched 1").click()
        press(page, "Try again")
        expect(status).to_contain_text("Done: 2 found, 3 of 3")
        assert web.places("publisher.test").count("publisher.test/owls") > 1
        page.goto("about:blank")
    forgive(page, "401", "net::ERR_")
