import pytest

from pase_crawler.citations.repeats import group_repeats
from pase_crawler.model.citation import BadRecord, Citation
from pase_crawler.model.names import Name

TITLE = "Sorting Networks for Sparse Inputs"
ADA, BO = (Name("Ada", "Example"),), (Name("Bo", "Sample"),)


@pytest.mark.parametrize(
    ("one", "other", "is_one_work"),
    [
        ({"title": TITLE, "authors": ADA, "year": 2020}, {"title": TITLE.lower() + "."}, True),
        ({"title": TITLE, "doi": "10.1000/a"}, {"doi": "10.1000/a"}, True),
        ({"title": "Editorial", "authors": ADA}, {"title": "Editorial", "authors": (Name("A.", "EXAMPLE"),)}, True),
        ({"urls": ("http://a.test/",)}, {"urls": ("http://a.test/",)}, True),
        ({"title": "Editorial", "authors": ADA}, {"title": "Editorial"}, False),
        ({"title": TITLE, "authors": ADA}, {"title": TITLE, "authors": BO}, False),
        ({"title": TITLE, "year": 2019}, {"title": TITLE, "year": 2021}, False),
        ({"title": TITLE, "pages": "5-6"}, {"title": TITLE, "pages": "1-30"}, False),
        ({"title": TITLE, "doi": "10.1000/a"}, {"title": TITLE, "doi": "10.1000/b"}, False),
        ({"title": TITLE, "doi": "10.1000/book"}, {"title": "Coastal Lichens", "doi": "10.1000/book"}, False),
        (
            {"title": TITLE, "urls": ("http://a.test/",)},
            {"title": "Coastal Lichens", "urls": ("http://a.test/",)},
            False,
        ),
    ],
)
def test_records_are_one_work_only_where_nothing_tells_them_apart(one, other, is_one_work):
    assert len(group_repeats([Citation("1", **one), Citation("2", **other)])) == (1 if is_one_work else 2)


def test_a_work_has_all_that_its_records_say_and_every_record_stays():
    bad = BadRecord("2", "", 5, "broken")
    records = [
        Citation("1", TITLE, urls=("http://a.test/",)),
        bad,
        Citation("3", TITLE, ADA, doi="10.1000/a"),
        Citation("4", doi="10.1000/a"),
    ]
    work, kept = group_repeats(records)
    assert work.citation == Citation("1", TITLE, ADA, doi="10.1000/a", urls=("http://a.test/",))
    assert ([record.id for record in work.records], kept) == (["1", "3", "4"], bad)
