"""Measure the suggestion of collaborators: how well it foresees later years, or what it costs in a large library.

python -m benchmarks.collaborators [--records FILE.jsonl.gz [--until 2015] | --size 100000 [--postgresql]]

With records, the library holds those up to a year, and the later ones say who went on to write with whom.
"""

import argparse
import gzip
import json
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from statistics import mean, median
from typing import Any

import numpy as np

from benchmarks.generated import Corpus
from benchmarks.postgresql_server import running
from pase_crawler.library.place import Place
from pase_crawler.library.reading.collaborators import collaborators, persons_meant
from pase_crawler.library.storage import schema
from pase_crawler.library.storage.database import Database, opened, snapshot, transaction
from pase_crawler.model.similarity import squash

Record = dict[str, Any]
_GROUP, _QUERIES = 12, 25


def coauthors_in(records: Iterable[Record]) -> dict[str, set[str]]:
    """Each author is among their own."""
    found = defaultdict[str, set[str]](set)
    for record in records:
        for name in record["authors"]:
            found[name].update(record["authors"])
    return dict(found)


def foresight(database: Database, earlier: list[Record], later: list[Record]) -> dict[str, float]:
    """For authors of two or more records, the share of their first-time co-authors who are among ten suggestions."""
    known, papers = coauthors_in(earlier), Counter(name for record in earlier for name in record["authors"])
    ours, baseline = [], []
    for name, beside in coauthors_in(later).items():
        if papers[name] > 1 and (new := (beside & known.keys()) - known[name]):
            suggested = collaborators(database, persons_meant(database, name)[0].id)
            shared = Counter(other for via in sorted(known[name]) for other in sorted(known[via] - known[name]))
            ours.append(len(new & {each.name for each in suggested}) / len(new))
            baseline.append(len(new & {other for other, _ in shared.most_common(10)}) / len(new))
    return {"authors": len(ours), "recall_at_10": round(mean(ours), 3), "common_neighbours": round(mean(baseline), 3)}


def time_split(file: Path, until: int, folder: Path) -> dict[str, float]:
    records = [record for record in map(json.loads, gzip.decompress(file.read_bytes()).splitlines()) if record["year"]]
    earlier, given = [record for record in records if record["year"] <= until], folder / "records.jsonl"
    given.write_text("".join(f"{json.dumps(record)}\n" for record in earlier))
    command = [sys.executable, "-m", "pase_crawler", "ingest", f"--records={given}", f"--dir={folder}"]
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    with opened(folder) as database:
        return foresight(database, earlier, [record for record in records if record["year"] > until])


def fill(database: Database, size: int) -> Counter[int]:
    """Only the rows that suggestions read. Authors write in groups, with guests who follow Zipf's law.

    Every hundredth work is by somebody who writes alone. Returns each person's number of works.
    """
    corpus, pick, rows = Corpus(), np.random.default_rng(1), defaultdict[str, list[Record]](list)
    weights = 1 / (np.arange(size) + 20)
    guests = pick.permutation(size)[pick.choice(size, (size, 2), p=weights / weights.sum())]
    groups = pick.integers(size // _GROUP, size=(size, 1)) * _GROUP + pick.integers(_GROUP, size=(size, 3))
    texts = zip(corpus.texts(pick, size, 9), corpus.texts(pick, size, 150), strict=True)
    for work, (title, abstract) in enumerate(texts, 1):
        people = dict.fromkeys(map(int, (*groups[work - 1], *guests[work - 1]))) if work % 100 else [size + work]
        year, names = 1990 + work % 35, [{"given": "Ada", "family": f"Sample{each}"} for each in people]
        fields = dict.fromkeys(("venue", "doi", "arxiv_id", "pages")) | {"title": title, "authors": names, "year": year}
        rows["works"].append({"id": work, "kind": "paper", "year": year, "title_key": squash(title), "fields": fields})
        rows["documents"].append({"id": work, "work": work})
        file = {"document": work, "sha256": str(work), "location": "", "kind": "paper", "page_count": 0, "added": ""}
        rows["files"].append(file | {"claims": {}, "finds": [], "details": {"abstract": abstract}})
        for position, (person, name) in enumerate(zip(people, names, strict=True)):
            keys = {"block": name["family"], "family_key": squash(name["family"]), "given_key": "ada"}
            mention = {"name": name, "title": title, "coauthors": names}
            rows["mentions"].append(
                {"work": work, "position": position, "person": person + 1, "mention": mention} | keys
            )
    papers = Counter(row["person"] for row in rows["mentions"])
    rows["persons"] = [{"id": person, "given": "Ada", "family": f"Sample{person - 1}"} for person in papers]
    with transaction(database):
        for table, values in rows.items():
            database.run(schema.metadata.tables[table].insert(), values)
        database.backend.reset_sequences(database.connection)
    return papers


def speed(place: Place, size: int) -> dict[str, Any]:
    def milliseconds(person: int) -> float:
        start = time.perf_counter()
        with snapshot(database):
            if len(collaborators(database, person)) < 10:
                raise SystemExit(f"Person {person} got fewer than ten suggestions.")
        return 1000 * (time.perf_counter() - start)

    with opened(place, create=True) as database:
        papers = fill(database, size)
        kinds = {
            "any author": sorted(papers)[: size : size // _QUERIES],
            "most papers": [person for person, _ in papers.most_common(_QUERIES)],
            "no co-authors": sorted(papers)[-_QUERIES:],
        }
        # Other load only ever adds to a time.
        return {
            kind: {
                "median_papers": median(map(papers.__getitem__, people)),
                "median_ms": round(median(min(milliseconds(person) for _ in range(3)) for person in people)),
            }
            for kind, people in kinds.items()
        }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=Path)
    parser.add_argument("--until", type=int, default=2015)
    parser.add_argument("--size", type=int, default=100_000)
    parser.add_argument("--postgresql", action="store_true")
    given = parser.parse_args()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        url = stack.enter_context(running()).new_url() if given.postgresql else ""
        result = (
            time_split(given.records, given.until, folder) if given.records else speed(Place(folder, url), given.size)
        )
    print(json.dumps(result))
