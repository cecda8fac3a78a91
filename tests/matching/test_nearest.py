from itertools import product

import pytest

from pase_crawler.matching.blocks import find_blocks
from pase_crawler.matching.html import parse_page
from pase_crawler.matching.nearest import nearest_by_distance, rank_links
from pase_crawler.model.leads import LIKELY
from tests.support.layouts import LAYOUTS, publication_list

SITE = "http://site.test/"
TITLES = [
    "Sorting Networks for Sparse Inputs",
    "A Field Guide to Coastal Lichens",
    "Wages and Migration in Port Cities",
    "Tidal Heating of Small Icy Moons",
]
AMBIGUOUS = ("link on the line before", 0)


def likely(html, title, distance=3000):
    page = parse_page(SITE, html)
    leads = rank_links(page, find_blocks(page, title), title, distance)
    return [lead.url.removeprefix(SITE) for lead in leads if lead.score >= LIKELY]


@pytest.mark.parametrize(
    ("layout", "unlinked"), [case for case in product(LAYOUTS, [None, 0, 1, 2, 3]) if case != AMBIGUOUS]
)
def test_each_entry_gets_its_own_link_and_never_a_neighbours(layout, unlinked):
    entries = {title: None if number == unlinked else f"{number}.pdf" for number, title in enumerate(TITLES)}
    html = publication_list(layout, entries)
    assert {title: likely(html, title) for title in TITLES} == {
        title: [url] if url else [] for title, url in entries.items()
    }


def test_where_links_may_belong_above_or_below_both_are_offered():
    entries = {title: f"{number}.pdf" if number else None for number, title in enumerate(TITLES)}
    page = parse_page(SITE, publication_list("link on the line before", entries))
    leads = rank_links(page, find_blocks(page, TITLES[1]), TITLES[1], 3000)
    assert {lead.url.removeprefix(SITE) for lead in leads} == {"1.pdf", "2.pdf"}


@pytest.mark.parametrize("layout", sorted(set(LAYOUTS) - {"link on the line before", "one line"}))
@pytest.mark.parametrize("unlinked", [0, 1])
def test_a_list_of_two_shows_enough_structure(layout, unlinked):
    entries = {title: None if number == unlinked else "a.pdf" for number, title in enumerate(TITLES[:2])}
    html = publication_list(layout, entries)
    assert [likely(html, title) for title in entries] == [[url] if url else [] for url in entries.values()]


@pytest.mark.parametrize(
    ("printed", "cited"),
    [
        ("Ef&shy;fi&shy;cient Work&shy;flows in the Of&shy;fice", "Efficient workflows in the office"),
        ("Eﬃcient Workﬂows in the Oﬃce", "efficient workflows in the office"),
        ("Th´eorie des ´equations diff´erentielles", "Théorie des équations différentielles"),
        ("Growth of <i>E. coli</i> in CO<sub>2</sub>-rich Soil", "Growth of E. coli in CO2-rich soil"),
        ("Sorting Networks<br>for Sparse Inputs", "Sorting Netwroks for Sparse Inputs"),
        ("Sorting Networks for Sparse Inputs: A Survey", "Sorting Networks for Sparse Inputs"),
        ("Sorting Networks for Sparse Inputs", "Sorting Networks for Sparse Inputs: Lower Bounds and Open Problems"),
        ("日本の住宅市場と土地税制", "日本の住宅市場と土地税制"),
    ],
)
def test_the_title_is_found_however_it_is_written(printed, cited):
    assert likely(publication_list("link after", {TITLES[1]: "a.pdf", printed: "b.pdf"}), cited) == ["b.pdf"]


@pytest.mark.parametrize(
    "sibling",
    ["{}: Part II", "{}, Part 2", "{} II", "{} 2.0", "Erratum: {}", "Comment on {}"],
)
def test_a_siblings_entry_is_no_likely_answer(sibling):
    assert likely(publication_list("link after", {sibling.format(TITLES[0]): "a.pdf"}), TITLES[0]) == []


def test_a_subtitled_entry_yields_to_the_exact_one():
    html = publication_list("link after", {f"{TITLES[0]}: New Results": "a.pdf", TITLES[0]: None})
    assert likely(html, TITLES[0]) == []


@pytest.mark.parametrize(
    "companion",
    [
        '<a href="x.pdf">Online appendix</a>',
        '<a href="x.pdf">Folien</a>',
        '<a href="x.pdf">Endnote/Zotero/Mendeley (RIS)</a>',
        '<a href="x.pdf">erratum</a>',
        '<a href="x.pdf"><img alt="slides"></a>',
        'Slides: <a href="x.pdf">pdf</a>',
        '<a href="sorting_poster.pdf">pdf</a>',
        '<a href="sorting_si.pdf">pdf</a>',
        '<a href="x.pdf">Supporting Information File</a>',
        '<a href="x.pdf">abstract</a>',
        '<a href="x.bib">download</a>',
    ],
)
def test_a_companion_is_not_the_paper(companion):
    assert likely(f"<li>{TITLES[0]}. {companion}</li>", TITLES[0]) == []


def test_a_paper_with_its_appendix_is_still_tried():
    page = parse_page(SITE, f'<li>{TITLES[0]}. <a href="x.pdf">paper with appendix</a></li>')
    assert [lead.url for lead in rank_links(page, find_blocks(page, TITLES[0]), TITLES[0], 3000)] == [f"{SITE}x.pdf"]


def test_a_title_may_hold_a_companions_word():
    title = "Data on Land Slides in Wet Years"
    assert likely(f'<li><a href="land-slides.pdf">{title}</a></li>', title) == ["land-slides.pdf"]


def test_a_link_beyond_the_distance_threshold_is_left():
    html = publication_list("after an abstract", {TITLES[0]: "a.pdf"})
    assert (likely(html, TITLES[0]), likely(html, TITLES[0], distance=200)) == (["a.pdf"], [])


def test_the_plain_method_takes_the_nearest_document_whoever_owns_it():
    page = parse_page(SITE, publication_list("paragraphs", {TITLES[0]: "a.pdf", TITLES[1]: None}))
    blocks = find_blocks(page, TITLES[1])
    assert [lead.url for lead in nearest_by_distance(page, blocks, 3000)] == [f"{SITE}a.pdf"]
    assert nearest_by_distance(page, blocks, 0) == []
