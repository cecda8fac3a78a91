"""A review from its exports to its PDFs, through the pages in a real Chromium."""

import threading
import zipfile

import pytest
from playwright.sync_api import expect

from demo.documents import paper, slides
from tests.support.browsing import look, visiting
from tests.support.commands import Commands
from tests.support.crawling import needs
from tests.support.library import serving
from tests.support.review import CLOSED, LATE, LATER_EXPORT, LICHENS, SITES, exports, ris
from tests.support.sample_library import MARKUP, MOONS

pytestmark = [needs("chromium"), pytest.mark.slow]
DROP = """(target, files) => {
    const dataTransfer = new DataTransfer();
    for (const [name, bytes] of Object.entries(files)) dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
    for (const type of ["dragover", "drop"]) target.dispatchEvent(new DragEvent(type, {dataTransfer, bubbles: true, cancelable: true}));
}"""


@pytest.fixture(autouse=True)
def sites(web):
    web.routes |= SITES


def chosen(files):
    return [{"name": name, "mimeType": "application/octet-stream", "buffer": data} for name, data in files.items()]


def drop(target, files):
    target.evaluate(DROP, {name: list(data) for name, data in files.items()})


def press(within, name):
    within.get_by_role("button", name=name, exact=True).click()


def downloaded(page, name):
    with page.expect_download() as download:
        page.get_by_role("link", name=name, exact=True).click()
    return download.value.path()


def forgive(page, words):
    """Chromium logs each request that fails."""
    assert any(words in fault for fault in page.faults)
    page.faults[:] = [fault for fault in page.faults if words not in fault]


def test_a_review(browser, web, tmp_path):
    environment = {"PASE_CONFIG": str(tmp_path / "config.toml")}
    with (
        serving(tmp_path / "data", web, "-sDOWNLOAD_DELAY=0", environment=environment) as server,
        visiting(browser, server.base) as page,
    ):
        page.goto("/find")
        page.get_by_label("Or upload").set_input_files(chosen(exports(tmp_path / "lichens.pdf")))
        page.get_by_label("A name for the list").fill("Moons <i>and</i> more")
        press(page, "Find")
        row, status, said = (
            (lambda number: page.locator(f"#row-{number}")),
            page.get_by_role("status"),
            page.locator("#said"),
        )
        expect(status).to_contain_text("Done: 1 found, 7 of 7")
        expect(page.locator("#filters a")).to_have_text(
            ["All 7", "Found 1", "Unverified 2", "Not found 3", "Duplicate 1"]
        )
        expect(row(7).locator("h3")).to_have_text(MARKUP)
        expect(row(2)).to_contain_text("behind a paywall")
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
        look(page, "list")

        viewed = row(3).get_by_role("link", name="View the file").get_attribute("href")
        assert page.request.get(viewed).body() == SITES["open.test/scan.pdf"]
        press(row(3), "Accept")
        expect(row(3).get_by_role("link", name="Open the PDF")).to_be_visible()
        expect(row(3)).to_be_focused()
        press(row(6), "Reject")
        expect(row(6)).to_contain_text("You rejected")

        drop(row(7), {"talk.pdf": slides(LICHENS)})
        expect(said).to_contain_text("That is not the paper")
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

        drop(
            page.locator("h1"),
            {"1.pdf": paper(LICHENS), "2.pdf": SITES["open.test/moons.pdf"], "<b>3.pdf": paper(LATE)},
        )
        expect(said).to_contain_text("Placed 1 of 3. Already held: 1. Not placed:")
        expect(said.locator("li")).to_have_text(["<b>3.pdf: No citation of the list has its title."])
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
        assert LATE in downloaded(page, "What is new").read_text()
        assert all(MOONS in downloaded(page, name).read_text() for name in ("Report", "Table", "Linked bibliography"))
        with zipfile.ZipFile(downloaded(page, "Everything as a zip")) as bundle:
            assert SITES["open.test/moons.pdf"] in map(bundle.read, bundle.namelist())
        page.goto("/?q=lichens")
        expect(page.get_by_role("link", name=LICHENS)).to_be_visible()


def test_a_search_outlasts_the_server_stops_and_is_tried_again(browser, web, tmp_path):
    is_open, flags = threading.Event(), ("-sDOWNLOAD_DELAY=0",)
    web.routes["slow.test/late.pdf"] = lambda _: is_open.wait(120) and paper(LATE)
    text = ris(LATE, "slow.test/late.pdf") + ris(MOONS, "open.test/moons.pdf") + ris(CLOSED, "publisher.test/sorting")
    environment = {"PASE_TOKEN": "secret"}
    with (
        serving(tmp_path, web, *flags, environment=environment) as first,
        visiting(browser, first.base) as page,
    ):
        page.goto("/find")
        page.get_by_label("Paste citations").fill(text)
        page.get_by_label("token").fill("secret")
        press(page, "Find")
        status, gone, words = page.get_by_role("status"), page.locator("#gone"), page.get_by_label("Filter by words")
        expect(page.locator("#rows h3")).to_have_text([LATE, MOONS, CLOSED])
        words.fill("half a wo")
        expect(status).to_contain_text("Searching: 1 found, 2 of 3")
        expect(words).to_be_focused()
        page.locator("#row-3 summary").click()
        page.evaluate("""() => {
            const status = document.querySelector("[role=status]");
            window.statuses = [];
            new MutationObserver(() => statuses.push(status.textContent)).observe(status, {subtree: true, characterData: true, childList: true});
        }""")

        first.server.terminate()
        expect(gone).to_contain_text("The server does not answer")
        look(page, "gone")
        first.server.wait(60)
        asked = len(web.places("slow.test"))
        with serving(tmp_path, web, *flags, f"--port={first.base.rpartition(':')[2]}", environment=environment):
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
            is_open.set()
            press(page, "Try again")
            expect(status).to_contain_text("Done: 2 found, 3 of 3")
            assert web.places("publisher.test").count("publisher.test/sorting") > 1
            forgive(page, "401")
            forgive(page, "net::ERR_")
            page.goto("about:blank")


def test_the_folders_own_list_is_worked_on_without_scripts(browser, web, tmp_path):
    (tmp_path / "own.pdf").write_bytes(paper(MOONS))
    (tmp_path / "thesis.ris").write_text(ris(MOONS, L1=tmp_path / "own.pdf") + ris(CLOSED) + ris(LICHENS) + ris(LATE))
    Commands(tmp_path, web).pase("find", "thesis.ris", "--dir=data", code=3)
    with (
        serving(tmp_path / "data", web, "-sDOWNLOAD_DELAY=0") as server,
        visiting(browser, server.base, java_script_enabled=False) as page,
    ):
        page.goto("/find")
        page.get_by_role("link", name="thesis.ris").click()
        expect(page.get_by_role("status")).to_contain_text("Done: 1 found, 4 of 4")
        key = page.url.rpartition("/")[2]
        assert not any(
            str(tmp_path) in server.get(f"/api/locate/{key}{end}").text for end in ("", "/rows", "/downloads/report")
        )
        look(page, "no-scripts")
        page.get_by_label("Filter by words").fill("sparse")
        press(page, "Filter")
        page.get_by_label("Attach a PDF").set_input_files(chosen({"a.pdf": paper(CLOSED)}))
        press(page.locator("#rows"), "Send")
        expect(page.locator("#rows .tag")).to_have_text(["Found"])
        page.get_by_label("Choose PDFs").set_input_files(chosen({"b.pdf": paper(LICHENS), "c.pdf": slides(LATE)}))
        press(page.locator("#drop"), "Send")
        expect(page.locator("#outcome")).to_contain_text(f"The nearest is number 4, {LATE}")
        page.get_by_role("link", name="Back to thesis.ris").click()
        expect(page.get_by_role("status")).to_contain_text("Done: 3 found")
        assert (tmp_path / "data/thesis-linked.ris").read_text().count("/papers/") == 3
