import pytest
from hypothesis import given
from hypothesis import strategies as st

from pase_crawler.matching.titles import SearchableText
from pase_crawler.model.similarity import (
    has_full_name,
    has_surname,
    same_but_garbled,
    same_title,
    same_work_title,
    squash,
    squash_each,
    words,
)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Eﬃcient, naïve Bayes!", "efficient naive bayes"),
        ("memory safety for c", "Memory Safety for C++"),
        ("Independant sets in graphs", "Independent sets in graphs"),
        ("Data-base systems", "Database Systems"),
        ("Colour vision in bees", "Color vision in bees"),
        ("Reiforcement learning in games", "Reinforcement learning in games"),
        ("The theory of rings & fields", "Theory of rings and fields"),
        ("TNF-α in the lung", "TNF-alpha in the lung"),
        ("So ware a acks in the o ce", "Software attacks in the office"),
    ],
)
def test_spellings_of_one_title(one, other):
    assert same_title(one, other) and same_title(other, one)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Graph minors, part I", "Graph minors, part II"),
        ("Evaluating GPT-3 on exams", "Evaluating GPT-4 on exams"),
        ("Supervised word alignment", "Unsupervised word alignment"),
        ("Symmetric key exchange", "Asymmetric key exchange"),
        ("Microeconomics of growth", "Macroeconomics of growth"),
        ("Drug uptake in vivo", "Drug uptake in vitro"),
        ("Sleep and memory in cats", "Sleep and memory in rats"),
        ("Treating hepatitis B early", "Treating hepatitis C early"),
        ("Vitamin A in early childhood", "Vitamin D in early childhood"),
        ("Attention is all you need", "Attention is not all you need"),
        ("Coastal erosion in Iceland", "Coastal erosion in Ireland"),
        ("Malaria control in Zambia", "Malaria control in Gambia"),
        ("Nitrate uptake by wheat", "Nitrite uptake by wheat"),
        ("Memory safety for C", "Memory safety for C++"),
        ("Graph minors", "Graph minors: a reply to our critics"),
        ("", ""),
    ],
)
def test_titles_of_different_works(one, other):
    assert not same_work_title(one, other) and not same_work_title(other, one)


def test_a_subtitle_may_be_missing_unless_it_names_a_sequel():
    assert same_work_title("Graph minors: a survey", "Graph minors")
    assert not same_work_title("Graph minors: part 2", "Graph minors")
    assert not same_work_title("Graph minors: a survey", "Graph minors: lower bounds")


def test_a_faulty_font_excuses_only_its_own_characters():
    assert same_but_garbled("The e昀昀ect of online campaigns", "The effect of online campaigns")
    assert not same_but_garbled("The e昀昀ect of offline campaigns", "The effect of online campaigns")
    assert not same_but_garbled("The role of TNF-β in the lung", "The role of TNF-α in the lung")


def test_names_are_found_as_papers_print_them():
    assert has_surname("J. M¨uller1,2 and others", "Müller")
    assert has_surname("Jan Mueller", "Müller")
    assert has_surname("Wei Lia,b", "Li")
    assert not has_surname("A list of linear models", "Li")
    assert has_full_name("by Ada K. Example", "Ada", "Example") and has_full_name("A. Example", "Ada", "Example")
    assert not has_full_name("Bo Example", "Ada", "Example")


@given(st.text())
def test_squash_is_the_words_joined(text):
    assert squash(text) == "".join(words(text))


@given(st.lists(st.text(max_size=30), max_size=5), st.data())
def test_a_title_with_one_letter_dropped_is_found_among_any_lines(noise, data):
    title = "Sorting Networks for Sparse Inputs"
    gap = data.draw(st.integers(1, len(title) - 2))
    text = SearchableText([*noise, title, *noise])
    [span] = text.find(title[:gap] + title[gap + 1 :], 86)
    assert text.raw[span.start : span.end] == title


@given(st.lists(st.text()))
def test_lines_are_squashed_together_as_they_are_alone(lines):
    assert squash_each(lines) == [squash(line) for line in lines]
