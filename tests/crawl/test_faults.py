"""Each fault ends its own citation with the right reason, and harms no other. One crawl meets them all."""

import gzip
import socket
import struct
import time
from itertools import count, pairwise

import pytest

from demo.documents import paper
from tests.support.crawling import QUICK, crawl, needs, record
from tests.support.web import Reply, Web, redirect

SETTINGS = QUICK | {
    "DOWNLOAD_TIMEOUT": 3,
    "DOWNLOAD_MAXSIZE": 2_000_000,
    "PASE_PAGE_BUDGET": 8,
    "PASE_CITATION_TIMEOUT": 5,
}
EXPECTED = {
    "refused": ("incomplete", "unreachable", "unreachable"),
    "hang": ("incomplete", "timeout", "timeout"),
    "drip": ("incomplete", "timeout", "timeout"),
    "reset": ("incomplete", "server_error", "server_error"),
    "loop": ("not_found", "no_copy", "dead_link"),
    "busy": ("incomplete", "blocked", "blocked"),
    "closed": ("incomplete", "blocked", "blocked"),
    "broken": ("incomplete", "server_error", "server_error"),
    "html": ("not_found", "no_copy", "not_a_document"),
    "oversize": ("not_found", "no_copy", "too_large"),
    "unannounced": ("not_found", "no_copy", "too_large"),
    "bomb": ("not_found", "no_copy", "too_large"),
    "truncated": ("not_found", "no_copy", "damaged"),
    "cut": ("incomplete", "server_error", "server_error"),
    "empty": ("incomplete", "server_error", "server_error"),
    "challenge": ("incomplete", "blocked", "blocked"),
    "robots": ("incomplete", "server_error", "server_error"),
}
FOUND = ("healthy", "mislabelled", "charset", "nested", "patient", "recovering", "moved", "beside")
ENDLESS = ("calendar", "session", "pages")
DEAD_HOST_CITATIONS = 12


def title(name):
    return f"Études of the {name.title()} Shore and its Lichens"


def drip(connection, body):
    for byte in body[:100]:
        connection.sendall(bytes([byte]))
        time.sleep(0.1)


def reset(connection, body):
    connection.sendall(body[: len(body) // 2])
    time.sleep(0.2)
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    connection.close()


def in_turn(*replies):
    """The last reply repeats."""
    turns = count()
    return lambda _: replies[min(next(turns), len(replies) - 1)]


def endless(link, pause=0):
    numbers = count()

    def page(_):
        time.sleep(pause)
        return "<h1>Publications</h1>" + "".join(link.format(next(numbers)) for _ in range(3))

    return page


def listing(name):
    return f'<li>{title(name)} <a href="/real.pdf">pdf</a>'


@pytest.fixture(scope="module")
def web():
    with Web() as web:

        def hang(_):
            web.closing.wait(30)

        pdf = {name: paper(title(name)) for name in (*EXPECTED, *FOUND)}
        replies = {
            "hang": hang,
            "drip": Reply(pdf["drip"], send=drip),
            "reset": Reply(pdf["reset"], send=reset),
            "loop": redirect("/p.pdf", 302),
            "busy": Reply(status=429, headers={"Retry-After": "1"}),
            "closed": Reply(status=429, headers={"Retry-After": "Fri, 01 Jan 2100 00:00:00 GMT"}),
            "broken": Reply(status=500),
            "html": Reply("<html><p>Welcome", headers={"Content-Type": "application/pdf"}),
            "oversize": pdf["oversize"] + bytes(3_000_000),
            "unannounced": Reply(
                b"", headers={"Content-Length": None}, send=lambda link, _: link.sendall(bytes(3_000_000))
            ),
            "bomb": Reply(gzip.compress(bytes(50_000_000)), headers={"Content-Encoding": "gzip"}),
            "cut": Reply(
                pdf["cut"][:700], headers={"Content-Length": None}, send=lambda link, body: link.sendall(body)
            ),
            "empty": b"",
            "challenge": Reply(status=202, headers={"x-amzn-waf-action": "challenge"}),
            "truncated": pdf["truncated"][:700],
            "mislabelled": Reply(pdf["mislabelled"], headers={"Content-Type": "text/html; charset=utf-16"}),
            "patient": in_turn(Reply(status=429, headers={"Retry-After": "2"}), Reply(status=503), pdf["patient"]),
            "moved": redirect("http://www.slow.test/p.pdf"),
        }
        web.routes |= {f"{name}.test/p.pdf": replies.get(name, pdf[name]) for name in pdf}
        web.routes |= {f"{name}.test/real.pdf": pdf[name] for name in ("charset", "nested")} | {
            "charset.test/": Reply(
                listing("charset").encode("cp1252"), headers={"Content-Type": "text/html; charset=utf-8"}
            ),
            "nested.test/": listing("nested") + "<div><b>" * 100_000,
            "robots.test/robots.txt": Reply(status=503, headers={"Retry-After": "0"}),
            "recovering.test/robots.txt": in_turn(Reply(status=500), "User-agent: *\nDisallow: /private"),
            "slow.test/robots.txt": "User-agent: *\nCrawl-delay: 1",
            "www.slow.test/robots.txt": "User-agent: *\nCrawl-delay: 1",
            "www.slow.test/p.pdf": pdf["moved"],
            "slow.test/p.pdf": pdf["moved"],
            "hang.test/beside.pdf": pdf["beside"],
            "dead.test/*": hang,
            "calendar.test/*": endless('<a href="/events?month={}">Publications of the month</a>'),
            "session.test/*": endless('<a href="/papers;jsessionid={}">Papers</a>'),
            "pages.test/*": endless('<a rel="next" href="/papers?page={}">Next</a>'),
            "tarpit.test/*": endless('<a href="/papers{}">Papers</a>', pause=1.5),
        }
        yield web


@pytest.fixture(scope="module")
def run(web, tmp_path_factory):
    with socket.create_server(("127.0.0.1", 0)) as unused:
        closed_port = unused.getsockname()[1]
    urls = {name: f"http://{name}.test/p.pdf" for name in (*EXPECTED, *FOUND)}
    urls |= {name: f"http://{name}.test/" for name in (*ENDLESS, "charset", "nested", "tarpit")}
    urls |= {"refused": f"http://127.0.0.1:{closed_port}/p.pdf", "beside": "http://hang.test/beside.pdf"}
    urls |= {f"dead{n}": f"http://dead.test/{n}.pdf" for n in range(DEAD_HOST_CITATIONS)}
    urls |= {f"slow{n}": f"http://{'www.' * (n % 2)}slow.test/{n}.pdf" for n in range(7)}
    citations = [record(name, title(name), url=url) for name, url in urls.items()]
    return crawl(
        tmp_path_factory.mktemp("faults"), web, citations, settings=SETTINGS, environment={"no_proxy": "127.0.0.1"}
    )


def gaps(web, *prefixes):
    times = sorted(seen.time for prefix in prefixes for seen in web.requests(prefix))
    return [later - earlier for earlier, later in pairwise(times)]


@pytest.mark.parametrize("name", EXPECTED)
def test_a_fault_has_its_status_and_reason(run, name):
    assert (*run.outcome(name), run.causes(name)[0]) == EXPECTED[name]


@pytest.mark.parametrize("name", FOUND)
def test_the_others_are_unharmed(run, name):
    assert run.saved(name) == paper(title(name))


@pytest.mark.parametrize("name", ENDLESS)
def test_an_endless_site_ends_within_the_page_budget(run, web, name):
    assert run.outcome(name) == ("not_found", "page_budget")
    assert len(web.places(f"{name}.test")) <= SETTINGS["PASE_PAGE_BUDGET"] + 1


def test_a_dead_host_costs_one_time_out(run, web):
    assert {run.outcome(f"dead{n}") for n in range(DEAD_HOST_CITATIONS)} == {("incomplete", "timeout")}
    assert len(web.requests("dead.test")) == 1


def test_slow_servers_use_up_a_citations_time_and_waiting_for_a_turn_does_not(run):
    assert (
        run.outcome("tarpit") == ("incomplete", "timeout")
        and "PASE_CITATION_TIMEOUT" in run["tarpit"]["reason"]["message"]
    )
    assert {run.outcome(f"slow{n}") for n in range(7)} == {("not_found", "no_copy")}


def test_retry_after_is_waited_out_and_a_second_refusal_doubles_the_wait(run, web):
    first, second = gaps(web, "patient.test/p.pdf")
    assert first > 1.9 and second > 3.9
    assert len(web.requests("closed.test/p.pdf")) == 1


def test_nothing_is_fetched_while_robots_txt_fails(run, web):
    assert web.places("robots.test") == [] and len(web.requests("robots.test")) > 1
    assert gaps(web, "recovering.test")[0] > 1.9


def test_a_host_has_one_pace_with_and_without_www_and_after_a_redirect(run, web):
    times = sorted(seen.time for seen in web.seen if "slow.test" in seen.place and "robots" not in seen.place)
    assert len(times) == 8 and times[-1] - times[0] > 6.5


def test_a_host_that_keeps_hanging_after_it_has_answered_is_rested(tmp_path):
    with Web() as web:
        web.routes |= {"stuck.test/robots.txt": "", "stuck.test/*": lambda _: web.closing.wait(30)}
        citations = [record(f"c{n}", title(f"number {n}"), url=f"http://stuck.test/{n}.pdf") for n in range(20)]
        run = crawl(tmp_path, web, citations, settings=QUICK | {"DOWNLOAD_TIMEOUT": 1})
    assert {run.outcome(f"c{n}") for n in range(20)} == {("incomplete", "timeout")}
    assert len(web.places()) <= 3


def test_hanging_hosts_hold_up_neither_the_others_nor_a_stop_and_a_slow_host_is_named(tmp_path):
    with Web() as web:
        web.routes |= {f"dead{n}.test/*": lambda _: web.closing.wait() for n in range(6)}
        web.routes |= {
            "healthy.test/p.pdf": paper(title("healthy")),
            "slow.test/robots.txt": "User-agent: *\nCrawl-delay: 20",
        }
        urls = [*(f"http://dead{n}.test/" for n in range(6)), *(f"http://slow.test/{n}" for n in range(5))]
        citations = [record(f"c{n}", title(f"number {n}"), url=url) for n, url in enumerate(urls)]
        citations.append(record("healthy", title("healthy"), url="http://healthy.test/p.pdf"))
        settings = QUICK | {"CONCURRENT_REQUESTS": 4, "CLOSESPIDER_TIMEOUT": 7, "DOWNLOAD_TIMEOUT": 600}
        run = crawl(tmp_path, web, citations, settings=settings)
    assert run.lines[0]["id"] == "healthy" and run["healthy"]["status"] == "found"
    assert run.output.count("slow.test sets the time left: it allows one request in 20 s") == 1


@needs("gs")
def test_a_document_that_hangs_or_overwhelms_its_worker_costs_only_itself(tmp_path):
    secret = tmp_path / "secret.txt"
    documents = {
        "hangs": b"%!PS\n{} loop",
        "writes": f"%!PS\n({secret}) (w) file (x) writestring".encode(),
        "bomb": gzip.compress(b"%PDF-1.4\n" + bytes(300_000_000), 1),
        "healthy": paper(title("healthy")),
    }
    with Web({f"{name}.test/p.pdf": data for name, data in documents.items()}) as web:
        citations = [record(name, title(name), url=f"http://{name}.test/p.pdf") for name in documents]
        run = crawl(tmp_path, web, citations, settings=QUICK | {"PASE_PDF_TIMEOUT": 5, "PASE_REPORT": 0})
    assert run.outcome("hangs") == ("unverified", "cannot_open")
    assert [run.causes(name) for name in ("writes", "bomb")] == [["damaged"]] * 2
    assert run["healthy"]["status"] == "found" and not secret.exists()


def test_a_document_that_crashes_its_worker_costs_only_itself(tmp_path):
    # A stand-in for Ghostscript kills the worker, as a fault in PDFium would.
    (tmp_path / "gs").write_text("#!/bin/sh\nkill -SEGV $PPID\n")
    (tmp_path / "gs").chmod(0o755)
    with Web({"crash.test/p.ps": b"%!PS\n", "healthy.test/p.pdf": paper(title("healthy"))}) as web:
        citations = [
            record(name, title(name), url=f"http://{name}.test/{file}")
            for name, file in (("crash", "p.ps"), ("healthy", "p.pdf"))
        ]
        settings = QUICK | {"PASE_PDF_WORKERS": 1, "PASE_OPEN_CITATIONS": 1}
        run = crawl(tmp_path, web, citations, settings=settings, environment={"PATH": str(tmp_path)})
    assert run.outcome("crash") == ("not_found", "no_copy") and "crashed" in run["crash"]["rejected"][0]["detail"]
    assert run["healthy"]["status"] == "found"
