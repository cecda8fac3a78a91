import pytest

from tests.support.floats import Pages, is_near

PLOT = (150, 200, 450, 320)


def only_figure(pages):
    (figure,) = pages.floats()["figures"]
    return figure


def with_plot():
    return Pages().prose(72).shape(*PLOT)


def test_a_figure_has_its_whole_caption_and_its_lettering():
    pages = with_plot().text(280, 324, "Month", size=7).prose(400)
    pages.caption(150, 345, "Figure 2: The depth of the water in each of the wells of the north-", "ern district.")
    figure = only_figure(pages)
    assert (figure["number"], figure["page"]) == ("2", 1)
    assert figure["caption"] == "The depth of the water in each of the wells of the northern district."
    assert is_near(figure["box"], (150, 200, 450, 331))


@pytest.mark.parametrize(
    ("left", "top"), [(150, 184), (150, 330), (72, 200), (460, 310)], ids=["above", "below", "left", "right"]
)
def test_the_caption_may_be_on_any_side(left, top):
    assert is_near(only_figure(with_plot().caption(left, top, "Fig. 1 Depths").prose(360))["box"], PLOT)


def test_figures_side_by_side_are_kept_apart():
    pages = Pages().shape(72, 100, 290, 200).shape(320, 80, 420, 200).shape(430, 80, 540, 200).prose(250)
    left, right = pages.caption(130, 210, "Figure 1: Depths").caption(350, 210, "Figure 2: Yields").floats()["figures"]
    assert (left["caption"], right["caption"]) == ("Depths", "Yields")
    assert is_near(left["box"], (72, 100, 290, 200)) and is_near(right["box"], (320, 80, 540, 200))


@pytest.mark.parametrize(
    "start", ["Figure 3 shows the depth", "Figure 3(a) shows the depth", "Fig. 3, like the others"]
)
def test_a_sentence_is_no_caption(start):
    assert not with_plot().text(72, 330, f"{start} of the wells.").floats()["figures"]


def test_the_end_of_a_sentence_is_no_caption():
    assert not Pages().prose(120, 3).text(72, 156, "Figure 3. The wells are deep.").shape(*PLOT).floats()["figures"]


@pytest.mark.parametrize(("heading", "leaders"), [("List of Figures", " "), ("", " . . . . . . . ")])
def test_a_list_of_figures_has_no_captions(heading, leaders):
    entries = [f"Figure {number}: Depths{leaders}{number + 10}" for number in (1, 2, 3)]
    assert not Pages().text(72, 72, heading).text(72, 100, *entries).floats()["figures"]


def test_words_in_a_diagram_are_no_labels():
    pages = with_plot().text(200, 250, "Program A", size=6).caption(150, 330, "Figure 1: Steps")
    assert is_near(only_figure(pages)["box"], PLOT)


def test_white_backgrounds_and_the_rules_of_the_page_are_left_out():
    pages = Pages().shape(72, 100, 540, 104).shape(72, 110, 540, 325, grey=1).shape(*PLOT)
    assert is_near(only_figure(pages.caption(150, 330, "Figure 1: Depths"))["box"], PLOT)


def test_what_is_cropped_from_a_graphic_is_left_out():
    pages = Pages()
    with pages.graphic(*PLOT):
        pages.shape(100, 150, 500, 330).caption(150, 350, "Figure 7: An earlier draft")
    figure = only_figure(pages.caption(150, 335, "Figure 1: Depths"))
    assert figure["caption"] == "Depths" and is_near(figure["box"], PLOT)


def test_line_numbers_are_left_out():
    pages = with_plot().caption(72, 336, "Figure 1: Depths").prose(360)
    for number in range(30):
        pages.text(40, 72 + 12 * number, str(100 + number), size=7)
    figure = only_figure(pages)
    assert figure["caption"] == "Depths" and is_near(figure["box"], PLOT)


def test_text_that_flows_around_a_figure_is_left_out():
    pages = Pages().prose(72, 4).prose(120, 10, letters=50).text(330, 130, "x = 1", "y = 2", "z = 3", font="Courier")
    assert only_figure(pages.caption(330, 175, "Figure 1: Values"))["box"][0] > 320


@pytest.mark.parametrize("pointer", ["Cont.", "(See legend on next page.)"])
def test_the_caption_may_come_with_a_later_part(pointer):
    pages = with_plot().caption(150, 330, f"Figure 1. {pointer}").next()
    figure = only_figure(pages.shape(*PLOT).caption(150, 330, "Figure 1. Depths"))
    assert (figure["page"], figure["caption"]) == (1, "Depths")


def test_a_caption_apart_from_its_figure_has_no_box():
    assert only_figure(Pages().prose(72).text(72, 200, "Figure 1. Depths of the wells").prose(230))["box"] is None


def test_a_turned_page_gives_the_box_as_it_is_shown():
    pages = Pages()
    pages.canvas.setPageRotation(180)
    with pages.turned(180):
        pages.prose(72).shape(*PLOT).caption(150, 330, "Figure 1: Depths")
    assert is_near(only_figure(pages)["box"], PLOT)


def test_line_numbers_stay_out_of_a_figure_of_text():
    pages = Pages().prose(72).text(90, 192, "x = 1", "y = 2", "z = 3").caption(90, 240, "Figure 1: Values").prose(264)
    for number in range(30):
        pages.text(40, 72 + 12 * number, str(100 + number), size=7)
    assert only_figure(pages)["box"][0] > 80
