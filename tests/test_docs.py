"""The manual keeps up with the code."""

import re

from pase_crawler.cli import main
from pase_crawler.model.causes import Cause
from pase_crawler.sources.registry import BUILT_IN
from pase_crawler.spiders.base import WORKER_ARGUMENTS
from pase_crawler.spiders.pase import PaseSpider
from pase_crawler.web.app import API_ROUTERS
from tests.support.crawling import ROOT

DOCS = "".join(path.read_text(encoding="utf-8") for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")])


def test_every_setting_argument_command_source_and_code_is_documented():
    code = "".join(path.read_text(encoding="utf-8") for path in ROOT.glob("pase_crawler/**/*.py"))
    names = {*re.findall(r"\bPASE_[A-Z_]*[A-Z]\b", code), *(f"`{name}`" for name in (*Cause, *BUILT_IN))}
    names |= {f"-a {name}=" for name in PaseSpider.arguments + WORKER_ARGUMENTS} | {
        f"pase {name}" for name in main.commands
    }
    assert not {name for name in names if name not in DOCS}


def test_every_flag_and_api_route_is_documented():
    flags = {
        max(option.opts, key=len)
        for command in (*main.commands.values(), *main.commands["curate"].commands.values())
        for option in command.params
        if option.opts[0][0] == "-" and not option.hidden
    }
    routes = {
        re.sub("{.*?}", "ID", route.path, count=1).partition("{")[0]
        for router in API_ROUTERS
        for route in router.routes
    }
    assert not {name for name in flags | routes if name not in DOCS and name not in ("--verify", "--download")}


def test_every_link_leads_to_a_page_and_a_heading():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for name, anchor in re.findall(r"\]\((?!http)([^#)]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
            target = page.parent / (name or page.name)
            assert target.exists(), (page.name, name)
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8")) if anchor else [""]
            assert anchor in [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings], (
                page.name,
                anchor,
            )


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    assert not [page.name for page in ROOT.glob("docs/*.md") if f"(docs/{page.name}) |" not in readme]


def test_the_example_source_is_the_one_that_is_tested():
    assert (ROOT / "tests/sources/third_party.py").read_text().partition("\n\n")[2] in DOCS
