import pytest

from pase_crawler.citations.reader import read_citations
from pase_crawler.errors import InputError
from pase_crawler.model.citation import BadRecord, Citation
from pase_crawler.model.names import Name

RECORD = """NUM: 7
AUTHOR 1: josé de sample
AUTHOR 2: Example, Ada
TITLE: Sorting networks:
  a survey
TYPE: icde
YEAR: 2001
DOI: https://doi.org/10.1000/ABC
PAGES: 101-12
URL: http://site.test/a b.pdf
"""
AUTHORS = (Name("josé", "de sample"), Name("Ada", "Example"))
EXPECTED = Citation(
    "7",
    "Sorting networks: a survey",
    AUTHORS,
    2001,
    "icde",
    "10.1000/abc",
    None,
    "101-12",
    ("http://site.test/a%20b.pdf",),
)


@pytest.fixture
def read(tmp_path):
    def read(content):
        (tmp_path / "in.txt").write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_citations(tmp_path / "in.txt")

    return read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_record_reads_the_same_in_any_encoding(read, encoding, newline):
    assert read(RECORD.replace("\n", newline).encode(encoding)) == [EXPECTED]


def test_decomposed_accents_and_colour_codes_make_no_difference(read):
    assert read(RECORD.replace("é", "e\u0301").replace("YEAR: 2001", "\x1b[32mYEAR: 2001\x1b[0m")) == [EXPECTED]


def test_control_characters_and_other_tags_are_ignored(read):
    assert read(RECORD.replace("icde", "ic\x01de\nNOTE: read it")) == [EXPECTED]


def test_an_author_field_may_hold_two(read):
    (record,) = read("TITLE: A title\nAUTHOR: Example, Ada and Sample, Ben")
    assert record.authors == (Name("Ada", "Example"), Name("Ben", "Sample"))


def test_records_need_no_blank_line_between_them(read):
    assert [record.id for record in read(RECORD * 3)] == ["7", "7-2", "7-3"]


@pytest.mark.parametrize(
    ("line", "field", "value"),
    [
        ("BERT: a model of words", "title", "BERT: a model of words"),
        ("Type: a history of letters", "title", "Type: a history of letters"),
        ("10.1000/a(b)c.", "doi", "10.1000/a(b)c"),
        ("doi:10.1000/ABC", "doi", "10.1000/abc"),
        ("arXiv:1706.03762v2", "arxiv_id", "1706.03762v2"),
        ("math.GT/0309136", "arxiv_id", "math/0309136"),
        ("hep-th/9901001", "arxiv_id", "hep-th/9901001"),
        ("https://arxiv.org/pdf/1706.03762.pdf", "arxiv_id", "1706.03762"),
        ("10.48550/arXiv.1706.03762", "arxiv_id", "1706.03762"),
        ("www.site.test/p.pdf", "urls", ("https://www.site.test/p.pdf",)),
    ],
)
def test_each_line_of_a_plain_list_is_one_work(read, line, field, value):
    first, middle, last = read(f"One title\n{line}\nAnother title\n")
    assert (first.title, getattr(middle, field), last.title) == ("One title", value, "Another title")


@pytest.mark.parametrize(
    ("bad", "line"),
    [
        ("YEAR: soon\nTITLE: A title", 4),
        ("TITLE: A title\nDOI: abc", 5),
        ("AUTHOR 1: Ada", 3),
        ("URL: file:///etc/passwd", 4),
    ],
)
def test_a_bad_record_is_reported_with_its_line_and_the_rest_are_read(read, bad, line):
    before, broken, after = read(f"A title\n\nNUM: 2\n{bad}\n\nAnother title")
    assert isinstance(broken, BadRecord) and (broken.id, broken.line) == ("2", line)
    assert (before.title, after.title) == ("A title", "Another title")


def test_ids_are_unique_and_follow_content_rather_than_position(read):
    assert [record.id for record in read("".join(f"NUM: {key}\nTITLE: T\n" for key in ("a", "a", "a-2")))] == [
        "a",
        "a-3",
        "a-2",
    ]
    assert read("One title\nAnother title")[1].id == read("Another title")[0].id


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "is empty"),
        (b" \n# a note\n", "is empty"),
    ],
)
def test_a_file_without_citations_is_refused(read, content, words):
    with pytest.raises(InputError, match=words):
        read(content)


@pytest.mark.parametrize(
    ("text", "given_name", "family"),
    [
        ("eui-hong (sam) han", "eui-hong", "han"),
        ("Example AB", "AB", "Example"),
        ("A. B. Example Jr.", "A. B.", "Example"),
        ("Ada van der Sample", "Ada", "van der Sample"),
        ("Ada Example ✉", "Ada", "Example"),
        ("Di Sample", "Di", "Sample"),
        ("見本花子 (Hanako Mihon)", "Hanako", "Mihon"),
    ],
)
def test_names(text, given_name, family):
    assert Name.parse(text) == Name(given_name, family)


def test_a_tagged_title_may_be_a_number_but_a_bare_line_may_not(read):
    tagged, bare = read("TITLE: 1984\n\n1984\n")
    assert (tagged.title, isinstance(tagged, BadRecord), isinstance(bare, BadRecord)) == ("1984", False, True)


def test_a_line_that_starts_with_title_does_not_swallow_a_plain_list(read):
    records = read("Coastal Lichens\nTitle: Sorting Networks\nIcy Moons\nPort Cities\n")
    assert [record.title for record in records] == ["Coastal Lichens", "Sorting Networks", "Icy Moons", "Port Cities"]


@pytest.mark.parametrize(("text", "family"), [("Jun XU", "XU"), ("Min KIM", "KIM"), ("Example JA", "Example")])
def test_a_short_surname_in_capitals_is_not_initials(text, family):
    assert Name.parse(text).family == family
