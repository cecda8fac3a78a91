"""Parse HTML into a `Page`."""

import re
from functools import lru_cache
from itertools import islice
from typing import Any

from lxml import etree
from w3lib.encoding import html_to_unicode

from pase_crawler.matching.page import Boundary, Gap, Link, Page, PageLine, StyleRun
from pase_crawler.matching.scripts import find_scripting
from pase_crawler.matching.titles import SearchableText
from pase_crawler.matching.walls import is_paywalled
from pase_crawler.model.urls import names_document, web_url

_BLOCK_TAGS = (
    "address article aside blockquote body caption center dd details dialog dir div dl dt fieldset figcaption figure "
    "footer form h1 h2 h3 h4 h5 h6 header li main menu nav ol option p pre section summary table tbody td tfoot th "
    "thead tr ul"
)
_BLOCKS = frozenset(_BLOCK_TAGS.split())
# Which open elements a tag ends, and the containers that it does not look beyond.
_IMPLIED_ENDS = {
    "li": (("li",), ("ul", "ol", "table")),
    "dt": (("dt", "dd"), ("dl", "table")),
    "dd": (("dt", "dd"), ("dl", "table")),
    "tr": (("tr",), ("table",)),
}
_MAX_UNCLOSED = 12
_MAX_LINK_TEXT = 2000
MAX_ELEMENTS = 100_000
MAX_PAGE_BYTES = 5 * 1024 * 1024
_INLINE_DATA = re.compile(r"(;base64,)[A-Za-z0-9+/=%\r\n]{200,}")
_UNSEEN = frozenset({"script", "style", "svg", "title", "annotation"})
_EMBEDS = {"frame": "src", "iframe": "src", "embed": "src", "object": "data"}
_LEADING_ATTRIBUTES = frozenset({"href", "src", "data", "http-equiv", "onclick", "data-href"})
_MAX_HINTS = 400
_HINT_ATTRIBUTES = ("alt", "title", "aria-label", "class", "type", "id", "data-icon", "data-download-type")
_SCRIPTED_LINK = re.compile(
    r"""(?:location(?:\.href)?\s*=|(?:open|assign)\s*\(|[(,](?=\s*['"][^'"]+\.(?:html?|php|pdf)['"?]))"""
    r"""\s*['"]([^'"]+)['"]"""
)


def decode_html(body: bytes, content_type: str = "") -> str:
    """As Scrapy's responses and browsers do it."""
    return html_to_unicode(content_type, body)[1]


def within_limit(html: str) -> str:
    """The page without inline images. One that is cut is left a character over the limit, which shows that it was."""
    return _INLINE_DATA.sub(r"\1", html)[: MAX_PAGE_BYTES + 1]


def parse_page(url: str, html: str, link_header: str = "") -> Page:
    html = within_limit(html)
    root, is_too_deep = _tree(html)
    base = web_url(next((tag.get("href") for tag in root.iter("base") if "href" in tag.attrib), ""), url) or url
    walker = _Walker(base)
    is_whole = walker.walk(root)
    title = " ".join(next(("".join(tag.itertext()) for tag in root.iter("title")), "").split())
    text, meta, announced = SearchableText(walker.texts), _meta(root), _announced_pdfs(root, base, link_header)
    page = Page(url, title, text, walker.lines, walker.links, base, meta, announced, is_paywalled(html, text.raw, meta))
    limits = {
        "5 MB": len(html) > MAX_PAGE_BYTES,
        f"{MAX_ELEMENTS:,} elements": not is_whole,
        "nested tags": is_too_deep,
    }
    page.cut = next((f"it was read only up to the limit of {name}" for name, is_hit in limits.items() if is_hit), None)
    for link in page.links:
        link.text = " ".join(page.text.raw[link.start : min(link.end, link.start + _MAX_LINK_TEXT)].split())
    values = (tag.get("value", "") for tag in root.iter("input") if tag.get("type") == "radio")
    page.choices = tuple(choice for value in values if value.startswith("http") and (choice := web_url(value)))
    own_links = {link.url for link in page.links if link.url.startswith(base[: base.find("/", 8)])}
    page.scripted = find_scripting(root, html, base, len(text.letters), len(own_links))
    return page


def _tree(html: str) -> tuple[Any, bool]:
    """The root, and whether the parser gave up at its greatest depth. lxml.html's classes would cost a call each."""
    # The parser drops whatever follows an early end tag, which old pages often have.
    body = re.sub(r"(?i)</(?:html|body)\s*>", "", html).strip().replace("\0", "").encode(errors="replace")
    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True)
    root = etree.fromstring(body, parser) if body else None
    is_too_deep = any("depth" in error.message for error in parser.error_log.filter_from_fatals())
    return etree.Element("html") if root is None else root, is_too_deep


def _meta(root: Any) -> dict[str, list[str]]:
    meta: dict[str, list[str]] = {}
    for tag in root.iter("meta"):
        if (content := tag.get("content")) is not None:
            name = tag.get("name") or tag.get("property") or ""
            meta.setdefault(name.strip().lower(), []).append(" ".join(content.split()))
    return meta


def _announced_pdfs(root: Any, base: str, link_header: str) -> list[str]:
    pdfs = (tag for tag in root.iter("link") if tag.get("type") == "application/pdf" and "href" in tag.attrib)
    elements = [tag.get("href") for tag in pdfs if tag.get("rel") in ("item", "alternate")]
    signposts = [
        address
        for address, parameters in re.findall(r"<([^<>]*)>([^<]*)", link_header)
        if re.search(r'rel\s*=\s*"?(?:\w+ )*(?:item|alternate)\b', parameters) and "application/pdf" in parameters
    ]
    return [url for address in elements + signposts if (url := web_url(address, base))]


class _Walker:
    """One pass over the tree, without recursion: unclosed tags nest without end."""

    def __init__(self, base: str) -> None:
        self.texts: list[str] = []
        self.lines: list[PageLine] = []
        self.links: list[Link] = []
        self._base = base
        self._blocks: list[str] = []
        self._block_elements: list[Any] = []
        self._styles: list[str] = []
        self._open_links: list[tuple[Any, Link]] = []
        self._pieces: list[str] = []
        self._runs: list[StyleRun] = []
        self._offset = 0
        self._in_line = False
        self._gap, self._shallowest = Gap.RULE, 0
        self._preformatted = 0

    def walk(self, root: Any) -> bool:
        """Returns whether it reached the end."""
        events = etree.iterwalk(root, events=("start", "end", "comment", "pi"))
        for event, element in islice(events, 2 * MAX_ELEMENTS):
            if event == "start" and element.tag in _UNSEEN:
                events.skip_subtree()
            elif event == "start":
                self._enter(element)
                self._add_text(element.text)
            else:
                if event == "end" and element.tag not in _UNSEEN:
                    self._leave(element)
                self._add_text(element.tail)
        self._end_line(Gap.RULE)
        return next(events, None) is None

    def _enter(self, element: Any) -> None:
        tag = element.tag
        if tag == "br":
            self._end_line(Gap.BREAK if self._in_line else Gap.BLANK)
        elif tag == "hr":
            self._end_line(Gap.RULE)
        elif tag in _BLOCKS:
            self._end_line(Gap.BLOCK)
            self._close_implied(tag)
            self._blocks.append(_signature(element))
            self._block_elements.append(element)
            self._preformatted += tag == "pre"
        elif tag != "a":
            self._styles.append(_signature(element))
        names = element.keys()
        if not _LEADING_ATTRIBUTES.isdisjoint(names):
            self._note_link(element)
        if names and self._open_links and len(self._open_links[-1][1].hints) < _MAX_HINTS:
            self._open_links[-1][1].hints += _hints(element, names)

    def _leave(self, element: Any) -> None:
        tag = element.tag
        if self._open_links and self._open_links[-1][0] is element:
            link = self._open_links.pop()[1]
            link.end = max(link.start, self._offset - (not self._in_line))
        if tag in _BLOCKS:
            is_empty = tag == "p" and not self._in_line and not len(element) and not (element.text or "").strip()
            self._end_line(Gap.BLANK if is_empty else Gap.BLOCK)
            if self._block_elements and self._block_elements[-1] is element:
                self._close_blocks(len(self._blocks) - 1)
            self._preformatted -= tag == "pre"
        elif tag not in ("a", "br", "hr"):
            self._styles.pop()

    def _close_implied(self, tag: str) -> None:
        """A browser ends an open item at the next one. The parser nests them if an inline tag is still open."""
        if self._block_elements and self._block_elements[-1].tag == "p":
            self._close_blocks(len(self._blocks) - 1)
        siblings, containers = _IMPLIED_ENDS.get(tag, ((), ()))
        for depth in reversed(range(len(self._blocks))[-_MAX_UNCLOSED:] if siblings else ()):
            if self._block_elements[depth].tag in siblings:
                self._close_blocks(depth)
            if depth == len(self._blocks) or self._block_elements[depth].tag in containers:
                return

    def _close_blocks(self, depth: int) -> None:
        del self._blocks[depth:], self._block_elements[depth:]
        self._shallowest = min(self._shallowest, depth)

    def _note_link(self, element: Any) -> None:
        target, embedded = _target(element)
        url = web_url(target, self._base) if target and not target.startswith("#") else None
        if url:
            is_document = names_document(url) or element.get("type") == "application/pdf"
            link = Link(url, self._offset, self._offset, embedded=embedded, is_document=is_document)
            self.links.append(link)
            self._open_links.append((element, link))
            # A link that is only an icon still needs a line to stand on.
            if not embedded and not any(child.tag in _BLOCKS for child in element):
                self._start_line()

    def _add_text(self, text: str | None) -> None:
        if not text or (text.isspace() and not self._in_line and not self._preformatted):
            return
        if not self._preformatted:
            self._add_piece(text)
            return
        for index, part in enumerate(text.split("\n")):
            if index:
                self._end_line(Gap.BREAK if self._in_line else Gap.BLANK)
            if part.strip() or self._in_line:
                self._add_piece(part)

    def _add_piece(self, piece: str) -> None:
        # Every kind of white space but the plain one is unprintable.
        if "  " in piece or not piece.isprintable():
            piece = _with_single_spaces(piece)
        self._start_line()
        start, self._offset = self._offset, self._offset + len(piece)
        self._pieces.append(piece)
        style = _style_name(tuple(self._styles[-4:])) if self._styles else ""
        if self._runs and (self._runs[-1].style == style or piece == " "):
            self._runs[-1].end = self._offset
        elif piece.strip():
            self._runs.append(StyleRun(start, self._offset, style))

    def _start_line(self) -> None:
        if not self._in_line:
            self._in_line, self._runs = True, []
            boundary = Boundary(-self._shallowest, self._gap)
            shape = "/".join(self._blocks[-2:])
            meets_in = self._blocks[self._shallowest - 1].partition(".")[0] if self._shallowest else ""
            self.lines.append(PageLine(self._offset, self._offset, shape, boundary, meets_in, self._runs))

    def _end_line(self, gap: Gap) -> None:
        if self._in_line:
            self.texts.append("".join(self._pieces))
            self.lines[-1].end = self._offset
            self._pieces, self._in_line = [], False
            self._offset += 1
            self._gap, self._shallowest = Gap.NONE, len(self._blocks)
        if gap > self._gap:
            self._gap = gap


def _with_single_spaces(text: str) -> str:
    """Each run of white space becomes one space, at the ends too. This is several times as fast as `re.sub`."""
    return " ".join(f"<{text}>".split())[1:-1]


@lru_cache(maxsize=1024)
def _style_name(signatures: tuple[str, ...]) -> str:
    return " ".join(sorted(set(signatures)))


def _hints(element: Any, names: list[str]) -> str:
    """What a link's markup, or an icon in it, says beside its text."""
    hints = [element.get(name) for name in _HINT_ATTRIBUTES if name in names]
    if element.tag == "img":
        hints.append(element.get("src", "")[-60:].rpartition("/")[2])
    return "".join([f" {hint}" for hint in hints if hint])


def _signature(element: Any) -> str:
    """The tag and its first class, without the numbers that make each entry's differ."""
    classes = (element.get("class") or "").split(maxsplit=1)
    return f"{element.tag}.{classes[0].rstrip('0123456789')}" if classes else str(element.tag)


def _target(element: Any) -> tuple[str | None, bool]:
    """Where an element leads, and whether it embeds that address."""
    tag = element.tag
    if tag in _EMBEDS:
        return element.get(_EMBEDS[tag]), True
    if tag == "meta" and element.get("http-equiv", "").lower() == "refresh":
        refresh = re.search(r"[;,]\s*(?:url\s*=\s*)?['\"]?([^'\"]+)", element.get("content", ""), re.IGNORECASE)
        return refresh[1] if refresh else None, True
    href = element.get("href", "").strip() if tag in ("a", "area") else ""
    if href and not href.startswith(("#", "javascript:")):
        return href, False
    scripted = (code := element.get("onclick") or href) and _SCRIPTED_LINK.search(code)
    return scripted[1] if scripted else element.get("data-href"), False
