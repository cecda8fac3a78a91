"""Landing pages: pages about one work, whose PDF may be linked anywhere on them."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from urllib.parse import parse_qs, urlsplit

from pase_crawler.matching.link_labels import Role, role_of
from pase_crawler.matching.page import Link, Page
from pase_crawler.matching.site_rules import apply_rule
from pase_crawler.matching.walls import hints_at_paywall
from pase_crawler.model.citation import Citation
from pase_crawler.model.leads import LIKELY, PROMISING, Lead, best_of_each
from pase_crawler.model.names import Name
from pase_crawler.model.similarity import content_words, same_work_title, words
from pase_crawler.model.urls import file_name, host_of, names_document, names_other_file, path_of, url_key, web_url

_PDF_TAGS = ("citation_pdf_url", "bepress_citation_pdf_url", "wkhealth_pdf_url", "eprints.document_url")
_TITLE_TAGS = ("citation_title", "bepress_citation_title", "eprints.title", "dc.title", "dcterms.title")
_AUTHOR_TAGS = ("citation_author", "bepress_citation_author", "eprints.creators_name", "dc.creator")
_DATE_TAGS = ("citation_publication_date", "citation_date", "bepress_citation_date", "eprints.date", "dc.date")
_TITLE_SEPARATOR = re.compile(r" [|·•–—-] | :: ")
_FILE_ADDRESS = re.compile(r"/(?:bitstreams?|download|pdf|e?pdf(?:direct)?)/|/viewcontent\.cgi\?")
_FILE_WORD = re.compile(r"(?i)(?<!pro)file|pdf|download|bitstream|fulltext")
_EXPORTS = ("ris", "bibtex", "endnote")
_MAX_ANCHORS = 3


def page_title(page: Page) -> str:
    """The title of the work that the page is about, as far as the page says."""
    return next(filter(None, _titles(page)), "")


def describe(page: Page) -> Citation:
    """The work that the page is about. A page that offers no paper, or a list of them, describes none."""
    if not _values(page, _TITLE_TAGS[:3]) and not page.is_paywalled and not 0 < len(_files(page)) < _MAX_ANCHORS:
        return Citation()
    year = re.search(r"\d{4}", " ".join(_values(page, _DATE_TAGS)))
    authors = tuple(name for name in map(Name.parse, _values(page, _AUTHOR_TAGS)) if name.family)
    return Citation(title=page_title(page), authors=authors, year=int(year[0]) if year else None)


def is_about(page: Page, title: str) -> bool:
    return any(same_work_title(own, title) for own in _titles(page))


def landing_links(page: Page) -> list[Lead]:
    """The page's own PDF, best guess first. A paywalled page has none, whatever its meta tags say."""
    return [] if page.is_paywalled else best_of_each([*_files(page), *islice(_frames(page), _MAX_ANCHORS)])


def offers(page: Page, url: str) -> bool:
    """Whether the page gives this address as its PDF's."""
    given = [lead.url for lead in _files(page)]
    return url_key(url) in map(url_key, given + [ruled[0] for ruled in map(apply_rule, given) if ruled])


def _files(page: Page) -> list[Lead]:
    title_words = content_words(page_title(page))
    declared = list(_declared(page, title_words))
    anchors = best_of_each(list(_anchors(page, title_words)))[:_MAX_ANCHORS]
    # Unless a link stands alone, only verification can tell it from a cited or related paper.
    if declared or len(anchors) > 1:
        anchors = [replace(lead, score=min(lead.score - 15, LIKELY - 1)) for lead in anchors]
    return best_of_each(declared + anchors)


def _values(page: Page, tags: tuple[str, ...]) -> list[str]:
    return next((page.meta[tag] for tag in tags if any(page.meta.get(tag, ()))), [])


def _titles(page: Page) -> Iterator[str]:
    yield from _values(page, _TITLE_TAGS)
    headings = [
        page.text.raw[line.start : line.end].strip()
        for line in page.lines
        if "h1" in line.shape and re.search(r"\bh1\b[^/]*$", line.shape)
    ]
    # A list that sets every title as a top heading is about none of them.
    named = [*(headings if len(headings) <= 2 else ()), *page.meta.get("og:title", ()), page.title]
    parts = (part for name in named for part in (max(_TITLE_SEPARATOR.split(name), key=len), name))
    yield from sorted(parts, key=lambda part: len(words(part)) < 4)


def _declared(page: Page, title_words: frozenset[str]) -> Iterator[Lead]:
    tagged = [
        (web_url(value, page.base), f"the page's {tag} tag")
        for tag in _PDF_TAGS
        for value in page.meta.get(tag, ())
        if value
    ]
    announced = [(url, "the page's link to its PDF") for url in page.announced]
    embedded = [(_embedded_pdf(link), "the PDF shown in the page") for link in page.links if link.embedded]
    for order, (url, why) in enumerate(tagged + announced + embedded):
        if url and not names_other_file(url):
            is_doubtful = role_of(Link(url, 0, 0), title_words) is Role.DOUBTFUL
            yield Lead(url, (PROMISING + 10 if is_doubtful else 98) - min(order, 9), True, why)
    for order, url in enumerate(page.choices[:_MAX_ANCHORS] if _values(page, _TITLE_TAGS) else ()):
        if not names_other_file(url):
            is_file = names_document(url)
            yield Lead(url, LIKELY + 5 + 10 * is_file - order, is_file, "the page's download form")
    if ruled := apply_rule(page.url):
        yield Lead(ruled[0], LIKELY - 1, True, f"the rule for {ruled[1].site}")


def _embedded_pdf(link: Link) -> str | None:
    """The file of a frame, also when a viewer such as PDF.js is told it in the query."""
    shown = [
        value
        for name, values in parse_qs(urlsplit(link.url).query).items()
        if name in ("file", "url")
        for value in values
    ]
    if shown and "viewer" in link.url.lower():
        return web_url(shown[0], link.url)
    return link.url if link.is_document else None


def _frames(page: Page) -> Iterator[Lead]:
    """Frames whose address does not say what they hold. Unless it speaks of a file, only a record's own count."""
    is_record = bool(_values(page, _TITLE_TAGS))
    for link in page.links:
        if link.embedded and not names_other_file(link.url) and not _embedded_pdf(link):
            names_file = bool(_FILE_WORD.search(path_of(link.url)))
            if names_file or (is_record and host_of(link.url) == host_of(page.url)):
                yield Lead(link.url, LIKELY if names_file else PROMISING + 20, why="a frame of the paper's page")


def _anchors(page: Page, title_words: frozenset[str]) -> Iterator[Lead]:
    for link in page.links:
        says_pdf = "pdf" in words(f"{link.text[:40]} {link.hints}")
        is_file = link.is_document or says_pdf or bool(_FILE_ADDRESS.search(link.url))
        if link.embedded or not is_file or names_other_file(link.url) or link.url == page.url:
            continue
        # "Purchase PDF" leads to a shop, and ".../download/ris" to the citation.
        if not link.is_document and (hints_at_paywall(link.text) or file_name(link.url).lower() in _EXPORTS):
            continue
        role = role_of(link, title_words)
        is_own_site = host_of(link.url).endswith(host_of(page.url))
        # A bare address or an unlabelled file elsewhere is a work that the page cites.
        if role in (Role.COMPANION, Role.DOUBTFUL) or not (is_own_site or (role is Role.PAPER and len(link.text) < 30)):
            continue
        if role is Role.PAPER or link.is_document or "/bitstream" in link.url:
            score = 76 + 4 * (role is Role.PAPER) + 3 * says_pdf + 3 * names_document(link.url) + 2 * is_own_site
            yield Lead(link.url, score, link.is_document, f'the link "{link.text[:40]}" on the paper\'s page')
