import json

import pytest
from click.testing import CliRunner

from pase_crawler.citations.formats.common.people import read_name_list, read_names
from pase_crawler.citations.formats.common.sources import split_source
from pase_crawler.cli.read import read as read_command
from pase_crawler.collection.identity import citation_key
from pase_crawler.model.citation import Citation
from tests.citations.samples import SAMPLES, parse, read


def ris(*lines):
    (record,) = read("\n".join(["TY  - JOUR", *lines, "ER  - "]))
    return record


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("J Tests (2001) 4:1 (5-12). Date of Publication: 1 Jan 2001", "J Tests|2001|4|1|5-12"),
        ("J Tests (2001) 4 Supplement 2 (S5). Date of Publication: 2001", "J Tests|2001|4||S5"),
        ("J Tests (2001) 4:1-2 Article Number: 77. Date of Publication: 2001", "J Tests|2001|4|1-2|"),
        ("J Tests (2001). Date of Publication: 2001", "J Tests|2001|||"),
        ("J Tests (2001) 4:15-22", "J Tests|2001|4||15-22"),
        ("Tests 2000. 4(1):1995-2003, 2001 Jan-Feb.", "Tests 2000|2001|4|1|1995-2003"),
        ("J Tests. 4 Suppl 1:S5-12, November 15, 2001.", "J Tests|2001|4||S5-12"),
        ("J Tests. 2001 Jan 05.", "J Tests|2001|||"),
        ("J Tests. 4(1) (pp 5-12), 2001. Date of Publication: 2001.", "J Tests|2001|4|1|5-12"),
        (
            "J Tests. Conference: 2nd Meeting. Spain. 4 (Supplement 3) (no pagination), 2001.",
            "J Tests|2001|4|Supplement 3|",
        ),
        ("J. Tests. Vol.4(1), Jan 2001, pp. 5-12.", "J. Tests|2001|4|1|5-12"),
        ("J Tests, vol. 4, no. 1, January 2001, pp. 5-12", "J Tests|2001|4|1|5-12"),
        ("J Tests. 2001 Jan 5;4(1):e512. doi: 10.1000/a. Epub 2000 Dec 1.", "J Tests|2001|4|1|e512"),
        ("J Tests 2001;4:5-12", "J Tests|2001|4||5-12"),
        ("J Tests, 2001, 4(1), 5-12", "J Tests|2001|4|1|5-12"),
        ("(2001) Tests, Mocks and Stubs, 4 (1), pp. 5 - 12, Cited 6 times.", "Tests, Mocks and Stubs|2001|4|1|5 - 12"),
        ("(2001) J Tests, 4, art. no. 110806, .", "J Tests|2001|4||"),
        ("J Tests. 4:i6, 2001 01 28.", "J Tests|2001|4||i6"),
        ("J Tests; Jan2001; Vol. 4 Issue 1; p5-12", "J Tests|2001|4|1|5-12"),
        ("J Tests v4 n1 p5-12 Jan 2001", "J Tests|2001|4|1|5-12"),
        ("Made-up Abstracts: Section B. Vol.4(3-B),2001, pp. 1942.", "Made-up Abstracts: Section B|2001|4|3-B|1942"),
        ("TESTS 2001", "TESTS 2001|2001|||"),
        ("TESTS (2001)", "TESTS (2001)|2001|||"),
        ("Tests 2000", "Tests 2000||||"),
        ("Proc. 2001 Conference on Tests", "Proc. 2001 Conference on Tests||||"),
        ("Proc. 12th Conf. on Tests", "Proc. 12th Conf. on Tests||||"),
    ],
)
def test_a_source_field_is_split(text, parts):
    assert "|".join(split_source(text)) == parts


@pytest.mark.parametrize(
    ("written", "title", "is_retracted"),
    [
        ("Icy moons. [Review] [42 refs]", "Icy moons", False),
        ("Icy moons.[Miscellaneous Article]", "Icy moons", False),
        ("[Icy moons]. [Review] [Slovene]", None, False),
        ("Icy moons? [Erratum appears in J Tests. 2001;4(1):5]", "Icy moons?", False),
        ("Icy moons. (English)", "Icy moons", False),
        ("Icy moons [abstract no: 12]", "Icy moons", False),
        ("Icy moons.[Erratum appears in J Tests. 2001;4:5 Note: Mock, Cy [added]]", "Icy moons", False),
        ("Icy moons [in French]", "Icy moons", False),
        ("Icy moons. [Part Two]", "Icy moons. [Part Two]", False),
        ("Uptake of [3H]", "Uptake of [3H]", False),
        ("RETRACTED ARTICLE: Icy moons", "Icy moons", True),
        ("Icy moons [Retracted]", "Icy moons", True),
        ("Icy moons (Retracted article. See vol. 4, pg. 5, 2001)", "Icy moons", True),
        ("Icy moons.[Retraction in J Tests. 2001;4(1):5] [Review]", "Icy moons", True),
        ("Retraction: Icy moons", "Retraction: Icy moons", False),
        ("Retracted papers on icy moons", "Retracted papers on icy moons", False),
    ],
)
def test_notes_leave_the_title(written, title, is_retracted):
    record = ris(f"TI  - {written}")
    assert (record.title, record.is_retracted) == (title or "Icy moons", is_retracted)


@pytest.mark.parametrize(
    "text",
    [
        "Example, A.\n and Sample, B.\n and Mock, C.\n",
        "Example, A. and\nSample, B. and\nMock, C.",
        "Example, A., Sample,\nB., & Mock, C.",
        "Example, A.; Sample,\n B.; and Mock, C.;",
        "Example, A. & Sample, B. & Mock, C.",
        "['Ada Example', 'Ben Sample', \"Cy Mock\"]",
        "By Dr. Ada Example · Prof. Ben Sample · Cy Mock",
        "Example, Ada, 1950-; Sample, Ben, 1901-1999.; Mock, Cy",
        "Ada Example1,2*, Ben Sample2, Cy Mock†",
        "Ada Example, MD, PhD, Ben Sample, MD, and Cy Mock, MPH",
        "Ada Example <ada@site.test>, Ben Sample (Corresponding Author), Cy Mock cy@site.test",
        "Example, Ada [Author, Reprint Author; E-mail: ada@site.test]; Sample, Ben, editor; Mock, Ed",
    ],
)
def test_untidy_author_lists(text):
    names = read_name_list(text)
    assert [name.family for name in names] == ["Example", "Sample", "Mock"]
    assert all(name.given and " " not in name.given for name in names)


def test_eastern_names_have_the_surname_first():
    assert [name.family for name in read_names(["陈 静", "山田　太郎", "김 철수", "山田, 太郎"])] == [
        "陈",
        "山田",
        "김",
        "山田",
    ]
    assert len(read_name_list("陈静，刘小红，赵强")) == len(read_name_list("陈静；刘小红；赵强")) == 3


@pytest.mark.parametrize(
    ("lines", "pmid"),
    [
        (["AN  - 1234567", "DB  - PubMed"], "1234567"),
        (["AN  - 1234567", "DB  - Embase"], None),
        (["C2  - 1234567", "DB  - Scopus"], "1234567"),
        (["ID  - 1234567", "DB  - Ovid MEDLINE(R)"], "1234567"),
        (["N1  - PMID: 1234567"], "1234567"),
        (["UR  - https://pubmed.ncbi.nlm.nih.gov/1234567/"], "1234567"),
    ],
)
def test_a_number_is_a_pmid_only_where_the_record_says_so(lines, pmid):
    assert ris("TI  - T", *lines).pmid == pmid


def test_identifiers_alone_are_records():
    records = read("1234567, 1234568\nPMID: 12\nPMC123456\narXiv.2101.00001\n10.1101/2021.01.02.123456v3.full.pdf")
    assert [one.pmid or one.pmcid or one.arxiv_id or one.doi for one in records] == [
        *("1234567", "1234568", "12", "PMC123456", "2101.00001", "10.1101/2021.01.02.123456")
    ]
    assert len({citation_key(one) for one in records}) == len({one.id for one in records}) == 6
    assert not any(isinstance(one, Citation) for one in read("1999\n2001"))


def test_further_fields_survive_json_lines_and_ris():
    text = "PMID- 7\nTI  - Icy moons.\nVI  - 4\nIP  - 1\nAB  - Ice\n      melts.\nPT  - Retracted Publication\nPMC - PMC123\n"
    (record,) = read(text)
    further = (record.volume, record.issue, record.abstract, record.pmid, record.pmcid, record.is_retracted)
    assert further == ("4", "1", "Ice melts.", "7", "PMC123", True)
    printed = CliRunner().invoke(read_command, ["-"], input=text).stdout
    assert (
        read(printed) == read(parse(text).with_links({})[0]) == [Citation.from_fields(json.loads(printed))] == [record]
    )


@pytest.mark.parametrize(
    "table",
    [
        "display_name,publication_year,primary_location.source.display_name,authorships.author.display_name,biblio.volume,"
        "biblio.first_page,biblio.last_page\nIcy moons,2001,J Tests,Ada Example|Cy Mock,4,5,12",
        '"Authors, Primary",Title Primary,Periodical Full,Pub Year,Volume,Start Page,Other Pages\n'
        '"Example,Ada;Mock,Cy",Icy moons,J Tests,2001,4,5,12',
        "TY  - JOUR\nTI  - Icy moons\nAU  - Example A\nAU  - Mock C\nJO  - J Tests. 4:5-12, 2001.\nER  - ",
        "<1. >\nAU  - Example, Ada MD 1; Mock, Cy PhD 2,3\nTI  - Icy moons.\nSO  - J Tests. 4:5-12, 2001.",
        'Title,Authors,Source\nIcy moons,"Example A., Mock C.","J Tests. 4(1):5-12, 2001 Jan."',
        'Title,Authors,Journal,Source\nIcy moons,"Example A., Mock C.",J Tests 2001;4:5-12,Scopus',
    ],
)
def test_exporters_own_ways_with_the_same_fields(table):
    (one,) = read(table)
    assert (one.title, len(one.authors), one.year, one.venue, one.volume, one.pages) == (
        "Icy moons",
        2,
        2001,
        "J Tests",
        "4",
        "5-12",
    )


def test_a_numbered_reference_among_titles_is_parsed():
    reference = "Example A, Mock C. Sorting lichens by hand. J Tests. 2001;4(1):5-12."
    records = read(f"Icy moons and their ports\n17. {reference}\n3. Tidal heating\nSorting networks")
    assert [one.title for one in records[1:3]] == ["Sorting lichens by hand", "3. Tidal heating"]


def test_the_first_half_of_a_page_range_is_no_page_number():
    entry = "[{}] A. Example and C. Mock. Sorting lichens by hand and by\n    machine. Journal of Tests, 4(1), 2001, pages\n    101-\n    112.\n"
    assert [one.pages for one in read(entry.format(1) + "- 7 -\n" + entry.format(2))] == ["101-112"] * 2


@pytest.mark.parametrize(
    ("title", "encoding"),
    [
        ("Wpływ księżyca na porosty górskie", "cp1250"),
        ("Οι λειχήνες των ορεινών περιοχών", "cp1253"),
        ("Лишайники горных районов", "cp1251"),
        ("高山地区地衣的分类研究", "gbk"),
    ],
)
def test_legacy_encodings_are_told_by_their_bytes(title, encoding):
    assert read(f"TY  - JOUR\nTI  - {title}\nER  - \n".encode(encoding))[0].title == title


def test_the_user_may_name_the_encoding():
    def run(name, data):
        return CliRunner().invoke(read_command, ["-", "--encoding", name], input=data)

    assert json.loads(run("mac-roman", "Café hours".encode("mac-roman")).stdout)["title"] == "Café hours"
    assert run("cp1251", SAMPLES["xlsx"]).exit_code == 0
    for name in ("klingon", "base64", "idna"):
        assert run(name, b"Icy moons").exit_code == 2
