"""Sites that expect cookies or a Referer, bot checks, session tokens and certificates. One crawl meets them all."""

import pytest
import trustme
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization

from demo.documents import paper
from pase_crawler.model.tokens import without_tokens
from tests.support.crawling import SEARXNG, crawl, record
from tests.support.web import AUTHORITY, Reply, Web, redirect

PATTERNS = ("itself", "flagged", "signon", "landing", "bounce", "forbids")
# The PDF's own address is tried first, and its page is met only afterwards.
PDF_FIRST = ("landing", "bounce", "forbids")
BAD_CERTIFICATES = ("nameless", "misnamed", "untrusted")
RULED = {
    "osf": "https://doi.org/10.31234/osf.io/ab3de_v1",
    "square": "https://doi.org/10.21203/rs.3.rs-12/v1",
    "wiley": "https://onlinelibrary.wiley.com/doi/10.1002/a.1",
    "repec": "https://ideas.repec.org/p/a/1.html",
}
REPEC_FORM = '<form action="/cgi-bin/get_doc.pl"><input type="radio" name="url" value="https://bank.test/wp1.pdf">'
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


def nameless_certificate():
    """A trusted one with no subjectAltName."""
    leaf = AUTHORITY.issue_cert("a.test")
    old = x509.load_pem_x509_certificate(leaf.cert_chain_pems[0].bytes())
    dates = old.not_valid_before_utc, old.not_valid_after_utc
    new = x509.CertificateBuilder(old.issuer, old.subject, old.public_key(), old.serial_number, *dates)
    signed = new.sign(serialization.load_pem_private_key(AUTHORITY.private_key_pem.bytes(), None), hashes.SHA256())
    return trustme.LeafCert(leaf.private_key_pem.bytes(), signed.public_bytes(serialization.Encoding.PEM), [])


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
    routes |= {f"{name}.test/p.pdf": paper(title(name)) for name in BAD_CERTIFICATES} | {
        "osf.io/download/ab3de_v1/": paper(title("osf")),
        "www.researchsquare.com/article/rs-12/v1.pdf": paper(title("square")),
        "onlinelibrary.wiley.com/doi/10.1002/a.1": page("wiley", "/doi/pdf/10.1002/a.1"),
        "onlinelibrary.wiley.com/doi/pdfdirect/10.1002/a.1": paper(title("wiley")),
        "ideas.repec.org/p/a/1.html": f'<meta name="citation_title" content="{title("repec")}">{REPEC_FORM}',
        "bank.test/wp1.pdf": paper(title("repec")),
        "resting.test/p.pdf": "<title>Library</title><h1>We are down for scheduled maintenance</h1>",
        "notice.test/article": '<p>Scheduled maintenance on Friday. <a href="/p.pdf">' + title("notice"),
        "notice.test/p.pdf": paper(title("notice")),
    }
    with Web(routes, untrusted=["untrusted.test"]) as web:
        web.certificates = {"nameless.test": nameless_certificate(), "misnamed.test": AUTHORITY.issue_cert("a.test")}
        yield web


@pytest.fixture(scope="module")
def run(web, tmp_path_factory):
    urls = {name: f"https://doi.test/{name}" for name in (*PATTERNS, "plain", "shy", "token", "gone", "notice")}
    direct = (
        *(f"direct{kind}" for kind in PDF_FIRST),
        "closed",
        "akamai",
        "fastly",
        "sent",
        "resting",
        *BAD_CERTIFICATES,
    )
    urls |= {name: f"https://{name}.test/p.pdf" for name in direct}
    urls |= RULED | {"suffix": "https://one.co.uk/article?q=1", "inside": "https://wiki.internal/article"}
    citations = [record(name, title(name), url=url) for name, url in urls.items()]
    # As on Windows, OpenSSL knows no root. The test's authority stands in for certifi's bundle.
    folder, empty = tmp_path_factory.mktemp("sessions"), tmp_path_factory.mktemp("empty")
    (folder / "certifi.py").write_text(f"def where():\n    return {str(folder / 'ca.pem')!r}\n")
    bare = {"SSL_CERT_FILE": str(empty / "none.pem"), "SSL_CERT_DIR": str(empty), "PYTHONPATH": str(folder)}
    return crawl(folder, web, citations, settings=SEARXNG | {"PASE_REPORT": 0}, environment=bare)


@pytest.mark.parametrize("name", BAD_CERTIFICATES)
def test_a_certificate_that_is_not_for_the_host_is_refused(run, web, name):
    assert run.outcome(name) == ("incomplete", "bad_certificate") and not web.requests(f"{name}.test")


@pytest.mark.parametrize("name", RULED)
def test_a_file_that_no_link_names_is_found_by_its_sites_rule(run, name):
    assert run.saved(name) == paper(title(name))


def test_a_maintenance_page_is_no_miss_and_a_notice_on_a_working_page_is_no_obstacle(run):
    assert run.outcome("resting") == ("incomplete", "server_error")
    assert run["notice"]["status"] == "found"


@pytest.mark.parametrize("name", [*PATTERNS, *(f"direct{kind}" for kind in PDF_FIRST)])
def test_a_site_that_wants_its_cookie_or_a_referer_gives_the_paper(run, name):
    assert run.saved(name) == paper(title(name)) and "paywall" not in run.causes(name)


def test_a_pdf_that_leads_back_to_its_page_all_the_same_is_a_paywall(run, web):
    assert run.outcome("closed") == ("not_found", "paywall")
    assert len(web.requests("closed.test/p.pdf")) == 2


@pytest.mark.parametrize(("name", "wall"), [("akamai", "Akamai"), ("fastly", "Fastly"), ("sent", "Akamai")])
def test_a_challenge_is_named_and_never_taken(run, web, name, wall):
    assert run.outcome(name) == ("incomplete", "blocked") and wall in run[name]["reason"]["message"]
    assert web.places(f"{name}.test") == [f"{name}.test/p.pdf"]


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
