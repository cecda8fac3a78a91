import json

import pytest

from pase_crawler.matching.blocks import find_blocks
from pase_crawler.matching.html import parse_page
from pase_crawler.matching.nearest import rank_links
from pase_crawler.search.listings import UnreadableListError, as_html

TITLE, OTHER, SITE = "Sorting Networks for Sparse Inputs", "A Field Guide to Coastal Lichens", "http://a.test/"
LINKS = [{"name": "Slides", "url": "s.pdf"}, {"name": "Paper", "url": "p/a.pdf"}]
FILES = {
    "a.bib": f"@article{{b, title={{{OTHER}}}, pdf={{b.pdf}}}}\n@article{{a, title={{{{{TITLE}}}}}, slides={{s.pdf}}, url={{p/a.pdf}}}}",
    "jabref.bib": f"@article{{a, title={{{TITLE}}}, file={{:p/a.pdf:PDF}}}}",
    "a.json": json.dumps(
        {"name": "My papers", "2020": [{"Title": TITLE, "links": LINKS}, {"title": OTHER, "pdf": "b.pdf"}]}
    ),
    "a.yml": f"- title: {OTHER}\n  pdf: b.pdf\n- title: {TITLE}\n  links:\n    slides: s.pdf\n    pdf: p/a.pdf\n",
    "a.md": f"# Papers\n\n- {OTHER} [pdf](b.pdf)\n- **{TITLE}** [slides](s.pdf) [pdf](p/a.pdf)\n",
}


@pytest.mark.parametrize("name", FILES)
def test_a_data_file_is_a_list_whose_entries_lead_to_their_papers(name):
    page = parse_page(SITE, as_html(FILES[name], SITE + name, "", SITE))
    assert rank_links(page, find_blocks(page, TITLE), TITLE, 1000)[0].url == f"{SITE}p/a.pdf"


@pytest.mark.parametrize(
    ("name", "text", "fault"),
    [
        ("a.json", "[\n{", "not valid JSON at line 2"),
        ("b.json", "[" * 9999, "not valid JSON"),
        ("a.yml", "a: [b", "not valid YAML at line 1"),
        ("c.yml", "[" * 200_000, "not valid YAML"),
        ("b.yml", "- a\n" * 300_000, "more than 1 MB"),
    ],
    ids=["cut", "nested", "unclosed", "nested YAML", "long"],
)
def test_a_broken_list_says_what_is_wrong(name, text, fault):
    with pytest.raises(UnreadableListError, match=fault):
        as_html(text, SITE + name, "", SITE)


@pytest.mark.parametrize(("name", "text"), [("news.html", "[New] <b>A prize</b>"), ("a.bib", "")])
def test_other_text_that_a_script_loads_is_an_empty_list(name, text):
    assert as_html(text, SITE + name, "", SITE) == ""


def test_a_title_needs_no_spaces():
    assert "a.pdf" in as_html('[{"title": "稀疏输入的排序网络", "pdf": "a.pdf"}]', f"{SITE}a.json", "", SITE)
