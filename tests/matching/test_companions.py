"""Links to slides, posters and supplements."""

import pytest

from pase_crawler.matching.blocks import find_blocks
from pase_crawler.matching.companions import companion_links
from pase_crawler.matching.html import parse_page

TITLE = "Poster Sessions of Coastal Lichens"


def kinds(markup, is_landing_page=False):
    page = parse_page("http://ada.test/", markup)
    found = companion_links(page, find_blocks(page, TITLE), TITLE, is_landing_page=is_landing_page)
    return {url.removeprefix("http://ada.test/"): kind for url, kind in found.items()}


@pytest.mark.parametrize(
    ("link", "expected"),
    [
        ('<a href="a.pptx">[Slides]</a>', {"a.pptx": "slides"}),
        ('<a href="a.pdf">talk</a>', {"a.pdf": "slides"}),
        ('<a href="lichens-supp.pdf">pdf</a>', {"lichens-supp.pdf": "supplement"}),
        ('<a href="a.pdf">Online appendix</a>', {"a.pdf": "supplement"}),
        ('<a href="m1.xlsx">Supplementary Tables 1 and 2 (XLSX 20 kb)</a>', {"m1.xlsx": "supplement"}),
        ('<a href="m2.docx">Additional file 2: The sites that were sampled</a>', {"m2.docx": "supplement"}),
        ('<a href="film">talk</a>', {}),
        ('<a href="a.pdf">paper with appendix</a>', {}),
        ('<a href="poster-sessions.pdf">pdf</a>', {}),
    ],
)
def test_only_the_entrys_own_companions_count(link, expected):
    assert kinds(f'<ul><li>{TITLE} {link}<li>Tidal Heating of Icy Moons <a href="b.pdf">slides</a></ul>') == expected


def test_a_landing_pages_menu_is_no_companion():
    markup = f'<a href="slides/">Slides</a><h1>{TITLE}</h1><p>Some words.<p><a href="s.zip">Supplementary material</a>'
    assert kinds(markup, is_landing_page=True) == {"s.zip": "supplement"}
