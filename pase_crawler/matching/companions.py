"""Find the links to a paper's slides, poster and supplement."""

import re
from collections.abc import Container

from pase_crawler.matching.blocks import CitationBlock
from pase_crawler.matching.link_labels import label_words
from pase_crawler.matching.page import Link, Page
from pase_crawler.model.causes import Cause
from pase_crawler.model.similarity import content_words
from pase_crawler.model.urls import file_name

KINDS = {
    Cause.SLIDES: re.compile(r"slides?|pptx?|powerpoint|beamer|folien|transparents|transparencies|diapositivas|lucidi"),
    Cause.POSTER: re.compile(r"poster"),
    Cause.SUPPLEMENT: re.compile(r"supp|suppl|suppmat|supplement\w*|supporting|appendix|appendices|anhang"),
}
# As a label these may as well lead to a film or an announcement.
_TALK = re.compile(r"talk|presentation|vortrag")
_FILE = re.compile(r"\.(?:pptx?|key|od[pst]|zip|docx?|xlsx?)$", re.IGNORECASE)
_WITH_PAPER = re.compile(r"\b(?:with|incl\w*|plus|paper|and)\b|[+&]", re.IGNORECASE)
# Publishers go on with a caption, a format or a size.
_NAMED_SUPPLEMENT = re.compile(r"(?i)\W*(?:download )?(?:supplementa(?:ry|l) |supporting info|additional file \d)")
_LONGEST_LABEL = 4
MOST_LISTED = 25


def companion_links(page: Page, blocks: list[CitationBlock], title: str, *, is_landing_page: bool) -> dict[str, Cause]:
    """The kind for each address. On the paper's own page only files count, since its menus may say "Slides" too."""
    links = [link for block in blocks if block.exact for link in page.links_between(block.start, block.end)]
    links = [link for link in page.links if _is_file(link)] if is_landing_page else links
    title_words = content_words(title)
    return {link.url: kind for link in links if link.url != page.url and (kind := _kind(link, title_words))}


def _is_file(link: Link) -> bool:
    return link.is_document or bool(_FILE.search(file_name(link.url)))


def _kind(link: Link, title_words: frozenset[str]) -> Cause | None:
    label = label_words(link.text)
    if _is_file(link) and _NAMED_SUPPLEMENT.match(link.text) and not {"paper", "article", *title_words} & {*label[:3]}:
        return Cause.SUPPLEMENT
    if len(label) > _LONGEST_LABEL or _WITH_PAPER.search(link.text):
        return None
    clues = label + (label_words(f"{link.hints} {file_name(link.url)}") if _is_file(link) else [])
    for word in (word for word in clues if word not in title_words):
        kind = Cause.SLIDES if _TALK.fullmatch(word) and _is_file(link) else None
        if kind := next((named for named, pattern in KINDS.items() if pattern.fullmatch(word)), kind):
            return kind
    return None


def listed(companions: dict[str, Cause], *, besides: Container[str] = ()) -> list[dict[str, str]]:
    """As harvests have them."""
    return [{"kind": kind.value, "url": url} for url, kind in companions.items() if url not in besides][:MOST_LISTED]
