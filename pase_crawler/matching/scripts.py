"""Tell from static HTML that a page's list or menu is built by scripts."""

import re
from dataclasses import dataclass

from parsel import Selector

from pase_crawler.urls import host_of, web_url

_THIN_PAGE_LETTERS = 300
_FEW_LINKS = 3
_PROGRAM = "//script[not(@type) or @type='' or @type='module' or contains(@type, 'javascript') or @type='text/babel']"
_EMPTY_CONTAINER = (
    "(//div|//ul|//ol|//section|//nav|//main|//tbody|//header)[not(*)][string-length(normalize-space()) < 30]"
)
_TRACKER = re.compile(
    r"(?i)google-analytics|googletagmanager|gtag\(|statcounter|doubleclick|matomo|plausible|clustrmaps|mathjax"
)
_LIST = re.compile(r"(?i)\b(?:pub|paper|bib|article|research|app\b|root\b|next\b|nuxt\b|content\b|main\b|list\b)")
_MENU = re.compile(r"(?i)nav|menu|header|sidebar|include")
_LIST_SCRIPT = re.compile(r"(?i)bib|pub(?!lic/)|papers?\b")
_LOADS_CONTENT = re.compile(
    r"""(?i)['"`][^'"`\s]*\.(?:bib|json|ya?ml|csv|md)(?:\?[^'"`]*)?['"`]|(?:load|fetch|get|open)\([^()]*\.html?\b"""
)
_WRITES_LINKS = re.compile(
    r"""(?i)(?:document\.write|innerHTML|insertAdjacentHTML|\.html\(|\.append\()[^;]{0,400}href|\.href\s*="""
)


@dataclass(frozen=True, slots=True)
class Scripted:
    """What a browser needs to finish the page."""

    html: str
    has_inline_program: bool
    own_scripts: tuple[str, ...]
    """Addresses of the scripts that could build the content, likeliest first."""


def is_tracker(text: str) -> bool:
    return bool(_TRACKER.search(text))


def find_scripting(selector: Selector, html: str, base: str, letters: int, own_links: int) -> Scripted | None:
    """`letters` and `own_links` say how much text and how many links within its site the static page has."""
    programs = selector.xpath(_PROGRAM)
    inline = " ".join(code for code in programs.xpath("text()").getall() if code.strip() and not is_tracker(code))
    urls = [url for source in programs.xpath("@src").getall() if (url := web_url(source, base)) and not is_tracker(url)]
    own = [url for url in urls if host_of(url) == host_of(base) or _LIST_SCRIPT.search(url)]
    if not inline and not own:
        return None
    empty = selector.xpath(_EMPTY_CONTAINER)
    names = " ".join(f"{one.root.tag} {one.attrib.get('id', '')} {' '.join(one.attrib)}" for one in empty).replace(
        "_", " "
    )
    script_names = " ".join(url.rpartition("/")[2] for url in own)
    lacks_list = _LIST.search(names) or _LIST_SCRIPT.search(script_names) or _LOADS_CONTENT.search(inline)
    lacks_menu = own_links < _FEW_LINKS and (_MENU.search(f"{names} {script_names}") or _WRITES_LINKS.search(inline))
    if letters >= _THIN_PAGE_LETTERS and not lacks_list and not lacks_menu and "document.write" not in inline:
        return None
    own.sort(key=lambda url: not (_LIST_SCRIPT.search(url) or _MENU.search(url)))
    return Scripted(html, bool(inline), tuple(own))
