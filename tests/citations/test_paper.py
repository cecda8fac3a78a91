import io

import pytest
from reportlab.pdfgen.canvas import Canvas

from pase_crawler.citations.formats.paper import read_paper
from pase_crawler.errors import InputError
from pase_crawler.model.names import Name

PROSE = ["We show that this method is sound, and that the results are stable when the data change."] * 8
LIST = [
    "References",
    "[1] A. Example and B. Sample. Salt and silt in tidal marshes. Journal of Samples, 12(3):1-9, 2001.",
    "[2] C. Madeup and D. Mock, Phys. Rev. Lett. 12, 345 (2003).",
]


def pdf(lines, **options):
    output = io.BytesIO()
    canvas = Canvas(output, **options)
    canvas.setFont("Times-Roman", 10)
    for at, line in enumerate(lines):
        canvas.drawString(60, 700 - 12 * at, line)
    canvas.showPage()
    canvas.save()
    return output.getvalue()


def test_every_reference_is_a_record():
    good, bad = read_paper(pdf(PROSE + LIST))
    assert (good.id, good.title, good.year) == ("1", "Salt and silt in tidal marshes", 2001)
    assert good.authors == (Name("A.", "Example"), Name("B.", "Sample"))
    assert (bad.id, bad.line) == ("2", 2) and "no title" in bad.problem


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (pdf([]), "scan"),
        (pdf(LIST, encrypt="secret"), "password"),
        (b"%PDF-1.4\n", "damaged"),
        (pdf(PROSE), "No reference list"),
    ],
    ids=["scan", "encrypted", "damaged", "no list"],
)
def test_a_paper_that_gives_nothing_is_refused_with_the_cause(data, cause):
    with pytest.raises(InputError, match=cause):
        read_paper(data)
