"""Imports run one way."""

import ast

import pytest

from tests.support.crawling import ROOT

OUTER = ("pase_crawler.cli", "pase_crawler.commands", "pase_crawler.spiders", "pase_crawler.web", "pipelines")
SCRAPY = ("scrapy", "twisted", "pase_crawler.crawl", "pase_crawler.sources", "pase_crawler.configuration")
FORBIDDEN = {
    "crawl": (*OUTER, "pase_crawler.fleet", "pase_crawler.harvest"),
    "fleet": OUTER,
    "harvest": (*OUTER, "pase_crawler.fleet"),
    "sources": (*OUTER, "pase_crawler.crawl"),
} | dict.fromkeys(("citations", "extraction", "library", "matching", "pdf", "reporting"), OUTER + SCRAPY)


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("package", FORBIDDEN)
def test_a_package_uses_nothing_outside_it(package):
    used = {name for path in (ROOT / "pase_crawler" / package).rglob("*.py") for name in imports(path)}
    assert used and not {name for name in used if name.startswith(FORBIDDEN[package])}


@pytest.mark.parametrize("package", ["authors", "duplicates"])
def test_clustering_knows_nothing_of_storage(package):
    used = {name for path in (ROOT / "pase_crawler/library" / package).rglob("*.py") for name in imports(path)}
    assert used and not {name for name in used if name.startswith(("sqlite3", "pase_crawler.library.storage.database"))}
