"""Most tests of the library run on both databases."""

from contextlib import closing

import pytest
from click.testing import CliRunner
from fastapi.testclient import TestClient

from pase_crawler.cli import main
from pase_crawler.library.place import Place
from pase_crawler.library.storage.database import open_library
from pase_crawler.web.app import create_app
from pase_crawler.web.guard import Access
from pase_crawler.web.site import Keeper
from tests.support.commands import json_lines

BOTH = ["sqlite", "postgresql"]


@pytest.fixture(params=BOTH)
def place(request, tmp_path):
    return Place(tmp_path, request.getfixturevalue("postgresql").emptied_url() if request.param == "postgresql" else "")


@pytest.fixture(params=BOTH, scope="module")
def shared_place(request, tmp_path_factory):
    url = request.getfixturevalue("postgresql").new_url() if request.param == "postgresql" else ""
    return Place(tmp_path_factory.mktemp("library"), url)


@pytest.fixture
def database(place):
    with closing(open_library(place, create=True)) as database:
        yield database


@pytest.fixture
def sqlite_database(tmp_path):
    with closing(open_library(tmp_path, create=True)) as database:
        yield database


@pytest.fixture
def site(place, monkeypatch):
    """Gives a client of the server, in this process."""
    monkeypatch.setenv("PASE_LIBRARY_URL", place.url)
    return lambda **access: TestClient(create_app(place.folder, Access(**access), [], Keeper()), "http://127.0.0.1")


@pytest.fixture
def run(place):
    """A `pase` command on the library. What it said to the user is kept as `run.said`."""

    def run(*arguments, code=0, **environment):
        typed = [*map(str, arguments), f"--dir={place.folder}"]
        done = CliRunner().invoke(
            main, typed, env={"PASE_LIBRARY_URL": place.url} | environment, catch_exceptions=False
        )
        assert done.exit_code == code, done.stderr
        run.said = done.stderr
        return json_lines(done.stdout) if done.stdout.startswith("{") else done.stdout

    return run
