"""Measure a library in PostgreSQL: what adding a document and a search cost as it grows, or what four writers leave.

python -m benchmarks.postgresql [--sizes 50000 500000 | --papers FOLDER]
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from contextlib import closing
from itertools import islice
from pathlib import Path
from statistics import median
from string import ascii_lowercase
from typing import Any

import numpy as np

from benchmarks.generated import Corpus
from benchmarks.library import add, adding, seconds, without_models
from benchmarks.postgresql_server import running
from pase_crawler.library.model import SearchQuery
from pase_crawler.library.place import Place
from pase_crawler.library.reading.search import search
from pase_crawler.library.storage import records
from pase_crawler.library.storage.database import Database, open_library, snapshot
from pase_crawler.model.similarity import squash
from pase_crawler.terminal import say

_SEED_DOCUMENTS = 1000
_QUERIES = 25
_STEP = 10**6
"""Between the ids of two copies of a row."""
_WORDS = {"title": 8, "abstract": 40, "body": 260}
_SERVER = (
    "shared_buffers=2GB",
    "maintenance_work_mem=2GB",
    "max_wal_size=8GB",
    "wal_level=minimal",
    "max_wal_senders=0",
)
# Each table's columns in copy number `n` of the first documents' rows.
_COPIED = {
    "works": "id + o, document + o, kind, year, cited_by, changed, title_key || n, fields, origins, withdrawn, letters",
    "keys": "hash # (n * 2654435761), work + o",
    "documents": "id + o, work + o",
    "files": "document + o, sha256 || n, location, kind, page_count, simhash, added, claims, finds, details",
    "parts": "id + o, document + o, kind, number, fields",
    "part_text": "rowid + o, caption, body, words, stretches",
    "refs": "id + o, document + o, work + o, fields",
    "links": "cited + o, citing + o",
    "persons": "id + o, given, family, successor",
    "mentions": "rowid + o, work + o, position, person + o, block, family_key, given_key, mention, label",
    "surnames": "key, work + o, position",
}
_TEXTS = """INSERT INTO document_text SELECT id, new.title, authors, new.abstract, new.body,
    setweight(to_tsvector('pase', new.title), 'A') || setweight(to_tsvector('pase', authors), 'B')
    || setweight(to_tsvector('pase', new.abstract), 'C') || to_tsvector('pase', new.body), '{}'
    FROM unnest(%(id)s::bigint[], %(title)s::text[], %(abstract)s::text[], %(body)s::text[])
    AS new (id, title, abstract, body)
    JOIN (SELECT rowid, authors FROM document_text WHERE rowid < %(step)s) AS first ON rowid = id %% %(step)s"""


def fill(database: Database, size: int) -> tuple[Corpus, list[str]]:
    """The first documents are added one by one. The others are copies of their rows, each with a new title and text.

    Returns the corpus, and some of those titles.
    """
    corpus, sql = Corpus(), database.connection.exec_driver_sql
    sql("SET synchronous_commit = off")
    with without_models():
        for _ in range(_SEED_DOCUMENTS):
            add(database, corpus.paper())
    say(f"Copying the first documents up to {size:,}.")
    # Building an index is far quicker than adding to it.
    indexes = sql(
        "SELECT indexname, indexdef FROM pg_indexes WHERE schemaname = 'public' AND indexdef !~ 'UNIQUE'"
    ).all()
    sql(f"DROP INDEX {', '.join(name for name, _ in indexes)}")
    copies = (
        f"(SELECT n, n * {_STEP} AS o FROM generate_series(1::bigint, {size // _SEED_DOCUMENTS - 1}) AS n) AS copies"
    )
    for table, columns in _COPIED.items():
        sql(f"INSERT INTO {table} SELECT {columns} FROM {copies}, {table} ORDER BY 1")
    say("Adding their texts.")
    pick, titles = np.random.default_rng(1), []
    for copy in range(1, size // _SEED_DOCUMENTS):
        ids = [copy * _STEP + number for number in range(1, _SEED_DOCUMENTS + 1)]
        texts = {name: corpus.texts(pick, _SEED_DOCUMENTS, length) for name, length in _WORDS.items()}
        sql(_TEXTS, texts | {"id": ids, "step": _STEP})
        titles.append(texts["title"][0])
        sql(
            "UPDATE works SET title_key = %s WHERE id = (SELECT work FROM documents WHERE id = %s)",
            (squash(titles[-1]), ids[0]),
        )
    say("Building the indexes.")
    for _, definition in indexes:
        sql(definition)
    database.backend.reset_sequences(database.connection)
    for statement in ("VACUUM", "CHECKPOINT", "RESET synchronous_commit"):
        sql(statement)
    return corpus, titles[:_QUERIES]


def searching(libraries: list[Database], queries: list[str]) -> dict[str, Any]:
    """Mean milliseconds, each the best of three. The libraries take turns."""

    def total(database: Database, text: str) -> int:
        with snapshot(database):
            return search(database, SearchQuery(text)).total

    times = [[min(seconds(total, each, text) for _ in range(3)) for each in libraries] for text in queries]
    small, large = (1000 * sum(column) / len(queries) for column in zip(*times, strict=True))
    matches = [median(total(each, text) for text in queries) for each in libraries]
    return {"median_matches": matches, "ms": [round(small, 1), round(large, 1)], "ratio": round(large / small, 2)}


def planted(libraries: list[Database], corpus: Corpus) -> list[str]:
    """Words that 20 documents of each library have, whatever its size."""
    words = [f"planted{letter}x" for letter in ascii_lowercase[:_QUERIES]]
    for number in range(100):
        paper = corpus.paper()
        paper["body"] += " " + " ".join(words[number % 5 :: 5])
        for database in libraries:
            add(database, paper)
    return words


def measure(sizes: tuple[int, int]) -> dict[str, Any]:
    with running(_SERVER) as server, tempfile.TemporaryDirectory() as folder:
        places = [Place(Path(folder), server.new_url()) for _ in sizes]
        with (
            closing(open_library(places[0], create=True)) as small,
            closing(open_library(places[1], create=True)) as large,
        ):
            (corpus, titles), _ = fill(small, sizes[0]), fill(large, sizes[1])
            queries = corpus.queries(_QUERIES) | {"title": titles}
            before, after = adding([(small, corpus.copy()), (large, corpus.copy())])
            queries["word in 20 papers"] = planted([small, large], corpus)
            size = large.connection.exec_driver_sql("SELECT pg_database_size(current_database())").scalar_one()
            return {
                "add": {"ms": [round(before, 1), round(after, 1)], "ratio": round(after / before, 2)},
                "search": {name: searching([small, large], texts) for name, texts in queries.items()},
                "database_mb": round(size / 1e6),
            }


def writers(papers: Path) -> dict[str, Any]:
    """Each of four processes is given a quarter of the papers. One is killed halfway, and is started again."""
    files = sorted(papers.glob("*.pdf"))
    with running(()) as server, tempfile.TemporaryDirectory() as folder:

        def start(url: str, paths: list[Path]) -> subprocess.Popen[bytes]:
            command = [
                sys.executable,
                "-m",
                "pase_crawler",
                "ingest",
                "--workers=1",
                f"--dir={folder}",
                *map(str, paths),
            ]
            return subprocess.Popen(command, env=os.environ | {"PASE_LIBRARY_URL": url}, stdout=subprocess.PIPE)

        alone, together = server.new_url(), server.new_url()
        killed, *others = [start(together, files[at::4]) for at in range(4)]
        list(islice(killed.stdout or (), len(files) // 8))
        killed.kill()
        for run in (killed, *others, start(together, files[::4]), start(alone, files)):
            run.communicate()
        one, four = (_works(Place(Path(folder), url)) for url in (alone, together))
    return {
        name: {"one": one[name].total(), "four": four[name].total(), "same": (one[name] & four[name]).total()}
        for name in one
    }


def _works(place: Place) -> dict[str, Counter[object]]:
    """A held work is known by its files and fields, and any work's citations by the references that lead to it."""
    with closing(open_library(place)) as database:
        found = [
            each for work in records.work_ids(database, held_only=True) if (each := records.record(database, work))
        ]
        citing = defaultdict[int | None, set[object]](set)
        for version in (version for work in found for version in work.versions):
            for at, reference in enumerate(records.references(database, version.id)):
                citing[reference.work].add((version.sha256, at))
    citing.pop(None, None)
    return {
        "documents": Counter(version.sha256 for work in found for version in work.versions),
        "held_works": Counter(
            (frozenset(each.sha256 for each in work.versions), work.title, work.cited_by) for work in found
        ),
        "cited_works": Counter(map(frozenset, citing.values())),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", nargs=2, type=int, default=(50_000, 500_000))
    parser.add_argument("--papers", type=Path)
    given = parser.parse_args()
    print(json.dumps(writers(given.papers) if given.papers else measure(given.sizes)))
