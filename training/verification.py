"""Refit the points of the verifier's signs: `python -m training.verification DATA_FOLDER`.

The folder holds the set `pairs`. The figures printed compare the table of points with a random forest, each fitted
without the repository that a pair comes from. Both work behind the same vetoes.
"""

import argparse
import asyncio
import json
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from rapidfuzz import fuzz
from scipy.optimize import Bounds, LinearConstraint, milp
from sklearn.ensemble import RandomForestClassifier

from pase_crawler.extraction.kind import classify
from pase_crawler.matching.evidence import PROBABLE, SURE, Points, Route, Sign
from pase_crawler.matching.verdict import judge
from pase_crawler.model.causes import Cause
from pase_crawler.model.citation import Citation
from pase_crawler.model.identifiers import find_dois
from pase_crawler.model.names import parse_names
from pase_crawler.model.similarity import squash, title_overlap
from pase_crawler.pdf.model import Document
from pase_crawler.pdf.workers import WorkerPool
from pase_crawler.search.documents import File, open_file

_TABLE = Path(__file__).parents[1] / "pase_crawler" / "trained" / "verification.json"
# A true pair that is not found costs 1, and 1 more if it is not flagged either. A false one that is flagged costs 1.
_COST_OF_WRONG, _COST_OF_REQUIRED = 25, 10_000
# Every pair comes by its own link and has authors, and no false one is a thesis or another issue. So some outcomes
# are laid down.
_MUST_BE_FOUND = (
    "same_title",
    "same_title other_authors identifier",
    "same_title most_authors own_link publishers_other_doi",
    "same_title most_authors own_link one_short_page",
    "nearly_the_title most_authors",
    "nearly_the_title some_authors own_link",
    "nearly_the_title identifier",
    "changed_title most_authors identifier",
    "changed_title most_authors own_link indexed_version",
)
_MUST_NOT_BE_FOUND = (
    "same_title other_authors cited_pages",
    "same_title most_authors own_link cited_pages other_doi",
    "same_title most_authors own_link other_issue",
    "same_title most_authors own_link thesis",
    "same_title most_authors publishers_other_doi",
    "same_title most_authors one_short_page",
    "nearly_the_title",
    "changed_title most_authors own_link cited_pages",
)
_SUPPORTING = (Sign.MOST_AUTHORS, Sign.SOME_AUTHORS, Sign.OWN_LINK, Sign.IDENTIFIER, Sign.CITED_PAGES)


class Pair(NamedTuple):
    citation: Citation
    document: Document
    same: bool
    repository: str
    signs: frozenset[Sign]
    """Empty if a veto refuses the document, or it lacks the title."""
    measures: tuple[float, ...]


Decide = Callable[[Pair], Cause | None]


async def read_pairs(folder: Path) -> list[Pair]:
    rows = [json.loads(line) for line in (folder / "pairs.jsonl").read_bytes().splitlines()]
    with closing(WorkerPool(1, 120)) as workers:
        files = ((name, File.read(folder / name)) for name in sorted({row["file"] for row in rows}))
        openings = {name: await open_file(file, workers) for name, file in files if file}
    documents = {name: opening for name, opening in openings.items() if isinstance(opening, Document)}
    return [_pair(row, documents.get(row["file"], Document((), 0))) for row in rows]


def _pair(row: dict[str, Any], document: Document) -> Pair:
    cited = row["citation"]
    authors, doi = parse_names(cited["authors"]), next(iter(find_dois(cited["doi"] or "")), None)
    citation = Citation(row["id"], cited["title"], authors, cited["year"], cited["venue"], doi, pages=cited["pages"])
    # Under a table by which any sign is proof, the evidence lists them all.
    found: dict[str, Any] = judge(citation, document, Route.CITED, dict.fromkeys(Sign, SURE)).evidence
    signs, measures = frozenset(map(Sign, found.get("points", ()))), _measures(citation, document, found)
    return Pair(citation, document, row["same"], row["source"]["repo"], signs, measures)


def _measures(citation: Citation, document: Document, found: dict[str, Any]) -> tuple[float, ...]:
    """What the forest sees: the signs, and the quantities that a table has to round off."""
    if not found:
        return ()
    return (
        *(sign in found["points"] for sign in Sign),
        fuzz.ratio(squash(citation.title), squash(found["title"])),
        title_overlap(citation.title, found["title"]),
        len(found["authors"]) / max(len(citation.authors[:9]), 1),
        len(citation.authors),
        found["title_page"],
        document.page_count,
        document.page_count / (citation.page_count or document.page_count),
        *classify(document).probabilities.values(),
    )


def fit_points(pairs: Sequence[Pair]) -> Points:
    """The whole numbers that cost least and, among those, are lowest, so that what no pair shows is refused."""
    gains = Counter[tuple[frozenset[Sign], int]]()
    for cases, gain in ((_MUST_BE_FOUND, _COST_OF_REQUIRED), (_MUST_NOT_BE_FOUND, -_COST_OF_REQUIRED)):
        gains.update({(frozenset(map(Sign, case.split())), SURE): gain for case in cases})
    for pair in filter(lambda pair: pair.signs, pairs):
        gains[pair.signs, SURE] += 1 if pair.same else -_COST_OF_WRONG
        gains[pair.signs, PROBABLE if {Sign.CHANGED_TITLE, Sign.OWN_LINK} <= pair.signs else SURE] += 2 * pair.same - 1
    # Beside the points, each set of signs has a variable that is 1 exactly if the set reaches its threshold.
    span, thresholds = SURE * len(Sign), np.array([threshold for _, threshold in gains])
    shown = np.array([[sign in signs for sign in Sign] for signs, _ in gains])
    reaches = LinearConstraint(np.hstack([shown, -span * np.eye(len(gains))]), thresholds - span, thresholds - 1)
    least = [1 if sign in _SUPPORTING else -SURE for sign in Sign]
    best = milp(
        [1 / (2 * span)] * len(Sign) + [-gain for gain in gains.values()],
        integrality=1,
        bounds=Bounds(least + [0] * len(gains), [SURE] * len(Sign) + [1] * len(gains)),
        constraints=reaches,
        options={"mip_rel_gap": 0},
    )
    return {sign: round(points) for sign, points in zip(Sign, best.x, strict=False)}


def table(pairs: Sequence[Pair]) -> Decide:
    points = fit_points(pairs)
    return lambda pair: judge(pair.citation, pair.document, Route.CITED, points).cause


def forest(pairs: Sequence[Pair]) -> Decide:
    """It accepts what scores above every false pair, by the trees that were grown without that pair."""
    weighed = [pair for pair in pairs if pair.signs]
    labels = np.array([pair.same for pair in weighed])
    model = RandomForestClassifier(200, oob_score=True, random_state=0).fit([pair.measures for pair in weighed], labels)
    least = model.oob_decision_function_[~labels, 1].max()

    def decide(pair: Pair) -> Cause | None:
        if not pair.signs:
            return judge(pair.citation, pair.document, Route.CITED).cause
        score = model.predict_proba([pair.measures])[0, 1]
        return None if score > least else Cause.PROBABLE_VERSION if score > 0.5 else Cause.SIBLING

    return decide


def cross_validate(pairs: Sequence[Pair], fit: Callable[[Sequence[Pair]], Decide]) -> dict[str, float]:
    repositories = {pair.repository for pair in pairs}
    models = {name: fit([pair for pair in pairs if pair.repository != name]) for name in repositories}
    return figures(pairs, lambda pair: models[pair.repository](pair))


def figures(pairs: Sequence[Pair], decide: Decide) -> dict[str, float]:
    count, true = Counter((pair.same, decide(pair)) for pair in pairs), sum(pair.same for pair in pairs)
    flagged = {same: count[same, Cause.PROBABLE_VERSION] + count[same, Cause.NO_TEXT] for same in (True, False)}
    return {
        "recall": round(count[True, None] / true, 4),
        "found_or_flagged": round((count[True, None] + flagged[True]) / true, 4),
        "wrong": count[False, None],
        "unverified_wrong": flagged[False],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_folder", type=Path)
    pairs = asyncio.run(read_pairs(parser.parse_args().data_folder / "pairs"))
    for method in (table, forest):
        print(json.dumps({"method": f"{method.__name__}, cross-validated"} | cross_validate(pairs, method)))
    print(json.dumps({"method": "table, fitted to all"} | figures(pairs, table(pairs))))
    _TABLE.write_text(json.dumps(fit_points(pairs), indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
