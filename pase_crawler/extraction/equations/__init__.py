"""The displayed formulae: number, page, box, text, and the sentences that refer to each."""

from collections.abc import Iterator
from typing import Any

from pase_crawler.extraction.equations.columns import Columns
from pase_crawler.extraction.equations.displays import Equation, equations_on
from pase_crawler.extraction.equations.glyphs import text_of
from pase_crawler.extraction.equations.mentions import mentions_of
from pase_crawler.extraction.equations.numbers import neighbours
from pase_crawler.extraction.floats.finding import find_floats
from pase_crawler.extraction.paper import Paper
from pase_crawler.pdf.model import Box

NEEDS = ("algorithms",)


def extract(paper: Paper) -> dict[str, Any]:
    found = _credible(_without_items(list(_candidates(paper))))
    return {
        "equations": [
            {
                "number": equation.number,
                "page": equation.page + 1,
                "box": [round(edge, 1) for edge in equation.box],
                "text": equation.text,
                "mentions": mentions,
            }
            for equation, mentions in zip(found, mentions_of(found, paper), strict=True)
        ]
    }


def _candidates(paper: Paper) -> Iterator[Equation]:
    floats = find_floats(paper)
    columns = Columns(floats.views)
    algorithms = [piece for one in paper.fields.get("algorithms") or () for piece in (one, *one.get("continued", ()))]
    for view in floats.views:
        code = [Box(*piece["box"]) for piece in algorithms if piece.get("page") == view.index + 1 and piece.get("box")]
        found = equations_on(view, columns, [*floats.taken[view], *code])
        # A long document's pages do not stay open, so the text is read now.
        for equation in sorted(found, key=_place_in_text):
            yield equation._replace(text=text_of(equation.parts, view.page))


def _place_in_text(equation: Equation) -> int:
    return equation.tag.line.start if equation.tag else min(part.start for part in equation.parts)


def _without_items(found: list[Equation]) -> list[Equation]:
    """Drop the items of lists: where equations are numbered at the right, a number at the left marks one."""
    sides = [one.tag.is_left for one in found if one.tag and one.is_sure]
    return found if 2 * sum(sides) > len(sides) else [one for one in found if not (one.tag and one.tag.is_left)]


def _credible(found: list[Equation]) -> list[Equation]:
    """The likely equations. One with a number but no sign of mathematics must continue the others' numbering."""
    sure = {equation.number for equation in found if equation.is_sure and equation.number}
    doubtful = [one for one in found if not one.is_sure and one.number and one.number not in sure]
    reached = set(sure)
    for one in (*doubtful, *reversed(doubtful)):
        if one.number and neighbours(one.number) & reached:
            reached.add(one.number)
    return [one for one in found if one.is_sure or one.number in reached - sure]
