import json
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from demo.documents import PROSE, first_page, pdf
from pase_crawler.extraction.kind import Kind, classify, extract
from pase_crawler.extraction.kind.features import describe
from pase_crawler.extraction.paper import Paper
from pase_crawler.pdf.model import Document, Line, PdfPage
from pase_crawler.pdf.reader import open_pdf, read_document
from tests.support.crawling import ROOT
from tests.support.kinds import SAMPLES, TITLE

NAME = (12, "Ada Example")
PAPERS = {
    "essay without an abstract": pdf([(17, TITLE), NAME, *PROSE], *[PROSE] * 5),
    "long working paper": pdf([(17, TITLE), NAME, (11, "Working Paper 12"), (12, "Abstract"), PROSE[0]], *[PROSE] * 49),
    "wide pages": pdf(first_page(TITLE, "Ada Example"), PROSE, PROSE, size=(842, 595)),
    "huge pages, as a scan has": pdf(first_page(TITLE, "Ada Example"), PROSE, size=(1700, 2200)),
    "title about teaching": pdf(first_page("Homework and Exam Anxiety", "Ada Example"), PROSE),
    "section on its supplement": pdf(
        [(17, TITLE), NAME, (12, "1 Introduction"), PROSE[0], (12, "Supplementary material"), *PROSE], PROSE
    ),
}


@pytest.mark.parametrize("kind", Kind)
def test_each_kind_is_told_from_the_whole_file_its_opening_and_a_copy_cut_short(kind):
    whole = read_document(SAMPLES[kind])
    views = whole, Document(whole.pages[:3], whole.page_count), Document(whole.pages[:2], min(whole.page_count, 2))
    assert [classify(view).kind for view in views] == [kind] * 3


@pytest.mark.parametrize("case", PAPERS)
def test_an_unusual_paper_is_a_paper(case):
    assert classify(read_document(PAPERS[case])).kind == "paper"


def test_words_of_other_languages_count():
    degree = [(12, "Dissertation zur Erlangung des Grades eines Doktors"), (12, "vorgelegt von Ada Example")]
    assert classify(read_document(pdf([(20, "Über dünne Sortiernetze"), *degree], []))).kind == "thesis"


def test_the_extractor_gives_the_kind_and_its_probability():
    with open_pdf(SAMPLES["slides"]) as opened:
        fields = extract(Paper(Path("sample.pdf"), opened.read(), opened))
    assert fields["kind"] == "slides" and 0.5 < fields["kind_confidence"] <= 1


def test_the_shipped_model_was_trained_on_the_present_features():
    weights = json.loads((ROOT / "pase_crawler/trained/kind.json").read_bytes())
    names = {"bias", *describe(read_document(SAMPLES["paper"]))}
    assert {kind: set(row) for kind, row in weights.items()} == dict.fromkeys(Kind, names)


def test_the_classifier_loads_without_pdfium():
    code = "import sys, pase_crawler.extraction.kind; sys.exit('pypdfium2' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], cwd=ROOT).returncode == 0


LENGTHS = st.floats(0, 4000)
LINES = st.builds(Line, st.text(max_size=80), LENGTHS, st.booleans(), LENGTHS, LENGTHS, LENGTHS, LENGTHS)
PAGES = st.builds(PdfPage, LENGTHS, LENGTHS, st.lists(LINES, max_size=6).map(tuple))


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(PAGES, min_size=1, max_size=5), st.integers(0, 500))
def test_any_document_gets_a_probability_for_every_kind(pages, unread):
    document = Document(tuple(pages), len(pages) + unread)
    probabilities = classify(document).probabilities
    assert set(probabilities) == set(Kind) and sum(probabilities.values()) == pytest.approx(1)
    assert all(0 <= value <= 1 for value in describe(document).values())
