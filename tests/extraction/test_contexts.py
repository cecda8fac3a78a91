import pytest

from tests.support.reference_pages import ENTRIES, PROSE, Pages


def cited(text, label="", entries=ENTRIES):
    """The contexts of each reference that has any, by its number."""
    references = Pages().body(text).heading().entries(entries, label).references()
    return {at: [c["text"] for c in found["contexts"]] for at, found in enumerate(references, 1) if found["contexts"]}


@pytest.mark.parametrize(
    ("mark", "label", "numbers"),
    [
        ("[3]", "[{}] ", [3]),
        ("[3, 5-7]", "{}. ", [3, 5, 6, 7]),
        ("[2]–[4]", "[{}] ", [2, 3, 4]),
        ("[3, pp. 4, 7]", "[{}] ", [3]),
        ("(3, 5)", "{}. ", [3, 5]),
        ("in Ref. 4", "[{}] ", [4]),
        ("[AO02, AO04]", "[AO0{}] ", [2, 4]),
        ("by Abara and Okafor (2001)", "", [1]),
        ("by Brandt et al. (2002)", "", [2]),
        ("(Abara & Okafor, 2001; Duval and Okafor 2004: 12)", "", [1, 4]),
    ],
)
def test_styles_of_citing(mark, label, numbers):
    sentence = f"This was shown {mark} long ago."
    assert cited(f"Tides matter. {sentence} We go on.", label) == {number: [sentence] for number in numbers}


def test_raised_numbers_cite_but_powers_of_units_do_not():
    found = cited(
        "Tides have been measured often.^1,3-4^ Each plot of 5 cm^2^ was sown with type B5 in rows 6 and 7.", "{}. "
    )
    assert found == {number: ["Tides have been measured often.[1,3-4]"] for number in (1, 3, 4)}


def test_intervals_and_equations_cite_nothing():
    assert list(cited("It lies in [0, 1] or the interval [2, 3], by (5) and a[1] = 0, as is known [4].", "[{}] ")) == [
        4
    ]


def test_an_equations_number_cites_nothing_where_round_brackets_do():
    assert list(cited("It is known (3, 5). So it follows from Eq. (2) too.", "{}. ")) == [3, 5]


def test_letters_and_coauthors_tell_works_of_one_year_apart():
    rest = "A study of tides and their causes. Journal of Samples, 3, 1-9."
    names = [
        "Abara, A. (2003a).",
        "Abara, A. (2003b).",
        "Abara, A. (2003c).",
        "Abara, A. (2004).",
        "Abara, A., & Lee, C. (2004).",
    ]
    entries = [f"{name} {rest}" for name in names]
    assert list(cited("It is so (Abara, 2003a,c; Abara and Lee 2004).", entries=entries)) == [1, 3, 5]
    assert list(cited("See Abara (2003b, 2004).", entries=entries)) == [2, 4]


def test_a_sentence_runs_over_a_page_and_past_a_footnote():
    pages = Pages().body().next_column().body(PROSE + "The tides of the northern coast were first")
    pages.add("A footnote in small type.", size=7).next_page().body("measured by others [2]. We go on.")
    second = pages.heading().entries(label="[{}] ").references()[1]
    assert second["contexts"] == [
        {"text": "The tides of the northern coast were first measured by others [2].", "page": 2}
    ]


def test_a_label_means_the_list_of_its_own_chapter():
    pages = Pages().body("First we cite [1].").heading().entries(ENTRIES[:2], "[{}] ").next_page()
    references = pages.body("Then we cite [2].").skip_to(300).heading().entries(ENTRIES[2:4], "[{}] ").references()
    assert [len(reference["contexts"]) for reference in references] == [1, 0, 0, 1]


def test_an_index_cites_nothing_but_a_citation_needs_no_space():
    text = (
        "It calls r(para[1]) on A[2], A[3] and sums[5], from sums[i]. That is due to Brandt[4] and is known [6, 7, 8]."
    )
    assert list(cited(text, "[{}] ")) == [4, 6, 7, 8]
