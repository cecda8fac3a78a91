import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from pase_crawler.extraction.floats.labels import is_pointer, read_label


@pytest.mark.parametrize(
    ("text", "kind", "number", "rest"),
    [
        ("Figure 3: Wells", "figure", "3", "Wells"),
        ("FIG. 12. Wells", "figure", "12", "Wells"),
        ("Fig.2.1 Wells", "figure", "2.1", "Wells"),
        ("Fig. 1 | Wells", "figure", "1", "Wells"),
        ("Figure 1. 3D view", "figure", "1", "3D view"),
        ("F I G U R E 4 Wells", "figure", "4", "Wells"),
        ("Supplementary Figure S1. Wells", "figure", "S1", "Wells"),
        ("Abbildung 2: Brunnen", "figure", "2", "Brunnen"),
        ("Figura 5 – Pozos", "figure", "5", "Pozos"),
        ("Рис. 2. Колодцы", "figure", "2", "Колодцы"),
        ("TABLE IV", "table", "IV", ""),
        ("TA B L E 2 Wells", "table", "2", "Wells"),
        ("Table A.1—Wells", "table", "A.1", "Wells"),
        ("Tableau 3 : Puits", "table", "3", "Puits"),
        ("Tabla 1. Pozos", "table", "1", "Pozos"),
        ("Table. Wells", "table", None, "Wells"),
        ("Algorithm 2 Search", "algorithm", "2", "Search"),
    ],
)
def test_a_label_is_read(text, kind, number, rest):
    label = read_label(text)
    assert (label.kind, label.number, label.rest) == (kind, number, rest)


@pytest.mark.parametrize(
    "text", ["Tables 3 and 4", "figure 7).", "Table Images", "Algorithm Parameter Value", "Figure 2019"]
)
def test_other_text_has_no_label(text):
    assert read_label(text) is None


@pytest.mark.parametrize("text", ["(continued)", "Cont.", "continued on next page", "(See legend on next page.)"])
def test_a_pointer_is_no_caption(text):
    assert is_pointer(text) and not is_pointer("Contours of the water table")


@seed(1)
@settings(max_examples=200, deadline=None, database=None)
@given(st.sampled_from(["", "Fig", "Table ", "TABLE I", "Şekil 1", "Algorithm 1."]), st.text(max_size=40))
def test_any_text_is_read_without_inventing_any(start, rest):
    text = " ".join((start + rest).split())
    if label := read_label(start + rest):
        assert text.endswith(label.rest) and (label.number or "") in text
