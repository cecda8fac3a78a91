"""Measure what a hybrid search of a large library costs, beside a keyword search and the query's embedding.

python -m benchmarks.semantic [--size 100000] [--postgresql]
"""

import argparse
import json
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.generated import Corpus
from benchmarks.library import add, seconds
from benchmarks.postgresql_server import running
from pase_crawler.library.model import SearchQuery
from pase_crawler.library.place import Place
from pase_crawler.library.reading.search import search
from pase_crawler.library.semantic import DEFAULT_MODEL
from pase_crawler.library.semantic.embedder import SPREAD, Embedder, load
from pase_crawler.library.storage import schema
from pase_crawler.library.storage.database import Database, opened, snapshot, transaction
from pase_crawler.model.similarity import squash
from pase_crawler.terminal import say

_AT_ONCE, _QUERIES = 1000, 25
_WORDS = {"title": 8, "abstract": 40, "body": 260}


def fill(database: Database, corpus: Corpus, embedder: Embedder, size: int) -> list[str]:
    """With copies of one document's rows, each with its own texts and a random vector. Returns some titles.

    The index compares a query with every vector, so its time does not depend on what they are.
    """
    add(database, corpus.paper() | {"references": []})
    work, file = (database.rows(table.select())[0] for table in (schema.works, schema.files))
    pick, length, titles = np.random.default_rng(1), len(embedder.embed("")), []
    for first in range(2, size + 1, _AT_ONCE):
        ids = range(first, min(first + _AT_ONCE, size + 1))
        texts = {name: corpus.texts(pick, len(ids), words) for name, words in _WORDS.items()}
        rows = [{"rowid": n, "authors": ""} | {name: texts[name][n - first] for name in texts} for n in ids]
        numbers = pick.normal(0, SPREAD, (len(ids), length)).clip(-127, 127).astype(np.int8)
        works = [{"id": n, "document": n, "title_key": squash(texts["title"][n - first])} for n in ids]
        vectors = [{"document": n, "model": embedder.model, "vector": numbers[n - first].tobytes()} for n in ids]
        with transaction(database):
            database.run(schema.works.insert(), [{**work, **own} for own in works])
            database.run(schema.documents.insert(), [{"id": n, "work": n} for n in ids])
            database.run(schema.files.insert(), [{**file, "document": n, "sha256": str(n)} for n in ids])
            database.run(schema.vectors.insert(), vectors)
            database.backend.add_texts(database.connection, schema.document_text, rows)
        titles.append(texts["title"][0])
    with transaction(database):
        database.backend.reset_sequences(database.connection)
    return titles[:_QUERIES]


def searching(database: Database, embedder: Embedder, queries: list[str]) -> dict[str, float]:
    ways: dict[str, Callable[[str], object]] = {
        "keyword_ms": lambda text: search(database, SearchQuery(text)),
        "embedding_ms": embedder.embed,
        "hybrid_ms": lambda text: search(database, SearchQuery(text, mode="hybrid")),
    }
    with snapshot(database):
        times = [[min(seconds(way, text) for _ in range(3)) for way in ways.values()] for text in queries]
    keyword, embedding, hybrid = means = [1000 * sum(each) / len(queries) for each in zip(*times, strict=True)]
    rounded = {name: round(mean, 1) for name, mean in zip(ways, means, strict=True)}
    return rounded | {"ratio": round((hybrid - embedding) / keyword, 2)}


def measure(size: int, on_postgresql: bool) -> dict[str, Any]:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        url = stack.enter_context(running()).new_url() if on_postgresql else ""
        database = stack.enter_context(opened(Place(folder, url), create=True))
        corpus, embedder = Corpus(), load(DEFAULT_MODEL, on_download=lambda: say("Downloading the model."))
        titles = fill(database, corpus, embedder, size)
        queries = corpus.word_queries(_QUERIES) | {"title": titles}
        # The commonest made-up words stand for "the" and "of", which a search leaves out.
        queries["sentence"] = [f"the {' '.join(queries['two words'][at : at + 4])}" for at in range(_QUERIES - 3)]
        first = seconds(search, database, SearchQuery(titles[0], mode="hybrid"))
        found = {name: searching(database, embedder, texts) for name, texts in queries.items()}
        return {"works": size, "first_search_seconds": round(first, 2)} | found


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=100_000)
    parser.add_argument("--postgresql", action="store_true")
    given = parser.parse_args()
    print(json.dumps(measure(given.size, given.postgresql)))
