import pytest
from hypothesis import given
from hypothesis import strategies as st

from pase_crawler.extraction import header, references
from pase_crawler.extraction.header.names import as_name, has_surnames_first, is_name, parts_of
from tests.support.typesetting import BOLD, FILLER, ITALIC, block, extracted, line

TITLE = "Growth of Coastal Lichens under Salt Spray"
ABSTRACT = "We measured how fast lichens grow where waves reach them. " * 6 + "They grow slowly."
HEAD = line(TITLE, 120, 18, BOLD)
BYLINE = line("Ada Example and Bo Sample", 150, 12)
LABELLED = line("Abstract", 280, 11, BOLD) + block(ABSTRACT, 296, 9)
TEXT = line("1 Introduction", 480, 12, BOLD) + block(FILLER * 14, 500)


def fields(*pages):
    return extracted(pages, header).fields


def names(found):
    return [f"{name['given']} {name['family']}" for name in found["authors"]]


def test_a_journals_first_page():
    page = (
        line("Sample Letters 12 (2021) 1-9", 40, 8)
        + line("Journal of Sample Studies", 80, 22, BOLD)
        + line(f"{TITLE}^*^", 120, 18, BOLD)
        + line("Ada Example^a,b^, Bo van der Sample^b^ and Cy K. Test-Case^a,*^", 150, 12)
        + line("^a^Department of Botany, Sample University, Sample Town", 170, 8, ITALIC)
        + line("^b^Institute of the Shore, Example City", 180, 8, ITALIC)
        + line("{ada, bo}@example.org", 195, 8)
        + LABELLED
        + line("Keywords: lichens; salt spray; growth, slow", 360, 9)
        + TEXT
        + line(
            "As Other (1999) notes, see https://doi.org/10.1000/cited for the details of an older and much longer study.",
            690,
        )
        + line("https://doi.org/10.1000/own", 760, 8)
    )
    assert fields(page) == {
        "title": TITLE,
        "authors": [
            {"given": "Ada", "family": "Example"},
            {"given": "Bo", "family": "van der Sample"},
            {"given": "Cy K.", "family": "Test-Case"},
        ],
        "affiliations": [
            "Department of Botany, Sample University, Sample Town",
            "Institute of the Shore, Example City",
        ],
        "emails": ["ada@example.org", "bo@example.org"],
        "abstract": ABSTRACT,
        "keywords": ["lichens", "salt spray", "growth, slow"],
        "doi": "10.1000/own",
        "year": 2021,
        "venue": "Sample Letters",
        "venue_type": "journal",
        "volume": "12",
        "issue": None,
        "page_range": "1-9",
    }


BYLINES = {
    "side by side": [
        each
        for name, left in (("Ada Example", 90), ("Bo Sample", 350))
        for each in line(name, 150, 11, left=left)
        + line("Sample University", 163, 11, left=left)
        + line("Green Harbour", 176, 11, left=left)
    ],
    "in one row": line("Ada Example", 150, 12, left=90) + line("Bo Sample", 150, 12, left=350),
    "each with an institution": line("ADA EXAMPLE, Sample University", 150, 11)
    + line("BO SAMPLE, Shore Institute, Green Harbour", 163, 11),
    "each with an address": line("Ada Example ada@example.org", 150, 11, BOLD)
    + line("Green Harbour", 162, 10, ITALIC)
    + line("Bo Sample bo@example.org", 180, 11, BOLD)
    + line("Editor: Cy Test", 210, 11, BOLD),
    "with degrees": line("Ada Example, PhD; Bo Sample, Senior Member, IEEE", 150, 11),
    "a name cut by the margin": line("Ada Example^1^, Bo", 150, 11) + line("Sample^2^", 163, 11),
    "above the title": line("by Ada Example & Bo Sample", 90, 12),
}


@pytest.mark.parametrize("case", BYLINES)
def test_bylines(case):
    assert names(fields(HEAD + BYLINES[case] + LABELLED + TEXT)) == ["Ada Example", "Bo Sample"]


def test_a_marked_line_is_an_affiliation_whatever_its_words_and_an_imprint_is_not():
    marked = line("^1^Examplia, Green Harbour", 170, 9) + line(
        "^2^Sample University, 4 Shore Place, Sample Town", 181, 9
    )
    imprint = line("# Springer Science Media, LLC 2007", 210, 8)
    found = fields(HEAD + BYLINE + marked + imprint + LABELLED + TEXT)
    assert found["affiliations"] == ["Examplia, Green Harbour", "Sample University, 4 Shore Place, Sample Town"]
    assert found["year"] == 2007


def test_a_labelled_doi_may_share_its_line():
    shared = line("DOI: 10.1000/own.71 PACS numbers: 89.75.Hc, 89.75.Da, 89.75.Fb, 05.10.Ln", 400, 9)
    assert fields(HEAD + BYLINE + LABELLED + shared + TEXT)["doi"] == "10.1000/own.71"


def test_an_abstract_may_fill_the_top_of_both_columns():
    left = (
        block(f"Abstract. {ABSTRACT[:194]}", 280, font=BOLD, width=210)
        + line("1 Introduction", 355, 12, BOLD)
        + block(FILLER * 4, 372, width=230)
    )
    right = block(ABSTRACT[194:], 280, font=BOLD, left=320, width=210) + block(FILLER * 4, 366, left=320, width=230)
    assert fields(HEAD + BYLINE + left + right)["abstract"] == ABSTRACT


def test_an_anonymous_paper_has_no_authors():
    assert names(fields(HEAD + line("Anonymous Authors", 150, 12) + LABELLED + TEXT)) == []


TITLES = {
    "under a rubric": (line("Research Article", 95, 18) + HEAD, TITLE),
    "in two lines": (line("Growth of Coastal Lichens under", 100, 18) + line("Salt Spray", 122, 18), TITLE),
    "with a subtitle": (
        line(TITLE, 100, 18) + line("A survey of nine shores", 122, 14),
        f"{TITLE}: A survey of nine shores",
    ),
    "typewritten": (line(TITLE.upper(), 120), TITLE.upper()),
    "beside a watermark": (HEAD + line("PROOF", 440, 90), TITLE),
    "under a paper number": (line("SAMPLE2020-1234", 80, 15, BOLD) + line(TITLE, 120, 11, BOLD), TITLE),
}


@pytest.mark.parametrize("case", TITLES)
def test_titles(case):
    lines, title = TITLES[case]
    assert fields(lines + line("Ada Example and Bo Sample", 150) + LABELLED + TEXT)["title"] == title


def test_a_cover_sheet_is_passed_over():
    cover = line("Sample Town Open Repository", 80, 24) + block(
        "Please cite the published version, as the terms of use ask.", 200
    )
    found = fields(cover, HEAD + BYLINE + LABELLED + TEXT)
    assert (found["title"], names(found), found["abstract"]) == (TITLE, ["Ada Example", "Bo Sample"], ABSTRACT)


ABSTRACTS = {
    "run in": block(f"Abstract—{ABSTRACT}", 280, 9) + line("Index Terms—lichens, salt", 324, 9),
    "letter-spaced, beside a box": line("Received 1 May 2020", 296, 8)
    + line("a b s t r a c t", 280, 9, left=220)
    + block(ABSTRACT, 296, 9, left=220, width=330),
    "unlabelled": block("This is an open access article under a Creative Commons licence, " * 3, 220, 7)
    + block(ABSTRACT, 280, 9),
    "over two columns": line("Abstract", 280, 11, BOLD)
    + block(ABSTRACT[:194], 296, 9, width=230)
    + block(ABSTRACT[194:], 296, 9, left=320, width=230),
}


@pytest.mark.parametrize("case", ABSTRACTS)
def test_abstracts(case):
    assert fields(HEAD + BYLINE + ABSTRACTS[case] + TEXT)["abstract"] == ABSTRACT


def test_a_structured_abstract_keeps_its_parts():
    parts = (
        line("Background", 298, 11, BOLD)
        + block(ABSTRACT, 312, 9)
        + line("Results", 365, 11, BOLD)
        + block(ABSTRACT, 379, 9)
    )
    found = fields(HEAD + BYLINE + line("Abstract", 280, 13, BOLD) + parts + TEXT)
    assert found["abstract"] == f"Background {ABSTRACT} Results {ABSTRACT}"


def test_an_essay_has_no_abstract():
    assert fields(HEAD + BYLINE + block(FILLER * 8, 200), block(FILLER * 30, 100))["abstract"] is None


@given(st.text(max_size=80))
def test_any_byline_gives_names_with_surnames(text):
    assert all(as_name(part).family for part in parts_of(text) if is_name(part))


@pytest.mark.parametrize(
    ("byline", "surnames"),
    [
        ("Ada Example, D.V.M., M.Sc.N., Bo Sample, Pharm.D., FACS", ["Example", "Sample"]),
        ("Ada Example, MSN, DNP, and J. R. Sample, EdD", ["Example", "Sample"]),
        ("Ada Example, B.Sc. (Hons), Dr. med. Bo Sample RN MSN, Cy Other D.D.S.", ["Example", "Sample", "Other"]),
        ("Zhao Min (赵敏), Sun Li-Hua (孙丽华)", ["Zhao", "Sun"]),
        ("Min Zhao (赵敏) and Li-Hua Sun 孙丽华", ["Zhao", "Sun"]),
        ("ZHAO Min, SUN Lihua", ["Zhao", "Sun"]),
        ("赵敏，孙丽华", ["赵敏", "孙丽华"]),
        ("Anna Vetrova (Анна Ветрова)", ["Vetrova"]),
        ("© 2017 г. А. П. Ветрова и О. Л. Ким", ["Ветрова", "Ким"]),
    ],
)
def test_degrees_and_other_scripts_in_a_byline(byline, surnames):
    parts = parts_of(byline)
    assert all(map(is_name, parts))
    assert [as_name(part, surname_first=has_surnames_first(byline, parts)).family for part in parts] == surnames


@pytest.mark.parametrize("size", [18, 15])
@pytest.mark.parametrize("title", ["La croissance des lichens sur la côte", "Crecimiento de líquenes costeros"])
def test_a_translation_is_no_part_of_the_title(title, size):
    assert fields(line(title, 96, 18, BOLD) + line(TITLE, 120, size, BOLD) + BYLINE + TEXT)["title"] == title


@pytest.mark.parametrize(
    ("kind", "by", "jury"),
    [
        ("THÈSE DE DOCTORAT", "présentée et soutenue par", "Soutenue le 3 mai 2017 devant le jury"),
        ("Inaugural-Dissertation", "vorgelegt von", "zur Erlangung des Doktorgrades"),
        ("TESIS DOCTORAL", "presentada por", "para optar al grado de doctor"),
    ],
)
def test_a_thesis_page(kind, by, jury):
    head = line(kind, 90, 22, BOLD) + line(by, 130, 12) + line("Ada EXAMPLE", 150, 12)
    found = fields(head + line(TITLE, 220, 18, BOLD) + line(jury, 250, 13) + line("Bo SAMPLE", 280, 12), TEXT)
    assert (found["title"], names(found)) == (TITLE, ["Ada Example"])


@pytest.mark.parametrize(
    ("foot", "doi"),
    [
        (["Data availability: https://doi.org/10.1000/data"], None),
        (["https://doi.org/10.5061/dryad.1", "https://doi.org/10.1000/own"], "10.1000/own"),
        (["The data are available from", "https://doi.org/10.1000/data", "doi:10.1000/own"], "10.1000/own"),
        (["https://doi.org/10.1000/own.", "2017.004"], "10.1000/own.2017.004"),
        (["https://doi.org/10.1000/own.", "1234-5678/$ see front matter"], "10.1000/own"),
        (["Data availability: All files are in Dryad.", "doi:10.5061/dryad.1"], None),
        (["https://doi.org/10.5281/zenodo.1"], "10.5281/zenodo.1"),
    ],
)
def test_the_papers_own_doi(foot, doi):
    lines = [row for at, text in enumerate(foot) for row in line(text, 735 + 10 * at, 8)]
    assert fields(HEAD + BYLINE + TEXT + lines)["doi"] == doi


def test_the_end_of_the_previous_article_is_left_out():
    ending = line("References", 90, 10, BOLD) + line("Other, C. (1999). Sand. Dune Notes, 2(1), 1-9.", 105, 10)
    ending += line("DOI: 10.1000/other", 125, 10)
    first = ending + line(TITLE, 300, 18, BOLD) + line("Ada Example", 330, 12) + TEXT
    last = line("References", 290, 10, BOLD) + line("Sample, B. (2011). Salt. Shore Notes, 8(2), 11-19.", 305, 10)
    found = extracted([first, last], header, references).fields
    assert (found["doi"], [each["year"] for each in found["references"]]) == (None, [2011])


def test_works_are_cited_in_footnotes():
    notes = [
        "1 See Bo Sample, Salt and Stone (Kiel: Gull Press, 2011), 19; Cy Other, Sand (Oslo: Fjord",
        "Press, 1999), 4.",
        "2 Ibid., 21.",
        "3 This was first noticed in 2004, and we have not seen it since.",
        "4 Sample, Salt and Stone, 30.",
        "5 Idem, Gulls (Kiel: Gull Press, 2013), 2.",
        "6 Dora Specimen, Terns of the North (Oslo: Fjord, 2001), 7; Idem, Auks (Oslo: Fjord, 2003), 8.",
    ]
    page = HEAD + BYLINE + TEXT
    for at, note in enumerate(notes):
        page += line(note, 700 + 10 * at, 8)
    found = extracted([page], references).fields["references"]
    cited = [f"{each['label']} {each['authors'][0]['family']} {each['title']}" for each in found]
    assert cited == ["1 Sample Salt and Stone", "1 Other Sand", "6 Specimen Terns of the North", "6 Specimen Auks"]


@pytest.mark.parametrize(
    ("head", "title"),
    [
        (line("SALTY", 98, 21, BOLD) + HEAD, f"SALTY: {TITLE}"),
        (line("Research Article", 98, 21, BOLD) + HEAD, TITLE),
        (line("Typesetter Ltd. ", 120, 2, left=40) + HEAD, TITLE),
        (line("The eff ect of fl ow on staff and fi sh", 120, 18, BOLD), "The effect of flow on staff and fish"),
        (
            line("How lichens are made cool-", 98, 18, BOLD) + line("tolerant", 120, 18, BOLD),
            "How lichens are made cool-tolerant",
        ),
    ],
)
def test_a_title_is_what_a_reader_sees(head, title):
    assert fields(head + BYLINE + LABELLED + TEXT)["title"] == title


PLACES = ["Department of Botany, Sample University, 12 Quay Street, Norway", "Lichen Works, Oslo"]


@pytest.mark.parametrize(
    ("under", "last"),
    [
        (line(f"1 {PLACES[0]} 2 {PLACES[1]}", 170, 8), []),
        (line(f"1. {PLACES[0]};", 170, 8) + line(f"2. {PLACES[1]}.", 180, 8), []),
        (
            line("Full list of author information is available at the end of the article", 720, 8),
            line("Author details", 200, 9, BOLD) + line(f"1 {PLACES[0]}. 2 {PLACES[1]}.", 212, 8),
        ),
    ],
)
def test_numbered_affiliations(under, last):
    assert fields(HEAD + BYLINE + under + LABELLED + TEXT, TEXT + last)["affiliations"] == PLACES
