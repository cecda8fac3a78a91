import random
from pathlib import Path

import pytest
from PIL import Image

from pase_crawler.extraction import Options, algorithms, equations, extract
from pase_crawler.extraction.equations import displays, glyphs
from pase_crawler.extraction.paper import Paper
from pase_crawler.pdf.model import Line
from pase_crawler.pdf.reader import open_pdf
from tests.support.floats import CODE, Pages, is_near

MARGIN = 518


def found_in(pages):
    with open_pdf(pages.pdf()) as pdf:
        paper = Paper(Path("sample.pdf"), pdf.read(), pdf)
        paper.fields |= algorithms.extract(paper)
        return equations.extract(paper)["equations"]


def tag(pages, top, text, right=MARGIN):
    return pages.text(right - pages.canvas.stringWidth(text, "Times-Roman", 10), top, text)


def between_text():
    """There is room from 130 to 230."""
    return Pages().prose(72, 4).prose(236, 6)


def numbers_and_texts(pages):
    return [(one["number"], one["text"]) for one in found_in(pages)]


@pytest.mark.parametrize(
    ("printed", "number"),
    [("(3)", "3"), ("(2.1)", "2.1"), ("(A.4)", "A.4"), ("(5a)", "5a"), ("(S2)", "S2"), ("(Eq. 7)", "7")],
)
def test_a_numbered_equation(printed, number):
    (found,) = found_in(tag(between_text().text(250, 170, "h = a + b t"), 170, printed))
    assert (found["number"], found["page"], found["text"]) == (number, 1, "h = a + b t")
    assert is_near(found["box"], [250, 170, MARGIN, 180])


def test_numbers_at_the_left():
    pages = between_text().text(72, 170, "(1.2)").text(250, 170, "h = a + b t")
    assert numbers_and_texts(pages) == [("1.2", "h = a + b t")]


def test_a_number_after_dots():
    pages = between_text().text(150, 170, f"F = p A {'.' * 80} (4)")
    assert numbers_and_texts(pages) == [("4", "F = p A")]


def test_a_fraction_in_words_without_a_number():
    pages = between_text().text(150, 170, "Germination (%) =").text(240, 163, "seeds that sprouted")
    (found,) = found_in(pages.rule(238, 175, 322).text(255, 177, "seeds sown").text(326, 170, "× 100"))
    assert found["number"] is None and is_near(found["box"], [150, 163, 349, 187])
    assert found["text"] == "Germination (%) = seeds that sprouted seeds sown × 100"


def test_a_reaction():
    pages = between_text().text(220, 170, "2 H2 + O2").text(270, 170, "→", font="Symbol").text(285, 170, "2 H2O")
    assert numbers_and_texts(tag(pages, 170, "(R1)")) == [("R1", "2 H2 + O2 → 2 H2O")]


def test_an_aligned_group_is_shared_among_its_numbers():
    pages = between_text().text(220, 140, "u = a + b").text(228, 155, "= c + d")
    tag(pages, 155, "(1)").text(220, 170, "v = e + f").text(228, 185, "= g + h")
    assert numbers_and_texts(tag(pages, 185, "(2)")) == [("1", "u = a + b = c + d"), ("2", "v = e + f = g + h")]


def test_two_columns_and_an_equation_across_them():
    pages = Pages()
    for left, right, name in ((72, 285, "1"), (320, 533, "2")):
        pages.prose(72, 10, left, 54).text(left + 70, 205, f"x{name} = a + b")
        tag(pages, 205, f"({name})", right).prose(228, 10, left, 54)
    tag(pages.text(200, 380, "z = a + b + c + d + e + f + g + h + i + j + k"), 380, "(3)", 533)
    found = found_in(pages)
    assert [one["number"] for one in found] == ["1", "2", "3"]
    assert [round(one["box"][2]) for one in found] == [285, 533, 533]


def test_an_equation_that_is_a_picture():
    (found,) = found_in(tag(between_text().shape(240, 160, 340, 190), 170, "(1)"))
    assert found["text"] == "" and is_near(found["box"], [240, 160, MARGIN, 190])


def test_an_editor_draws_the_signs_last():
    pages = between_text()
    for left, text in ((250, "y"), (276, "a"), (302, "b")):
        pages.text(left, 170, text, font="Times-Italic")
    pages.text(258, 164, "2", size=6).text(289, 170, "+").text(264, 170, "=")
    assert numbers_and_texts(tag(pages, 170, "(1)")) == [("1", "y 2 = a + b")]


@pytest.mark.parametrize(
    "draw",
    [
        lambda pages: pages.text(72, 150, "(1) The wells were dry when h = 0.", "(2) They were full when h = 9."),
        lambda pages: pages.text(100, 150, "• depth = top + length", "• yield = flow / time"),
        lambda pages: tag(pages.text(72, 170, "Lee, A. Wells of the plain. Water Notes 4, 1-9"), 170, "(2019)"),
        lambda pages: tag(pages.text(72, 170, "Shallow wells").text(300, 170, "14"), 170, "(35)"),
        lambda pages: pages.text(150, 150, "depth = top + length", "flow = depth * width", font="Courier"),
        lambda pages: pages.text(250, 170, "n = 12"),
        lambda pages: pages.text(150, 140, *CODE),
        lambda pages: pages.caption(72, 135, "Table 1: Fits.").table(
            72, 150, [["Site", "Fit"], ["North", "y = 2x + 1"], ["South", "y = 3x + 4"]]
        ),
    ],
)
def test_what_is_no_equation(draw):
    assert found_in(draw(between_text())) == []


@pytest.mark.parametrize(
    ("sentence", "numbers"),
    [
        ("The depth follows from Eq. (3).", "3"),
        ("Equations 2-4 give the depth.", "234"),
        ("We solve Eqs. (1) and (4) for it.", "14"),
        ("The wells are dry by (2).", "2"),
        ("We put (1)–(3) together.", "123"),
        ("Wells are (1) deep, or else (2) shallow.", ""),
        ("See Figure (2) and f(3) for 4 wells.", ""),
    ],
)
def test_mentions(sentence, numbers):
    pages = between_text()
    for number in range(1, 5):
        tag(pages.text(250, 115 + 22 * number, f"h = a + {number} t"), 115 + 22 * number, f"({number})")
    found = found_in(pages.text(72, 340, f"That is all. {sentence} So it ends."))
    assert [one["mentions"] for one in found] == [[sentence] if digit in numbers else [] for digit in "1234"]


@pytest.mark.parametrize(
    ("font", "codes", "symbols"),
    [("CMEX10", "PXRZQYp", "∑∑∫∫∏∏√"), ("CMSY7", "0k", "′‖"), ("CMMI10", "\x0fx", "ϵx"), ("Times", "PX", "PX")],
)
def test_the_codes_of_tex_fonts(font, codes, symbols):
    assert "".join(glyphs._spelling(font, code) for code in codes) == symbols


def test_pictures_are_saved(tmp_path):
    (tmp_path / "paper.pdf").write_bytes(tag(between_text().text(250, 170, "h = a + b t"), 170, "(1)").pdf())
    (result,) = extract(tmp_path / "paper.pdf", Options(only=["equations"], png_dir=tmp_path / "png", workers=1))
    with Image.open(result["equations"][0]["png"]) as picture:
        assert picture.width > 10 * picture.height and picture.convert("L").getextrema()[0] < 100


@pytest.mark.parametrize("seed", range(6))
def test_any_scatter_gives_sound_equations(seed):
    chance, pages = random.Random(seed), between_text()
    pieces = ["(1)", "(2)", "(A.1)", "[3]", "=", "x = y + 1", "x = y (4)", "(5) z = 1", "where", "Eq. 1", "(", "×"]
    for _ in range(60):
        left = chance.choice([72, MARGIN - 12, chance.uniform(20, 560)])
        pages.text(left, chance.uniform(120, 700), chance.choice(pieces), size=chance.choice([1, 7, 10, 10]))
    for one in found_in(pages):
        left, top, right, bottom = one["box"]
        assert 0 <= left < right <= 612 and 0 <= top < bottom <= 792 and one["page"] == 1


def test_an_equation_in_the_last_row_of_a_page():
    pages = Pages().prose(72, 52).text(250, 715, "h = a + b t")
    assert numbers_and_texts(tag(pages, 719, "(8)")) == [("8", "h = a + b t")]


def test_a_formula_whose_pieces_meet_in_the_gutter():
    pages = Pages().prose(72, 10, 72, 54).prose(72, 10, 320, 54)
    tag(pages.text(304, 230, "+ c + d"), 230, "(1)", 533).text(72, 300, "So it ends.")
    (found,) = found_in(tag(pages, 230, "z = a + b", 300))
    assert is_near(found["box"], [262, 230, 533, 240])


@pytest.mark.parametrize(("font", "is_code"), [("DejaVuSansMono", True), ("MonotypeCorsiva", False)])
def test_a_font_by_monotype_is_not_taken_for_monospaced(font, is_code):
    assert displays._is_in_code_font([Line("h = a + b t", 10, False, 0, 0, 50, 10, font)]) == is_code
