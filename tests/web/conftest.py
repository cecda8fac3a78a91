import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.browsing import visiting
from tests.support.library import serving
from tests.support.sample_library import HOME, ROUTES, fill
from tests.support.web import Web


@pytest.fixture(scope="module")
def web():
    with Web(ROUTES) as web:
        yield web


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return fill(tmp_path_factory.mktemp("library"))


@pytest.fixture(scope="module")
def serve_flags():
    """A module may have its own."""
    return [f"--seed={HOME}"]


@pytest.fixture(scope="module")
def server(folder, web, serve_flags):
    """A client of the real `pase serve`, whose crawls reach only `web`."""
    with serving(folder, web, *serve_flags, "-sDOWNLOAD_DELAY=0") as client:
        yield client


@pytest.fixture(scope="module")
def browser(web):
    """Playwright keeps an event loop running, so it must end before a module that has its own."""
    with sync_playwright() as driver:
        expect.set_options(timeout=60_000)
        flags = [f"--proxy-server={web.address}", "--disable-background-networking"]
        yield driver.chromium.launch(executable_path=shutil.which("chromium"), args=flags)


@pytest.fixture
def page(browser, server):
    with visiting(browser, server.base) as page:
        yield page
