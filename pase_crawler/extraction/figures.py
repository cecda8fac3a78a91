"""The figures: number, caption, page and box."""

from typing import Any

from pase_crawler.extraction.floats.finding import find_floats
from pase_crawler.extraction.floats.labels import FloatKind
from pase_crawler.extraction.paper import Paper


def extract(paper: Paper) -> dict[str, Any]:
    return {"figures": [figure.as_result(figure.pieces) for figure in find_floats(paper).of_kind(FloatKind.FIGURE)]}
