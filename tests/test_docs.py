"""The manual keeps up with the code."""

import re

from pase_crawler.causes import Cause
from pase_crawler.cli import main
from pase_crawler.crawl.list_job import ListJob
from pase_crawler.fleet.worker import WorkerJob
from pase_crawler.sources.registry import BUILT_IN
from tests.support.crawling import ROOT

DOCS = "".join(path.read_text(encoding="utf-8") for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")])


def test_every_setting_argument_command_source_and_code_is_documented():
    code = "".join(path.read_text(encoding="utf-8") for path in ROOT.glob("pase_crawler/**/*.py"))
    names = {*re.findall(r"\bPASE_[A-Z_]*[A-Z]\b", code), *(f"`{name}`" for name in (*Cause, *BUILT_IN))}
    names |= {f"-a {name}=" for name in ListJob.arguments + WorkerJob.arguments} | {
        f"pase {name}" for name in main.commands
    }
    assert not {name for name in names if name not in DOCS}


def test_the_example_source_is_the_one_that_is_tested():
    assert (ROOT / "tests/sources/third_party.py").read_text().partition("\n\n")[2] in DOCS
