from dataclasses import replace

import pytest

from pase_crawler.model.citation import Citation
from pase_crawler.model.names import Name
from pase_crawler.model.same_work import (
    AGREES,
    DIFFERS,
    UNKNOWN,
    Comparison,
    are_editions,
    have_other_dois,
    is_record_of,
    is_repeat,
    share_identifier,
)

MULLER, OKAFOR, STRANGER = Name("Eva", "Müller"), Name("Ada", "Okafor"), Name("Tom", "Brandt")
PAPER = Citation("1", "Tidal mixing in shallow northern fjords", (MULLER, OKAFOR), 2015, pages="11-20")
FIELDS = ("doi", "arxiv_id", "title", "authors", "year", "length")


@pytest.mark.parametrize("field", FIELDS)
def test_a_field_agrees_differs_or_is_unknown(field):
    full = replace(PAPER, doi="10.1000/a", arxiv_id="1501.00001")
    other = Citation("2", "Sand", (STRANGER,), 2016, doi="10.1000/b", arxiv_id="1501.00002", pages="1-3")
    answers = [getattr(Comparison(full, each), field)() for each in (full, other, Citation())]
    assert answers == [AGREES, DIFFERS, UNKNOWN]


@pytest.mark.parametrize(
    ("changes", "repeat", "edition", "record"),
    [
        ({}, True, True, True),
        ({"authors": (Name("E.", "Mueller"),)}, True, True, True),
        ({"title": "Tidal mixing in shallow northren fjords"}, True, False, True),
        ({"authors": ()}, True, False, True),
        ({"pages": "1-30"}, False, True, True),
        ({"year": 2019}, False, True, True),
        ({"year": 2020}, False, False, True),
        ({"authors": (OKAFOR, MULLER)}, False, False, True),
        ({"title": f"{PAPER.title}: a field study"}, False, False, True),
        ({"authors": (), "year": 2018}, False, False, True),
        ({"authors": (), "year": 2019}, False, False, False),
        ({"authors": (STRANGER,)}, False, False, False),
        ({"title": f"{PAPER.title}: part II"}, False, False, False),
        ({"title": ""}, False, False, False),
    ],
)
def test_how_much_each_judgement_asks_for(changes, repeat, edition, record):
    other = replace(PAPER, id="2", **changes)
    assert [judge(PAPER, other) for judge in (is_repeat, are_editions, is_record_of)] == [repeat, edition, record]


@pytest.mark.parametrize(
    ("doi", "is_other"), [("10.1000/b", True), ("10.1000/a", False), (None, False), ("10.5281/zenodo.1", False)]
)
def test_only_two_publishers_dois_name_two_works(doi, is_other):
    one, other = Citation(doi="10.1000/a"), Citation(doi=doi)
    assert have_other_dois(one, other) == have_other_dois(other, one) == is_other


def test_two_versions_on_arxiv_share_an_identifier_and_are_searched_for_apart():
    first, second = Citation(arxiv_id="1501.00001v1"), Citation(arxiv_id="1501.00001v2")
    assert share_identifier(first, second) and not is_repeat(first, second)
    assert not share_identifier(Citation(), Citation())


def test_a_sources_record_of_another_instalment_is_not_followed():
    cited = replace(PAPER, venue="Fjord Notes", volume="4")
    assert is_record_of(cited, replace(cited, volume="5"))
    assert not is_record_of(cited, replace(cited, volume="5", pages="61-70"))
