"""The algorithms: those captioned as such, pseudo-code under another caption, and pseudo-code under none."""

from typing import Any

from pase_crawler.extraction.floats.continued import whole_algorithm
from pase_crawler.extraction.floats.finding import Piece, find_floats, result
from pase_crawler.extraction.floats.geometry import holds
from pase_crawler.extraction.floats.labels import FloatKind
from pase_crawler.extraction.floats.pseudocode import uncaptioned
from pase_crawler.extraction.floats.statements import may_have_pseudocode, shows_algorithm
from pase_crawler.extraction.paper import Paper


def extract(paper: Paper) -> dict[str, Any]:
    found = find_floats(paper)
    taken = {view: list(boxes) for view, boxes in found.taken.items()}
    algorithms = [
        algorithm.as_result(whole_algorithm(algorithm.pieces, found, taken))
        for algorithm in found.of_kind(FloatKind.ALGORITHM)
    ]
    for other in found.of_kind(FloatKind.FIGURE, FloatKind.TABLE):
        if other.box and shows_algorithm(other.text, other.caption.view.lines_in(other.box)):
            algorithms.append(other.as_result(other.pieces))
    for view in found.views:
        if may_have_pseudocode(view.lines):
            for box in uncaptioned(view, taken[view]):
                if not any(holds(other, box) for other in taken[view]):
                    algorithms.append(result(whole_algorithm([Piece(view, box)], found, taken)))
    return {"algorithms": sorted(algorithms, key=lambda algorithm: algorithm["page"])}
