"""Install PaSE into a fresh environment outside the checkout, and use it there.

python -m tests.installed wheel|git [EXTRA ...]   (git installs the last commit; each extra is added alone)
"""

import json
import re
import shutil
import subprocess
import sys
import tempfile
import venv
from contextlib import contextmanager
from pathlib import Path

from benchmarks import postgresql_server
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


class Installation:
    def __init__(self, folder):
        self.folder, self.scripts = folder, folder / "environment/bin"
        venv.create(folder / "environment", with_pip=True)

    def pip(self, *arguments):
        return subprocess.check_output([self.scripts / "python", *PIP, *arguments], text=True)

    def options(self, **variables):
        own = {"PYTHONPATH": "", "no_proxy": "127.0.0.1", "PASE_CONFIG": str(self.folder / "config.toml")}
        environment = clean_environment() | own | {"PASE_EMBEDDING_MODEL": ""} | variables
        return {"cwd": self.folder, "text": True, "env": environment}

    def pase(self, *arguments, **variables):
        """The first line that it prints."""
        printed = subprocess.check_output([self.scripts / "pase", *arguments], timeout=300, **self.options(**variables))
        return printed and json.loads(printed.splitlines()[0])

    def refuses(self, *arguments, **variables):
        done = subprocess.run([self.scripts / "pase", *arguments], capture_output=True, **self.options(**variables))
        assert done.returncode == 2 and done.stderr.count("\n") == 1 and "`pip install " in done.stderr, done.stderr

    @contextmanager
    def with_extra(self, requirement, extra):
        before = set(self.pip("freeze").splitlines())
        self.pip("install", "--no-compile", f"pase[{extra}] @ {requirement}")
        yield
        added = set(self.pip("freeze").splitlines()) - before
        self.pip("uninstall", "--yes", *added)


def use(installed):
    pase, folder = installed.pase, installed.folder
    with sample_site() as (home, _):
        result = pase(
            "find", papers.CRAWLING.title, f"--seed={home}", "--sources=none", "--ingest", "-sDOWNLOAD_DELAY=0"
        )
    assert result["status"] == "found" and papers.CRAWLING.title in (folder / "pase-data/report.html").read_text()
    extracted = pase("extract", result["file"])
    assert (extracted["kind"], extracted["references"][0]["year"], extracted["failed"]) == ("paper", 2016, {})
    (folder / "second.pdf").write_bytes(papers.PROOF.pdf())
    assert pase("ingest", "second.pdf")["action"] == "added"
    (folder / "line.txt").write_text("It dissolves in ethanol.")
    assert pase("chemicals", "line.txt")["spans"] == [[16, 23, "chemical"]]
    command = [installed.scripts / "pase", "serve", "--port=0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, **installed.options()) as server:
        try:
            client = Client(re.search(r"(http://\S+)/", server.stderr.readline())[1])
            assert papers.PROOF.title in client.get("/papers/1").text
            assert all(client.get(path).ok for path in ("/static/style.css", "/static/live.js", "/parts/1.png"))
        finally:
            server.terminate()
    installed.refuses("search", "robots", "--mode=hybrid")
    installed.refuses("export", "-o", "corpus.parquet")
    installed.refuses("search", PASE_LIBRARY_URL="postgresql://127.0.0.1/papers")
    installed.refuses("find", "A Title", "--sources=none", "-sFILES_STORE=s3://papers/")


def use_semantic(installed):
    installed.pase("ingest")
    assert installed.pase("search", "a spider for one topic", "--mode=semantic")["title"] == papers.CRAWLING.title


def use_parquet(installed):
    installed.pase("export", "-o", "corpus.parquet")
    assert (installed.folder / "corpus.parquet").read_bytes().startswith(b"PAR1")


def use_postgresql(installed):
    with postgresql_server.running() as server:
        library = {"PASE_LIBRARY_URL": server.new_url(), "PASE_DIR": "on-postgresql"}
        assert installed.pase("ingest", "second.pdf", **library)["action"] == "added"
        assert installed.pase("search", papers.PROOF.title, **library)["title"] == papers.PROOF.title


def use_s3(installed):
    import boto3
    from moto.server import ThreadedMotoServer

    (server := ThreadedMotoServer("127.0.0.1", 0, verbose=False)).start()
    address = "http://{}:{}".format(*server.get_host_and_port())
    keys = {"AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": "test", "AWS_ENDPOINT_URL": address}
    own = {"endpoint_url": address, "aws_access_key_id": "test", "aws_secret_access_key": "test"}
    bucket = boto3.resource("s3", "us-east-1", **own).create_bucket(Bucket="papers")
    flags = [
        f"-s{name}={value}" for name, value in (keys | {"FILES_STORE": "s3://papers/", "DOWNLOAD_DELAY": 0}).items()
    ]
    with sample_site() as (home, _):
        search = (papers.CRAWLING.title, f"--seed={home}", "--sources=none", "--dir=in-a-bucket")
        installed.pase("find", *search, *flags, AWS_EC2_METADATA_DISABLED="true")
    assert [each.key.endswith(".pdf") for each in bucket.objects.all()] == [True]
    server.stop()


def use_training(installed):
    """The scripts are in the checkout, and not in the wheel."""
    options = installed.options(PYTHONPATH=str(ROOT))
    subprocess.run(
        [installed.scripts / "python", "-c", "import training.authors, training.duplicates"], check=True, **options
    )


EXTRAS = {
    "semantic": use_semantic,
    "parquet": use_parquet,
    "postgresql": use_postgresql,
    "s3": use_s3,
    "training": use_training,
}

if __name__ == "__main__":
    source, *extras = sys.argv[1:]
    with tempfile.TemporaryDirectory() as name:
        requirement = wheel(Path(name)).as_uri() if source == "wheel" else f"git+file://localhost{ROOT}"
        installed = Installation(Path(name))
        installed.pip("install", "--no-compile", requirement)
        use(installed)
        print(f"Installed by {source}: the commands work, and each that needs an extra says how to install it.")
        for extra in EXTRAS if extras == ["all"] else extras:
            with installed.with_extra(requirement, extra):
                EXTRAS[extra](installed)
            print(f"The extra {extra} works.")
