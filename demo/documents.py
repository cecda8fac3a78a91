"""Make sample PDFs: papers, and the documents that are mistaken for them."""

import io
from collections.abc import Sequence
from textwrap import wrap

from reportlab.pdfgen.canvas import Canvas

LETTER = (612, 792)
Paragraph = tuple[float, str]
"""A type size and its text."""
_SENTENCES = (
    "This sample document exists to be found, and reports no real research. "
    "We describe a method, compare it with two simpler ones, and discuss where each of them fails. "
)
PROSE: list[Paragraph] = [(10, _SENTENCES * 4)] * 4


def pdf(*pages: Sequence[Paragraph], size: tuple[int, int] = LETTER, password: str | None = None) -> bytes:
    """Each page is set from the top down. A page without paragraphs is a picture, as in a scan."""
    output = io.BytesIO()
    canvas = Canvas(output, pagesize=size, invariant=True, encrypt=password)
    for page in pages:
        top = size[1] - 50.0
        if not page:
            canvas.rect(50, 50, size[0] - 100, size[1] - 100, fill=True)
        for type_size, text in page:
            canvas.setFont("Times-Roman", type_size)
            for line in wrap(text, int((size[0] - 100) / (0.46 * type_size))):
                top -= 1.2 * type_size
                canvas.drawString(50, top, line)
            top -= 1.5 * type_size
        canvas.showPage()
    canvas.save()
    return output.getvalue()


def first_page(title: str, byline: str, above: Sequence[Paragraph] = ()) -> list[Paragraph]:
    return [*above, (17, title), (11, byline), (12, "Abstract"), PROSE[0], (12, "1 Introduction"), *PROSE[1:]]


def paper(title: str, byline: str = "Ada Example", *, above: Sequence[Paragraph] = (), pages: int = 2) -> bytes:
    return pdf(first_page(title, byline, above), *[PROSE] * (pages - 1))


def slides(title: str, byline: str = "Ada Example") -> bytes:
    bullets = [(28, "Outline"), (20, "The problem"), (20, "Our method"), (20, "Results")]
    return pdf([(32, title), (20, byline), (20, "A talk at the sample seminar")], bullets, bullets, size=(720, 405))


def supplement(title: str, byline: str = "Ada Example") -> bytes:
    return paper(title, byline, above=[(14, "Supplementary Material for")])


def scan() -> bytes:
    return pdf([], [])
