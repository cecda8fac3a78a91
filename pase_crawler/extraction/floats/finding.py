"""Find all of a paper's floats, once for the extractors that ask."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from pase_crawler.extraction.floats.captions import Caption, find_captions
from pase_crawler.extraction.floats.labels import MENTION, USUAL_SERIES, FloatKind, is_pointer, read_label
from pase_crawler.extraction.floats.page_view import Body, PageView
from pase_crawler.extraction.floats.placement import SideCounts, place
from pase_crawler.extraction.paper import Paper
from pase_crawler.model.similarity import squash
from pase_crawler.pdf.model import Box


class Piece(NamedTuple):
    """What one page or column shows of a float."""

    view: PageView
    box: Box


@dataclass(eq=False)
class Float:
    caption: Caption
    box: Box | None
    """In the coordinates of its page view. None where a manuscript has its captions apart from its figures."""
    evidence: int
    sequels: list["Float"] = field(default_factory=list)
    """Its parts on later pages."""

    @property
    def text(self) -> str:
        texts = (part.caption.text for part in (self, *self.sequels))
        return next((text for text in texts if text and not is_pointer(text)), "")

    @property
    def pieces(self) -> list[Piece]:
        """An algorithm's caption is its heading, so its box takes that in."""
        is_headed = self.caption.label.kind is FloatKind.ALGORITHM
        return [
            Piece(one.caption.view, Box.around((one.box, one.caption.box)) if is_headed else one.box)
            for one in (self, *self.sequels)
            if one.box
        ]

    def as_result(self, pieces: Sequence[Piece]) -> dict[str, Any]:
        found = result(pieces, self.caption.label.number, self.text)
        return found if pieces else found | _place(self.caption.view, None)


@dataclass
class Floats:
    views: list[PageView]
    """One for each page, not turned."""
    floats: list[Float]
    taken: dict[PageView, list[Box]]
    """The boxes of the captions and the floats on each page."""

    def of_kind(self, *kinds: FloatKind) -> list[Float]:
        return [found for found in self.floats if found.caption.label.kind in kinds]


def result(pieces: Sequence[Piece], number: str | None = None, caption: str = "") -> dict[str, Any]:
    """A float's fields in the output. Its page and box are those of its first piece."""
    first, *later = [_place(view, view.with_line_ends(box)) for view, box in pieces] or [{}]
    return {"number": number, "caption": caption or None, **first, "continued": later}


def _place(view: PageView, box: Box | None) -> dict[str, Any]:
    """The page and box, and for a sideways float the degrees by which to turn it clockwise for reading."""
    shown = box and view.on_page(box.within(view.box) or box)
    fields = {"page": view.index + 1, "box": shown and [round(edge, 1) for edge in shown]}
    return fields | ({"rotation": 90 * view.turn % 360} if view.turn else {})


def find_floats(paper: Paper) -> Floats:
    return paper.once(_find_floats)


def _find_floats(paper: Paper) -> Floats:
    side_counts = SideCounts()
    pages = {view: _floats(view, side_counts) for view in _views(paper)}
    taken = {view: [box for one in page for box in (one.caption.box, one.box) if box] for view, page in pages.items()}
    floats = _distinct([found for page in pages.values() for found in page if _is_real(found)])
    return Floats([view for view in pages if not view.turn], floats, taken)


def _views(paper: Paper) -> Iterator[PageView]:
    body = Body.of(paper.layout)
    for index, page in enumerate(paper.document.pages):
        yield PageView(paper, index, body)
        if line := next((line for line in page.lines if line.turned and _may_have_label(line.text)), None):
            first, later = (paper.pdf.page(index).part(at, at + 1) for at in (line.start, line.start + 2))
            yield PageView(paper, index, body, turn=1 if first.top > later.top else -1)


def _may_have_label(turned_text: str) -> bool:
    """PDFium may break a turned line before the label's number, or not at all."""
    return bool(read_label(f"{turned_text} 1") or MENTION.search(turned_text))


def _floats(view: PageView, side_counts: SideCounts) -> list[Float]:
    captions = list(find_captions(view))
    regions = place(captions, side_counts)
    return [Float(caption, *regions.get(caption, (None, 0))) for caption in captions]


def _is_real(found: Float) -> bool:
    """Whether the caption is a float's. With nothing beside it, it may be a sentence or announce a supplement."""
    caption, label = found.caption, found.caption.label
    if found.evidence:
        return True
    if caption.is_plain and not (label.mark and caption.text):
        return bool(found.box) and not label.rest and not label.mark
    has_plain_number = label.number is not None and not label.number.strip("0123456789.-IVX")
    is_in_paper = label.series in USUAL_SERIES and has_plain_number
    return bool(found.box) or (is_in_paper and bool(caption.text))


def _distinct(floats: Sequence[Float]) -> list[Float]:
    """One float for each label, unless the numbering starts again, as in an appendix."""
    groups = defaultdict[tuple[str, str | None], list[Float]](list)
    for found in floats:
        group = groups[found.caption.label.series, found.caption.label.number]
        if group and _continues(group[-1], found):
            group[-1].sequels.append(found)
        else:
            group.append(found)
    kept: set[Float] = set()
    for group in groups.values():
        best = max(group, key=lambda found: (_certainty(found), -len(found.caption.lines)))
        kept.add(best)
        kept.update(
            found
            for found in group
            if _certainty(found) == _certainty(best) and found.box and not found.caption.is_plain
        )
    return [found for found in floats if found in kept]


def _certainty(found: Float) -> tuple[bool, ...]:
    return found.evidence > 0, not found.caption.is_plain, bool(found.box), bool(found.text)


def _continues(first: Float, later: Float) -> bool:
    """Whether the later one is a part of the first. The full caption may come with either part, or with each."""
    pages_on = later.caption.view.index - [first, *first.sequels][-1].caption.view.index
    is_repeated = squash(later.text)[:25] in ("", squash(first.text)[:25]) and bool(first.box)
    is_announced = is_pointer(first.caption.text) and not first.text
    return later.caption.is_continuation or (pages_on <= 1 and (is_repeated or is_announced))
