"""Decide which region of a page belongs to each caption."""

from collections import Counter
from collections.abc import Callable, Sequence

from pase_crawler.extraction.floats.captions import Caption
from pase_crawler.extraction.floats.figure_regions import figure_region
from pase_crawler.extraction.floats.geometry import shared_height, shared_width
from pase_crawler.extraction.floats.labels import FloatKind
from pase_crawler.extraction.floats.pseudocode import algorithm_region
from pase_crawler.extraction.floats.regions import Region, Side, Space
from pase_crawler.extraction.floats.table_regions import table_region
from pase_crawler.pdf.model import Box

SideCounts = Counter[tuple[FloatKind, Side]]
"""How often a paper's floats have clearly been on each side of their captions."""
# Figures come last, as they have no shape of their own and take what is left.
_FINDERS: dict[FloatKind, Callable[[Space, Caption, Side], Region | None]] = {
    FloatKind.ALGORITHM: algorithm_region,
    FloatKind.TABLE: table_region,
    FloatKind.LISTING: algorithm_region,
    FloatKind.FIGURE: figure_region,
}


def place(captions: Sequence[Caption], side_counts: SideCounts) -> dict[Caption, Region]:
    """Each caption's region. The clearest cases go first, because each leaves less room for the others."""
    placed: dict[Caption, Region] = {}
    for kind in _FINDERS:
        waiting = [caption for caption in captions if caption.label.kind is kind]
        while waiting:
            space = Space(waiting[0].view, captions, [region.box for region in placed.values()])
            caption, options = _clearest(space, waiting)
            waiting.remove(caption)
            if options:
                side = max(options, key=lambda side: _preference(space, caption, side, options[side].box, side_counts))
                if len(options) == 1:
                    side_counts[kind, side] += 1
                placed[caption] = options[side]
    return placed


def _clearest(space: Space, captions: Sequence[Caption]) -> tuple[Caption, dict[Side, Region]]:
    tried = []
    for caption in captions:
        options = _options(space, caption)
        tried.append((caption, options))
        if len(options) < 2:
            return caption, options
    return tried[0]


def _options(space: Space, caption: Caption) -> dict[Side, Region]:
    """The regions around the caption that have the most evidence, by their sides."""
    regions = {side: _FINDERS[caption.label.kind](space, caption, side) for side in Side}
    found = {side: one for side, one in regions.items() if one and (one.evidence or side is not Side.BESIDE)}
    most = max((region.evidence for region in found.values()), default=0)
    return {side: region for side, region in found.items() if region.evidence == most}


def _preference(space: Space, caption: Caption, side: Side, box: Box, side_counts: SideCounts) -> float:
    """Score a region. A float is near its caption, on the side that is usual in this paper or in most papers."""
    kind = caption.label.kind
    if side is Side.BESIDE:
        is_level = min(abs(box.top - caption.box.top), abs(box.bottom - caption.box.bottom)) < caption.size
        return 1.5 if is_level and caption.box.width < 0.7 * caption.view.body.width else -5
    distance = -shared_height(box, caption.box) / max(caption.size, 1)
    score = min(side_counts[kind, side], 2) - min(distance, 4) / 2
    if kind is FloatKind.FIGURE:
        return score + (3 if side is Side.ABOVE else 0)
    # A table to one side of its caption starts level with it, not under it.
    score -= 3 if shared_width(box, caption.box) < 0 and caption.box.width > 8 * caption.size else 0
    is_claimed = any(_is_figure_of(box, other) for other in space.captions)
    return score + (0.5 if side is Side.BELOW else 0) - (1 if is_claimed else 0)


def _is_figure_of(box: Box, caption: Caption) -> bool:
    is_under = -2 < caption.box.top - box.bottom < 2 * caption.size and shared_width(caption.box, box) > 0
    return is_under and caption.label.kind is FloatKind.FIGURE
