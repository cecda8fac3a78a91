"""A name is read in one way, whatever file it comes in."""

import json

import pytest

from pase_crawler.citations.reader import parse_bibliography
from pase_crawler.extraction.header.names import as_name
from pase_crawler.library.authors.names import block_key
from pase_crawler.model.names import Name, parse_names, split_list, split_names

TITLE = "Counting herons in tidal marshes"


def each(form, people, between=""):
    return between.join(form.format(person) for person in people)


FORMATS = {
    "tagged": lambda people: f"TITLE: {TITLE}\n" + each("AUTHOR: {}\n", people),
    "RIS": lambda people: f"TY  - JOUR\nTI  - {TITLE}\n" + each("AU  - {}\n", people) + "ER  - \n",
    "BibTeX": lambda people: f"@article{{a, title = {{{TITLE}}}, author = {{{' and '.join(people)}}}}}",
    "EndNote": lambda people: f"%0 Journal Article\n%T {TITLE}\n" + each("%A {}\n", people),
    "PubMed": lambda people: f"PMID- 1\nTI  - {TITLE}\n" + each("FAU - {}\n", people),
    "Web of Science": lambda people: f"PT J\nTI {TITLE}\nAF " + "\n   ".join(people) + "\nER\n",
    "CSV": lambda people: f'Title,Authors\n{TITLE},"{"; ".join(people)}"\n',
    "JSON": lambda people: json.dumps([{"title": TITLE, "author": people}]),
    "EndNote XML": lambda people: f"<xml><records><record><titles><title>{TITLE}</title></titles><contributors><authors>{each('<author>{}</author>', people)}</authors></contributors></record></records></xml>",
    "DBLP XML": lambda people: f'<dblp><article key="a"><title>{TITLE}</title>{each("<author>{}</author>", people)}</article></dblp>',
    "amsrefs": lambda people: f"\\bib{{a}}{{article}}{{title={{{TITLE}}}, {each('author={{{}}}', people, ', ')}}}",
    "bibitem": lambda people: "\\bibitem{a} " + each("\\bibinfo{{author}}{{{}}}", people, ", ") + f". \\bibinfo{{title}}{{{TITLE}}}.",
}  # fmt: skip
NAMES = {
    "Wei LI": ("Wei", "LI"),
    "Wei WANG": ("Wei", "WANG"),
    "JUN YU": ("JUN", "YU"),
    "Jean DUPONT": ("Jean", "DUPONT"),
    "Dupont (J.-P.)": ("J.-P.", "Dupont"),
    "Smith JA": ("JA", "Smith"),
    "SMITH JA": ("JA", "SMITH"),
    "Smith JR": ("JR", "Smith"),
    "Smith J. A.": ("J. A.", "Smith"),
    "Ivanov IV": ("IV", "Ivanov"),
    "Østby ÅK": ("ÅK", "Østby"),
    "van der Berg J-H": ("J-H", "van der Berg"),
    "NH Smith": ("NH", "Smith"),
    "A.Smith": ("A.", "Smith"),
    "C. Lee Sample": ("C. Lee", "Sample"),
    "Ada van der Sample": ("Ada", "van der Sample"),
    "Sample, Ada van der": ("Ada", "van der Sample"),
    "João do Carmo": ("João", "do Carmo"),
    "Xiao Bin Wang": ("Xiao Bin", "Wang"),
    "Di Sample": ("Di", "Sample"),
    "Garcia Lopez, Maria": ("Maria", "Garcia Lopez"),
    "A. B. Example Jr.": ("A. B.", "Example"),
    "Example Jr., Alan": ("Alan", "Example"),
    "Example, Jr., Alan": ("Alan", "Example"),
    "Alan Example II": ("Alan", "Example"),
    "Eui-Hong (Sam) Han": ("Eui-Hong", "Han"),
    "見本花子 (Hanako Mihon)": ("Hanako", "Mihon"),
    "Ada Example ✉": ("Ada", "Example"),
    "Heron Survey Consortium": ("", "Heron Survey Consortium"),
    "Rita F. Service": ("Rita F.", "Service"),
    "Plato": ("", "Plato"),
}
LISTS = {
    ("Smith AB", "Jones LI"): ["Smith", "Jones"],
    ("Wei LI", "Jun XU"): ["LI", "XU"],
    ("J. Garcia Marquez", "A. Smith"): ["Garcia Marquez", "Smith"],
    ("C. Lee Sample", "A. Smith", "Ada Example"): ["Sample", "Smith", "Example"],
}


def authors(text):
    (record,) = parse_bibliography(text.encode(), "test").records
    return record.authors


@pytest.mark.parametrize("write", FORMATS.values(), ids=FORMATS)
def test_every_format_gives_the_same_name(write):
    assert {text: authors(write([text])) for text in NAMES} == {text: (Name(*parts),) for text, parts in NAMES.items()}


@pytest.mark.parametrize("text", NAMES)
def test_a_name_alone_and_in_a_printed_list(text):
    assert (Name.parse(text),) == parse_names(split_list(text)) == (Name(*NAMES[text]),)


@pytest.mark.parametrize("write", FORMATS.values(), ids=FORMATS)
def test_the_other_names_of_a_list_settle_a_doubtful_one(write):
    assert {people: [name.family for name in authors(write(people))] for people in LISTS} == LISTS


def test_a_printed_list_settles_it_too():
    assert {people: [name.family for name in split_names(", ".join(people))] for people in LISTS} == LISTS


def test_a_reference_is_taken_to_shorten_its_only_authors_given_names():
    assert split_names("J. Garcia Marquez") == (Name("J.", "Garcia Marquez"),)


def test_pubmeds_short_names_always_end_in_initials():
    assert authors(f"PMID- 1\nTI  - {TITLE}\nAU  - Jones LI\n") == (Name("LI", "Jones"),)


def test_a_byline_is_read_in_the_same_way():
    assert [as_name(text).family for text in ("Wei LI", "C. Lee Sample", "João do Carmo")] == [
        "LI",
        "Sample",
        "do Carmo",
    ]


def test_block_keys_stay_as_libraries_have_stored_them():
    names = Name("João", "do Carmo"), Name("João do", "Carmo"), Name("Jan van den", "Berg")
    assert list(map(block_key, names)) == ["carmo j", "carmo j", "vandenberg j"]
