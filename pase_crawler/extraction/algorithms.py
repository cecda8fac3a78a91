"""The algorithms: those captioned as such, pseudo-code under another caption, and pseudo-code under none."""

from typing import Any

from pase_crawler.extraction.floats.labels import FloatKind
from pase_crawler.extraction.floats.pseudocode import uncaptioned
from pase_crawler.extraction.floats.statements import may_have_pseudocode, shows_algorithm
from pase_crawler.extraction.floats.survey import result, survey
from pase_crawler.extraction.paper import Paper


def extract(paper: Paper) -> dict[str, Any]:
    found = survey(paper)
    algorithms = [algorithm.as_result() for algorithm in found.of_kind(FloatKind.ALGORITHM)]
    for other in found.of_kind(FloatKind.FIGURE, FloatKind.TABLE):
        if other.box and shows_algorithm(other.text, other.caption.sheet.lines_in(other.box)):
            algorithms.append(other.as_result())
    for sheet in found.sheets:
        if may_have_pseudocode(sheet.lines):
            algorithms += [result(sheet, box) for box in uncaptioned(sheet, found.taken[sheet])]
    return {"algorithms": sorted(algorithms, key=lambda algorithm: algorithm["page"])}
