"""Draw pages with tables, figures and algorithms. Places are in points from the top left, as in results."""

import io
from contextlib import contextmanager
from pathlib import Path
from textwrap import wrap

from reportlab.pdfgen.canvas import Canvas

from pase_crawler.extraction import algorithms, figures, tables
from pase_crawler.extraction.paper import Paper
from pase_crawler.pdf.reader import open_pdf

WIDTH, HEIGHT = 612, 792
ROWS = [["Site", "Depth", "Yield"], ["North", "12", "0.41"], ["South", "30", "0.77"], ["Ridge", "8", "0.15"]]
CODE = [
    "Input: a list of wells",
    "1: best := 0;",
    "2: for each well do",
    "3: if it is deeper then",
    "4: best := well;",
    "5: end for",
    "6: return best",
]
_WORDS = "water rises in the wells after rain and sinks again when the fields along the river are dry "


class Pages:
    def __init__(self):
        self._output = io.BytesIO()
        self.canvas = Canvas(self._output, pagesize=(WIDTH, HEIGHT), invariant=True)

    def text(self, left, top, *lines, size=10, font="Times-Roman"):
        self.canvas.setFont(font, size)
        for index, line in enumerate(lines):
            self.canvas.drawString(left, HEIGHT - top - size * (0.8 + 1.2 * index), line)
        return self

    def caption(self, left, top, *lines):
        return self.text(left, top, *lines, size=9)

    def prose(self, top, count=8, left=72, letters=112):
        return self.text(left, top, *wrap(_WORDS * 2 * count, letters)[:count])

    def rule(self, left, top, right, bottom=None):
        self.canvas.setLineWidth(0.4)
        self.canvas.line(left, HEIGHT - top, right, HEIGHT - (bottom or top))
        return self

    def shape(self, left, top, right, bottom, grey=0.5):
        self.canvas.setFillGray(grey)
        self.canvas.rect(left, HEIGHT - bottom, right - left, bottom - top, stroke=0, fill=1)
        self.canvas.setFillGray(0)
        return self

    def table(self, left, top, rows=ROWS, style="booktabs", column=90):
        """A cell wraps at its line breaks. The style is booktabs, grid or plain."""
        right, edges = left + column * len(rows[0]), [top]
        for row in rows:
            cells = [cell.split("\n") for cell in row]
            for index, lines in enumerate(cells):
                self.text(left + 4 + column * index, edges[-1] + 3, *lines, size=9)
            edges.append(edges[-1] + 4 + 11 * max(map(len, cells)))
        for edge in {"booktabs": [*edges[:2], edges[-1]], "grid": edges, "plain": []}[style]:
            self.rule(left, edge, right)
        for at in range(left, right + 1, column) if style == "grid" else ():
            self.rule(at, top, at, edges[-1])
        return self

    @contextmanager
    def turned(self, degrees):
        """What is drawn is turned about the middle of the page."""
        self.canvas.saveState()
        self.canvas.translate(WIDTH / 2, HEIGHT / 2)
        self.canvas.rotate(degrees)
        self.canvas.translate(-WIDTH / 2, -HEIGHT / 2)
        yield
        self.canvas.restoreState()

    @contextmanager
    def graphic(self, left, top, right, bottom):
        """What is drawn is embedded, and cropped to the box."""
        self.canvas.beginForm("graphic")
        yield
        self.canvas.endForm()
        self.canvas.saveState()
        window = self.canvas.beginPath()
        window.rect(left, HEIGHT - bottom, right - left, bottom - top)
        self.canvas.clipPath(window, stroke=0)
        self.canvas.doForm("graphic")
        self.canvas.restoreState()

    def next(self):
        self.canvas.showPage()
        return self

    def pdf(self):
        """A last page of running text sets the type area and the body's size."""
        self.next().prose(72, 54).canvas.save()
        return self._output.getvalue()

    def floats(self):
        with open_pdf(self.pdf()) as pdf:
            paper = Paper(Path("sample.pdf"), pdf.read(), pdf)
            return tables.extract(paper) | figures.extract(paper) | algorithms.extract(paper)


def is_near(box, expected, slack=5):
    return all(abs(edge - other) <= slack for edge, other in zip(box, expected, strict=True))
