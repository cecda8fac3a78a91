"""The pages, in a real Chromium."""

import threading

import pytest
from playwright.sync_api import expect
from pyarrow.parquet import read_table

from demo import papers
from tests.support.browsing import look
from tests.support.crawling import needs
from tests.support.sample_library import HOME, MARKUP, MOONS
from tests.support.web import Reply

pytestmark = [pytest.mark.slow, needs("chromium")]


def search(page, text):
    page.get_by_role("searchbox").fill(text)
    with page.expect_navigation():
        page.get_by_role("searchbox").press("Enter")


def test_a_walk_from_a_search_to_papers_and_their_authors(page):
    search(page, 'bold markup "><script>')
    expect(page.get_by_role("searchbox")).to_have_value('bold markup "><script>')
    expect(page.locator(".snippet").first).to_contain_text("We study <b>bold</b> markup")
    expect(page.locator("mark").first).to_have_text("bold")
    page.get_by_role("link", name=MARKUP).click()
    expect(page.locator("h1")).to_have_text(MARKUP)
    expect(page).to_have_title(f"{MARKUP} · PaSE")
    expect(page.locator("#versions")).to_contain_text("<i>a link</i>")
    expect(page.get_by_role("link", name="Slides")).to_have_attribute("href", HOME + "talk.pdf")
    assert page.locator("main script, [onerror], [href^=javascript]").count() == 0

    page.locator("#references").get_by_role("link", name="Focused crawling").click()
    expect(page.locator("#cited-by")).to_contain_text(MARKUP)
    expect(page.locator("#cited-by blockquote")).to_contain_text("a likely link in a few requests [1]")
    expect(page.locator("figure img")).to_have_count(3)
    for picture in page.locator("figure img").all():
        picture.scroll_into_view_if_needed()
        assert picture.evaluate("async image => (await image.decode(), image.naturalWidth)") > 300
    assert (
        page.request.get(page.get_by_role("link", name="Open the PDF").get_attribute("href")).body()
        == papers.CRAWLING.pdf()
    )

    page.get_by_role("link", name="Ben Sample").click()
    expect(page.locator("section h3")).to_have_text([MARKUP, papers.CRAWLING.title])
    expect(page.locator("aside li")).to_have_text(["Ada Example 2", "Cleo Placeholder 1"])
    page.get_by_role("link", name="Authors", exact=True).click()
    search(page, "untidy lists")
    expect(page.locator("h3").first).to_have_text("Ada Example")


def test_filters_exports_and_a_narrow_screen(page):
    page.get_by_role("combobox").first.select_option("tables")
    page.get_by_label("Year").fill("-2019")
    search(page, "requests")
    expect(page.locator(".works > li")).to_have_count(1)
    expect(page.locator(".works img")).to_have_attribute("alt", "Table 1")
    for name in ("BibTeX", "Markdown", "Plain text", "TEI", "Parquet"):
        with page.expect_download() as download:
            page.get_by_role("link", name=name, exact=True).click()
        saved = download.value.path()
        text = str(read_table(saved)["title"].to_pylist()) if name == "Parquet" else saved.read_text()
        assert papers.CRAWLING.title in text
    page.get_by_label("Year").fill("soon")
    search(page, "requests")
    expect(page.get_by_role("alert")).to_contain_text("The year must be")
    page.set_viewport_size({"width": 360, "height": 700})
    for path in ("/", "/papers/1", "/authors/1", "/missing", "/find", "/api"):
        assert page.goto(path).ok and page.evaluate("document.documentElement.scrollWidth") <= 360


def test_a_missing_work_is_found_at_the_press_of_a_button(page):
    page.get_by_role("link", name="Missing works").click()
    expect(page.locator("h3").first).to_have_text("A census of researchers' home pages")
    expect(page.get_by_role("status")).to_contain_text("3 missing works")
    for choice, count in (("none", 0), ("all", 3)):
        page.get_by_role("link", name=choice, exact=True).click()
        expect(page.get_by_role("checkbox", checked=True)).to_have_count(count)
    page.get_by_role("button", name="Find the ticked works").click()
    expect(page.get_by_role("status")).to_contain_text("Done: 1 found, 3 of 3")
    page.get_by_role("link", name="Missing works").click()
    expect(page.locator(".last-try .tag")).to_have_text(["Not found"] * 2)
    look(page, "missing")
    search(page, f'">{MARKUP}')
    expect(page.get_by_role("searchbox")).to_have_value(f'">{MARKUP}')
    expect(page.get_by_text("No missing work has these words.")).to_be_visible()
    search(page, "census")
    expect(page.get_by_role("status")).to_contain_text("1 missing work with these words")
    page.get_by_role("link", name="Tried on").click()
    expect(page.locator("#rows h3")).to_have_text(["A census of researchers' home pages"])
    search(page, "")
    page.get_by_role("link", name="Good manners for web robots").click()
    expect(page.locator("#cited-by h3")).to_have_count(2)
    expect(page.get_by_role("link", name="Open the PDF")).to_be_visible()
    expect(page.locator("h1")).to_have_text(papers.MANNERS.title)


def test_results_of_an_upload_arrive_one_by_one(page, web):
    is_seen = threading.Event()
    web.routes["slow.test/late"] = lambda _: is_seen.wait(60) and Reply("Gone", 404)
    text = f"TY  - JOUR\nTI  - {MOONS}\nER  - \nTY  - JOUR\nTI  - Slow Lakes\nUR  - http://slow.test/late\nER  - \n"
    page.get_by_role("link", name="Find papers").click()
    page.get_by_label("Or upload").set_input_files(
        {"name": "../<b>.ris", "mimeType": "text/plain", "buffer": text.encode()}
    )
    page.get_by_role("button", name="Find").click()
    expect(page.get_by_role("link", name=MOONS)).to_be_visible()
    expect(page.get_by_role("status")).to_contain_text("Searching: 1 found, 1 of 2")
    is_seen.set()
    expect(page.get_by_role("status")).to_contain_text("Done: 1 found, 2 of 2")
    expect(page.locator(".tag.not_found")).to_be_visible()


def test_pasted_citations_start_a_search(page):
    page.goto("/find")
    page.get_by_label("Paste citations").fill(f"{MOONS}\n{papers.MANNERS.title}")
    page.get_by_role("button", name="Find").click()
    expect(page.get_by_role("status")).to_contain_text("Done: 2 found")
