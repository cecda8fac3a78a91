import asyncio
import io
from contextlib import closing
from dataclasses import replace

import pypdfium2 as pdfium
import pytest

from demo.documents import first_page, paper, pdf
from pase_crawler.extraction import Options, extract
from pase_crawler.harvest.walk import _glance
from pase_crawler.matching.verdict import judge
from pase_crawler.model.citation import Citation
from pase_crawler.model.names import Name
from pase_crawler.pdf import scans
from pase_crawler.pdf.ocr import choose_languages
from pase_crawler.pdf.workers import WorkerPool
from pase_crawler.search import documents
from pase_crawler.search.documents import File, open_file
from tests.support.crawling import needs

TITLE = "Sorting Networks for Sparse Inputs"
CITED = Citation(title=TITLE, authors=(Name("Ada", "Example"),), pages="7-7")


@pytest.fixture
def scan(tmp_path):
    page = pdfium.PdfDocument(pdf(first_page(TITLE, "Ada Example")[:4]))[0]
    page.render(scale=3, grayscale=True).to_pil().save(output := io.BytesIO(), "PDF", resolution=216)
    (tmp_path / "scan.pdf").write_bytes(output.getvalue())
    return tmp_path / "scan.pdf"


def opening(path):
    with closing(WorkerPool(1, 60)) as workers:
        return asyncio.run(open_file(File.read(path), workers))


@needs("tesseract")
def test_a_scan_is_verified_and_extracted(scan):
    document = opening(scan)
    assert judge(CITED, document).evidence["ocr"]
    assert judge(Citation(title="A Field Guide to Coastal Lichens"), document).cause
    (result,) = extract(scan, Options(only=["header"], workers=1))
    assert (result["error"], result["title"]) == (None, TITLE)


@needs("tesseract")
def test_a_harvest_reads_a_scanned_paper(scan):
    with closing(WorkerPool(1, 60)) as workers:
        assert _glance(File.read(scan), workers)["title"] == TITLE


@pytest.mark.parametrize(
    ("installed", "script", "expected"),
    [
        ("deu eng osd", "Latin", "eng deu"),
        ("osd rus", "Latin", "rus"),
        ("afr deu ell eng osd rus ukr", "Cyrillic", "rus eng"),
        ("afr deu ell eng osd rus ukr", "Thai", "eng"),
    ],
)
def test_ocr_uses_a_few_installed_languages_and_of_many_that_of_the_script(installed, script, expected):
    assert choose_languages(installed.split(), lambda: f"Rotate: 0\nScript: {script}\n") == expected.split()


def test_without_tesseract_a_scan_is_unchecked_and_good_text_never_asks_for_it(scan, monkeypatch):
    asked = []
    monkeypatch.setattr(scans, "find_tesseract", lambda: asked.append(True))
    assert judge(CITED, opening(scan)).cause == "no_text_layer"
    scan.write_bytes(paper(TITLE))
    assert judge(CITED, opening(scan)).cause is None
    assert len(asked) == 1


@pytest.mark.parametrize(("covers", "pages_read"), [(0, [0]), (1, [0, 1])])
def test_ocr_stops_at_the_page_where_the_text_begins(tmp_path, monkeypatch, covers, pages_read):
    pages, asked = [*[[(12, "Downloaded from a sample archive")]] * covers, first_page(TITLE, "Ada Example")], []

    def recognise(data, indices, workers):
        asked.extend(indices)
        return pdf(*pages[: len(asked)], *[[]] * (3 - len(asked)))

    monkeypatch.setattr(documents, "with_text_layer", recognise)
    (tmp_path / "scan.pdf").write_bytes(pdf([], [], []))
    assert judge(replace(CITED, pages=None), opening(tmp_path / "scan.pdf")).evidence["title_page"] == covers + 1
    assert asked == pages_read
