"""One real crawl of many small sites, each with a pattern that makes real pages hard."""

import gzip
import hashlib
import json
import random
from collections import Counter
from itertools import count

import pytest

from demo.documents import PROSE, first_page, paper, pdf, scan, slides, supplement
from pase_crawler.sources.fields import plain
from tests.support.crawling import SEARXNG, crawl, needs, record, search_engine
from tests.support.layouts import LAYOUTS, publication_list
from tests.support.web import Reply, Web, redirect

WORDS = [
    "lichens",
    "glaciers",
    "tariffs",
    "neutrinos",
    "sonnets",
    "enzymes",
    "bridges",
    "dialects",
    "volcanoes",
    "pensions",
    "parrots",
    "canals",
]
RANDOM = random.Random(1)
TITLES = ("On {}, {} and {} among {} with {}".format(*RANDOM.sample(WORDS, 5)) for _ in count())
NEIGHBOURS = ("A Field Guide to Coastal Birds", "Wages and Migration in Port Cities")


def postscript(title):
    lines = [(17, title), (11, "Ada Example"), (12, "1 Introduction"), *[(10, PROSE[0][1][:90])] * 20]
    shown = (
        f"/Times-Roman {size} selectfont 50 {740 - 30 * n} moveto ({text}) show" for n, (size, text) in enumerate(lines)
    )
    return "\n".join(["%!PS-Adobe-3.0", *shown, "showpage"]).encode()


def entry(title, links):
    return f"<ul><li>{NEIGHBOURS[0]}. <a href='other.pdf'>pdf</a><li><b>{title}</b> {links}</ul>"


def link(url, text="pdf"):
    return f"<a href='{url}'>{text}</a>"


def listed(layout):
    def site(title):
        entries = {NEIGHBOURS[0]: "other.pdf", title: "right.pdf", NEIGHBOURS[1]: "other.pdf"}
        return {"": publication_list(layout, entries), "right.pdf": paper(title)}

    return site


def linked(make, name="right.pdf"):
    return lambda title: {"": entry(title, link(name)), name: make(title)}


def paginated(title):
    noise = "".join(link(f"/{kind}/{n}/", f"{kind} {n}") for kind in ("tags", "authors") for n in range(150))
    pages = {f"publications/page/{n}/": noise + link(f"../{n + 1}/", "Next") for n in range(1, 6)}
    last = {"publications/page/6/": entry(title, link("/right.pdf")), "right.pdf": paper(title)}
    return {"": noise + link("publications/page/1/", "Publications")} | pages | last


# Each makes a site from its title. The paper is always the file whose name starts with "right".
FOUND = {name: listed(name) for name in LAYOUTS} | {
    "frames": lambda title: {
        "": "<frameset><frame src=menu.html><frame src=welcome.html></frameset>",
        "menu.html": link("list.html", "<img alt=Veröffentlichungen>"),
        "list.html": entry(title, link("right.pdf")),
        "right.pdf": paper(title),
    },
    "meta refresh": lambda title: {
        "": "<META HTTP-EQUIV=Refresh CONTENT='0; URL=en.html'>",
        "en.html": entry(title, link("right.pdf")),
        "right.pdf": paper(title),
    },
    "landing page": lambda title: {
        "": entry(link("about/", title), ""),
        "about/": f"<h1>{title}</h1>{link('../talk.pdf', 'Slides')}{link('../right.pdf', 'Download')}",
        "right.pdf": paper(title),
    },
    "pagination": paginated,
    "unlabelled slides first": lambda title: {
        "": entry(title, link("a.pdf") + link("b.pdf") + link("right.pdf")),
        "a.pdf": slides(title),
        "b.pdf": supplement(title),
        "right.pdf": paper(title),
    },
    "soft hyphens": lambda title: {"": entry("&shy;".join(title), link("right.pdf")), "right.pdf": paper(title)},
    "detached accents": lambda title: {
        "": entry(title.replace("a", "´a"), link("right.pdf")),
        "right.pdf": paper(title.replace("a", "á")),
    },
    "odd address": linked(paper, "right paper (1).PDF"),
    "redirect": lambda title: {"": entry(title, link("go?id=1")), "go": redirect("/right"), "right": paper(title)},
    "cover sheet": linked(
        lambda title: pdf([(20, "Sample University Repository"), *PROSE[:1]], first_page(title, "A. Example"))
    ),
    "magazine": linked(lambda title: pdf([*PROSE[:2], *first_page(title, "Ada Example")[:4]], PROSE)),
}
POSTSCRIPT = {
    "ps": linked(postscript, "right.ps"),
    "ps.gz": linked(lambda title: gzip.compress(postscript(title)), "right.ps.gz"),
}
# The site, the status and reason, and the cause given for its one candidate.
MISSED = {
    "taken off": (
        lambda title: {"": entry(title, link("talk.pdf", "slides")), "talk.pdf": slides(title)},
        "not_found",
        "no_copy",
        None,
    ),
    "mention": (
        linked(lambda title: pdf([*first_page(NEIGHBOURS[1], "Ada Example")[:4], (10, f"See {title}.")], PROSE)),
        "not_found",
        "no_copy",
        "only_mentioned",
    ),
    "html as pdf": (
        linked(lambda title: Reply(f"<p>Gone: {title}", headers={"Content-Type": "application/pdf"})),
        "not_found",
        "no_copy",
        "not_a_document",
    ),
    "cut short": (linked(lambda title: paper(title)[:500]), "not_found", "no_copy", "damaged"),
    "dead link": (lambda title: {"": entry(title, link("gone.pdf"))}, "not_found", "no_copy", "dead_link"),
    "redirect loop": (linked(lambda _: redirect("/right.pdf")), "not_found", "no_copy", "dead_link"),
    "scan": (linked(lambda _: scan()), "unverified", "no_text_layer", None),
    "server error": (linked(lambda _: Reply(status=500)), "incomplete", "server_error", "server_error"),
    "bot wall": (linked(lambda _: Reply("<title>Just a moment...</title>")), "incomplete", "blocked", "blocked"),
    "robots": (
        lambda title: linked(paper)(title) | {"robots.txt": "User-agent: *\nDisallow: /right"},
        "unverified",
        "robots_txt",
        None,
    ),
    "bad certificate": (
        lambda title: {"": entry(title, link("https://untrusted.test/a.pdf"))},
        "incomplete",
        "bad_certificate",
        "bad_certificate",
    ),
    "paywall": (
        lambda title: {
            "": entry(link("buy", title), ""),
            "buy": f"<h1>{title}</h1><meta name=citation_pdf_url content=/right.pdf><meta name=access content=No>",
        },
        "not_found",
        "paywall",
        "paywall",
    ),
    "shadow library": (
        lambda title: {"": entry(title, link("go.pdf")), "go.pdf": redirect("http://sci-hub.test/a.pdf")},
        "not_found",
        "no_copy",
        "shadow_library",
    ),
}
SITES = FOUND | POSTSCRIPT | {name: case[0] for name, case in MISSED.items()}
TITLE = dict(zip(SITES, TITLES, strict=False))
HOST = {name: f"site{number}.test" for number, name in enumerate(SITES)}


@pytest.fixture(scope="module")
def web():
    routes = {"search.test/search": search_engine({plain(TITLE[name]): [f"http://{HOST[name]}/"] for name in SITES})}
    for name, site in SITES.items():
        pages = {"other.pdf": paper(NEIGHBOURS[0])} | site(TITLE[name])
        routes |= {f"{HOST[name]}/{path}": body for path, body in pages.items()}
    with Web(routes, untrusted=["untrusted.test"]) as web:
        yield web


@pytest.fixture(scope="module")
def run(web, tmp_path_factory):
    folder = tmp_path_factory.mktemp("crawl")
    citations = [record(name, TITLE[name], year=2020) for name in SITES]
    extra = [
        record("twin", TITLE["br"], year=2020),
        record("bad", "A title", year="soon"),
        record("unknown", "Never written"),
    ]
    return crawl(folder, web, extra + citations, settings=SEARXNG, options=["-O", folder / "feed.jsonl"])


@pytest.mark.parametrize("name", [*FOUND, *(pytest.param(name, marks=needs("gs")) for name in POSTSCRIPT)])
def test_the_paper_is_found_and_saved_untouched(run, web, name):
    [(place, body)] = [(place, body) for place, body in web.routes.items() if place.startswith(f"{HOST[name]}/right")]
    assert run[name]["status"] == "found"
    assert run[name]["url"].replace("%20", " ") == f"http://{place}"
    assert run.saved(name) == body
    assert f"{HOST[name]}/other.pdf" not in web.places()


@pytest.mark.parametrize("name", MISSED)
def test_a_miss_is_explained(run, name):
    _, status, code, cause = MISSED[name]
    assert run.outcome(name) == (status, code)
    assert cause is None or cause in run.causes(name)
    assert status == "unverified" or (run[name]["url"], run[name]["file"]) == (None, None)


def test_what_must_not_be_requested_never_is(run, web):
    barred = [
        f"{HOST['robots']}/right.pdf",
        f"{HOST['paywall']}/right.pdf",
        f"{HOST['taken off']}/talk.pdf",
        "sci-hub.test/a.pdf",
    ]
    assert not set(barred) & set(web.places())


def test_a_copy_carries_its_hash_trail_and_evidence(run):
    host, result = HOST["landing page"], run["landing page"]
    [copy] = result["copies"]
    assert result["file"] == f"papers/Example-2020-{TITLE['landing page'].replace(',', '').replace(' ', '-')}.pdf"
    assert copy["sha256"] == hashlib.sha256(run.saved("landing page")).hexdigest()
    assert (copy["trail"]["source"], copy["trail"]["rank"]) == ("searxng", 1)
    assert [step["url"] for step in copy["trail"]["steps"]] == [
        f"http://{host}/{path}" for path in ("", "about/", "right.pdf")
    ]
    assert copy["evidence"] == {
        "title": TITLE["landing page"],
        "title_page": 1,
        "authors": ["Ada Example"],
        "pages": 2,
        "points": {"same_title": 6, "most_authors": 2, "own_link": 2},
    }


def test_rejected_candidates_are_listed_beside_a_find(run):
    assert run.causes("unlabelled slides first") == ["slides", "supplement"]


def test_an_unchecked_file_is_kept_apart(run):
    assert run["scan"]["file"].startswith("papers/unverified/") and run.saved("scan") == scan()


def test_each_citation_has_one_result_and_the_feed_holds_nothing_else(run):
    assert run.exit_code == 0
    assert sorted(result["id"] for result in run.lines) == sorted([*SITES, "twin", "bad", "unknown"])
    assert [json.loads(line) for line in (run.folder.parent / "feed.jsonl").read_bytes().splitlines()] == run.lines
    assert run.outcome("bad") == ("invalid", "bad_record") and run["bad"]["reason"]["line"] == 9
    assert run.outcome("unknown") == ("not_found", "no_leads")


def test_two_citations_of_one_paper_share_its_requests_and_its_file(run, web):
    assert run["twin"]["file"] == run["br"]["file"]
    repeated = {place for place, times in Counter(web.places("site")).items() if times > 1}
    assert repeated == {f"{HOST['server error']}/right.pdf"}


def test_later_queries_are_sent_only_when_the_first_leads_nowhere(run, web):
    queries = [seen.query["q"] for seen in web.requests("search.test/search")]
    assert [query for query in queries if plain(TITLE["br"]) in query] == [f'"{plain(TITLE["br"])}"']
    assert [query for query in queries if "never" in query] == ['"never written"', "never written ada example"]
    assert queries.count("ada example home page publications") == 1


def test_the_crawl_names_itself_and_ends_with_a_short_summary(run, web):
    assert all(seen.headers["user-agent"].startswith("PaSE/") for seen in web.seen)
    assert len(run.output.splitlines()) < 14 and "results.jsonl" in run.output and "WARNING" not in run.output
