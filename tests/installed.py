"""Install PaSE into a fresh environment outside the checkout, and use it there.

python -m tests.installed wheel|git   (git installs the last commit)
"""

import json
import re
import shutil
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

from demo import papers
from demo.__main__ import sample_site
from tests.support.crawling import ROOT, clean_environment
from tests.support.library import Client

PIP = ("-m", "pip", "--quiet", "--disable-pip-version-check")


def wheel(scratch):
    """From a copy, as a build folder left in the checkout could supply files that the wheel would lack."""
    source = shutil.copytree(
        ROOT, scratch / "source", ignore=shutil.ignore_patterns(".*", "build", "*.egg-info", "pase-d*")
    )
    subprocess.run([sys.executable, *PIP, "wheel", "--no-deps", "--wheel-dir", scratch, source], check=True)
    shutil.rmtree(source)
    return next(scratch.glob("*.whl"))


def use(command, folder):
    variables = {"PYTHONPATH": "", "no_proxy": "127.0.0.1", "PASE_CONFIG": str(folder / "config.toml")}
    options = {"cwd": folder, "text": True, "env": clean_environment() | variables}

    def pase(*arguments):
        return json.loads(subprocess.check_output([command, *arguments], timeout=120, **options))

    with sample_site() as (home, _):
        result = pase(
            "find", papers.CRAWLING.title, f"--seed={home}", "--sources=none", "--ingest", "-sDOWNLOAD_DELAY=0"
        )
    assert result["status"] == "found" and papers.CRAWLING.title in (folder / "pase-data/report.html").read_text()
    extracted = pase("extract", result["file"])
    assert (extracted["kind"], extracted["references"][0]["year"], extracted["failed"]) == ("paper", 2016, {})
    (folder / "second.pdf").write_bytes(papers.PROOF.pdf())
    assert pase("ingest", "second.pdf")["action"] == "added"
    with subprocess.Popen([command, "serve", "--port=0"], stderr=subprocess.PIPE, **options) as server:
        try:
            client = Client(re.search(r"(http://\S+)/", server.stderr.readline())[1])
            assert papers.PROOF.title in client.get("/papers/1").text
            assert all(client.get(path).ok for path in ("/static/style.css", "/static/live.js", "/parts/1.png"))
        finally:
            server.terminate()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        requirement = {"wheel": wheel, "git": lambda _: f"git+{ROOT.as_uri()}"}[sys.argv[1]](scratch)
        venv.create(scratch / "environment", with_pip=True)
        subprocess.run([scratch / "environment/bin/python", *PIP, "install", "--no-compile", requirement], check=True)
        use(scratch / "environment/bin/pase", scratch)
    print(f"Installed by {sys.argv[1]}: pase find, extract, ingest and serve work.")
