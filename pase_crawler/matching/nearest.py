"""Choose the links that belong to a citation block."""

import re

from pase_crawler.matching.blocks import CitationBlock
from pase_crawler.matching.link_labels import Role, reads_like_title, role_of
from pase_crawler.matching.page import Link, Page
from pase_crawler.model.leads import Lead, best_of_each
from pase_crawler.model.similarity import content_words, squash
from pase_crawler.model.urls import file_name, host_of, names_other_file
from pase_crawler.terminal import shortened

_DOCUMENT_SCORES = {Role.PAPER: 94, Role.UNKNOWN: 91, Role.DETAILS: 84, Role.DOUBTFUL: 62}
_PAGE_SCORES = {Role.PAPER: 80, Role.DETAILS: 70}
_TITLE_DOCUMENT, _TITLE_PAGE, _STRAY_DOCUMENT = 97, 84, 45
_UNLABELLED_PAGE = 72
_STRAY_DISTANCE = 300
_INEXACT_TITLE = 32
_SCHOLARLY_ADDRESS = re.compile(
    r"doi\.org/|/10\.\d{4,9}/|rxiv\.org/|/handle/|hdl\.handle|eprints?\b|/records?/\d|/abs/"
)


def rank_links(page: Page, blocks: list[CitationBlock], title: str, max_distance: int) -> list[Lead]:
    """The links of the entries, best first. Distance is in characters of text from the title."""
    title_words = content_words(title)
    leads = [lead for block in blocks for lead in _block_leads(page, block, title_words, max_distance)]
    return best_of_each(leads)


def nearest_by_distance(page: Page, blocks: list[CitationBlock], max_distance: int) -> list[Lead]:
    """The method of the 2004 paper: the document link nearest to the best match, whatever stands between."""
    if not blocks:
        return []
    block = max(blocks, key=lambda block: block.title.score)
    link = min((link for link in page.links if link.is_document), key=lambda link: _distance(link, block), default=None)
    if link is None or (distance := _distance(link, block)) > max_distance:
        return []
    return [Lead(link.url, _DOCUMENT_SCORES[Role.PAPER], True, f"the nearest document, {distance} characters away")]


def _distance(link: Link, block: CitationBlock) -> int:
    return max(link.start - block.title.end, block.title.start - link.end, 0)


def _block_leads(page: Page, block: CitationBlock, title_words: frozenset[str], max_distance: int) -> list[Lead]:
    # A link around a whole card starts before the block does.
    start = min([block.start, *(link.start for link in page.links if link.start < block.title.end <= link.end)])
    links = [link for link in page.links_between(start, block.end) if _distance(link, block) <= max_distance]
    scored = [(link, *_score(page, link, block, title_words)) for link in links if _may_lead_to_paper(page, link)]
    documents = [link for link, score, _ in scored if link.is_document and score]
    if block.exact and all(_stands_alone(page, link) for link in documents):
        # Links on lines of their own may as well belong to the titles below them as to those above.
        strays = [
            link
            for link in _strays(page, block, title_words)
            if not documents or (link.start < block.start and _stands_alone(page, link))
        ]
        scored += [
            (link, _STRAY_DOCUMENT, "beside the entry") for link in strays if _distance(link, block) <= max_distance
        ]
    return [
        Lead(link.url, score - _handicap(page, link, block), link.is_document, f"{_describe(link)} {where}")
        for link, score, where in scored
        if score
    ]


def _stands_alone(page: Page, link: Link) -> bool:
    line = page.lines[min(page.text.line_at(link.start), len(page.lines) - 1)]
    return line.end - line.start <= len(link.text) + 4


def _may_lead_to_paper(page: Page, link: Link) -> bool:
    return link.url != page.url and not names_other_file(link.url)


def _score(page: Page, link: Link, block: CitationBlock, title_words: frozenset[str]) -> tuple[float, str]:
    title = block.title
    role = role_of(link, title_words, _lead_in(page, link, block), _note_after(page, link))
    if min(link.end, title.end) - max(link.start, title.start) > (title.end - title.start) / 3:
        is_doubtful = role in (Role.DOUBTFUL, Role.COMPANION)
        return (_TITLE_DOCUMENT if link.is_document else _TITLE_PAGE) - 12 * is_doubtful, "on the title"
    line = page.lines[page.text.line_at(title.start)]
    is_other_work = reads_like_title(link.text, title_words)
    if role is Role.COMPANION or (is_other_work and not link.is_document):
        return 0, ""
    named = name_overlap(link.url, title_words)
    if link.is_document:
        if is_other_work and not line.start <= link.start <= line.end:
            return _STRAY_DOCUMENT, "beside the entry"
        return _DOCUMENT_SCORES[role] + 3 * named - 6 * is_other_work - 4 * (link.end < line.start), "in the entry"
    if role is not Role.DOUBTFUL and (named >= 0.5 or _SCHOLARLY_ADDRESS.search(link.url)):
        return _PAGE_SCORES[Role.PAPER], "in the entry"
    if role is Role.UNKNOWN and host_of(link.url) == host_of(page.url):
        # A picture leads to the paper's page more often than a name does.
        return _UNLABELLED_PAGE if len(link.text) < 3 else _UNLABELLED_PAGE / 2, "in the entry"
    return _PAGE_SCORES.get(role, 0), "in the entry"


def _strays(page: Page, block: CitationBlock, title_words: frozenset[str]) -> list[Link]:
    """The first document on either side, in case the block was cut short. Only verification can accept one."""
    before = page.links_between(block.start - _STRAY_DISTANCE // 5, block.start - 1)[::-1]
    after = page.links_between(block.end + 1, block.end + _STRAY_DISTANCE)
    nearest = (next((link for link in side if link.is_document), None) for side in (before, after))
    return [
        link
        for link in nearest
        if link
        and role_of(link, title_words) not in (Role.DOUBTFUL, Role.COMPANION)
        and not reads_like_title(link.text, title_words)
    ]


def _lead_in(page: Page, link: Link, block: CitationBlock) -> str:
    """The unlinked words just before a link on its line, if nothing closes them off from it."""
    earlier_ends = [other.end for other in page.links_between(link.start - 200, link.start - 1)]
    start = max(link.start - 30, 0, *earlier_ends, block.title.end * (link.start >= block.title.end))
    return re.split(r"[\n.,;)\]|]", page.text.raw[start : link.start])[-1]


def _note_after(page: Page, link: Link) -> str:
    """The unlinked words in brackets just after a link."""
    note = re.match(r" ?\(([\w ]{1,25})\)", page.text.raw[link.end : link.end + 30])
    return note[1] if note and not page.links_between(link.end + 1, link.end + note.end() - 1) else ""


def _handicap(page: Page, link: Link, block: CitationBlock) -> float:
    """Between links of one kind, prefer the nearer one, the site's own copy, and PDF to PostScript."""
    distance = _distance(link, block)
    return (
        2 * distance / (distance + 300)
        + 2 * (host_of(link.url) != host_of(page.url))
        + 3 * (link.is_document and ".pdf" not in link.url.lower())
        + _INEXACT_TITLE * (not block.exact)
    )


def _describe(link: Link) -> str:
    return f'the link "{shortened(link.text, 40)}"' if link.text else "an icon"


def name_overlap(url: str, title_words: frozenset[str]) -> float:
    """How much of a title the last part of an address spells out, from 0 to 1."""
    name = squash(file_name(url))
    found = sum(word in name for word in title_words if len(word) > 3)
    return min(found / max(min(len(title_words), 4), 2), 1)
