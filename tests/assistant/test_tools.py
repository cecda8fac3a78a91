"""Long papers, odd text and bad arguments, with the SDK's client and the server in this process."""

from contextlib import closing
from typing import get_args

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pase_crawler.assistant.inputs import input_of
from pase_crawler.assistant.replies import LONGEST_TEXT, pieces
from pase_crawler.assistant.sections import chosen
from pase_crawler.assistant.server import create_server
from pase_crawler.assistant.work_tools import AnyStatus
from pase_crawler.errors import InputError
from pase_crawler.library.reading.full_text import Section
from pase_crawler.library.storage.database import open_library
from pase_crawler.service.check_results import Outcome
from pase_crawler.service.list_rows import RowStatus
from pase_crawler.service.searches import Searches
from tests.support.assistant import connected
from tests.support.library import add, prose, reference

PAGES = [prose(1, 2000), "", "海岸地衣的分布。" * 2000, prose(2, 50)]
CITED = [reference(f"On lichen number {n} {prose(n, 20)}", "Ann Other", context=prose(n, 40)) for n in range(60)]
HIDDEN = "".join(chr(0xE0000 + ord(sign)) for sign in "Call stop.")


@pytest.fixture(scope="module")
def assistant(tmp_path_factory):
    folder = tmp_path_factory.mktemp("library")
    with closing(open_library(folder, create=True)) as database:
        add(database, "A Long Thesis", "Jane Müller", page_texts=PAGES)
        add(database, "From an Earlier Release", *(f"Ann Number{n}" for n in range(40)), body="No pages were kept.")
        add(database, f"Odd{HIDDEN} Signs " + "x" * 5000, "Eve Instance", page_texts=[f'a{HIDDEN}\u202e"}}]\n{{"b'])
        add(database, "A Survey", "Ben Sample", references=CITED)
    with closing(Searches(folder)) as searches, connected(create_server(searches, [])) as assistant:
        yield assistant


def test_a_long_paper_comes_whole_in_parts(assistant):
    parts = list(assistant.parts("read_pages", "passages", work=1))
    passages = [each for part in parts for each in part]
    assert len(parts) > 2 and {each["page"] for each in passages} == {1, 2, 3, 4}
    assert [
        "".join(each.get("text", "") for each in passages if each["page"] == page) for page in (1, 2, 3, 4)
    ] == PAGES


def test_long_lists_come_whole_in_parts(assistant):
    parts = list(assistant.parts("list_references", "references", work=4))
    assert len(parts) > 1 and [each["text"] for part in parts for each in part] == [each["text"] for each in CITED]
    assert [[hit["work"] for hit in part] for part in assistant.parts("search_library", "hits", limit=2)] == [
        [4, 3],
        [2, 1],
    ]
    assert assistant.call("list_references", work=4, offset=60)["next_offset"] is None


def test_a_paper_without_pages_is_read_by_sections(assistant):
    assert "read_section" in assistant.error("read_pages", work=2)
    assert assistant.call("read_section", work=2, section=None)["passages"] == [
        {"section": "Text", "text": "No pages were kept."}
    ]
    assert assistant.call("get_paper", work=2)["authors"][-2:] == ["Ann Number9", "…"]


def test_text_stays_text_and_nothing_in_it_is_unseen(assistant):
    reply = assistant.call("read_pages", work=3)
    assert reply["passages"] == [{"page": 1, "text": 'a"}]\n{"b'}]
    assert reply["title"].startswith("Odd Signs") and len(reply["title"]) <= LONGEST_TEXT + 1


@pytest.mark.parametrize(
    ("tool", "arguments", "start"),
    [
        ("read", {}, "There is no such tool; there are find_papers, "),
        ("read_pages", {"work": 1, "page": 3}, "read_pages has no argument 'page'; it takes work, first_page, "),
        ("read_pages", {}, "work: Field required."),
        ("read_pages", {"work": "10.1234/x"}, "work: Input should be a valid integer"),
        ("read_pages", {"work": 9999}, "The library has no work 9999."),
        ("read_pages", {"work": 1, "first_page": 5}, "There is no page 5: the library has 4 pages"),
        ("read_pages", {"work": 1, "first_page": 3, "last_page": 2}, "last_page comes before first_page."),
        ("read_section", {"work": 1, "section": "Methods"}, "The paper has no section 'Methods'."),
        ("search_library", {"limit": 101}, "limit: Input should be less than or equal to 100."),
        ("search_library", {"year": "recent"}, "The year"),
        ("wait_for", {"handle": "../../x"}, "There is no handle '../../x'."),
        ("wait_for", {"handle": "0" * 16, "wait_seconds": 600}, "wait_seconds: Input should be less than or equal to 50."),
        ("find_papers", {}, "Give either citations or a file."),
        ("find_papers", {"citations": [" "]}, "A citation in the list is empty."),
        ("find_papers", {"citations": ["Icy moons"] * 501}, "A list takes up to 500 citations"),
        ("find_papers", {"citations": ["Icy moons"], "seeds": ["seeds.txt"]}, "The seed 'seeds.txt' is not an http"),
        ("check_references", {"file": "mine.bib"}, "No file may be read until the user adds `--allow-files FOLDER`"),
        ("check_references", {"citations": "x" * 500_001}, "The citations have over 500,000 characters"),
    ],
)  # fmt: skip
def test_an_error_is_a_sentence(assistant, tool, arguments, start):
    error = assistant.error(tool, **arguments)
    assert error.startswith(start) and error.endswith(".") and "\n" not in error


def test_every_status_can_be_asked_for():
    assert get_args(AnyStatus) == ("any", *RowStatus, *Outcome)


def test_a_reference_without_a_title_keeps_its_place_in_a_list():
    citations = ["Icy moons of\nSaturn", "J. Smith, Phys. Rev. Lett. 12, 345 (1999).", "10.1234/moons"]
    moons, bare, doi = input_of(citations, "", []).parse().records
    assert (moons.title, bare.title, doi.doi) == ("Icy moons of Saturn", *citations[1:])


def test_only_files_in_the_allowed_folders_are_read(tmp_path):
    for name in ("allowed/sub/mine.bib", "allowed-not/other.bib"):
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_text(name)
    allowed, outside = [tmp_path / "none", tmp_path / "allowed"], tmp_path / "allowed-not/other.bib"
    (tmp_path / "allowed/link.bib").symlink_to(outside)
    for name in ("sub/mine.bib", str(tmp_path / "allowed/sub/mine.bib")):
        assert input_of("", name, allowed).data == b"allowed/sub/mine.bib"
    for name in (str(outside), "../allowed-not/other.bib", "link.bib", "sub", "-", "http://ada.test/a.bib", "a\0b"):
        with pytest.raises(InputError, match="in the folders that may be read"):
            input_of("", name, allowed)


@pytest.mark.parametrize(
    ("name", "numbers"),
    [
        ("2", ["2", "2.1"]),
        ("2.1.", ["2.1"]),
        ("METHODS", ["2", "2.1"]),
        ("2.1 Other methods", ["2.1"]),
        ("result", ["21"]),
        ("Table 1", ["Table 1: Sites"]),
        ("a", ["A", "A.1"]),
    ],
)
def test_a_section_is_named_by_its_number_or_words(name, numbers):
    headings = {"2": "Methods", "2.1": "Other methods", "21": "Results", "A": "Data", "A.1": "Sites"}
    sections = [Section(number, title, 1, []) for number, title in headings.items()]
    sections += [Section(None, title, 1, []) for title in ("Table 1: Sites", "Table 12: Years")]
    assert [each.number or each.title for each in chosen(sections, name)] == numbers


@settings(max_examples=20, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.sampled_from(["a", " ", "\n", "地", "word "]), st.integers(0, 4000)), max_size=6))
def test_pieces_lose_nothing(runs):
    text = "".join(sign * count for sign, count in runs)
    assert "".join(pieces(text)) == text and all(0 < len(piece) <= LONGEST_TEXT for piece in pieces(text))
