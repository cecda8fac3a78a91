"""Sites that expect cookies or a Referer, bot checks, and session tokens. One crawl meets them all."""

import pytest

from demo.documents import paper
from pase_crawler.model.tokens import without_tokens
from tests.support.crawling import SEARXNG, crawl, record
from tests.support.web import Reply, Web, redirect

PATTERNS = ("itself", "flagged", "signon", "landing", "bounce", "forbids")
# The PDF's own address is tried first, and its page is met only afterwards.
PDF_FIRST = ("landing", "bounce", "forbids")
AKAMAI = """<title>&nbsp;</title><meta http-equiv="refresh" content="5; URL='/p.pdf?bm-verify=AAQ'">"""
FASTLY = '<title>Client Challenge</title><meta http-equiv="refresh" content="0; url=/next">'


def title(name):
    return f"Tides of the {name.title()} Estuary and their Sediments"


HIT = {"url": "https://directforbids.test/article", "title": title("directforbids")}


def page(name, pdf="/p.pdf", head=""):
    return f'{head}<meta name="citation_title" content="{title(name)}"><meta name="citation_pdf_url" content="{pdf}">'


def sets_cookie(body="", location=None, cookie="seen=1; Path=/"):
    return Reply(body, 302 if location else 200, {"Set-Cookie": cookie, "Location": location})


def with_cookie(reply, otherwise):
    return lambda seen: reply if "seen=1" in seen.headers.get("cookie", "") else otherwise


def from_page(reply, otherwise):
    return lambda seen: reply if seen.headers.get("referer") == seen.url.replace("p.pdf", "article") else otherwise


def site(kind, name):
    pdf, front = paper(title(name)), page(name)

    def flagged(seen):
        if "cookieSet" in seen.query:
            return with_cookie(front, redirect("/cookieAbsent", 302))(seen)
        return with_cookie(front, sets_cookie(location="/article?cookieSet=1"))(seen)

    article, file = {
        "itself": (front, with_cookie(pdf, sets_cookie(location="/p.pdf"))),
        "flagged": (flagged, with_cookie(pdf, Reply(status=403))),
        "signon": (front, with_cookie(pdf, redirect("https://idp.signon.test/authorize", 303))),
        "landing": (sets_cookie(front), with_cookie(pdf, redirect("/article", 302))),
        "bounce": (front, from_page(pdf, redirect("/article", 302))),
        "forbids": (front, from_page(pdf, Reply(status=403))),
    }[kind]
    return {f"{name}.test/article": article, f"{name}.test/p.pdf": file}


@pytest.fixture(scope="module")
def web():
    routes = {place: reply for kind in PATTERNS for place, reply in site(kind, kind).items()}
    routes |= {place: reply for kind in PDF_FIRST for place, reply in site(kind, f"direct{kind}").items()}
    routes |= {
        "search.test/search": lambda seen: {"results": [HIT] if "directforbids" in seen.query["q"] else []},
        "doi.test/*": lambda seen: redirect(f"https://{seen.place.partition('/')[2]}.test/article", 302),
        "doi.test/robots.txt": "",
        "idp.signon.test/authorize": sets_cookie(
            location="https://signon.test/p.pdf", cookie="seen=1; Domain=signon.test; Path=/"
        ),
        "closed.test/article": sets_cookie(page("closed")),
        "closed.test/p.pdf": redirect("/article", 302),
        "akamai.test/p.pdf": AKAMAI,
        "fastly.test/p.pdf": FASTLY,
        "sent.test/p.pdf": redirect("/p.pdf?bm-verify=AAQ", 302),
        "one.co.uk/article": sets_cookie(page("suffix", "https://two.co.uk/p.pdf"), cookie="a=1; Domain=.co.uk"),
        "plain.test/article": page("plain", "http://to.test/plain.pdf"),
        "shy.test/article": page("shy", "https://to.test/shy.pdf", '<meta name="referrer" content="same-origin">'),
        "wiki.internal/article": page("inside", "https://to.test/inside.pdf"),
        "token.test/article": redirect("/article;jsessionid=SECRET?id=7&PHPSESSID=SECRET", 302),
        "token.test/article;jsessionid=SECRET": page("token", "/p.pdf;jsessionid=SECRET"),
        "token.test/p.pdf*": redirect("https://bucket.test/p.pdf?X-Amz-Expires=60&X-Amz-Signature=SECRET", 302),
        "bucket.test/p.pdf": paper(title("token")),
        "gone.test/article": redirect("/article2?error=cookies_not_supported&code=SECRET", 302),
    }
    with Web(routes) as web:
        yield web


@pytest.fixture(scope="module")
def run(web, tmp_path_factory):
    urls = {name: f"https://doi.test/{name}" for name in (*PATTERNS, "plain", "shy", "token", "gone")}
    direct = (*(f"direct{kind}" for kind in PDF_FIRST), "closed", "akamai", "fastly", "sent")
    urls |= {name: f"https://{name}.test/p.pdf" for name in direct}
    urls |= {"suffix": "https://one.co.uk/article?q=1", "inside": "https://wiki.internal/article"}
    citations = [record(name, title(name), url=url) for name, url in urls.items()]
    return crawl(tmp_path_factory.mktemp("sessions"), web, citations, settings=SEARXNG | {"PASE_REPORT": 0})


@pytest.mark.parametrize("name", [*PATTERNS, *(f"direct{kind}" for kind in PDF_FIRST)])
def test_a_site_that_wants_its_cookie_or_a_referer_gives_the_paper(run, name):
    assert run.saved(name) == paper(title(name)) and "paywall" not in run.causes(name)


def test_a_pdf_that_leads_back_to_its_page_all_the_same_is_a_paywall(run, web):
    assert run.outcome("closed") == ("not_found", "paywall")
    assert len(web.requests("closed.test/p.pdf")) == 2


@pytest.mark.parametrize(("name", "wall"), [("akamai", "Akamai"), ("fastly", "Fastly"), ("sent", "Akamai")])
def test_a_challenge_is_named_and_never_taken(run, web, name, wall):
    assert run.outcome(name) == ("incomplete", "blocked") and wall in run[name]["reason"]["message"]
    assert [seen.url for seen in web.requests(f"{name}.test")][1:] == [f"https://{name}.test/p.pdf"]


def test_no_session_token_is_reported_and_a_signed_address_gives_way_to_the_lasting_one(run):
    assert run["token"]["url"] == "https://token.test/p.pdf"
    assert run["gone"]["rejected"][0]["url"] == "https://gone.test/article2"
    assert "SECRET" not in (run.folder / "results.jsonl").read_text() + run.output


@pytest.mark.parametrize(
    ("address", "reported"),
    [
        ("https://a.test/p?PHPSESSID=x&id=7", "https://a.test/p?id=7"),
        ("At https://a.test/p?id=7&cookieSet=1, but", "At https://a.test/p?id=7, but"),
        ("https://a.test/(S(abcdefghijklmnopqrstuvwx))/p.aspx", "https://a.test/p.aspx"),
        ("https://a.test/p?code=7&sid=12&token=abc&policy=open&session=2019", None),
    ],
)
def test_only_the_tokens_are_taken_from_an_address(address, reported):
    assert without_tokens(address) == (reported or address)


def test_another_site_learns_the_origin_at_most_and_gets_no_cookie(run, web):
    [other] = web.requests("two.co.uk/p.pdf")
    assert other.headers["referer"] == "https://one.co.uk/" and "cookie" not in other.headers
    for name in ("plain", "shy", "inside"):
        [seen] = web.requests(f"to.test/{name}.pdf")
        assert "referer" not in seen.headers
    assert not any("suffix" in seen.place or "github" in seen.place for seen in web.seen)
