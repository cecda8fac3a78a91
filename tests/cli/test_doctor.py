"""`pase doctor --live`, against the mock of each service."""

from scrapy.settings import Settings

from pase_crawler.service.live_check import KNOWN_QUESTIONS
from pase_crawler.sources.registry import BUILT_IN
from tests.support.commands import Commands
from tests.support.crawling import ROOT
from tests.support.services import EMAIL, KEYS, Work, playing
from tests.support.web import AUTHORITY, Reply, Web

SETTINGS = KEYS | EMAIL | {"PASE_SEARXNG_URL": "http://search.test", "PASE_LIBRARY_KEY": "secret-library"}
BROKEN = {
    "hal": (Reply("<p>Please wait"), "malformed"),
    "zenodo": ([Work("Another paper altogether", "other")], "only other works"),
    "core": ([], "it gave nothing"),
    "brave": (Reply(status=401), "check PASE_BRAVE_KEY"),
}


def check(folder, sources, broken, code):
    routes = {}
    for name, known in KNOWN_QUESTIONS.items():
        answer = broken[name][0] if name in broken else [Work(known.title, known.hit.replace(" ", "-") or "known")]
        routes |= playing(name, lambda _, answer=answer: answer)
    AUTHORITY.cert_pem.write_to_path(folder / "ca.pem")
    variables = SETTINGS | {"PASE_SOURCES": sources, "SSL_CERT_FILE": str(folder / "ca.pem"), "PYTHONPATH": str(ROOT)}
    with Web(routes) as web:
        run = Commands(folder, web, environment=variables).pase("doctor", "--live", code=code)
    assert "secret" not in run.stdout + run.stderr
    rows = run.stdout.partition("Answers\n")[2].splitlines()
    return dict(row.split(maxsplit=1) for row in rows), web


def test_every_built_in_source_has_a_question_that_it_can_ask():
    assert all(KNOWN_QUESTIONS[name].query_of(source(Settings(SETTINGS))) for name, source in BUILT_IN.items())


def test_each_source_that_answers_rightly_passes(tmp_path):
    rows, _ = check(tmp_path, "default", {}, 0)
    assert rows == dict.fromkeys(BUILT_IN, "works")


def test_a_broken_source_is_named_with_its_fault_and_a_third_partys_is_not_asked(tmp_path):
    rows, web = check(tmp_path, ",".join([*BROKEN, "openalex", "tests.sources.third_party.Library"]), BROKEN, 1)
    assert all(rows[name].startswith("fails") and fault in rows[name] for name, (_, fault) in BROKEN.items())
    assert rows["openalex"] == "works" and "no known question" in rows["library"]
    assert len(web.seen) == len(BROKEN) + 1 and [path.name for path in tmp_path.iterdir()] == ["ca.pem"]
