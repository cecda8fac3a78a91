"""`pase zotero` as a user runs it, with a real crawl."""

import copy
import signal
import subprocess
import threading

import pytest
from click.testing import CliRunner

from demo.documents import paper, scan
from pase_crawler.cli import main
from tests.support.commands import Commands, json_lines
from tests.support.crawling import clean_environment
from tests.support.web import Reply, Web
from tests.support.zotero import KEY, Zotero

TITLES = {
    "TIDES234": "Tidal Heating of Icy Moons",
    "CLOSED23": "Rings of the Outer Planets",
    "SCAN2345": "Comets of Old",
}
FILES = {"TIDES234": paper(TITLES["TIDES234"]), "CLOSED23": Reply("Forbidden", 403), "SCAN2345": scan()}


@pytest.fixture
def zotero():
    zotero, ada = Zotero("http://zotero.test"), {"creatorType": "author", "firstName": "Ada", "lastName": "Example"}
    zotero.put("MOONS234", zotero.collections, name="Moons", parentCollection=False)
    for key, title in TITLES.items():
        url = f"http://ada.test/{key}.pdf"
        zotero.put(key, itemType="journalArticle", title=title, creators=[ada], url=url, collections=["MOONS234"])
    return zotero


@pytest.fixture
def user(zotero, tmp_path):
    with Web(zotero.routes | {f"ada.test/{key}.pdf": file for key, file in FILES.items()}) as web:
        yield Commands(tmp_path, web, environment={"PASE_ZOTERO_URL": zotero.url, "PASE_ZOTERO_KEY": KEY})


def kill_before_the_upload_is_registered(user, zotero):
    """With a signal that Scrapy had taken over for the crawl."""
    reached = threading.Event()
    zotero.faults["register"] = [lambda _: (reached.set(), user.web.closing.wait())]
    variables = user.environment | {"http_proxy": f"http://{user.web.address}", "PASE_SOURCES": "none"}
    with subprocess.Popen(
        [user.programs / "pase", "zotero"], cwd=user.root, env=clean_environment() | variables
    ) as run:
        try:
            assert reached.wait(100)
            run.terminate()
            assert run.wait(50) == -signal.SIGTERM
        finally:
            run.kill()


@pytest.mark.slow
def test_a_dry_run_a_copy_by_hand_a_killed_run_and_the_next(user, zotero):
    def run(*flags):
        ran = user.pase("zotero", "moons", "-sDOWNLOAD_DELAY=0", "-sLOG_LEVEL=DEBUG", *flags, code=3)
        assert KEY not in ran.stdout + ran.stderr
        return {line["id"]: line["action"] for line in json_lines(ran.stdout)}

    before, zotero.access["user"]["write"] = copy.deepcopy(zotero.items), False
    assert run("--dry-run") == {"TIDES234": "would_attach", "CLOSED23": "missing", "SCAN2345": "missing"}
    assert set(zotero.steps) == {"key", "read"}
    assert TITLES["CLOSED23"] in (user.root / "pase-data/report.html").read_text(encoding="utf-8")
    (user.root / "rings.pdf").write_bytes(rings := paper(TITLES["CLOSED23"]))
    user.pase("attach", "CLOSED23", "rings.pdf")
    zotero.access["user"]["write"] = True
    kill_before_the_upload_is_registered(user, zotero)
    assert [file for key in TITLES for file in zotero.files_of(key)] == [None]
    assert run() == {"TIDES234": "attached", "CLOSED23": "attached", "SCAN2345": "missing"}
    assert [zotero.files_of(key) for key in TITLES] == [[FILES["TIDES234"]], [rings], []]
    assert zotero.attachments("TIDES234")[0]["url"] == "http://ada.test/TIDES234.pdf"
    assert {key: zotero.items[key] for key in before} == before
    assert user.web.places("ada.test/TIDES") == ["ada.test/TIDES234.pdf"]
    assert not [path for path in user.root.rglob("*") if path.is_file() and KEY.encode() in path.read_bytes()]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ([], "may not write to My Library"),
        ([f"-sPASE_ZOTERO_KEY={KEY}"], "Others can read a command line"),
        (["-sFILES_STORE=ftp://files.test/papers"], "FILES_STORE must be a folder."),
        (["-sPASE_ZOTERO_URL=zotero"], "must be an http or https address"),
    ],
)
def test_what_cannot_work_is_refused_before_the_search(user, zotero, monkeypatch, flags, message):
    zotero.access["user"]["write"] = False
    monkeypatch.setattr("pase_crawler.settings.PASE_ZOTERO_KEY", KEY)
    arguments = ["zotero", f"--dir={user.root}", f"-sPASE_ZOTERO_URL={zotero.url}", *flags]
    ran = CliRunner().invoke(main, arguments, env={"http_proxy": f"http://{user.web.address}", "no_proxy": ""})
    assert ran.exit_code == 2 and message in ran.stderr and KEY not in ran.output and not user.web.places("ada.test")
