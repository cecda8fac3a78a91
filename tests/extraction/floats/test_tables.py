import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from tests.support.floats import ROWS, Pages, is_near

STYLES = ["booktabs", "grid", "plain"]


def only_table(pages):
    (table,) = pages.floats()["tables"]
    return table


def captioned():
    return Pages().prose(72).caption(150, 185, "Table 1: Wells")


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("caption_top", [185, 285])
def test_a_table_is_read_without_its_caption_and_notes(style, caption_top):
    pages = Pages().prose(72).table(150, 200, style=style).caption(150, caption_top, "Table 1: Wells").prose(320)
    table = only_table(pages.text(150, 266, "Depths are in metres.", size=8))
    assert (table["number"], table["caption"], table["cells"]) == ("1", "Wells", ROWS)
    assert is_near(table["box"][:2] + table["box"][3:], (150, 200, 260))


def test_the_label_may_stand_above_the_title():
    pages = Pages().caption(260, 170, "TABLE IV").text(235, 182, "WELLS OF THE NORTH", size=7).table(150, 200)
    table = only_table(pages)
    assert (table["number"], table["caption"], table["cells"]) == ("IV", "WELLS OF THE NORTH", ROWS)


def test_the_caption_may_stand_beside_the_table():
    pages = Pages().prose(72).caption(72, 200, "Table 1 Wells of the", "northern district").table(180, 200).prose(290)
    assert only_table(pages)["cells"] == ROWS


@pytest.mark.parametrize("style", STYLES)
def test_cells_that_wrap_are_joined(style):
    rows = [["Site", "Kind of\nground", "Yield"], ["North", "Loose sand over\nheavy clay", "0.41"], *ROWS[2:]]
    cells = only_table(captioned().table(150, 200, rows, style))["cells"]
    assert cells == [[cell.replace("\n", " ") for cell in row] for row in rows]


def test_a_spanning_heading_is_in_its_first_column():
    pages = captioned().rule(150, 200, 510).text(335, 203, "Depth by year", size=9).rule(242, 214, 480)
    rows = [["Site", "2001", "2002", "2003"], ["North", "1", "2", "3"], ["South", "4", "5", "6"]]
    pages.table(150, 215, rows, "plain").rule(150, 230, 510).rule(150, 260, 510)
    assert only_table(pages)["cells"] == [["Site", "Depth by year", "", ""], ["", *rows[0][1:]], *rows[1:]]


def test_a_shaded_head_needs_no_rule():
    pages = captioned().shape(150, 200, 420, 215, grey=0.8).table(150, 200, style="plain")
    assert only_table(pages.rule(150, 230, 420).rule(150, 245, 420).rule(150, 260, 420))["cells"] == ROWS


def test_crowded_numbers_are_parted():
    rows = [["1001", "2002", "3003"], ["4004", "5005", "6006"], ["7007", "8008", "9009"]]
    assert only_table(captioned().table(150, 200, rows, column=21))["cells"] == rows


@pytest.mark.parametrize("offset", [-15, 68], ids=["captions above", "captions below"])
def test_stacked_tables_get_their_own_captions(offset):
    pages, other = Pages(), [["Year", "Rain", "Snow"], *ROWS[1:]]
    for number, (top, rows) in enumerate([(100, ROWS), (190, other)], 1):
        pages.caption(150, top + offset, f"Table {number}: Wells").table(150, top, rows)
    assert [table["cells"] for table in pages.floats()["tables"]] == [ROWS, other]


@pytest.mark.parametrize("style", STYLES)
def test_tables_side_by_side_are_kept_apart(style):
    pages = Pages().prose(200)
    for number, left in enumerate([72, 330], 1):
        pages.caption(left + 40, 85, f"Table {number}: Wells").table(left, 100, style=style, column=60)
    assert [table["cells"] for table in pages.floats()["tables"]] == [ROWS, ROWS]


def test_a_table_leaves_the_figure_under_it_alone():
    found = captioned().table(150, 200).shape(150, 280, 420, 380).caption(150, 390, "Figure 1: Depths").floats()
    assert is_near(found["tables"][0]["box"], (150, 200, 420, 260))
    assert is_near(found["figures"][0]["box"], (150, 280, 420, 380))


@pytest.mark.parametrize(("degrees", "box"), [(90, (210, 282, 270, 552)), (-90, (342, 240, 402, 510))])
def test_a_sideways_table_is_read(degrees, box):
    pages = Pages()
    with pages.turned(degrees):
        pages.caption(150, 285, "Table 1: Wells").table(150, 300)
    table = only_table(pages)
    assert table["cells"] == ROWS and is_near(table["box"], box)


@pytest.mark.parametrize("caption", ["Table 1 (continued)", "Table 1: Wells", "Table 1. Cont.", ""])
def test_a_table_that_goes_on_is_one_table(caption):
    more = [["Marsh", "2", "0.90"], ["Heath", "5", "0.33"]]
    pages = Pages().prose(72, 45).caption(150, 640, "Table 1: Wells").table(150, 655).next()
    table = only_table(pages.caption(150, 72, caption).table(150, 87, [ROWS[0], *more]).prose(170))
    assert (table["page"], table["caption"], table["cells"]) == (1, "Wells", ROWS + more)
    (rest,) = table["continued"]
    assert rest["page"] == 2 and is_near(rest["box"], (150, 87, 420, 132))


def test_a_table_beside_its_caption_keeps_its_head_where_others_stand_under_theirs():
    pages = Pages()
    for number in (1, 2):
        pages.prose(72).caption(150, 185, f"Table {number}: Wells").table(150, 200).prose(320).next()
    pages.prose(72).shape(220, 200, 490, 218, 0.9).table(220, 205, style="plain")
    table = pages.caption(72, 198, "Table 3: Wells on the north bank", "of the river").prose(320).floats()["tables"][2]
    assert table["cells"] == ROWS and table["box"][1] < 202


def test_a_caption_may_be_left_on_the_page_before():
    table = only_table(Pages().prose(72, 50).caption(150, 705, "Table 1: Wells").next().table(150, 72).prose(170))
    assert (table["page"], table["cells"]) == (2, ROWS)


@seed(1)
@settings(max_examples=30, deadline=None, database=None)
@given(
    st.lists(st.lists(st.text("ab1.( -\n", max_size=30), min_size=3, max_size=3), min_size=1, max_size=6),
    st.sampled_from(STYLES),
    st.integers(10, 120),
)
def test_any_table_gives_rows_of_one_length(rows, style, column):
    table = only_table(captioned().table(150, 200, rows, style, column))
    assert len(set(map(len, table["cells"]))) <= 1


def test_standard_errors_are_a_row_of_their_own():
    rows = [["Term", "Model", "Other"], ["Rain", "0.41**", "0.38"], ["", "(0.02)", "(0.20)"], ["Wells", "120", "120"]]
    assert only_table(captioned().table(150, 200, rows))["cells"] == rows


def test_the_head_of_a_table_is_no_caption():
    rows = [["Algorithm E2E", "Depth", "Yield"], *ROWS[1:]]
    found = captioned().table(150, 200, rows).floats()
    assert found["tables"][0]["cells"] == rows and not found["algorithms"]
