"""Collaborators in the API, on the author's page and on the command line."""

import json

import pytest
from parsel import Selector

from benchmarks.library import without_models
from pase_crawler.library import curating
from pase_crawler.library.storage.database import opened
from tests.support.library import add, pase


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("library")
    with without_models(), opened(folder, create=True) as database:
        add(database, "Lichens on granite shores", "Ada Example", "Ben Sample")
        add(database, "Growth rings of <b>arctic</b> lichens", "Ben Sample", "Dirk Muster")
        add(database, "Salt spray and coastal lichens", "Ada Example")
        add(database, "Wages of medieval masons", "Ivo Sample")
        curating.split_person(database, 1, [add(database, "Verb order in Frisian", "Ada Example")])
    return folder


def test_the_api_the_page_and_the_command_agree(server, folder):
    reply = server.get("/api/collaborators", params={"author": "Ada Example"})
    [found] = reply.json()
    assert (found["name"], found["through"][0]["family"], found["topics"]) == ("Dirk Muster", "Sample", ["lichens"])
    assert (reply.headers["X-Person"], reply.headers["X-Namesakes"]) == ("1", "5")
    assert server.get("/api/collaborators?author=5").json() == []
    shown = Selector(server.get("/authors/1").text).css("aside .works a::text").getall()
    assert shown == ["Dirk Muster", "Ben Sample", "Growth rings of <b>arctic</b> lichens"]
    run = pase("collaborators", "Ada", "Example", f"--dir={folder}")
    assert json.loads(run.stdout) == found and "have the ids 5." in run.stderr


def test_a_name_that_fits_nobody_or_several_is_refused(server):
    replies = [server.get("/api/collaborators", params={"author": name}) for name in ("Zoe Nobody", "Sample", "")]
    assert [reply.status_code for reply in replies] == [404, 400, 400]
