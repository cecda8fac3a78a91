"""The text of slides, posters and supplements in each format."""

import zipfile
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pase_crawler.pdf import companion_files
from pase_crawler.pdf.companion_files import companion_text, read_pages, read_zip_opening
from pase_crawler.pdf.model import EncryptedError, OversizedError, UnreadableError
from tests.support.office import docx, odp, pptx, xlsx, zipped
from tests.support.typesetting import line, typeset

PAGES = (["Lichens & <Salt>", "Ada Müller"], ["Why it matters"], ["Thank you"])
TEXTS = ["\n".join(lines) for lines in PAGES]


@pytest.mark.parametrize("make", [pptx, docx, odp, xlsx])
def test_each_format_is_told_by_its_content_and_read_in_order(make):
    assert list(read_pages(make(*PAGES))) == TEXTS
    assert read_zip_opening(make(*PAGES), 2) == (make.__name__, TEXTS[:2])


def test_a_pdf_is_read_in_a_worker(tmp_path):
    (tmp_path / "a.pdf").write_bytes(typeset(line("Coastal lichens", 80), [], line("Thank you", 80)))
    assert companion_text(tmp_path / "a.pdf") == ["Coastal lichens", "", "Thank you"]
    with pytest.raises(UnreadableError, match="cannot be read"):
        companion_text(tmp_path / "gone.pdf")


def test_a_plain_zip_has_no_text():
    assert read_zip_opening(zipped({"a.csv": "1,2", "b.docx": docx(["Notes"])}), 3) == ("zip", [])


def test_the_text_is_cut_at_the_limit(monkeypatch):
    monkeypatch.setattr(companion_files, "MAX_CHARACTERS", len(TEXTS[0]) + 3)
    assert list(read_pages(pptx(*PAGES))) == [TEXTS[0], "Why"]


def test_what_unpacks_to_too_much_is_refused():
    large = zipped({"zeros": bytes(8 * 1024**2)})
    assert list(read_pages(large)) == []
    deep = zipped({"a": zipped({"b": zipped({"c": zipped({"d": "text"})})})})
    for data in (zipped(dict.fromkeys("abc", large)), deep):
        with pytest.raises(OversizedError):
            list(read_pages(data))


def test_a_size_that_lies_is_damage():
    data = zipped({"zeros": bytes(70_000)}).replace((70_000).to_bytes(4, "little"), (7).to_bytes(4, "little"))
    with pytest.raises(UnreadableError, match="damaged"):
        list(read_pages(data))


def test_a_locked_zip_and_another_type_are_named():
    data = bytearray(zipped({"a.csv": "1,2"}))
    data[data.index(b"PK\1\2") + 8] |= 1
    with pytest.raises(EncryptedError):
        list(read_pages(bytes(data)))
    with pytest.raises(UnreadableError, match="not a PDF"):
        list(read_pages(b"<html>Log in</html>"))


def test_entities_are_not_expanded(tmp_path):
    (other := tmp_path / "other.txt").write_text("elsewhere")
    xml = f'<!DOCTYPE d [<!ENTITY e SYSTEM "{other.as_uri()}">]><d><p><t>Salt&e;</t></p></d>'
    assert list(read_pages(zipped({"word/document.xml": xml}, zipfile.ZIP_STORED))) == ["Salt"]


@settings(max_examples=60)
@given(st.sampled_from([make(*PAGES) for make in (pptx, docx, odp)]), st.integers(4, 2000), st.binary(max_size=4))
def test_damage_raises_only_the_one_error(data, at, patch):
    with suppress(UnreadableError):
        assert all(isinstance(page, str) for page in read_pages(data[:at] + patch + data[at + 2 :]))
