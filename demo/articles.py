"""Typeset a sample article with all that the library shows: a table, a figure, an algorithm and references."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from typing import Any

from reportlab.graphics.charts.barcharts import VerticalBarChart
from reportlab.graphics.shapes import Drawing
from reportlab.lib import colors
from reportlab.lib.styles import ParagraphStyle
from reportlab.platypus import HRFlowable, KeepTogether, Paragraph, SimpleDocTemplate, Spacer, Table

from demo.documents import LETTER, PROSE


@dataclass(frozen=True)
class Article:
    title: str
    byline: str = "Ada Example"
    abstract: str = PROSE[0][1]
    text: str = ""
    """The introduction, which cites the references by their numbers, as in [1]."""
    references: Sequence[str] = ()
    table: tuple[str, Sequence[Sequence[str]]] | None = None
    figure: tuple[str, Sequence[float]] | None = None
    algorithm: tuple[str, Sequence[str]] | None = None
    thanks: str = ""

    def pdf(self) -> bytes:
        output = io.BytesIO()
        SimpleDocTemplate(output, pagesize=LETTER, invariant=True).build(self._story())
        return output.getvalue()

    def _story(self) -> list[Any]:
        filler = _text(PROSE[0][1])
        story = [_text(self.title, 17, bold=True, alignment=1), _text(self.byline, 12, alignment=1)]
        story += [_heading("Abstract"), _text(self.abstract), _heading("1 Introduction"), _text(self.text), filler]
        story += [_heading("2 Method"), filler, *([_algorithm(*self.algorithm), filler] if self.algorithm else [])]
        story += [_heading("3 Results"), filler, *([_table(*self.table), filler] if self.table else [])]
        story += [_figure(*self.figure), filler] if self.figure else []
        story += [_heading("4 Conclusion"), filler]
        story += [_heading("Acknowledgements"), _text(self.thanks)] if self.thanks else []
        listed = [_text(f"[{number}] {text}", 9) for number, text in enumerate(self.references, 1)]
        return story + ([_heading("References"), *listed] if listed else [])


def _text(text: str, size: float = 10, *, bold: bool = False, **style: float) -> Any:
    font = "Times-Bold" if bold else "Times-Roman"
    spacing = {"leading": 1.2 * size, "spaceAfter": 0.7 * size} | style
    return Paragraph(escape(text), ParagraphStyle("text", fontName=font, fontSize=size, **spacing))


def _heading(text: str) -> Any:
    return _text(text, 12, bold=True, spaceBefore=10, keepWithNext=1)


def _float(*parts: Any) -> Any:
    return KeepTogether([Spacer(0, 10), *parts, Spacer(0, 16)])


def _table(caption: str, rows: Sequence[Sequence[str]]) -> Any:
    rules = [
        (side, (0, row), (-1, row), 0.5, colors.black)
        for side, row in (("LINEABOVE", 0), ("LINEBELOW", 0), ("LINEBELOW", -1))
    ]
    table = Table(list(map(list, rows)), colWidths=85, style=[("FONT", (0, 0), (-1, -1), "Times-Roman", 9), *rules])
    return _float(_text(f"Table 1: {caption}", 9, alignment=1), table)


def _figure(caption: str, values: Sequence[float]) -> Any:
    chart, drawing = VerticalBarChart(), Drawing(260, 130, hAlign="CENTER")
    chart.x, chart.y, chart.width, chart.height, chart.data = 30, 16, 220, 108, [list(values)]
    chart.valueAxis.valueMin, chart.bars[0].fillColor, chart.bars[0].strokeColor = 0, colors.steelblue, None
    chart.categoryAxis.categoryNames = [str(number) for number in range(1, len(values) + 1)]
    chart.valueAxis.labels.fontSize = chart.categoryAxis.labels.fontSize = 7
    drawing.add(chart)
    return _float(drawing, _text(f"Figure 1: {caption}", 9, alignment=1))


def _algorithm(caption: str, steps: Sequence[str]) -> Any:
    rule = HRFlowable(width="100%", thickness=0.5, color=colors.black, spaceAfter=3)
    lines = [_text(f"{number}: {step}", 9, spaceAfter=2, leftIndent=8) for number, step in enumerate(steps, 1)]
    return _float(rule, _text(f"Algorithm 1 {caption}", 9, bold=True, spaceAfter=2), rule, *lines, rule)
