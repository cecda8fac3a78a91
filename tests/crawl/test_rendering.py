"""Pages built by scripts, in a real Chromium."""

import os
import shutil
from pathlib import Path

import pytest

from demo.documents import paper
from pase_crawler.matching.html import parse_page
from tests.support.crawling import QUICK, crawl, needs, record
from tests.support.web import Reply, Web

pytestmark = pytest.mark.slow

TITLE = {
    "json": "Sorting Networks for Sparse Inputs",
    "bib": "A Field Guide to Coastal Lichens",
    "fragment": "Wages and Migration in Port Cities",
    "menu": "Tidal Heating of Small Icy Moons",
    "barred": "Counting Dead Links in Bibliographies",
    "static": "Notes on Typewritten Indexes",
    "short": "Brief Pages and Their Readers",
    "endless": "Loops That Never Reach Their End",
    "template": "Templates That Are Never Filled",
    "held": "Bibliographies That a Page Holds",
    "broken": "Lists That Lack a Bracket",
    "clicked": "Menus That Load Their Lists",
    "vue": "Components of a Reading List",
}
VUE = Path("/usr/share/javascript/vue/vue.min.js")
WELCOME = "<h1>Ada Example</h1><p>" + "I work on many things, and this page tells of some. " * 12
LOADER = (
    WELCOME
    + "<div id=publications></div><script>fetch('%s').then(r => r.text()).then(t => publications.innerHTML = %s)</script>"
)


def javascript(code):
    return Reply(code, headers={"Content-Type": "text/javascript"})


def routes(direct_address):
    return {f"{name}.test/a.pdf": paper(title) for name, title in TITLE.items()} | {
        "json.test/": LOADER % ("list.json", "JSON.parse(t).items.map(p => `<p>${p.title} <a href=${p.pdf}>pdf</a>`)")
        + f"<img src=photo.png><embed src=other.pdf><script>fetch('big.pdf'); new WebSocket('ws://{direct_address}/socket')</script>",
        "json.test/list.json": {"items": [{"title": TITLE["json"], "pdf": "a.pdf"}]},
        "bib.test/": WELCOME + "<div id=out></div><script src=/js/bibtex.js></script>",
        "bib.test/js/bibtex.js": javascript(
            "fetch('mine.bib').then(r => r.text()).then(t => out.innerHTML = `<a href=a.pdf>${t.match(/title={(.*?)}/)[1]}</a>`)"
        ),
        "bib.test/mine.bib": f"@article{{a, title={{{TITLE['bib']}}}}}",
        "fragment.test/": LOADER % ("list.html", "t"),
        "fragment.test/list.html": f"<a href=a.pdf>{TITLE['fragment']}</a>",
        "menu.test/": WELCOME + "<script src=navbar.js></script>",
        "menu.test/navbar.js": javascript("document.write('<a href=papers.html>Papers</a>')"),
        "menu.test/papers.html": f"<a href=a.pdf>{TITLE['menu']}</a>",
        "barred.test/": LOADER % ("private/list.html", "t"),
        "barred.test/robots.txt": "User-agent: *\nDisallow: /private",
        "barred.test/private/list.html": f"<a href=a.pdf>{TITLE['barred']}</a>",
        "static.test/": f"<div id=app></div><script>var x = 1</script><a href=a.pdf>{TITLE['static']}</a>",
        "short.test/": "<script src=site.js></script><a href=papers.html>Publications</a>",
        "short.test/site.js": javascript("var x = 1"),
        "short.test/papers.html": f"<a href=a.pdf>{TITLE['short']}</a>",
        # bibtex-js loads the list, and at an entry's `date` stops for want of moment.js, which is on another host.
        "template.test/": WELCOME
        + "<bibtex src='my list.txt'></bibtex><div id=bibtex_display></div><script src=http://gone.test/dates.js></script>"
        '<div class=bibtex_template><a href="+BIBTEXKEY+.pdf">pdf</a></div><script src=bibtex.js></script>',
        "template.test/bibtex.js": javascript(
            "fetch(document.querySelector('bibtex').getAttribute('src')).then(dates)"
        ),
        "template.test/my list.txt": f"@article{{a, title={{{TITLE['template']}}}}}",
        "held.test/": WELCOME
        + f"<textarea id=bibtex_input>@article{{k, title={{{TITLE['held']}}}, note={{a}}}}</textarea>"
        '<div id=bibtex_display></div><a href="+NOTE+.pdf">pdf</a><script src=http://gone.test/bibtex_js.js></script>',
        "broken.test/": LOADER % ("papers.json", "JSON.parse(t)"),
        "broken.test/papers.json": f'[{{"title": "{TITLE["broken"]}", "pdf": "a.pdf"}}',
        "clicked.test/": WELCOME
        + "".join(f"<a href=\"javascript:load('{name}.bib')\">{name}</a>" for name in ("new", "old"))
        + "<p id=out>Choose a list from the menu, to see what I have written.</p><script>function load(name) { fetch(name)"
        ".then(r => r.text()).then(t => out.innerHTML = `<a href=${t[9]}.pdf>${t.match(/title={(.*?)}/)[1]}</a>`) }</script>",
        "clicked.test/new.bib": f"@article{{a, title={{{TITLE['clicked']}}}}}",
        "clicked.test/old.bib": "@article{b, title={An Older Paper}}",
        "vue.test/": "<div id=app></div><script src=vue.js></script><script>new Vue({el: '#app', data: {works: []},"
        "template: `<ul><li v-for='w in works'>{{w.heading}} <a :href='w.id + \".pdf\"'>pdf</a></li></ul>`,"
        "async created() { this.works = await (await fetch('/api/works')).json() }})</script>",
        "vue.test/vue.js": lambda _: javascript(VUE.read_text()),
        "vue.test/api/works": Reply(f'[{{"heading": "{TITLE["vue"]}", "id": "a"}}]'),
        "endless.test/": "<div id=app></div><script>while (true) {}</script>",
    }


@pytest.fixture
def web():
    with Web() as web:
        web.routes = routes(web.address)
        yield web


def citations(*names):
    return [record(name, TITLE[name], url=f"https://{name}.test/") for name in names]


@pytest.fixture(scope="module")
def rendered(tmp_path_factory):
    names = ["json", "bib", "fragment", "menu", "template", "clicked", "barred", *["vue"] * VUE.exists()]
    with Web() as web:
        web.routes = routes(web.address)
        yield crawl(tmp_path_factory.mktemp("rendered"), web, citations(*names)), web


@needs("chromium")
def test_lists_and_menus_built_by_scripts_are_read_under_the_crawls_own_rules(rendered):
    run, web = rendered
    built = ["json", "bib", "fragment", "menu", "template", "clicked"]
    assert [run[name]["status"] for name in built] == ["found"] * len(built)
    assert run["barred"]["status"] == "not_found" and web.places("barred.test") == ["barred.test/"]
    assert sorted(set(web.places("json.test")) - {"json.test/other.pdf"}) == [
        "json.test/",
        "json.test/a.pdf",
        "json.test/list.json",
    ]
    assert len(web.places()) == len(set(web.places()))
    assert all(seen.headers["user-agent"].startswith("PaSE/") and ".test" in seen.place for seen in web.seen)


@needs("chromium")
@pytest.mark.skipif(not VUE.exists() and not os.environ.get("CI"), reason="libjs-vue is not installed")
def test_a_list_built_by_vue_is_read(rendered):
    assert rendered[0]["vue"]["status"] == "found"


@needs("chromium")
def test_a_script_that_never_ends_costs_only_its_own_page(tmp_path, web):
    run = crawl(tmp_path, web, citations("endless", "static"), settings=QUICK | {"DOWNLOAD_TIMEOUT": 4})
    assert (run.outcome("endless"), run["static"]["status"]) == (("incomplete", "timeout"), "found")


def test_a_crawl_that_renders_nothing_does_not_even_load_playwright(tmp_path, web):
    environment = {"PYTHONPROFILEIMPORTTIME": "1"}
    run = crawl(tmp_path, web, citations("static", "short"), environment=environment)
    assert run["static"]["status"] == run["short"]["status"] == "found"
    assert "rapidfuzz" in run.output and "playwright" not in run.output


@pytest.mark.parametrize(
    ("program", "words"), [("/no/such/browser", "install Chromium"), (shutil.which("false"), "did not start")]
)
def test_without_a_browser_the_crawl_says_so_once_and_goes_on(tmp_path, web, program, words):
    names = ("bib", "fragment", "static", "json", "template", "held", "broken")
    run = crawl(tmp_path, web, citations(*names), settings=QUICK | {"PASE_CHROMIUM": program})
    assert run["json"]["status"] == run["template"]["status"] == run["held"]["status"] == "found"
    fault = {"url": "https://broken.test/papers.json", "cause": "damaged", "detail": "it is not valid JSON at line 1"}
    assert fault in run["broken"]["rejected"]
    assert run.output.count(words) == 1
    assert (run["static"]["status"], run.causes("bib")) == ("found", ["needs_browser"])
    assert run.outcome("bib") == ("incomplete", "needs_browser") and run["bib"]["reason"]["url"] == "https://bib.test/"


@pytest.mark.parametrize(
    ("html", "is_built"),
    [
        ('<div class="publications"></div><script src=site.js></script>', True),
        ("<div id=out><p>Loading...</p></div><script src=site.js></script>", True),
        ("<table><tr><th>Year<th>Title</table><script src=site.js></script>", True),
        ("<nav></nav><script src=menu.js></script>", True),
        ('<script>fetch("/api/works").then(show)</script>', True),
        ('<div class="content clearfix"></div><script src=site.js></script>', False),
        ('<div class="publications"><p>None yet.</div><script src=site.js></script>', False),
        ("<nav><a href=x>Home</a></nav><script src=menu.js></script>", False),
    ],
)
def test_static_html_shows_whether_scripts_build_the_page(html, is_built):
    links = "".join(f"<a href={name}>{name}</a>" for name in ("teaching", "contact", "photos"))
    assert bool(parse_page("https://a.test/", WELCOME + links + html).scripted) == is_built


def test_a_short_page_needs_no_browser_for_a_script_that_builds_nothing():
    assert not parse_page("https://a.test/", "<p>Ada Example<script>var visits = 1</script>").scripted
