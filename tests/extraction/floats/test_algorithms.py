import pytest

from tests.support.floats import CODE, Pages, is_near


def algorithms(pages):
    return [(found["number"], found["caption"]) for found in pages.floats()["algorithms"]]


def test_a_ruled_algorithm_reaches_to_its_last_rule():
    pages = Pages().prose(72).rule(72, 190, 540).text(72, 193, "Algorithm 1 deepest(wells)").rule(72, 205, 540)
    (found,) = pages.text(80, 210, *CODE).rule(72, 298, 540).prose(320).floats()["algorithms"]
    assert (found["number"], found["caption"]) == ("1", "deepest(wells)")
    assert is_near(found["box"], (72, 193, 540, 298))


@pytest.mark.parametrize(("caption_top", "extent"), [(198, (198, 292)), (300, (210, 310))])
def test_an_algorithm_needs_no_rules(caption_top, extent):
    pages = Pages().prose(72).text(80, 210, *CODE).text(80, caption_top, "Algorithm 1: The deepest well").prose(330)
    (found,) = pages.floats()["algorithms"]
    assert found["caption"] == "The deepest well" and is_near(found["box"][1::2], extent)


def test_pseudocode_under_a_figure_caption_is_both():
    found = Pages().prose(72).text(80, 210, *CODE).caption(80, 300, "Figure 4: The search").floats()
    assert found["algorithms"] == found["figures"] and found["figures"][0]["number"] == "4"


def test_a_plot_about_an_algorithm_is_none():
    assert not algorithms(Pages().shape(150, 100, 400, 200).caption(150, 210, "Figure 1: Speed of the algorithm"))


def test_uncaptioned_pseudocode_is_found():
    (found,) = Pages().prose(72).text(90, 180, *CODE).prose(280).floats()["algorithms"]
    assert (found["number"], found["caption"]) == (None, None) and is_near(found["box"][1::2], (180, 262))


def test_uncaptioned_pseudocode_takes_its_own_frame():
    pages = Pages().shape(20, 150, 590, 320, grey=0.95).shape(80, 175, 300, 270, grey=0.9).text(90, 180, *CODE)
    assert is_near(pages.floats()["algorithms"][0]["box"], (80, 175, 300, 270))


@pytest.mark.parametrize(
    "lines",
    [
        ["For all x define:", "a := x + 1", "For all y we have:", "b := y + 2", "If b > a we get:", "c := b"],
        [
            "1. Add the salt.",
            "2. Remove the lid.",
            "3. Set the heat.",
            "4. Add water.",
            "5. Repeat twice.",
            "6. Let it cool.",
        ],
        ["int main() {", "while (i < n) {", "i++;", "}", "else", "return i;", "return 0;", "}"],
        ["Algorithm 1 shows the search, and", "Algorithm 2 describes the rest."],
    ],
    ids=["proof", "protocol", "source code", "sentences"],
)
def test_other_sparse_text_is_no_algorithm(lines):
    assert not algorithms(Pages().prose(72).text(90, 180, *lines).prose(300))


def test_a_listing_is_no_algorithm():
    assert not algorithms(Pages().prose(72).caption(80, 195, "Listing 1: The search").text(80, 210, *CODE))


def test_a_program_in_a_typewriter_font_is_no_algorithm():
    program = ["function depth(wells)", "for i = 1:10", "total += wells[i]", "end", "return total", "end"]
    assert not algorithms(Pages().prose(72).text(90, 180, *program, font="Courier").prose(300))


def test_a_program_is_no_algorithm_in_any_font():
    program = ["for i = 1 to n do", "count++", "if a == b then", "log.write(a)", "end if", "end for", "return count"]
    assert not algorithms(Pages().prose(72).text(80, 210, *program).prose(320))


def broken_off():
    return Pages().prose(72, 47).text(72, 655, "Algorithm 1: The deepest well").text(80, 668, *CODE[:4]).next()


@pytest.mark.parametrize("heading", ["", "Algorithm 1 (continued)"])
def test_an_algorithm_that_goes_on_is_one_algorithm(heading):
    (found,) = broken_off().text(72, 72, heading).text(80, 86, *CODE[4:]).prose(150).floats()["algorithms"]
    (rest,) = found["continued"]
    assert (found["page"], rest["page"]) == (1, 2) and is_near(rest["box"][1::2], (72 if heading else 86, 121))


def test_another_algorithm_on_the_next_page_is_no_continuation():
    found = broken_off().text(80, 72, *CODE).prose(180).floats()["algorithms"]
    assert [(each["page"], each["continued"]) for each in found] == [(1, []), (2, [])]


def test_a_box_takes_in_a_line_that_runs_past_the_rules():
    pages = Pages().prose(72).rule(72, 190, 300).text(72, 193, "Algorithm 1 deepest(wells)").rule(72, 205, 300)
    long = "7: report the depth of the best well to the keeper of the records"
    (found,) = pages.text(80, 210, *CODE, long).rule(72, 310, 300).prose(330).floats()["algorithms"]
    assert is_near(found["box"], (72, 193, 80 + pages.canvas.stringWidth(long, "Times-Roman", 10), 310))
