import pytest

from tests.support.sample_library import ROUTES, fill
from tests.support.web import Web


@pytest.fixture(scope="module")
def web():
    with Web(ROUTES) as web:
        yield web


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return fill(tmp_path_factory.mktemp("library"))
