from textwrap import wrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pase_crawler.citations.formats.plain import read_plain
from pase_crawler.model.citation import BadRecord, Citation
from pase_crawler.model.names import Name

WORKS = [
    ("Ada", "Example", "Salt and silt in the tidal marshes of the northern coast", 2001),
    ("Bo", "Sample", "A faster way to sort sparse graphs", 2012),
    ("Cy", "Madeup", "Rural credit and the rise of early printing in river towns", 1999),
    ("Di", "Mock", "Counting sheep with neural networks", 2020),
    ("Ed", "Dummy", "The measurement of lichen growth on old stone walls", 1987),
    ("Flo", "Pretend", "Icy moons and their hidden oceans", 2015),
]
TITLES = [title for _, _, title, _ in WORKS]
STYLES = {
    "APA": "{family}, {i}., & Nobody, H. ({year}). {title}. Journal of Samples, 12(3), 101-112.",
    "Vancouver": "{family} {i}, Nobody H. {title}. J Sample Res. {year};12(3):101-12.",
    "IEEE": "{i}. {family} and H. Nobody, “{title},” IEEE Trans. Samples, vol. 12, no. 3, pp. 101–112, {year}.",
    "Chicago": "{family}, {given}, and Hal Nobody. {year}. “{title}.” Journal of Samples 12 (3): 101–12.",
    "MLA": '{family}, {given}, and Hal Nobody. "{title}." Journal of Samples 12.3 ({year}): 101-112.',
    "Harvard": "{family}, {i}. and Nobody, H., {year}. {title}. Journal of Samples, 12(3), pp.101-112.",
    "ACM": "{given} {family} and Hal Nobody. {year}. {title}. In Proceedings of the Workshop on Samples. 101–112.",
    "book": "{family}, {given}. {title}. London: Sample Press, {year}.",
}
LAYOUTS = {
    "one a line": lambda text: text,
    "blank lines": lambda text: "\n".join(wrap(text, 60)) + "\n",
    "hanging": lambda text: "\n".join(wrap(text, 60, subsequent_indent="    ")),
    "first line": lambda text: "\n".join(wrap(text, 60, initial_indent="    ")),
    "flush": lambda text: "\n".join(wrap(text, 60)),
    "double spaced": lambda text: "\n\n".join(wrap(text, 60)) + "\n",
}
ODD_TITLES = [
    "Example, A. and the crisis of 1929",
    "Comment on Example et al. (2003)",
    "Example and Sample (1974), forty years on",
    "Erratum: Tidal marshes [J. Sample Res. B 12, 345 (2001)]",
    "A. B. Example (1890-1962): an appreciation",
    "Vitamin D, calcium and fractures, 1990-2010",
    "E. coli outbreak, Germany, 2011",
    "Hurricane Ada, New Sampleton, 2005: Lessons Learned",
    "Samplica Vol. 7, No. 4 (July, 2008), 67–72",
    "100 sure ways to count sheep",
    "3. Symposium on tides",
    "why was the default of 2001 so contentious",
    "Bibliography",
]


def references(style="APA"):
    return [STYLES[style].format(given=a, i=a[0], family=b, title=title, year=year) for a, b, title, year in WORKS]


def read(*lines):
    return [record for record, _ in read_plain("\n".join(lines))]


def titles(*lines):
    return [record.title for record in read(*lines)]


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("style", STYLES)
def test_every_style_in_every_layout(style, layout):
    records = read("References", "", *map(LAYOUTS[layout], references(style)))
    assert [(one.authors[0].family, one.title, one.year) for one in records] == [work[1:] for work in WORKS]


@pytest.mark.parametrize("layout", ["one a line", "flush"])
@pytest.mark.parametrize("label", ["[{}] ", "{}. ", "({}) ", "{}) ", "{} ", "{}: ", "{}.\t", "{}.\n"])
def test_a_printed_number_is_the_id(label, layout):
    records = read(*(label.format(n) + LAYOUTS[layout](text) for n, text in enumerate(references("IEEE"), 1)))
    assert [(one.id, one.title) for one in records] == list(zip("123456", TITLES, strict=True))


def test_a_numbered_list_may_have_gaps_or_be_one_line():
    assert [one.id for one in read(*map("{}. {}".format, (7, 30, 31), references()))] == ["7", "30", "31"]
    assert titles(" ".join(f"[{n}] {text}" for n, text in enumerate(references(), 1))) == TITLES


def test_a_wrapped_year_or_page_is_no_label():
    records = read(
        "1. A. Example. Salt and silt in tidal marshes. J. Samples, 12:1-9,",
        "2016.",
        "2. B. Sample. A faster way to sort graphs. J. Samples, 2017, page",
        "3.",
        "3. C. Madeup. Rural credit and early printing. J. Samples, 4:5-9,",
        "2017.",
    )
    assert [(one.id, one.year) for one in records] == [("1", 2016), ("2", 2017), ("3", 2017)]


@pytest.mark.parametrize("style", STYLES)
def test_one_reference_alone(style):
    assert titles(references(style)[0]) == titles(LAYOUTS["flush"](references(style)[0])) == TITLES[:1]


@pytest.mark.parametrize("title", ODD_TITLES)
def test_a_title_is_never_cut_up(title):
    assert read(title) == [Citation(title=title)]


def test_a_list_of_titles_stays_as_it_is():
    assert titles(*ODD_TITLES) == ODD_TITLES
    assert titles("- " + TITLES[0], *TITLES[1:5], "- " + TITLES[5]) == TITLES
    assert titles(*(f"{n}. {title}" for n, title in enumerate(TITLES, 1))) == TITLES


@pytest.mark.parametrize("layout", ["one a line", "flush", "hanging"])
def test_references_may_be_mixed_with_titles_and_dois(layout):
    first, second, third, *rest = map(LAYOUTS[layout], references())
    records = read(first, "a bare title", second, "10.1000/x1", third, "Another Bare Title", *rest)
    expected = [TITLES[0], "a bare title", TITLES[1], "10.1000/x1", TITLES[2], "Another Bare Title", *TITLES[3:]]
    assert [one.title or one.doi for one in records] == expected


def test_tagged_records_are_not_parsed_and_may_stand_among_references():
    tagged = "NUM: 7\nTITLE: Example, A. (2001). Not parsed. J. Samples, 1, 2-3.\n\nDOI: 10.1000/a\nYEAR: 2001\n"
    expected = [
        Citation("7", "Example, A. (2001). Not parsed. J. Samples, 1, 2-3."),
        Citation(doi="10.1000/a", year=2001),
    ]
    assert read(tagged) == read(references()[0], "", tagged, references()[1])[1:3] == expected


@pytest.mark.parametrize(
    "furniture",
    [["{}"], ["", "Page {} of 30", ""], ["{}", "Journal of Samples"], ["Samples | {} | May 2020"], ["Mock et al. {}"]],
)
def test_page_furniture_is_dropped(furniture):
    lines = "\n".join(map(LAYOUTS["flush"], references() * 2)).splitlines()
    for page, at in ((13, 19), (12, 1)):
        lines[at:at] = [line.format(page) for line in furniture]
    assert titles(*lines) == TITLES * 2


def test_buttons_of_a_web_page_are_dropped():
    assert titles(*(f"{text}\nArticle CAS PubMed Google Scholar" for text in references())) == TITLES


def test_hyphens_at_line_ends():
    (record,) = read(
        "Example, A. (2001). Notes on the careful measure-",
        "ment of salt and of silt in some very old self-",
        "made marshes. J. Samples, 1, 2-3. doi:10.1000/ab-",
        "cd.1",
    )
    assert record.title == "Notes on the careful measurement of salt and of silt in some very old self-made marshes"
    assert record.doi == "10.1000/ab-cd.1"


def test_a_doi_on_a_line_of_its_own_belongs_to_its_wrapped_reference():
    records = read(*(f"{LAYOUTS['flush'](text)}\ndoi: 10.1000/x{n}" for n, text in enumerate(references())))
    assert [(one.title, one.doi) for one in records] == [(title, f"10.1000/x{n}") for n, title in enumerate(TITLES)]


@pytest.mark.parametrize("dash", ["———.", "---.", "______."])
def test_a_dash_repeats_the_authors(dash):
    first, second = read(references("book")[0], f"{dash} Icy Moons. London: Sample Press, 2003.")
    assert (second.title, second.authors) == ("Icy Moons", first.authors) == ("Icy Moons", (Name("Ada", "Example"),))


def test_a_reference_that_ends_in_its_year_is_whole():
    texts = [
        f"{given[0]}. {family} and H. Nobody. {title}. Journal of Samples. {year}."
        for given, family, title, year in WORKS
    ]
    assert titles(*(line for text in texts for line in wrap(text, 48))) == TITLES


def test_a_dash_starts_a_reference_among_wrapped_ones():
    first, *rest = map(LAYOUTS["flush"], references("Chicago"))
    lines = [
        "———. 2003. “Notes on the careful measurement of salt and of",
        "silt.” Journal of Samples 12 (3), no pages given, in English",
    ]
    assert len(read(first, *lines, *lines, *rest)) == len(WORKS) + 2


def test_a_page_after_a_wrapped_range_is_no_page_number():
    first, *rest = map(LAYOUTS["flush"], references())
    assert read(first.replace("\n101-112.", " 101-\n112"), *rest)[0].pages == "101-112"


def test_an_indented_line_belongs_to_its_number():
    first, *rest = (f"[{n}] {text}" for n, text in enumerate(references(), 1))
    assert titles(first, "    Reprinted With Corrections", *rest) == TITLES


def test_a_reference_without_a_title_needs_an_identifier():
    text = "A. Example and B. Sample, Phys. Rev. Lett. 12, 345 (2001)"
    doi, arxiv, bad = read(f"[1] {text}, doi:10.1000/x.", f"[2] {text}, arXiv:hep-th/0101001.", f"[3] {text}.")
    assert (doi.title, doi.doi, arxiv.title, arxiv.arxiv_id) == ("", "10.1000/x", "", "hep-th/0101001")
    assert (bad.id, bad.line) == ("3", 3) and "no title, DOI or arXiv id" in bad.problem


@pytest.mark.parametrize(
    "form",
    ["{}, {}, {}", "{};{};{}", "{} {} {}", '"{}",\n"{}",\n"{}"', "['{}', '{}', '{}']", "- {}\n- {}\n- {}",
     "1. {}\n2. {}\n3. {}", "References\n• <{}>\n• <{}>\n• <{}>"],
)  # fmt: skip
def test_lists_of_links(form):
    doi, arxiv, url = read(form.format("doi: 10.1000/(a)1:2<3::b>4;2-c", "arXiv:2001.01234", "https://site.test/a,b"))
    assert (doi.doi, arxiv.arxiv_id) == ("10.1000/(a)1:2<3::b>4;2-c", "2001.01234")
    assert url.urls == ("https://site.test/a,b",)


def test_a_broken_doi_among_others_is_reported():
    assert [type(one) for one in read("10.1000/a, 10.1/b, 10.1000/c")] == [Citation, BadRecord, Citation]


@pytest.mark.parametrize(
    "line",
    [
        "Icy moons of Jupiter. doi:10.1000/x",
        "10.1000/x Icy moons of Jupiter",
        "[Icy moons of Jupiter](https://doi.org/10.1000/x)",
    ],
)
def test_a_title_beside_its_link(line):
    assert read(line) == [Citation(title="Icy moons of Jupiter", doi="10.1000/x")]


PIECES = st.sampled_from(
    [
        *references()[:2],
        *"\n\n\n\f -.,",
        "[1] ",
        "2. ",
        "• ",
        "———",
        "doi:",
        "10.1000/x",
        "http://",
        "12",
        "TITLE:",
        "References",
    ]
)
TAGGED = st.builds(
    "{}: {}".format, st.sampled_from(["NUM", "AUTHOR 1", "TITLE", "YEAR", "DOI", "URL", "PAGES"]), st.text(max_size=20)
)


@settings(max_examples=300)
@given(
    st.lists(PIECES | st.text(max_size=5), max_size=14).map("".join)
    | st.lists(TAGGED | st.text(max_size=20), max_size=12).map("\n".join)
)
def test_any_text_gives_findable_citations_or_located_errors(text):
    for record, _ in read_plain(text):
        if isinstance(record, BadRecord):
            assert record.line >= 1 and record.problem
        else:
            assert record.title or record.doi or record.arxiv_id or record.urls or record.pmid


def test_a_remark_beside_a_link_is_no_title_and_a_column_name_no_record():
    assert read("DOI", "10.1000/a", "10.1000/b (an open copy)") == [
        Citation(doi="10.1000/a"),
        Citation(doi="10.1000/b"),
    ]


def test_a_link_under_every_reference_is_its_own():
    records = read(*(f"{text}\nhttps://doi.org/10.1000/x{n}" for n, text in enumerate(references())))
    assert [(one.title, one.doi) for one in records] == [(title, f"10.1000/x{n}") for n, title in enumerate(TITLES)]


@pytest.mark.parametrize(
    ("line", "field", "value"),
    [
        ("12. Example A. Icy moons. J Sample Res. 2019;1:2-3.", "id", "12"),
        ("Example, A. (2017) Icy moons of Jupiter", "title", "Icy moons of Jupiter"),
        ("A. Example, arXiv:2001.01234 [hep-th].", "arxiv_id", "2001.01234"),
        ("https://doi.org/ 10.1000/x", "doi", "10.1000/x"),
    ],
)
def test_single_lines(line, field, value):
    assert [getattr(record, field) for record in read(line)] == [value]


@pytest.mark.parametrize("label", ["", "[{}] "])
def test_one_reference_may_wrap_among_many_that_do_not(label):
    texts = [label.format(n) + f"Example, A., & Sample, B. {1990 + n}, ApJ, {n}, 39" for n in range(1, 10)]
    texts[4] = texts[4].replace("ApJ, ", "ApJ,\n")
    assert len(read(*texts)) == 9
