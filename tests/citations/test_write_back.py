import io
import re
from dataclasses import replace

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl.styles import Font

from pase_crawler.model.citation import BadRecord, Links
from tests.citations.samples import ROWS, SAMPLES, TEXTS, parse, read, saved, workbook

FOUND = Links("found", "http://a.test/1.pdf", "/papers/1.pdf")


def linked(content, links=FOUND):
    bibliography = parse(content)
    return bibliography.with_links({record.id: links for record in bibliography.records})[0]


def essence(records):
    return [record.id if isinstance(record, BadRecord) else replace(record, urls=()) for record in records]


def test_bibtex_keeps_everything_else():
    text = (
        "% mine\r\n@misc{a,\r\n\tTitle = {Café},\r\n\todd = x,\r\n}\r\n@misc{b, title={B {x}}\r\n"
        '@misc{c, title={C}, url={http://mine.test}, file=":old.pdf:PDF"}\r\n@misc{d, title={D}, url={}, file=mine}'
    )
    assert linked(text.encode("cp1252")).decode("cp1252") == (
        "% mine\r\n@misc{a,\r\n\tTitle = {Café},\r\n\todd = x,\r\n\tfile = {:/papers/1.pdf:PDF},\r\n"
        "\turl = {http://a.test/1.pdf},\r\n}\r\n@misc{b, title={B {x}}\r\n"
        '@misc{c, title={C}, url={http://mine.test}, file=":old.pdf:PDF;:/papers/1.pdf:PDF"}\r\n'
        "@misc{d, title={D}, url={http://a.test/1.pdf}, file=mine # {;:/papers/1.pdf:PDF}}"
    )


@pytest.mark.parametrize(
    ("file", "field"),
    [
        ("/a.ps.gz", b":/a.ps.gz:PostScript"),
        (r"C:\a;b_c.pdf", rb":C\:\\a\;b_c.pdf:PDF"),
        ("/a{b.pdf", rb":file\:///a%7Bb.pdf:PDF"),
    ],
)
def test_a_bibtex_file_is_escaped(file, field):
    assert field in linked("@misc{a, title={A}}", Links("found", None, file))


def test_ris_gets_links_before_the_end_of_each_record():
    added = "UR  - http://a.test/1.pdf\nL1  - /papers/1.pdf\n"
    text = re.sub(r"(?m)^(?:UR|L2|LK)  - .*\n", "", TEXTS["ris"])
    assert linked(text.encode("utf-16")) == text.replace("ER  -", added + "ER  -").encode("utf-16")


OWN = "https://search.ebscohost.com/login.aspx?AN=7"


@pytest.mark.parametrize(
    "content",
    [
        f"TY  - JOUR\nUR  - {OWN}\nTI  - Moons\nER  - \n",
        f'{{"title": "Moons", "number": "arXiv:2001.00002", "URL": "{OWN}"}}',
        f"%0 Journal Article\n%T Moons\n%U {OWN}\n%U http://b.test/moons\n",
    ],
)
def test_in_ris_the_own_address_is_the_only_one_that_an_importer_can_take(content):
    written = linked(content)
    assert re.findall(r"(?m)^(?:UR|L2|LK)  - (\S+)", written.decode()) == [OWN]
    assert read(written)[0].urls == (*read(content)[0].urls, FOUND.url)
    assert essence(read(written)) == essence(read(content)) and linked(written) == written


@pytest.mark.parametrize("tag", ["L2", "LK"])
def test_jabref_takes_two_more_tags_for_the_address(tag):
    assert b"UR  -" not in linked(f"TY  - JOUR\n{tag}  - {OWN}\nTI  - Moons\nER  - \n")


def test_the_encoding_changes_only_for_a_link_that_needs_it():
    assert linked("Title;Year\nCafé\n".encode("cp1252"), Links("found", None, "/文;.pdf")) == (
        'Title;Year;pase_status;pase_file;pase_url\nCafé;;found;"/文;.pdf";\n'.encode("utf-8-sig")
    )


def test_a_second_run_replaces_the_added_cells_and_they_stay_text():
    first = linked('Review\n\n"Title",Year\nA,2001\nB, and C,2002\n')
    assert linked(first, Links("found", None, "=1+1")).decode() == (
        "Review\n\n\"Title\",Year,pase_status,pase_file,pase_url\nA,2001,found,'=1+1,\nB, and C,found,'=1+1,,2002\n"
    )


def test_a_comma_in_a_table_of_one_column_stays_in_its_cell():
    assert read(linked("Title\nMoons, icy and old\n"))[0].title == "Moons, icy and old"


def test_json_keywords_come_back_one_by_one():
    assert b"KW  - ice\nKW  - moons\n" in linked('{"title": "T", "keyword": "ice, moons"}').replace(b"\r", b"")


def test_a_workbook_keeps_its_other_sheets_formulas_and_styles():
    book = workbook(Notes=[["=1+1"]], Papers=ROWS)
    book["Papers"]["G1"].font = Font(bold=True)
    written = openpyxl.load_workbook(io.BytesIO(linked(linked(saved(book)), Links("found", None, "=2+2"))))
    papers = written["Papers"]
    assert (written["Notes"]["A1"].value, papers["G1"].font.bold, papers.max_column) == ("=1+1", True, 10)
    assert (papers["I2"].value, papers["I2"].data_type, papers["J2"].value) == ("=2+2", "s", None)


def test_other_formats_come_back_as_ris_with_broken_records_as_notes():
    data, extension = parse(TEXTS["nbib"] + "\nPMID- none\nDP  - 2001\n").with_links({"1": FOUND})
    assert extension == "ris" and isinstance(read(data)[2], BadRecord)
    for line in ("AB  - Lichens sort well.", "L1  - /papers/1.pdf", "N1  - PaSE could not read line 22"):
        assert data.decode().count(line) == 1


@pytest.mark.parametrize("name", ["bib", "ris"])
def test_without_links_nothing_changes(name):
    assert parse(SAMPLES[name]).with_links({}) == (SAMPLES[name], name)


AWKWARD = st.text(st.sampled_from('{}()"\\@,;:#%=$| \t\né文a'), max_size=8)
LINKS = st.builds(
    Links,
    st.sampled_from(["found", "not_found"]),
    st.none() | AWKWARD.map("http://a.test/{}.pdf".format),
    st.none() | AWKWARD.map("/papers/{}.pdf".format),
)


@pytest.mark.parametrize("name", SAMPLES)
@settings(max_examples=20)
@given(
    links=LINKS, encoding=st.sampled_from(["utf-8", "utf-16", "cp1252"]), newline=st.sampled_from(["\n", "\r\n", "\r"])
)
def test_a_written_back_file_reads_as_the_same_records_and_is_linked_once(name, links, encoding, newline):
    data = TEXTS[name].replace("\n", newline).encode(encoding) if name in TEXTS else SAMPLES[name]
    written = linked(data, links)
    assert essence(read(written)) == essence(read(data))
    assert name == "xlsx" or linked(written, links) == written
