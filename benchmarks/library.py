"""Measure the library: what adding a document and a search cost as it grows, or how well titles find real papers.

python -m benchmarks.library [--sizes 3000 30000 | --papers FOLDER]   (the folder holds `pdf` and `truth.jsonl`)
"""

import argparse
import hashlib
import json
import shutil
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from statistics import median
from typing import Any
from unittest.mock import patch

from pybtex.database import parse_string

from benchmarks.generated import Corpus
from pase_crawler.library.adding import documents, mentions, works
from pase_crawler.library.authors import Mention
from pase_crawler.library.claims import Provenance
from pase_crawler.library.ingest import Ingester
from pase_crawler.library.model import SearchQuery
from pase_crawler.library.offers import Offer
from pase_crawler.library.query_syntax import Terms
from pase_crawler.library.reading.export import export
from pase_crawler.library.reading.search import search
from pase_crawler.library.storage import records
from pase_crawler.library.storage.database import Database, open_library
from pase_crawler.library.storage.sqlite import fts5_query
from pase_crawler.model.citation import Citation

_ADDED = 300
_QUERIES = 25
_BARE = "SELECT rowid{} FROM document_text WHERE document_text MATCH ? ORDER BY rank LIMIT 20"
_SNIPPET = ", snippet(document_text, -1, '[', ']', '…', 32)"


def add(database: Database, paper: dict[str, Any]) -> None:
    sha256 = hashlib.sha256(paper["body"].encode()).hexdigest()
    documents.add_document(database, sha256, f"papers/{sha256}.pdf", paper, Provenance())


@contextmanager
def without_models() -> Iterator[None]:
    """For filling only: equal titles are one work, and equal names one person. The rows are as they would be."""

    def same_works(citation: Citation, candidates: Mapping[int, Sequence[Citation]]) -> list[int]:
        return [work for work, members in candidates.items() if members[0].title == citation.title][:1]

    def disambiguate(block: Sequence[Mention]) -> list[int]:
        names = [mention.name for mention in block]
        return list(map(names.index, names))

    with patch.object(works, "same_works", same_works), patch.object(mentions, "disambiguate", disambiguate):
        yield


def fill(folder: Path, corpus: Corpus, count: int) -> None:
    with closing(open_library(folder, create=True)) as database:
        for pragma in ("synchronous = OFF", "cache_size = -1000000", "wal_autocheckpoint = 50000"):
            database.connection.exec_driver_sql(f"PRAGMA {pragma}").close()
        for _ in range(count):
            add(database, corpus.paper())


def seconds(work: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def adding(libraries: list[tuple[Database, Corpus]]) -> list[float]:
    """Mean milliseconds. The libraries take turns, so that the machine's other load falls on all alike."""
    rounds = [[seconds(add, database, corpus.paper()) for database, corpus in libraries] for _ in range(_ADDED + 1)]
    return [1000 * sum(times) / _ADDED for times in zip(*rounds[1:], strict=True)]


def searching(database: Database, queries: list[str]) -> dict[str, float]:
    def bare(text: str, columns: str) -> None:
        database.connection.exec_driver_sql(_BARE.format(columns), (fts5_query(Terms.parse(text)),)).all()

    ways: dict[str, Callable[[str], object]] = {
        "search": lambda text: search(database, SearchQuery(text)),
        "bare": lambda text: bare(text, _SNIPPET),
        "ids_only": lambda text: bare(text, ""),
    }
    times = [[min(seconds(way, text) for _ in range(3)) for way in ways.values()] for text in queries]
    ours, bare_ms, ids_ms = (1000 * sum(column) / len(queries) for column in zip(*times, strict=True))
    return {
        "median_matches": median(search(database, SearchQuery(text)).total for text in queries),
        "search_ms": round(ours, 2),
        "bare_ms": round(bare_ms, 2),
        "ratio": round(ours / bare_ms, 2),
        "ratio_to_ids_only": round(ours / ids_ms, 2),
    }


def measure(small: int, large: int) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as scratch:
        corpus, folders = Corpus(), [Path(scratch, name) for name in ("small", "large")]
        with without_models():
            fill(folders[0], corpus, small)
            early = corpus.copy()
            fill(shutil.copytree(folders[0], folders[1]), corpus, large - small)
        with closing(open_library(folders[0])) as first, closing(open_library(folders[1])) as second:
            before, after = adding([(first, early), (second, corpus)])
            queries = corpus.queries(_QUERIES)
            queries["all"] = [text for texts in queries.values() for text in texts]
            return {
                "add_ms": {small: round(before, 1), large: round(after, 1), "ratio": round(after / before, 2)},
                "search": {name: searching(second, texts) for name, texts in queries.items()},
                "library_mb": round((folders[1] / "library.sqlite").stat().st_size / 1e6),
            }


def titles(papers: Path) -> dict[str, Any]:
    truth = [json.loads(line) for line in (papers / "truth.jsonl").read_bytes().splitlines()]
    with tempfile.TemporaryDirectory() as folder, closing(Ingester(Path(folder))) as ingester:
        offers = [Offer(str(papers / paper["file"])) for paper in truth]
        added = [each.work or 0 for each in ingester.extractor.in_order(ingester.ingest, offers)]
        ids = [work.id for work in records.works(ingester.database, added)]
        exported = parse_string(b"".join(export(ingester.database, dict.fromkeys(ids), "bibtex")).decode(), "bibtex")
        types = {int(key.rpartition("-")[2]): entry for key, entry in exported.entries.items()}
        printed = (records.record(ingester.database, work) for work in dict.fromkeys(ids))
        in_journals = [
            types[work.id].type == "article" and "journal" in types[work.id].fields
            for work in printed
            if work and any(each.claims["extracted"].get("venue_type") == "journal" for each in work.versions)
        ]
        titled = [(paper["title"], work) for paper, work in zip(truth, ids, strict=True) if paper.get("title")]
        first = [
            [hit.id for hit in search(ingester.database, SearchQuery(title), 1).hits] == [work]
            for title, work in titled
        ]
    clusters = [[paper["id"] for paper, work in zip(truth, ids, strict=True) if work == each] for each in set(ids)]
    return {
        "bibtex_types": Counter(entry.type for entry in types.values()),
        "without_year": sum("year" not in entry.fields for entry in types.values()),
        "print_a_journal": len(in_journals),
        "of_them_articles": sum(in_journals),
        "titles": len(first),
        "right_paper_first": round(sum(first) / len(first), 4),
        "with_several_versions": [files for files in clusters if len(files) > 1],
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", nargs=2, type=int, default=(3_000, 30_000))
    parser.add_argument("--papers", type=Path)
    given = parser.parse_args()
    print(json.dumps(titles(given.papers) if given.papers else measure(*given.sizes)))
