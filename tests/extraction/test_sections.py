import pytest

from pase_crawler.extraction import acknowledgements, sections
from tests.support.typesetting import BOLD, FILLER, ITALIC, block, extracted, line

THANKS = "We thank the keepers of the lighthouse for their patience."
PAGE = (
    line("Growth of Coastal Lichens", 80, 18, BOLD)
    + line("1 Shores", 120, 12, BOLD)
    + block(FILLER * 4, 140)
    + line("Figure 1: A shore, with the places where the samples were taken.", 220)
    + line("2 Field Work", 260, 12, BOLD)
    + line("2.1 The northern shore", 285, 10, ITALIC)
    + block(FILLER * 3 + "The sentence goes", 305)
    + line("^1^A footnote that is set in smaller type than the text.", 700, 8)
)


def fields(*pages):
    return extracted(pages, sections, acknowledgements).fields


def test_sections_have_their_running_text_and_nothing_else():
    last = (
        line("on over the page.", 120)
        + line("References", 160, 12, BOLD)
        + line("Example, A. A book on shores and their plants.", 180)
    )
    found = fields(PAGE, last)
    assert [(each["number"], each["title"], each["page"]) for each in found["sections"]] == [
        ("1", "Shores", 1),
        ("2", "Field Work", 1),
        ("2.1", "The northern shore", 1),
        (None, "References", 2),
    ]
    assert found["body"] == f"{(FILLER * 4).strip()}\n\n{FILLER * 3}The sentence goes on over the page."
    assert found["acknowledgements"] is None


@pytest.mark.parametrize(
    "lines",
    [
        line("Acknowledgments", 160, 12, BOLD) + line(THANKS, 178, 8),
        line(f"Acknowledgements. {THANKS}", 160),
        line(f"^*^{THANKS}", 700, 8),
    ],
    ids=["section", "run in", "footnote"],
)
def test_acknowledgements(lines):
    assert fields(PAGE, block(FILLER * 2, 100) + lines)["acknowledgements"] == THANKS


MAIN, SUB, MINOR = (12, BOLD), (10, BOLD), (10, ITALIC)


@pytest.mark.parametrize(
    "outline",
    [
        [("1 Shores", MAIN, 1), ("1.1 Rocks", SUB, 2), ("1.1.1 Granite", MINOR, 3), ("2 Tides", MAIN, 1)],
        [("I. SHORES", SUB, 1), ("A. Rocks", MINOR, 2), ("II. TIDES", SUB, 1), ("A. Springs", MINOR, 2)],
        [("Methods", MAIN, 1), ("Rocks", MINOR, 2), ("Sand", MINOR, 2), ("Mud", MINOR, 2), ("Results", MAIN, 1)],
        [("Abstract", MAIN, 1), ("Methods", SUB, 2), ("Results", SUB, 2), ("Introduction", MAIN, 1)],
    ],
)
def test_a_section_has_its_level(outline):
    page = [
        each
        for at, (title, type_, _) in enumerate(outline)
        for each in line(title, 120 + 110 * at, *type_) + block(FILLER * 4, 138 + 110 * at)
    ]
    found = fields(line("Growth of Coastal Lichens", 80, 18, BOLD) + block(FILLER * 9, 120), page)["sections"]
    assert [each["level"] for each in found] == [level for *_, level in outline]
