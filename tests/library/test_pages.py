"""The page of a hit."""

import pytest

from pase_crawler.library.model import SearchQuery
from pase_crawler.library.reading.search import search
from tests.support.library import add, prose

PAGES = [
    "Coastal Lichens\nWe count them on granite.",
    f"{prose(1)} They cling to basalt where the",
    f"1 A footnote about quarries.\nspray reaches. Only the ﬁner tuff stays bare.\n海岸地衣的分布。\n{prose(2)}",
    "Table 1: Growth by site\nThanks to the quarries.",
]
BODY = f"{prose(1)} They cling to basalt where the spray reaches. Only the ﬁner tuff stays bare.\n\n海岸地衣的分布。\n\n{prose(2)}"
TABLE = {"number": "1", "caption": "Growth by site", "page": 4, "box": None, "text": "North · 0.41"}
FIELDS = {"abstract": "We count them on granite.", "body": BODY, "tables": [TABLE], "acknowledgements": "Thanks to the quarries."}  # fmt: skip


@pytest.mark.parametrize(
    ("text", "within", "page"),
    [
        ("granite", "", 1),
        ("basalt", "", 2),
        ("spray", "", 3),
        ("FINER", "", 3),
        ("地衣", "", 3),
        ("growth", "", 4),
        ("north", "tables", 4),
        ("quarry", "acknowledgements", 4),
        ("coastal", "", None),
        ("", "", None),
    ],
)
def test_a_hit_has_the_page_of_its_snippet(database, text, within, page):
    add(database, "Coastal Lichens", "Jane Müller", page_texts=PAGES, **FIELDS)
    assert [hit.page for hit in search(database, SearchQuery(text, within=within)).hits] == [page]


def test_a_match_in_another_version_names_that_version(database):
    add(database, "Coastal Lichens", "Jane Müller", doi="10.1234/lichens", body=BODY, page_texts=PAGES[:3], pages=9)
    add(database, "Coastal Lichens", "Jane Müller", arxiv_id="2101.00001", page_texts=PAGES, **FIELDS)
    [hit] = search(database, SearchQuery("north", within="tables")).hits
    assert (hit.document, hit.version, hit.page) == (1, 2, 4)
