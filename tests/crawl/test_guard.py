"""No page leads to a private address that the user did not name. Every address here is the test's own server."""

import pytest

from demo.documents import paper
from pase_crawler.crawl.middlewares.guard import as_address, is_public
from tests.support.crawling import QUICK, crawl, needs, record
from tests.support.web import Web, redirect

DIRECT = {"http_proxy": "", "https_proxy": ""}
SETTINGS = QUICK | {"TWISTED_DNS_RESOLVER": "tests.support.resolver.LoopbackResolver"}


def title(name):
    return f"Growth of Lichens on the {name.title()} Shore"


def linking(links):
    return "".join(f'<li>{title(name)} <a href="{url}">pdf</a>' for name, url in links.items())


@pytest.fixture
def web():
    with Web() as web:
        port = web.address.partition(":")[2]
        web.home = f"http://named.test:{port}/"
        hosts = {"name": "intranet.test", "literal": "127.0.0.1", "number": "2130706433", "local": "localhost"}
        web.links = {name: f"http://{host}:{port}/{name}.pdf" for name, host in hosts.items()}
        web.routes |= {url.removeprefix("http://"): paper(title(name)) for name, url in web.links.items()}
        web.links |= {name: f"{web.home}{name}.pdf" for name in ("redirect", "own")}
        web.routes |= {
            f"named.test:{port}/": linking(web.links),
            f"named.test:{port}/own.pdf": paper(title("own")),
            f"named.test:{port}/redirect.pdf": redirect(f"http://intranet.test:{port}/redirect.pdf"),
            f"intranet.test:{port}/redirect.pdf": paper(title("redirect")),
        }
        yield web


def search(folder, web, names, environment=DIRECT, **settings):
    citations = [record(name, title(name)) for name in names]
    return crawl(folder, web, citations, {"seeds": web.home}, SETTINGS | settings, environment)


def hosts(web):
    return {seen.place.partition(":")[0] for seen in web.seen}


def test_only_the_named_host_is_asked(tmp_path, web):
    run = search(tmp_path, web, web.links)
    assert run["own"]["status"] == "found" and hosts(web) == {"named.test"}
    assert all("private_address" in run.causes(name) for name in web.links if name != "own")
    assert "PASE_ALLOW_PRIVATE" in run["name"]["reason"]["message"]


@pytest.mark.parametrize(
    ("allowed", "found"), [("Intranet.test", {"name", "redirect"}), ("127.0.0.0/8", {"name", "redirect", "literal"})]
)
def test_a_setting_allows_a_host_or_a_range(tmp_path, web, allowed, found):
    run = search(tmp_path, web, ["name", "redirect", "literal"], PASE_ALLOW_PRIVATE=allowed)
    assert {result["id"] for result in run.lines if result["status"] == "found"} == found


def test_behind_a_proxy_addresses_and_local_names_are_refused_and_other_names_are_the_proxys_business(tmp_path, web):
    run = search(tmp_path, web, web.links, environment={})
    assert hosts(web) == {"named.test", "intranet.test"} and run["name"]["status"] == "found"


@needs("chromium")
def test_the_browser_is_held_to_the_same_rule(tmp_path, web):
    inner = f"//{web.address}"
    web.routes[web.home.removeprefix("http://")] = f"""<h1>Publications</h1><div id="publications"></div>
        <img src="{inner}/i.png"><iframe src="{inner}/frame"></iframe><script src="{inner}/a.js"></script><script>
        new WebSocket("ws:{inner}/socket"); navigator.sendBeacon("{inner}/beacon");
        fetch("{inner}/data").catch(() => fetch("list.json")).then(reply => reply.json())
            .then(list => publications.innerHTML = list.html)</script>"""
    web.routes[f"{web.home.removeprefix('http://')}list.json"] = {"html": linking({"own": "own.pdf"})}
    assert search(tmp_path, web, ["own"])["own"]["status"] == "found"
    assert hosts(web) == {"named.test"}


@pytest.mark.parametrize(
    "host",
    [
        "10.1.2.3",
        "192.168.0.1",
        "169.254.1.1",
        "100.64.0.1",
        "0.0.0.0",
        "0x7f.1",
        "0177.0.0.1",
        "224.0.0.1",
        "::1",
        "fe80::1",
        "fd00::1",
        "::ffff:10.0.0.1",
        "64:ff9b::a00:1",
        "2002:a00:1::",
    ],
)
def test_these_are_classed_as_private(host):
    assert not is_public(as_address(host))


def test_these_are_not():
    assert is_public(as_address("93.184.216.34")) and is_public(as_address("2606:2800:220:1::1"))
    assert as_address("example.org") is None
