"""One real crawl of sites with walls, and of open ones that look as if they had one."""

import csv
import json

import pytest

from demo.documents import paper
from tests.support.crawling import crawl, record
from tests.support.web import Reply, Web, redirect

FORM = "<form><input name=user><input type=password name=secret></form>"
LOGIN = f"<title>Sign in</title>{FORM}<a href=/help>Help</a>"
SALE = "<aside>Purchase this article in print</aside>"


def landing(title, more="", pdf="/a.pdf"):
    return f"<meta name=citation_title content='{title}'><meta name=citation_pdf_url content={pdf}>{more}"


def answering(reply, more="", **pages):
    return lambda title: {"": landing(title, more), "a.pdf": reply} | pages


def pages_of_a_list(title):
    pages = {f"p{n}.html": f"<li>Work {n}</li><a href=p{n + 1}.html>Next</a>" for n in range(1, 8)}
    return {"": "<a href=p1.html>Publications</a>", "p8.html": f"<a href=a.pdf>{title}</a>"} | pages


# Each makes a site from its title. Unless the site says otherwise, a.pdf is the paper.
OPEN = {
    "sidebars": lambda title: {"": landing(title, SALE + FORM)},
    "homes": lambda title: {"": f"{SALE}<a href=papers>Papers</a>", "papers": f"<a href=a.pdf>{title}</a>"},
    "eprints": lambda title: {
        "": f"<h1>{title}</h1>Log in to view the full text <a href=closed.pdf>PDF</a> <a href=a.pdf>PDF</a>",
        "closed.pdf": Reply(status=401),
    },
    "frames": lambda title: {
        "": f"<meta name=citation_title content='{title}'><iframe src=/getfile?id=4></iframe>",
        "getfile": paper(title),
    },
    "lists": pages_of_a_list,
}
PAYWALL = ("not_found", "paywall")
# The site, the status and reason, and the link that the user is given.
CLOSED = {
    "shops": (lambda title: {"": f"<h1>{title}</h1><a href=/shop>Purchase PDF</a>"}, PAYWALL, ""),
    "refusals": (answering(Reply(status=403), SALE), PAYWALL, ""),
    "returns": (answering(redirect("/")), PAYWALL, ""),
    "detours": (
        lambda title: {"": landing(title), "a.pdf": redirect("/abstract"), "abstract": landing(title)},
        PAYWALL,
        "abstract",
    ),
    "anchors": (
        lambda title: {"": f"<h1>{title}</h1><a href=/pdf/1>PDF</a>", "pdf/1": redirect("/")},
        PAYWALL,
        "",
    ),
    "logins": (answering(redirect("/account"), account=LOGIN), PAYWALL, "a.pdf"),
    "forms": (answering(FORM), PAYWALL, "a.pdf"),
    "margins": (answering(f"<a href=/>Journal</a> Log in with your password {FORM}"), PAYWALL, "a.pdf"),
    "payments": (answering(Reply(status=402)), PAYWALL, "a.pdf"),
    "subscriptions": (answering(Reply("<h1>Subscription <b>required</b></h1>", 403)), PAYWALL, "a.pdf"),
    "firewalls": (answering(Reply("Forbidden", 403)), ("incomplete", "blocked"), "a.pdf"),
    "removals": (
        lambda title: {"": f"<li><a href=a.pdf>{title}</a>", "a.pdf": redirect("/")},
        ("not_found", "no_copy"),
        "",
    ),
    "intranets": (lambda _: {"": f"{SALE}<a href=group>Group</a>", "group": LOGIN}, ("not_found", "no_copy"), None),
    "delays": (lambda _: {"robots.txt": "User-agent: *\nCrawl-delay: 86400"}, ("incomplete", "crawl_delay"), ""),
}
SITES = OPEN | {name: case[0] for name, case in CLOSED.items()}
PMC = "https://pmc.ncbi.nlm.nih.gov/articles/PMC77/"


def title_of(name):
    return f"A Field Guide to {name} of the Coast"


@pytest.fixture(scope="module")
def web():
    sites = {name: {"a.pdf": paper(title_of(name))} | site(title_of(name)) for name, site in SITES.items()}
    with Web({f"{name}.test/{path}": body for name, site in sites.items() for path, body in site.items()}) as web:
        yield web


@pytest.fixture(scope="module")
def run(web, tmp_path_factory):
    folder = tmp_path_factory.mktemp("obstacles")
    citations = [record(name, title_of(name), url=f"http://{name}.test/") for name in SITES]
    citations += [record("pmc", "Enzymes for People", url=PMC), record("formula", "=SUM(A1) and Other Risks")]
    return crawl(folder, web, citations, options=["-O", folder / "feed.csv"])


@pytest.mark.parametrize("name", OPEN)
def test_an_open_copy_is_found(run, name):
    assert run[name]["status"] == "found"


@pytest.mark.parametrize("name", CLOSED)
def test_an_obstacle_is_reported_with_the_link_to_open(run, name):
    _, outcome, path = CLOSED[name]
    link = None if path is None else f"http://{name}.test/{path}"
    assert (run.outcome(name), run[name]["reason"]["url"]) == (outcome, link)


def test_a_closed_pdf_is_asked_for_once_and_a_host_with_a_huge_delay_never(run, web):
    assert web.places("refusals.test") == ["refusals.test/", "refusals.test/a.pdf"]
    assert not web.places("delays.test") and run.causes("sidebars") == []


def test_a_page_for_people_only_is_left_to_the_user(run, web):
    assert (run.outcome("pmc"), run["pmc"]["reason"]["url"]) == (("incomplete", "for_people_only"), PMC)
    assert not web.requests("pmc.")


def test_a_csv_feed_holds_json_and_no_formula(run):
    with (run.folder.parent / "feed.csv").open(encoding="utf-8", newline="") as feed:
        rows = {row["id"]: row for row in csv.DictReader(feed)}
    assert rows["formula"]["title"] == "'=SUM(A1) and Other Risks"
    for key, field in (("eprints", "copies"), ("eprints", "rejected"), ("pmc", "copies"), ("pmc", "reason")):
        assert json.loads(rows[key][field]) == run[key][field]
