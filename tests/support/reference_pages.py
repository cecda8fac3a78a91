"""Set made-up papers with reference lists, line by line, and run the reference extractors on them."""

import io
import re
from pathlib import Path
from textwrap import wrap

from reportlab.pdfgen.canvas import Canvas

from pase_crawler.extraction import contexts, references
from pase_crawler.extraction.paper import Paper
from pase_crawler.pdf.reader import open_pdf

SURNAMES = ["Abara", "Brandt", "Castillo", "Duval", "Eriksen", "Fontaine", "Gruber", "Hayashi", "Ivanova", "Jansen"]
TOPICS = ["tidal marshes", "sparse graphs", "early printing", "river deltas", "rural credit"] * 2
ENTRIES = [
    f"{name}, A., & Okafor, B. ({2001 + at}). A comparative study of {topic} over long periods. Journal of Samples, {at + 3}(2), 11-29."
    for at, (name, topic) in enumerate(zip(SURNAMES, TOPICS, strict=True))
]
PROSE = "We show that this method is sound, and that the results which we have are stable when the data change. " * 3


class Pages:
    """Text flows down two columns and on to the next page. "^3^" is a raised number."""

    def __init__(self, line_numbers=False):
        self._output = io.BytesIO()
        self._canvas = Canvas(self._output, pagesize=(612, 792), invariant=True)
        self._column, self._top, self._number = 0, 120, 1 if line_numbers else None

    def add(self, text, size=9, first=0, rest=0, gap=0, font="Times-Roman"):
        for at, line in enumerate(wrap(text, int(490 / size), break_on_hyphens=False)):
            if self._top > 670:
                self.next_column()
            self._draw(line, 60 + 260 * self._column + (rest if at else first), size, font)
            self._top += 1.2 * size
        self._top += gap
        return self

    def _draw(self, line, left, size, font):
        if self._number:
            self._canvas.setFont(font, 5)
            self._canvas.drawString(40 + 260 * self._column, 792 - self._top, str(self._number))
            self._number += 1
        pen = self._canvas.beginText(left, 792 - self._top)
        for at, part in enumerate(re.split(r"\^", line)):
            pen.setFont(font, 0.65 * size if at % 2 else size)
            pen.setRise(0.38 * size if at % 2 else 0)
            pen.textOut(part)
        self._canvas.drawText(pen)

    def body(self, text=PROSE):
        return self.add(text, size=10, gap=8)

    def heading(self, text="References"):
        self._top += 10
        return self.add(text, size=12, gap=6, font="Times-Bold")

    def entries(self, texts=ENTRIES, label="", start=1, **layout):
        for number, text in enumerate(texts, start):
            self.add(label.format(number) + text, **(layout or {"rest": 12}))
        return self

    def skip_to(self, top):
        self._top = top
        return self

    def next_column(self):
        self._column, self._top = 1 - self._column, 120
        if self._column == 0:
            self._canvas.showPage()
        return self

    def next_page(self):
        self._column = 1
        return self.next_column()

    def references(self):
        self._canvas.save()
        with open_pdf(self._output.getvalue()) as pdf:
            paper = Paper(Path("sample.pdf"), pdf.read(), pdf)
            paper.fields |= references.extract(paper)
            return contexts.extract(paper)["references"]

    def texts(self):
        return [reference["text"] for reference in self.references()]
