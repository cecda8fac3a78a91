"""Which claim settles a field."""

import pytest

from pase_crawler.library.claims import Provenance, settle
from tests.support.library import names

TITLE = "Truthful Auctions for Efficient Sorting"
IN_JOURNAL = {"year": 2013, "venue": "Journal of Sample Studies", "volume": "7", "issue": "2", "pages": "20-31"}
AT_MEETING = {"year": 2011, "venue": "Proc. Sample Conference", "pages": "1-9"}


def settled(edits=None, **claims):
    values = settle(
        [(origin.replace("index", "source:crossref"), each) for origin, each in claims.items()], edits
    ).values
    return {name: value for name, value in values.items() if value}


@pytest.mark.parametrize(
    ("cited", "printed", "expected"),
    [
        ("Truthfull Auctions for Efficient Sorting", TITLE, TITLE),
        ("Truthful Auction for Efficient Sorting", TITLE, TITLE),
        ("Truthful Auctions of Efficient Sorting", TITLE, TITLE),
        (TITLE, "Truthful Auctions for Ecient Sorting", TITLE),
        (TITLE, f"{TITLE}1", TITLE),
        (TITLE, f"{TITLE} q", TITLE),
        (TITLE, "Truthful Auctions for Efficient", TITLE),
        (TITLE, "Journal of Sample Studies", TITLE),
    ],
)
def test_the_printed_title_outranks_a_slip_but_a_misread_one_does_not(cited, printed, expected):
    assert settled(citation={"title": cited}, extracted={"title": printed}) == {"title": expected}


def test_a_scan_and_a_lone_file_do_not_outrank_a_citation_that_is_borne_out():
    misread = {"title": TITLE.replace("ful", "fnl")}
    assert settled(citation={"title": TITLE}, extracted=misread | {"is_ocr": True}) == {"title": TITLE}
    assert settled(citation={"title": TITLE}, index={"title": TITLE}, extracted=misread) == {"title": TITLE}


@pytest.mark.parametrize(
    ("claims", "expected"),
    [
        ({"citation": {"year": 1999}, "extracted": {"year": 2013}}, {"year": 2013}),
        ({"citation": IN_JOURNAL | {"year": 2012}, "extracted": IN_JOURNAL}, IN_JOURNAL),
        # A preprint is older than its article.
        ({"citation": IN_JOURNAL, "extracted": {"year": 2011}}, IN_JOURNAL),
        ({"index": {"year": 2011, "venue": "arXiv"}, "extracted": IN_JOURNAL}, IN_JOURNAL),
        ({"citation": IN_JOURNAL, "index": {"year": 2011, "arxiv_id": "1101.00001"}, "extracted": {"year": 2011}}, IN_JOURNAL | {"arxiv_id": "1101.00001"}),
        ({"citation": IN_JOURNAL, "extracted": {"year": 2012, "venue": IN_JOURNAL["venue"]}}, IN_JOURNAL),
        ({"citation": IN_JOURNAL, "extracted": IN_JOURNAL | {"year": 2012, "volume": "1", "pages": "1-48"}}, IN_JOURNAL),
        # Only a reprint cites nothing that is newer.
        ({"citation": IN_JOURNAL, "extracted": {"year": 2024, "cites_until": 2012}}, IN_JOURNAL),
        ({"citation": IN_JOURNAL, "extracted": {"year": 2024, "cites_until": 2022}}, {"year": 2024}),
        # The file and an index agree.
        ({"citation": AT_MEETING, "index": IN_JOURNAL, "extracted": {"year": 2013}}, IN_JOURNAL),
        # No year goes with another record's pages.
        ({"citation": {"year": 2011, "venue": "Proc. Sample Conference"}, "index": IN_JOURNAL}, AT_MEETING | {"pages": None}),
        ({"extracted": {"year": 2011}, "references": IN_JOURNAL}, {"year": 2011}),
        ({"extracted": {"year": 2011}, "references": {"pages": "20-31"}}, {"year": 2011}),
        ({"citation": {"year": 2013, "venue": "J. Sample Stud."}, "index": IN_JOURNAL}, IN_JOURNAL | {"venue": "J. Sample Stud."}),
    ],
)  # fmt: skip
def test_where_a_work_appeared_is_taken_from_one_edition(claims, expected):
    assert settled(**claims) == {name: value for name, value in expected.items() if value}


def test_what_the_file_and_an_index_agree_on_wins_and_an_edit_over_all():
    true = {"title": TITLE, "authors": names("Ada Example", "Ben Sample"), "doi": "10.1234/a", "year": 2013}
    wrong = {"title": "Sorting by Auction", "authors": names("Cleo Placeholder"), "doi": "10.1234/b", "year": 2014}
    assert settled(citation=wrong, index=true, extracted=true) == true
    assert settled({"year": 1850, "doi": None}, index=true, extracted=true).keys() == {"title", "authors", "year"}
    assert settle([("extracted", true)], {"year": 1850}).origins["year"] == "edit"


def test_a_misspelt_author_gives_way_but_not_to_an_affiliations_mark():
    right = {"authors": names("Ada Example", "Ben Sample")}
    assert settled(citation={"authors": names("Ada Exmaple", "Ben Sample")}, extracted=right) == right
    assert settled(citation=right, extracted={"authors": names("Ada Exampleb", "Ben Sample")}) == right


def test_a_second_citation_of_a_file_does_not_lend_the_first_its_pages():
    first = Provenance({"citation": {"year": 2011}}).joined_with(
        Provenance({"citation": IN_JOURNAL | {"doi": "10.1/a"}})
    )
    assert settled(**first.claims) == {"year": 2011, "doi": "10.1/a"}
