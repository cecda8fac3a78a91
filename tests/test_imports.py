"""The commands that people run most start quickly, because they import only what they use."""

import subprocess
import sys

from pase_crawler.library.storage.database import opened
from tests.support.crawling import clean_environment
from tests.support.library import add

LARGE = {
    "scrapy", "twisted", "fastapi", "pydantic", "mcp", "redis", "psycopg", "pypdfium2", "pyarrow",
    "numpy", "pycrfsuite", "onnxruntime", "faiss", "tokenizers", "huggingface_hub",
}  # fmt: skip


def imported_by(*arguments):
    command = [sys.executable, "-X", "importtime", "-m", "pase_crawler", *map(str, arguments)]
    log = subprocess.run(command, capture_output=True, text=True, check=True, env=clean_environment()).stderr
    return {line.rpartition("|")[2].strip().partition(".")[0] for line in log.splitlines()}


def test_help_imports_no_crawler_model_or_database():
    assert imported_by("--help") & (LARGE | {"sqlalchemy", "sqlite3", "click"}) == {"click"}


def test_a_search_imports_only_the_driver_of_its_database(tmp_path):
    with opened(tmp_path, create=True) as database:
        add(database, "Salt", abstract="NaCl")
    assert imported_by("search", "NaCl", f"--dir={tmp_path}") & (LARGE | {"sqlite3"}) == {"sqlite3"}
