"""Put a page's lines into the order in which people read them, whatever order they were drawn in."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from pase_crawler.pdf.model import Box, Line, PdfPage
from pase_crawler.pdf.page import OpenPage

_MIN_GUTTER = 5
_MIN_COLUMN_WIDTH = 70
_SAMPLED_LINES = 7


@dataclass(slots=True)
class _Block:
    """Lines that were drawn one under the other."""

    lines: list[Line]
    box: Box


def in_reading_order(lines: Sequence[Line]) -> list[Line]:
    return [line for block in _ordered(_blocks(lines)) for line in block.lines]


def whole_rows(lines: Sequence[Line]) -> list[Line]:
    """Join the parts into which PDFium breaks a row at a raised or lowered character."""
    rows: list[Line] = []
    for line in lines:
        if rows and _goes_on(rows[-1], line):
            last = rows.pop()
            space = " " if line.left - last.right > 0.15 * max(line.size, last.size) else ""
            main = max(last, line, key=lambda part: len(part.text))
            text, box = last.text + space + line.text, last.box.joined(line)
            line = Line(text, main.size, main.bold, *box, main.font, main.turned, last.start, line.end)
        rows.append(line)
    return rows


def _goes_on(last: Line, line: Line) -> bool:
    if line.top > last.bottom:
        return False
    size = max(line.size, last.size)
    overlap = min(last.bottom, line.bottom) - max(last.top, line.top)
    is_level = overlap > 0.3 * min(last.bottom - last.top, line.bottom - line.top)
    # A drop capital is level with several rows, and belongs to the first.
    return is_level and -size < line.left - last.right < 0.9 * size and not (line.turned or last.turned)


def split_at_gutter(page: PdfPage, open_page: Callable[[], OpenPage]) -> list[Line]:
    """Part the columns of a page that was drawn row by row, where PDFium has read across the gutter."""
    wide = [line for line in page.lines if line.right - line.left > 0.6 * page.width and len(line.text) > 60]
    gutter = _shared_gap(wide[len(wide) // 3 :], page.width, open_page) if len(wide) >= 6 else None
    if gutter is None:
        return list(page.lines)
    return [part for line in page.lines for part in _cut(line, gutter, open_page())]


def _shared_gap(lines: list[Line], width: float, open_page: Callable[[], OpenPage]) -> float | None:
    """Where most of the lines start again after their only wide gap. A table's rows have more gaps."""
    sample, restarts = lines[:: max(len(lines) // _SAMPLED_LINES, 1)], list[float]()
    for tried, line in enumerate(sample):
        if tried - len(restarts) > len(sample) // 3:
            return None
        gaps = [right.left for left, right in pairwise(open_page().pieces(line)) if right.left - left.right > line.size]
        if len(gaps) == 1 and 0.4 * width < gaps[0] < 0.62 * width:
            restarts.append(gaps[0])
    return min(restarts) - 2 if len(restarts) > len(sample) // 2 else None


def _cut(line: Line, gutter: float, page: OpenPage) -> list[Line]:
    for left, right in pairwise(page.words(line) if line.left < gutter < line.right else ()):
        if left.right < gutter <= right.left + 2 and right.left - left.right > 0.8 * line.size:
            return [page.part(line.start, left.end), page.part(right.start, line.end)]
    return [line]


def _blocks(lines: Sequence[Line]) -> list[_Block]:
    blocks: list[_Block] = []
    for line in lines:
        if blocks and _is_next_in(blocks[-1], line):
            blocks[-1].lines.append(line)
            blocks[-1].box = blocks[-1].box.joined(line)
        else:
            blocks.append(_Block([line], line.box))
    return blocks


def _is_next_in(block: _Block, line: Line) -> bool:
    last = block.lines[-1]
    is_under = line.left < block.box.right and line.right > block.box.left
    return is_under and -line.size < line.top - last.top and line.top - last.bottom < 0.6 * line.size


def _ordered(blocks: list[_Block]) -> list[_Block]:
    """Cut into columns where possible, and else into bands that can be."""
    if len(blocks) < 2:
        return blocks
    if ordered := _by_columns(blocks):
        return ordered
    bands: list[list[_Block]] = []
    strips = _split(blocks, lambda box: (box.top + 1, box.bottom - 1), 0)
    for strip, following in zip(strips, [*strips[1:], []], strict=False):
        if bands and _share_gutter(bands[-1], strip) and not _heads_wide_text(strip, bands[-1], following):
            bands[-1] += strip
        else:
            bands.append(strip)
    if len(bands) == 1:
        return blocks
    return [block for band in bands for block in _by_columns(band) or band]


def _by_columns(blocks: list[_Block]) -> list[_Block]:
    """The blocks column by column. Empty if they do not form columns."""
    return [block for column in _columns(blocks) for block in _ordered(column)]


def _share_gutter(band: list[_Block], strip: list[_Block]) -> bool:
    """A band starts where two blocks first stand side by side, so a centred heading above it stays above it."""
    has_gutter = (len(band) > 1 and len(_side_by_side(band)) > 1) or bool(_columns(strip))
    return has_gutter and len(_side_by_side(band + strip)) > 1


def _heads_wide_text(strip: list[_Block], band: list[_Block], following: list[_Block]) -> bool:
    """Whether short lines under the columns are the headings of text that is set in other columns, or in one."""
    if not following or any(len(block.lines) > 2 for block in strip) or len(_side_by_side(band + following)) > 1:
        return False
    box = Box.around(block.box for block in strip)
    return min(block.box.top for block in following) - box.bottom < box.top - max(block.box.bottom for block in band)


def _side_by_side(blocks: list[_Block]) -> list[list[_Block]]:
    return _split(blocks, lambda box: (box.left, box.right), _MIN_GUTTER)


def _columns(blocks: list[_Block]) -> list[list[_Block]]:
    """Two columns or more, or none. Narrow groups, such as equation numbers or a table's cells, do not count."""
    groups = _side_by_side(blocks) if len(blocks) > 1 else []
    return groups if len(groups) > 1 and sum(map(_is_column, groups)) > 1 else []


def _is_column(blocks: list[_Block]) -> bool:
    return sum(line.right - line.left > _MIN_COLUMN_WIDTH for block in blocks for line in block.lines) > 1


def _split(blocks: list[_Block], extent: Callable[[Box], tuple[float, float]], gap: float) -> list[list[_Block]]:
    """The groups that gaps along one axis part, each in the order that it had."""
    groups: list[list[int]] = []
    reach = float("-inf")
    for (start, end), index in sorted((extent(block.box), index) for index, block in enumerate(blocks)):
        if start - reach >= gap:
            groups.append([])
        groups[-1].append(index)
        reach = max(reach, end)
    return [[blocks[index] for index in sorted(group)] for group in groups]
