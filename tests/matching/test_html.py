import pytest
from hypothesis import given
from hypothesis import strategies as st

from pase_crawler.matching.blocks import find_blocks
from pase_crawler.matching.html import MAX_ELEMENTS, decode_html, parse_page
from pase_crawler.matching.landing import describe, landing_links
from pase_crawler.matching.nearest import rank_links

SITE = "http://site.test/a/"
TITLE = "Sorting Networks for Sparse Inputs"
TAGS = ["p", "li", "ul", "div", "b", "td", "tr", "table", "h1", "pre", "font", "script", "svg", "body", "html", "o:p"]
PIECES = st.one_of(
    st.sampled_from(
        [*(f"<{tag}>" for tag in TAGS), *(f"</{tag}>" for tag in TAGS), "<br>", "<hr>", "<!--", "-->", "</a>"]
    ),
    st.sampled_from([TITLE, TITLE[:20], " 2020 ", "\n", '<a href="x.pdf">', "<img alt=pdf>", '<iframe src="//[">']),
    st.text(max_size=8),
    st.text(max_size=8).map('<a href="{}">'.format),
)


@given(st.lists(PIECES, max_size=60).map("".join))
def test_any_tag_soup_gives_blocks_that_hold_their_title_and_links_to_the_web(html):
    page = parse_page(SITE, html)
    blocks = find_blocks(page, TITLE)
    assert all(0 <= block.start <= block.title.start < block.title.end <= block.end for block in blocks)
    leads = rank_links(page, blocks, TITLE, 3000) + landing_links(page)
    assert all(lead.url.startswith(("http://", "https://")) for lead in leads)
    assert isinstance(describe(page).title, str)


def test_only_web_addresses_become_links():
    targets = [
        "file:///etc/passwd",
        "data:text/html,x",
        "ftp://h/x.pdf",
        "mailto:a@b.test",
        "http://[",
        "My Paper.PDF#page=2",
    ]
    page = parse_page(SITE, "".join(f'<a href="{target}">x</a>' for target in targets))
    assert [(link.url, link.is_document) for link in page.links] == [(f"{SITE}My%20Paper.PDF", True)]


def test_text_after_an_early_end_tag_and_in_deep_nesting_is_kept():
    page = parse_page(SITE, "<html><body>one</body></html>" + "<font><p>" * 600 + "two")
    assert page.text.raw.split() == ["one", "two"]


@pytest.mark.parametrize(
    ("text", "encoding", "declared"),
    [
        ("Müller’s café", "utf-8", ""),
        ("Müller’s café", "cp1252", "iso-8859-1"),
        ("Müller’s café and his theory of nearly everything", "cp1252", ""),
        ("Müller’s café", "utf-16", ""),
        ("日本の住宅市場と土地税制", "shift_jis", "shift_jis"),
        ("日本の住宅市場と土地税制について考える。" * 20, "shift_jis", ""),
    ],
)
def test_pages_are_decoded_as_they_declare_or_else_by_their_bytes(text, encoding, declared):
    assert decode_html(text.encode(encoding), f"text/html; charset={declared}") == text


def test_a_page_is_read_up_to_its_limits():
    many = parse_page("http://a.test/", "<p>x" * (MAX_ELEMENTS + 10) + "<p>beyond")
    deep = parse_page("http://a.test/", "<a href=x>first" + "<div>" * 3000 + "beyond")
    assert len(many.lines) > MAX_ELEMENTS - 10 and "beyond" not in many.text.raw
    assert deep.text.raw == "first"


@pytest.mark.parametrize(
    ("start", "limit"),
    [
        (f'<img src="data:image/png;base64,{"A" * 6_000_000}">', None),
        (f"<!--{'x' * 6_000_000}-->", "5 MB"),
        ("<i></i>" * 100_001, "elements"),
        ("<div>" * 3000, "nested"),
    ],
    ids=["image", "size", "elements", "nesting"],
)
def test_a_page_is_read_whole_or_names_the_limit_that_cut_it(start, limit):
    page = parse_page("http://a.test/", f"<p>Papers{start}<a href=a.pdf>pdf</a>")
    assert limit in page.cut if limit else page.cut is None
    assert bool(page.links) == (not limit)


def test_a_script_link_leads_to_the_page_that_it_names():
    page = parse_page("http://a.test/", """<a href="javascript:show('main', 'papers.html')">Papers</a>""")
    assert [link.url for link in page.links] == ["http://a.test/papers.html"]
