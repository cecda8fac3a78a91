"""Search and export."""

import json
from contextlib import closing

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from pase_crawler.citations.reader import parse_bibliography
from pase_crawler.errors import InputError
from pase_crawler.library.model import SearchQuery
from pase_crawler.library.reading.experts import experts
from pase_crawler.library.reading.export import export
from pase_crawler.library.reading.search import matching_works, search
from pase_crawler.library.storage.database import open_library
from tests.support.library import add, held, prose, reference

ODD = r"50% of {Braces & $Signs_1: \input #2 ~x^y"
TITLES = {
    "lichens": "Coastal Lichens",
    "more": "Coastal Lichens and Coastal Mosses: Lichens of the Coast",
    "moons": "Tidal Heating of Icy Moons",
    "chinese": "海岸地衣的分布研究",
    "odd": ODD,
}


@pytest.fixture(scope="module")
def library(shared_place):
    with closing(open_library(shared_place, create=True)) as database:
        table = {"number": "1", "caption": "Growth by site", "page": 2, "box": None, "text": "North · 0.41"}
        for body in (prose(1), prose(1) + " They grow slowly on granite."):
            add(database, TITLES["lichens"], "Jane Müller", "John Sample", year=2015, body=body, tables=[table])
        cited = [reference("Wages in Port Cities", "C. Placeholder")]
        add(
            database,
            TITLES["more"],
            "John Müller",
            year=2020,
            kind="thesis",
            acknowledgements="Thanks to the granite quarry.",
            references=cited,
        )
        code = {"number": None, "caption": None, "page": 3, "box": None, "text": "while ice melts do"}
        add(
            database,
            TITLES["moons"],
            "J. van der Berg",
            abstract="Not about <b>lichens</b>, but eﬃcient tides.",
            algorithms=[code],
            year=2020,
        )
        add(database, TITLES["chinese"], "Li Wei", "Bjørn Sample")
        cited = {"title": ODD, "venue": "Proc. R&D", "doi": "10.1234/a_b", "pages": "3-9", "year": 1999}
        add(database, "Bad \x00\x02 \ud800 characters", "Ada Example", claims={"citation": cited})
        yield database


def keys(found):
    return [next(key for key, title in TITLES.items() if title == hit.title) for hit in found.hits]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        (SearchQuery("coastal lichens"), ["lichens", "more"]),
        (SearchQuery("lichen -coastal"), ["moons"]),
        (SearchQuery('"icy moons"'), ["moons"]),
        (SearchQuery('"moons icy"'), []),
        (SearchQuery("gran*"), ["lichens"]),
        (SearchQuery("mosses OR unicorns"), ["more"]),
        (SearchQuery("efficien*"), ["moons"]),
        (SearchQuery("heati*"), ["moons"]),
        (SearchQuery("bjorn"), ["chinese"]),
        (SearchQuery("efficient"), ["moons"]),
        (SearchQuery("地衣"), ["chinese"]),
        (SearchQuery("muller mosses"), ["more"]),
        (SearchQuery(ODD), ["odd"]),
        (SearchQuery("lichens", year="2016-", kind="paper"), ["moons"]),
        (SearchQuery("lichens", year="-2015"), ["lichens"]),
        (SearchQuery(author="Muller"), ["more", "lichens"]),
        (SearchQuery(author="John Müller"), ["more"]),
        (SearchQuery(author="Müller, J."), ["more", "lichens"]),
        (SearchQuery(author="van der Berg"), ["moons"]),
        (SearchQuery(author="Johan van der Berg"), ["moons"]),
        (SearchQuery("north", within="tables"), ["lichens"]),
        (SearchQuery("north", within="figures"), []),
        (SearchQuery("melts", within="algorithms"), ["moons"]),
        (SearchQuery("granite", within="acknowledgements"), ["more"]),
        (SearchQuery("*"), []),
    ],
)
def test_a_query_gives_each_work_once_best_first(library, query, expected):
    found = search(library, query)
    assert (keys(found), found.total, found.has_all_words) == (expected, len(expected), True)


def test_snippets_mark_the_matches_and_pages_do_not_overlap(library):
    [hit] = search(library, SearchQuery("granite growing")).hits
    assert [hit.snippet[start:end] for start, end in hit.marks] == ["grow", "granite"]
    pages = [search(library, SearchQuery("lichens"), 2, offset) for offset in (0, 2, 4)]
    assert [(len(page.hits), page.total) for page in pages] == [(2, 3), (1, 3), (0, 3)]
    assert keys(pages[0]) + keys(pages[1]) == keys(search(library, SearchQuery("lichens")))


def test_some_of_the_words_will_do_for_a_search_but_not_for_an_export(library):
    found = search(library, SearchQuery("the tides of unicorns"))
    assert (keys(found), found.has_all_words) == (["moons"], False)
    assert matching_works(library, SearchQuery("the tides of unicorns")) == []


def test_a_bad_filter_is_named(library):
    with pytest.raises(InputError, match="2015-2019"):
        search(library, SearchQuery(year="last year"))


SYNTAX = st.lists(
    st.sampled_from(
        [*"\"'()*-^:{}+,;%_\\\0\ud800＂“”", "OR", "AND", "NOT", "NEAR(", "title:", " ", " ", "lichens", "地"]
    )
    | st.text(max_size=3)
)


@given(SYNTAX.map("".join), SYNTAX.map("".join), st.sampled_from(["", "tables"]))
@example("lichens " * 5000, "", "")
@example("'; DROP TABLE works; --", "%", "")
def test_any_typed_query_is_safe(library, text, author, within):
    assert search(library, SearchQuery(text, within=within)).total <= 5
    assert search(library, SearchQuery("", author, kind=author)).total <= 5
    assert len(experts(library, text)) <= 6


def test_experts_are_ranked_by_their_papers_on_the_topic(library):
    assert [str(expert.person) for expert in experts(library, "mosses OR lichens")][::3] == [
        "John Müller",
        "J. van der Berg",
    ]


@pytest.mark.parametrize("form", ["bibtex", "ris", "csl-json"])
def test_an_export_reads_back_as_it_was(library, form):
    text = b"".join(export(library, matching_works(library, SearchQuery()), form))
    read = parse_bibliography(text, form).records
    assert [each.description() for each in read] == [work.citation.description() for work in held(library)]


def test_the_dump_has_texts_references_and_the_works_that_they_lead_to(library):
    lines = list(map(json.loads, export(library, matching_works(library, SearchQuery(), with_missing=True), "jsonl")))
    by_title = {line["title"]: line for line in lines}
    assert by_title[TITLES["more"]]["versions"][0]["references"][0]["work"] == by_title["Wages in Port Cities"]["id"]
    assert ["granite" in version["text"] for version in by_title[TITLES["lichens"]]["versions"]] == [False, True]


def test_bibtex_has_a_plain_key_and_keeps_a_name_whole(tmp_path):
    with closing(open_library(tmp_path, create=True)) as library:
        add(
            library,
            "Icy moons",
            "A. Example",
            claims={"citation": {"authors": [{"given": "А. and Б.", "family": "Пример"}]}},
        )
        text = b"".join(export(library, matching_works(library, SearchQuery()), "bibtex")).decode()
    assert "{work" in text and "{Пример}, {А. and Б.}" in text
