import csv
from pathlib import Path

import pytest
from PIL import Image

from pase_crawler.extraction.batch import extract
from pase_crawler.extraction.options import Options
from tests.support.floats import CODE, ROWS, Pages

NAMES = ("tables", "figures", "algorithms")


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    """Two papers of one name."""
    folder = tmp_path_factory.mktemp("exports")
    pages = Pages().caption(150, 85, "Table 1: Wells").table(150, 100, [*ROWS, ["Süd", "=1+1", "-0.5"]])
    pages.shape(150, 220, 450, 320).caption(150, 330, "Figure 1: Depths").prose(360).text(90, 480, *CODE)
    with pages.next().turned(90):
        pages.caption(150, 285, "Table 2: Wells").table(150, 300)
    pages.next().caption(150, 640, "Table 3: Wells").table(150, 655)
    pages.next().caption(150, 72, "Table 3 (continued)").table(150, 87)
    data = pages.next().text(72, 72, "Figure 2. Only a legend").pdf()
    for name in "ab":
        (folder / name).mkdir()
        (folder / name / "paper.pdf").write_bytes(data)
    return list(extract(folder, Options(only=NAMES, csv_dir=folder / "csv", png_dir=folder / "png", workers=1)))


def test_a_csv_file_has_the_cells_and_no_formula(results):
    with Path(results[0]["tables"][0]["csv"]).open(encoding="utf-8-sig", newline="") as file:
        assert list(csv.reader(file)) == [*ROWS, ["Süd", "'=1+1", "-0.5"]]


def test_a_png_file_shows_the_box(results):
    with Image.open(results[0]["figures"][0]["png"]) as image:
        assert image.size == pytest.approx((306 * 150 / 72, 106 * 150 / 72), abs=3)
        assert image.convert("L").getpixel((12, 12)) == pytest.approx(128, abs=3)


def test_a_sideways_table_is_saved_upright(results):
    with Image.open(results[0]["tables"][1]["png"]) as image:
        assert image.width > 3 * image.height


def test_a_table_that_goes_on_is_saved_whole(results):
    with Image.open(results[0]["tables"][2]["png"]) as image:
        assert image.size == pytest.approx((276 * 150 / 72, 2 * 66 * 150 / 72), abs=6)
        assert image.convert("L").crop((0, image.height // 2, *image.size)).getextrema()[0] < 100


def test_each_float_with_a_box_has_a_file_of_its_own(results):
    floats = [found for result in results for name in NAMES for found in result[name]]
    assert not any(result["failed"] for result in results)
    assert len({found["png"] for found in floats if found["box"]}) == 10
    assert ["png" in found for found in floats if not found["box"]] == [False, False]
