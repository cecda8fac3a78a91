"""Find how far pseudo-code reaches, with a caption or without."""

from collections.abc import Iterator, Sequence

from pase_crawler.extraction.floats.captions import Caption
from pase_crawler.extraction.floats.geometry import are_flush, encloses, holds, middle, shared_height, shared_width
from pase_crawler.extraction.floats.page_view import PageView
from pase_crawler.extraction.floats.regions import Region, Side, Space, text_region
from pase_crawler.extraction.floats.statements import code_weight, is_pseudocode, is_step, opens_algorithm, step_numbers
from pase_crawler.pdf.model import Box, Line


def algorithm_region(space: Space, caption: Caption, side: Side) -> Region | None:
    if side is Side.BESIDE:
        return None
    if box := _framed(space, caption, side) or _ruled(space, caption, side):
        return Region(box, 1)
    if side is Side.BELOW and (lines := _listed_under(space, caption)):
        return Region(Box.around(line.box for line in lines), 1)
    region = text_region(space, caption, side)
    return region and Region(region.box, any(map(code_weight, space.view.lines_in(region.box))))


def _framed(space: Space, caption: Caption, side: Side) -> Box | None:
    box, size = caption.box, caption.size
    for frame in space.view.frames:
        if encloses(frame, caption.lines[0]):
            inner = frame._replace(top=box.bottom) if side is Side.BELOW else frame._replace(bottom=box.top)
            is_at_edge = frame.height - inner.height < box.height + 3 * size
        else:
            inner, gap = frame, frame.top - box.bottom if side is Side.BELOW else box.top - frame.bottom
            is_at_edge = -2 < gap < 2 * size and shared_width(frame, box) > 0
        if is_at_edge and inner.height > 2 * size:
            return inner
    return None


def _ruled(space: Space, caption: Caption, side: Side) -> Box | None:
    """The box between the rules. The usual style has one above the caption, one under it and one at the end."""
    box, lane = caption.box, space.lane(caption.box, side, space.occupied).padded(2)
    rules = [rule for rule in space.view.rules if shared_width(rule, box) > 0.8 * box.width]
    near = [rule for rule in rules if shared_height(rule, box) > -1.5 * caption.size]
    ends = [rule for rule in rules if near and are_flush(rule, near[0]) and rule not in near]
    ends = [rule for rule in ends if lane.top < middle(rule) < lane.bottom]
    if not ends:
        return None
    if side is Side.ABOVE:
        is_heading = len(near) > 1 and _listed_under(space, caption)
        return None if is_heading else ends[-1]._replace(bottom=box.top)
    # The inputs may have a rule of their own under them.
    has_ruled_inputs = len(ends) > 1 and is_pseudocode(space.view.lines_in(Box.around(ends[:2])))
    return ends[1 if has_ruled_inputs else 0]._replace(top=box.bottom)


def _listed_under(space: Space, caption: Caption) -> list[Line]:
    """The lines under the caption, until running text sets in."""
    view, box = space.view, caption.box
    lane = space.lane(box._replace(right=max(box.right, box.left + 0.7 * view.body.width)), Side.BELOW, space.occupied)
    found: list[Line] = []
    for line in sorted(view.lines_across(lane), key=middle):
        is_far = line.top - (found[-1].bottom if found else box.bottom) > (view.body.leading + 0.8) * line.size
        if is_far or (found and _is_running_text(view, line) and not view.follows(found[-1], line)):
            break
        found.append(line)
    return found if sum(map(code_weight, found)) >= 1 else []


def _is_running_text(view: PageView, line: Line) -> bool:
    if line not in view.prose or is_step(line):
        return False
    margin = min(other.left for other in view.prose if shared_width(other, line) > 0.5 * (line.right - line.left))
    return line.left < margin + 0.5 * line.size or line.text[:1].isupper()


def further_steps(view: PageView, column: Box, earlier: Sequence[Line], taken: Sequence[Box]) -> Box | None:
    """The lines at the head of a column that go on with an algorithm: by their numbers, or as code without a head."""
    free = [line for line in view.lines_in(column) if not any(holds(box, line) for box in (*taken, *view.margins))]
    lines: list[Line] = []
    for line in sorted(free, key=middle):
        is_far = lines and line.top - lines[-1].bottom > (view.body.leading + 0.8) * line.size
        is_wrapped = lines and view.follows(lines[-1], line) and line.left > lines[-1].left + 0.5 * line.size
        if is_far or (_is_running_text(view, line) and not is_wrapped):
            break
        lines.append(line)
    if not lines or opens_algorithm(lines[0]):
        return None
    before, after = step_numbers(earlier), step_numbers(lines[:3])
    if len(before) > 1:
        goes_on = after[:1] == [before[-1] + 1]
    else:
        goes_on = any(map(code_weight, lines[:3])) and sum(map(code_weight, lines)) >= max(2, 0.2 * len(lines))
    return Box.around(line.box for line in lines) if goes_on else None


def uncaptioned(view: PageView, taken: Sequence[Box]) -> Iterator[Box]:
    free = [line for line in view.lines if not any(holds(box, line) for box in taken)]
    # An algorithm's own frame is the smallest that holds all of it.
    weights = {frame: sum(code_weight(line) for line in free if encloses(frame, line)) for frame in view.frames}
    for frame in sorted(weights, key=lambda frame: (-weights[frame], frame.area)):
        inside = [line for line in free if holds(frame, line)]
        if is_pseudocode(inside):
            free = [line for line in free if not holds(frame, line)]
            yield frame
    for run in _sparse_runs(view, free):
        marked = [index for index, line in enumerate(run) if is_step(line)]
        if marked and is_pseudocode(lines := run[marked[0] : marked[-1] + 1]):
            yield Box.around(line.box for line in lines)


def _sparse_runs(view: PageView, lines: Sequence[Line]) -> Iterator[list[Line]]:
    run: list[Line] = []
    for line in lines:
        is_text = _is_running_text(view, line)
        if is_text or (run and not -3 * line.size < line.top - run[-1].bottom < 2.5 * view.body.size):
            yield run
            run = []
        if not is_text:
            run.append(line)
    yield run
