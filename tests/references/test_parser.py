import json
import unicodedata
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pase_crawler.model.names import split_names
from pase_crawler.references.links import find_arxiv_id, find_doi, find_url
from pase_crawler.references.parser import parse_reference
from pase_crawler.references.spans import FieldSpan, repaired

TITLE = "Counting herons in tidal marshes"
STYLES = [
    f"A. B. Müller and C. Okafor, “{TITLE},” Journal of Coastal Birds, vol. 12, no. 3, pp. 45–67, 2019.",
    f"Müller, A. B., & Okafor, C. (2019). {TITLE}. Journal of Coastal Birds, 12(3), 45–67.",
    f"Müller AB, Okafor C. {TITLE}. Journal of Coastal Birds. 2019;12(3):45-67.",
    f"Anna B. Müller and Chidi Okafor. 2019. {TITLE}. Journal of Coastal Birds 12, 3 (2019), 45–67.",
    f"Müller, A.B., Okafor, C.: {TITLE}. Journal of Coastal Birds 12(3), 45–67 (2019)",
]


@pytest.mark.parametrize("marker", ["", "[3] ", "3. ", "(12) ", "[MO19] ", "• "])
@pytest.mark.parametrize("text", STYLES)
def test_common_styles(marker, text):
    found = parse_reference(marker + text)
    assert [name.family for name in found.authors] == ["Müller", "Okafor"]
    assert (found.title, found.venue, found.year) == (TITLE, "Journal of Coastal Birds", 2019)
    assert (found.volume, found.issue, found.pages) == ("12", "3", "45-67")


def test_spans_point_into_the_text_as_given():
    text = unicodedata.normalize("NFD", "[1]  " + STYLES[1].replace("in tidal", "in  tidal"))
    found = parse_reference(text)
    assert [text[start:end] for start, end, label in found.spans if label == "title"] == [
        "Counting herons in  tidal marshes"
    ]
    assert (found.title, found.authors[0].family) == (TITLE, "Müller")


def test_a_chapter_has_editors_and_a_title_keeps_its_marks():
    found = parse_reference(
        "Okafor, C. (2001). Why count herons? In D. Lee & E. Roy (Eds.), Marsh birds (pp. 1-9). London: Sample Press."
    )
    assert (found.title, found.publisher) == ("Why count herons?", "Sample Press")
    assert [name.family for name in found.editors] == ["Lee", "Roy"]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("A. B. Smith, C. Jones and D.-E. van der Berg", "Smith, A. B.|Jones, C.|van der Berg, D.-E."),
        ("Smith, A. B., Jones, C., & de la Cruz, D.", "Smith, A. B.|Jones, C.|de la Cruz, D."),
        ("Smith AB, Di Jones C, Lee J-H, et al", "Smith, AB|Di Jones, C|Lee, J-H"),
        ("Smith, A.B.; Jones, C", "Smith, A.B.|Jones, C."),
        ("Smith, Anna B., Carl Jones, and Dee Lee", "Smith, Anna B.|Jones, Carl|Lee, Dee"),
        ("Anna Smith, Carl Jones", "Smith, Anna|Jones, Carl"),
        ("Garcia Lopez, Maria", "Garcia Lopez, Maria"),
        ("Berg, L. van, Smith Jr., A.", "van Berg, L.|Smith, A."),
        ("NH Smith, MZ Ali", "Smith, NH|Ali, MZ"),
        ("A.Smith et B. LEE", "Smith, A.|LEE, B."),
        ("Food and Agriculture Organization", "Food and Agriculture Organization, "),
    ],
)
def test_lists_of_names(text, names):
    assert "|".join(f"{name.family}, {name.given}" for name in split_names(text)) == names


@pytest.mark.parametrize(
    ("find", "text", "link"),
    [
        (find_doi, "(doi:10. 1234/j.Ab.2015. 10.004) Epub", "10.1234/j.ab.2015.10.004"),
        (find_doi, "https://doi.org/10.1234/ab(1)2. 2019.", "10.1234/ab(1)2"),
        (find_doi, "doi: 10.1234/abc. PMID: 123456", "10.1234/abc"),
        (find_url, "URL http: //example. org/a_b/ c.pdf. Accessed 2020.", "http://example.org/a_b/c.pdf"),
        (find_url, "https://doi.org/10.1234/abc", None),
        (find_arxiv_id, "arXiv preprint arXiv:2101. 01234v2, 2021", "2101.01234v2"),
        (find_arxiv_id, "CoRR, abs/1412.0001", "1412.0001"),
        (find_arxiv_id, "[hep-th/9901001]", "hep-th/9901001"),
    ],
)
def test_links_that_a_line_break_cut(find, text, link):
    assert find(text) == link


@pytest.mark.parametrize(
    ("text", "said", "fields"),
    [
        (
            "A. Lee, B. Roy Marsh birds",
            {"author": "A. Lee, B", "title": "Roy Marsh birds"},
            ["A. Lee, B. Roy", "Marsh birds"],
        ),
        ("Bird research 21. 2", {"venue": "Bird research 21. 2"}, ["Bird research", "21", "2"]),
        ("Birds (2003) doi:10.1234/5", {"title": "Birds", "pages": "10.1234/5"}, ["Birds", "2003", "10.1234/5"]),
    ],
)
def test_repairs(text, said, fields):
    spans = [FieldSpan(text.index(part), text.index(part) + len(part), label) for label, part in said.items()]
    assert [text[start:end] for start, end, _ in repaired(text, spans)] == fields


PIECES = ["Smith", "A.", ", ", " ", "(", ")", "2019", "10.1234/", "http://", "“", " and ", "et al.", "[1]", "\ud800"]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=25).map("".join))
def test_any_text_gives_ordered_spans(text):
    found = parse_reference(text)
    edges = [0, *(edge for start, end, _ in found.spans for edge in (start, end)), len(text)]
    assert all(one <= other for one, other in pairwise(edges))
    assert json.loads(json.dumps(found.as_dict()))["text"] == json.loads(json.dumps(text))
    assert all(name.family for name in split_names(text))
