"""Tell from static HTML that a page's list or menu is built by scripts."""

import re
from dataclasses import dataclass
from typing import Any

from pase_crawler.model.urls import host_of, web_url

_THIN_PAGE_LETTERS = 300
_FEW_LINKS = 3
_PROGRAM_TYPE = re.compile("|module|text/babel|.*javascript.*")
_EMPTY_CONTAINER = (
    "(//div|//ul|//ol|//section|//nav|//main|//table|//tbody|//header)[not(*[3] or */*/*/*)]"
    "[not(.//a or .//iframe)][string-length(normalize-space()) < 80]"
)
_LOADING = re.compile(r"(?i)\W*(?:loading|please wait|fetching|wird geladen|chargement|cargando|carregando)\b")
_TELLING_CLASS = re.compile(
    r"(?i)pubs|publications|papers|bibliography|(?:pub|publication|paper|bib)s?[-_]*(?:list|container)|nav(?:bar)?|menu"
)
_TRACKER = re.compile(
    r"(?i)google-analytics|googletagmanager|gtag\(|statcounter|doubleclick|matomo|plausible|clustrmaps|mathjax"
)
_LIST = re.compile(r"(?i)\b(?:pub|paper|bib|article|research|app\b|root\b|next\b|nuxt\b|content\b|main\b|list\b)")
_MENU = re.compile(r"(?i)nav|menu|header|sidebar|include")
_LIST_SCRIPT = re.compile(r"(?i)bib|pub(?!lic/)|papers?\b")
_LOADS_CONTENT = re.compile(
    r"""(?i)['"`][^'"`\s]*\.(?:bib|json|ya?ml|csv|md)(?:\?[^'"`]*)?['"`]|(?:load|fetch|get|open)\([^()]*\.html?\b"""
    r"|\b(?:fetch|getJSON|ajax|axios(?:\.get)?)\s*\(|\$\.get\(|XMLHttpRequest"
)
_BUILDS = re.compile(r"(?i)HTML|createElement|append|\.write|\.load\(|location|import\b|render|mount")
_WRITES_LINKS = re.compile(
    r"""(?i)(?:document\.write|innerHTML|insertAdjacentHTML|\.html\(|\.append\()[^;]{0,400}href|\.href\s*="""
)

_DATA_FILE = re.compile(r"""(?i)(?<=['"`=])[\w./:~%-]{1,200}\.(?:bib|json|ya?ml|md)(?=['"`?&])""")
_MENTIONS_DATA = re.compile(r"\.(?:bib|json|ya?ml|md)\b")
_OF_PAPERS = re.compile(r"(?i)\.bib$|pub(?!lic/)|paper|bib|article|research|works|list|data\.|content")
_HOLDS_BIBTEX = "//textarea | //pre[contains(@id, 'bib')] | //script[contains(@type, 'bib')]"
_NAMING = "//@data-src | //@data-bib | //zero-md/@src | //script/@src | //@onload"
_CLICKED = "//a/@href[starts-with(., 'javascript:')] | //@onclick"
MAX_LISTS = 12


@dataclass(frozen=True, slots=True)
class Scripted:
    """What a browser needs to finish the page."""

    html: str
    has_inline_program: bool
    own_scripts: tuple[str, ...]
    """Addresses of the scripts that could build the content, likeliest first."""
    lists: tuple[str, ...] = ()
    """Addresses of the data files that the page names."""
    bibtex: str = ""
    """The BibTeX that the page itself holds for a script to draw."""


def named_lists(code: str, base: str) -> list[str]:
    """The data files that may hold a list of papers. Of very many, each is one entry's BibTeX."""
    names = filter(_OF_PAPERS.search, dict.fromkeys(_DATA_FILE.findall(code)))
    urls = [url for name in names if (url := web_url(name, base))]
    return urls[:MAX_LISTS] if len(urls) <= 2 * MAX_LISTS else []


def is_tracker(text: str) -> bool:
    return bool(_TRACKER.search(text))


def find_scripting(root: Any, html: str, base: str, letters: int, own_links: int) -> Scripted | None:
    """`letters` and `own_links` say how much text and how many links within its site the static page has."""
    programs = [script for script in root.iter("script") if _PROGRAM_TYPE.fullmatch(script.get("type", ""))]
    inline = " ".join(code for each in programs if (code := each.text or "").strip() and not is_tracker(code))
    sources = (web_url(each.get("src"), base) for each in programs if "src" in each.attrib)
    urls = [url for url in sources if url and not is_tracker(url)]
    own = [url for url in urls if host_of(url) == host_of(base) or _LIST_SCRIPT.search(url)]
    # Few pages name a data file, so a quick search spares most of them the query.
    attributes = root.xpath(f"{_NAMING} | {_CLICKED}", smart_strings=False) if _MENTIONS_DATA.search(html) else []
    lists = named_lists(" ".join([inline, *(f'"{value}"' for value in attributes)]), base)
    # bibtex-js loads the file whatever its name.
    bibtex_files = [tag.get("src") for tag in root.iter("bibtex") if "src" in tag.attrib]
    lists += filter(None, (web_url(name, base) for name in bibtex_files[:MAX_LISTS]))
    if not inline and not own and not lists:
        return None
    empty = list(filter(_is_placeholder, root.xpath(_EMPTY_CONTAINER)))
    names = " ".join(map(_names, empty))
    script_names = " ".join(url.rpartition("/")[2] for url in own)
    can_build = bool(own or _BUILDS.search(inline))
    lacks_list = _LIST.search(names) or _LIST_SCRIPT.search(script_names) or _LOADS_CONTENT.search(inline)
    is_waiting = any(box.tag in ("table", "tbody") or _LOADING.match(_text(box)) for box in empty)
    # A page with links of its own lacks its menu only if both the place for one and its script are there.
    signs_of_menu = [_MENU.search(names), _MENU.search(script_names) or _WRITES_LINKS.search(inline)]
    lacks_menu = (any if own_links < _FEW_LINKS else all)(signs_of_menu)
    is_unfinished = can_build and (letters < _THIN_PAGE_LETTERS or is_waiting or lacks_menu)
    if not lists and not lacks_list and not is_unfinished and "document.write" not in inline:
        return None
    own.sort(key=lambda url: not (_LIST_SCRIPT.search(url) or _MENU.search(url)))
    bibtex = "\n".join(map(_text, root.xpath(_HOLDS_BIBTEX)))
    return Scripted(html, bool(inline), tuple(own), tuple(lists), bibtex)


def _text(box: Any) -> str:
    return "".join(box.itertext()).strip()


def _is_placeholder(box: Any) -> bool:
    """Whether a container holds nothing, a table's head, a few words, or word that its content is on the way."""
    text = _text(box)
    if _LOADING.match(text):
        return True
    if box.tag in ("table", "tbody"):
        return box.find(".//td") is None
    if len(box):
        return not text and box.find(".//img") is None
    # A heading such as <div class="publications">Publications</div> waits for nothing.
    return not text or (len(text) < 30 and "class" not in box.attrib)


def _names(box: Any) -> str:
    """Of the classes, only those that name papers or a menu: words such as "content" are on every page's layout."""
    classes = (name for name in box.get("class", "").split() if _TELLING_CLASS.fullmatch(name))
    return " ".join([box.tag, box.get("id", ""), *box.attrib, *classes]).replace("_", " ")
