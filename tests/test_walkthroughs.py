"""The commands and examples in the manual run, and print what it shows."""

import json
import re
import runpy
import shlex
import subprocess
import sys

import pytest

from demo import papers
from demo.__main__ import PORT
from pase_crawler.citations.formats import detection
from pase_crawler.citations.formats.tag_lines import databases
from pase_crawler.cli.records import citation_line
from tests.support import processes
from tests.support.crawling import ROOT, clean_environment
from tests.support.web import Web

pytestmark = pytest.mark.slow
SHOWN_FOLDER, SHOWN_HOME = "/home/ada/pase/pase-demo", f"http://127.0.0.1:{PORT}/"


def blocks(page, language, heading=""):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    section = text.split(f"\n## {heading}\n")[1].split("\n## ")[0] if heading else text
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", section)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """The folder of sample files, the site's address, and an environment in which no other host can be reached."""
    folder = tmp_path_factory.mktemp("pase-demo")
    command = [sys.executable, "-m", "demo", "--site", "--port=0", folder]
    with Web() as web, subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True) as server:
        proxies = dict.fromkeys(("http_proxy", "https_proxy"), f"http://{web.address}") | {"no_proxy": "127.0.0.1"}
        try:
            home = re.search(r"http://\S+", server.stdout.readline())[0]
            yield folder, home, clean_environment() | proxies
        finally:
            server.kill()
        assert not web.seen


def on_a_terminal(command, folder, environment):
    """What is left on the screen, without colours and progress bars."""
    written = processes.run_on_a_terminal(*command, cwd=folder, env=environment)
    lines = (re.sub(r"\x1b\[[\d;?]*[A-Za-z]", "", line).rpartition("\r")[2] for line in written.split("\r\n"))
    return "\n".join(line.rstrip() for line in lines if not re.search(r"━|\[#+\]", line))


def steady(text):
    """Times, ids and the number of requests vary, but a run that needs no request must make none."""
    return re.sub(r"\b(?:in \d+ s|id \d+|[1-9]\d* requests?)\b", "N", text).strip() + "\n"


@pytest.mark.parametrize("page", sorted(path.name for path in ROOT.glob("docs/walkthrough-*.md")))
def test_a_walk_through_prints_what_it_shows(site, page):
    folder, home, environment = site
    steps = "".join(blocks(page, "console")).replace(SHOWN_HOME, home).replace(SHOWN_FOLDER, str(folder))
    assert steps.startswith("$ pase ")
    for step in re.split(r"(?m)^\$ ", steps)[1:]:
        line, shown = step.split("\n", 1)
        command = shlex.split(line)
        command += ["-sDOWNLOAD_DELAY=0"] * (command[1] in ("find", "harvest"))
        printed = steady(on_a_terminal(command, folder, environment))
        pattern = r"(?:.*\n)+".join(map(re.escape, re.split(r"(?m)^\.\.\.\n", steady(shown))))
        assert re.fullmatch(pattern, printed), f"`{line}` printed:\n{printed}"


def test_the_example_format_is_read_as_shown(monkeypatch):
    export, shown = blocks("extending.md", "text", "Adding a citation format")
    [code] = blocks("extending.md", "python", "Adding a citation format")
    monkeypatch.setattr(databases, "DIALECTS", (*databases.DIALECTS, eval(code, vars(databases))))
    parsed = runpy.run_path(detection.__file__)["read_any"](export.encode())
    assert [citation_line(entry.record) for entry in parsed.entries] == shown.splitlines()


def test_the_example_extractor_adds_its_field(tmp_path):
    [code], [command] = (blocks("extending.md", language, "Adding an extractor") for language in ("python", "sh"))
    (tmp_path / "word_count.py").write_text(code)
    (tmp_path / "paper.pdf").write_bytes(papers.MANNERS.pdf())
    result = json.loads(processes.run(*shlex.split(command), cwd=tmp_path, env=clean_environment()).stdout)
    assert result["words"] == len(result["body"].split()) > 100
