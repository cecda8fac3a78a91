import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.reference_pages import ENTRIES, PROSE, SURNAMES, Pages

LAYOUTS = {"hanging": {"rest": 12}, "first line": {"first": 12}, "spaced": {"gap": 5}, "flush": {"gap": 0}}


def test_a_reference_has_its_label_page_and_fields():
    first = Pages().body().heading().entries(label="[{}] ").references()[0]
    assert first["authors"] == [{"given": "A.", "family": "Abara"}, {"given": "B.", "family": "Okafor"}]
    assert first["title"] == "A comparative study of tidal marshes over long periods"
    assert (first["label"], first["page"], first["year"], first["pages"]) == ("[1]", 1, 2001, "11-29")


@pytest.mark.parametrize("label", ["[{}] ", "{}. ", "({}) ", "{}) ", "{} ", "[AO0{}] ", "[Abara et al., 200{}] ", "• "])
def test_labelled_lists_are_split_across_columns(label):
    assert Pages().body().skip_to(560).heading().entries(label=label).texts() == ENTRIES


@pytest.mark.parametrize("layout", LAYOUTS)
def test_lists_without_labels_are_split_across_pages(layout):
    assert Pages().body().next_column().skip_to(560).heading().entries(**LAYOUTS[layout]).texts() == ENTRIES


@pytest.mark.parametrize(
    "heading",
    ["7. REFERENCES", "Works Cited", "Literaturverzeichnis", "Références bibliographiques", "R E F E R E N C E S"],
)
def test_headings(heading):
    assert Pages().body().heading(heading).entries(ENTRIES[:2]).texts() == ENTRIES[:2]


@pytest.mark.parametrize("label", ["[{}] ", "{}. ", ""])
def test_a_list_needs_no_heading(label):
    assert Pages().body().entries(label=label).texts() == ENTRIES


def test_numbered_steps_and_a_table_of_contents_are_no_list():
    steps = ["We mix the samples that were taken in 2019, which is slow."] * 4
    assert Pages().add("References 12").body().entries(steps, label="{}. ").texts() == []


@pytest.mark.parametrize("label", ["[{}] ", ""])
@pytest.mark.parametrize(
    "after", [PROSE, "Ada Example received the M.S. degree in 1999 from Sample University.", "Received 3 May 2020"]
)
def test_what_follows_the_list_is_left_out(label, after):
    assert Pages().body().heading().entries(label=label).next_column().add(after).texts() == ENTRIES


@pytest.mark.parametrize("label", ["[{}] ", ""])
def test_a_float_inside_the_list_is_passed_over(label):
    pages = Pages().body().heading().entries(ENTRIES[:5], label).next_column()
    pages.add("Table 2: Yields in 2019 for all the plots.", gap=25)
    assert pages.entries(ENTRIES[5:], label, start=6).texts() == ENTRIES


def test_closing_sections_beside_the_list_do_not_end_it():
    pages = Pages().body().heading().entries(ENTRIES[:5]).next_column().heading("Acknowledgements").body()
    assert pages.skip_to(400).entries(ENTRIES[5:]).texts() == ENTRIES


def test_a_second_list_is_added():
    pages = Pages().body().heading().entries(ENTRIES[:3], "[{}] ").heading("Appendix").body()
    assert pages.heading("Supplementary References").entries(ENTRIES[3:], "[{}] ").texts() == ENTRIES


def test_a_wrapped_number_or_word_is_no_label_or_heading():
    pages = Pages().body().heading().add("1. Abara A. Tides. Sample Letters. 2001;4:1-").add("2.", first=12)
    pages.add("2. Brandt B. Graphs. Sample Research").add("Notes. 2002;8:47.", first=12)
    assert pages.texts() == [
        "Abara A. Tides. Sample Letters. 2001;4:1-2.",
        "Brandt B. Graphs. Sample Research Notes. 2002;8:47.",
    ]


def test_labels_may_be_drawn_apart_from_their_entries():
    pages = Pages().body().heading()
    for number in range(4):
        pages.skip_to(300 + 40 * number).add(f"[{number + 1}]")
    for number in range(4):
        pages.skip_to(300 + 40 * number).add(ENTRIES[number], first=25, rest=25)
    assert pages.texts() == ENTRIES[:4]


def test_an_entry_goes_on_under_a_running_head_that_does_not_recur():
    pages = Pages().body().heading().add("[1] Abara, A. (2001). A study of").next_page().skip_to(60).add("Ada Example")
    pages.skip_to(120).add("tides. Sample Press.", first=12).entries(ENTRIES[1:], "[{}] ", start=2)
    assert pages.texts() == ["Abara, A. (2001). A study of tides. Sample Press.", *ENTRIES[1:]]


def test_a_year_that_starts_the_list_is_no_label():
    assert Pages().body().heading().entries(["2021. https://example.org/wiki/Tides", *ENTRIES]).texts()[1:] == ENTRIES


def test_line_numbers_are_taken_off():
    assert Pages(line_numbers=True).body(PROSE * 2).next_page().heading().entries().texts() == ENTRIES


@pytest.mark.parametrize("dash", ["———.", "___,", "—"])
def test_a_dash_repeats_the_authors(dash):
    again = f"{dash} (2005). Another look at tidal marshes and their soils. Journal of Samples, 9, 1-8."
    first, second = Pages().body().heading().entries([ENTRIES[0], again]).references()
    assert (second["authors"], second["year"], second["text"]) == (first["authors"], 2005, again)


@settings(max_examples=40)
@given(
    st.lists(
        st.sampled_from(
            [
                "References",
                "[1]",
                "[2] ,",
                "1.",
                "2",
                "—",
                "[",
                "(2003)",
                "^1^",
                "Appendix",
                *SURNAMES[:2],
                *ENTRIES[:2],
            ]
        ),
        max_size=12,
    )
)
def test_any_lines_give_a_list(lines):
    assert all(isinstance(text, str) for text in Pages().body().entries(lines).texts())
