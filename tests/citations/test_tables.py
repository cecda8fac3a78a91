import csv
import io
from datetime import datetime

import pytest

from pase_crawler.errors import InputError
from pase_crawler.model.citation import BadRecord
from tests.citations.samples import FIRST, ROWS, SECOND, WORKS, parse, read, saved, workbook, works


def table(rows, separator=","):
    file = io.StringIO()
    csv.writer(file, delimiter=separator).writerows(rows)
    return file.getvalue()


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("above", [[], [["My review"], []], [["Title", "My review"], ["# Exported today"]]])
def test_any_separator_title_rows_and_empty_rows(separator, above):
    rows = [*above, [name.upper() for name in ROWS[0]], ROWS[1], [], [""] * 7, ROWS[2]]
    assert works(read(table(rows, separator))) == WORKS
    assert works(read(f"sep={separator}\n" + table(rows, separator))) == WORKS


@pytest.mark.parametrize(
    "header",
    [
        "Document Title,Authors,Publication_Year,Publication Title,DOI,Start Page,Source",
        "Article Title,Author Full Names,Publication Date,Source Title,DOI Link,Pages,Book DOI",
        "Title of the paper,Author(s),PubYear,Journal/Book,doi,pages,Citation",
        "Publication Title,Author Names,Date,Journal name,Item DOI,Pages,Date Added",
    ],
)
def test_column_names(header):
    assert works(read(table([header.split(","), *ROWS[1:]]))) == WORKS


@pytest.mark.parametrize(
    "date", ["2001.0", "2,001", "3/4/2001", "04.03.01", "Mar-01", "4-Mar-01", "20010304", "36954", "c2001", '="2001"']
)
def test_a_year_in_any_spelling(date):
    assert read(table([["Title", "Year"], ["T", date]]))[0].year == 2001


@pytest.mark.parametrize(
    "authors",
    [
        "Example AB, Sample C.",
        "Example, A. and Sample, C.",
        "Example, Ada (123); Sample, Cy (456)",
        "AB Example, C Sample, ...",
        "Ada Example & Cy Sample",
        "Example, A. B., & Sample, C.",
    ],
)
def test_authors_in_any_style(authors):
    assert works(read(table([["Title", "Authors"], ["T", authors]])))[0][1] == ["Example", "Sample"]


def test_one_column_is_enough():
    assert [record.doi for record in read("My list\n\nDOI\n10.1000/a\n10.1000/b;c\n")] == ["10.1000/a", "10.1000/b;c"]
    assert [record.title for record in read(f'Title\n{SECOND}\n"{SECOND}"\n')] == [SECOND, SECOND]


def test_a_column_may_hold_whole_references():
    reference = "Example, A. (2001). Sorting lichens by hand. Journal of Tests, 3(2), 101-112."
    assert read(table([["ID", "Reference"], ["1", reference]]))[0].title == "Sorting lichens by hand"


def test_a_bad_row_costs_only_itself():
    shifted, unclosed, empty, last = read(f'Title,Year\n{SECOND},1999\n"Open,2000\nN/A,2001\n"Last",2002\n')
    assert [(type(record), record.line) for record in (shifted, empty)] == [(BadRecord, 2), (BadRecord, 4)]
    assert (unclosed.year, last.title) == (2000, "Last")


def test_a_cell_may_hold_another_format():
    assert read('Title,BibTeX\nT,"\n@misc{a, title={Other}}"\n')[0].title == "T"


@pytest.mark.parametrize(
    "content",
    [table(ROWS[1:]), table(ROWS[1:], "\t"), saved(workbook(A=ROWS[1:]))],
    ids=lambda _: "file",
)
def test_a_table_without_a_header_is_refused(content):
    with pytest.raises(InputError, match="no header row"):
        read(content)


@pytest.mark.parametrize(
    "text",
    [
        "Title, abstract and keywords\nIcy moons\nPort cities\n",
        "[1]\tIcy moons of old\n[2]\tPort cities of old\n",
        "@example (2019, May 4). Icy moons.\nPort cities\n",
        "Moons, icy and old\nPorts, busy and new\n",
        "10.1000/a,10.1000/b\n10.1000/c,10.1000/d\n",
    ],
)
def test_a_list_is_not_taken_for_a_table(text):
    assert parse(text).format == "plain text"


def test_every_worksheet_with_a_header_is_read():
    more = [["Found later"], [], ["arXiv ID", "Date", "Title"], [2101.0012, datetime(2021, 1, 2)], [None, 2020]]
    *papers, preprint, bad = read(saved(workbook(Notes=[["Read these"]], Papers=ROWS, More=more)))
    assert works(papers) == WORKS and (preprint.arxiv_id, preprint.year) == ("2101.00120", 2021)
    assert bad.line == 5 and "'More'" in bad.problem


def test_a_worksheet_of_dois_needs_no_header():
    assert [record.doi for record in read(saved(workbook(A=[["10.1000/a"], ["10.1000/b"]])))] == [
        "10.1000/a",
        "10.1000/b",
    ]


def test_pages_that_became_a_date_are_left_out():
    assert read(saved(workbook(A=[["Title", "Pages"], [FIRST, datetime(2021, 3, 12)]])))[0].pages is None


def test_a_table_with_a_field_on_each_row_is_refused():
    with pytest.raises(InputError, match="a field on each row"):
        read('"TITLE","Icy moons"\n"AUTHOR NAMES","Mock C.","Example A."\n"DOI","10.1000/a"\n')


def test_references_with_one_semicolon_each_are_no_table():
    listed = b"""1. Example A. Tidal heating of icy moons. J Icy Worlds. 2019 Jan 5;12(2):101-19.
2. Sample B. Nitrogen cycling in arctic soils. Soil Lett 2011;7:33-41.
"""
    assert [record.volume for record in read(listed)] == ["12", "7"]
