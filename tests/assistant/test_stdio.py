"""`pase mcp` as an assistant uses it: the SDK's client, the real command, and real crawls of loopback sites."""

import threading
from contextlib import closing
from pathlib import Path

import pytest

from demo import papers, site
from pase_crawler.assistant.server import create_server
from pase_crawler.collection.folder import Folder
from pase_crawler.library.storage.database import open_library
from pase_crawler.service.searches import Searches
from tests.support import indexes
from tests.support.assistant import connected, over_stdio
from tests.support.commands import HOME
from tests.support.fleet import wait_until
from tests.support.indexes import MOONS, REEFS, SLEEP, SOILS, Indexes
from tests.support.web import Reply, Web
from tests.test_public import assert_kept, fields

CLOSED = "Deep Currents of Closed Seas"


def demo_site():
    routes = {f"ada.test/{name.removesuffix('index.html')}": body for name, body in site.files().items()}
    return {place: body if place.endswith(".pdf") else body.decode() for place, body in routes.items()}


@pytest.fixture(scope="module")
def assistant(tmp_path_factory):
    root, works = tmp_path_factory.mktemp("mcp"), [MOONS, SOILS, REEFS, SLEEP]
    known = Indexes(works, works)
    (root / "my papers").mkdir()
    (root / "my papers/Réfs.bib").write_text(
        f"@article{{moons, title={{{MOONS.title}}}, author={{Example, Ada and Sample, Ben}}, year=2009, doi={{{MOONS.doi}}}}}\n"
        f"@article{{sleep, title={{{SLEEP.title}}}, author={{Instance, Eve}}, year=2016}}\n"
        f"@article{{soils, title={{{SOILS.title}}}, author={{Placeholder, Cleo}}, year=2015}}\n"
    )
    variables = indexes.variables(root) | {"PASE_SOURCES": "crossref,openalex"}
    with (
        Web(known.routes() | demo_site() | {"closed.test/seas.pdf": Reply("Forbidden", 403)}) as web,
        over_stdio(root / "data", web, f"--allow-files={root / 'my papers'}", environment=variables) as assistant,
    ):
        assistant.web = web
        yield assistant


@pytest.fixture(scope="module")
def found(assistant):
    closed = f"A. Example. {CLOSED}. 2020. http://closed.test/seas.pdf"
    citations = [papers.PROOF.title, papers.CRAWLING.title, closed, papers.PROOF.title]
    seeds = [HOME, f"http://{assistant.web.address}/private.html"]
    started = assistant.call("find_papers", citations=citations, seeds=seeds, wait_seconds=0)
    assert started["state"] in ("queued", "running") and "results" not in started
    return assistant.finish("wait_for", handle=started["handle"])


@pytest.fixture(scope="module")
def checked(assistant):
    return assistant.finish("check_references", file="Réfs.bib")


def test_finding_gives_a_result_for_each_citation(assistant, found):
    proof, crawling, closed, repeat = found["results"]
    assert (found["state"], found["counts"]) == ("done", {"found": 2, "incomplete": 1, "duplicate": 1})
    assert proof["url"] == f"{HOME}proof.pdf" and Path(crawling["file"]).read_bytes() == site.files()["crawling.pdf"]
    assert (closed["title"], closed["link_to_open"]) == (CLOSED, "http://closed.test/seas.pdf") and closed[
        "explanation"
    ]
    assert (closed["reason"], repeat["duplicate_of"]) == ("blocked", 1)
    assert assistant.call("get_results", handle=found["handle"], status="incomplete")["results"] == [closed]
    assert assistant.call("stop", handle=found["handle"]) == found
    assert found["handle"] in [each["handle"] for each in assistant.call("list_handles")["handles"]]


def test_an_assistant_leads_no_crawl_to_a_private_address(assistant, found):
    assert not assistant.web.requests(assistant.web.address)


def test_a_hit_is_on_the_page_that_it_names(assistant, found):
    work = found["results"][1]["work"]
    [hit] = assistant.call("search_library", query='"for its patience"')["hits"]
    pages = assistant.call("read_pages", work=work)["passages"]
    assert hit["work"] == work and hit["page"] > 1
    assert [each["page"] for each in pages if "for its patience" in each["text"]] == [hit["page"]]
    one = assistant.call("read_pages", work=work, first_page=hit["page"], last_page=hit["page"])["passages"]
    assert one == [each for each in pages if each["page"] == hit["page"]]
    [table] = assistant.call("search_library", query="recall", within="tables", year=2021)["hits"]
    assert table["caption"] == "Table 1: Requests for each paper, by crawling order."


def test_each_section_of_the_outline_can_be_read(assistant, found):
    paper = assistant.call("get_paper", work=(work := found["results"][1]["work"]))
    assert (paper["title"], paper["authors"]) == (papers.CRAWLING.title, ["Ada Example", "Ben Sample"])
    read = [
        assistant.call("read_section", work=work, section=each["section"])["passages"] for each in paper["sections"]
    ]
    assert [each for passages in read for each in passages] == assistant.call("read_section", work=work)["passages"]
    assert read[0][0]["text"] == papers.CRAWLING.abstract
    [table] = assistant.call("read_section", work=work, section="table 1")["passages"]
    assert "Best first\t2.4\t0.97" in table["text"]


def test_references_and_citing_works_lead_to_each_other(assistant, found):
    proof, crawling = (each["work"] for each in found["results"][:2])
    first, second, *_ = assistant.call("list_references", work=proof)["references"]
    [citing] = assistant.call("list_citing_works", work=crawling)["citing_works"]
    assert (first["work"], first["in_library"], second["in_library"], citing["work"]) == (crawling, True, False, proof)
    assert citing["cited_in"] == first["cited_in"] and "a likely link" in first["cited_in"][0]["text"]
    assert assistant.call("list_citing_works", work=second["work"])["total"] == 2
    assert "has no file of it" in assistant.error("read_pages", work=second["work"])


def test_checking_a_file(checked):
    moons, sleep, soils = checked["results"]
    assert [each["status"] for each in (moons, sleep, soils)] == ["differs", "retracted", "confirmed"]
    assert [(each["field"], each["cited"], each["index"]) for each in moons["differences"]] == [
        ("year", "2009", "2019")
    ]
    assert soils["corrections"]["doi"] == SOILS.doi


def test_tools_arguments_and_fields_are_kept_and_documented(assistant, found, checked):
    work, handle = found["results"][1]["work"], checked["handle"]
    for tool in ("get_paper", "read_pages", "read_section", "list_references", "list_citing_works"):
        assistant.call(tool, work=work)
    assistant.call("search_library", query="requests", within="tables")
    assistant.call("get_results", handle=handle)
    assistant.call("get_results", handle=found["handle"])
    assistant.call("list_handles")
    seen = [pair for tool, reply in assistant.replies for pair in fields(f"{tool} gives", reply)]
    manual = Path(__file__).parents[2].joinpath("docs/mcp.md").read_text(encoding="utf-8")
    for tool in assistant.tools():
        for name, schema in tool.input_schema["properties"].items():
            seen += [(tool.name, name), (tool.name, f"{name}={schema.get('default')}")]
            assert f"`{tool.name}`" in manual and f"`{name}`" in manual
    assert_kept("mcp", seen)


@pytest.fixture(scope="module")
def restarted(tmp_path_factory):
    """A server that trusts its callers, as `pase serve` does, in a folder where another has left two searches."""
    root, answers = tmp_path_factory.mktemp("restarted"), threading.Event()
    known = Indexes([], [MOONS, SOILS, REEFS], references={MOONS.id: [SOILS.id], REEFS.id: [MOONS.id]})
    open_library(folder := root / "data", create=True).close()
    with Web(known.routes() | {"slow.test/a.pdf": lambda _: answers.wait(120) and Reply(status=404)}) as web:
        wanted = {"citations": [f"http://{web.address}/private.pdf", "http://slow.test/a.pdf"], "wait_seconds": 0}
        with (
            closing(Folder(folder / "searches").lock()),
            closing(Searches(folder, ["--set=PASE_TRUST_INPUT=0"])) as searches,
            connected(create_server(searches, [])) as earlier,
        ):
            handles = [earlier.call("find_papers", **wanted)["handle"] for _ in range(2)]
            assert earlier.call("stop", handle=handles[1])["state"] == "stopped"
        variables = indexes.variables(root) | {"PASE_SOURCES": "openalex"}
        with over_stdio(folder, web, "-sPASE_TRUST_INPUT=1", environment=variables, mode="legacy") as assistant:
            wait_until(lambda: web.places("slow.test"))
            assistant.stopped, assistant.web = assistant.finish("stop", handle=handles[0]), web
            answers.set()
            yield assistant


@pytest.mark.slow
def test_work_goes_on_after_a_restart_stays_distrusted_and_can_be_stopped(restarted):
    private, waiting = restarted.stopped["results"]
    assert "private address" in private["explanation"] and not restarted.web.requests(restarted.web.address)
    assert (restarted.stopped["state"], waiting["status"]) == ("stopped", "waiting")
    assert restarted.web.places("slow.test") == ["slow.test/a.pdf"]


@pytest.mark.slow
def test_snowballing_from_a_draft_opens_no_file_that_it_names(restarted, tmp_path):
    """A work of that file would be a seed, and so no result."""
    (tmp_path / "private.bib").write_text(f"@article{{reefs, doi={{{REEFS.doi}}}}}")
    own = f"@article{{moons, doi={{{MOONS.doi}}}}}\n@article{{other, doi={{10.5555/unknown}}}}"
    draft = rf"\documentclass{{article}}\nocite{{*}}\bibliography{{{tmp_path / 'private'}}}"
    draft += f"\n\\begin{{filecontents}}{{own.bib}}\n{own}\n\\end{{filecontents}}"
    reply = restarted.finish("snowball", citations=draft)
    assert {(each["doi"], "cites" in each) for each in reply["results"]} == {(SOILS.doi, False), (REEFS.doi, True)}
    assert "OpenAlex does not know 1 seed (10.5555/unknown)." in reply["notes"]
