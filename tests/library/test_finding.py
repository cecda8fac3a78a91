"""A search must not mislead."""

from contextlib import closing

import pytest

from pase_crawler.library.model import SearchQuery
from pase_crawler.library.reading.experts import experts
from pase_crawler.library.reading.search import search
from pase_crawler.library.storage.database import open_library
from tests.support.library import add, prose

AGENTS, WALLS, CODE, PLAIN, LONG = (
    "Agents at Play",
    "Concrete Walls",
    "Fast Lists in C++",
    "Portable C",
    "A Long Thesis",
)


@pytest.fixture(scope="module")
def library(shared_place):
    with closing(open_library(shared_place, create=True)) as database:
        body = f"{prose(1)} We apply reinforcement learning to games. {prose(2)}"
        add(database, AGENTS, "Fernando Bacao", body=body, year=2019, doi="10.1234/a_b", arxiv_id="1901.00001v2")
        body = f"We reinforce learning about walls, under gravity. {prose(3)} A quantum of steel. See 10.1234/a_b."
        add(database, WALLS, "Ana Rocha Costa", body=body)
        add(
            database,
            CODE,
            "Gerrit van den Burg",
            body="Templates in C++11 beat C#. Games use them. A type I error.",
            year=2020,
        )
        add(database, PLAIN, "Rocha Placeholder", body="Games in plain C, with a type II error.")
        add(
            database,
            LONG,
            "Dan Specimen",
            body=f"moons of ice {'the end ' * 300}{prose(4, 30_000)} the icy moons zeolite",
        )
        yield database


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        (SearchQuery("10.1234/A_B"), {AGENTS}),
        (SearchQuery(" https://doi.org/10.1234/a_b "), {AGENTS}),
        (SearchQuery("arXiv:1901.00001"), {AGENTS}),
        (SearchQuery("https://arxiv.org/abs/1901.00001v1"), {AGENTS}),
        (SearchQuery("10.48550/arXiv.1901.00001"), {AGENTS}),
        (SearchQuery("10.1234/unknown"), set()),
        (SearchQuery("C++"), {CODE}),
        (SearchQuery("c#"), {CODE}),
        (SearchQuery("games C"), {PLAIN}),
        (SearchQuery("games NOT templates"), {AGENTS, PLAIN}),
        (SearchQuery("games AND NOT (C++ OR plain)"), {AGENTS}),
        (SearchQuery("NOT games"), {WALLS, LONG}),
        (SearchQuery('"icy moons" zeolite'), {LONG}),
        (SearchQuery('"the icy moons"'), {LONG}),
        (SearchQuery('"type I error"'), {CODE}),
        (SearchQuery('error -"type I"'), {PLAIN}),
        (SearchQuery('"zeolite moons"'), set()),
        (SearchQuery('moons NOT "icy moons"'), set()),
        (SearchQuery(author="Bacao Fernando"), {AGENTS}),
        (SearchQuery(author="Bacao F"), {AGENTS}),
        (SearchQuery(author="Bacao Maria"), set()),
        (SearchQuery(author="Rocha"), {WALLS}),
        (SearchQuery(author="Ana Rocha Costa"), {WALLS}),
        (SearchQuery(author="Burg"), {CODE}),
        (SearchQuery(author="G. van den Burg"), {CODE}),
    ],
)
def test_a_query_finds_what_it_means(library, query, expected):
    assert {hit.title for hit in search(library, query).hits} == expected


def test_a_text_of_any_size_is_taken(database):
    add(database, "Long Words", abstract=" ".join(f"{number}{'x' * 90}" for number in range(13_000)), body="")
    assert search(database, SearchQuery("long words")).total == 1


def test_a_sign_is_marked_with_its_word(library):
    [hit] = search(library, SearchQuery("c++ c#")).hits
    assert hit.snippet.startswith("Templates in C++11 beat C#.")
    assert [hit.snippet[start:end] for start, end in hit.marks] == ["C++", "C#"]


def test_a_filter_on_years_counts_the_undated_papers_that_it_hides(library):
    found = [
        search(library, SearchQuery(text, year=year))
        for text, year in (("games", "2019-"), ("games", ""), ("plain games", "2019"))
    ]
    assert [(each.total, each.undated) for each in found] == [(2, 1), (3, 0), (0, 1)]


@pytest.mark.parametrize(
    ("topic", "expected"),
    [
        ("reinforcement learning", ["Bacao"]),
        ("quantum gravity", []),
        ("quantum games", []),
        ("concrete wall", ["Costa"]),
    ],
)
def test_an_expert_has_written_the_topics_own_words_together(library, topic, expected):
    assert [expert.person.family for expert in experts(library, topic)] == expected
