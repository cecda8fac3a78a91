import csv

import pytest

from pase_crawler.matching.html import decode_html, parse_page
from pase_crawler.matching.landing import describe, is_about, landing_links
from pase_crawler.matching.site_rules import RULES, apply_rule, is_shadow_library
from pase_crawler.matching.walls import bot_wall, hints_at_paywall
from tests.support.crawling import SHARED, needs_shared

SITE = "https://repo.test/"
TITLE = "Sorting Networks for Sparse Inputs"
SAVED = SHARED / "services" / "landing"


def best(html, link_header=""):
    leads = landing_links(parse_page(f"{SITE}item/1", f"<title>{TITLE} | Repository</title>{html}", link_header))
    return leads[0].url.removeprefix(SITE) if leads else None


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ('<meta content="/a" name=citation_pdf_url><a href="/b.pdf">PDF</a>', "a"),
        ('<meta property="citation_pdf_url" content="/a">', "a"),
        (
            '<meta name="bepress_citation_pdf_url" content="/v.cgi?article=1&amp;context=x">',
            "v.cgi?article=1&context=x",
        ),
        (
            '<meta name="eprints.document_url" content="/slides.pdf"><meta name="eprints.document_url" content="/a.pdf">',
            "a.pdf",
        ),
        ('<link rel="alternate" type="application/pdf" href="/a">', "a"),
        ('<embed type="application/pdf" src="/a">', "a"),
        ('<iframe src="/pdfjs/viewer.html?file=%2Fa.pdf"></iframe>', "a.pdf"),
        ('<meta http-equiv="refresh" content="0; url=/a.pdf">', "a.pdf"),
        ('<base href="/files/"><a href="talk.pdf">Slides</a><a href="a.pdf">Full text</a>', "files/a.pdf"),
        ('<a class="obj_galley_link pdf" href="/article/view/1/2">PDF</a>', "article/view/1/2"),
        ('<a href="/bitstream/1/2/a">View/Open</a>', "bitstream/1/2/a"),
        ('<a href="https://elsewhere.test/cited.pdf">https://elsewhere.test/cited.pdf</a>', None),
        ('<meta name="citation_pdf_url" content="/a"><p>This is a preview of subscription content', None),
        ('<meta name="citation_pdf_url" content="/a"><aside>Purchase this article in print</aside>', "a"),
        ('<meta name="citation_pdf_url" content="/a"><script>{"isAccessibleForFree": false}</script>', None),
        ('<a href="/shop/1">Purchase PDF</a>', None),
        ('<iframe src="/widget"></iframe><iframe src="/getfile?id=4"></iframe>', "getfile?id=4"),
        (f'<meta name="citation_title" content="{TITLE}"><iframe src="/show?id=4"></iframe>', "show?id=4"),
        ('<iframe src="https://video.test/embed/4"></iframe>', None),
    ],
)
def test_the_pages_own_pdf_comes_first(html, expected):
    assert best(html) == expected


def test_signposting_headers_give_the_pdf():
    header = '</meta>; rel="describedby"; type="application/pdf", </a>; rel="item"; type="application/pdf"'
    assert best("", header) == "a"


def test_a_page_is_about_the_work_in_its_title_and_describes_it():
    tags = {"citation_title": TITLE, "citation_author": "Example, Ada", "citation_date": "2020/01/02"}
    page = parse_page(SITE, "".join(f'<meta name="{name}" content="{value}">' for name, value in tags.items()))
    work = describe(page)
    assert (work.title, work.authors[0].family, work.year) == (TITLE, "Example", 2020)
    assert is_about(page, TITLE.lower())
    assert not is_about(page, f"{TITLE} II")


RULED = {
    "arXiv": "https://arxiv.org/pdf/1902.02534",
    "ACL Anthology": "https://aclanthology.org/N04-1001.pdf",
    "HAL": "https://hal.science/jpa-00235190/document",
    "PMLR": "https://proceedings.mlr.press/v37/ioffe15/ioffe15.pdf",
    "NeurIPS": "https://papers.nips.cc/paper/2017/file/3f5e-Paper.pdf",
    "CVF": "https://openaccess.thecvf.com/content/CVPR2021/papers/X_paper.pdf",
    "OpenReview": "https://openreview.net/pdf?id=abc",
    "bioRxiv, medRxiv": "https://www.biorxiv.org/content/10.1101/2024.04.01.587366v1.full.pdf",
    "LingBuzz": "https://ling.auf.net/lingbuzz/006747/current.pdf",
    "OSF and its preprint servers": "https://osf.io/download/ab3de_v2/?format=pdf",
    "Wiley": "https://onlinelibrary.wiley.com/doi/pdfdirect/10.1002/ece3.1234",
    "Research Square": "https://www.researchsquare.com/article/rs-123456/v2.pdf",
    "OJS": "https://journal.example/index.php/j/article/download/12/34",
    "DSpace 7": "https://repo.example/server/api/core/bitstreams/0a1b2c3d-0000-4000-8000-123456789abc/content",
    "GitHub": "https://raw.githubusercontent.com/o/r/main/paper.pdf",
    "Google Drive": "https://drive.google.com/uc?export=download&id=abc",
    "Dropbox": "https://www.dropbox.com/scl/fi/a/p.pdf?rlkey=k&dl=1",
}


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.site)
def test_each_site_rule_turns_its_example_into_the_pdf(rule):
    assert apply_rule(rule.example) == (RULED[rule.site], rule)


def test_shadow_libraries_are_known_by_their_host():
    assert [is_shadow_library(host) for host in ("sci-hub.test", "m.libgen.test", "hub.test", "zlib.net")] == [
        True,
        True,
        False,
        False,
    ]


def test_a_page_that_merely_speaks_of_bot_checks_is_no_wall():
    assert bot_wall("<title>Just a moment...</title>") == bot_wall("", cf_mitigated="challenge") == "Cloudflare"
    assert bot_wall("<title>Blog</title><p>Just a moment... Anubis is a bot check.</p>") is None


def test_a_connection_hint_to_a_guards_host_is_no_wall():
    assert bot_wall('<link rel="preconnect" href="https://ct.captcha-delivery.com/">') is None
    assert bot_wall('<script src="https://ct.captcha-delivery.com/c.js"></script>') == "DataDome"


def test_a_frameset_describes_no_work():
    assert not describe(parse_page(SITE, "<title>Ada Example</title><frameset><frame src=a.html></frameset>")).title


@needs_shared
def test_every_saved_landing_page_gives_its_listed_answer():
    with (SAVED / "index.tsv").open(encoding="utf-8") as index:
        rows = list(csv.DictReader(index, delimiter="\t"))
    assert rows
    for row in rows:
        html = decode_html((SAVED / row["file"]).read_bytes())
        page = parse_page(row["page_url"], html)
        assert next((lead.url for lead in landing_links(page)), "none") == row["pdf_url"]
        assert bool(bot_wall(html)) == row["file"].startswith("wall_")
        assert hints_at_paywall(page.text.raw) == ("paywalled" in row["file"])
        assert page.is_paywalled == (row["file"] == "springer_paywalled.html")
