"""Score the links that lead onward from a page, before any of them becomes a request."""

import heapq
import re
from dataclasses import dataclass
from weakref import WeakKeyDictionary

from pase_crawler.citations.model import Citation
from pase_crawler.crawl.frontier import Visit
from pase_crawler.crawl.job import Options, Strategy
from pase_crawler.crawl.link_words import WEAKER_WORDS
from pase_crawler.leads import LIKELY, PROMISING, Lead
from pase_crawler.matching.page import Link, Page
from pase_crawler.similarity import content_words, has_surname, squash, surname_forms, words
from pase_crawler.urls import file_name, host_of, names_other_file, path_of, url_key

_WORTH_A_REQUEST = 12
_FAVOURED, _OTHER = PROMISING + 10, PROMISING - 20
_NEXT_PAGE = re.compile(r"(?i)(?:\d{1,3}|(?:next|older|more|earlier|weiter|suivant|siguiente)\b.{0,20}|[»›>→]+)$")
_PAGED_ADDRESS = re.compile(r"(?i)page[/=_-]?\d{1,3}\b|[?&](?:p|start|offset)=\d+")
_YEARS = re.compile(r"(?:(?:before|pre|until)\W?)?(?:19|20)\d\d(?:s|\W+(?:\d{2,4}|present|now))?")
_ASIDE = re.compile(
    r"(?i)\b(?:tags?|categor\w+|teach\w*|courses?|class\w*|lectures?|login|signin|contact|privacy|terms|share|feed"
    r"|calendar|gallery|photos?|blog|posts?|news|events?|talks?|search|license|impressum)\b"
)


@dataclass(frozen=True, slots=True)
class _Outlink:
    """What a link says about its target, whichever citation is sought."""

    link: Link
    words: frozenset[str]
    letters: str
    is_favoured: bool
    is_own_site: bool
    is_next_page: bool
    appeal: float


class LinkScorer:
    def __init__(self, options: Options) -> None:
        self._options = options
        self._favoured = _starts_with(options.link_words)
        self._strong = _starts_with(tuple(word for word in options.link_words if word not in WEAKER_WORDS))
        self._outlinks: WeakKeyDictionary[Page, list[_Outlink]] = WeakKeyDictionary()

    def onward(self, page: Page, visit: Visit, citation: Citation, *, lists_title: bool) -> list[Visit]:
        """No more of the page's links than one citation could follow."""
        if page not in self._outlinks:
            self._outlinks[page] = self._read_links(page)
        outlinks, limit = self._outlinks[page], self._options.page_budget
        if self._options.strategy is not Strategy.BEST:
            pages = [outlink for outlink in outlinks if not outlink.link.is_document]
            return [
                self._step(visit, outlink, _FAVOURED if outlink.is_favoured else _OTHER, False) for outlink in pages
            ]
        scorer = _BestFirst(page, visit, citation, lists_title)
        best = heapq.nlargest(
            limit, ((scorer.score(outlink), outlink) for outlink in outlinks), key=lambda pair: pair[0]
        )
        return [
            self._step(visit, outlink, score, scorer.is_related and outlink.is_own_site)
            for score, outlink in best
            if score >= _WORTH_A_REQUEST
        ]

    def _step(self, visit: Visit, outlink: _Outlink, score: float, is_related: bool) -> Visit:
        link = outlink.link
        if link.embedded and outlink.is_own_site:
            score = max(score, min(visit.lead.score, LIKELY - 1))
        why = "a frame or refresh" if link.embedded else f'the link "{link.text[:60]}"'
        is_same_list = link.embedded or outlink.is_next_page
        return visit.then(
            Lead(link.url, score, link.is_document, why), hops=0 if is_same_list else 1, is_related=is_related
        )

    def _read_links(self, page: Page) -> list[_Outlink]:
        in_list = bool(self._favoured.search(" ".join(words(f"{path_of(page.url)} {page.title}"))))
        outlinks: dict[str, _Outlink] = {}
        for link in page.links:
            if not names_other_file(link.url):
                outlink, key = self._read_link(page, link, in_list), url_key(link.url)
                outlinks[key] = max(outlinks.get(key, outlink), outlink, key=lambda one: (one.appeal, len(one.words)))
        outlinks.pop(url_key(page.url), None)
        return list(outlinks.values())

    def _read_link(self, page: Page, link: Link, in_list: bool) -> _Outlink:
        path, name = path_of(link.url), file_name(re.sub(r"index\.\w+$", "", link.url))
        label, short_name = words(link.text or link.hints), words(name)
        # In a long text, such as another paper's title, a favoured word is chance.
        said = " ".join((label if len(label) <= 6 else []) + (short_name if len(short_name) <= 4 else []))
        is_own_site = host_of(link.url) == host_of(page.url)
        is_next_page = is_own_site and bool(_PAGED_ADDRESS.search(path) or (in_list and _NEXT_PAGE.match(link.text)))
        is_favoured = bool(self._favoured.search(" ".join(label + words(path))))
        appeal = 22 + (40 if self._strong.search(said) else 26 if self._favoured.search(said) else 3 * is_favoured)
        if is_next_page or (is_own_site and _YEARS.fullmatch(link.text)):
            appeal = max(appeal, 54 if in_list or is_favoured else 30)
        appeal -= 16 * bool(_ASIDE.search(path)) + 10 * (len(label) > 6) + 34 * (not is_own_site)
        found = frozenset(label + words(path))
        return _Outlink(link, found, squash(name), is_favoured or link.embedded, is_own_site, is_next_page, appeal)


class _BestFirst:
    """Weighs one page's links for one citation."""

    def __init__(self, page: Page, visit: Visit, citation: Citation, lists_title: bool) -> None:
        self._title_words = content_words(citation.title)
        self._surnames = frozenset(form for name in citation.authors[:6] for form in surname_forms(name.family))
        self._year = str(citation.year)
        top = f"{page.title} {page.text.raw[:20_000]}"
        self.is_related = (
            visit.is_related or lists_title or any(has_surname(top, name.family) for name in citation.authors[:6])
        )
        doubt = 0 if self.is_related else 28 if citation.authors else 14
        # A site that lists the title without a copy seldom has one on another page.
        self._handicap = doubt + 4 * visit.depth + min(visit.origin.rank - 1, 9) + 10 * lists_title

    def score(self, outlink: _Outlink) -> float:
        shared = len(self._title_words & outlink.words)
        if shared < 2 and len(outlink.letters) > 8:
            shared = sum(word in outlink.letters for word in self._title_words if len(word) > 4)
        overlap = shared / max(len(self._title_words), 2) if shared > 1 else 0
        if outlink.link.is_document:
            return PROMISING + 25 * overlap if overlap >= 0.6 else 0
        names_author = not self._surnames.isdisjoint(outlink.words) and len(outlink.link.text) < 40
        bonus = 50 * overlap**2 + 10 * (self._year in outlink.words)
        if names_author:
            bonus += 24 if outlink.is_own_site else 48
        return min(outlink.appeal + bonus - self._handicap, LIKELY - 1)


def _starts_with(stems: tuple[str, ...]) -> re.Pattern[str]:
    folded = [" ".join(words(stem)) for stem in stems]
    return re.compile("|".join(rf"\b{re.escape(stem)}" for stem in folded if stem) or "(?!)")
