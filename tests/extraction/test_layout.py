import io

import pypdfium2 as pdfium
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pase_crawler.extraction.layout import Layout
from pase_crawler.extraction.ligatures import Ligatures
from pase_crawler.extraction.reading_order import in_reading_order
from pase_crawler.extraction.text import join_lines, sentences
from pase_crawler.pdf.model import Line
from pase_crawler.pdf.reader import open_pdf
from tests.support.floats import Pages
from tests.support.typesetting import FILLER, block, extracted, line, typeset

TITLE = line("A Title That Spans Both of the Columns on This Page", 80, 18)
LEFT = block("Left. " + FILLER * 8, 120, width=235)
RIGHT = block("Right. " + FILLER * 8, 120, left=320, width=235)
NOTE = line(
    "A note that runs across the whole foot of the page, under the left column and under the right one too.", 500
)


def texts(*pages):
    return [[each.text for each in page.lines] for page in extracted(pages).layout.pages]


@pytest.mark.parametrize(
    "drawn",
    [
        TITLE + LEFT + RIGHT + NOTE,
        NOTE + RIGHT + LEFT + TITLE,
        TITLE + [each for row in zip(LEFT, RIGHT, strict=True) for each in row] + NOTE,
    ],
    ids=["in order", "backwards", "row by row"],
)
def test_columns_are_read_one_after_the_other_however_they_were_drawn(drawn):
    assert texts(drawn) == [[text for text, *_ in TITLE + LEFT + RIGHT + NOTE]]


def test_headings_of_new_columns_do_not_join_the_columns_above():
    above = block(FILLER * 2, 120, width=120) + block(FILLER * 4, 120, left=210, width=340)
    first, second = (
        line(f"{n} Heading", 300, left=left) + block(FILLER * 4, 322, left=left, width=235)
        for n, left in ((1, 60), (2, 320))
    )
    assert texts(above + first + second) == [[text for text, *_ in above + first + second]]


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_a_page_that_was_turned_in_a_viewer_reads_the_same(degrees):
    turned, output = pdfium.PdfDocument(typeset(TITLE + LEFT + RIGHT)), io.BytesIO()
    turned[0].set_rotation(degrees)
    turned.save(output)
    with open_pdf(output.getvalue()) as pdf:
        assert [[each.text for each in Layout(pdf.read(), pdf).pages[0].lines]] == texts(TITLE + LEFT + RIGHT)
        assert not any(each.turned for each in pdf.read().pages[0].lines)


def test_a_centred_formula_stays_between_its_lines():
    page = line("It follows that", 100) + line("x = y + z", 120, left=280) + line("as claimed.", 140)
    assert texts(page) == [["It follows that", "x = y + z", "as claimed."]]


@pytest.mark.parametrize("top", [40, 125])
def test_running_heads_and_page_numbers_are_dropped(top):
    pages = [
        line(f"Sample Letters {n}", top, 8) + line(f"Text of page {'abc'[n]}.", 160) + line(str(n), 700)
        for n in range(3)
    ]
    assert texts(*pages) == [["Text of page a."], ["Text of page b."], ["Text of page c."]]


def test_a_year_that_ends_a_page_is_no_page_number():
    assert texts(line("Sample Letters 3,", 600) + line("2009.", 612)) == [["Sample Letters 3,", "2009."]]


def test_text_that_is_cropped_from_a_graphic_is_dropped():
    pages = Pages().text(72, 100, *[FILLER] * 3)
    with pages.graphic(100, 400, 300, 500):
        pages.shape(100, 400, 300, 500).text(72, 102, *[FILLER.upper()[:70]] * 3)
    with open_pdf(pages.canvas.getpdfdata()) as pdf:
        assert [each.text for each in Layout(pdf.read(), pdf).pages[0].lines] == [FILLER.strip()] * 3


def test_a_manuscripts_line_numbers_are_dropped_and_an_algorithms_kept():
    rows = block(FILLER * 14, 100)
    numbered = [each for n, row in enumerate(rows) for each in (*line(str(n + 1), row[2], left=35), row)]
    assert texts(numbered) == [[text for text, *_ in rows]]
    steps = [each for n in range(1, 14) for each in line(f"{n} take the next sample", 300 + 12 * n, left=70)]
    assert texts(rows[:5] + steps)[0][-1] == "13 take the next sample"


def test_an_accent_drawn_apart_joins_its_letter():
    # As TeX does: the accent first, then a step back for the letter under it.
    page = line("Ana M", 100) + line("¨", 100, left=89.7) + line("uller and Jos", 100, left=88.6)
    assert texts(page) == [["Ana Müller and Jos"]]


def test_paragraphs_part_at_an_indent_and_at_a_change_of_size():
    page = (
        block(FILLER * 3, 100)
        + line("Then more. " + FILLER[:80], 136, left=75)
        + line("and its end.", 148)
        + line("A note.", 160, 8)
    )
    assert [paragraph.text[:9] for paragraph in extracted([page]).layout.paragraphs] == [
        "The sampl",
        "Then more",
        "A note.",
    ]


@pytest.mark.parametrize(
    ("lines", "joined"),
    [
        (["sam-", "ples"], "samples"),
        (["well-", "known"], "well-known"),
        (["non-", "English"], "non-English"),
        (["pages 3–", "9"], "pages 3–9"),
        (["one -", "two"], "one - two"),
    ],
)
def test_a_hyphen_at_a_lines_end_stays_only_where_it_belongs(lines, joined):
    assert join_lines(lines, {"well-known"}) == joined


def test_ligatures_with_meaningless_codes_are_known_by_their_words():
    text = "the e\x80ect of di\x80erent sta\x80, the \x1crst \x1csh and a ﬂag of ci\u7400\u6900es; a\x80acks in \x05abc"
    assert (
        Ligatures(text).spell_out(text)
        == "the effect of different staff, the first fish and a flag of cities; attacks in \x05abc"
    )


def test_abbreviations_end_no_sentence():
    assert sentences("See Fig. A by J. Example et al. Then stop. Done?") == [
        "See Fig. A by J. Example et al. Then stop.",
        "Done?",
    ]


@given(st.lists(st.tuples(*[st.integers(0, 600)] * 3), max_size=40))
def test_ordering_loses_no_line(places):
    lines = [Line(str(n), 10, False, x, y, x + width, y + 10) for n, (x, y, width) in enumerate(places)]
    assert sorted(in_reading_order(lines), key=lambda each: int(each.text)) == lines
