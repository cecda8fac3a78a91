"""Run the installed commands as a user does, in a folder of their own, on the demo's site."""

import json
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

from tests.support import processes
from tests.support.crawling import clean_environment
from tests.support.web import Web

HOME = "http://ada.test/"


def json_lines(text):
    return [json.loads(line) for line in text.splitlines()]


@dataclass
class Commands:
    """Runs `pase` and `scrapy` in the folder `root`, with every address led to `web`."""

    root: Path
    web: Web
    programs: Path = Path(sys.executable).parent
    environment: dict = field(default_factory=dict)

    def pase(self, *arguments, code=0):
        return self.run("pase", *arguments, code=code)

    def harvest(self, folder):
        self.run("scrapy", "crawl", "harvest", f"-aseeds={HOME}", f"-sPASE_DIR={folder}", "-sDOWNLOAD_DELAY=0")
        return self.read(f"{folder}/harvest.jsonl")

    def find(self, file, folder, *flags, code=3):
        arguments = (file, f"--dir={folder}", f"--seed={HOME}", "-sDOWNLOAD_DELAY=0", *flags)
        return json_lines(self.pase("find", *arguments, code=code).stdout)

    def read(self, name):
        return json_lines((self.root / name).read_text(encoding="utf-8"))

    def run(self, program, *arguments, code=0):
        """With `code=None`, any exit code will do."""
        variables = dict.fromkeys(("http_proxy", "https_proxy"), f"http://{self.web.address}")
        variables |= {"PASE_SOURCES": "none", "SCRAPY_SETTINGS_MODULE": "pase_crawler.settings"}
        options = {"cwd": self.root, "env": clean_environment() | variables | self.environment}
        if self.programs == Commands.programs:
            run = processes.run(program, *arguments, **options)
        else:
            command = [self.programs / program, *arguments]
            run = subprocess.run(command, capture_output=True, text=True, timeout=120, **options)
        assert code in (run.returncode, None) and "Traceback" not in run.stderr, (arguments, run.returncode, run.stderr)
        return run
