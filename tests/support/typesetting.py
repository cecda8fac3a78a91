"""Make PDFs whose every line has a chosen place, font and order of drawing."""

import io
from pathlib import Path
from textwrap import wrap

from reportlab.pdfgen.canvas import Canvas

from pase_crawler.extraction.paper import Paper
from pase_crawler.pdf.reader import open_pdf

ROMAN, BOLD, ITALIC = "Times-Roman", "Times-Bold", "Times-Italic"
FILLER = "The samples were dried, weighed and stored in a cool room until the others had arrived from the coast. "


def line(text, top, size=10, font=ROMAN, left=60):
    """In `text`, what stands between carets is raised."""
    return [(text, left, top, font, size)]


def block(text, top, size=10, font=ROMAN, left=60, width=490):
    rows = wrap(text, int(width / (0.45 * size)), break_on_hyphens=False)
    return [(row, left, top + 1.2 * size * index, font, size) for index, row in enumerate(rows)]


def typeset(*pages):
    output = io.BytesIO()
    canvas = Canvas(output, pagesize=(612, 792), invariant=True)
    for page in pages:
        for text, left, top, font, size in page:
            cursor = canvas.beginText(left, 792 - top)
            for index, piece in enumerate(text.split("^")):
                cursor.setFont(font, 0.65 * size if index % 2 else size)
                cursor.setRise(0.35 * size * (index % 2))
                cursor.textOut(piece)
            cursor.setRise(0)
            canvas.drawText(cursor)
        canvas.showPage()
    canvas.save()
    return output.getvalue()


def extracted(pages, *extractors):
    """The paper, with the fields of the extractors."""
    with open_pdf(typeset(*pages)) as pdf:
        paper = Paper(Path("sample.pdf"), pdf.read(), pdf)
        assert paper.layout.pages
        for extractor in extractors:
            paper.fields |= extractor.extract(paper)
        return paper
