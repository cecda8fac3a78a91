"""Most tests of the library run on both databases."""

from contextlib import closing

import pytest

from pase_crawler.library.place import Place
from pase_crawler.library.storage.database import open_library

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
