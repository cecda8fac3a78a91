"""The network drops, or a captive portal answers in its place."""

import time

import pytest

from demo.documents import paper
from tests.support import processes
from tests.support.crawling import ROOT, SEARXNG, clean_environment, crawl, record
from tests.support.web import Reply, Web, redirect

NOTICE = "<h1>Wartungsarbeiten</h1>"
PORTAL = "<html><title>Hotel Miramar</title><p>Accept the terms to use our free Wi-Fi."


def title(number):
    return f"Glaciers of Valley {'ABCDEFG'[number] * 4} and their Moraines"


class Outage:
    """It begins with the first request for `place`."""

    def __init__(self, place, seconds):
        self.place, self.seconds, self.end = place, seconds, None

    def __call__(self, seen=None):
        if seen and seen.place == self.place and self.end is None:
            self.end = time.monotonic() + self.seconds
        return self.end is not None and time.monotonic() < self.end


def sites(count):
    def search(seen):
        numbers = [n for n in range(count) if title(n).lower() in seen.query["q"]]
        return {"results": [{"url": f"http://site{n}.test/p.pdf", "title": title(n)} for n in numbers]}

    return {f"site{n}.test/p.pdf": paper(title(n)) for n in range(count)} | {"search.test/search": search}


def run_with(folder, web, count, **settings):
    citations = [record(str(n), title(n)) for n in range(count)]
    return crawl(folder, web, citations, settings=SEARXNG | {"PASE_OPEN_CITATIONS": 1, "PASE_REPORT": 0} | settings)


@pytest.mark.slow
def test_drops_and_portals_pause_the_crawl_and_only_a_lasting_one_costs_results(tmp_path):
    at_site, at_source = Outage("site1.test/robots.txt", 1), Outage("site2.test/p.pdf", 1)
    page, detour = Outage("site3.test/p.pdf", 1), Outage("site4.test/robots.txt", 1)
    silence, lasting = Outage("site5.test/p.pdf", 7), Outage("site6.test/robots.txt", 600)
    with Web(sites(7)) as web:
        usual, web.is_down = web.answer, lambda: at_site() or at_source() or lasting()

        def answer(seen):
            at_source(seen)
            if at_site(seen) or lasting(seen):
                raise ConnectionAbortedError
            if silence(seen):
                web.closing.wait()
            if page(seen):
                return Reply(PORTAL)
            return redirect("http://gateway.test/", 302) if detour(seen) else usual(seen)

        web.answer = answer
        run = run_with(tmp_path, web, 7, PASE_NETWORK_WAIT=3, DOWNLOAD_TIMEOUT=600)
    assert [run.saved(str(n)) for n in range(6)] == [paper(title(n)) for n in range(6)]
    assert not any(run[str(n)]["rejected"] for n in range(6)) and not web.requests("gateway.test")
    assert run.outcome("6") == ("incomplete", "offline")
    assert (run.output.count("The crawl is paused"), run.output.count("The network is back")) == (6, 5)


@pytest.mark.parametrize(
    ("routes", "said", "places"),
    [
        ({"*": redirect("http://gateway.test/", 302)}, "sign-in page", 0),
        (
            {"one.test/": NOTICE, "two.test/": '<a href="p.pdf">A paper</a>', "two.test/p.pdf": NOTICE},
            "down for now",
            3,
        ),
    ],
    ids=["portal", "maintenance"],
)
def test_a_site_that_a_harvest_could_not_see_is_not_taken_for_quiet(tmp_path, routes, said, places):
    with Web(routes) as web:
        command = ["scrapy", "crawl", "harvest", "-s", f"PASE_DIR={tmp_path}"]
        command += ["-a", "seeds=http://one.test/,http://two.test/"]
        environment = clean_environment() | dict.fromkeys(("http_proxy", "https_proxy"), f"http://{web.address}")
        run = processes.run(*command, cwd=ROOT, env=environment)
    assert run.returncode == 0 and said in run.stderr and "Not wholly read: 2." in run.stderr
    assert len(web.places()) == places
