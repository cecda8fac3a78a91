"""Whether a file is the slides, poster or supplement of a paper."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from demo.documents import PROSE, paper, pdf, scan, slides, supplement
from pase_crawler.matching.companion_verdict import as_document, judge_companion
from pase_crawler.matching.companions import KINDS
from pase_crawler.model.causes import Cause
from pase_crawler.model.citation import Citation
from pase_crawler.model.names import parse_names
from pase_crawler.pdf.reader import read_opening
from tests.support.kinds import syllabus

TITLE, OTHER = "Estimating the Salt Tolerance of Coastal Lichens from Herbarium Sheets", "Tidal Heating of Icy Moons"
CITED = Citation(title=TITLE, authors=parse_names(["Ada Example", "Ben Sample"]), doi="10.5555/lichen.17")
FIGURE = (10, "Figure S1. The sites along the shore, with the number of samples that were taken at each.")


def poster(title, *more):
    return pdf([(70, title), (40, "Ada Example"), *[(24, PROSE[0][1])] * 14, *more], size=(2384, 3370))


def cause(kind, data, cited=CITED, **options):
    document = as_document(*data) if isinstance(data, tuple) else read_opening(data, 3)
    return judge_companion(cited, Cause(kind), document, **options).cause


CASES = {
    "slides": ("slides", slides(TITLE), None),
    "a reworded title": ("slides", slides("Estimation of Salt Tolerance in Coastal Lichens from Herbarium"), None),
    "a much shorter title": ("slides", slides("Salt Tolerance of Lichens"), "probable_version"),
    "a neighbour's slides": ("slides", slides(OTHER), "other_title"),
    "a neighbour's on the same subject": ("slides", slides("Growth Rates of Coastal Lichens"), "other_title"),
    "a later part": ("slides", slides("Mapping Alpine Mosses from Herbarium Sheets"), "other_title"),
    "a presentation": ("slides", ([f"{TITLE}\nB. Sample", "Outline"], "pptx"), None),
    "a neighbour's presentation": ("slides", ([f"{OTHER}\nB. Sample"], "pptx"), "other_title"),
    "a poster": ("poster", poster(TITLE), None),
    "a poster that cites it": ("poster", poster(OTHER, (24, TITLE)), "other_title"),
    "the paper as slides": ("slides", paper(TITLE), "the_paper"),
    "the paper as a supplement": ("supplement", paper(TITLE), "the_paper"),
    "its manuscript": ("supplement", ([f"{TITLE}\nAda Example\nAbstract\n{PROSE[0][1]}"], "docx"), "the_paper"),
    "another paper": ("supplement", paper(OTHER), "other_title"),
    "an erratum": ("supplement", paper(TITLE, above=[(14, "Erratum to")]), "notice"),
    "a supplement": ("supplement", supplement(TITLE), None),
    "a neighbour's supplement": ("supplement", supplement(OTHER), "other_title"),
    "a neighbour's tables": ("supplement", ([f"Supplementary data for {OTHER}\nSite Depth"], "xlsx"), "other_title"),
    "tables": ("supplement", (["Site Species Depth\nNorth shore Xanthoria"], "xlsx"), "nothing_to_compare"),
    "figures": ("supplement", pdf([FIGURE, *PROSE]), "nothing_to_compare"),
    "its DOI": ("supplement", pdf([(9, "Example et al. 10.5555/lichen.17"), FIGURE]), None),
    "another DOI": ("supplement", pdf([(9, "doi:10.5555/moons.4"), FIGURE]), "other_doi"),
    "another running head": ("supplement", pdf([(9, "Placeholder et al."), FIGURE]), "other_authors"),
    "a scanned supplement": ("supplement", scan(), "no_text_layer"),
    "upright pictures as slides": ("slides", scan(), "other_title"),
    "an archive": ("supplement", ([], "zip"), "no_text_layer"),
    "a login": ("supplement", pdf([(12, "Please log in to download this file from our journal's site.")]), "paywall"),
    "an error": ("supplement", pdf([(12, "The file that you have asked for was not found here.")]), "not_a_document"),
}


@pytest.mark.parametrize("name", CASES)
def test_verdict(name):
    kind, data, expected = CASES[name]
    assert cause(kind, data) == expected


def test_course_material_is_no_supplement():
    assert cause("supplement", syllabus(OTHER)) in ("other_title", "not_a_paper")


@pytest.mark.parametrize("byline", ["Cleo Placeholder", "By Ada Example. Presented by Cleo Placeholder"])
def test_slides_that_somebody_else_gave_count_only_if_the_papers_page_links_them(byline):
    assert cause("slides", slides(TITLE, byline)) == "probable_version"
    assert cause("slides", slides(TITLE, byline), is_linked=False) == "other_authors"


def test_without_a_title_nothing_is_proven():
    assert cause("slides", slides(TITLE), Citation(doi="10.5555/lichen.17")) == "nothing_to_compare"


@settings(max_examples=60)
@given(
    st.lists(st.lists(st.text(max_size=30) | st.sampled_from([OTHER, "Supplement to", "Abstract"])), max_size=3),
    st.sampled_from(["pptx", "docx"]),
    st.sampled_from(list(KINDS)),
)
def test_no_text_without_the_title_is_proven(pages, extension, kind):
    assert cause(kind, (["\n".join(lines) for lines in pages], extension))
