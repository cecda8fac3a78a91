import re

import pytest

from demo.documents import PROSE, first_page, paper, pdf, scan, slides, supplement
from pase_crawler.matching.evidence import POINTS, Route, Sign
from pase_crawler.matching.verdict import OPENING_PAGES, judge
from pase_crawler.model.citation import Citation
from pase_crawler.model.names import Name
from pase_crawler.pdf.reader import read_document, read_opening
from tests.support.crawling import ROOT
from tests.support.kinds import appendix, cv, letter, syllabus

TITLE = "Sorting Networks for Sparse Inputs"
OTHER = "A Field Guide to Coastal Lichens"
ADA = (Name("Ada", "Example"),)
CITED = Citation(title=TITLE, authors=ADA)
COVER = [(20, "Sample University Research Repository"), (10, f"Example, A. (2020). {TITLE}. Sample Letters 3.")]
TERMS = [(10, "The contents of this repository are subject to its terms of use, which you have accepted. " * 5)] * 4
BULLETS = [(14, "Our method"), (12, "- It sorts sparse inputs quickly"), (12, "- It needs few comparators")]
CONTENTS = [(14, "Table of Contents"), (10, TITLE), (10, "Ada Example"), (10, OTHER)]


def cause(data, citation=CITED, **options):
    return judge(citation, read_document(data, OPENING_PAGES), **options).cause


ACCEPTED = {
    "plain": paper(TITLE),
    "capitals": paper(TITLE.upper()),
    "footnote mark": paper(f"{TITLE}*", "A. Example1,2 and B. Sample2"),
    "added subtitle": paper(f"{TITLE}: Lower Bounds and Open Problems"),
    "full version": paper(f"{TITLE} (Full Version)"),
    "cover sheet": pdf(COVER, first_page(TITLE, "Ada Example"), PROSE),
    "picture as cover": pdf([], first_page(TITLE, "Ada Example")),
    "magazine": pdf([*PROSE[:2], (24, "Frontiers Of Sample Science"), *first_page(TITLE, "Ada Example")[:4]], PROSE),
    "after the end of another article": pdf(
        [(12, "Lichens, continued"), (11, "Abstract"), *PROSE[:2], (11.5, TITLE.upper()), (10, "Ada Example"), *PROSE],
        PROSE,
    ),
    "numbered lines": pdf(
        [(17, f"1 {TITLE[:20]}"), (17, f"2 {TITLE[21:]}"), *[(10, f"{n} Ada Example") for n in range(3, 12)]], PROSE
    ),
    "running head": paper(TITLE, above=[(8, "Example et al.: Sorting networks for sparse 1")]),
    "signed at the end": pdf(first_page(TITLE, "Opinion"), [*PROSE, (9, "Ada Example is at Sample University.")]),
    "note on the author": pdf(
        first_page(TITLE, "Opinion"), [*PROSE, (9, "Ada Example teaches sorting, searching and other useful things.")]
    ),
    "full version, without brackets": paper(f"{TITLE} Full Version"),
    "author above the title": pdf([(17, f"{'Ada Example':<100} {TITLE}"), *PROSE], PROSE),
    "anonymous preprint": paper(TITLE, "Anonymous authors"),
    "has a supplement": paper(TITLE, above=[(8, "Supplementary material is available online")]),
    "typewritten": pdf([(10, TITLE), (10, "Ada Example"), *PROSE], PROSE),
    "one page": paper(TITLE, pages=1),
    "one page, run-in heading": pdf([(17, TITLE), (11, "Ada Example"), (10, f"1. Introduction. {PROSE[0][1]}")]),
    "one-page note": pdf([(17, TITLE), (11, "Ada Example"), *PROSE[:3], (12, "References"), (10, "B. Sample.")]),
    "small title under headers": pdf(
        [(8, "Sample Letters"), (8, "Volume 3"), (8, "Page 1"), (11, TITLE), (10, "Ada Example"), *PROSE], PROSE
    ),
    "cover sheet that names the proceedings": pdf(
        [(20, "Sample Research Portal"), (10, "Published in: Proceedings of the Sample Workshop")],
        first_page(TITLE, "Ada Example"),
    ),
    "long cover sheet": pdf([(24, "Sample Town Open Research Portal"), *TERMS], first_page(TITLE, "Ada Example")),
    "points to a supplement": pdf(
        [(17, TITLE), (11, "Ada Example"), (9, "Supporting Information"), *first_page(TITLE, "")[2:]], PROSE
    ),
    "lecture notes": syllabus(label="Ada Example, CS 401 Lecture Notes, Fall 2020"),
    "nickname": paper(TITLE, "Adie Example"),
    "surname first": paper(TITLE, "Example Ada"),
    "title page with a blank back": pdf([(17, TITLE), (11, "Ada Example, Sample University, May 2020")], [], PROSE),
    "long thesis": pdf([(17, TITLE), (11, "Ada Example")], *[first_page(OTHER, "Ada Example")] * 45),
}
REJECTED = {
    "another paper": (paper(OTHER), "other_title"),
    "cited in the text": (
        pdf([*first_page(OTHER, "Ada Example")[:4], (10, f"See {TITLE}, by us.")], PROSE),
        "only_mentioned",
    ),
    "section heading": (pdf(first_page(OTHER, "Ada Example"), [(13, TITLE), *PROSE]), "only_mentioned"),
    "listed in a CV": (pdf([(18, "Ada Example"), (12, "Curriculum Vitae"), (10, TITLE), *PROSE]), "only_mentioned"),
    "part two": (paper(f"{TITLE}: Part II"), "sibling"),
    "numeral": (paper(f"{TITLE} II"), "sibling"),
    "version": (paper(f"{TITLE} 2.0"), "sibling"),
    "part two, set smaller": (
        pdf([(17, TITLE), (14, "Part II: Lower Bounds"), (11, "Ada Example"), *PROSE], PROSE),
        "sibling",
    ),
    "longer": (paper(f"{TITLE} on Graphics Cards"), "sibling"),
    "prefixed": (paper(f"Beyond {TITLE}"), "sibling"),
    "one word off": (paper(TITLE.replace("Inputs", "Outputs")), "sibling"),
    "other authors": (paper(TITLE, "Bo Sample"), "other_authors"),
    "others, citing ours": (
        pdf(
            [
                *first_page(TITLE, "Bo Sample")[:4],
                (10, "As Example (2019) shows."),
                (12, "References"),
                (10, "A. Example."),
            ],
            PROSE,
        ),
        "other_authors",
    ),
    "slides": (slides(TITLE), "slides"),
    "poster": (pdf([(60, TITLE), (40, "Ada Example"), *[(24, PROSE[0][1])] * 6], size=(2384, 3370)), "poster"),
    "supplement": (supplement(TITLE), "supplement"),
    "appendix": (paper(f"{TITLE}: Online Appendix"), "supplement"),
    "appendix, below": (
        pdf([(17, TITLE), (11, "Ada Example"), (14, "Supporting Information"), *PROSE], PROSE),
        "supplement",
    ),
    "in a table of contents": (
        pdf([(11, "Contents"), (12, TITLE), (10, "Ada Example"), *PROSE], PROSE),
        "whole_volume",
    ),
    "appendix, by its contents": (appendix(), "supplement"),
    "syllabus": (syllabus(label="Ada Example, CS 401 Syllabus, Fall 2020"), "not_a_paper"),
    "erratum": (paper(f"Erratum to: {TITLE}"), "notice"),
    "comment": (paper(f"Comment on “{TITLE}”"), "notice"),
    "abstract": (pdf(first_page(TITLE, "Ada Example")[:4]), "abstract_only"),
    "volume": (
        pdf([(24, "Proceedings of the Sample Workshop"), *CONTENTS], first_page(TITLE, "Ada Example")),
        "whole_volume",
    ),
    "volume's first paper": (
        pdf(
            [(24, "Proceedings of the Sample Workshop"), (12, "Edited by Bo Sample")], first_page(TITLE, "Ada Example")
        ),
        "whole_volume",
    ),
    "upright slides": (pdf([(18, TITLE), (12, "Ada Example")], BULLETS, BULLETS), "slides"),
    "named slides": (paper(f"{TITLE} (Slides)"), "slides"),
    "named poster": (paper(f"{TITLE} (Poster)"), "poster"),
    "cover sheet on a scan": (pdf([(17, TITLE), (11, "Ada Example"), *TERMS], []), "no_text_layer"),
    "cover sheet on another paper": (
        pdf([(17, TITLE), (11, "Ada Example"), *TERMS], first_page(OTHER, "Bo Sample")),
        "only_mentioned",
    ),
    "offered for sale": (
        pdf(first_page(TITLE, "Ada Example")[:4], [(10, "To go on reading, purchase access from the publisher.")]),
        "preview",
    ),
    "reference at the head of a page": (
        pdf([(17, "Lichens"), (11, "Ada Example"), PROSE[0]], [(10, f"{TITLE}. Sample Letters 3, 2019."), *PROSE]),
        "only_mentioned",
    ),
    "section of a review": (
        pdf([*first_page("A Review of Sorting", "Ada Example")[:4], (13, TITLE), *PROSE[:3]], PROSE),
        "only_mentioned",
    ),
    "reading list": (
        pdf(
            [(16, "Readings")]
            + [
                line
                for title in (OTHER, TITLE, "Tidal Heating of Icy Moons")
                for line in ((12, title), (9, "Ada Example, 2019"))
            ],
            PROSE,
        ),
        "only_mentioned",
    ),
    "volume's cover": (
        pdf(
            [
                (24, "Proceedings of the Sample Workshop"),
                (13, TITLE),
                (9, "Ada Example"),
                (13, OTHER),
                (9, "Bo Sample"),
                (13, "Tidal Heating of Icy Moons"),
            ],
            PROSE,
        ),
        "whole_volume",
    ),
    "whole issue": (paper(TITLE, above=[(20, "Sample Letters 3: Complete Issue")]), "whole_volume"),
    "volume without a cover": (
        pdf(first_page(TITLE, "Ada Example"), *[*[PROSE] * 7, first_page(OTHER, "Bo Sample")] * 6),
        "whole_volume",
    ),
    "scan": (scan(), "no_text_layer"),
    "scan with a stamp": (
        pdf(*[[(8, "This content was downloaded from a sample archive, subject to its terms.")]] * 3),
        "no_text_layer",
    ),
}


@pytest.mark.parametrize("case", ACCEPTED)
def test_the_paper_is_accepted(case):
    assert cause(ACCEPTED[case]) is None


@pytest.mark.parametrize("case", REJECTED)
def test_anything_else_is_rejected_with_its_cause(case):
    data, expected = REJECTED[case]
    assert cause(data) == expected


@pytest.mark.parametrize(
    "addition",
    [
        ": Version 2.0",
        ": Second Part",
        "++",
        ": A Retrospective",
        ": Ten Years Later",
        ": A Commentary",
        ": Author Response",
        " Working at Scale",
    ],
)
def test_an_addition_to_the_title_may_name_another_work(addition):
    assert cause(paper(TITLE + addition)) in ("sibling", "notice")


@pytest.mark.parametrize(
    ("label", "expected"),
    [("2.0", "sibling"), ("Erratum", "notice"), ("Reply", "notice"), ("Supplemental Proofs", "supplement")],
)
def test_a_smaller_line_under_the_title_may_name_another_work(label, expected):
    assert cause(pdf([(17, TITLE), (13, label), (11, "Ada Example"), *PROSE], PROSE)) == expected


@pytest.mark.parametrize(
    ("label", "expected"),
    [("Additional file 1", "supplement"), ("Peer Review File", "notice"), ("Response to reviewers", "notice")],
)
def test_a_line_above_the_title_may_name_another_work(label, expected):
    assert cause(paper(TITLE, above=[(13, label)])) == expected


@pytest.mark.parametrize(
    "line",
    [
        "We thank Ada Example for her comments.",
        "Supervisor: Ada Example",
        "Example University",
        "Otto Example",
        "The method that we improve here goes back to A. Example, whose networks need more comparators.",
    ],
)
def test_a_name_that_is_not_a_signature_proves_nothing(line):
    assert cause(pdf([(17, TITLE), (11, "Bo Sample"), (10, line), *PROSE], PROSE)) == "other_authors"


def test_a_cover_may_label_a_supplement_that_reads_as_a_paper():
    data = pdf([(12, "Supplementary Material")], first_page(TITLE, "Ada Example"), PROSE)
    assert judge(CITED, read_document(data, OPENING_PAGES)).cause == "supplement"


def test_a_typewritten_title_is_told_from_the_name_under_it():
    page = [(10, f"{TITLE:<110} Ada Example {'':<110} Sample University"), *PROSE]
    assert cause(pdf(page, PROSE), Citation(title=TITLE)) is None


@pytest.mark.parametrize(
    "lines",
    [
        ["Sample Letters on Sorting and Searching 12 (2020) 1-9, https://doi.org/10.1000/right.123"],
        ["doi:10.1371/sample.0000012"],
        ["doi:10.1000/journal", "An earlier version of this paper appeared at a workshop, as 10.1000/right.12"],
    ],
)
def test_the_documents_own_doi_is_told_from_those_that_resemble_or_accompany_it(lines):
    data = paper(TITLE, above=[(20, "S"), (20, "L"), *[(8, line) for line in lines]])
    assert cause(data, Citation(title=TITLE, doi="10.1000/right.12")) == "other_doi"


@pytest.mark.parametrize(
    ("printed", "expected"),
    [("10.1000/right", None), ("10.1000/other", "other_doi"), ("10.1101/2020.01.01.123456", None)],
)
def test_a_journals_doi_must_be_the_cited_one_and_a_preprints_need_not(printed, expected):
    citation = Citation(title=TITLE, doi="10.1000/right")
    assert cause(paper(TITLE, above=[(8, f"https://doi.org/{printed}")]), citation) == expected


@pytest.mark.parametrize(
    ("cited", "pages", "expected"),
    [
        ("101-130", 2, "preview"),
        ("1-12", 4, "preview"),
        ("101-30", 12, None),
        ("7-9", 2, None),
        ("e1021", 2, None),
        ("1-4", 90, "whole_volume"),
    ],
)
def test_the_length_must_suit_the_page_range(cited, pages, expected):
    assert cause(paper(TITLE, pages=pages), Citation(title=TITLE, pages=cited)) == expected


def test_a_short_title_without_authors_does_not_match_every_subtitle():
    data = paper("Deep Learning: A Critical Look")
    assert cause(data, Citation(title="Deep Learning")) == "sibling"
    assert cause(data, Citation(title="Deep Learning", authors=ADA)) is None


def test_without_a_title_the_identifier_or_the_cited_address_decides():
    stamped = paper(TITLE, above=[(9, "arXiv:2001.01234v2 [cs.DS] 3 Feb 2020"), (8, "doi:10.1000/right")])
    assert cause(stamped, Citation(doi="10.1000/right")) is None
    assert cause(stamped, Citation(arxiv_id="2001.01234")) is None
    assert cause(stamped, Citation(doi="10.1000/other")) == "other_doi"
    labelled = paper(TITLE, above=[(13, "Supplementary Material"), (8, "doi:10.1000/right")])
    assert cause(labelled, Citation(doi="10.1000/right")) == "supplement"
    front = [(8, "doi:10.1000/right"), (17, TITLE), (11, "Ada Example"), (11, "1 Introduction")]
    pointing = pdf([*front, (10, "Supplementary material for this paper is on our site."), *PROSE], PROSE)
    assert cause(pointing, Citation(doi="10.1000/right")) is None
    assert cause(paper(TITLE), Citation(doi="10.1000/right")) == "nothing_to_compare"
    assert cause(paper(TITLE), Citation(), route=Route.CITED) is None
    in_prose = pdf([(18, "Ada Example"), (12, "Curriculum Vitae"), *PROSE], PROSE)
    assert cause(in_prose, Citation(), route=Route.CITED) == "nothing_to_compare"
    assert cause(letter(), Citation(), route=Route.CITED) == "nothing_to_compare"
    assert cause(cv(), Citation(), route=Route.CITED) == "not_a_paper"
    assert cause(slides(TITLE), Citation(), route=Route.CITED) == "slides"


def test_a_kind_that_the_cited_title_names_is_no_fault():
    title = "A Syllabus for Teaching Sparse Sorting"
    assert cause(syllabus(title), Citation(title=title)) is None


def verdict(data, route=Route.LINKED, **cited):
    return judge(Citation(**{"title": TITLE, "authors": ADA} | cited), read_opening(data, OPENING_PAGES), route)


@pytest.mark.parametrize(
    ("cited", "printed"),
    [
        (TITLE, f"{TITLE} 1"),
        (TITLE, f"{TITLE} q"),
        (TITLE, f"{TITLE}1[OPEN]"),
        (TITLE, f"RETRACTED ARTICLE: {TITLE}"),
        (f"RETRACTED: {TITLE}", TITLE),
        ("Withdrawn Children at School", "WITHDRAWN CHILDREN AT SCHOOL"),
        (TITLE, "Sorting Network on Sparse Inputs"),
        (f"{TITLE}. [Review] [12 refs]", TITLE),
        (f"Redes de ordenación para entradas dispersas [{TITLE}]", TITLE),
        (f"{TITLE}; [Redes de ordenación para entradas dispersas]", TITLE),
        ("Sorting Nuclear Magnetic Resonance Spectra", "Sorting NMR Spectra"),
    ],
)
def test_marks_notes_and_small_words_leave_it_the_same_title(cited, printed):
    assert verdict(paper(printed), title=cited).cause is None


@pytest.mark.parametrize(
    ("cited", "printed"),
    [
        (TITLE, f"Towards {TITLE}"),
        (TITLE, f"{TITLE} 2"),
        (TITLE, f"Demo: {TITLE}"),
        (f"{TITLE} [Part 2]", TITLE),
        ("Sorting Sparse Inputs with Comparators", "Sorting Sparse Inputs without Comparators"),
        ("Sorting Networks of Type A for Inputs", "Sorting Networks of Type E for Inputs"),
        (f"{TITLE} in 2019", f"{TITLE} in 2020"),
    ],
)
def test_a_telling_word_is_not_a_small_one(cited, printed):
    assert verdict(paper(printed), title=cited).cause in ("sibling", "probable_version")


@pytest.mark.parametrize("order", [1, -1])
def test_either_title_of_a_paper_in_two_languages_may_be_cited(order):
    titles = [TITLE, "Redes de ordenación para las entradas dispersas"][::order]
    data = pdf([(17, f"{titles[0]:<100} {titles[1]}"), (11, "Ada Example"), *PROSE], PROSE)
    assert [verdict(data, Route.LOOSE, title=title).evidence["title"] for title in titles] == titles


@pytest.mark.parametrize(("year", "expected"), [(2019, None), (2020, None), (2015, "sibling")])
def test_an_annual_report_must_be_of_the_cited_year(year, expected):
    title = "Coastal Lichens: Annual Report"
    data = pdf([(17, title), (11, "Ada Example"), (10, "Sample Town, 2019"), *PROSE], PROSE)
    assert verdict(data, title=title, year=year).cause == expected


def test_no_identifier_makes_up_for_a_cover_on_another_paper():
    data = pdf([(8, "doi:10.1000/right"), (17, TITLE), (11, "Ada Example"), *TERMS], first_page(OTHER, "Bo Sample"))
    assert verdict(data, doi="10.1000/right").cause == "only_mentioned"


@pytest.mark.parametrize("title", ["?", "{0}"])
def test_a_title_without_words_matches_nothing(title):
    assert verdict(paper(TITLE), title=title).cause == "other_title"


def test_every_sign_has_points_and_the_manual_gives_them():
    manual = (ROOT / "docs" / "finding.md").read_text(encoding="utf-8").replace("−", "-")
    rows = re.findall(r"(?m)^\| `(\w+)` \| (-?\d) \|", manual)
    assert {sign: int(points) for sign, points in rows} == POINTS == {sign: POINTS[sign] for sign in Sign}


def test_a_stamp_of_retraction_is_no_title():
    assert verdict(paper(TITLE, above=[(40, "RETRACTED ARTICLE")])).cause is None
    assert verdict(paper(f"Retracted: {TITLE}", above=[(13, "Retraction")])).cause == "notice"


@pytest.mark.parametrize(
    ("name", "byline", "expected"),
    [
        (Name("Joerg", "Koehler"), "Jörg Köhler", None),
        (Name("", "SSA"), "Sample Society of Algorithms", None),
        (Name("", "Sample Society of Algorithms"), "SSA", None),
        (Name("", "SSA"), "Other Society of Algorithms", "other_authors"),
    ],
)
def test_an_author_may_be_spelled_another_way(name, byline, expected):
    assert verdict(paper(TITLE, byline), authors=(name,)).cause == expected


def test_a_changed_title_needs_the_works_own_link_and_to_be_sure_an_identifier():
    printed, doi = f"Faster {TITLE} on Graphics Cards", "10.1000/right"
    data = paper(printed)
    assert verdict(data, Route.LOOSE).cause == "sibling"
    probable = verdict(data)
    assert probable.cause == "probable_version" and printed in probable.detail and f'"{TITLE}"' in probable.detail
    assert verdict(paper(printed, "Bo Sample"), Route.INDEXED).cause == "sibling"
    assert verdict(data, Route.INDEXED, doi=doi).cause is None
    assert verdict(paper(printed, above=[(8, f"doi:{doi}")]), doi=doi).cause is None
    assert verdict(paper(f"{TITLE}: Part II"), Route.INDEXED, doi=doi).cause == "sibling"


@pytest.mark.parametrize(
    ("imprint", "expected"),
    [
        ("Sample Letters 7(2) (2020) 41-43", None),
        ("Sample Letters (2019) 1-3", None),
        ("Sample Workshop (2017) 90-92", None),
        ("Sample Lett. 7 (2020) 90-92", "sibling"),
        ("Sample Letters 7(4) 2020", "sibling"),
        ("Sample Letters 1 (2012) 1-3", "sibling"),
        ("2020, doi:10.1000/template", None),
        ("2017, doi:10.1000/workshop", "other_doi"),
        ("2020, doi:10.2000/other", "other_doi"),
    ],
)
def test_the_imprint_tells_one_publication_from_another(imprint, expected):
    cited = {"venue": "Sample Letters", "year": 2020, "volume": "7", "issue": "2", "pages": "41-43", "doi": "10.1000/a"}
    assert verdict(paper(TITLE, above=[(8, imprint)]), **cited).cause == expected


def test_a_thesis_is_not_the_article_of_its_title():
    degree = (
        "A dissertation submitted in partial fulfillment of the requirements for the degree of Doctor of Philosophy"
    )
    data = pdf([(20, TITLE), (12, "by"), (12, "Ada Example"), (12, degree), (12, "Sample University")], *[PROSE] * 30)
    assert verdict(data, venue="Sample University").cause is None
    assert verdict(data, venue="Journal of Samples").cause == "sibling"
    assert verdict(data, pages="41-44").cause == "sibling"
    assert verdict(data, venue="Samples", doi="10.1000/a").cause == "sibling"
    assert verdict(data, authors=(*ADA, Name("Bo", "Other"))).cause == "sibling"
    assert verdict(data, venue="PhD thesis, Journal of Samples").cause is None


def test_a_chapter_may_follow_its_books_front_matter():
    front = [
        [(24, "Essays on Many Samples"), (12, "Edited by Bo Sample")],
        [(9, "ISBN 978-0-00-000000-2")],
        CONTENTS,
        [],
    ]
    chapter = first_page(TITLE, "Ada Example")
    assert verdict(pdf(*front, chapter, PROSE), pages="41-43").evidence["title_page"] == 5
    assert verdict(pdf(*front, chapter, *[PROSE] * 40), pages="41-43").cause in ("whole_volume", "only_mentioned")


def test_one_short_page_is_the_work_only_by_its_own_link():
    data = pdf([(17, TITLE), (11, "Ada Example"), *PROSE[:2]])
    assert (verdict(data).cause, verdict(data, Route.LOOSE).cause) == (None, "abstract_only")


def test_a_garbled_text_layer_is_not_another_paper():
    shifted = [[(size, "".join(chr(ord(c) + 3) if c.islower() else c for c in text)) for size, text in PROSE]] * 2
    assert verdict(pdf(*shifted)).cause == "no_text_layer"
